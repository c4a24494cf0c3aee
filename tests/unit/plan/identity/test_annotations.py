"""Copies of the Deployment's annotations on its ReplicaSets."""

from controller.model import names
from controller.model.actions import Reason
from tests.support.snapshots import Scene, both_kinds, table

CAUSE = names.CHANGE_CAUSE

# An annotation, its value from the start, its value after a rollout, and its copies on old and new.
COPIES = {
    "that is there from the start is on both": ("team", "blue", "blue", ["blue", "blue"]),
    "that is added goes to the current one alone": ("team", None, "blue", [None, "blue"]),
    "that is changed is changed on the current one alone": ("team", "blue", "red", ["blue", "red"]),
    "that is removed goes from both": ("team", "blue", None, [None, None]),
    "with a change cause that is removed stays on the old one": (CAUSE, "launch", None, ["launch", None]),
    "of kubectl apply is never copied": (names.LAST_APPLIED, "{}", "{}", [None, None]),
    "with a revision history is never copied": (names.REVISION_HISTORY, "7", "7", [None, None]),
}


@both_kinds
@table("key, first, later, copies", COPIES)
def test_an_annotation(kind, key, first, later, copies):
    web = Scene(kind=kind).annotate({key: first}).roll("v1", "v2").annotate({key: later}).settle()
    assert [rs.annotations.get(key) for rs in web.sets.values()] == copies


def test_an_annotation_that_another_manager_wrote_is_not_removed():
    web = Scene().settle().edit("new", {"metadata": {"annotations": {"note": "mine"}}})
    assert web.settle().sets["new"].annotations["note"] == "mine"


@table("created", {"at the create": False, "later": True})
def test_only_the_annotations_that_fit_are_copied(created):
    web = Scene().settle() if created else Scene()
    web.annotate({"huge": "x" * (256 * 1024 - 100), "team": "blue"}).settle()
    assert web.sets["new"].annotations.keys() & {"huge", "team"} == {"team"}


def test_a_refused_copy_holds_up_no_scale():
    web = Scene().settle().annotate({"team": "blue"}).update(replicas=3)
    web.refuses = lambda write: ("metadata", "annotations", "team") in write.changes
    done = web.reconcile()
    assert done.resizes == [("new", 3)]
    assert Reason.ANNOTATE not in [action.reason for action in done.actions]
    assert web.condition("ReplicaFailure") == ("True", "WriteRefused")
