"""The conditions in a Deployment's status. Their messages are for people, and may be reworded."""

import math

from controller.model import conditions, release_codec
from controller.model.actions import Obstacle, Phase, Severity
from controller.model.meta import format_time
from controller.model.release import PAST_THE_DEADLINE
from controller.model.resources import Json
from controller.model.text import counted, listed
from controller.plan.config.notes import config_notes
from controller.plan.identity import creation, revisions
from controller.plan.identity.context import RolloutContext
from controller.plan.intent import Awaited, Intent
from controller.plan.policy import endpoints, fail_fast
from controller.plan.policy.decision import Decision
from controller.plan.policy.ending import explain_stop
from controller.plan.policy.weights import weight_of
from controller.plan.status.gates import describe_troubles

UNDER_WAY = _CREATED, _FOUND, _UPDATED = "NewReplicaSetCreated", "FoundNewReplicaSet", "ReplicaSetUpdated"
_LONGEST_MESSAGE = 2000


def updated_conditions(
    context: RolloutContext, decision: Decision, available: int, obstacle: Obstacle | None
) -> list[Json]:
    """Ours are set or removed in place. Those of other writers stay as they are."""
    deployment, progressing = context.deployment, _progressing(context, decision, obstacle)
    wanted: dict[str, Json | None] = {
        "Available": _condition("True", "MinimumReplicasAvailable", "Enough pods are available.")
        if available >= deployment.min_available
        else _condition("False", "MinimumReplicasUnavailable", "Too few pods are available."),
    }
    if not deployment.metadata.deleting:
        is_shown = deployment.deadline is not None or decision.intent.awaits or context.stopped
        since = {"lastUpdateTime": format_time(decision.progress.since)}
        wanted["Progressing"] = progressing | since if is_shown else None
        wanted["ReplicaFailure"] = _replica_failure(context, obstacle)
        if context.snapshot.endpoints:
            words = endpoints.warning(context)
            warning = _condition("True", conditions.ENDPOINT_UNAVAILABLE, words) if words else None
            wanted[conditions.POLICY_WARNING] = warning
        if context.config is None or context.answers.config or context.snapshot.tracks_config is False:
            notes = list(config_notes(context))
            words = ". ".join(each.message for each in notes)
            wanted[conditions.CONFIG_WARNING] = _condition("True", notes[0].reason, words) if notes else None
    if deployment.has_extended_status:
        wanted |= _for_kstatus(decision, progressing, obstacle)

    merged = {condition.get("type"): condition for condition in deployment.status.get("conditions") or []}
    for type_, condition in wanted.items():
        if condition is None:
            merged.pop(type_, None)
        else:
            merged[type_] = _with_times(merged.get(type_, {}), {"type": type_, **condition}, context.now)
    return list(merged.values())


def describe_hold(context: RolloutContext, intent: Intent) -> str:
    assert intent.stable
    deployment, stable = context.deployment, intent.stable.revision
    pods = f"{intent.new} of {deployment.replicas} pods are new, and revision {stable} stays stable"
    if deployment.policy.steers_requests:
        pods = _describe_requests(context, intent, stable)
    elif not intent.new:
        pods = f"no pod is new, so nothing was tried, and revision {stable} stays stable"
    elif intent.new + intent.kept > deployment.replicas:
        pods = f"1 new pod runs beside that of revision {stable}, which stays stable"
    if intent.step is None:
        return f"{pods} until the partition is lowered"
    ends_at = intent.hold_ends_at
    until = "`rollwright promote`" if ends_at is None else format_time(math.ceil(ends_at))
    undecided = intent.gates.undecided
    if intent.awaits is Awaited.GATES and not undecided:
        until = f"the data of {listed('gate', intent.gates.awaited)} reaches the end of the hold"
    elif ends_at is not None and undecided:
        passes = f"it passes {listed('gate', undecided)}"
        until = passes if intent.awaits is Awaited.GATES else f"{until}, and until {passes}"
    step = f"at step {context.release.steps_done + 1} of {len(context.steps)}, "
    return f"{'' if deployment.policy.blue_green else step}{pods} until {until}{describe_troubles(intent)}"


def _describe_requests(context: RolloutContext, intent: Intent, stable: int | None) -> str:
    """New pods that stand in for stable ones get more than the step's weight."""
    status, name = intent.traffic.status, context.current and context.current.name
    shares = [each.percent for each in (status.weights if status else ()) if each.replica_set == name]
    weight = max([weight_of(context, intent), *shares])
    if not context.deployment.policy.blue_green:
        pods = counted(intent.new, "new pod")
        return f"{weight}% of the requests go to {pods}, and revision {stable} stays stable"
    if weight:
        return f"the requests are switched to the new pods, and those of revision {stable} are kept"
    return f"the new pods can be previewed, and revision {stable} keeps the requests"


