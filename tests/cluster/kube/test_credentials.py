"""Each way of logging in, judged by who the real server says that we are."""

import asyncio
import base64
import json
import os
import ssl
import threading
from contextlib import asynccontextmanager, suppress

import pytest
from kubernetes.client import Configuration

from controller.errors import Failure
from controller.kube import credentials, exec_plugin
from controller.kube import kubeconfig as kubeconfig_module
from controller.kube.client import connect
from controller.kube.errors import Refused, Unanswered, Unauthorized
from controller.kube.options import ConnectionOptions
from controller.model.resources import REPLICA_SETS, Resource
from tests.support.kube import client_for, until
from tests.support.proxy import FaultProxy, write_kubeconfig

REVIEWS = Resource("authentication.k8s.io", "v1", "selfsubjectreviews", "SelfSubjectReview", False)
EXEC_VERSION = "client.authentication.k8s.io/v1"


async def user_info(api):
    return (await api.create(REVIEWS, None, {}))["status"]["userInfo"]


async def whoami(api):
    return (await user_info(api))["username"]


@pytest.fixture
def login(sandbox, tmp_path):
    """Connects as a kubeconfig's user entry; `cluster` overrides fields of the cluster's entry."""

    def connected(user, cluster=None):
        entry = {"server": sandbox.server, "certificate-authority": str(sandbox.ca_file)} | (cluster or {})
        return client_for(write_kubeconfig(tmp_path / "config", entry, user))

    return connected


@pytest.fixture
def guest(sandbox):
    return {"token": sandbox.token_for("guest-1")}


@pytest.fixture
def eager(monkeypatch):
    """Files are read again, and expired credentials renewed, at every request."""
    monkeypatch.setattr(credentials, "REREAD_FILES_EVERY", 0)
    monkeypatch.setattr(credentials, "COOL_DOWN", 0)


class Plugin:
    """An exec plugin that logs each run and prints what `issue` last gave it."""

    def __init__(self, folder):
        self._answer, self._log, self._script = folder / "answer", folder / "runs", folder / "plugin"
        self.does('echo "$KUBERNETES_EXEC_INFO" >> "$LOG"; cat "$1"')

    def does(self, commands):
        self._script.write_text(f"#!/bin/sh\n{commands}\n")
        self._script.chmod(0o700)

    def issue(self, **status):
        self._answer.write_text(
            json.dumps({"apiVersion": EXEC_VERSION, "kind": "ExecCredential", "status": status})
        )

    def runs(self):
        return [json.loads(line) for line in self._log.read_text().splitlines()]

    def user(self, **fields):
        entry = {"apiVersion": EXEC_VERSION, "command": "./plugin", "interactiveMode": "Never"}
        entry |= {"args": [str(self._answer)], "env": [{"name": "LOG", "value": str(self._log)}]}
        return {"exec": entry | fields}


@pytest.fixture
def plugin(tmp_path):
    return Plugin(tmp_path)


@asynccontextmanager
async def tunnel_to(port, verdict=b"200 OK"):
    """An HTTP proxy that leads to one loopback port. Yields its address and the CONNECT requests it got."""
    requests = []

    async def pump(reader, writer):
        with suppress(OSError):
            while data := await reader.read(65536):
                writer.write(data)
        writer.close()

    async def serve(reader, writer):
        requests.append((await reader.readuntil(b"\r\n\r\n")).decode())
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", port)
        writer.write(b"HTTP/1.1 " + verdict + b"\r\n\r\n")
        await asyncio.gather(pump(reader, far_writer), pump(far_reader, writer))

    server = await asyncio.start_server(serve, "127.0.0.1", 0)
    try:
        yield f"127.0.0.1:{server.sockets[0].getsockname()[1]}", requests
    finally:
        server.close()


async def test_a_missing_permission_is_one_line_with_the_verb_and_resource(login, guest):
    async with login(guest) as api:
        with pytest.raises(Refused, match='cannot delete resource "replicasets"'):
            await api.delete(REPLICA_SETS, "kube-public", "absent")


async def test_a_rejected_token_is_reported_without_being_shown(login):
    async with login({"token": "not-a-token"}) as api:
        with pytest.raises(Unauthorized, match="rejects the credentials") as caught:
            await whoami(api)
    assert "not-a-token" not in str(caught.value)


