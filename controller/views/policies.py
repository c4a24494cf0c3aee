"""The RolloutPolicies that a command goes by: those that the controller sees, or else what it recorded."""

from collections.abc import Sequence
from dataclasses import replace

from controller.kube.client import ApiClient
from controller.kube.errors import ApiError, NotFound
from controller.model import conditions
from controller.model.actions import Obstacle
from controller.model.deployment import Deployment
from controller.model.measurement import Verdict
from controller.model.meta import Metadata
from controller.model.policy import Policy
from controller.model.policy_forms import MAX_STEPS
from controller.model.resources import POLICIES
from controller.model.rollout_policy import EVERYTHING, Policies, RolloutPolicy
from controller.model.traffic import BlueGreen
from controller.plan.identity.context import RolloutContext
from controller.plan.intent import Awaited, GateReview, Intent

Listed = Sequence[RolloutPolicy] | None  # None if the user cannot read them


async def list_policies(api: ApiClient, namespace: str | None) -> Listed:
    """No failure stops a command. An abort must work whatever is wrong with policies."""
    try:
        return await api.list_as(RolloutPolicy.decode, POLICIES, namespace)
    except NotFound:
        return ()
    except ApiError:
        return None


async def read_policies(api: ApiClient, deployment: Deployment) -> Listed:
    return () if deployment.has_own_policy else await list_policies(api, deployment.metadata.namespace)


def as_the_controller_sees(deployment: Deployment, listed: Listed) -> Policies:
    """`listed` may be of all namespaces. The user may be able to read what the controller cannot."""
    found = [each for each in listed or () if each.metadata.namespace == deployment.metadata.namespace]
    return Policies(found, _reported(deployment, conditions.POLICIES_UNREADABLE))


def from_record(context: RolloutContext) -> Policies:
    """A stand-in for a policy that the user cannot read. It is right about the present step only.

    `context` was made with no policy.
    """
    deployment, release = context.snapshot.deployment, context.release
    if invalid := _reported(deployment, conditions.INVALID_POLICY):
        policy = Policy(problem=invalid.message, source=release.policy)
    elif context.baseline and release.policy and not _reported(deployment, conditions.POLICY_MISSING):
        at, reported = release.position, context.reported
        traffic = reported.traffic if reported else None
        is_held = deployment.reason_of("Progressing") == conditions.HELD
        policy = Policy(
            partition=context.baseline.size if is_held and not (at or release.steps_done) else None,
            steps=(at.step,) * min(max(at.of, at.index + 1), MAX_STEPS) if at else (),
            fail_fast=bool(reported and reported.full_since),
            traffic=traffic.settings if traffic else None,
            blue_green=BlueGreen() if traffic and traffic.blue_green else None,
            source=release.policy,
        )
    else:
        return context.policies
    return context.policies._replace(found=[RolloutPolicy(Metadata(""), EVERYTHING, policy)])


def with_recorded_gates(context: RolloutContext, intent: Intent) -> Intent:
    """A stand-in has no gates, but the record has their verdicts."""
    if all(each.metadata.name for each in context.policies.found):
        return intent
    statuses, step = context.reported.gates if context.reported else (), intent.step
    binding = [each for each in statuses if step and step.has_gate(each.name) and not each.dry_run]
    undecided = tuple(each.name for each in binding if each.measurement.verdict is not Verdict.PASSED)
    awaited = undecided or tuple(each.name for each in binding if each.kind.is_metric)
    time_is_up = intent.awaits and intent.hold_ends_at is not None and context.now >= intent.hold_ends_at
    awaits = Awaited.GATES if time_is_up and awaited else intent.awaits
    runs = () if context.release.outcome or context.release.fully_promoted else None
    return replace(intent, awaits=awaits, gates=GateReview(statuses, runs, undecided, awaited))


def _reported(deployment: Deployment, reason: str) -> Obstacle | None:
    failure = deployment.condition("ReplicaFailure") or {}
    return Obstacle(reason, failure.get("message") or "") if failure.get("reason") == reason else None
