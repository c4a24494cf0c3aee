"""Events mark milestones, since each one is a write."""

from tests.support.snapshots import RECREATE, Scene, Set, table

SCALING = "ScalingReplicaSet"
TEN = (10, 13)

# With 10 replicas unless it says otherwise: the Deployment, its ReplicaSets, and those that get an event.
MILESTONES = {
    "a create with pods": ({}, {}, ["new"]),
    "no create without pods": ({"replicas": 0}, {}, []),
    "the first pods of an earlier ReplicaSet": ({"strategy": RECREATE}, {"new": Set()}, ["new"]),
    "no step in between": ({}, {"old": Set(8, 8), "new": Set(5, 3)}, []),
    "the last pods of an old ReplicaSet": ({}, {"old": Set(3, 3), "new": Set(10, 10)}, ["old"]),
    "each ReplicaSet that follows a new replica count": (
        {"replicas": 30},
        {"old": Set(8, 8, TEN), "new": Set(5, 0, TEN)},
        ["old", "new"],
    ),
}


@table("spec, sets, keys", MILESTONES)
def test_an_event_tells_of(spec, sets, keys):
    web = Scene(sets, **{"replicas": 10} | spec)
    events = [event for action in web.reconcile().actions for event in action.events]
    assert [(event.reason, event.warning) for event in events] == [(SCALING, False)] * len(keys)
    assert all(web.sets[key].name in event.message for key, event in zip(keys, events, strict=True))


def test_a_whole_rollout_of_ten_has_three_events():
    assert Scene({"old": Set(10, 10)}, replicas=10).settle().events() == [
        SCALING,
        SCALING,
        "RolloutCompleted",
    ]


def test_an_obstacle_is_told_once_each_time_that_it_comes():
    web = Scene().settle()
    for replicas, refused in ((3, True), (3, True), (3, False), (4, True)):
        web.refuses = lambda write, refused=refused: refused and write.name != "web"
        web.update(replicas=replicas).settle()
    assert web.warnings() == ["WriteRefused"] * 2
