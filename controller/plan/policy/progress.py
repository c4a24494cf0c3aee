"""How far a release has come, and whether it has failed.

Progress is a new best: the ReplicaSet exists, or more of its pods are ready or available than ever
before, or fewer pods of an earlier canary are left. A pod that flaps, or an old pod that recovers, is
no progress. The deadline counts from the `lastUpdateTime` of the Progressing condition, as the built-in
controller's does.
"""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

from controller.model.actions import Phase
from controller.model.conditions import (
    FINISHED,
    HELD,
    PAUSED,
    POLICY_PROBLEMS,
    RESUMED,
    TIMED_OUT,
    TRAFFIC_PROBLEMS,
)
from controller.model.deployment import Deployment
from controller.model.meta import parse_time
from controller.model.release import Best, Outcome
from controller.model.resources import Json
from controller.model.timestamp import Timestamp
from controller.plan.identity.context import RolloutContext
from controller.plan.intent import Intent
from controller.plan.policy import causes, fail_fast

_DRAINS_IN_A_ROW = 3  # the most that a release waits for with no pod starting


@dataclass(frozen=True, slots=True)
class Progress:
    phase: Phase
    complete: bool  # stricter than the phase, which stays complete through scaling and the loss of pods
    best: Best | None
    since: float  # the last progress
    deadline_at: float | None = None  # set while the deadline runs
    just_resumed: bool = False
    failure: Outcome | None = None  # one that is yet to be stored, or to be answered with a rollback
    must_roll_back: bool = False
    full_since: Timestamp | None = None  # when the probation of `failFast` began


def assess(context: RolloutContext, intent: Intent) -> Progress:
    full_since = fail_fast.full_since(context)
    progress = _assess(context, intent, full_since)
    return progress if full_since is None else replace(progress, full_since=full_since)


def _assess(context: RolloutContext, intent: Intent, probation: Timestamp | None) -> Progress:
    deployment, now = context.deployment, context.now
    stored = deployment.condition("Progressing") or {}
    since = parse_time(stored.get("lastUpdateTime")) or now
    best, is_new, advanced = _compare_with_status(context, intent, since)
    # The stored reason says nothing about a release that began after it.
    reason = None if is_new else stored.get("reason")
    if context.stopped:
        return _failed(context, intent, best, since, context.release.outcome)

    if intent.gates.failure:
        return Progress(Phase.FAILED, False, best, since, failure=intent.gates.failure, must_roll_back=True)

    complete = _is_complete(context, intent)
    advanced = advanced or _policy_was_mended(deployment, intent)
    if not complete and (failure := _fast_failure(context)):
        return _failed(context, intent, best, since, failure)
    timed_out = reason == TIMED_OUT and not advanced
    if deployment.paused and (complete or not timed_out):
        return Progress(Phase.PAUSED, complete, best, since if reason == PAUSED else now)
    if complete or (reason == FINISHED and _is_only_scaling(context)):
        return Progress(Phase.COMPLETE, complete, best, since if reason == FINISHED else now)

    if is_new or advanced or reason in (FINISHED, PAUSED):
        since = now
    if intent.awaits:
        return Progress(Phase.HOLDING, False, best, since)
    if reason == HELD:
        since = min(now, since + _time_not_counted(context, stored))
    deadline_at = deadline_from(
        deployment, max(since, probation + fail_fast.PROBATION) if probation else since
    )
    if timed_out or (deadline_at is not None and now >= deadline_at):
        failure = context.release.failure or Outcome.failed(now, causes.of_failure(context), fail_fast=False)
        return _failed(context, intent, best, since, failure)
    just_resumed = reason in (PAUSED, RESUMED) and not advanced
    return Progress(Phase.PROGRESSING, False, best, since, deadline_at, just_resumed)


def _fast_failure(context: RolloutContext) -> Outcome | None:
    """Unlike a missed deadline, it is not undone by a pod that gets ready."""
    if fault := fail_fast.find_fault(context):
        return Outcome.failed(context.now, fault, fail_fast=True)
    known = context.release.failure
    return known if known and known.fail_fast else None


def _failed(
    context: RolloutContext, intent: Intent, best: Best | None, since: float, failure: Outcome | None
) -> Progress:
    may_return = intent.stable is not None and not intent.frozen and not context.rolled_back
    rolls_back = context.deployment.policy.auto_rollback and may_return
    # The stable revision has no release to fail, although scaling it can pass the deadline.
    is_news = failure != context.release.verdict and context.current is not context.stable
    to_store = failure if rolls_back or is_news else None
    return Progress(Phase.FAILED, False, best, since, failure=to_store, must_roll_back=rolls_back)


def lost_a_pod_while_held(context: RolloutContext) -> bool:
    current, best = context.current, context.reported and context.reported.best
    was_held = context.deployment.reason_of("Progressing") == HELD
    return bool(was_held and current and best and current.available < current.size <= best.available)


def deadline_from(deployment: Deployment, since: float) -> float | None:
    if deployment.deadline is None:
        return None
    drains = _DRAINS_IN_A_ROW * traffic.drain_seconds if (traffic := deployment.policy.traffic) else 0
    # Stored times are cut to whole seconds, so one is added to be sure that the deadline has passed.
    return int(since) + deployment.deadline + 1 + drains


