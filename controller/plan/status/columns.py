"""A rollout's state and step in a word each, for `kubectl get rwd`."""

from controller.model.actions import Phase
from controller.model.resources import Json
from controller.plan.identity.context import RolloutContext
from controller.plan.policy.decision import Decision
from controller.plan.policy.progress import Progress


def columns(context: RolloutContext, decision: Decision) -> Json:
    intent, progress = decision
    state: str = Phase.COMPLETE if progress.complete else progress.phase
    if has_lost_pods(context, progress):
        state = "degraded"
    elif state is Phase.COMPLETE and not progress.complete:
        state = Phase.PROGRESSING
    step = f"{context.release.steps_done + 1}/{len(context.steps)}" if intent.step else "-"
    return {"state": str(state), "step": step}


def has_lost_pods(context: RolloutContext, progress: Progress) -> bool:
    """The rollout has finished, and has fewer available pods than it once had. Scaling up is no loss."""
    current, best = context.current, progress.best
    return bool(current and best and is_finished(context) and current.available < best.available)


def is_finished(context: RolloutContext) -> bool:
    current = context.current
    return current is not None and current is context.stable and not any(rs.size for rs in context.old)
