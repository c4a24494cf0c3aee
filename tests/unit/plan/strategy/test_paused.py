"""A paused Deployment follows its replica count, and moves no pod to another template."""

from tests.support.snapshots import RECREATE, Scene, Set, both_kinds, table

TEN = (10, 13)
STUCK = {"old": Set(8, 8, TEN), "new": Set(5, 0, TEN)}

# With a surge of 3: the replicas, the ReplicaSets, and each resize in order.
PASSES = {
    "no first ReplicaSet is made": (10, {}, []),
    "a new template gets no ReplicaSet": (10, {"old": Set(10, 10)}, []),
    "an earlier template gets no pods": (10, {"new": Set(), "old": Set(10, 10)}, []),
    "new pods that are available let no old one go": (10, {"old": Set(8, 8), "new": Set(5, 5)}, []),
    "the room below the ceiling is not filled": (10, {"old": Set(8, 8), "new": Set(3, 0)}, []),
    "old pods go once every new one is available": (10, {"old": Set(3, 3), "new": Set(10, 10)}, [("old", 0)]),
    "the one ReplicaSet with pods grows": (12, {"old": Set(10, 10, TEN)}, [("old", 12)]),
    "the one ReplicaSet with pods shrinks": (4, {"old": Set(10, 10, TEN)}, [("old", 4)]),
    "from 0 the current ReplicaSet grows": (2, {"old": Set(), "new": Set()}, [("new", 2)]),
    "from 0 with a new template the latest grows": (2, {"older": Set(), "old": Set()}, [("old", 2)]),
    "a split grows in proportion": (30, STUCK, [("old", 20), ("new", 13)]),
    "a split that had no surge pods gets none": (
        20,
        {"old": Set(7, 7, TEN), "new": Set(3, 3, TEN)},
        [("old", 14), ("new", 6)],
    ),
    "a split loses its unavailable pods first": (8, STUCK, [("new", 3)]),
    "a split of available pods shrinks in proportion": (
        5,
        {"old": Set(6, 6, TEN), "new": Set(4, 4, TEN)},
        [("old", 3), ("new", 2)],
    ),
    "a split scales to 0": (0, STUCK, [("old", 0), ("new", 0)]),
    "a split does not shrink on a status that is behind": (
        8,
        STUCK | {"old": Set(8, 8, TEN, observed=False)},
        [],
    ),
    "missing pods go to the healthiest ReplicaSet": (10, {"old": Set(5, 5), "new": Set(3, 0)}, [("old", 7)]),
}


@both_kinds
@table("replicas, sets, resizes", PASSES)
def test_while_paused(kind, replicas, sets, resizes):
    web = Scene(sets, kind=kind, replicas=replicas, surge=3, unavailable=2, paused=True)
    assert web.reconcile().resizes == resizes


@table("spec", {"in a rolling update": {}, "under Recreate": {"strategy": RECREATE}})
def test_the_edits_of_a_pause_become_one_rollout(spec):
    web = Scene(**spec).roll("v1").update(paused=True).roll("v2", "v3")
    assert web.sizes() == {"v1": 2}
    assert web.update(paused=False).settle().sizes() == {"v1": 0, "v3": 2}
    assert web.revisions() == {"v1": 1, "v3": 2}
