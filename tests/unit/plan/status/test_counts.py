"""The numbers in a Deployment's status, and when they are worth a write."""

from controller.model.resources import CUSTOM
from tests.support.snapshots import Scene, Set, both_kinds, table

COUNTS = ("replicas", "updatedReplicas", "readyReplicas", "availableReplicas", "unavailableReplicas")
DELETED = {"deletionTimestamp": "2026-01-01T00:00:00Z"}

# With 10 replicas, paused so that the sizes stay: the ReplicaSets, and the counts.
SUMS = {
    "no ReplicaSet counts as nothing": ({}, (0, 0, 0, 0, 0)),
    "a finished rollout counts every pod": ({"old": Set(), "new": Set(10, 10)}, (10, 10, 10, 10, 0)),
    "a split counts the pods of both": ({"old": Set(8, 8), "new": Set(5, 1)}, (13, 5, 9, 9, 4)),
    "no pod of another template is updated": ({"old": Set(10, 10)}, (10, 0, 10, 10, 0)),
    "a ready pod need not be available": (
        {"new": Set(10, 4, status={"readyReplicas": 7})},
        (10, 10, 7, 4, 6),
    ),
    "a pod that was never made is unavailable": (
        {"new": Set(10, 4, status={"replicas": 4})},
        (4, 4, 4, 4, 6),
    ),
    "a pod of a ReplicaSet that is being deleted is there, but not available": (
        {"old": Set(2, 2, metadata=DELETED), "new": Set(10, 10)},
        (12, 10, 10, 10, 0),
    ),
    "a status that is behind does not look final": ({"new": Set(10, 10, observed=False)}, (10, 9, 10, 10, 0)),
    "an old ReplicaSet that is behind does not look final": (
        {"old": Set(observed=False), "new": Set(10, 10)},
        (10, 9, 10, 10, 0),
    ),
    "pods that a scale-down has yet to stop are all updated": (
        {"new": Set(10, 10, reported=12, observed=False)},
        (12, 12, 12, 12, 0),
    ),
}


@both_kinds
@table("sets, counts", SUMS)
def test_in_the_counts(kind, sets, counts):
    web = Scene(sets, kind=kind, replicas=10, paused=True)
    web.reconcile()
    assert tuple(map(web.deployment.count, COUNTS)) == counts


TERMINATING = {
    "are summed": (2, 1, 3),
    "are 0 when there are none": (0, 0, 0),
    "are left out where the server does not count them": (None, None, None),
    "are left out if one ReplicaSet does not count them": (2, None, None),
}


@table("old, new, total", TERMINATING)
def test_terminating_pods(old, new, total):
    web = Scene(
        {
            "old": Set(status={"terminatingReplicas": old}),
            "new": Set(2, 2, status={"terminatingReplicas": new}),
        }
    )
    web.reconcile()
    assert web.deployment.status.get("terminatingReplicas") == total


def test_a_write_to_the_pods_whose_outcome_is_unknown_does_not_look_final():
    web = Scene({"new": Set(2, 2)})
    assert not web.reconcile(sizes_unconfirmed=True).report.complete
    assert web.deployment.count("updatedReplicas") == 1


def test_the_custom_kind_publishes_its_selector_and_revision():
    status = Scene(kind=CUSTOM).roll("v1", "v2").deployment.status
    assert (status["selector"], status["revision"]) == ("app=web", "2")


@both_kinds
def test_a_spec_edit_that_starts_no_rollout_is_observed(kind):
    web = Scene(kind=kind).settle().update(revisionHistoryLimit=4).settle()
    assert (web.deployment.status["observedGeneration"], web.revisions()) == (2, {"new": 1})


def test_a_status_that_someone_overwrites_is_put_right():
    web = Scene().settle()
    web.deployment.status.update(replicas=9, readyReplicas=0, unavailableReplicas=3)
    assert tuple(map(web.settle().deployment.count, COUNTS)) == (2, 2, 2, 2, 0)


# With 10 replicas of which 2 are available and 8 must be: a change, and whether its write may wait.
PACING = {
    "of one more available pod may wait": (lambda web: web.report("bad", 3), True),
    "of a new generation is due at once": (lambda web: web.update(revisionHistoryLimit=4), False),
    "of a changed condition is due at once": (lambda web: web.report("bad", 8), False),
    "of the end of a rollout is due at once": (lambda web: web.report("bad", 10), False),
}


@table("change, may_wait", PACING)
def test_the_status_write(change, may_wait):
    web = Scene({"bad": Set(10, 2)}, image="bad", replicas=10).settle()
    report = change(web).reconcile(at=5).report
    assert (bool(report.status), report.only_counts) == (True, may_wait)


BEGINNINGS = {
    "of a new template may wait": (lambda web: web.update(image="bad"), True),
    "of a pause is due at once": (lambda web: web.update(image="bad", paused=True), False),
    "of a loss of availability is due at once": (lambda web: web.update(image="bad", replicas=20), False),
}


@table("change, may_wait", BEGINNINGS)
def test_in_a_fleet_the_first_status(change, may_wait):
    report = change(Scene(replicas=4).roll("v1")).reconcile(at=5).report
    assert (bool(report.status), report.only_begins) == (True, may_wait)


AT_REST = {
    "a finished rollout": lambda web: web.roll("v2"),
    "a stuck rollout": lambda web: web.roll("bad"),
    "a rollout that has timed out": lambda web: web.roll("bad").settle(at=700),
    "a paused edit": lambda web: web.update(paused=True).roll("v2"),
    "no replicas": lambda web: web.update(replicas=0).settle(),
}


@both_kinds
@table("bring_to_rest", AT_REST)
def test_time_alone_costs_no_write_after(kind, bring_to_rest):
    web = bring_to_rest(Scene(kind=kind, annotations={"team": "blue"}).roll("v1"))
    assert web.reconcile(at=web.now + 500).actions == []
