"""Steps, their clock, commands, and automatic rollback."""

from controller.model import names
from controller.model.release import Verb
from tests.support.canaries import (
    FAILED,
    FINISHED,
    HELD,
    TWO_STEPS,
    aborted,
    give,
    pods,
    stable,
    steer,
    with_policy,
)
from tests.support.pods import pod
from tests.support.snapshots import BUILTIN, RECREATE, START, Scene, Set, both_kinds, table

FIRST, SECOND = {"v1": 3, "v2": 1}, {"v1": 2, "v2": 2}
TIMED = [{"partition": "75%", "hold": "1m"}, {"partition": "50%"}]
ONE_AT_A_TIME = {"surge": 1, "unavailable": 0}


@both_kinds
@table(
    ("verbs", "expected", "condition"),
    {
        "a manual step waits": ([], FIRST, HELD),
        "a promotion ends one step": ([Verb.PROMOTE], SECOND, HELD),
        "after the last step every pod is replaced": ([Verb.PROMOTE] * 2, {"v2": 4}, FINISHED),
        "a full promotion skips the rest": ([Verb.PROMOTE_FULLY], {"v2": 4}, FINISHED),
        "an abort returns every pod": ([Verb.PROMOTE, Verb.ABORT], {"v1": 4}, FAILED),
        "a retry starts at the first step": ([Verb.PROMOTE, Verb.ABORT, Verb.RETRY], FIRST, HELD),
    },
)
def test_commands(kind, verbs, expected, condition):
    web = steer(stable(kind, steps=TWO_STEPS).roll("v2"), *verbs).settle(at=9000)
    assert (pods(web), web.condition("Progressing")) == (expected, condition)


@table(
    ("scene", "verb", "refusal"),
    {
        "promote at rest": (stable, Verb.PROMOTE, "no rollout in progress"),
        "abort at rest": (stable, Verb.ABORT, "`undo`"),
        "retry at rest": (stable, Verb.RETRY, "neither failed nor been aborted"),
        "abort a first rollout": (lambda: Scene(image="bad").settle(), Verb.ABORT, "no stable revision"),
        "abort before it has begun": (lambda: stable().update("v2"), Verb.ABORT, "has not begun"),
        "promote after an abort": (aborted, Verb.PROMOTE, "`retry`"),
        "promote under a partition": (lambda: stable(partition=1).roll("v2"), Verb.PROMOTE, "--full"),
        "promote a plain rollout": (lambda: stable().roll("bad"), Verb.PROMOTE, "no step or partition"),
        "promote while paused": (
            lambda: stable(steps=TWO_STEPS).roll("v2").update(paused=True),
            Verb.PROMOTE,
            "`resume`",
        ),
    },
)
def test_refusals(scene, verb, refusal):
    assert refusal in give(scene(), verb)


def test_a_promotion_that_comes_late_does_not_end_the_next_step():
    web = stable(steps=TIMED).roll("v2").settle(at=60).label("v2", {names.COMMAND: "promote.2.0"}).settle()
    assert pods(web) == SECOND
    assert names.COMMAND not in web.sets["v2"].labels


def test_an_abort_at_the_last_moment_keeps_the_revision_from_becoming_stable():
    web = stable(steps=[{"partition": 0, "hold": "1m"}]).roll("v2").label("v2", {names.STEPS_DONE: "1"})
    assert pods(steer(web, Verb.ABORT)) == {"v1": 4}


def test_each_hold_has_one_event_even_if_no_pod_moves_between_two():
    web = steer(stable(steps=[{"partition": 3}] * 2).roll("v2"), Verb.PROMOTE).settle(at=5)
    assert web.events().count("RolloutHeld") == 2


def lose_a_pod(web):
    web.report("v2", 0).reconcile()


@table(
    ("disturb", "ends_at"),
    {
        "it runs from when the pods are available": (lambda web: None, 60),
        "scaling down leaves it running": (lambda web: web.update(replicas=3).settle(), 60),
        "a new revision number leaves it running": (lambda web: web.add("x", Set(revision=7)).settle(), 60),
        "a lost pod resets it": (lose_a_pod, 90),
        "a scale-up that adds a new pod resets it": (lambda web: web.update(replicas=8).settle(), 90),
        "a pause resets it": (lambda web: web.update(paused=True).settle().update(paused=None), 90),
        "scaling to zero resets it": (lambda web: web.update(replicas=0).settle().update(replicas=4), 90),
    },
)
def test_the_clock_of_a_step(disturb, ends_at):
    web = stable(steps=TIMED).roll("v2").settle(at=30)
    disturb(web)
    assert web.settle().reconcile().wake_at == ends_at
    assert "RolloutStepFinished" not in web.settle(at=ends_at - 0.1).events()
    assert "RolloutStepFinished" in web.settle(at=ends_at).events()


