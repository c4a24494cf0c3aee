"""What `promote`, `abort` and `retry` write, and when they refuse."""

from controller.model import names
from controller.model.actions import Phase
from controller.model.release import Order, Verb
from controller.model.writes import Patch
from controller.plan.context import RolloutContext
from controller.plan.identity import revisions
from controller.plan.patches import patch_of, rely_on_labels
from controller.plan.policy import progress


def place(context: RolloutContext, verb: Verb, now: float) -> Patch | str:
    """The write that leaves the order for the controller, or the reason why there is none."""
    current = context.current
    if current is None or current.claimed_revision != revisions.highest(context):
        return "the rollout of its template has not begun"
    if objection := _objection(context, verb, now):
        return objection
    patch = patch_of(current)
    patch.label({names.ORDER: str(Order(verb, current.claimed_revision, context.record.steps_done))})
    # The clock may start or stop meanwhile; anything else would change what the order means.
    rely_on_labels(patch, *names.ROLLOUT_RECORDS - {names.HELD_SINCE}, names.ISSUED_REVISION, names.STABLE)
    return patch


def is_carried_out(context: RolloutContext, now: float) -> bool:
    """No order is waiting, and the status no longer gives the verdict from before it."""
    stored = (context.deployment.condition("Progressing") or {}).get("reason")
    due = progress.assess(context, None, now).reason
    verdicts = (progress.TIMED_OUT, progress.HELD)
    return context.order is None and (stored == due or (stored not in verdicts and due not in verdicts))


def _objection(context: RolloutContext, verb: Verb, now: float) -> str | None:
    deployment, split = context.deployment, context.split
    aborted = context.aborted or bool(context.order and context.order.verb is Verb.ABORT)
    if verb is Verb.RETRY:
        failed = aborted or progress.assess(context, None, now).phase is Phase.FAILED
        return None if failed else "its rollout has neither failed nor been aborted"
    if split is None:
        if context.stable is None:
            return "it has no stable revision yet: no rollout has finished"
        return "its template is the stable revision" + (
            "; use `undo` to go further back" * (verb is Verb.ABORT)
        )
    if verb is Verb.ABORT:
        return None
    if aborted:
        return "its rollout was aborted; use `retry` to start it again"
    if deployment.policy.problem:
        return deployment.policy.problem
    if deployment.paused:
        return "it is paused; use `resume` first"
    if split.step or (verb is Verb.PROMOTE_FULLY and split.kept):
        return None
    if split.kept:
        return "it is held by a partition, not by a step; lower the partition, or use --full"
    return "nothing is holding its rollout"