def _is_complete(context: RolloutContext, intent: Intent) -> bool:
    """A step can hold with every pod replaced, and so may a policy that cannot be read."""
    if not context.rolled_out or fail_fast.is_on_probation(context):
        return False
    if intent.stable is None:
        return True
    steps_left = (intent.step or context.deployment.policy.problem) and context.deployment.replicas
    return not steps_left and not context.abort_is_waiting


def _is_only_scaling(context: RolloutContext) -> bool:
    """Once a template has fully run, losing pods or scaling up is no rollout, and has no deadline."""
    current = context.current
    return current is not None and current is context.stable and all(rs.drained for rs in context.old)


def _policy_was_mended(deployment: Deployment, intent: Intent) -> bool:
    """Time lost to a mistake in the policy, or to its Service or route, is not held against the template."""
    reason = deployment.reason_of("ReplicaFailure")
    if reason in TRAFFIC_PROBLEMS:
        return intent.obstacle is None and intent.traffic.record is not None
    return reason in POLICY_PROBLEMS and not deployment.policy.problem


def _time_not_counted(context: RolloutContext, hold: Json) -> float:
    """The deadline starts again after a hold, unless a new pod failed during a short one.

    Then it only skips the time of that hold. Otherwise a pod that crashes every few minutes would
    never finish its step, and never fail either. A pod that was evicted has not failed.
    """
    current, deadline = context.current, context.deployment.deadline
    began = parse_time(hold.get("lastTransitionTime")) or 0
    if not (current and deadline and context.now - began < deadline and lost_a_pod_while_held(context)):
        return math.inf
    pods = current.own_pods(context.answers.pods)
    has_failed = any(pod.live and not pod.ready and pod.created < began for pod in pods)
    return context.now - began if has_failed else math.inf


class _Comparison(NamedTuple):
    best: Best | None
    is_new: bool  # the stored status is about another release
    advanced: bool


def _compare_with_status(context: RolloutContext, intent: Intent, since: float) -> _Comparison:
    current, reported, present = context.current, context.reported, None
    if current:
        # Stable pods replace most of an earlier canary's, so the new ReplicaSet does not show that work.
        leftovers = sum(rs.size for rs in context.old if rs is not intent.stable) if intent.kept else 0
        present = Best(min(current.status.ready_replicas, current.size), current.available, leftovers)
    if reported is None:
        return _Comparison(present, not _is_reported_without_record(context, since), _gained_pods(context))
    if current is None or present is None or (earlier := reported.best) is None:
        return _Comparison(present, False, present is not None)

    # A best above the size is out of reach, and would hide the progress of growing again.
    ready = min(current.size, max(earlier.ready, present.ready))
    available = min(current.size, max(earlier.available, present.available))
    advanced = (
        ready > earlier.ready
        or available > earlier.available
        or present.leftovers < earlier.leftovers
        # While a raised partition moves pods back, giving up a new pod is the progress.
        or (intent.kept > 0 and available < earlier.available)
    )
    return _Comparison(Best(ready, available, present.leftovers), False, advanced)


def is_new_to_status(context: RolloutContext) -> bool:
    """Whether the stored status is about an earlier release, or there is none."""
    deployment, stored, release = context.deployment, context.stored.on_deployment, context.release
    if context.reported:
        return False
    if stored is None:
        has_its_revision = context.current is not None and context.current.revision == deployment.revision
        if deployment.observed or (has_its_revision and deployment.condition("Progressing") is None):
            return False
    elif stored.stopped and release.stopped and stored.started == release.started:
        return False  # The stop was read from the message, which lacks the attempt.
    since = parse_time((deployment.condition("Progressing") or {}).get("lastUpdateTime")) or context.now
    return not _is_reported_without_record(context, since)


def _is_reported_without_record(context: RolloutContext, since: float) -> bool:
    """Whether Progressing is about this release, although the Deployment has no record of it.

    The built-in controller writes none, and `kubectl replace` and an older CRD drop ours.
    """
    deployment, release, reported = context.deployment, context.release, context.stored.on_deployment
    is_ours = reported and (reported.template == release.template or not reported.begun)
    if is_ours or deployment.condition("Progressing") is None:
        return False
    if reported is None and context.release_is_recorded and int(release.started or 0) <= since:
        return True
    has_its_revision = context.current is not None and context.current.revision == deployment.revision
    # A change of configuration raises no generation, so that says nothing about which release was reported.
    is_observed = deployment.observed and not (reported and context.config)
    return not release.retries and (is_observed or has_its_revision)


def _gained_pods(context: RolloutContext) -> bool:
    """With no best counts to go by, compare with the counts in the status."""
    status = context.deployment.status
    ready = sum(rs.status.ready_replicas for rs in context.owned)
    available = sum(rs.status.available_replicas for rs in context.owned)
    return bool(context.current and context.current.status.ready_replicas) and (
        ready > (status.get("readyReplicas") or 0) or available > (status.get("availableReplicas") or 0)
    )
