"""What skips the steps, what `undo` chooses, and what a restart stamp cannot do."""

import pytest

from controller.model import names
from controller.model.release import Verb
from controller.plan.identity.undo import last_that_worked
from tests.support.canaries import (
    FAILED,
    HELD,
    TWO_STEPS,
    aborted,
    context_of,
    drop_deployments_record,
    give,
    pods,
    record_on,
    request,
    stable,
    steer,
    with_policy,
)
from tests.support.snapshots import BUILTIN, Scene, Set, both_kinds, table


def history(words, kind=None, **policy):
    """`v2` finishes, `v2!` is aborted, and `v2?` stays at its first step."""
    web = stable(*filter(None, [kind]), steps=TWO_STEPS, **policy)
    for word in words.split():
        web.roll(word.rstrip("!?"))
        if web.condition("Progressing") == HELD and not word.endswith("?"):
            steer(web, Verb.ABORT if word.endswith("!") else Verb.PROMOTE_FULLY)
    return web


def stamp(web, value="noon", key=names.RESTARTED_AT):
    return web.update(template={"metadata": {"annotations": {key: value}}})


def chosen(web):
    rs = last_that_worked(context_of(web))
    return rs and next(key for key, body in web.sets.items() if body.name == rs.name)


@table(
    ("words", "expected"),
    {
        "the one before": ("v2 v3", "v2"),
        "not one that was aborted": ("v2! v3", "v1"),
        "not one that was superseded": ("v2? v3", "v1"),
        "in mid-release, the stable one": ("v2 v1? v3?", "v2"),
        "not one that worked and has failed since": ("v2 v3 v2! v4 v3?", "v4"),
        "none, if all others have failed": ("v2! v1", None),
    },
)
def test_undo_goes_to_the_last_revision_that_succeeded(words, expected):
    assert chosen(history(words)) == expected


def test_undo_goes_back_past_a_restart_unless_that_is_unfinished():
    assert chosen(stamp(history("v2")).settle()) == "v1"
    assert chosen(stamp(history("v2").cannot_start("v2#2")).settle()) == "v2"


@table(("skip", "new"), {"that skips the steps": (True, 4), "that takes them": (False, 1)})
def test_a_restart_changes_nothing_about_an_undo(skip, new):
    web = request(history("v2", rollbackWindow=int(not skip)), "v1", skip_steps=skip)
    web.reconcile()
    assert pods(stamp(web.annotate({names.REQUEST: None})).settle())["v1#2"] == new


def test_undo_trusts_the_revisions_of_the_builtin_controller():
    sets = {"a": Set(made_by=BUILTIN), "b": Set(made_by=BUILTIN), "new": Set(2, 2, made_by=BUILTIN)}
    assert chosen(Scene(sets).settle()) == "b"


@both_kinds
@table(
    ("words", "window", "image", "skips"),
    {
        "no window": ("v2", None, "v1", False),
        "the one before the stable one": ("v2 v3", 1, "v2", True),
        "one further back": ("v2 v3", 1, "v1", False),
        "a wider window": ("v2 v3", 2, "v1", True),
        "a failed one takes no place in it": ("v2! v3", 1, "v1", True),
        "never one that failed": ("v2! v3", 9, "v2", False),
        "nor one that never finished": ("v2? v3", 9, "v2", False),
        "nor one that has failed since": ("v2 v3 v4 v1! v2? v1?", 1, "v1", False),
        "nor a new one": ("v2", 9, "v3", False),
    },
)
def test_the_rollback_window(kind, words, window, image, skips):
    web = history(words, kind, rollbackWindow=window).roll(image)
    assert pods(web)[image] == (4 if skips else 1)


def test_the_window_forgets_no_failure_and_overlooks_a_restart_stamp():
    web = with_policy(history("v2 v1! v3? v1? v3?"), rollbackWindow=9)
    assert pods(web.roll("v1"))["v1"] == 1
    web = stamp(history("v2", rollbackWindow=1)).settle()
    assert pods(web.roll("v1")) == {"v1#2": 4}


@both_kinds
@table(
    ("policy", "skip", "new"),
    {
        "it skips the steps": ({}, True, 4),
        "and a partition": ({"steps": None, "partition": 3}, True, 4),
        "--with-steps wins over the window": ({"rollbackWindow": 1}, False, 1),
    },
)
def test_an_undo(kind, policy, skip, new):
    web = request(with_policy(history("v2", kind), **policy), "v1", skip_steps=skip).settle()
    assert pods(web)["v1"] == new
    assert [(each["command"], each["by"]) for each in record_on(web, "v1")["commands"]] == [("undo", "ada")]


def test_an_undo_counts_for_one_release_only():
    web = steer(request(history("v2"), "v1", skip_steps=True).settle().roll("v3"), Verb.PROMOTE_FULLY)
    assert pods(web.roll("v1"))["v1"] == 1


@both_kinds
def test_a_restart_at_rest_skips_the_steps_and_one_in_mid_release_does_not(kind):
    web = stamp(history("", kind)).settle()
    assert pods(stamp(web, "night").settle()) == {"v1#3": 4}
    assert pods(stamp(web.roll("v2"), "dawn").settle()) == {"v1#3": 3, "v2#2": 1}


def test_a_restart_skips_the_steps_also_if_the_stable_replica_set_has_no_record():
    web = history("").edit("v1", {"metadata": {"annotations": {names.RELEASE: None}}})
    assert pods(stamp(web).settle()) == {"v1#2": 4}


@both_kinds
@pytest.mark.parametrize(
    "key", [names.RESTARTED_AT, "openshift.openshift.io/restartedAt", "cattle.io/timestamp"]
)
def test_a_restart_stamp_lifts_no_abort(kind, key):
    web = aborted(kind)
    for value in ("noon", "night", None):
        stamp(web, value, key).settle()
        assert (pods(web), web.condition("Progressing")) == ({"v1": 4}, FAILED)
    assert web.warnings() == ["RolloutAborted"]
    assert pods(steer(web, Verb.RETRY)) == {"v1": 3, "v2": 1}


def waiting_abort():
    web = history("v2?")
    give(web, Verb.ABORT)
    return web


@table(
    "scene",
    {
        "that no controller has yet carried out": waiting_abort,
        "whose ReplicaSet is gone": lambda: aborted().delete("v2"),
        "of a stamped template, after kubectl replace": lambda: drop_deployments_record(
            stamp(aborted(), "dawn").settle()
        ),
        "while paused": lambda: aborted().update(paused=True),
    },
)
def test_nor_one(scene):
    assert pods(stamp(scene()).settle().update(paused=None).settle()) == {"v1": 4}


def test_any_other_annotation_is_another_template():
    assert pods(stamp(aborted(), key="checksum/config").settle()) == {"v1": 3, "v2#2": 1}


def test_an_aborted_restart_does_not_stop_the_stable_revision():
    web = stamp(stable(spec={"surge": 1, "unavailable": 0}))
    web.reconcile()
    stamp(steer(web, Verb.ABORT), None).settle()
    assert pods(stamp(web, "night").settle()) == {"v1#3": 4}
