"""Which notifications a release gives: each once, and none for what is no release."""

import pytest

from controller.model import names
from controller.model.measurement import Measurement, Verdict
from controller.model.meta import format_time
from controller.model.release import Verb
from controller.model.resources import CUSTOM
from controller.model.writes import Create
from controller.plan.planner import plan
from tests.support import pods
from tests.support.canaries import TWO_STEPS, drop_deployments_record, give, stable, steer
from tests.support.snapshots import BUILTIN, START, Scene, Set, both_kinds, table

NOTIFY = {"notify": ["chat"]}
NO_DEADLINE = {"progressDeadlineSeconds": 2**31 - 1}


def notifying(spec=None, **policy):
    scene = stable(CUSTOM, spec=spec, **NOTIFY, **policy).settle()
    assert not notices(scene), "adding `notify` at rest is no news"
    return scene


def notices(scene):
    """Those since the last call."""
    found = [notice for done in scene.passes for notice in done.report.notices]
    scene.passes.clear()
    return found


def told(scene):
    return [f"{notice.event} {notice.revision}" for notice in notices(scene)]


def held():
    scene = notifying(steps=TWO_STEPS).roll("v2")
    assert told(scene) == ["started 2", "waiting 2"]
    return scene


def lose_the_status(scene):
    scene.deployment["status"] = {}
    return scene


def without_status_writes(scene, *changes):
    scene.refuses = lambda write: getattr(write, "subresource", "") == "status"
    for change in changes:
        change(scene)
    scene.refuses = lambda _: False
    scene.passes.clear()
    return scene


@table("spec", {"with a deadline": {}, "with no deadline, and so no Progressing": NO_DEADLINE})
def test_a_release_starts_and_succeeds_and_scaling_is_no_release(spec):
    web = Scene(image="v1", kind=CUSTOM, rollout=NOTIFY, **spec).settle().roll("v2")
    assert told(web) == ["started 1", "succeeded 1", "started 2", "succeeded 2"]
    for replicas in (7, 0, 3):
        web.update(replicas=replicas).settle()
    assert told(web.update(paused=True).settle().update(paused=False).settle()) == []


def test_each_manual_step_asks_for_a_person_and_a_timed_one_does_not():
    web = notifying(steps=[{"weight": 25}, {"weight": 25}, {"weight": 50, "hold": "1m"}]).roll("v2")
    started, waiting = notices(web)
    assert (started.message, started.images) == (
        "Revision 2 is rolling out, in place of revision 1",
        ("app:v2",),
    )
    assert (waiting.title, waiting.step, waiting.steps) == ("test/web: revision 2 is waiting for you", 1, 3)
    assert waiting.commands == (
        "rollwright promote rwd/web -n test --revision 2",
        "rollwright abort rwd/web -n test --revision 2",
    )
    assert [notice.step for notice in notices(steer(web, Verb.PROMOTE))] == [2]
    assert told(steer(web, Verb.PROMOTE)) == []
    assert told(web.settle(at=61)) == ["succeeded 2"]


def test_a_partition_asks_for_a_person_each_time_it_is_lowered():
    web = notifying(partition=3).roll("v2")
    assert notices(web)[1].commands[0] == "rollwright promote --full rwd/web -n test --revision 2"
    assert told(web.update(rollout={"partition": 1}).settle()) == ["waiting 2"]


@table(
    "interrupt",
    {
        "scaling": lambda web: web.update(replicas=12),
        "a lost pod": lambda web: web.report("v2", 0),
        "a pause": lambda web: web.update(paused=True).settle().update(paused=False),
        "a lost record": drop_deployments_record,
    },
)
def test_a_hold_is_announced_once(interrupt):
    web = interrupt(held()).settle()
    assert (web.condition("Progressing")[1], told(web)) == ("RolloutHeld", [])


def test_an_edit_that_is_undone_in_a_pause_does_not_start_the_release_again():
    web = held().update("v3", paused=True).settle().update("v2").settle().update(paused=False)
    assert "started 2" not in told(web.settle())


def test_adding_notify_during_a_hold_tells_only_of_what_follows():
    web = stable(CUSTOM, steps=TWO_STEPS).roll("v2").update(rollout=NOTIFY).settle()
    assert told(web.update(replicas=12).settle()) == []
    assert told(steer(web, Verb.PROMOTE)) == ["waiting 2"]


def test_an_abort_says_who_and_why_and_a_retry_starts_again():
    web = held()
    give(web, Verb.ABORT, "ada", "checkout is slow")
    [failed] = notices(web.settle())
    assert (failed.event, failed.reason, failed.by) == ("failed", "Aborted", "ada")
    assert failed.message == (
        "Revision 2: aborted on request, so pods return to revision 1 (by ada): checkout is slow"
    )
    assert [command.split()[1] for command in failed.commands] == ["status", "undo", "retry"]
    assert told(web.update(replicas=9).settle()) == []
    assert told(steer(web, Verb.RETRY)) == ["started 2", "waiting 2"]


