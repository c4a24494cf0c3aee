"""The `oidc` auth-provider, with an issuer on loopback and an API server that trusts it."""

import asyncio
import base64
import json
import logging
import secrets
import ssl
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs

import pytest
import yaml
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import padding, rsa

from controller.errors import BadInput, Failure
from controller.kube import credentials
from controller.kube.errors import Unauthorized
from controller.model.resources import Resource
from tests.support.kube import client_for
from tests.support.proxy import write_kubeconfig
from tests.support.sandbox import ExtendedSandbox
from tests.support.waiting import wait_for

pytestmark = pytest.mark.xdist_group("oidc")  # So that one worker starts their control plane.

REVIEWS = Resource("authentication.k8s.io", "v1", "selfsubjectreviews", "SelfSubjectReview", False)


def encoded(data):
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


class Issuer(ThreadingHTTPServer):
    """Accepts each refresh token once."""

    def __init__(self, pair):
        super().__init__(("127.0.0.1", 0), IssuerHandler)
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(*pair)
        self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"https://127.0.0.1:{self.server_port}"
        self.key = rsa.generate_private_key(65537, 2048)
        self.unused = set()

    def id_token(self, subject, seconds):
        claims = {"iss": self.url, "aud": "tests", "sub": subject, "exp": int(time.time()) + seconds}
        signed = ".".join(encoded(json.dumps(part).encode()) for part in ({"alg": "RS256"}, claims))
        return f"{signed}.{encoded(self.key.sign(signed.encode(), padding.PKCS1v15(), hashes.SHA256()))}"

    def refresh_token(self):
        self.unused.add(token := secrets.token_hex())
        return token


class IssuerHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = self.server.url
        if self.path == "/keys":
            modulus = self.server.key.public_key().public_numbers().n.to_bytes(256)
            self.answer(200, {"keys": [{"kty": "RSA", "alg": "RS256", "n": encoded(modulus), "e": "AQAB"}]})
        else:
            self.answer(200, {"issuer": url, "jwks_uri": f"{url}/keys", "token_endpoint": f"{url}/token"})

    def do_POST(self):
        [given] = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())["refresh_token"]
        if given not in self.server.unused:
            return self.answer(400, {"error": "invalid_grant", "error_description": given})
        self.server.unused.remove(given)
        tokens = {"id_token": self.server.id_token("renewed", 3600), "access_token": "unused"}
        return self.answer(200, tokens | {"refresh_token": self.server.refresh_token()})

    def answer(self, code, body):
        self.send_response_only(code)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data := json.dumps(body).encode())))
        self.end_headers()
        self.wfile.write(data)


@pytest.fixture(scope="module")
def issuer(sandbox):
    with Issuer(sandbox.serving) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="module")
def trusting(sandbox, issuer):
    flags = {
        "issuer-url": issuer.url,
        "client-id": "tests",
        "ca-file": sandbox.ca_file,
        "username-prefix": "-",
    }
    with ExtendedSandbox(
        api_server_flags=[f"--oidc-{name}={value}" for name, value in flags.items()]
    ) as cluster:
        # The server reads the issuer's keys some time after it has started.
        user = {"token": issuer.id_token("anyone", 3600)}
        path = cluster.credentials.kubeconfig("anyone", cluster.server, user)
        wait_for(lambda: asyncio.run(is_accepted(path)), "the server to trust the issuer")
        yield cluster


async def is_accepted(kubeconfig):
    async with client_for(kubeconfig) as api:
        with suppress(Unauthorized):
            return await whoami(api)


@pytest.fixture
def kubeconfig(sandbox, trusting, issuer, tmp_path):
    """Writes one whose ID token has expired. Its arguments override fields of the provider's config."""

    def write(fields=None):
        config = {
            "idp-issuer-url": issuer.url,
            "idp-certificate-authority": str(sandbox.ca_file),
            "client-id": "tests",
            "id-token": issuer.id_token("expired", -60),
            "refresh-token": issuer.refresh_token(),
        }
        cluster = {"server": trusting.server, "certificate-authority": str(trusting.ca_file)}
        provider = {"name": "oidc", "config": config | (fields or {})}
        return write_kubeconfig(tmp_path / "config", cluster, {"auth-provider": provider})

    return write


def stored(path):
    return yaml.safe_load(path.read_text())["users"][0]["user"]["auth-provider"]["config"]


async def whoami(api):
    return (await api.create(REVIEWS, None, {}))["status"]["userInfo"]["username"]


async def test_an_expired_token_is_renewed_once_and_saved_but_not_logged(kubeconfig, issuer, caplog):
    caplog.set_level(logging.DEBUG)
    path = kubeconfig()
    first = stored(path)
    async with client_for(path) as api:
        assert await whoami(api) == "renewed"
    second = stored(path)
    assert [config["refresh-token"] in issuer.unused for config in (first, second)] == [False, True]
    async with client_for(path) as api:
        assert await whoami(api) == "renewed"
    assert stored(path) == second
    assert not any(c[name] in caplog.text for c in (first, second) for name in ("id-token", "refresh-token"))


async def test_a_running_client_renews_from_what_the_file_holds(kubeconfig, issuer, monkeypatch):
    monkeypatch.setattr(credentials, "REREAD_FILES_EVERY", 0)
    async with client_for(kubeconfig({"id-token": issuer.id_token("first", 3600)})) as api:
        assert await whoami(api) == "first"
        kubeconfig()
        assert await whoami(api) == "renewed"


async def test_a_refused_refresh_token_is_reported_without_being_shown(kubeconfig):
    with pytest.raises(Failure, match="log in again") as caught:
        async with client_for(kubeconfig({"refresh-token": "revoked-secret"})):
            pass
    assert "revoked-secret" not in str(caught.value)


async def test_no_refresh_token_goes_to_an_issuer_that_is_not_verified(kubeconfig, issuer, trusting):
    for fields, error, cause in (
        ({"idp-certificate-authority": ""}, BadInput, "needs an https idp-issuer-url and an idp-cert"),
        ({"idp-issuer-url": issuer.url.replace("https", "http")}, BadInput, "needs an https"),
        ({"idp-certificate-authority": str(trusting.ca_file)}, Failure, "cannot get an OIDC token"),
    ):
        path = kubeconfig(fields)
        with pytest.raises(error, match=cause):
            async with client_for(path):
                pass
        assert stored(path)["refresh-token"] in issuer.unused
