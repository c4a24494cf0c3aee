"""The Progressing condition, and the deadline that it keeps.

Progress is a new best for the rollout: its ReplicaSet exists, or more of its pods are ready or
available than ever before, or fewer pods of an earlier canary are left. A pod that flaps, or an old
pod that recovers, is none. An apps/v1 status has no field for that best, so it stands in the
condition's message.
"""

import math
import re
from dataclasses import dataclass, replace
from typing import NamedTuple

from controller.model.actions import Obstacle, Phase, Severity
from controller.model.meta import format_time, parse_time
from controller.model.release import AT_DEADLINE, ON_REQUEST
from controller.model.resources import Json
from controller.plan.context import RolloutContext
from controller.plan.identity import creation, revisions

FINISHED = "NewReplicaSetAvailable"
TIMED_OUT = "ProgressDeadlineExceeded"
PAUSED = "DeploymentPaused"
HELD = "RolloutHeld"
INVALID_POLICY = "InvalidRolloutPolicy"

_MESSAGE = re.compile(
    r"Revision (\d{1,19}) \((\S+)\)(?:, retry (\d{1,19}))?, begun (\S+)"
    r"(?:, at best (\d{1,10}) ready and (\d{1,10}) available)?"
    r"(?:, (\d{1,10}) of earlier canaries left)?: "
)


@dataclass(frozen=True, slots=True)
class Rollout:
    revision: int
    replica_set: str
    begun: float | None
    best: tuple[int, int] | None  # ready and available; None until the ReplicaSet exists
    retries: int = 0
    leftovers: int = 0  # under a partition, the pods that are neither stable nor new

    @staticmethod
    def read(condition: Json) -> "Rollout | None":
        match = _MESSAGE.match(condition.get("message") or "")
        if not match:
            return None
        best = (int(match[5]), int(match[6])) if match[5] else None
        retries, leftovers = int(match[3] or 0), int(match[7] or 0)
        return Rollout(int(match[1]), match[2], parse_time(match[4]), best, retries, leftovers)

    def message(self, detail: str) -> str:
        best = ", at best {} ready and {} available".format(*self.best) if self.best else ""
        begun = format_time(self.begun or 0)
        retry = f", retry {self.retries}" if self.retries else ""
        left = f", {self.leftovers} of earlier canaries left" if self.leftovers else ""
        return f"Revision {self.revision} ({self.replica_set}){retry}, begun {begun}{best}{left}: {detail}"


class Progress(NamedTuple):
    phase: Phase
    rollout: Rollout
    status: str
    reason: str
    message: str
    since: float  # the last progress, from which the deadline counts
    deadline_at: float | None = None


def assess(context: RolloutContext, obstacle: Obstacle | None, now: float) -> Progress:
    deployment = context.deployment
    stored = deployment.condition("Progressing") or {}
    reason = stored.get("reason")
    rollout, is_new, advanced = _follow(context, stored, now)
    since = parse_time(stored.get("lastUpdateTime")) or now

    def unchanged(phase: Phase) -> Progress:
        return Progress(phase, rollout, stored["status"], str(reason), stored.get("message", ""), since)

    if context.aborted:
        # The one reason that kubectl, Argo CD and Flux all take for a failure.
        detail = describe_abort(context, context.record.aborted)
        if obstacle and obstacle.severity is Severity.ROUTINE:  # No other condition tells of it.
            detail += f"; {obstacle.message}"
        message = rollout.message(f"{detail}; change the template, or run `rollwright retry`")
        return Progress(Phase.FAILED, rollout, "False", TIMED_OUT, message, since)
    if abort_without_record(context):
        return unchanged(Phase.FAILED)
    advanced = advanced or _policy_was_mended(context)
    timed_out = reason == TIMED_OUT and not is_new and not advanced
    if deployment.paused and not (timed_out and not context.complete):
        if reason == PAUSED and not is_new:
            return unchanged(Phase.PAUSED)
        return Progress(Phase.PAUSED, rollout, "Unknown", PAUSED, rollout.message("paused"), now)
    if reason == FINISHED and not is_new and (context.complete or (not obstacle and _has_finished(context))):
        return unchanged(Phase.COMPLETE)
    if context.complete:
        message = replace(rollout, best=None).message("rolled out")
        return Progress(Phase.COMPLETE, rollout, "True", FINISHED, message, now)

    if is_new or advanced or reason in (FINISHED, PAUSED):
        since = now
    if context.holding:
        return Progress(
            Phase.HOLDING, rollout, "Unknown", HELD, rollout.message(describe_hold(context)), since
        )
    if reason == HELD:
        since = min(now, since + _time_forgiven(context, rollout, stored, now))
    detail = obstacle.message if obstacle else "waiting for pods to become available"
    deadline_at = None if deployment.deadline is None else int(since) + deployment.deadline + 1
    if timed_out or (deadline_at is not None and now >= deadline_at):
        message = rollout.message(f"no progress within the deadline; {detail}")
        return Progress(Phase.FAILED, rollout, "False", TIMED_OUT, message, since)

    if obstacle and obstacle.reason == creation.CREATE_ERROR:
        status, reason = "False", creation.CREATE_ERROR
    elif not is_new and not advanced and reason in (PAUSED, "DeploymentResumed"):
        status, reason = "Unknown", "DeploymentResumed"
    else:
        status, reason = "True", _reason_under_way(context, stored)
    return Progress(Phase.PROGRESSING, rollout, status, reason, rollout.message(detail), since, deadline_at)


