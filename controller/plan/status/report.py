"""The Deployment's status: counts and conditions that are true of the generation that it names."""

from collections.abc import Sequence

from controller.model import names
from controller.model.actions import Action, Event, Obstacle, Phase, Reason, Report, Severity
from controller.model.meta import find_condition, format_time
from controller.model.release import ON_REQUEST
from controller.model.resources import Json
from controller.model.writes import Patch
from controller.plan.context import RolloutContext
from controller.plan.identity import annotations, revisions
from controller.plan.policy import progress
from controller.plan.policy.progress import Progress
from controller.plan.strategy import recreate

_LONGEST_MESSAGE = 2000


def report(context: RolloutContext, obstacles: Sequence[Obstacle], now: float) -> Report:
    deployment = context.deployment
    obstacle = max(obstacles, key=lambda obstacle: obstacle.severity, default=None)
    standing = progress.assess(context, obstacle, now)
    counts = _counts(context)
    stored = deployment.status.get("conditions") or []
    conditions = _conditions(context, counts["availableReplicas"], standing, obstacle, now)
    revision = revisions.highest(context)

    patch = Patch(deployment.resource, deployment.metadata, subresource="status")
    fields: Json = {"observedGeneration": deployment.metadata.generation, "conditions": conditions}
    if deployment.has_extended_status:
        fields |= {"selector": str(deployment.selector), "revision": str(revision)}
    elif revision:
        # Through /status, where an annotation does not raise the generation.
        mirrored = {names.REVISION: str(revision)}
        if annotations.within_limit(deployment.metadata.annotations | mirrored):
            patch.annotate(mirrored)
    for name, value in (counts | fields).items():
        old = deployment.status.get(name)
        # An apps/v1 status leaves out most zeros, whatever is written.
        if old is not None or value or deployment.has_extended_status or name == "terminatingReplicas":
            patch.change(("status", name), old, value)
    # The counts make sense only together, so a write that lands late must not mix with a later one.
    patch.relies_on |= {
        ("status", name): deployment.status.get(name) for name in (*counts, "observedGeneration")
    }

    events = _events(context, conditions, obstacle)
    action = Action(Reason.STATUS, patch, f"report {standing.phase}", events) if patch.changes else None
    only_counts = (
        deployment.observed
        and revision == deployment.revision
        and not events
        and not context.complete
        and _verdicts(stored) == _verdicts(conditions)
    )
    return Report(
        phase=standing.phase,
        complete=context.complete,
        revision=standing.rollout.revision,
        begun=standing.rollout.begun,
        status=action,
        only_counts=only_counts,
        obstacle=obstacle,
        wake_at=_wake_at(context, standing, obstacles, now),
    )


def _counts(context: RolloutContext) -> Json:
    deployment, current, owned = context.deployment, context.current, context.owned
    everything = [*owned, *context.leaving]
    available = sum(rs.status.available_replicas for rs in owned)
    counts = {
        "replicas": sum(rs.status.replicas for rs in everything),
        "updatedReplicas": current.status.replicas if current else 0,
        "readyReplicas": sum(rs.status.ready_replicas for rs in owned),
        "availableReplicas": available,
        "unavailableReplicas": max(0, context.total - available),
    }
    # kubectl and Argo CD judge by the counts alone, which a lagging status can make look final.
    looks_done = available >= counts["updatedReplicas"] == counts["replicas"] >= deployment.replicas > 0
    if looks_done and not context.rolled_out and not _is_only_shedding_pods(context):
        counts["updatedReplicas"] = deployment.replicas - 1
    # Only a server with the feature reports this, and one ReplicaSet without it spoils the sum.
    terminating = [rs.status.terminating_replicas for rs in everything if rs.status.observed_generation]
    known = [count for count in terminating if count is not None]
    return counts | {"terminatingReplicas": sum(known) if known and known == terminating else None}


def _is_only_shedding_pods(context: RolloutContext) -> bool:
    current = context.current
    return (
        current is not None
        and current.status.replicas > current.size == context.deployment.replicas
        and current.metadata.generation - current.status.observed_generation <= 1
        and all(rs.drained for rs in context.old)
    )


