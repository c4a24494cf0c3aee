"""/healthz, /readyz and /metrics. Threads serve them, so that they answer while the event loop is stuck."""

import re
import socket
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import NamedTuple, Protocol

_TEXT = "text/plain; charset=utf-8"
_METRICS = "text/plain; version=0.0.4; charset=utf-8"


class Address(NamedTuple):
    host: str  # empty for every interface
    port: int

    @staticmethod
    def parse(text: str) -> "Address":
        found = re.fullmatch(
            r"(?:\[([0-9a-fA-F:.]+)\]|([\w-]{1,63}(?:\.[\w-]{1,63})*)?):(\d{1,5})", text, re.A
        )
        if not found or int(found[3]) > 65535:
            raise ValueError(f"{text!r} is not an address: write it like 127.0.0.1:8080, [::1]:8080 or :8080")
        return Address(found[1] or found[2] or "", int(found[3]))

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


class HealthChecks(Protocol):
    def why_unhealthy(self) -> str | None: ...

    def why_not_ready(self) -> str | None: ...


@contextmanager
def serving(address: Address, health: HealthChecks, metrics: Callable[[], bytes]) -> Iterator[Address]:
    """Yields the address in use, which differs if port 0 was asked for. Raises OSError if it is not free."""
    with _Server(address, health, metrics) as server:
        threading.Thread(target=server.accept_until_closed, name="endpoints", daemon=True).start()
        try:
            yield address._replace(port=server.socket.getsockname()[1])
        finally:
            server.closed = True
            with suppress(OSError):
                server.socket.shutdown(socket.SHUT_RDWR)  # Wakes the thread.


class _Server(ThreadingTCPServer):
    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = 64

    def __init__(self, address: Address, health: HealthChecks, metrics: Callable[[], bytes]) -> None:
        self.checks: dict[str, Callable[[], str | None]] = {
            "/healthz": health.why_unhealthy,
            "/readyz": health.why_not_ready,
        }
        self.metrics = metrics
        self.closed = False
        if ":" in address.host or (not address.host and socket.has_dualstack_ipv6()):
            self.address_family = socket.AF_INET6
        super().__init__(address, _Handler)

    def server_bind(self) -> None:
        if self.address_family == socket.AF_INET6:
            self.socket.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY, False)
        super().server_bind()

    def accept_until_closed(self) -> None:
        # `serve_forever` would poll, and take half a second to stop.
        with suppress(OSError, ValueError):
            while not self.closed:
                self.handle_request()

    def handle_error(
        self, request: socket.socket | tuple[bytes, socket.socket], client_address: object
    ) -> None:
        if not isinstance(sys.exception(), OSError):  # A client that disconnects is not an error.
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    timeout = 10

    def do_GET(self) -> None:
        path = self.path.partition("?")[0]
        if path == "/metrics":
            self._answer(HTTPStatus.OK, self.server.metrics(), _METRICS)
        elif path not in self.server.checks:
            self._answer(HTTPStatus.NOT_FOUND, b"try /healthz, /readyz or /metrics\n")
        elif problem := self.server.checks[path]():
            self._answer(HTTPStatus.SERVICE_UNAVAILABLE, f"{problem}\n".encode())
        else:
            self._answer(HTTPStatus.OK, b"ok\n")

    def _answer(self, status: HTTPStatus, body: bytes, content_type: str = _TEXT) -> None:
        self.send_response_only(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object, **__: object) -> None:
        """Probes and scrapes are not worth a line each."""
