"""Moving a rollout through its steps, and back to the stable revision. See docs/guides/canary.md."""

from dataclasses import replace

from controller.model import names
from controller.model.actions import Action, Event, Phase, Reason
from controller.model.release import AT_DEADLINE, ON_REQUEST, Order, RolloutRecord, Verb
from controller.model.replica_set import ReplicaSet
from controller.plan.context import RolloutContext
from controller.plan.patches import actions_for, patch_of, rely_on_labels
from controller.plan.policy import progress


def keep_record(context: RolloutContext, current: ReplicaSet, now: float) -> list[Action]:
    """Only the record is written. The next plan reads it back, and moves the pods."""
    if context.order:
        return _obey(context, current, context.order)
    if context.split is None or context.aborted:
        return []
    if is_due_for_rollback(context, now):
        return _abort(context, current, AT_DEADLINE)
    return _keep_time(context, current, now)


def is_due_for_rollback(context: RolloutContext, now: float) -> bool:
    deployment = context.deployment
    return (
        deployment.policy.auto_rollback
        and context.split is not None
        and not deployment.paused
        and progress.assess(context, None, now).phase is Phase.FAILED
    )


def _keep_time(context: RolloutContext, current: ReplicaSet, now: float) -> list[Action]:
    deployment, record, split = context.deployment, context.record, context.split
    step = f"step {record.steps_done + 1} of {len(deployment.policy.steps)}"
    if record.held_since is None:
        if split and split.step and context.holding:
            return _write(current, replace(record, held_since=now), Reason.HOLD, f"hold at {step}")
        return []
    # Scaling down leaves the clock running: no pod that the step needs is missing.
    if (
        not (split and split.step and current.available >= split.new)
        or deployment.paused
        or not deployment.replicas
    ):
        summary = f"reset the clock of step {record.steps_done + 1}"
        return _write(current, replace(record, held_since=None), Reason.HOLD, summary)
    ends_at = context.hold_ends_at
    if ends_at is None or now < ends_at or not context.holding:
        return []
    event = Event("RolloutStepFinished", f"Revision {current.revision} has finished {step}")
    return _write(current, _next_step(record), Reason.STEP, f"finish {step}", event)


def _obey(context: RolloutContext, current: ReplicaSet, order: Order) -> list[Action]:
    record, split, revision = context.record, context.split, f"revision {current.revision}"
    if order.verb is Verb.RETRY:
        event = Event("RolloutRetried", f"Trying {revision} again from the start")
        afresh = RolloutRecord(retries=record.retries + 1)
        return _write(current, afresh, Reason.RETRY, f"retry {revision}", event)
    if split and not context.aborted:
        if order.verb is Verb.ABORT:
            return _abort(context, current, ON_REQUEST)
        if order.verb is Verb.PROMOTE_FULLY:
            event = Event("RolloutPromoted", f"Promoted {revision} to every pod")
            promoted = replace(record, fully_promoted=True, held_since=None)
            return _write(current, promoted, Reason.PROMOTE, f"promote {revision} fully", event)
        if split.step and order.steps_done == record.steps_done:
            what = f"{revision} past step {record.steps_done + 1}"
            event = Event("RolloutPromoted", f"Promoted {what}")
            return _write(current, _next_step(record), Reason.PROMOTE, f"promote {what}", event)
    return _write(current, record, Reason.NOTE, f"drop the outdated order to {order.verb}")


def _abort(context: RolloutContext, current: ReplicaSet, cause: str) -> list[Action]:
    record = replace(context.record, aborted=cause, held_since=None)
    reason = "RolloutAborted" if cause == ON_REQUEST else "RolledBackAutomatically"
    event = Event(
        reason, f"Revision {current.revision}: {progress.describe_abort(context, cause)}", warning=True
    )
    return _write(current, record, Reason.ABORT, f"abort revision {current.revision} {cause}", event)


def _next_step(record: RolloutRecord) -> RolloutRecord:
    return replace(record, steps_done=record.steps_done + 1, held_since=None)


def _write(
    current: ReplicaSet, record: RolloutRecord, reason: Reason, summary: str, *events: Event
) -> list[Action]:
    patch = patch_of(current)
    patch.label({**record.labels(current.claimed_revision), names.ORDER: None})
    rely_on_labels(patch, *names.ROLLOUT_RECORDS, names.ISSUED_REVISION)
    return actions_for(current, patch, reason, summary, *events)