def describe_hold(context: RolloutContext) -> str:
    split, ends_at = context.split, context.hold_ends_at
    assert split
    deployment, stable = context.deployment, split.stable.revision
    pods = f"{split.new} of {deployment.replicas} pods are new, and revision {stable} stays stable"
    if split.step is None:
        return f"{pods} until the partition is lowered"
    step = f"step {context.record.steps_done + 1} of {len(deployment.policy.steps)}"
    until = "`rollwright promote`" if ends_at is None else format_time(math.ceil(ends_at))
    return f"at {step}, {pods} until {until}"


def describe_abort(context: RolloutContext, cause: str | None) -> str:
    assert context.split
    why = "aborted on request" if cause == ON_REQUEST else "no progress within the deadline"
    return f"{why}, so pods return to revision {context.split.stable.revision}"


def abort_without_record(context: RolloutContext) -> str | None:
    """Why the declared template was aborted, if the ReplicaSet that said so was deleted or edited.

    It is empty, so any clean-up may take it. That must not roll out a template that is known to be bad.
    """
    deployment = context.deployment
    if context.current or not context.split:
        return None
    stored = deployment.condition("Progressing") or {}
    last = Rollout.read(stored)
    if last is None or last.revision != revisions.highest(context):
        return None
    if not deployment.observed and last.replica_set != creation.name_for(deployment, deployment.template):
        return None  # The template may be another by now.
    causes = (ON_REQUEST, AT_DEADLINE)
    return next((cause for cause in causes if describe_abort(context, cause) in stored["message"]), None)


def _time_forgiven(context: RolloutContext, rollout: Rollout, hold: Json, now: float) -> float:
    """After a hold the deadline starts again, unless a canary pod broke off a short one.

    Then it goes on from where it stood, or a pod that crashes every few minutes would neither
    finish its step nor ever fail.
    """
    current, deadline = context.current, context.deployment.deadline
    held_for = now - (parse_time(hold.get("lastTransitionTime")) or 0)
    relapsed = current and rollout.best and current.available < current.size <= rollout.best[1]
    return held_for if relapsed and deadline and held_for < deadline else math.inf


def _policy_was_mended(context: RolloutContext) -> bool:
    """The time lost to a typing mistake is not held against the template."""
    failure = context.deployment.condition("ReplicaFailure") or {}
    return failure.get("reason") == INVALID_POLICY and not context.deployment.policy.problem


def _has_finished(context: RolloutContext) -> bool:
    """Once a template has fully run, losing pods or scaling up is no rollout, and has no deadline."""
    return (
        context.current is not None
        and context.current is context.stable
        and all(rs.drained for rs in context.old)
    )


def _reason_under_way(context: RolloutContext, stored: Json) -> str:
    current = context.current
    if current and current.metadata.generation == 1 and not current.status.replicas:
        return "NewReplicaSetCreated"
    return "FoundNewReplicaSet" if current and not stored else "ReplicaSetUpdated"


def _follow(context: RolloutContext, stored: Json, now: float) -> tuple[Rollout, bool, bool]:
    """The rollout as it stands; whether the condition is of another one; whether it has advanced."""
    deployment, current = context.deployment, context.current
    if current:
        best = (min(current.status.ready_replicas, current.size), current.available)
        present = Rollout(
            current.revision or 0, current.name, now, best, context.record.retries, _leftovers(context)
        )
    else:
        name = creation.name_for(deployment, deployment.template)
        present = Rollout(revisions.highest(context) + 1, name, now, None)

    earlier = Rollout.read(stored)
    if earlier is None:
        # Another controller's condition: it is of this rollout if that controller saw the template.
        same = bool(stored) and (present.revision == deployment.revision or deployment.observed)
        return present, not same, _gained_pods_since_status(context)
    if replace(earlier, begun=now, best=present.best, leftovers=present.leftovers) != present:
        return present, True, False
    if present.best is None or earlier.best is None or current is None:
        return replace(present, begun=earlier.begun), False, present.best is not None
    # A best above the size is out of reach, and would hide the progress of growing again.
    ready, available = (min(current.size, max(pair)) for pair in zip(earlier.best, present.best, strict=True))
    # While a raised partition moves pods back, giving up a new pod is the progress.
    moved_back = bool(context.split and context.split.kept) and available < earlier.best[1]
    replaced = present.leftovers < earlier.leftovers
    advanced = ready > earlier.best[0] or available > earlier.best[1] or moved_back or replaced
    return replace(present, begun=earlier.begun, best=(ready, available)), False, advanced


def _leftovers(context: RolloutContext) -> int:
    """Stable pods take the place of most of them, so the new ReplicaSet shows nothing of that work."""
    split = context.split
    return sum(rs.size for rs in context.old if rs is not split.stable) if split and split.kept else 0


def _gained_pods_since_status(context: RolloutContext) -> bool:
    """Pods go on starting while no controller is in charge, and another's condition keeps no best."""
    reported = context.deployment.status
    ready = sum(rs.status.ready_replicas for rs in context.owned)
    available = sum(rs.status.available_replicas for rs in context.owned)
    return bool(context.current and context.current.status.ready_replicas) and (
        ready > (reported.get("readyReplicas") or 0) or available > (reported.get("availableReplicas") or 0)
    )
