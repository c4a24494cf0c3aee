"""Returning to the stable revision, at the deadline or on request, with the spec left alone."""

import pytest

from controller.model.resources import NATIVE, REPLICA_SETS
from tests.support.manifests import RECREATE, rolling
from tests.support.rollouts import set_policy, steer, wait_failed, wait_held
from tests.support.waiting import wait_for

pytestmark = pytest.mark.beyond_builtin


def test_at_the_deadline_pods_return_and_it_stays_failed_until_the_template_changes(deploy, kubectl):
    web = deploy(replicas=4, strategy=rolling(1, 1), revisionHistoryLimit=0).wait_complete()
    set_policy(web, autoRollback=True)
    with web.record() as seen:
        declared = web.update("bad", progressDeadlineSeconds=1).get()
        wait_failed(web, v1=4, bad=0).settle()
    assert (seen.max_size, seen.min_ready) == (5, 3)
    assert web.get()["spec"] == declared["spec"]
    assert "pods return to revision 1" in web.wait_event("RolledBackAutomatically")["message"]
    if web.kind == NATIVE:
        assert "exceeded its progress deadline" in kubectl.attempt("rollout", "status", "deploy/web").stderr
    else:
        assert web.condition("Stalled") == ("True", "ProgressDeadlineExceeded")

    wait_failed(web.scale(0), v1=0, bad=0)
    wait_failed(web.scale(3), v1=3, bad=0)
    web.update("v2", progressDeadlineSeconds=600).wait_complete()
    assert web.condition("Progressing") == ("True", "NewReplicaSetAvailable")


def test_it_works_with_recreate(deploy):
    web = set_policy(deploy(strategy=RECREATE).wait_complete(), autoRollback=True)
    with web.record() as seen:
        web.update("bad", progressDeadlineSeconds=2).wait_event("RolledBackAutomatically")
        wait_failed(web, v1=2, bad=0).wait_condition("Available", "True", "MinimumReplicasAvailable")
    assert seen.max_images_at_once == 1


def test_recreate_returns_also_when_an_old_pod_never_ends(deploy):
    web = set_policy(
        deploy(replicas=1, strategy=RECREATE, stop_after="never").wait_complete(), autoRollback=True
    )
    web.update("v2", progressDeadlineSeconds=1).wait_event("RolledBackAutomatically")
    wait_failed(web, v1=1, v2=0)


def test_abort_returns_the_pods_and_retry_starts_at_the_first_step(deploy, sandbox):
    web = set_policy(
        deploy(replicas=4).wait_complete(), steps=[{"partition": 3, "hold": "0s"}, {"partition": 2}]
    )
    wait_held(web.update("v2"), v1=2, v2=2)
    assert "neither failed nor been aborted" in steer(sandbox, web, "retry", exit_code=1)
    assert "pods return to revision 1" in steer(sandbox, web, "abort")
    assert web.condition("Progressing") == ("False", "ProgressDeadlineExceeded")
    wait_failed(web, v1=4, v2=0).wait_event("RolloutAborted")
    assert "use `retry`" in steer(sandbox, web, "promote", exit_code=1)

    steer(sandbox, set_policy(web, steps=[{"partition": 3}, {"partition": 2}]).wait_observed(), "retry")
    assert web.condition("Progressing")[0] != "False"
    wait_held(web, "step 1 of 2", v1=3, v2=1).wait_event("RolloutRetried")


def test_abort_needs_no_policy_works_while_paused_and_is_void_when_the_template_comes_back(deploy, sandbox):
    web = deploy(strategy=rolling(1, 0)).wait_complete().update("bad").wait_sizes(v1=2, bad=1)
    steer(sandbox, web.update(paused=True).wait_observed(), "abort")
    wait_failed(web, v1=2, bad=0).update("v1", paused=False).wait_complete()
    assert "use `undo`" in steer(sandbox, web, "abort", exit_code=1)
    web.update("bad").wait_sizes(v1=2, bad=1)


def test_retry_gives_the_template_a_new_deadline(deploy, sandbox):
    web = set_policy(deploy().wait_complete(), autoRollback=True)
    wait_failed(web.update("bad", progressDeadlineSeconds=1), v1=2, bad=0)
    steer(sandbox, web.update(progressDeadlineSeconds=600).wait_observed(), "retry")
    assert web.wait_sizes(v1=2, bad=1).settle().condition("Progressing")[0] == "True"
    web.update(progressDeadlineSeconds=1)
    wait_for(lambda: len(web.events("RolledBackAutomatically")) == 2, "a second rollback")


def test_a_first_rollout_has_nothing_to_return_to(deploy, sandbox):
    web = wait_failed(set_policy(deploy(image="bad", progressDeadlineSeconds=1), autoRollback=True), bad=2)
    assert "no stable revision" in steer(sandbox, web, "abort", exit_code=1)
    assert web.settle().sizes() == {"bad": 2}


def test_deleting_the_empty_replica_set_of_an_aborted_template_does_not_start_it_again(
    deploy, sandbox, admin
):
    web = deploy(strategy=rolling(1, 0)).wait_complete().update("bad").wait_sizes(v1=2, bad=1)
    steer(sandbox, web, "abort")
    deleted = wait_failed(web, v1=2, bad=0).replica_set("bad")
    admin.delete(REPLICA_SETS, web.namespace, deleted.name)
    wait_for(lambda: "Revision 3" in str(web.get()["status"]["conditions"]), "it to be made again")
    wait_failed(web, v1=2, bad=0)
    steer(sandbox, web, "retry")
    web.wait_sizes(v1=2, bad=1)
