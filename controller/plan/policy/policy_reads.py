"""When the cached RolloutPolicies are not good enough, and the server is asked."""

from controller.model import conditions
from controller.model.release import Verb
from controller.plan.identity.context import RolloutContext


def is_needed(context: RolloutContext) -> bool:
    """Their watch may lag, as when one `kubectl apply` brings a policy and a template."""
    declared = context.snapshot.deployment
    if context.answers.policies or declared.has_own_policy or context.baseline is None:
        return False
    if context.command and context.command.verb is Verb.RETRY:
        return True
    if context.stopped:
        return False
    was_paused = declared.reason_of("Progressing") == conditions.PAUSED
    # After a read that failed, the empty ReplicaSet may be stored without the status that says so.
    is_untold = context.reported is None and not (context.current and context.current.size)
    begins = (was_paused or is_untold or not context.release_is_recorded) and not declared.paused
    # Once a read has failed, only another ends the hold. The cache was never confirmed for this release.
    was_held = declared.reason_of("ReplicaFailure") == conditions.POLICIES_UNREADABLE
    return begins or was_held or context.policy_is_unknown or not context.snapshot.policies.is_current
