"""What reads the controller's telemetry in tests: a scraper, an OTLP receiver and a real Prometheus."""

import json
import re
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import urllib3
from opentelemetry.proto.collector.metrics.v1.metrics_service_pb2 import ExportMetricsServiceRequest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from prometheus_client.parser import text_string_to_metric_families

from controller.files.shipped import MANIFESTS
from tests.support.sandbox import program
from tests.support.waiting import PATIENCE, wait_for

ANY_PORT = ("--listen", "127.0.0.1:0")


def address_of(process):
    return wait_for(lambda: re.search(r"/metrics on ([\d.:]+)", process.log()), "it to listen")[1]


def fetch(address, path, **query):
    return urllib3.request("GET", f"http://{address}{path}", fields=query, timeout=PATIENCE, retries=False)


def scrape(process):
    return list(text_string_to_metric_families(fetch(address_of(process), "/metrics").data.decode()))


def reading(process, name, **labels):
    """The sum of the series of `rollwright_<name>` that have these labels."""
    samples = (sample for family in scrape(process) for sample in family.samples)
    return sum(
        s.value for s in samples if s.name == f"rollwright_{name}" and labels.items() <= s.labels.items()
    )


class Collector:
    """Decodes what it is sent. `env` points a controller at it."""

    def __init__(self):
        self.spans, self.metrics, self.headers = [], {}, []
        collector = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                collector.headers.append(self.headers)
                collector._take(self.path, self.rfile.read(int(self.headers["Content-Length"])))
                self.send_response_only(200)
                self.send_header("Content-Length", "0")
                self.end_headers()

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        self.env = {
            "OTEL_EXPORTER_OTLP_ENDPOINT": f"http://127.0.0.1:{self._server.server_port}",
            "OTEL_BSP_SCHEDULE_DELAY": "50",
        }

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def _take(self, path, body):
        if path == "/v1/traces":
            for batch in ExportTraceServiceRequest.FromString(body).resource_spans:
                self.spans += [_span(span, batch.resource) for s in batch.scope_spans for span in s.spans]
        elif path == "/v1/metrics":
            for batch in ExportMetricsServiceRequest.FromString(body).resource_metrics:
                self.metrics = {metric.name: metric for s in batch.scope_metrics for metric in s.metrics}


def attributes_of(message):
    return {pair.key: getattr(pair.value, pair.value.WhichOneof("value")) for pair in message.attributes}


def _span(span, resource):
    return SimpleNamespace(
        name=span.name,
        trace=span.trace_id.hex(),
        id=span.span_id.hex(),
        parent=span.parent_span_id.hex(),
        links=[link.trace_id.hex() for link in span.links],
        start=span.start_time_unix_nano,
        end=span.end_time_unix_nano,
        error=span.status.message,
        attributes=attributes_of(span),
        resource=attributes_of(resource),
    )


class Prometheus:
    """Scrapes these addresses, and evaluates the shipped alert rules."""

    def __init__(self, sandbox, folder, targets):
        config = {
            "global": {"scrape_interval": "1s", "evaluation_interval": "200ms"},
            "rule_files": [str(MANIFESTS / "monitoring/alerts.yaml")],
            "scrape_configs": [{"job_name": "rollwright", "static_configs": [{"targets": targets}]}],
        }
        (folder / "prometheus.json").write_text(json.dumps(config))
        # Given port 0, it does not say which one it got.
        with socket.create_server(("127.0.0.1", 0)) as free:
            self._address = f"127.0.0.1:{free.getsockname()[1]}"
        flags = [f"--config.file={folder}/prometheus.json", f"--storage.tsdb.path={folder}/data"]
        self._process = sandbox.spawn(
            "prometheus", [program("prometheus"), *flags, f"--web.listen-address={self._address}"]
        )
        self._process.wait_until(lambda: "Server is ready" in self._process.log())

    def close(self):
        self._process.kill()

    def query(self, expression):
        return fetch(self._address, "/api/v1/query", query=expression).json()["data"]["result"]

    def alerts(self):
        """The names of those that are pending or firing."""
        return {series["metric"]["alertname"] for series in self.query("ALERTS")}
