"""Counts, conditions, the progress deadline and events."""

from contextlib import closing

from controller.model.resources import NATIVE, Resource
from controller.sandbox.binaries import DEFAULT_KUBERNETES
from tests.support import manifests
from tests.support.api import Api
from tests.support.controllers import SharedController, review
from tests.support.deployments import Deployment
from tests.support.manifests import rolling
from tests.support.sandbox import ExtendedSandbox
from tests.support.waiting import eventually, wait_for

QUOTAS = Resource("", "v1", "resourcequotas", "ResourceQuota")
COUNTS = ("replicas", "updatedReplicas", "readyReplicas", "availableReplicas", "unavailableReplicas")
COMPLETE = ("Progressing", "True", "NewReplicaSetAvailable")
TIMED_OUT = ("Progressing", "False", "ProgressDeadlineExceeded")
AVAILABLE = ("Available", "True", "MinimumReplicasAvailable")
UNAVAILABLE = ("Available", "False", "MinimumReplicasUnavailable")


def counts(web):
    found = web.get()
    return tuple(found.count(field) for field in COUNTS)


def limit(admin, namespace, hard):
    admin.create(QUOTAS, namespace, {"metadata": {"name": "limit"}, "spec": {"hard": hard}})
    wait_for(lambda: admin.get(QUOTAS, namespace, "limit")["status"].get("used"), "the quota to be counted")


def test_counts_and_conditions_follow_a_rollout(deploy):
    web = deploy(replicas=10, strategy=rolling(3, 2)).wait_condition(*COMPLETE).wait_condition(*AVAILABLE)
    assert counts(web) == (10, 10, 10, 10, 0)

    web.update("bad")
    eventually(lambda: counts(web), (13, 5, 8, 8, 5))
    web.heal(web.pods("bad")[0])
    web.wait_sizes(v1=7, bad=6)
    eventually(lambda: counts(web), (13, 6, 8, 8, 5))
    web.wait_condition("Progressing", "True", "ReplicaSetUpdated").wait_condition(*AVAILABLE)

    web.make_unready(web.pods("v1")[0])
    web.wait_condition(*UNAVAILABLE)


def test_a_ready_pod_is_not_available_before_min_ready_seconds(deploy):
    web = deploy(minReadySeconds=3600, progressDeadlineSeconds=7200)
    eventually(lambda: counts(web), (2, 2, 2, 0, 2))
    web.wait_condition(*UNAVAILABLE)

    web.update(minReadySeconds=0).wait_condition(*AVAILABLE).wait_complete()
    assert web.revisions() == {"v1": 1}


def test_the_deadline_passes_by_itself_and_is_forgiven_when_pods_get_ready(deploy):
    web = deploy(image="bad", progressDeadlineSeconds=1).wait_condition(*TIMED_OUT).wait_sizes(bad=2)
    web.heal(*web.pods())
    web.wait_condition(*COMPLETE)


def test_conditions_of_others_are_kept(deploy):
    web = deploy().wait_condition(*COMPLETE)
    foreign = [{"type": "Audited", "status": "True", "reason": "Passed"}, {"type": "Bare", "status": "False"}]
    web.patch([{"op": "add", "path": "/status/conditions/-", "value": each} for each in foreign], "status")

    web.roll("v2").wait_condition(*COMPLETE)
    assert (web.condition("Audited"), web.condition("Bare")) == (("True", "Passed"), ("False", None))


def test_a_status_that_someone_overwrites_is_put_right(deploy):
    web = deploy().wait_complete()
    web.patch({"status": {"replicas": 9, "readyReplicas": 0, "availableReplicas": 0}}, "status")
    eventually(lambda: counts(web), (2, 2, 2, 2, 0))


def test_terminating_pods_are_not_counted_without_the_feature_gate(deploy):
    web = deploy(stop_after="never").wait_complete().roll("v2").settle()
    assert len(web.pods("v1")) == 2
    assert "terminatingReplicas" not in web.get().status


def test_terminating_pods_are_counted_with_the_feature_gate():
    gated = ExtendedSandbox(
        kubernetes=DEFAULT_KUBERNETES, feature_gates={"DeploymentReplicaSetTerminatingReplicas": True}
    )
    with gated, closing(Api(gated)) as api:
        controller = SharedController(gated).start()
        web = Deployment.create(api, NATIVE, "default", manifests.deployment(replicas=3, stop_after="never"))
        old_pods = web.wait_complete().pods()
        web.roll("v2").scale(2).wait_complete()
        eventually(lambda: web.get().status.get("terminatingReplicas"), 4)
        web.let_stop(*old_pods)
        eventually(lambda: web.get().status.get("terminatingReplicas"), 1)
        review(controller)


def test_pods_that_a_quota_refuses_show_as_a_replica_failure_until_they_fit(deploy, admin, namespace):
    limit(admin, namespace, {"pods": "1"})
    web = deploy().wait_condition("ReplicaFailure", "True", "FailedCreate")
    assert "exceeded quota" in web.get().condition("ReplicaFailure")["message"]

    web.scale(1).wait_condition(*COMPLETE)
    eventually(lambda: web.condition("ReplicaFailure"), None)


def test_a_refused_replica_set_is_reported_in_the_words_of_the_server(deploy, admin, namespace):
    limit(admin, namespace, {"count/replicasets.apps": "0"})
    web = deploy()
    eventually(lambda: web.condition("Progressing"), ("False", "ReplicaSetCreateError"))
    assert "exceeded quota" in web.get().condition("Progressing")["message"]
    event = web.wait_event("ReplicaSetCreateError")
    assert (event["type"], "exceeded quota" in event["message"]) == ("Warning", True)

    admin.delete(QUOTAS, namespace, "limit")
    web.scale(1).wait_condition(*COMPLETE)


def test_an_event_names_each_new_replica_set(deploy):
    web = deploy().wait_complete().roll("v2")

    def mentioned():
        said = " ".join(event["message"] for event in web.events() if event["type"] == "Normal")
        return [each.name in said for each in web.replica_sets()]

    eventually(mentioned, [True, True])
    assert [event for event in web.events() if event["type"] == "Warning"] == []
