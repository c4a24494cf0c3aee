"""A change of replica count: at rest, and in the middle of a rollout."""

from controller.model import names
from tests.support.snapshots import Scene, Set, table

STUCK = {"old": Set(8, 8, (10, 13)), "new": Set(5, 0, (10, 13))}

# Replicas, maxSurge and maxUnavailable; the ReplicaSets; and their sizes after one pass.
SCALED = {
    "a single ReplicaSet grows": ((5, 1, 0), {"new": Set(2, 2, (2, 3))}, {"new": 5}),
    "a single ReplicaSet shrinks, whatever its status": (
        (1, 1, 0),
        {"new": Set(4, 4, (4, 5), observed=False)},
        {"new": 1},
    ),
    "only the current ReplicaSet grows from 0": (
        (3, 1, 0),
        {"old": Set(0, 0, (0, 1)), "new": Set(0, 0, (0, 1))},
        {"old": 0, "new": 3},
    ),
    "8 and 5 become 20 and 13 when 10 replicas become 30": ((30, 3, 2), STUCK, {"old": 20, "new": 13}),
    "100 and 20 become 117 and 23 when 100 replicas become 120": (
        (120, 20, 0),
        {"old": Set(100, 100, (100, 120)), "new": Set(20, 0, (100, 120))},
        {"old": 117, "new": 23},
    ),
    "60, 30 and 20 become 71, 35 and 24 when 100 replicas become 120": (
        (120, 10, 0),
        {"a": Set(60, 60, (100, 110)), "b": Set(30, 30, (100, 110)), "new": Set(20, 0, (100, 110))},
        {"a": 71, "b": 35, "new": 24},
    ),
    "half a pod rounds up": (
        (11, 1, 0),
        {"old": Set(7, 7, (7, 8)), "new": Set(1, 0, (7, 8))},
        {"old": 11, "new": 1},
    ),
    "growing in proportion is finished after a crash": (
        (30, 3, 2),
        STUCK | {"old": Set(20, 8)},
        {"old": 20, "new": 13},
    ),
    "a new template with more replicas grows only the new ReplicaSet": (
        (4, "25%", "25%"),
        {"old": Set(1, 1, (1, 2))},
        {"old": 1, "new": 4},
    ),
    "a stuck rollout scaled down to one keeps a pod that works": (
        (1, "25%", "75%"),
        {"old": Set(2, 2, (8, 10)), "new": Set(8, 0, (8, 10))},
        {"old": 1, "new": 1},
    ),
    "a stuck rollout scaled down ends at its new floor and ceiling": ((6, 3, 2), STUCK, {"old": 4, "new": 5}),
    "unavailable new pods go to fit under a lower ceiling": ((4, 1, 0), STUCK, {"old": 4, "new": 1}),
    "a stuck rollout scales to 0, with no surge": ((0, 3, 2), STUCK, {"old": 0, "new": 0}),
}


@table("limits, sets, sizes", SCALED)
def test_when_scaled(limits, sets, sizes):
    replicas, surge, unavailable = limits
    web = Scene(sets, replicas=replicas, surge=surge, unavailable=unavailable)
    web.reconcile()
    assert web.sizes() == sizes


def test_every_replica_set_with_pods_ends_with_the_new_count_noted_also_if_its_size_stays():
    web = Scene(replicas=10, surge=3, unavailable=2).roll("v1", "bad").update(replicas=6).settle()
    assert web.sizes() == {"v1": 4, "bad": 5}
    for rs in web.sets.values():
        assert (rs.annotations[names.DESIRED_REPLICAS], rs.annotations[names.MAX_REPLICAS]) == ("6", "9")


def test_the_current_replica_set_grows_last_so_that_a_crash_leaves_a_trace():
    sets = {"old": Set(5, 5, (10, 13)), "new": Set(8, 0, (10, 13))}
    assert Scene(sets, replicas=30, surge=3, unavailable=5).reconcile().resizes == [("old", 13), ("new", 20)]


def test_a_return_to_an_earlier_template_with_more_replicas_starts_no_pod_of_the_other():
    web = Scene(replicas=10, surge=3, unavailable=2).roll("v1", "bad").update("v1", replicas=30)
    web.reconcile()
    assert web.sizes()["bad"] <= 5


@table("replicas", {"more replicas": 12, "fewer replicas": 3})
def test_a_stuck_rollout_is_overtaken_by_a_new_template_with(replicas):
    web = Scene(replicas=6, surge=3, unavailable=2).roll("v1", "bad").update("v3", replicas=replicas)
    assert web.settle().sizes() == {"v1": 0, "bad": 0, "v3": replicas}
