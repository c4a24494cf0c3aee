"""The simulated kubelet, on which every other cluster test relies."""

from datetime import timedelta

import pytest

from controller.model.resources import PODS
from controller.sandbox.pods import HEALED, READY_AFTER, STOP_AFTER
from tests.support import manifests
from tests.support.objects import Object
from tests.support.waiting import wait_for


class Pods:
    def __init__(self, api, namespace):
        self.api = api
        self.namespace = namespace

    def start(self, name, image="v1", **delays):
        pod = manifests.template(name, image, **delays)
        pod["metadata"]["name"] = name
        self.api.create(PODS, self.namespace, pod)
        return wait_for(lambda: self.get(name).condition("Ready") and self.get(name), "a status")

    def get(self, name):
        return Object(self.api.find(PODS, self.namespace, name) or {})

    def annotate(self, name, annotations):
        self.api.patch(PODS, self.namespace, name, {"metadata": {"annotations": annotations}})

    def delete(self, name):
        self.api.delete(PODS, self.namespace, name)


@pytest.fixture
def pods(admin, namespace):
    return Pods(admin, namespace)


def test_an_ordinary_pod_costs_one_write_in_its_whole_life(pods, audit):
    assert pods.start("plain").ready
    pods.delete("plain")
    assert not pods.get("plain")
    pods.start("later")
    assert [write.subresource for write in audit.writes("kubelet") if write.name == "plain"] == ["status"]


def test_a_pod_gets_ready_no_sooner_than_its_delay(pods, audit):
    assert pods.start("slow", ready_after="0.3-0.4").ready
    (created,), (reported,) = audit.writes("admin")[-1:], wait_for(lambda: audit.writes("kubelet"))
    assert reported.received - created.received >= timedelta(seconds=0.3)


@pytest.mark.parametrize(
    ("image", "phase", "waiting"),
    [
        ("bad", "Running", None),
        ("2.0-crash", "Running", "CrashLoopBackOff"),
        ("missing", "Pending", "ImagePullBackOff"),
    ],
)
def test_a_broken_image_is_reported_as_on_a_node_until_the_pod_is_healed(pods, image, phase, waiting):
    pod = pods.start("broken", image)
    state = pod.status["containerStatuses"][0]["state"]
    assert (pod.ready, pod.status["phase"], state.get("waiting", {}).get("reason")) == (False, phase, waiting)
    pods.annotate("broken", {HEALED: "true"})
    wait_for(lambda: pods.get("broken").ready)


def test_a_ready_pod_can_be_made_unready(pods):
    assert pods.start("failing").ready
    pods.annotate("failing", {READY_AFTER: "never"})
    wait_for(lambda: not pods.get("failing").ready)


def test_a_pod_keeps_terminating_until_its_delay_is_over(pods):
    for name, delay in (("stuck", "never"), ("slow", 0.2)):
        pods.start(name, stop_after=delay)
        pods.delete(name)
    wait_for(lambda: not pods.get("slow"))
    assert pods.get("stuck").terminating
    pods.annotate("stuck", {STOP_AFTER: "0"})
    wait_for(lambda: not pods.get("stuck"))


def test_a_malformed_delay_falls_back_to_the_default(pods):
    assert pods.start("typo", ready_after="soon").ready
