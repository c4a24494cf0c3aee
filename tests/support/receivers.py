"""A server on loopback that stands for any outside address, and keeps what it is sent."""

import json
import ssl
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

import yaml

from controller.files.source import write_atomically

HANG = object()
"""In place of a reply: say nothing until the receiver is closed."""


class Received(NamedTuple):
    path: str
    headers: object
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class Receiver:
    """Gives its `replies` in turn, and the last for good. Each is a status, raw bytes, or HANG."""

    def __init__(self, *replies, key_pair=None):
        self.requests = []
        self.replies = list(replies or [200])
        self.closed = threading.Event()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.receiver = self
        if key_pair:
            tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            tls.load_cert_chain(*key_pair)
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.address = f"127.0.0.1:{self._server.server_port}"
        self.url = f"{'https' if key_pair else 'http'}://{self.address}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closed.set()
        self._server.shutdown()
        self._server.server_close()

    def bodies(self):
        return [request.json for request in self.requests]


def write_endpoints(path, *entries):
    write_atomically(path, yaml.safe_dump({"endpoints": list(entries)}).encode())
    return path


def entry(name, type_, url, *namespaces, **more):
    return {"name": name, "type": type_, "url": url, "namespaces": list(namespaces or ["*"]), **more}


class _Server(ThreadingHTTPServer):
    request_queue_size = 64

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), OSError):  # The client may leave at any moment.
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        receiver = self.server.receiver
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        reply = receiver.replies.pop(0) if receiver.replies[1:] else receiver.replies[0]
        receiver.requests.append(Received(self.path, self.headers, body))
        if reply is HANG:
            receiver.closed.wait()
        elif isinstance(reply, bytes):
            self.wfile.write(reply)
        else:
            self.send_response(reply)
            self.send_header("Content-Length", "0")
            self.end_headers()

    def log_message(self, *_):
        pass
