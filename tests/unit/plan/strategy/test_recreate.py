"""Recreate: no pod of one template starts while a pod of another may be running."""

from controller.model.actions import ReadPods
from tests.support.snapshots import RECREATE, USER, Scene, Set, both_kinds, table

# With 3 replicas: the ReplicaSets, and each resize in order.
PASSES = {
    "the first ReplicaSet starts with every pod": ({}, [("new", 3)]),
    "the old ReplicaSet is emptied, and nothing starts": ({"old": Set(3, 3)}, [("old", 0)]),
    "nothing starts while a status counts an old pod": ({"old": Set(status={"replicas": 1})}, []),
    "nothing starts until a status has seen the shrink": ({"old": Set(observed=False)}, []),
    "every pod starts at once when the old ones have gone": ({"old": Set()}, [("new", 3)]),
    "an earlier template waits as a new one does": ({"new": Set(), "old": Set(3, 3)}, [("old", 0)]),
    "an earlier template gets every pod at once": ({"new": Set(), "old": Set()}, [("new", 3)]),
    "a split with a new replica count loses its old pods first": (
        {"old": Set(2, 2, (2, 3)), "new": Set(1, 0, (2, 3))},
        [("old", 0)],
    ),
    "the current ReplicaSet grows": ({"new": Set(1, 1, (1, 1))}, [("new", 3)]),
    "the current ReplicaSet shrinks": ({"new": Set(5, 5, (5, 5))}, [("new", 3)]),
}


@both_kinds
@table("sets, resizes", PASSES)
def test_in_one_pass(kind, sets, resizes):
    assert Scene(sets, kind=kind, replicas=3, strategy=RECREATE).reconcile().resizes == resizes


# Whose pod is left, its phase, and whether new pods wait for it.
PODS = {
    "that is terminating holds up the new ones": ("old", "Running", True),
    "that is pending holds up the new ones": ("old", "Pending", True),
    "on a node that is out of reach holds up the new ones": ("old", "Unknown", True),
    "of a deleted ReplicaSet holds up the new ones": ("deleted", "Running", True),
    "that has failed holds up nothing": ("old", "Failed", False),
    "that has succeeded holds up nothing": ("old", "Succeeded", False),
    "of the declared template holds up nothing": ("new", "Running", False),
    "of a stranger's ReplicaSet holds up nothing": ("stranger", "Running", False),
}


@table("key, phase, waits", PODS)
def test_a_pod(key, phase, waits):
    sets = {"deleted": Set(), "old": Set(), "new": Set(), "stranger": Set(made_by=USER, labels={"app": "x"})}
    web = Scene(sets, strategy=RECREATE).leave_pod(key, phase).delete("deleted")
    assert web.reconcile().resizes == ([] if waits else [("new", 2)])
    assert web.condition("ReplicaFailure") is None


def test_scaling_a_finished_rollout_reads_no_pods():
    done = Scene(strategy=RECREATE).roll("v1", "v2").update(replicas=3).reconcile()
    assert (done.resizes, ReadPods in done.questions) == ([("v2", 3)], False)


def test_a_terminating_pod_is_looked_for_often_at_first_and_then_every_three_seconds():
    web = Scene(strategy=RECREATE).roll("v1").leave_pod("v1").roll("v2")
    assert [web.reconcile(at).wake_at for at in (0, 100)] == [0.25, 103]


def test_a_pod_that_never_stops_is_named_when_the_deadline_passes():
    web = Scene(strategy=RECREATE).roll("v1").leave_pod("v1").roll("v2").settle(at=601)
    assert web.condition("Progressing") == ("False", "ProgressDeadlineExceeded")
    assert web.pods[0]["metadata"]["name"] in web.deployment.condition("Progressing")["message"]
