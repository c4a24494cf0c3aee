"""A loopback proxy that puts faults between a client and a real API server.

    with FaultProxy(sandbox.kubeconfig) as proxy:
        lost = proxy.drop_reply("POST", r"/replicasets$")
        ...  # run anything against proxy.kubeconfig
        lost.wait()

A rule takes an HTTP method ("WATCH" for a watch, "*" for any) and a regular expression to find in the
path. By default it fires once, on the next match: see `Rule` for `times`, `skip` and `where`. The oldest
live rule that matches is the only one to fire. The proxy has a thread of its own, so it serves sync and
async tests alike; callbacks run on yet another, and may block.
"""

import asyncio
import ipaddress
import json
import re
import secrets
import socket
import ssl
import tempfile
import threading
from datetime import UTC, datetime, timedelta
from pathlib import Path

import aiohttp
from aiohttp import web
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from multidict import CIMultiDict
from yarl import URL

from controller.kube.context import KubeContext, User
from controller.kube.credentials import Credentials
from controller.kube.kubeconfig import find_context
from controller.kube.options import ConnectionOptions
from tests.support.proxy_rules import Request, Rule

_PER_HOP = {"host", "connection", "content-length", "transfer-encoding", "accept-encoding"}
_REASONS = {403: "Forbidden", 404: "NotFound", 409: "Conflict", 410: "Expired", 429: "TooManyRequests"}
_VERSION = re.compile(rb'"resourceVersion":"(\d+)"')


class _Drop(Exception):
    """Close the client's connection without a word."""


class _Answer(Exception):
    """Send this response in the server's place."""