async def test_impersonation_is_sent_in_full(login, sandbox):
    user = {"token": sandbox.token_for("admin"), "as": "someone", "as-uid": "42", "as-groups": ["a", "b"]}
    async with login(user | {"as-user-extra": {"example.com/scope": ["x", "y"]}}) as api:
        assert await user_info(api) == {
            "username": "someone",
            "uid": "42",
            "groups": ["a", "b", "system:authenticated"],
            "extra": {"example.com/scope": ["x", "y"]},
        }


async def test_a_token_file_is_read_again_as_soon_as_its_token_is_rejected(login, sandbox, tmp_path):
    (tmp_path / "token").write_text("revoked\n")
    async with login({"tokenFile": "token"}) as api:
        (tmp_path / "token").write_text(sandbox.token_for("guest-2") + "\n")
        assert await whoami(api) == "guest-2"


async def test_a_pod_follows_the_rotation_of_its_token(sandbox, tmp_path, monkeypatch, eager):
    monkeypatch.setenv("KUBECONFIG", str(tmp_path / "absent"))
    monkeypatch.setenv("KUBERNETES_SERVICE_HOST", "127.0.0.1")
    monkeypatch.setenv("KUBERNETES_SERVICE_PORT", str(sandbox.port))
    monkeypatch.setattr(kubeconfig_module, "SERVICE_ACCOUNT", tmp_path)
    (tmp_path / "ca.crt").write_bytes(sandbox.ca_file.read_bytes())
    (tmp_path / "token").write_text(sandbox.token_for("guest-1"))
    async with connect(ConnectionOptions()) as api:
        assert await whoami(api) == "guest-1"
        (tmp_path / "token").unlink()
        assert await whoami(api) == "guest-1"
        (tmp_path / "token").write_text(sandbox.token_for("guest-2"))
        assert await whoami(api) == "guest-2"


async def test_a_client_certificate_may_be_inline(login, sandbox):
    pair = sandbox.client_certificate("inline")
    certificate, key = (base64.b64encode(path.read_bytes()).decode() for path in pair)
    async with login({"client-certificate-data": certificate, "client-key-data": key}) as api:
        assert await whoami(api) == "inline"


async def test_a_rotated_client_certificate_is_used_once_both_halves_are_there(login, sandbox, eager):
    old, new = (sandbox.client_certificate(name) for name in ("old", "new"))
    async with login({"client-certificate": str(old.certificate), "client-key": str(old.key)}) as api:
        assert await whoami(api) == "old"
        new.certificate.replace(old.certificate)
        assert await whoami(api) == "old"
        new.key.replace(old.key)
        assert await whoami(api) == "new"


async def test_a_plugin_runs_once_while_its_token_lasts_and_is_told_the_cluster(
    login, sandbox, plugin, guest, eager
):
    plugin.issue(**guest)
    extensions = [{"name": "client.authentication.k8s.io/exec", "extension": {"audience": "us"}}]
    async with login(plugin.user(provideClusterInfo=True), {"extensions": extensions}) as api:
        assert [await whoami(api) for _ in range(3)] == ["guest-1"] * 3
    authority = base64.b64encode(sandbox.ca_file.read_bytes()).decode()
    cluster = {
        "server": sandbox.server,
        "certificate-authority-data": authority,
        "config": {"audience": "us"},
    }
    assert [run["spec"] for run in plugin.runs()] == [{"interactive": False, "cluster": cluster}]


async def test_an_expired_plugin_credential_is_renewed_once_for_all_callers(
    login, sandbox, plugin, guest, eager
):
    plugin.issue(**guest, expirationTimestamp="2020-01-01T00:00:00Z")
    async with login(plugin.user()) as api:
        pair = sandbox.client_certificate("renewed")
        plugin.issue(clientCertificateData=pair.certificate.read_text(), clientKeyData=pair.key.read_text())
        assert await asyncio.gather(*(whoami(api) for _ in range(8))) == ["renewed"] * 8
    assert len(plugin.runs()) == 2


