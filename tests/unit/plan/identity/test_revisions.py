"""Revision numbers never fall, none is issued twice, and the current ReplicaSet has the highest."""

from controller.model import names
from controller.model.actions import Reason
from controller.model.meta import LARGEST_INT64
from tests.support.snapshots import BUILTIN, Scene, Set, both_kinds, table

HUGE = 2**61 + 1  # too large for a float


def inherited(revision, size=0):
    return Set(size, size, made_by=BUILTIN, annotations={names.REVISION: revision and str(revision)})


# The templates in turn, their revisions, and the earlier revisions of the last.
ROLLOUTS = {
    "each template gets the next number": ("v1 v2 v3", {"v1": 1, "v2": 2, "v3": 3}, None),
    "a template that returns gets the next number too": ("v1 v2 v1", {"v2": 2, "v1": 3}, "1"),
    "each earlier number is remembered": ("v1 v2 v1 v2 v1", {"v2": 4, "v1": 5}, "1,3"),
}


@both_kinds
@table("images, revisions, history", ROLLOUTS)
def test_in_a_series_of_rollouts(kind, images, revisions, history):
    web = Scene(kind=kind).roll(*images.split())
    assert (web.revisions(), web.deployment.revision) == (revisions, len(images.split()))
    assert web.sets[images.split()[-1]].annotations.get(names.REVISION_HISTORY) == history


def test_the_oldest_earlier_revisions_are_dropped_to_stay_within_2000_characters():
    earlier = [str(number) for number in range(1000, 1400)]
    returning = Set(revision=1400, annotations={names.REVISION_HISTORY: ",".join(earlier)})
    web = Scene({"new": returning, "old": Set(2, 2, revision=1401)}).settle()
    assert web.sets["new"].annotations[names.REVISION_HISTORY].split(",") == [*earlier[1:], "1400"]


# The ReplicaSets, oldest first, and their revisions afterwards.
INHERITED = {
    "go on from the highest": ({"a": inherited(7), "b": inherited(3, 2)}, {"a": 7, "b": 3, "new": 8}),
    "stay exact when they are huge": ({"a": inherited(HUGE, 2)}, {"a": HUGE, "new": HUGE + 1}),
    "are given by age where there are none": (
        {"z": inherited(None), "x": inherited(None), "y": inherited(None, 2)},
        {"z": 1, "x": 2, "y": 3, "new": 4},
    ),
    "stay with the older of two that claim one": (
        {"b": inherited(4), "a": inherited(4, 2)},
        {"b": 4, "a": 5, "new": 6},
    ),
    "fill no gap, which may be that of a pruned one": (
        {"a": inherited(1), "b": inherited(3), "c": inherited(None, 2)},
        {"a": 1, "b": 3, "c": 4, "new": 5},
    ),
    "start again, in order, at the end of the range": (
        {"a": inherited(LARGEST_INT64), "b": inherited(9, 2)},
        {"b": 1, "a": 2, "new": 3},
    ),
}


@both_kinds
@table("sets, revisions", INHERITED)
def test_inherited_revisions(kind, sets, revisions):
    web = Scene(sets, kind=kind).settle()
    assert (web.revisions(), web.deployment.revision) == (revisions, revisions["new"])


def many_unnumbered(count):
    return {f"v{number}": inherited(None) for number in range(1, count)} | {f"v{count}": inherited(None, 2)}


@both_kinds
def test_pods_do_not_wait_for_many_replica_sets_to_be_numbered(kind):
    web = Scene(many_unnumbered(12), kind=kind, revisionHistoryLimit=20)
    reasons = [action.reason for action in web.reconcile().actions]
    assert reasons.index(Reason.CREATE) < reasons.index(Reason.RENUMBER)
    assert web.settle().revisions() == {f"v{number}": number + 1 for number in range(1, 13)} | {"new": 14}


def test_an_undo_waits_for_many_replica_sets_to_be_numbered():
    web = Scene(many_unnumbered(12), image="v12").annotate({names.ROLLBACK_TO: "11"})
    assert web.settle().sizes()["v11"] == 2


@table("count", {"a few": 4, "many": 14})
def test_no_number_is_written_after_a_refused_one_and_none_climbs(count):
    web = Scene(many_unnumbered(count), revisionHistoryLimit=20)
    web.refuses = lambda write: write.name == "web-v2"
    stuck = web.settle().revisions()
    assert [key for key, number in stuck.items() if number] == ["v1", "new"]
    assert web.condition("ReplicaFailure") == ("True", "WriteRefused")
    assert (web.sizes()["new"], web.reconcile().actions) == (2, [])
    web.refuses = lambda write: False
    numbers = list(web.settle().revisions().values())
    assert numbers == sorted(set(numbers))


DAMAGE = {
    "is removed": ("v2", None),
    "is no number": ("v3", "test"),
    "is negative": ("v2", "-1"),
    "is beyond 64 bits": ("v3", "9" * 30),
    "is lowered": ("v3", "1"),
    "repeats that of a younger ReplicaSet": ("v1", "2"),
}


@table("key, text", DAMAGE)
def test_the_revision_is_restored_when_its_annotation(key, text):
    web = Scene().roll("v1", "v2", "v3").edit(key, {"metadata": {"annotations": {names.REVISION: text}}})
    assert (web.reconcile().resizes, web.revisions()) == ([], {"v1": 1, "v2": 2, "v3": 3})


@both_kinds
@table("gone", {"the current ReplicaSet": ["v3"], "every ReplicaSet": ["v1", "v2", "v3"]})
def test_the_next_number_is_used_after_the_deletion_of(kind, gone):
    web = Scene(kind=kind).roll("v1", "v2", "v3")
    name = web.sets["v3"].name
    made_again = web.delete(*gone).settle().sets["v3"]
    assert (made_again.name, made_again.revision, made_again.size) == (name, 4, 2)
