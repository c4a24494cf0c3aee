"""A real Prometheus scrapes simulated pods."""

import pytest

from controller.model.resources import PODS
from tests.support import manifests
from tests.support.waiting import eventually, wait_for


def test_it_finds_the_pods_and_follows_their_counters(prometheus, admin, namespace):
    images = {"good": "v1-rps10000", "unready": "bad", "silent": "silent", "unlabelled": "v1"}
    for name, image in images.items():
        pod = manifests.template(name, image, scraped=name != "unlabelled")
        pod["metadata"]["name"] = name
        pod["metadata"]["labels"]["pod-template-hash"] = f"hash-{name}"
        admin.create(PODS, namespace, pod)
    here = f'namespace="{namespace}"'
    good = f'http_requests_total{{{here},pod="good",pod_template_hash="hash-good"}}'

    eventually(lambda: prometheus.by("pod", f"up{{{here}}}"), {"good": 1, "unready": 1, "silent": 0})
    wait_for(lambda: prometheus.by("code", good)["200"] > 10_000)
    assert prometheus.by("code", good).keys() == {"200"}
    assert prometheus.by("code", f'http_requests_total{{{here},pod="unready"}}') == {"200": 0}

    prometheus.set_traffic(namespace, "good", "errors100")
    wait_for(lambda: prometheus.by("code", good).get("500"))
    prometheus.restart_container(namespace, "good")
    eventually(lambda: prometheus.by("code", good).get("200"), 0)

    with prometheus.down(), pytest.raises(Exception, match="refused"):
        prometheus.query("up")
    assert prometheus.by("code", f"resets({good}[10m])")["200"] == 1
