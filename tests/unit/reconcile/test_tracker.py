"""Each release is counted once, as soon as it ends."""

import dataclasses

import pytest
from msgspec.structs import replace

from controller.model import names
from controller.model.release import Verb
from controller.model.timestamp import Timestamp
from tests.support.canaries import TWO_STEPS, aborted, drop_deployments_record, stable, steer, with_policy
from tests.support.snapshots import BUILTIN, START, Scene, Set, both_kinds, table
from tests.support.tracking import Tracked

either_leader = pytest.mark.parametrize("forgetful", [False, True], ids=["one leader", "new leaders"])


def held(web):
    return with_policy(web, steps=TWO_STEPS).roll("v2")


def abort(web):
    return steer(held(web), Verb.ABORT)


def time_out(web):
    web.roll("bad").reconcile(at=1000)
    return web.settle()


def recover(web):
    for _ in range(4):
        web.report("bad", web.sets["bad"].size).settle()
    return web


def declare_and_withdraw(web, image):
    return web.update(paused=True).roll("other", image).update(paused=False).settle()


@both_kinds
@either_leader
@table(
    ("story", "endings"),
    {
        "a rollout": (lambda web: web.roll("v2"), ["completed"]),
        "scaling": (lambda web: web.update(replicas=6).settle(), []),
        "a hold": (held, []),
        "an undo in the middle": (lambda web: web.roll("bad", "v1"), ["superseded", "completed"]),
        "an abort": (abort, ["failed"]),
        "a missed deadline": (time_out, ["failed"]),
        "a rollback": (lambda web: time_out(with_policy(web, autoRollback=True)), ["failed"]),
        "an abort after the deadline": (lambda web: steer(time_out(web), Verb.ABORT), ["failed"]),
        "a failure is not superseded": (lambda web: abort(web).roll("v1"), ["failed", "completed"]),
        "a retry that fails": (lambda web: steer(abort(web), Verb.RETRY, Verb.ABORT), ["failed", "failed"]),
        "a retry that completes": (
            lambda web: steer(abort(web), Verb.RETRY, Verb.PROMOTE_FULLY),
            ["failed", "completed"],
        ),
        "a stopped retry that loses its record": (
            lambda web: drop_deployments_record(steer(abort(web), Verb.RETRY, Verb.ABORT)).settle(),
            ["failed", "failed"],
        ),
        "a renumbering": (
            lambda web: held(web).edit("v1", {"metadata": {"annotations": {names.REVISION: "9"}}}).settle(),
            [],
        ),
        "a withdrawn template at rest": (lambda web: declare_and_withdraw(web, "v1"), []),
        "a withdrawn template after an abort": (
            lambda web: declare_and_withdraw(abort(web), "v2"),
            ["failed"],
        ),
        "a withdrawn template in a hold": (
            lambda web: steer(declare_and_withdraw(held(web), "v2"), Verb.PROMOTE_FULLY),
            ["completed"],
        ),
        "a rollout with no pods, then a pause": (
            lambda web: web.update(replicas=0).roll("v2").update(paused=True).settle(),
            ["completed"],
        ),
    },
)
def test_endings(kind, forgetful, story, endings):
    tracked = Tracked(stable(kind), forgetful=forgetful)
    story(tracked.scene)
    assert tracked.endings == endings


@table(
    ("before", "after", "endings"),
    {
        "a retry": (abort, lambda web: steer(web, Verb.RETRY), ["failed", "failed"]),
        "a withdrawal": (
            lambda web: held(web).update(paused=True).roll("other"),
            lambda web: web.update(paused=False).roll("v2"),
            ["failed"],
        ),
    },
)
def test_a_new_leader_counts_a_release_that_it_finds_with_an_old_revision(before, after, endings):
    tracked = Tracked(stable())
    web = before(tracked.scene)
    tracked.tracker.forget()
    steer(after(web), Verb.ABORT)
    assert tracked.endings == endings


def test_a_release_is_superseded_once_the_next_has_a_replica_set():
    tracked = Tracked(stable())
    web = held(tracked.scene).update(paused=True).roll("v3")
    assert tracked.endings == []
    web.update(paused=False).settle()
    assert tracked.endings == ["superseded"]


@table(
    ("story", "endings"),
    {
        "at rest": (Scene.settle, []),
        "in a hold": (held, ["deleted"]),
        "after an abort": (abort, ["failed"]),
        "after a recovery, which is not counted": (lambda web: recover(time_out(web)), ["failed"]),
    },
)
@pytest.mark.parametrize("foreground", [False, True])
def test_deletion(story, endings, foreground):
    tracked = Tracked(stable())
    web = story(tracked.scene)
    if foreground:
        web.deployment["metadata"]["deletionTimestamp"] = "2027-01-15T09:00:00Z"
        web.delete(*web.sets).reconcile()
        assert tracked.samples("release_phase") == []
    tracked.delete()
    assert (tracked.endings, tracked.tracker.latest()) == (endings, {})


@either_leader
def test_an_attempt_that_is_born_stopped_is_not_counted(forgetful):
    web, tracked = aborted(), Tracked(stable())
    deployment, report = web.snapshot().deployment, web.reconcile().report
    if not forgetful:
        tracked.tracker.reported(deployment, report)
    reborn = replace(report.release, attempt=report.release.attempt + 1, started=Timestamp(START + 60))
    tracked.tracker.reported(deployment, dataclasses.replace(report, release=reborn, revision=3))
    assert tracked.endings == []


def test_a_first_rollout_is_counted_and_one_that_the_builtin_began_is_not():
    begun = Scene({"old": Set(1, 1, made_by=BUILTIN), "new": Set(1, 1, made_by=BUILTIN)})
    ours, theirs = Tracked(Scene()), Tracked(begun.annotate({names.REVISION: "2"}))
    for tracked in ours, theirs:
        tracked.scene.settle()
    assert (ours.endings, theirs.endings) == (["completed"], [])
