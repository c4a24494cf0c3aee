"""Whole lives of a Deployment, and what they cost in writes."""

import random

import pytest

from controller.model.resources import PODS
from tests.support.manifests import RECREATE, rolling
from tests.support.waiting import eventually


@pytest.mark.beyond_builtin
def test_a_rollout_of_ten_has_no_rejected_write(deploy, audit):
    web = deploy(replicas=10, ready_after="0.1-0.3").wait_complete().roll("v2").settle()
    writes = audit.writes()
    assert {"replicasets", "deployments"} <= {write.resource for write in writes}
    assert [write for write in writes if write.rejected] == []
    assert web.sizes() == {"v1": 0, "v2": 10}


def test_at_rest_nothing_is_written_however_often_it_is_looked_at(deploy, audit):
    finished = deploy("finished", annotations={"team": "blue"}).wait_complete().roll("v2")
    stuck = deploy("stuck").wait_complete().update("bad").wait_sizes(v1=2, bad=1)
    paused = deploy("paused").wait_complete().update("v2", paused=True)
    # A deadline runs out later than any write that was being held back to be batched.
    deploy("late", "bad", progressDeadlineSeconds=2).wait_condition(
        "Progressing", "False", "ProgressDeadlineExceeded"
    ).settle()

    audit.reset()
    for web in (finished, stuck, paused):
        web.patch({"metadata": {"labels": {"poked": "yes"}}})
        web.settle()
    assert audit.writes() == []


@pytest.mark.beyond_builtin
def test_a_restarted_controller_writes_nothing_and_then_carries_on(deploy, own_controllers, audit):
    first = own_controllers.start()
    web = deploy().wait_complete().roll("v2").settle()
    assert first.stop() == 0

    audit.reset()
    own_controllers.start()
    web.settle()
    assert audit.writes() == []
    assert web.roll("v3").revisions() == {"v1": 1, "v2": 2, "v3": 3}


def test_a_watcher_sees_a_deployment_come_change_and_go(deploy, admin):
    web = deploy(replicas=1).wait_complete()
    with web.record() as seen:
        web.patch({"metadata": {"labels": {"stage": "patched"}}})
        web.roll("v2").settle()
        replacement = web.get()
        replacement["spec"]["replicas"] = 2
        admin.replace(web.kind, web.namespace, replacement)
        web.wait_complete().delete()

    finished = [
        each for each in seen.deployments if each.observed and each.count("updatedReplicas") == each.size
    ]
    assert {("v2", 1), ("v2", 2)} <= {(each.image, each.size) for each in finished}
    assert all(each.labels == {"stage": "patched"} for each in seen.deployments)
    observed = [each.status["observedGeneration"] for each in seen.deployments]
    assert observed == sorted(observed)


@pytest.mark.parametrize("seed", [1, 2])
def test_any_flurry_of_changes_ends_in_the_last_one(deploy, admin, seed):
    dice = random.Random(seed)
    web = deploy(replicas=4, revisionHistoryLimit=3, ready_after="0-0.1", stop_after="0-0.1").wait_complete()
    changes = [
        lambda: web.update(dice.choice(["v1", "v2", "v3", "v4", "bad"])),
        lambda: web.scale(dice.randint(0, 6)),
        lambda: web.update(paused=dice.random() < 0.3),
        lambda: web.update(strategy=dice.choice([RECREATE, rolling(1, 0), rolling("50%", "50%")])),
        lambda: web.annotate({"deprecated.deployment.rollback.to": "0"}),
        lambda: [admin.delete(PODS, web.namespace, pod.name) for pod in web.pods()[:2]],
    ]
    for change in dice.choices(changes, weights=[4, 2, 1, 1, 1, 1], k=25):
        change()
        if dice.random() < 0.5:
            web.wait_observed()

    web.annotate({"deprecated.deployment.rollback.to": None})
    web.update("final", replicas=3, paused=False, strategy=rolling(1, 1))
    web.wait_complete().wait_condition("Progressing", "True", "NewReplicaSetAvailable")
    eventually(lambda: [pod.image for pod in web.pods()], ["final"] * 3)
    revisions = [each.revision for each in web.replica_sets()]
    assert len(set(revisions)) == len(revisions)
    assert web.replica_set("final").revision == max(revisions)
