"""The conditions that kubectl, Argo CD, Flux and Helm read."""

from controller.model.actions import Severity
from controller.model.meta import LARGEST_INT32, format_time
from controller.model.resources import CUSTOM, NATIVE, REPLICA_SETS
from controller.model.writes import Create
from controller.plan.snapshot import Refusal
from tests.support.snapshots import BUILTIN, RECREATE, START, Scene, Set, both_kinds, table

AVAILABLE = ("True", "MinimumReplicasAvailable")
UNAVAILABLE = ("False", "MinimumReplicasUnavailable")
COMPLETE = ("True", "NewReplicaSetAvailable")
UPDATED = ("True", "ReplicaSetUpdated")

# With 10 replicas unless it says otherwise: the Deployment, its ReplicaSets, and the condition.
AVAILABILITY = {
    "at the floor": ({}, {"new": Set(10, 8)}, AVAILABLE),
    "one below the floor": ({}, {"new": Set(10, 7)}, UNAVAILABLE),
    "with old and new pods that reach the floor together": (
        {},
        {"old": Set(6, 6), "new": Set(7, 2)},
        AVAILABLE,
    ),
    "with pods that are only ready": ({}, {"new": Set(10, 0, status={"readyReplicas": 10})}, UNAVAILABLE),
    "under Recreate, with one pod missing": ({"strategy": RECREATE}, {"new": Set(10, 9)}, UNAVAILABLE),
    "with no replicas": ({"replicas": 0}, {"new": Set()}, AVAILABLE),
}


@both_kinds
@table("spec, sets, condition", AVAILABILITY)
def test_available(kind, spec, sets, condition):
    web = Scene(sets, kind=kind, **{"replicas": 10} | spec)
    web.reconcile()
    assert web.condition("Available") == condition


# The Deployment, its ReplicaSets, and the condition after the first pass.
PROGRESSING = {
    "after a create": ({}, {}, ("True", "NewReplicaSetCreated")),
    "on finding an unfinished match": (
        {},
        {"new": Set(2, 1, made_by=BUILTIN)},
        ("True", "FoundNewReplicaSet"),
    ),
    "on finding a finished match": ({}, {"new": Set(2, 2, made_by=BUILTIN)}, COMPLETE),
    "while paused": ({"paused": True}, {"old": Set(2, 2)}, ("Unknown", "DeploymentPaused")),
    "with no deadline": ({"progressDeadlineSeconds": LARGEST_INT32}, {"new": Set(2, 2)}, None),
}


@both_kinds
@table("spec, sets, condition", PROGRESSING)
def test_progressing_at_first(kind, spec, sets, condition):
    web = Scene(sets, kind=kind, **spec)
    web.reconcile()
    assert web.condition("Progressing") == condition


def resumed(web):
    return web.update(paused=True).settle().update(paused=False)


# What happens after a finished rollout of v1, and the condition after the next pass.
LATER = {
    "stays complete when pods fail": (lambda web: web.report("v1", 0), COMPLETE),
    "stays complete through a scale-up": (lambda web: web.update(replicas=5), COMPLETE),
    "is complete again after a pause": (resumed, COMPLETE),
    "tells of a new ReplicaSet": (lambda web: web.update("v2"), ("True", "NewReplicaSetCreated")),
    "tells of new pods": (lambda web: web.roll("bad").report("bad", 1), UPDATED),
    "is not complete on a return to an earlier template": (lambda web: web.roll("v2").update("v1"), UPDATED),
    "is not complete while an old pod is left": (
        lambda web: web.roll("bad").edit("bad", {"spec": {"replicas": 2}}).report("bad", 2),
        UPDATED,
    ),
    "tells of a resume": (lambda web: resumed(web.roll("bad")), ("Unknown", "DeploymentResumed")),
    "tells of progress after a resume": (
        lambda web: resumed(web.roll("bad")).settle().report("bad", 1),
        UPDATED,
    ),
    "goes when the deadline does": (lambda web: web.update(progressDeadlineSeconds=LARGEST_INT32), None),
}


@both_kinds
@table("change, condition", LATER)
def test_progressing(kind, change, condition):
    web = change(Scene(kind=kind).roll("v1"))
    web.reconcile()
    assert web.condition("Progressing") == condition


