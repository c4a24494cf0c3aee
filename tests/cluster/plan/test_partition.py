"""A partition keeps pods on the stable revision."""

import pytest

from controller.model import names
from controller.model.resources import REPLICA_SETS
from tests.support.manifests import RECREATE, rolling
from tests.support.rollouts import set_policy, steer, wait_held

pytestmark = pytest.mark.beyond_builtin


def test_lowering_the_partition_goes_on_and_raising_it_moves_pods_back(deploy):
    web = set_policy(deploy(replicas=6, strategy=rolling(1, 1)).wait_complete(), partition="60%")
    with web.record() as seen:
        wait_held(web.update("v2"), "2 of 6 pods are new", v1=4, v2=2)
        wait_held(set_policy(web, partition=1), "until the partition is lowered", v1=1, v2=5)
        wait_held(set_policy(web, partition="99%"), v1=5, v2=1)
        set_policy(web, partition=0).wait_complete()
    assert web.sizes() == {"v1": 0, "v2": 6}
    assert (seen.max_size, seen.min_ready) == (7, 5)
    assert set_policy(web, partition=3).settle().sizes() == {"v1": 0, "v2": 6}


def test_the_split_holds_through_scaling_to_zero_and_back(deploy):
    web = deploy(replicas=4, revisionHistoryLimit=0).wait_complete()
    wait_held(set_policy(web, partition="75%").update("v2"), v1=3, v2=1)
    with web.record() as seen:
        wait_held(web.scale(8), v1=6, v2=2)
    assert not seen.pods_stopped
    web.scale(0).wait_complete().settle()
    wait_held(web.scale(4), v1=3, v2=1)
    web.update(paused=True, replicas=0).wait_sizes(v1=0, v2=0)
    web.scale(4).wait_sizes(v1=3, v2=1)


def test_a_newer_template_replaces_the_canary_pods_and_leaves_the_stable_ones(deploy):
    web = set_policy(deploy(replicas=4).wait_complete(), partition=3)
    wait_held(web.update("v2"), v1=3, v2=1)
    with web.record() as seen:
        wait_held(web.update("v3"), v1=3, v2=0, v3=1)
    assert [pod.image for pod in seen.pods_stopped] == ["v2"]
    web.update("v1").wait_complete()
    assert web.sizes() == {"v1": 4, "v2": 0, "v3": 0}


def test_there_is_no_partition_until_a_rollout_has_finished_with_pods(deploy):
    web = set_policy(deploy(replicas=0), partition="50%").wait_complete()
    web.update("bad", replicas=2).wait_sizes(v1=0, bad=2)
    web.update("v2").wait_complete()
    wait_held(web.update("v3"), v1=0, bad=0, v2=1, v3=1)


def test_a_canary_can_start_although_the_stable_pods_are_broken(deploy):
    web = set_policy(deploy(replicas=4, strategy=rolling(1, 0)).wait_complete(), partition=2)
    web.make_unready(*web.pods())
    wait_held(web.update("v2"), v1=2, v2=2)


def test_deleting_the_stable_replica_set_brings_back_no_older_release(deploy, admin):
    web = set_policy(deploy().wait_complete().roll("v2"), partition=1).settle()
    with web.record() as seen:
        admin.delete(REPLICA_SETS, web.namespace, web.replica_set("v2").name)
        web.wait_sizes(v1=0, v2=2).wait_complete()
    assert {pod.image for pod in seen.pods_started} == {"v2"}


def test_only_a_full_promotion_overrides_a_partition_and_only_for_that_revision(deploy, sandbox):
    web = wait_held(set_policy(deploy().wait_complete(), partition=1).update("v2"), v1=1, v2=1)
    assert "lower the partition" in steer(sandbox, web, "promote", exit_code=1)
    steer(sandbox, web, "promote", "--full")
    wait_held(web.wait_complete().update("v3"), v1=0, v2=1, v3=1)


def test_a_malformed_or_misspelt_annotation_holds_the_split_while_scaling_goes_on(deploy):
    web = deploy(replicas=4).wait_complete().annotate({"rollwright.dev/partiton": "3"}).update("v2")
    web.wait_condition("ReplicaFailure", "True", "InvalidRolloutPolicy")
    assert "rollwright.dev/partiton is unknown; expected rollwright.dev/partition" in _failure(web)
    web.scale(8).wait_sizes(v1=8)

    web.annotate({"rollwright.dev/partiton": None, names.PARTITION: " 75 % "})
    wait_held(web, v1=6, v2=2)
    assert web.condition("ReplicaFailure") is None

    web.annotate({names.PARTITION: "half"}).wait_condition("ReplicaFailure", "True", "InvalidRolloutPolicy")
    assert "a count such as 3, or a percentage" in _failure(web)
    web.scale(4).wait_sizes(v1=3, v2=1)
    web.update("v1").wait_complete()


def test_a_partition_with_recreate_or_with_steps_holds_the_split(deploy):
    web = deploy(replicas=4).wait_complete().annotate({names.PARTITION: "50%"})
    wait_held(web.update("v2"), v1=2, v2=2)
    web.update(strategy=RECREATE, replicas=6).wait_sizes(v1=3, v2=3)
    assert "needs the RollingUpdate strategy" in _failure(web)
    web.annotate({names.STEPS: "[{partition: 0}]"}).update(strategy=rolling(1, 1)).settle()
    assert "cannot be used together" in _failure(web)
    assert web.sizes() == {"v1": 3, "v2": 3}


@pytest.mark.native_only
def test_kubectl_undo_restores_the_policy_that_the_revision_last_had(deploy, kubectl):
    web = deploy().wait_complete().roll("v2")
    wait_held(set_policy(web, partition=1).update("v3"), v1=0, v2=1, v3=1).settle()
    kubectl("rollout", "undo", "deployment/web", "--to-revision=1")
    assert names.PARTITION not in web.wait_complete().get().annotations
    assert web.sizes() == {"v1": 2, "v2": 0, "v3": 0}


@pytest.mark.native_only
def test_the_stable_revision_is_inferred_on_takeover_in_mid_rollout(deploy, own_controllers):
    builtin = own_controllers.start_builtin()
    web = deploy(replicas=4, strategy=rolling(1, 1)).wait_complete().update("bad").wait_sizes(v1=3, bad=2)
    builtin.kill()
    set_policy(web, partition=3)
    own_controllers.start()
    web.wait_sizes(v1=3, bad=1)
    assert names.STABLE in web.replica_set("v1").labels


def _failure(deployment):
    return deployment.get().condition("ReplicaFailure")["message"]