async def test_a_revoked_plugin_token_is_replaced_once_for_all_callers(login, plugin, guest):
    plugin.issue(token="revoked")
    async with login(plugin.user()) as api:
        plugin.issue(**guest)
        assert await asyncio.gather(*(whoami(api) for _ in range(8))) == ["guest-1"] * 8
    assert len(plugin.runs()) == 2


async def test_a_plugin_whose_tokens_are_all_rejected_is_not_run_for_every_request(
    login, plugin, monkeypatch
):
    monkeypatch.setattr(credentials, "COOL_DOWN", 3600)
    plugin.issue(token="useless")
    async with login(plugin.user()) as api:
        for _ in range(5):
            with pytest.raises(Unauthorized):
                await whoami(api)
    assert len(plugin.runs()) == 2


async def test_a_failed_renewal_never_goes_out_anonymous_and_is_tried_again(login, plugin, guest, eager):
    plugin.issue(**guest, expirationTimestamp="2020-01-01T00:00:00Z")
    async with login(plugin.user()) as api:
        plugin.issue()
        with pytest.raises(Failure, match="gave neither a token nor a certificate"):
            await whoami(api)
        plugin.issue(**guest)
        assert await whoami(api) == "guest-1"


@pytest.mark.parametrize(
    ("commands", "fields", "cause"),
    [
        ("echo secret; printf 'session\\nexpired\\n' >&2; exit 3", {}, "exit code 3: session expired$"),
        ("echo secret", {}, "did not print an ExecCredential"),
        ("""echo '{"apiVersion": "v0", "status": {"token": "secret"}}'""", {}, "answered in v0"),
        ("", {"command": "./absent", "installHint": "Get it\nhere."}, "was not found. Get it here.$"),
        ("", {"command": "./config"}, "cannot be started: Permission denied"),
    ],
)
async def test_a_failing_plugin_is_one_line_without_its_output(login, plugin, commands, fields, cause):
    plugin.does(commands)
    with pytest.raises(Failure, match=cause) as caught:
        async with login(plugin.user(**fields)):
            pass
    assert "secret" not in str(caught.value)


async def test_a_plugin_that_hangs_is_given_up_on(login, plugin, monkeypatch):
    monkeypatch.setattr(exec_plugin, "TIMEOUT", 0.1)
    plugin.does("sleep 120")
    with pytest.raises(Failure, match=r"did not finish within 0\.1 s"):
        async with login(plugin.user()):
            pass


async def test_leaving_ends_a_plugin_that_is_still_running_and_its_children(login, plugin, tmp_path):
    os.mkfifo(tmp_path / "alive")
    pipe = os.open(tmp_path / "alive", os.O_RDONLY | os.O_NONBLOCK)

    def read():
        """Empty when no process has the pipe open, and None when one has and is silent."""
        with suppress(BlockingIOError):
            return os.read(pipe, 1)

    # More output than a pipe holds, so that the child starts only once the plugin is being waited for.
    plugin.does(f'head -c 1000000 /dev/zero; sleep 120 > "{tmp_path}/alive" & wait')
    connecting = asyncio.create_task(login(plugin.user()).__aenter__())
    await until(lambda: read() is None, "the plugin's child to start")
    connecting.cancel()
    await until(lambda: read() == b"", "the plugin's child to end")
    await asyncio.wait([connecting])
    os.close(pipe)


async def test_the_servers_certificate_is_verified_against_the_authority_and_the_name(login, sandbox, guest):
    with FaultProxy(sandbox.kubeconfig) as other:
        for cluster in {"certificate-authority": str(other.ca_file)}, {"tls-server-name": "other.invalid"}:
            async with login(guest, cluster) as api:
                with pytest.raises(Failure, match="cannot verify the API server") as caught:
                    await whoami(api)
                assert not isinstance(caught.value, Unanswered)
    for cluster in (
        {"tls-server-name": "kubernetes"},
        {"certificate-authority": "", "insecure-skip-tls-verify": True},
    ):
        async with login(guest, cluster) as api:
            assert await whoami(api) == "guest-1"


