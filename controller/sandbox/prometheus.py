"""A real Prometheus that discovers the sandbox's pods, and scrapes their simulated metrics."""

import json
import sys
from pathlib import Path

import yaml

from controller.model.resources import Json
from controller.sandbox.cluster import Sandbox

_LABELS = {
    "namespace": "__meta_kubernetes_namespace",
    "pod": "__meta_kubernetes_pod_name",
    "pod_template_hash": "__meta_kubernetes_pod_label_pod_template_hash",
    "instance": "__meta_kubernetes_pod_ip",
}


class PrometheusServer:
    """Scrapes the pods that match a label selector, or all, every second. It ends with the sandbox.

    Prometheus takes up new targets every 5 s, so a pod's first sample can be that late. `endpoints` is a
    file for `run --endpoints` that names it `prometheus`.
    """

    def __init__(self, cluster: Sandbox, program: Path, selector: str = "") -> None:
        self._cluster = cluster
        self._program = program
        self._address = f"127.0.0.1:{cluster.reserve_port()}"
        self.url = f"http://{self._address}"
        self.endpoints = cluster.folder / "endpoints.yaml"
        endpoint = {"name": "prometheus", "type": "prometheus", "url": self.url, "namespaces": ["*"]}
        self.endpoints.write_text(yaml.dump({"endpoints": [endpoint | {"delay": "2s"}]}, sort_keys=False))
        kubeconfig, port = cluster.kubeconfig_for("prometheus"), cluster.reserve_port()
        self._config = cluster.folder / "prometheus.json"
        self._config.write_text(json.dumps(_configuration(kubeconfig, port, selector), indent=2))
        module = (sys.executable, "-m", "controller.sandbox.exporter")
        self._exporter = cluster.spawn_part("exporter", [*module, kubeconfig, str(port), selector])
        self._start_server()

    def wait_until_ready(self) -> None:
        self._exporter.wait_until(lambda: "watching pods" in self._exporter.log())
        self._server.wait_until(lambda: "Server is ready" in self._server.log())

    def _start_server(self) -> None:
        flags = [
            f"--config.file={self._config}",
            f"--web.listen-address={self._address}",
            "--storage.tsdb.path=prometheus-data",
            "--storage.tsdb.retention.time=6h",
        ]
        self._server = self._cluster.spawn_part("prometheus", [self._program, *flags])


def _configuration(kubeconfig: Path, exporter_port: int, selector: str) -> Json:
    discovery = {
        "role": "pod",
        "kubeconfig_file": str(kubeconfig),
        "selectors": [{"role": "pod", "label": selector}],
    }
    relabelling = [
        {"target_label": "__address__", "replacement": f"127.0.0.1:{exporter_port}"},
        {
            "target_label": "__metrics_path__",
            "source_labels": ["__meta_kubernetes_pod_uid"],
            "replacement": "/pods/$1",
        },
        *({"target_label": label, "source_labels": [source]} for label, source in _LABELS.items()),
    ]
    job = {"job_name": "pods", "kubernetes_sd_configs": [discovery], "relabel_configs": relabelling}
    return {"global": {"scrape_interval": "1s"}, "scrape_configs": [job]}