def describe_probation(context: RolloutContext) -> str | None:
    if context.rolled_out and fail_fast.is_on_probation(context):
        return f"waiting for its pods to run for {fail_fast.PROBATION:.0f}s without a restart"
    return None


def ways_on(context: RolloutContext) -> str:
    """What an operator can do about a release that has failed."""
    back = "`rollwright undo`" if context.rolled_back else "`rollwright abort`"
    return f"change the template, or run {f'{back} or ' if context.baseline else ''}`rollwright retry`"


def _progressing(context: RolloutContext, decision: Decision, obstacle: Obstacle | None) -> Json:
    (intent, progress), current = decision, context.current
    revision, deployment = revisions.of_declared(context), context.deployment
    name = current.name if current else creation.name_for(deployment, deployment.template)
    subject = f"Revision {revision} ({name})"
    waiting = (
        obstacle.message
        if obstacle
        else (intent.traffic.status and intent.traffic.status.waiting)
        or describe_probation(context)
        or "waiting for pods to become available"
    )
    match progress.phase:
        case Phase.COMPLETE:
            return _condition("True", conditions.FINISHED, f"{subject} has rolled out")
        case Phase.PAUSED:
            return _condition("Unknown", conditions.PAUSED, f"{subject} is paused")
        case Phase.HOLDING:
            return _condition(
                "Unknown", conditions.HELD, f"{subject} is held: {describe_hold(context, intent)}"
            )
        case Phase.FAILED if context.stopped:
            # ReplicaFailure does not show a routine obstacle, so it is named here.
            detail = f"; {waiting}" if obstacle and obstacle.severity is Severity.ROUTINE else ""
            detail = f"{explain_stop(context, context.release)}{detail}; {ways_on(context)}"
            message = release_codec.stop_message(revision, name, context.release, detail)
            return _condition("False", conditions.TIMED_OUT, message)
        case Phase.FAILED:
            failure = context.release.failure
            verdict = (
                f"has failed, as {failure.summary}"
                if failure and failure.fail_fast
                else f"made {PAST_THE_DEADLINE}"
            )
            detail = failure.detail if failure and not obstacle else ""
            return _condition("False", conditions.TIMED_OUT, f"{subject} {verdict}: {detail or waiting}")
        case Phase.PROGRESSING:
            message = f"{subject} is rolling out: {waiting}"
            if obstacle and obstacle.reason == conditions.CREATE_ERROR:
                return _condition("False", conditions.CREATE_ERROR, message)
            if progress.just_resumed:
                return _condition("Unknown", conditions.RESUMED, message)
            if current and current.metadata.generation == 1 and not current.status.replicas:
                return _condition("True", _CREATED, message)
            is_first = current and deployment.condition("Progressing") is None
            return _condition("True", _FOUND if is_first else _UPDATED, message)


def _replica_failure(context: RolloutContext, obstacle: Obstacle | None) -> Json | None:
    """Our obstacles use the built-in controller's condition type, so that it clears them after a handover."""
    if obstacle and obstacle.severity > Severity.ROUTINE:
        return _condition("True", obstacle.reason, obstacle.message)
    for rs in sorted(context.owned, key=lambda rs: rs is not context.current):
        if failure := rs.failure:
            return _condition("True", failure.reason, failure.message)
    return None


def _for_kstatus(decision: Decision, progressing: Json, obstacle: Obstacle | None) -> dict[str, Json | None]:
    """Flux and Helm 4 take a custom resource for healthy unless one of these two says otherwise."""
    progress, stalled, reconciling = decision.progress, None, None
    if progress.phase is Phase.FAILED:
        stalled = progressing | {"status": "True"}
    elif obstacle and obstacle.severity is Severity.BLOCKING and not progress.complete:
        stalled = _condition("True", obstacle.reason, obstacle.message)
    elif progress.phase is Phase.HOLDING:
        reconciling = progressing | {"status": "True"}
    elif not progress.complete:
        message = obstacle.message if obstacle else "Not every pod is up to date and available."
        reconciling = _condition("True", "Incomplete", message)
    return {"Reconciling": reconciling, "Stalled": stalled}


def _condition(status: str, reason: str, message: str) -> Json:
    return {"status": status, "reason": reason, "message": message[:_LONGEST_MESSAGE]}


def _with_times(old: Json, new: Json, now: float) -> Json:
    same_status = old.get("status") == new["status"]
    same_reason = same_status and old.get("reason") == new["reason"]
    # Another controller's wording for Available is not worth a write.
    if same_reason and (new["type"] == "Available" or new.items() <= old.items()):
        return old
    timestamp = format_time(now)
    transition = (same_status and old.get("lastTransitionTime")) or timestamp
    return {"lastUpdateTime": timestamp, "lastTransitionTime": transition, **new}
