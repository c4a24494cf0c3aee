"""The simulated kubelet, on which every other cluster test relies."""

from datetime import timedelta

import pytest

from controller.model.resources import EVENTS, PODS
from controller.sandbox.pods import HEALED, READY_AFTER, STOP_AFTER, TROUBLE
from tests.support import manifests
from tests.support.objects import Object
from tests.support.waiting import eventually, wait_for


class Pods:
    def __init__(self, api, namespace):
        self.api = api
        self.namespace = namespace

    def start(self, name, image="v1", **delays):
        pod = manifests.template(name, image, **delays)
        pod["metadata"]["name"] = name
        self.api.create(PODS, self.namespace, pod)
        return wait_for(lambda: self.get(name).status.get("conditions") and self.get(name), "a status")

    def get(self, name):
        return Object(self.api.find(PODS, self.namespace, name) or {})

    def container(self, name):
        return self.get(name).status["containerStatuses"][0]

    def events(self, name):
        selector = f"involvedObject.uid={self.get(name).uid}"
        return {
            each["reason"]: each for each in self.api.list(EVENTS, self.namespace, fieldSelector=selector)
        }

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
        ("unmounted", "Pending", "ContainerCreating"),
    ],
)
def test_a_broken_image_is_reported_as_on_a_node_until_the_pod_is_healed(pods, image, phase, waiting):
    pod = pods.start("broken", image)
    state = pod.status["containerStatuses"][0]["state"]
    assert (pod.ready, pod.status["phase"], state.get("waiting", {}).get("reason")) == (False, phase, waiting)
    pods.annotate("broken", {HEALED: "true"})
    wait_for(lambda: pods.get("broken").ready)


def test_a_live_pod_is_given_a_trouble_and_keeps_its_restarts_when_healed(pods):
    assert pods.start("web").ready
    pods.annotate("web", {TROUBLE: "probe"})
    wait_for(lambda: pods.container("web")["restartCount"])
    events = pods.events("web")
    assert events["Unhealthy"]["count"] >= 3
    assert events["Killing"]["involvedObject"]["fieldPath"] == "spec.containers{app}"
    pods.annotate("web", {HEALED: "true"})
    wait_for(lambda: pods.get("web").ready)
    assert pods.container("web")["restartCount"] >= 1


def test_an_evicted_pod_fails_with_an_event(pods):
    pods.start("full", "evicted")
    wait_for(lambda: pods.get("full").finished)
    assert pods.get("full").status["message"] == pods.events("full")["Evicted"]["message"]


def test_an_unschedulable_pod_is_bound_only_when_healed(pods):
    pod = pods.start("large", "unschedulable", stop_after=0.1)
    assert (pod.condition("PodScheduled")["status"], pod["spec"].get("nodeName")) == ("False", None)
    pods.annotate("large", {HEALED: "true"})
    wait_for(lambda: pods.get("large").ready)
    assert pods.get("large")["spec"]["nodeName"]
    pods.annotate("large", {HEALED: None})
    wait_for(lambda: not pods.get("large").status.keys() & {"containerStatuses", "startTime"})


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


def test_jobs_end_as_their_images_say_and_expire(admin, namespace):
    path = f"/apis/batch/v1/namespaces/{namespace}/jobs"
    for image in ("bad", "v1", "crash"):
        spec = {"backoffLimit": 0, "template": manifests.template(image, image, restartPolicy="Never")}
        admin.request("POST", path, {"metadata": {"name": image}, "spec": spec})

    def outcomes():
        jobs = map(Object, admin.request("GET", path)["items"])
        return {job.name: [end for end in ("Complete", "Failed") if job.condition(end)] for job in jobs}

    eventually(outcomes, {"bad": [], "v1": ["Complete"], "crash": ["Failed"]})
    assert len({pod["status"]["podIP"] for pod in admin.list(PODS, namespace)}) == 3
    expire = {"spec": {"ttlSecondsAfterFinished": 0}}
    admin.request("PATCH", f"{path}/v1", expire, "application/merge-patch+json")
    eventually(lambda: outcomes().keys(), {"bad", "crash"})
    admin.request("DELETE", path, propagationPolicy="Background")