def failing(reason, status="True"):
    return {"conditions": [{"type": "ReplicaFailure", "status": status, "reason": reason}]}


# The status of the old and of the new ReplicaSet, and the Deployment's condition.
FAILURES = {
    "is absent when no ReplicaSet fails": ({}, {}, None),
    "is copied from the new ReplicaSet": ({}, failing("FailedCreate"), ("True", "FailedCreate")),
    "is copied from an old ReplicaSet": (failing("FailedDelete"), {}, ("True", "FailedDelete")),
    "is that of the new ReplicaSet if both fail": (
        failing("FailedDelete"),
        failing("FailedCreate"),
        ("True", "FailedCreate"),
    ),
    "is not copied when it is false": ({}, failing("FailedCreate", "False"), None),
}


@table("old, new, condition", FAILURES)
def test_replica_failure(old, new, condition):
    web = Scene({"old": Set(2, 2, status=old), "new": Set(1, 0, status=new)})
    web.reconcile()
    assert web.condition("ReplicaFailure") == condition
    assert web.settle().condition("ReplicaFailure") is None


def refuse_creates(web):
    web.refuses = lambda write: isinstance(write, Create)
    return web


def fail_writes(web):
    web.refuses = lambda write: write.resource == REPLICA_SETS
    web.refusal = Refusal("failed calling webhook", Severity.PASSING)
    return web


# What happens after a finished rollout, and the reasons of Reconciling and of Stalled.
KSTATUS = {
    "a finished rollout has neither": (lambda web: web, None, None),
    "a rollout under way is reconciling": (lambda web: web.update("bad"), "Incomplete", None),
    "a scale-up is reconciling": (lambda web: web.update(replicas=3), "Incomplete", None),
    "a rollout past its deadline is stalled": (
        lambda web: web.roll("bad").settle(at=601),
        None,
        "ProgressDeadlineExceeded",
    ),
    "a refused create is stalled": (
        lambda web: refuse_creates(web).update("v2"),
        None,
        "ReplicaSetCreateError",
    ),
    "a create that may yet pass is reconciling": (
        lambda web: fail_writes(web).update("v2"),
        "Incomplete",
        None,
    ),
    "a dry run that may yet pass is reconciling": (
        lambda web: fail_writes(web).update("v2", strategy=RECREATE),
        "Incomplete",
        None,
    ),
    "a resize that may yet pass is reconciling": (
        lambda web: fail_writes(web).update(replicas=3),
        "Incomplete",
        None,
    ),
    "a create that fails until the deadline is stalled": (
        lambda web: fail_writes(web).update("v2").settle().settle(at=300).settle(at=601),
        None,
        "ProgressDeadlineExceeded",
    ),
    "a resize that fails until the deadline is stalled": (
        lambda web: fail_writes(web).update(replicas=3).settle().settle(at=300).settle(at=601),
        None,
        "ProgressDeadlineExceeded",
    ),
}


@table("change, reconciling, stalled", KSTATUS)
def test_on_the_custom_kind_alone(change, reconciling, stalled):
    for kind, reasons in ((CUSTOM, [reconciling, stalled]), (NATIVE, [None, None])):
        web = change(Scene(kind=kind).roll("v1"))
        web.reconcile()
        found = [web.condition(type_) for type_ in ("Reconciling", "Stalled")]
        assert found == [reason and ("True", reason) for reason in reasons]


@both_kinds
def test_conditions_of_others_are_kept(kind):
    foreign = [{"type": "Audited", "status": "True", "reason": "Passed"}, {"type": "Bare", "status": "False"}]
    web = Scene(kind=kind, status={"conditions": foreign}).roll("v1", "v2")
    assert [web.deployment.condition(each["type"]) for each in foreign] == foreign


def test_the_time_of_a_transition_moves_only_with_the_status():
    web = Scene(image="bad").settle().report("bad", 2).settle(at=50)
    times = [web.deployment.condition(type_)["lastTransitionTime"] for type_ in ("Progressing", "Available")]
    assert times == [format_time(START), format_time(START + 50)]