@both_kinds
def test_a_lost_record_repeats_neither_a_start_nor_a_stop(kind):
    web = stable(kind, spec=NO_DEADLINE).add_policy(**NOTIFY).settle().roll("bad")
    drop_deployments_record(web).update(replicas=5).settle()
    drop_deployments_record(steer(web, Verb.ABORT)).settle()
    assert told(web) == ["started 2", "failed 2"]


def test_a_missed_deadline_is_told_once_and_so_is_the_abort_after_it():
    web = notifying().roll("bad")
    web.show_pods("bad", pods.unpullable())
    _, failed = notices(web.settle(at=602).update(replicas=3).settle(at=700))
    assert (failed.event, failed.reason) == ("failed", "ImagePullBackOff")
    assert [command.split()[1] for command in failed.commands] == ["status", "abort", "retry"]
    assert [notice.reason for notice in notices(steer(web, Verb.ABORT))] == ["Aborted"]


@table("policy", {"autoRollback": {"autoRollback": True}, "pods that stay": {}})
def test_fail_fast_is_told_once_with_its_cause(policy):
    web = notifying(NO_DEADLINE, failFast=True, **policy).roll("bad")
    web.show_pods("bad", pods.crashing(restarts=5))
    _, failed = notices(web.settle(at=100).update(replicas=6).settle(at=200))
    assert (failed.event, failed.reason) == ("failed", "CrashLoopBackOff")


@both_kinds
def test_a_rollout_policy_notifies_of_an_undecided_gate_and_of_its_failure(kind):
    gate = {"name": "approval", "webhook": {"endpoint": "board"}}
    web = stable(kind).add_policy(steps=TWO_STEPS, gates=[gate], **NOTIFY).settle().roll("v2")
    [run] = web.reconcile().report.gate_runs
    _, waiting = notices(web)
    assert waiting.message.endswith("promoting it now overrides the undecided gate approval")

    web.measurements[run.id] = Measurement(Verdict.FAILED, "it answered HTTP 422")
    [failed] = notices(web.settle())
    assert (failed.reason, failed.gate) == ("GateFailed", "approval")
    assert failed.cause == "gate approval: it answered HTTP 422"
    assert failed.commands[0] == f"rollwright status {'rwd' if kind is CUSTOM else 'deploy'}/web -n test"


def test_a_release_that_gets_no_replica_set_fails_in_the_servers_words():
    web = notifying()
    web.refuses = lambda write: isinstance(write, Create)
    [failed] = notices(web.update("v2").settle().settle(at=602).settle(at=700))
    assert (failed.event, failed.reason) == ("failed", "ReplicaSetCreateError")
    assert failed.cause.endswith("denied")


def test_scaling_past_the_deadline_fails_no_release():
    web = notifying().cannot_start("v1").update(replicas=9).settle().settle(at=2000)
    assert told(web) == []


def test_a_template_that_is_declared_during_a_pause_starts_when_it_is_resumed():
    web = notifying().update("v2", paused=True).settle()
    assert told(web) == []
    assert told(web.update(paused=False).settle()) == ["started 2", "succeeded 2"]


@table(
    "forget",
    {
        "kubectl replace": drop_deployments_record,
        "a restore from a backup": lose_the_status,
        "an edit that is undone in a pause": lambda web: (
            web.update("v9", paused=True).settle().update("v1").settle().update(paused=False)
        ),
    },
)
def test_a_status_that_has_forgotten_a_finished_release_does_not_tell_of_it(forget):
    assert told(forget(notifying()).settle()) == []


def test_a_release_that_was_moved_from_the_other_kind_does_not_start_again():
    web = lose_the_status(notifying().roll("bad"))
    web.deployment["metadata"]["creationTimestamp"] = format_time(START)
    web.passes.clear()
    assert told(web.settle()) == []


@pytest.mark.parametrize("available", [4, 3])
def test_taking_over_from_the_built_in_controller_is_no_release(available):
    finished = {"type": "Progressing", "status": "True", "reason": "NewReplicaSetAvailable"}
    status = {"observedGeneration": 1, "revision": "1", "conditions": [finished]}
    sets = {"new": Set(4, available, made_by=BUILTIN)}
    web = Scene(sets, kind=CUSTOM, replicas=4, rollout=NOTIFY, status=status).settle()
    assert (names.STABLE in web.sets["new"].labels, told(web)) == (True, [])


def test_one_status_write_for_a_whole_release_tells_of_both_ends():
    web = without_status_writes(notifying(), lambda web: web.roll("v2"))
    assert told(web.settle()) == ["started 2", "succeeded 2"]


@table("verb, end", {"success": (Verb.PROMOTE_FULLY, "succeeded 2"), "abort": (Verb.ABORT, "failed 2")})
def test_the_end_of_a_release_is_told_although_the_next_began_before_its_status(verb, end):
    web = without_status_writes(held(), lambda web: steer(web, verb))
    assert told(web.roll("v3")) == [end, "started 3", "waiting 3"]


def test_a_status_with_a_notice_is_never_delayed():
    def first_report(web):
        return without_status_writes(web.update("v2"), Scene.reconcile) and plan(web.snapshot(), START)

    silent, telling = first_report(stable(CUSTOM, autoRollback=True)), first_report(notifying())
    assert (silent.only_begins, telling.only_begins, telling.only_counts) == (True, False, False)