@pytest.mark.parametrize("source", ["kubeconfig", "environment"])
async def test_a_proxy_carries_requests_and_never_sees_the_token(login, sandbox, guest, monkeypatch, source):
    cluster = {"server": "https://cluster.invalid", "tls-server-name": "kubernetes"}
    async with tunnel_to(sandbox.port) as (address, requests):
        monkeypatch.setenv("NO_PROXY", "other.invalid")
        if source == "kubeconfig":
            cluster["proxy-url"] = f"http://me:pass@{address}"
        else:
            monkeypatch.setenv("HTTPS_PROXY", f"http://me:pass@{address}")
        async with login(guest, cluster) as api:
            assert await whoami(api) == "guest-1"
    assert requests[0].startswith("CONNECT cluster.invalid:443 ")
    assert base64.b64encode(b"me:pass").decode() in requests[0]
    assert guest["token"] not in requests[0]


def configuration_for(sandbox, **fields):
    return Configuration(**{"host": sandbox.server, "ssl_ca_cert": str(sandbox.ca_file)} | fields)


def configured(configuration):
    return connect(ConnectionOptions(configuration=configuration))


async def test_a_callers_configuration_is_used_in_each_of_its_forms(sandbox, guest):
    pem, pair = sandbox.ca_file.read_text(), sandbox.client_certificate("guest-1")
    token = {"api_key": {"BearerToken": guest["token"]}, "api_key_prefix": {"BearerToken": "Bearer"}}
    for fields in (
        token,
        {"api_key": {"authorization": f"bearer {guest['token']}\n"}},
        {"cert_file": str(pair.certificate), "key_file": str(pair.key)},
        token | {"ssl_ca_cert": None, "ca_cert_data": pem},
        token | {"ssl_ca_cert": None, "ca_cert_data": ssl.PEM_cert_to_DER_cert(pem)},
        token | {"tls_server_name": "other.invalid", "verify_ssl": False},
    ):
        async with configured(configuration_for(sandbox, **fields)) as api:
            assert (await whoami(api), api.namespace) == ("guest-1", "default")
    for fields in {"ssl_ca_cert": None}, {"tls_server_name": "other.invalid"}:
        async with configured(configuration_for(sandbox, **token | fields)) as api:
            with pytest.raises(Failure, match="cannot verify the API server"):
                await whoami(api)


async def test_a_configurations_proxy_is_used_unless_it_exempts_the_server(sandbox):
    async with tunnel_to(sandbox.port) as (address, requests):
        for no_proxy, tunnels in ("127.0.0.1", 0), ("other.invalid", 1):
            async with configured(configuration_for(sandbox, proxy=address, no_proxy=no_proxy)) as api:
                await api.request("GET", "/version")
            assert len(requests) == tunnels


async def test_a_refresh_hook_is_asked_before_each_request_off_the_event_loop(sandbox):
    users, threads = ["guest-1"], set()

    def renew(configuration):
        threads.add(threading.current_thread())
        configuration.api_key["BearerToken"] = f"Bearer {sandbox.token_for(users[0])}"

    configuration = configuration_for(sandbox)
    configuration.refresh_api_key_hook = renew
    async with configured(configuration) as api:
        assert await whoami(api) == "guest-1"
        users[0] = "guest-2"
        assert await whoami(api) == "guest-2"
        users.clear()
        with pytest.raises(Failure, match=r"refresh_api_key_hook raised IndexError$"):
            await whoami(api)
    assert threading.current_thread() not in threads


async def test_a_refresh_hook_that_hangs_is_given_up_on(sandbox, monkeypatch):
    monkeypatch.setattr(credentials, "TOKEN_TIMEOUT", 0.1)
    configuration, released = configuration_for(sandbox), threading.Event()
    configuration.refresh_api_key_hook = lambda _: released.wait()
    with pytest.raises(Failure, match=r"not renewed within 0\.1 s"):
        async with configured(configuration):
            pass
    released.set()


async def test_a_proxy_that_refuses_is_named_without_its_password(login, sandbox, guest):
    async with (
        tunnel_to(sandbox.port, b"407 No") as (address, _),
        login(guest, {"proxy-url": f"http://me:secret@{address}"}) as api,
    ):
        with pytest.raises(Failure, match=f"through the proxy {address}: the proxy answered HTTP 407$"):
            await whoami(api)
