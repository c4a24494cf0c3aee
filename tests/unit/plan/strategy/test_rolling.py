"""RollingUpdate. The worked examples in the planner's docstrings are among the rows."""

from controller.model.actions import Obstacle, Reason
from tests.support.snapshots import Scene, Set, both_kinds, table

# Replicas, maxSurge and maxUnavailable, and where a rollout stops if no new pod gets ready.
LIMITS = {
    "surge rounds up and unavailability down": (10, "25%", "25%", {"v1": 8, "bad": 5}),
    "whole numbers are taken as given": (10, 1, 3, {"v1": 7, "bad": 4}),
    "a single pod surges rather than stops": (1, "25%", "25%", {"v1": 1, "bad": 1}),
    "two zeros become one unavailable pod": (3, 0, "10%", {"v1": 2, "bad": 1}),
    "unavailability is capped by the replicas": (2, 1, 5, {"v1": 0, "bad": 2}),
    "surge is capped by the replicas": (2, "300%", 0, {"v1": 2, "bad": 2}),
}


@both_kinds
@table("replicas, surge, unavailable, stuck", LIMITS)
def test_in_the_limits(kind, replicas, surge, unavailable, stuck):
    web = Scene(kind=kind, replicas=replicas, surge=surge, unavailable=unavailable)
    assert web.roll("v1", "bad").sizes() == stuck
    assert web.roll("v2").sizes() == {"v1": 0, "bad": 0, "v2": replicas}


# With 10 replicas, a ceiling of 13 and a floor of 8: the ReplicaSets, and each resize in order.
PASSES = {
    "the first ReplicaSet starts with every pod": ({}, [("new", 10)]),
    "a rollout begins with the surge, and then uses the room of a shrink": (
        {"old": Set(10, 10)},
        [("new", 3), ("old", 8), ("new", 5)],
    ),
    "two available old pods go, down to the floor": (
        {"old": Set(10, 10), "new": Set(3, 0)},
        [("old", 8), ("new", 5)],
    ),
    "of four unavailable old pods only two go, since the others may recover": (
        {"old": Set(10, 6), "new": Set(3, 0)},
        [("old", 8), ("new", 5)],
    ),
    "each new pod that is available lets an old one go": (
        {"old": Set(8, 8), "new": Set(5, 3)},
        [("old", 5), ("new", 8)],
    ),
    "a new pod that is ready and not yet available lets none go": (
        {"old": Set(8, 8), "new": Set(5, 0, status={"readyReplicas": 5})},
        [],
    ),
    "the last old pods go when the new ones reach the floor": (
        {"old": Set(3, 3), "new": Set(10, 8)},
        [("old", 0)],
    ),
    "a shrink comes before a grow, which then has all the room": (
        {"old": Set(10, 10), "new": Set(1, 1)},
        [("old", 7), ("new", 6)],
    ),
    "the oldest ReplicaSet loses its pods first": (
        {"oldest": Set(4, 4), "older": Set(4, 4), "new": Set(5, 5)},
        [("oldest", 0), ("older", 3), ("new", 10)],
    ),
    "a broken rollout is emptied before the good pods are touched": (
        {"good": Set(8, 8), "broken": Set(5, 0)},
        [("new", 0), ("broken", 0), ("new", 5)],
    ),
    "a first rollout that never got ready can be replaced": (
        {"broken": Set(10, 0)},
        [("new", 3), ("broken", 8), ("new", 5)],
    ),
    "a status that still counts pods given up earlier frees nothing more": (
        {"old": Set(8, 8, reported=10), "new": Set(5, 0)},
        [],
    ),
    "nothing shrinks on a status that has not seen the last write": (
        {"old": Set(8, 8), "new": Set(5, 2, reported=5, observed=False)},
        [],
    ),
    "nothing shrinks while a pod that is going may hide one that failed": (
        {"old": Set(8, 8, status={"replicas": 9}), "new": Set(5, 1)},
        [],
    ),
    "nothing grows while its status counts pods that it gave up": ({"new": Set(6, 6, reported=9)}, []),
    "a wrong size annotation blocks no rollout": (
        {"old": Set(10, 10, (11, 14))},
        [("new", 3), ("old", 8), ("new", 5)],
    ),
    "a ReplicaSet that someone enlarged is set back": ({"new": Set(15, 15)}, [("new", 10)]),
    "an old ReplicaSet that someone gave pods is emptied": (
        {"old": Set(5, 5), "new": Set(10, 10)},
        [("old", 0)],
    ),
}


@table("sets, resizes", PASSES)
def test_in_one_pass(sets, resizes):
    assert Scene(sets, replicas=10, surge=3, unavailable=2).reconcile().resizes == resizes


def test_a_grow_does_not_use_the_room_of_a_shrink_that_was_refused():
    web = Scene({"old": Set(10, 10), "new": Set(1, 1)}, replicas=10, surge=3, unavailable=2)
    web.refuses = lambda write: write.name == web.sets["old"].name
    assert web.reconcile().resizes == [("new", 3)]
    assert web.settle().condition("ReplicaFailure") == ("True", "WriteRefused")


def test_min_ready_seconds_goes_to_the_current_replica_set_alone_and_starts_no_rollout():
    web = Scene().roll("v1", "v2").update(minReadySeconds=30)
    assert web.reconcile().resizes == []
    assert [rs["spec"].get("minReadySeconds", 0) for rs in web.sets.values()] == [0, 30]


def test_a_pass_that_was_halted_writes_only_the_status():
    web = Scene({"old": Set(2, 2)})
    done = web.reconcile(halt=Obstacle("RequestRefused", "denied"))
    assert [action.reason for action in done.actions] == [Reason.STATUS]
    assert web.condition("ReplicaFailure") == ("True", "RequestRefused")
