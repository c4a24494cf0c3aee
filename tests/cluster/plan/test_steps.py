"""Steps, their clock, and promotion."""

import time

import pytest

from controller.model import names
from controller.model.meta import parse_time
from controller.model.resources import NATIVE
from tests.support.rollouts import set_policy, steer, wait_failed, wait_held
from tests.support.waiting import wait_for

pytestmark = pytest.mark.beyond_builtin

UNTIL_PROMOTED = [{"partition": 3}, {"partition": 2}, {"partition": 1}]


def test_each_step_is_held_for_its_time_once_its_pods_are_available(deploy):
    steps = [{"partition": "75%", "hold": "1s"}, {"partition": 1, "hold": "0s"}]
    web = set_policy(deploy(replicas=4).wait_complete(), steps=steps)
    with web.record() as seen:
        web.update("v2").wait_complete()
    # Each version of the ReplicaSet, as its step, the start of that step's hold, and its available pods.
    held = {
        rs.labels[names.HELD_SINCE]: rs.count("availableReplicas")
        for moment in reversed(seen.moments)
        for rs in moment.replica_sets
        if names.HELD_SINCE in rs.labels
    }
    first, second = sorted(held)
    assert (held[first], held[second]) == (1, 3)
    assert int(second) - int(first) >= 1000
    wait_for(lambda: len(web.events("RolloutStepFinished")) == 2, "an event for each step")


def test_promote_ends_one_step_and_full_skips_the_rest(deploy, sandbox):
    web = set_policy(deploy(replicas=4).wait_complete(), steps=UNTIL_PROMOTED)
    assert "has nothing to promote" in steer(sandbox, web, "promote")
    wait_held(web.update("v2"), "step 1 of 3", v1=3, v2=1)
    assert "until `rollwright promote`" in web.wait_event("RolloutHeld")["message"]
    assert "(dry run)" in steer(sandbox, web, "promote", "--dry-run")
    assert "revision 2 goes past step 1 of 3" in steer(sandbox, web, "promote")
    wait_held(web, "step 2 of 3", v1=2, v2=2)
    if web.kind != NATIVE:
        assert web.condition("Reconciling") == ("True", "RolloutHeld")
    steer(sandbox, web, "promote", "--full")
    assert web.wait_complete().sizes() == {"v1": 0, "v2": 4}
    wait_for(lambda: len(web.events("RolloutPromoted")) == 2, "an event for each promotion")


def test_a_restart_loses_neither_the_step_nor_its_clock(deploy, own_controllers):
    first = own_controllers.start()
    steps = [{"partition": 3, "hold": "0s"}, {"partition": 2, "hold": "1h"}]
    web = set_policy(deploy(replicas=4).wait_complete(), steps=steps)
    before = wait_held(web.update("v2"), "step 2 of 2", v1=2, v2=2).settle().get()
    ends_at = parse_time(before.condition("Progressing")["message"].rpartition(" ")[2])
    assert 3400 < ends_at - time.time() <= 3601
    clock = web.replica_set("v2").labels[names.HELD_SINCE]
    first.kill()
    own_controllers.start()
    assert web.settle().get().version == before.version
    assert web.replica_set("v2").labels[names.HELD_SINCE] == clock


def test_a_promotion_never_advances_another_revision(deploy, own_controllers, sandbox):
    first = own_controllers.start()
    web = set_policy(deploy(replicas=4).wait_complete(), steps=UNTIL_PROMOTED)
    steer(sandbox, wait_held(web.update("v2"), v1=3, v2=1), "promote")
    wait_held(web, v1=2, v2=2)
    first.kill()
    assert "no controller has carried it out yet" in steer(sandbox, web, "promote")
    assert "has not begun" in steer(sandbox, web.update("v3"), "promote", exit_code=1)
    own_controllers.start()
    wait_held(web, "step 1 of 3", v1=3, v2=0, v3=1)
    wait_held(web.update("v2"), "step 1 of 3", v1=3, v2=1, v3=0)
    assert web.settle().sizes() == {"v1": 3, "v2": 1, "v3": 0}


def test_the_deadline_stands_still_in_a_hold_and_runs_for_a_failing_canary(deploy):
    web = set_policy(deploy(replicas=4).wait_complete(), steps=[{"partition": 3, "hold": "1h"}])
    wait_held(web.update("v2"), v1=3, v2=1).update(progressDeadlineSeconds=1)
    # The proof that more than a deadline has passed.
    witness = deploy("witness", "bad", 1, progressDeadlineSeconds=1)
    wait_failed(witness, bad=1)
    assert web.condition("Progressing") == ("Unknown", "RolloutHeld")

    clock = web.replica_set("v2").labels[names.HELD_SINCE]
    web.make_unready(*web.pods("v2"))
    wait_failed(web, v1=3, v2=1)
    assert names.HELD_SINCE not in web.replica_set("v2").labels
    web.heal(*web.pods("v2"))
    assert wait_held(web, v1=3, v2=1).replica_set("v2").labels[names.HELD_SINCE] > clock


def test_a_last_step_of_zero_can_still_be_aborted(deploy, sandbox):
    web = set_policy(deploy().wait_complete(), steps=[{"partition": 0}])
    steer(sandbox, wait_held(web.update("v2"), v1=0, v2=2), "abort")
    wait_failed(web, v1=2, v2=0)
