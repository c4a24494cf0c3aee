"""What `promote`, `abort` and `retry` write, and when they refuse."""

from controller.model import conditions, release_codec
from controller.model.actions import Phase
from controller.model.release import Command, Result, Verb
from controller.model.writes import Patch
from controller.plan.identity.context import RolloutContext
from controller.plan.identity.patches import patch_of
from controller.plan.policy.decision import decide

_VERDICTS = {conditions.TIMED_OUT: Phase.FAILED, conditions.HELD: Phase.HOLDING}


def give(
    context: RolloutContext, verb: Verb, by: str | None = None, reason: str | None = None
) -> Patch | str:
    """The write that leaves the command for the controller, or the reason why it is refused."""
    current = context.current
    if current is None or not context.release_is_recorded:
        return "the rollout of its template has not begun"
    if refusal := _refusal(context, verb):
        return refusal
    patch = patch_of(current)
    release_codec.write_command(patch, current, Command(verb, context.release.steps_done, by, reason))
    return patch


def is_fully_out(context: RolloutContext) -> bool:
    """Whether nothing is left to promote: the declared template is stable, or has every pod for good."""
    current = context.current
    if current is None or is_stopped(context):
        return False
    return current is context.stable or (context.rolled_out and not decide(context).intent.splits)


def is_stopped(context: RolloutContext) -> bool:
    """It is stopped, or will be once a controller carries out the command."""
    return context.stopped or context.abort_is_waiting


def how_it_stopped(context: RolloutContext) -> str:
    return "has failed" if context.release.result is Result.FAILED else "was aborted"


def is_carried_out(context: RolloutContext) -> bool:
    """No command is waiting, and the status no longer gives the verdict from before it."""
    reported = _VERDICTS.get((context.deployment.condition("Progressing") or {}).get("reason", ""))
    phase = decide(context).progress.phase
    return context.command is None and reported == (phase if phase in _VERDICTS.values() else None)


def _refusal(context: RolloutContext, verb: Verb) -> str | None:
    deployment, (intent, progress) = context.deployment, decide(context)
    stopped = is_stopped(context)
    if verb is Verb.RETRY:
        failed = stopped or progress.phase is Phase.FAILED
        return None if failed else "its rollout has neither failed nor been aborted"
    if context.stable is None and not stopped:
        return "it has no stable revision yet, because no rollout has finished"
    if context.baseline is None and not stopped:
        way_back = "; use `undo` to go back to an earlier revision" if verb is Verb.ABORT else ""
        return f"it has no rollout in progress{way_back}"
    if verb is Verb.ABORT:
        return None
    if stopped:
        return f"its rollout {how_it_stopped(context)}; use `retry` to start it again"
    overrides = verb is Verb.PROMOTE_FULLY and context.policy_is_unknown
    if deployment.policy.problem and not overrides:
        return deployment.policy.problem
    if deployment.paused:
        return "it is paused; use `resume` first"
    if overrides or intent.step or (verb is Verb.PROMOTE_FULLY and intent.kept):
        return None
    if intent.kept:
        return "it is held by a partition, not by a step; lower the partition, or use --full"
    return "no step or partition is holding its rollout"
