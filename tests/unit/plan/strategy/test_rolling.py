"""Worked examples, those in the planner's docstrings among them."""

import pytest

from controller.model.deployment import fenceposts
from tests.support.snapshots import RECREATE, Scene, Set


def rows(table):
    return [pytest.param(*row, id=name) for name, row in table.items()]


FENCEPOSTS = {
    "surge rounds up and unavailability down": (10, "25%", "25%", (3, 2)),
    "a single pod surges rather than stops": (1, "25%", "25%", (1, 0)),
    "two zeros become one unavailable pod": (3, 0, "10%", (0, 1)),
    "unavailability is capped by the replicas": (2, 1, 5, (1, 2)),
}


@pytest.mark.parametrize(("replicas", "surge", "unavailable", "expected"), rows(FENCEPOSTS))
def test_limits_resolve_to_pods(replicas, surge, unavailable, expected):
    assert fenceposts(replicas, surge, unavailable) == expected


TEN = {"replicas": 10, "surge": 3, "unavailable": 2}
STUCK = {"old": Set(8, 8, (10, 13)), "new": Set(5, 0, (10, 13))}
# The Deployment, its ReplicaSets, and each write in order.
PASSES = {
    "a rollout begins with the surge, and then uses the room of a shrink": (
        TEN,
        {"old": Set(10, 10)},
        [("new", 3), ("old", 8), ("new", 5)],
    ),
    "two available old pods go, down to the floor": (
        TEN,
        {"old": Set(10, 10), "new": Set(3, 0)},
        [("old", 8), ("new", 5)],
    ),
    "of four unavailable old pods only two go, since the others may recover": (
        TEN,
        {"old": Set(10, 6), "new": Set(3, 0)},
        [("old", 8), ("new", 5)],
    ),
    "each new pod that is available lets an old one go": (
        TEN,
        {"old": Set(8, 8), "new": Set(5, 3)},
        [("old", 5), ("new", 8)],
    ),
    "a status that still counts pods given up earlier frees nothing more": (
        TEN,
        {"old": Set(8, 8, reported=10), "new": Set(5, 0)},
        [],
    ),
    "nothing shrinks on a status that has not seen the last write": (
        TEN,
        {"old": Set(8, 8), "new": Set(5, 2, reported=5, observed=False)},
        [],
    ),
    "a broken rollout is emptied before the good pods are touched": (
        TEN,
        {"good": Set(8, 8), "broken": Set(5, 0)},
        [("new", 0), ("broken", 0), ("new", 5)],
    ),
    "8 and 5 become 20 and 13 when 10 replicas become 30": (
        TEN | {"replicas": 30},
        STUCK,
        [("old", 20), ("new", 13)],
    ),
    "a paused split grows in the same proportion": (
        TEN | {"replicas": 30, "paused": True},
        STUCK,
        [("old", 20), ("new", 13)],
    ),
    "growing in proportion is finished after a crash": (
        TEN | {"replicas": 30},
        STUCK | {"old": Set(20, 8)},
        [("new", 13)],
    ),
    "scaling a stuck rollout down to one keeps a pod that works": (
        {"replicas": 1, "unavailable": "75%"},
        {"old": Set(2, 2, (8, 10)), "new": Set(8, 0, (8, 10))},
        [("old", 1), ("new", 1)],
    ),
    "a new template with more replicas grows only the new ReplicaSet": (
        {"replicas": 4},
        {"old": Set(1, 1, (1, 2))},
        [("new", 4)],
    ),
    "Recreate empties the old ReplicaSet, and waits": (
        {"replicas": 3, "strategy": RECREATE},
        {"old": Set(3, 3)},
        [("old", 0)],
    ),
    "Recreate starts every pod at once when the old ones have gone": (
        {"replicas": 3, "strategy": RECREATE},
        {"old": Set(0, 0)},
        [("new", 3)],
    ),
}


@pytest.mark.parametrize(("spec", "sets", "expected"), rows(PASSES))
def test_one_pass_makes_these_writes(spec, sets, expected):
    assert Scene(sets, **spec).reconcile().resizes == expected