class FaultProxy:
    """Clients of `.kubeconfig` act as the user of `upstream`. Any other token is passed on as it is."""

    def __init__(self, upstream):
        self.requests = []
        self._upstream_context = find_context(ConnectionOptions(kubeconfig=str(upstream)))
        self._token = secrets.token_hex(16)
        self._rules = []
        self._errors = []
        self._frozen = False
        self._held_events = None
        self._watches = set()

    # Faults on chosen requests.

    def drop_request(self, method="*", path="", **match):
        """Close the connection; the server never sees the request."""
        return self._add(method, path, match, "before", _drop)

    def drop_reply(self, method="*", path="", **match):
        """Let the server act, then close the connection."""
        return self._add(method, path, match, "after", _drop)

    def delay(self, method="*", path="", *, seconds, **match):
        return self._add(method, path, match, "before", lambda _: asyncio.sleep(seconds))

    def hold(self, method="*", path="", *, reply=False, drop=False, **match):
        """Keep the request, or its reply, until `release()`.

        It then goes on even if the client has left. With `drop`, the connection is closed instead.
        """

        async def wait(_):
            rule.fired += 1
            await _until(lambda: rule.released)
            if drop:
                raise _Drop

        rule = Rule(method, path, **match, **{"after" if reply else "before": wait})
        self._rules.append(rule)
        return rule

    def answer(
        self, method="*", path="", *, code, message="injected", retry_after=None, forward=False, **match
    ):
        """Answer with a Status; with `forward`, once the server has acted. A watch's 410 is an event."""
        status = {"kind": "Status", "apiVersion": "v1", "status": "Failure", "code": code, "message": message}
        status["reason"] = _REASONS.get(code, "")
        headers = {} if retry_after is None else {"Retry-After": str(retry_after)}

        async def respond(request):
            if request.method == "WATCH" and code == 410:
                raise _Answer(web.Response(text=json.dumps({"type": "ERROR", "object": status}) + "\n"))
            raise _Answer(web.json_response(status, status=code, headers=headers))

        return self._add(method, path, match, "after" if forward else "before", respond)

    def before(self, method="*", path="", *, call, **match):
        """Run `call(request)`, then forward the request. What it raises is raised on leaving the proxy."""
        return self._add(method, path, match, "before", lambda request: self._call(call, request))

    def after(self, method="*", path="", *, call, **match):
        """Run `call(request)` between the server's answer and the client's seeing it."""
        return self._add(method, path, match, "after", lambda request: self._call(call, request))

    def cut_mid_line(self, path="", **match):
        """End the next watch to be opened cleanly, halfway through its first event."""
        rule = Rule("WATCH", path, **match, cut_mid_line=True)
        self._rules.append(rule)
        return rule

    # Faults on the whole link.

    def freeze(self):
        """Pass nothing either way, and close nothing. A request whose client gives up meanwhile is lost."""
        self._frozen = True

    def thaw(self):
        self._frozen = False

    def hold_events(self, path):
        """The watches of this path stay open and fall behind, until `release_events()`."""
        self._held_events = path

    def release_events(self):
        self._held_events = None

    def drop_watches(self):
        """Break the watches that are open now."""

        async def drop():
            for transport in list(self._watches):
                transport.abort()

        self._run(drop())

    def go_down(self):
        """Break every connection and refuse new ones, until `come_up()`."""
        self._run(self._stop_listening())

    def come_up(self):
        self._run(self._listen())

    def seen(self, method="*", path=""):
        return [request for request in self.requests if request.matches(method, path)]

    def watched_up_to(self, path):
        """The highest resource version that a watch of this path has passed on."""
        return max((watch.version for watch in self.seen("WATCH", path)), default=0)

    def writes(self, path=""):
        return [request for request in self.seen("*", path) if request.is_write]

    def __enter__(self):
        self._folder = tempfile.TemporaryDirectory(prefix="fault-proxy-")
        self.ca_file, self._tls = _self_signed(Path(self._folder.name))
        # Never listens. It keeps the port from being handed out while the proxy is down.
        self._reservation = socket.socket()
        self._reservation.bind(("127.0.0.1", 0))
        self._reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
        self._port = self._reservation.getsockname()[1]
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="fault-proxy", daemon=True)
        self._thread.start()
        self._run(self._start())
        self.server = f"https://127.0.0.1:{self._port}"
        self.kubeconfig = Path(self._folder.name, "kubeconfig")
        cluster = {"server": self.server, "certificate-authority": str(self.ca_file)}
        write_kubeconfig(self.kubeconfig, cluster, {"token": self._token}, self._upstream_context.namespace)
        return self

    def __exit__(self, *_):
        self._run(self._stop())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()
        self._reservation.close()
        self._folder.cleanup()
        if self._errors:
            raise self._errors[0]

    def _add(self, method, path, match, when, fault):
        async def counted(request):
            try:
                await fault(request)
            finally:
                rule.fired += 1

        rule = Rule(method, path, **match, **{when: counted})
        self._rules.append(rule)
        return rule

    def _run(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result(60)

    async def _call(self, callback, request):
        try:
            await asyncio.to_thread(callback, request)
        except Exception as error:
            self._errors.append(error)

    async def _start(self):
        self._user = Credentials(self._upstream_context, secure=True)
        self._nobody = Credentials(KubeContext(self._upstream_context.cluster, User(), ""), secure=True)
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0),
            timeout=aiohttp.ClientTimeout(total=None),
            headers={"Accept-Encoding": "identity"},
        )
        self._web = web.Server(self._serve, access_log=None)
        await self._listen()

    async def _listen(self):
        self._listener = await self._loop.create_server(
            self._web, "127.0.0.1", self._port, ssl=self._tls, reuse_port=True
        )

    async def _stop_listening(self):
        self._listener.close()
        for connection in self._web.connections:
            if connection.transport:
                connection.transport.abort()

    async def _stop(self):
        await self._stop_listening()
        others = asyncio.all_tasks() - {asyncio.current_task()}
        for task in others:
            task.cancel()
        await asyncio.gather(*others, return_exceptions=True)
        await self._session.close()

    async def _serve(self, incoming):
        transport = incoming.transport
        try:
            is_watch = incoming.query.get("watch") in ("true", "1")
            method = "WATCH" if is_watch else incoming.method
            body = await incoming.content.read()
            request = Request(
                method, incoming.path, dict(incoming.query), CIMultiDict(incoming.headers), body
            )
            self.requests.append(request)
            if is_watch:
                self._watches.add(transport)
            if self._frozen:
                await _until(lambda: not self._frozen)
                if incoming.transport is None:
                    raise _Drop
            return await self._relay(incoming, request)
        except _Answer as answer:
            return answer.args[0]
        except (_Drop, aiohttp.ClientError, OSError):
            if incoming.transport:
                incoming.transport.abort()
            return web.Response()
        except Exception as error:
            self._errors.append(error)
            raise
        finally:
            self._watches.discard(transport)

    async def _relay(self, incoming, request):
        rule = next((rule for rule in self._rules if rule.claim(request)), Rule())
        if rule.before:
            await rule.before(request)
        async with await self._forward(incoming, request) as reply:
            request.code = reply.status
            headers = [(name, value) for name, value in reply.headers.items() if name.lower() not in _PER_HOP]
            body = None if request.method == "WATCH" else await reply.read()
            if rule.after:
                await rule.after(request)
            await _until(lambda: not self._frozen)
            if body is not None:
                return web.Response(status=reply.status, headers=headers, body=body)
            response = web.StreamResponse(status=reply.status, headers=headers)
            await response.prepare(incoming)
            async for chunk in reply.content.iter_any():
                await _until(lambda: self._passes_events(request))
                if rule.cut_mid_line:
                    await response.write(chunk[: len(chunk.partition(b"\n")[0]) // 2])
                    rule.fired += 1
                    break
                await response.write(chunk)
                request.version = max([request.version, *map(int, _VERSION.findall(chunk))])
            await _until(lambda: self._passes_events(request))
            return response

    def _passes_events(self, watch):
        held = self._held_events
        return not self._frozen and not (held and watch.matches("WATCH", held))

    async def _forward(self, incoming, request):
        ours = request.headers.get("Authorization") == f"Bearer {self._token}"
        identity = await (self._user if ours else self._nobody).current()
        left_out = _PER_HOP | {"authorization"} if ours else _PER_HOP
        headers = [(name, value) for name, value in request.headers.items() if name.lower() not in left_out]
        request.forwarded = True
        return await self._session.request(
            incoming.method,
            URL(self._upstream_context.cluster.server + incoming.raw_path, encoded=True),
            data=request.body or None,
            headers=[*headers, *identity.headers],
            ssl=identity.tls,
            allow_redirects=False,
        )


def write_kubeconfig(path, cluster, user, namespace=None):
    config = {
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": "test",
        "contexts": [
            {"name": "test", "context": {"cluster": "test", "user": "test", "namespace": namespace}}
        ],
        "clusters": [{"name": "test", "cluster": cluster}],
        "users": [{"name": "test", "user": user}],
    }
    path.write_text(json.dumps(config))
    return path


async def _drop(_):
    raise _Drop


async def _until(condition):
    # Polled, because the flags are set from the test's thread.
    while not condition():  # noqa: ASYNC110
        await asyncio.sleep(0.01)


def _self_signed(folder):
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "fault-proxy")])
    now, day = datetime.now(UTC), timedelta(days=1)
    certificate = (
        x509.CertificateBuilder(
            name, name, key.public_key(), x509.random_serial_number(), now - day, now + day
        )
        .add_extension(
            x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))]), False
        )
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    certificate_file, key_file = folder / "proxy.crt", folder / "proxy.key"
    certificate_file.write_bytes(certificate.public_bytes(pem))
    key_file.write_bytes(
        key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate_file, key_file)
    return certificate_file, context
