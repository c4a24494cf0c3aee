"""When a decision needs the pods. They are not watched or cached, so each pass that needs them lists them."""

from controller.model.actions import Proposals, ReadPods
from controller.plan.identity.context import RolloutContext
from controller.plan.policy import fail_fast, stable_pods
from controller.plan.policy.decision import Decision
from controller.plan.policy.progress import lost_a_pod_while_held

# Seconds between two reads. A pod that becomes unready changes its ReplicaSet, which starts a pass too.
_OFTEN, _SELDOM = 3.0, 15.0


def read_if_needed(context: RolloutContext, decision: Decision) -> Proposals:
    answers, current = context.answers, context.current
    ends = decision.progress.failure or context.abort_is_waiting
    needs_a_cause = ends and current and current.available < current.size and not context.stopped
    if answers.pods is None and not answers.pods_obstacle:
        if needs_a_cause or lost_a_pod_while_held(context) or interval(context, decision):
            yield ReadPods()
    elif answers.pods_obstacle and fail_fast.applies(context):
        yield answers.pods_obstacle


def interval(context: RolloutContext, decision: Decision) -> float | None:
    """How soon to read them again, if a decision waits for something that only pods show."""
    if fail_fast.is_judging(context) or (fail_fast.applies(context) and context.rolled_out):
        return _SELDOM if decision.intent.awaits else _OFTEN
    questions = (stable_pods.are_awaited, stable_pods.may_be_standing_in)
    return _SELDOM if any(is_open(context, decision.intent) for is_open in questions) else None