def _conditions(
    context: RolloutContext, available: int, standing: Progress, obstacle: Obstacle | None, now: float
) -> list[Json]:
    """Ours are set or removed in place; those of others stay as they are."""
    deployment = context.deployment
    enough = available >= deployment.floor
    wanted: dict[str, Json | None] = {
        "Available": _condition("True", "MinimumReplicasAvailable", "Enough pods are available.")
        if enough
        else _condition("False", "MinimumReplicasUnavailable", "Too few pods are available."),
    }
    if not deployment.metadata.deleting:
        wanted["Progressing"] = None
        aborted = context.aborted or progress.abort_without_record(context)
        if deployment.deadline is not None or context.holding or aborted:
            said = _condition(standing.status, standing.reason, standing.message)
            wanted["Progressing"] = said | {"lastUpdateTime": format_time(standing.since)}
        wanted["ReplicaFailure"] = _failure(context, obstacle)
    if deployment.has_extended_status:
        wanted |= _for_kstatus(context, standing, obstacle)

    stored = deployment.status.get("conditions") or []
    merged = {condition.get("type"): condition for condition in stored}
    for type_, condition in wanted.items():
        if condition is None:
            merged.pop(type_, None)
        else:
            merged[type_] = _updated(merged.get(type_, {}), {"type": type_, **condition}, now)
    return list(merged.values())


def _failure(context: RolloutContext, obstacle: Obstacle | None) -> Json | None:
    """Our obstacles use the built-in's condition type, so that it clears them after a handover."""
    if obstacle and obstacle.severity > Severity.ROUTINE:
        return _condition("True", obstacle.reason, obstacle.message)
    for rs in sorted(context.owned, key=lambda rs: rs is not context.current):
        failure = find_condition(rs.status.conditions, "ReplicaFailure")
        if failure and failure.get("status") == "True":
            return _condition("True", failure.get("reason") or "Failed", failure.get("message") or rs.name)
    return None


def _for_kstatus(
    context: RolloutContext, standing: Progress, obstacle: Obstacle | None
) -> dict[str, Json | None]:
    """Flux and Helm 4 take a custom resource for healthy unless one of these two says otherwise."""
    stalled = reconciling = None
    if standing.phase is Phase.FAILED:
        stalled = _condition("True", standing.reason, standing.message)
    elif obstacle and obstacle.severity is Severity.BLOCKING and not context.complete:
        stalled = _condition("True", obstacle.reason, obstacle.message)
    elif standing.phase is Phase.HOLDING:
        reconciling = _condition("True", standing.reason, standing.message)
    elif not context.complete:
        reconciling = _condition("True", "Incomplete", "Not every pod is up to date and available.")
    return {"Reconciling": reconciling, "Stalled": stalled}


def _condition(status: str, reason: str, message: str) -> Json:
    return {"status": status, "reason": reason, "message": message[:_LONGEST_MESSAGE]}


def _updated(old: Json, new: Json, now: float) -> Json:
    same_status = old.get("status") == new["status"]
    same_reason = same_status and old.get("reason") == new["reason"]
    # Another controller's wording of the same fact is not worth a write.
    if same_reason and (new["type"] == "Available" or new.items() <= old.items()):
        return old
    timestamp = format_time(now)
    transition = (same_status and old.get("lastTransitionTime")) or timestamp
    return {"lastUpdateTime": timestamp, "lastTransitionTime": transition, **new}


def _verdicts(conditions: list[Json]) -> set[tuple[object, ...]]:
    """The conditions as clients read them, to whom one reason for "under way" is as good as another."""
    under_way = ("NewReplicaSetCreated", "FoundNewReplicaSet", "ReplicaSetUpdated")
    return {
        (c.get("type"), c.get("status"), None if c.get("reason") in under_way else c.get("reason"))
        for c in conditions
    }


def _events(context: RolloutContext, conditions: list[Json], obstacle: Obstacle | None) -> tuple[Event, ...]:
    stored, events = context.deployment.status.get("conditions"), []
    if obstacle and obstacle.severity > Severity.ROUTINE:
        known = find_condition(stored, "ReplicaFailure") or {}
        if known.get("message") != obstacle.message[:_LONGEST_MESSAGE]:
            events.append(Event(obstacle.reason, obstacle.message, warning=True))
    before, after = (find_condition(side, "Progressing") or {} for side in (stored, conditions))
    if (
        after.get("reason") == progress.TIMED_OUT != before.get("reason")
        and context.record.aborted != ON_REQUEST
    ):
        events.append(Event(progress.TIMED_OUT, after["message"], warning=True))
    # A Deployment that is being deleted keeps its last condition, also once the hold has gone.
    held = context.holding and after.get("reason") == progress.HELD
    if held and not before.get("message", "").endswith(progress.describe_hold(context)):
        events.append(Event(progress.HELD, after["message"]))
    return tuple(events)


def _wake_at(
    context: RolloutContext, standing: Progress, obstacles: Sequence[Obstacle], now: float
) -> float | None:
    times = [] if standing.deadline_at is None else [standing.deadline_at]
    if context.holding and (ends_at := context.hold_ends_at) is not None and ends_at > now:
        times.append(ends_at)
    if any(obstacle.reason == recreate.WAITING_FOR_PODS for obstacle in obstacles):
        # No pods are watched. Every moment here is downtime, so look often at first.
        times.append(now + min(3.0, max(0.25, (now - standing.since) / 8)))
    return min(times, default=None)
