"""A real mutating admission webhook on loopback, for one namespace. Its rules are Python functions."""

import base64
import json
import select
import ssl
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from controller.model.names import PREFIX
from controller.model.resources import REPLICA_SETS, Resource
from tests.support import manifests
from tests.support.deployments import BARRIER
from tests.support.objects import Object
from tests.support.replica_sets import pod_spec
from tests.support.waiting import wait_for

CONFIGURATIONS = Resource(
    "admissionregistration.k8s.io",
    "v1",
    "mutatingwebhookconfigurations",
    "MutatingWebhookConfiguration",
    namespaced=False,
)
CREATE, UPDATE, ALWAYS = ("CREATE",), ("UPDATE",), ("CREATE", "UPDATE")


class Denial(Exception):
    """Raised by a rule to refuse the request."""

    def __init__(self, message, code=403):
        super().__init__(message)
        self.code = code


def strip_our_labels(incoming):
    incoming["metadata"]["labels"] = {k: v for k, v in incoming.labels.items() if not k.startswith(PREFIX)}


def use_mirror(incoming):
    pod_spec(incoming)["containers"][0]["image"] = f"mirror.example.com/app:{incoming.image}"


class _Rule(NamedTuple):
    change: object
    operations: tuple
    kind: str


class Hang:
    """Keeps rollwright's requests waiting. `began` and `ended` hold the object of each request."""

    def __init__(self, on, kind, when):
        self.began = []
        self.ended = []
        self._on = on
        self._kind = kind
        self._when = when
        self._mended = False
        self._lets_through = False

    def wait(self, count=1):
        wait_for(lambda: len(self.began) >= count, f"{count} requests to hang")

    def mend(self, *, let_through=False):
        """Hang no more. The requests that wait stay until they time out, unless they are let through."""
        self._lets_through = let_through
        self._mended = True

    def applies_to(self, request):
        return (
            not self._mended
            and "rollwright" in request["userInfo"]["username"]
            and request["operation"] in self._on
            and request["kind"]["kind"] == self._kind
            and self._when(Object(request["object"]))
        )

    def keep(self, request, connection):
        """Block while it hangs. Returns whether it may go on."""
        incoming = Object(request["object"])
        self.began.append(incoming)
        # The server sends nothing while it waits, so a readable connection is one that it has closed.
        closing = select.poll()
        closing.register(connection, select.POLLIN)
        while not (self._lets_through or closing.poll(20)):
            pass
        self.ended.append(incoming)
        return self._lets_through


class Webhook:
    """A rule is in force from the moment it is added until it is cleared.

    It is called for ReplicaSets and Deployments, and for the resources in `also`, such as "events".
    """

    def __init__(self, sandbox, api, namespace, also=()):
        self._api = api
        self._namespace = namespace
        self._rules = []
        self._hangs = []
        self._errors = []
        self._called = False
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(*sandbox.serving)
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self._server.review = self._review
        self._server.hangs = self._hangs
        self._server.is_down = False
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        api.create(CONFIGURATIONS, None, self._configuration(sandbox.ca_file, also))
        wait_for(self._is_called, "the server to call the webhook")

    def mutate(self, change, on=CREATE, kind="ReplicaSet"):
        """`change(object)` edits the incoming object in place, or raises Denial."""
        self._rules.append(_Rule(change, on, kind))

    def deny(self, message, on=ALWAYS, kind="ReplicaSet", when=lambda _: True, code=403):
        def refuse(incoming):
            if when(incoming):
                raise Denial(message, code)

        self.mutate(refuse, on, kind)

    def hang(self, on=ALWAYS, kind="ReplicaSet", when=lambda _: True):
        self._hangs.append(Hang(on, kind, when))
        return self._hangs[-1]

    def go_down(self):
        """Every call fails, until `clear`: its connection is closed with no answer."""
        self._server.is_down = True

    def clear(self):
        self._rules = []
        self._server.is_down = False
        for hang in self._hangs:
            hang.mend(let_through=True)

    def close(self):
        self.clear()
        self._api.delete(CONFIGURATIONS, None, self._namespace)
        self._server.shutdown()
        self._server.server_close()
        if self._errors:
            raise self._errors[0]

    def _is_called(self):
        self._api.create(REPLICA_SETS, self._namespace, manifests.replica_set("knock"), dryRun="All")
        return self._called

    def _review(self, request):
        self._called = True
        incoming = Object(request["object"])
        try:
            for rule in self._rules:
                if request["operation"] in rule.operations and request["kind"]["kind"] == rule.kind:
                    rule.change(incoming)
        except Denial as denial:
            return {"allowed": False, "status": {"code": denial.code, "message": str(denial)}}
        except Exception as error:
            self._errors.append(error)
        parts = (part for part in ("metadata", "spec") if part in incoming)
        patch = [{"op": "add", "path": f"/{part}", "value": incoming[part]} for part in parts]
        return {"allowed": True, "patchType": "JSONPatch", "patch": _base64(json.dumps(patch).encode())}

    def _configuration(self, ca_file, also):
        rule = {
            "apiGroups": ["", "apps", "rollwright.dev"],
            "apiVersions": ["*"],
            "resources": ["replicasets", "deployments", *also],
            "operations": ALWAYS,
        }
        webhook = {
            "name": "policy.example.com",
            "admissionReviewVersions": ["v1"],
            "sideEffects": "None",
            "timeoutSeconds": 30,  # the longest that the server allows
            "clientConfig": {
                "url": f"https://127.0.0.1:{self._server.server_port}",
                "caBundle": _base64(ca_file.read_bytes()),
            },
            "rules": [rule],
            "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": self._namespace}},
            "objectSelector": {"matchExpressions": [{"key": BARRIER, "operator": "DoesNotExist"}]},
        }
        return {"metadata": {"name": self._namespace}, "webhooks": [webhook]}


class _Server(ThreadingHTTPServer):
    request_queue_size = 256

    def handle_error(self, request, client_address):
        # The API server may leave at any moment, even in the middle of a request.
        if not isinstance(sys.exception(), OSError | json.JSONDecodeError):
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        review = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = review.pop("request")
        hang = next((hang for hang in self.server.hangs if hang.applies_to(request)), None)
        if self.server.is_down or (hang and not hang.keep(request, self.connection)):
            self.close_connection = True
            return
        body = json.dumps({**review, "response": {"uid": request["uid"], **self.server.review(request)}})
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


def _base64(content):
    return base64.b64encode(content).decode()
