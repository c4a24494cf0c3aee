"""Moving a release on: commands, the clock of each step, and the outcome.

Only the record is written here. The next plan reads it back, and then moves the pods.
"""

from msgspec.structs import replace

from controller.model import release_codec
from controller.model.actions import Action, Event, Reason
from controller.model.release import (
    ABORTED_ON_REQUEST,
    PAST_THE_DEADLINE,
    Command,
    Release,
    Result,
    Timestamp,
    Verb,
)
from controller.model.replica_set import ReplicaSet
from controller.plan.identity import labels
from controller.plan.identity.context import RolloutContext
from controller.plan.identity.patches import actions_for, patch_of
from controller.plan.intent import Intent
from controller.plan.policy.decision import Decision


def advance(context: RolloutContext, current: ReplicaSet, decision: Decision) -> list[Action]:
    intent, progress = decision
    if context.command:
        return _carry_out(context, current, intent, context.command)
    if progress.complete and context.deployment.replicas and current is not context.stable:
        return _succeed(context, current)
    if progress.must_roll_back:
        return _stop(context, current, Result.FAILED, PAST_THE_DEADLINE)
    return _keep_time(context, current, intent)


def describe_stop(context: RolloutContext, release: Release) -> str:
    assert release.outcome
    cause = release.outcome.cause or release.outcome.result
    return f"{cause}, so pods return to revision {context.baseline.revision}" if context.baseline else cause


def _carry_out(
    context: RolloutContext, current: ReplicaSet, intent: Intent, command: Command
) -> list[Action]:
    release, revision = context.release, f"revision {current.revision}"
    match command.verb:
        case Verb.RETRY:
            event = Event("RolloutRetried", f"Trying {revision} again from the start")
            retried = release.retried(context.now)
            return _write(context, current, retried, Reason.RETRY, f"retry {revision}", event)
        case Verb.ABORT if not intent.rolls_back and (context.baseline or not context.stable):
            return _stop(context, current, Result.ABORTED, ABORTED_ON_REQUEST)
        case Verb.PROMOTE_FULLY if not intent.rolls_back and context.baseline:
            event = Event("RolloutPromoted", f"Promoted {revision} to every pod")
            promoted = replace(release, fully_promoted=True, held_since=None)
            return _write(context, current, promoted, Reason.PROMOTE, f"promote {revision} fully", event)
        case Verb.PROMOTE if intent.step and command.steps_done == release.steps_done:
            what = f"{revision} past step {release.steps_done + 1}"
            event = Event("RolloutPromoted", f"Promoted {what}")
            return _write(context, current, release.at_next_step(), Reason.PROMOTE, f"promote {what}", event)
    return _write(context, current, release, Reason.NOTE, f"drop the outdated {command.verb} command")


def _keep_time(context: RolloutContext, current: ReplicaSet, intent: Intent) -> list[Action]:
    deployment, release = context.deployment, context.release
    step = f"step {release.steps_done + 1} of {len(deployment.policy.steps)}"
    if release.held_since is None:
        if not (intent.step and intent.awaits):
            return []
        started = replace(release, held_since=Timestamp(context.now))
        return _write(context, current, started, Reason.HOLD, f"hold at {step}")
    # Scaling down leaves the clock running, since no pod that the step needs is missing.
    if not intent.step or current.available < intent.new or intent.frozen or not deployment.replicas:
        summary = f"reset the clock of step {release.steps_done + 1}"
        return _write(context, current, replace(release, held_since=None), Reason.HOLD, summary)
    if intent.hold_ends_at is None or context.now < intent.hold_ends_at or not intent.awaits:
        return []
    event = Event("RolloutStepFinished", f"Revision {current.revision} has finished {step}")
    return _write(context, current, release.at_next_step(), Reason.STEP, f"finish {step}", event)


def _succeed(context: RolloutContext, current: ReplicaSet) -> list[Action]:
    """One write, which an abort that comes at the last moment still prevents."""
    patch = patch_of(current)
    labels.mark_stable(patch, context, current)
    succeeded = context.release.ended(Result.SUCCEEDED, context.now)
    release_codec.write_replica_set(patch, context.deployment, succeeded, current.claimed_revision)
    return actions_for(current, patch, Reason.MARK, f"mark ReplicaSet {current.name} as stable")


def _stop(context: RolloutContext, current: ReplicaSet, result: Result, cause: str) -> list[Action]:
    stopped = context.release.ended(result, context.now, cause)
    reason = "RolloutAborted" if result is Result.ABORTED else "RolledBackAutomatically"
    event = Event(reason, f"Revision {current.revision}: {describe_stop(context, stopped)}", warning=True)
    return _write(
        context, current, stopped, Reason.ABORT, f"stop revision {current.revision}: {cause}", event
    )


def _write(
    context: RolloutContext,
    current: ReplicaSet,
    release: Release,
    reason: Reason,
    summary: str,
    *events: Event,
) -> list[Action]:
    patch = patch_of(current)
    if reason is Reason.ABORT and current.stable_mark:
        # It was stable once. That mark would win, and lift the stop, if the stable ReplicaSet were deleted.
        patch.label(labels.FORMERLY_STABLE)
    release_codec.write_replica_set(patch, context.deployment, release, current.claimed_revision)
    return actions_for(current, patch, reason, summary, *events)
