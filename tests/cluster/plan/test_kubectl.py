"""kubectl goes on working as before."""

import json

import pytest

from tests.support import manifests
from tests.support.deployments import Deployment
from tests.support.waiting import eventually

pytestmark = pytest.mark.native_only

WEB = "deployment/web"


def test_a_deployment_is_applied_changed_awaited_and_deleted(
    kubectl, shared_controller, admin, kind, namespace
):
    web = Deployment(admin, kind, namespace, "web")
    for image in ("v1", "v2"):
        kubectl("apply", "-f", "-", stdin=json.dumps(manifests.deployment(image=image, ready_after=0.2)))
        assert "successfully rolled out" in kubectl("rollout", "status", WEB)
        assert [(pod.image, pod.ready) for pod in web.pods()] == [(image, True)] * 2
    assert "successfully rolled out" in kubectl("rollout", "status", WEB, "--revision=2")
    assert f"NewReplicaSet:   {web.replica_set('v2').name} (2/2" in kubectl("describe", WEB)

    kubectl("delete", WEB)
    eventually(web.pods, [])


def test_rollout_status_fails_when_the_deadline_passes(kubectl, deploy):
    deploy(image="bad", progressDeadlineSeconds=1)
    result = kubectl.attempt("rollout", "status", WEB)
    assert (result.returncode, "exceeded its progress deadline" in result.stderr) == (1, True)


def test_rollout_history_lists_revisions_with_their_causes(kubectl, deploy):
    web = deploy(annotations={"kubernetes.io/change-cause": "launch"}).wait_complete()
    web.roll("v2").annotate({"kubernetes.io/change-cause": "bugfix"})

    def history():
        return [line.split() for line in kubectl("rollout", "history", WEB).strip().splitlines()[2:]]

    eventually(history, [["1", "launch"], ["2", "bugfix"]])
    assert "app:v1" in kubectl("rollout", "history", WEB, "--revision=1")


def test_rollout_undo_returns_to_an_existing_replica_set(kubectl, deploy):
    web = deploy().wait_complete().roll("v2", "v3")
    annotations = web.get().annotations.keys()
    with web.record() as seen:
        kubectl("rollout", "undo", WEB)
        assert web.wait_complete().sizes() == {"v1": 0, "v2": 2, "v3": 0}
        kubectl("rollout", "undo", WEB, "--to-revision=1")
        assert web.wait_complete().sizes() == {"v1": 2, "v2": 0, "v3": 0}
    assert seen.replica_sets_created == []
    assert web.revisions() == {"v3": 3, "v2": 4, "v1": 5}
    assert web.get().annotations.keys() == annotations
    assert web.get()["spec"]["template"]["metadata"]["labels"] == {"app": "web"}


def test_rollout_restart_replaces_every_pod(kubectl, deploy):
    web = deploy().wait_complete()
    before = web.pod_uids()
    kubectl("rollout", "restart", WEB)
    kubectl("rollout", "status", WEB)
    assert len(web.pod_uids() - before) == len(web.pods()) == 2


def test_rollout_pause_gathers_edits_into_one_rollout_on_resume(kubectl, deploy):
    web = deploy().wait_complete()
    kubectl("rollout", "pause", WEB)
    kubectl("set", "image", WEB, "app=app:v2")
    kubectl("set", "env", WEB, "MODE=fast")
    assert web.settle().sizes() == {"v1": 2}
    kubectl("rollout", "resume", WEB)
    assert web.wait_complete().revisions() == {"v1": 1, "v2": 2}


def test_scale_resizes_the_current_replica_set(kubectl, deploy):
    web = deploy().wait_complete()
    kubectl("scale", WEB, "--replicas=5")
    assert web.wait_complete().sizes() == {"v1": 5}
