"""The `prometheus` fixture: a real Prometheus that scrapes simulated pods every second.

    web = deploy(image="v1-errors1-rps1000", scraped=True)  # Other pods are not even watched.
    prometheus.wait_scraped(namespace, pods=2)              # Discovery takes up to 5 s.
    prometheus.url
    prometheus.query('sum(http_requests_total{code="500"})')
    prometheus.set_traffic(namespace, pod, "errors30")      # from now on; the counters go on
    prometheus.restart_container(namespace, pod)            # the counters begin again
    with prometheus.down(): ...                             # refuses connections; keeps its URL and history

The words of a tag, with their defaults, are `rps100`, `errors0` (percent, as in `errors0.5`), `latency50`
(the median in ms), `memory100` (MiB), and `silent`, which fails every scrape.

A pod serves `http_requests_total{code="200"|"500"}`, `http_request_duration_seconds` (`le` is "0.005" to
"0.05", "0.1", "0.25", "0.5", "1.0" and so on) and `process_resident_memory_bytes`. They have the labels
`namespace`, `pod` and `pod_template_hash`. Counters run from when the pod is ready, so the first sample of
a series is seldom 0.

Jobs need no fixture. A Job's pod succeeds after its `ready-after`, fails with the tag `crash`, and never
ends with `bad`.
"""

from contextlib import contextmanager

from controller.model.resources import PODS
from controller.sandbox.pods import RESTARTS, TRAFFIC
from controller.sandbox.prometheus import PrometheusServer
from tests.support.manifests import SCRAPED
from tests.support.objects import Object
from tests.support.sandbox import program
from tests.support.telemetry import fetch
from tests.support.waiting import wait_for


class PodPrometheus(PrometheusServer):
    def __init__(self, sandbox, admin):
        super().__init__(sandbox, program("prometheus"), SCRAPED)
        self._admin = admin
        self.wait_until_ready()

    def query(self, expression):
        """The series of an instant query, as the HTTP API gives them."""
        return fetch(self._address, "/api/v1/query", query=expression).json()["data"]["result"]

    def by(self, label, expression):
        """The values of an instant query, by one of their labels."""
        return {each["metric"].get(label): float(each["value"][1]) for each in self.query(expression)}

    def wait_scraped(self, namespace, pods):
        """Wait until at least this many pods of the namespace answer."""
        up = f'up{{namespace="{namespace}"}} == 1'
        wait_for(lambda: len(self.query(up)) >= pods, f"{pods} pods to be scraped")

    def set_traffic(self, namespace, pod, words):
        self._annotate(namespace, pod, TRAFFIC, words)

    def restart_container(self, namespace, pod):
        """Kill it, and wait until it is ready again, which takes a second."""

        def restarts_if_ready():
            now = Object(self._admin.get(PODS, namespace, pod))
            assert now.ready
            return [now.status["containerStatuses"][0]["restartCount"]]

        (before,) = wait_for(restarts_if_ready, f"{pod} to be ready")
        self._annotate(namespace, pod, RESTARTS, str(before + 1))
        wait_for(lambda: restarts_if_ready() == [before + 1], f"{pod} to restart")

    @contextmanager
    def down(self):
        self._server.kill()
        try:
            yield
        finally:
            self._start_server()
            self.wait_until_ready()

    def _annotate(self, namespace, pod, key, value):
        self._admin.patch(PODS, namespace, pod, {"metadata": {"annotations": {key: value}}})
