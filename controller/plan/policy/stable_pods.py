"""When a split must not wait for stable pods that cannot start, and when it must keep extra ones."""

from controller.model.meta import parse_time
from controller.plan.identity.context import RolloutContext
from controller.plan.intent import Intent
from controller.plan.policy.causes import any_crash_loop, newest_ready
from controller.plan.policy.fail_fast import GRACE

_LONGEST_START = 300.0


def are_awaited(context: RolloutContext, intent: Intent) -> bool:
    """The new pods work, and only stable pods are missing for the split or for the minimum."""
    stable, current = intent.stable, context.current
    if not (stable and current and intent.splits) or intent.frozen or intent.rolls_back:
        return False
    has_enough = sum(rs.available for rs in context.owned) >= context.deployment.min_available
    is_settled = has_enough and intent.is_reached(context.owned, current)
    waits_for_them = 0 < intent.new <= current.available or leftovers_have_requests(context)
    return waits_for_them and stable.available < stable.size and not is_settled


def leftovers_have_requests(context: RolloutContext) -> bool:
    """A replaced canary keeps its requests, and so its pods, until others can take them."""
    routing, leftovers = context.routing, set(context.active) - {context.baseline, context.current}
    if not (routing and context.deployment.policy.steers_requests):
        return False
    return any(routing.load(rs.hash_label or "") for rs in leftovers)


def failed_to_relieve_leftovers(context: RolloutContext) -> bool:
    """They did not start to relieve a replaced canary, so the new pods get the room until that is gone."""
    return bool(context.reported and context.reported.stable_stuck) and leftovers_have_requests(context)


def may_be_standing_in(context: RolloutContext, intent: Intent) -> bool:
    """Too few pods were available at some time in this release, and there are extra stable pods."""
    stable, current = intent.stable, context.current
    if not (stable and current and intent.splits and current.available and stable.size > intent.kept):
        return False
    available = context.deployment.condition("Available") or {}
    changed = parse_time(available.get("lastTransitionTime")) or 0.0
    return not intent.frozen and not intent.rolls_back and changed > (context.release.started or 0)


def must_stay(context: RolloutContext, intent: Intent) -> bool:
    """Extra stable pods stay while a new pod is in a crash loop.

    Otherwise pods would move back and forth with each crash, and no pod would reach a second restart.
    """
    if not (context.current and may_be_standing_in(context, intent)):
        return False
    return any_crash_loop(context.current.own_pods(context.answers.pods), context.now)


def are_stuck(context: RolloutContext, intent: Intent) -> bool:
    return (intent.splits and failed_to_relieve_leftovers(context)) or do_not_start(context, intent)


def do_not_start(context: RolloutContext, intent: Intent) -> bool:
    """A stable pod has a trouble, or takes far longer than the new ones did, and no later one has started."""
    stable, current, pods = intent.stable, context.current, context.answers.pods
    if not (stable and current and are_awaited(context, intent)):
        return False
    if stable.failure:
        return "exceeded quota" not in stable.failure.message  # A quota refuses new pods as well.
    if pods is None:
        return bool(context.reported and context.reported.stable_stuck)
    new, old = current.own_pods(pods), stable.own_pods(pods)
    start = min([_LONGEST_START, *(pod.since - pod.created for pod in new if pod.ready)])
    newest_old, newest_new = newest_ready(old), newest_ready(new)
    return any(
        context.now - pod.since >= GRACE + (0 if pod.trouble(context.now) else 2 * start)
        and pod.created > newest_old
        # In a full cluster, a new pod would find no node either.
        and (pod.scheduled or pod.created <= newest_new)
        for pod in old
        if pod.live and not pod.ready
    )
