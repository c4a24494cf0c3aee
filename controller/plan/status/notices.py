"""The notifications that a status write calls for.

Each is a difference between the stored status and the new one, and is sent once that is stored. The write
is guarded, so only one instance can make it, and only once.
"""

from collections.abc import Iterator
from typing import Any

import xxhash

from controller.model.actions import Obstacle, Phase
from controller.model.conditions import FINISHED, HELD, PAUSED, RESUMED, TIMED_OUT
from controller.model.meta import format_time
from controller.model.notice import Milestone, Notice
from controller.model.release import LONGEST_CAUSE, PAST_THE_DEADLINE, Outcome, Release, Result, cut
from controller.model.replica_set import ReplicaSet
from controller.model.text import listed
from controller.plan.config.notes import changed_since
from controller.plan.identity import revisions
from controller.plan.identity.context import RolloutContext
from controller.plan.intent import Awaited
from controller.plan.policy.decision import Decision
from controller.plan.policy.ending import explain_stop
from controller.plan.policy.progress import is_new_to_status
from controller.plan.status.conditions import describe_hold

_MOST_IMAGES = 10


def announced_hold(context: RolloutContext, decision: Decision) -> str | None:
    """For the record. Scaling, a lost pod or a pause interrupts a hold, which is then not announced again."""
    if context.release.outcome:
        return None
    earlier = context.reported.announced_hold if context.reported else None
    return (context.deployment.policy.notify and _manual_hold(context, decision)) or earlier


def notices(
    context: RolloutContext, decision: Decision, release: Release, obstacle: Obstacle | None
) -> tuple[Notice, ...]:
    """`release` is the record that is about to be written."""
    deployment = context.deployment
    if not deployment.policy.notify or deployment.metadata.deleting:
        return ()
    is_new = is_new_to_status(context)
    if is_new and _began_elsewhere(context):
        return ()
    found = list(_of_predecessor(context))
    reported, progress = context.reported, decision.progress
    # The stored reason says nothing about a release that began after it.
    before = None if is_new else deployment.reason_of("Progressing")

    if release.begun and not context.stopped and (is_new or (reported and not reported.begun)):
        found.append(_started(context))
    if progress.phase is Phase.FAILED and release.result is not Result.SUCCEEDED:
        was_failed = before == TIMED_OUT or (reported and reported.verdict)
        if not was_failed or (reported and reported.result != release.result):
            found.append(_failed(context, decision, obstacle))
    elif release.result is Result.SUCCEEDED or (progress.complete and deployment.replicas):
        was_under_way = not reported.outcome if reported else before not in (None, PAUSED, RESUMED)
        if is_new or (was_under_way and before != FINISHED):
            found.append(_succeeded(context, context.current, release))
    elif progress.phase is Phase.HOLDING and (hold := _manual_hold(context, decision)):
        was_held = before == HELD and (not reported or reported.position == release.position)
        if not was_held and hold != (reported and reported.announced_hold):
            found.append(_waiting(context, decision))
    return tuple(found)


def _began_elsewhere(context: RolloutContext) -> bool:
    """It is new only to the status: after a restore, a change of kind, or an edit undone during a pause."""
    stored, current = context.stored.on_deployment, context.current
    if stored and stored.begun:
        return False
    created = context.deployment.metadata.creation_timestamp or ""
    is_adopted = current is not None and (current.metadata.creation_timestamp or created) < created
    is_resumed = stored is not None and stored.attempt > context.release.attempt
    return is_adopted or is_resumed or context.release.outcome is not None


def _manual_hold(context: RolloutContext, decision: Decision) -> str | None:
    match decision.intent.awaits:
        case Awaited.PROMOTION:
            return f"step {context.release.steps_done + 1}"
        case Awaited.PARTITION:
            return f"partition {context.deployment.policy.partition}"
    return None


def _of_predecessor(context: RolloutContext) -> Iterator[Notice]:
    """The next template can come between the end of a release and the status that would have told of it."""
    stored = context.stored.on_deployment
    if not stored or stored.outcome or not stored.begun or stored.attempt >= context.release.attempt:
        return
    for rs, release in context.stored.on_replica_sets.items():
        if release.attempt != stored.attempt or not (outcome := release.outcome):
            continue
        if release.stopped:
            message = ": ".join(filter(None, (outcome.summary, outcome.detail)))
            yield _notice(context, rs, release, Milestone.FAILED, message, **_cause(outcome))
        elif outcome.result is Result.SUCCEEDED:
            yield _succeeded(context, rs, release)