@both_kinds
@table(
    ("spec", "auto_rollback", "expected"),
    {
        "pods return at the deadline": ({}, True, {"v1": 4}),
        "under Recreate too": ({"strategy": RECREATE}, True, {"v1": 4}),
        "but only if the policy says so": ({}, False, {"v1": 3, "bad": 2}),
    },
)
def test_automatic_rollback(kind, spec, auto_rollback, expected):
    web = stable(kind, spec=spec, autoRollback=auto_rollback).roll("bad")
    assert "bad" in pods(web.settle(at=600))
    assert (pods(web.settle(at=601)), web.condition("Progressing")) == (expected, FAILED)


def test_a_retry_gets_a_new_deadline():
    web = steer(stable(autoRollback=True).roll("bad").settle(at=601), Verb.RETRY)
    assert "bad" in pods(web.settle(at=1201))
    assert pods(web.settle(at=1202)) == {"v1": 4}


def test_pods_return_from_an_earlier_canary_when_the_next_replica_set_is_refused():
    web = stable(steps=TWO_STEPS, autoRollback=True).roll("v2")
    web.refuses = lambda write: hasattr(write, "body") and not write.dry_run
    assert pods(web.roll("v3")) == FIRST
    assert pods(web.settle(at=601)) == {"v1": 4}


@table(("left", "rolls_back"), {"one has gone": (5, False), "none has gone": (6, True)})
def test_replacing_the_pods_of_an_earlier_canary_is_progress(left, rolls_back):
    sets = {"old": Set(4, 3, labels={names.STABLE: "1"}), "earlier": Set(6, 6), "new": Set(1, 1)}
    web = with_policy(Scene(sets, replicas=10, **ONE_AT_A_TIME), partition=9, autoRollback=True)
    web.reconcile()
    web.edit("earlier", {"spec": {"replicas": left}}).report("earlier", left)
    assert ("RolledBackAutomatically" in web.reconcile(at=700).events) is rolls_back


@table(("available", "rolls_back"), {"one more is available": (3, False), "no more are": (2, True)})
def test_a_pod_that_became_available_between_two_controllers_is_progress(available, rolls_back):
    progressing = {"type": "Progressing", "status": "True", "lastUpdateTime": "2027-01-15T08:00:00Z"}
    assert START == 1_800_000_000  # which is that time
    status = {
        "observedGeneration": 2,
        "conditions": [progressing],
        "readyReplicas": 10,
        "availableReplicas": 10,
    }
    sets = {"old": Set(8, 8, made_by=BUILTIN), "new": Set(3, available, made_by=BUILTIN)}
    web = with_policy(Scene(sets, replicas=10, status=status, **ONE_AT_A_TIME), autoRollback=True)
    assert ("RolledBackAutomatically" in web.reconcile(at=700).events) is rolls_back


@table(
    ("unready_pod", "expected"),
    {
        "a pod that fails again and again": (lambda start: pod(created=-1), {"v1": 4}),
        "but not pods that replace evicted ones": (lambda start: pod(created=start), FIRST),
    },
)
def test_outages_between_short_holds_add_up_to_the_deadline(unready_pod, expected):
    web = stable(steps=TWO_STEPS, autoRollback=True).roll("v2")
    for start in (100, 500):  # Each outage lasts 350 s, and each hold less than the deadline.
        web.report("v2", 0).show_pods("v2", unready_pod(start)).reconcile(at=start)
        web.reconcile(at=start + 350)
        web.settle()
    assert pods(web) == expected


@both_kinds
def test_a_held_canary_survives_an_eviction_every_ten_seconds(kind):
    web = stable(kind, spec={"progressDeadlineSeconds": 12}, steps=TWO_STEPS, autoRollback=True).roll("v2")
    for start in range(10, 100, 10):
        web.report("v2", 0).show_pods("v2", pod(created=start)).reconcile(at=start)
        web.reconcile(at=start + 4.9)
        web.run_pods().settle(at=start + 5)
    assert (pods(web), web.warnings()) == (FIRST, [])


def test_a_rollback_names_the_pod_that_it_is_waiting_for():
    web = stable(spec={"strategy": RECREATE}, autoRollback=True).roll("bad").leave_pod("bad").settle(at=601)
    assert web.pods[0]["metadata"]["name"] in web.deployment.condition("Progressing")["message"]
