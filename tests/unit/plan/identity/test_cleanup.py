"""Drained ReplicaSets: the history limit, and the swap of those whose selector overlaps."""

from controller.model import names
from controller.model.writes import Create, Delete
from hashing import HASH_LABEL
from tests.support.replica_sets import name_of
from tests.support.snapshots import USER, Scene, Set, both_kinds, table

# The limit, the templates in turn, and the ReplicaSets that are left.
HISTORIES = {
    "a limit of 0 keeps only the current one": (0, "v1 v2 v3", "v3"),
    "the oldest beyond the limit go": (2, "v1 v2 v3 v4", "v2 v3 v4"),
    "none goes at the limit": (2, "v1 v2 v3", "v1 v2 v3"),
    "they go by revision, and not by age": (1, "v1 v2 v1 v3", "v1 v3"),
    "one with pods outlives the limit": (0, "v1 bad1", "v1 bad1"),
    "failed rollouts are pruned as they come": (1, "v1 bad1 bad2 bad3", "v1 bad3"),
    "the last good revision is the last to go": (1, "v1 bad1 bad2 v2", "v1 v2"),
}


@both_kinds
@table("limit, images, left", HISTORIES)
def test_of_old_replica_sets(kind, limit, images, left):
    web = Scene(kind=kind, revisionHistoryLimit=limit).roll(*images.split())
    assert list(web.sets) == left.split()


EMPTIED = {
    "goes once it is drained": (Set(), False),
    "stays while its status counts a pod": (Set(status={"replicas": 1}), True),
    "stays while a pod terminates": (Set(status={"terminatingReplicas": 1}), True),
    "stays until its status has seen the shrink": (Set(observed=False), True),
}


@table("old, stays", EMPTIED)
def test_a_replica_set_beyond_the_limit(old, stays):
    web = Scene({"old": old, "new": Set(2, 2)}, revisionHistoryLimit=0)
    web.reconcile()
    assert ("old" in web.sets) is stays


def test_a_template_edit_while_paused_prunes_nothing_that_could_be_scaled():
    web = Scene(replicas=0, revisionHistoryLimit=0).roll("v1").update("v2", paused=True).settle()
    assert web.update(replicas=2).settle().sizes() == {"v1": 2}


def with_bare(image, **spec):
    return Scene({"bare": Set(2, 2, image="v1", made_by=USER)}, image=image, **spec)


@table("image", {"it is current": "v1", "it has pods": "bad"})
def test_a_replica_set_with_no_hash_label_is_not_swapped_while(image):
    assert [key for key, rs in with_bare(image).settle().sets.items() if rs.image == "v1"] == ["bare"]


@both_kinds
def test_once_drained_it_is_swapped_for_one_with_its_template_and_revision(kind):
    web = with_bare("v2", kind=kind).settle()
    assert (web.sizes(), web.revisions()) == ({"v1": 0, "v2": 2}, {"v1": 1, "v2": 2})
    assert web.sets["v1"].name == name_of("v1")
    assert HASH_LABEL in web.sets["v1"]["spec"]["selector"]["matchLabels"]
    assert web.roll("v1").sizes() == {"v1": 2, "v2": 0}


def test_it_is_not_deleted_before_its_stand_in_exists():
    web = with_bare("v2")
    web.refuses = lambda write: isinstance(write, Create) and names.SWAPS in write.body["metadata"]["labels"]
    assert web.settle().revisions() == {"bare": 1, "v2": 2}


# The template that is declared next, and the image and revision of what is left.
HALF_DONE = {
    "is finished": ("v2", [("v1", 1), ("v2", 2)]),
    "loses no revision to an undo": ("v1", [("v1", 3), ("v2", 2)]),
}


@table("image, left", HALF_DONE)
def test_a_swap_that_was_cut_short(image, left):
    web = with_bare("v2")
    allow, web.refuses = web.refuses, lambda write: isinstance(write, Delete)
    assert web.settle().revisions() == {"bare": 1, "v1": 1, "v2": 2}
    web.refuses = allow
    assert sorted((rs.image, rs.revision) for rs in web.roll(image).sets.values()) == left