def _started(context: RolloutContext) -> Notice:
    release = context.release
    message = "is tried again" if release.retries else "is rolling out"
    if context.baseline:
        message += f", in place of revision {context.baseline.revision}"
        if changed := changed_since(context, context.baseline):
            message += f", with a change of {', '.join(changed)}"
    by = release.commands[0].by if release.commands else None
    commands = (_command(context, "status"),)
    return _notice(context, context.current, release, Milestone.STARTED, message, by=by, commands=commands)


def _waiting(context: RolloutContext, decision: Decision) -> Notice:
    intent = decision.intent
    message = f"is held: {describe_hold(context, intent)}".replace("`rollwright promote`", "it is promoted")
    if undecided := intent.gates.undecided:
        message += f"; promoting it now overrides the undecided {listed('gate', undecided)}"
    return _notice(
        context,
        context.current,
        context.release,
        Milestone.WAITING,
        message,
        step=context.release.steps_done + 1 if intent.step else None,
        steps=len(context.steps) if intent.step else None,
        commands=tuple(
            _steering(context, verb) for verb in ("promote" if intent.step else "promote --full", "abort")
        ),
    )


def _succeeded(context: RolloutContext, rs: ReplicaSet | None, release: Release) -> Notice:
    return _notice(context, rs, release, Milestone.SUCCEEDED, "has rolled out")


def _failed(context: RolloutContext, decision: Decision, obstacle: Obstacle | None) -> Notice:
    release = context.release
    if release.verdict:
        message, cause = explain_stop(context, release), _cause(release.verdict)
    else:  # The record lacks it, since the ReplicaSet cannot be created or written.
        summary = (decision.progress.failure and decision.progress.failure.summary) or PAST_THE_DEADLINE
        detail = cut(obstacle.message, LONGEST_CAUSE) if obstacle else None
        message = ": ".join(filter(None, (summary, detail)))
        cause = {"reason": obstacle.reason if obstacle else TIMED_OUT, "cause": detail or summary}

    commands = [_command(context, "status")]
    can_steer = context.release_is_recorded
    if context.baseline:
        may_abort = can_steer and not context.rolled_back
        commands.append(_steering(context, "abort") if may_abort else _command(context, "undo"))
    if can_steer:
        commands.append(_steering(context, "retry"))
    return _notice(
        context, context.current, release, Milestone.FAILED, message, commands=tuple(commands), **cause
    )


def _cause(outcome: Outcome) -> dict[str, Any]:
    is_abort = outcome.result is Result.ABORTED
    reason = "Aborted" if is_abort else outcome.reason or TIMED_OUT
    return {
        "reason": reason,
        "cause": outcome.cause,
        "gate": outcome.gate,
        "by": outcome.by if is_abort else None,
    }


def _command(context: RolloutContext, verb: str) -> str:
    """With the kind, since a Deployment of each kind can have this name."""
    namespace, _, reference = str(context.deployment.key).partition("/")
    return f"rollwright {verb} {reference} -n {namespace}"


def _steering(context: RolloutContext, verb: str) -> str:
    """With the revision, so that a command from an old message cannot steer a later release."""
    return f"{_command(context, verb)} --revision {revisions.of_declared(context)}"


def _notice(
    context: RolloutContext,
    rs: ReplicaSet | None,
    release: Release,
    event: Milestone,
    message: str,
    **details: Any,
) -> Notice:
    deployment = context.deployment
    namespace, revision = (
        deployment.metadata.namespace,
        (rs and rs.revision) or revisions.of_declared(context),
    )
    containers = rs.template.decode()["spec"]["containers"][:_MOST_IMAGES] if rs else []
    # A version of the Deployment is replaced by one write only.
    identity = f"{deployment.metadata.uid} {deployment.metadata.resource_version} {release.attempt} {event}"
    verb = "is waiting for you" if event is Milestone.WAITING else event
    return Notice(
        receivers=deployment.policy.notify,
        id=xxhash.xxh3_64_hexdigest(identity.encode()),
        event=event,
        time=format_time(context.now),
        api_version=deployment.resource.api_version,
        namespace=namespace,
        name=deployment.name,
        revision=revision,
        attempt=release.attempt,
        images=tuple(cut(each.get("image", ""), LONGEST_CAUSE) for each in containers),
        title=f"{namespace}/{deployment.name}: revision {revision} {verb}",
        message=f"Revision {revision}{':' if event is Milestone.FAILED else ''} {message}",
        **details,
    )
