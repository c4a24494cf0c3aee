"""The end of a pass: the status write, its events, and when to look again."""

import dataclasses
from collections.abc import Sequence
from operator import attrgetter

from msgspec.structs import replace

from controller.model import names, release_codec
from controller.model.actions import Action, Event, Obstacle, Phase, Reason, Report, Severity
from controller.model.conditions import CONFIG_WARNING, HELD, POLICY_WARNING, TIMED_OUT
from controller.model.meta import annotations_fit, find_condition
from controller.model.release import Release
from controller.model.resources import Json
from controller.model.writes import Patch
from controller.plan.config import changes
from controller.plan.config.notes import config_notes
from controller.plan.identity import revisions
from controller.plan.identity.context import RolloutContext
from controller.plan.identity.release import is_same_release
from controller.plan.policy import pod_reads
from controller.plan.policy.decision import Decision
from controller.plan.policy.mistakes import likely_mistakes
from controller.plan.policy.progress import deadline_from
from controller.plan.status.columns import columns
from controller.plan.status.conditions import UNDER_WAY, updated_conditions
from controller.plan.status.counts import count_pods
from controller.plan.status.gates import gate_events
from controller.plan.status.notices import announced_hold, notices
from controller.plan.strategy.recreate import WAITING_FOR_PODS


def report(context: RolloutContext, decision: Decision, obstacles: Sequence[Obstacle]) -> Report:
    deployment, (intent, progress) = context.deployment, decision
    obstacle = max(obstacles, key=lambda obstacle: obstacle.severity, default=None)
    if obstacle and progress.phase is Phase.COMPLETE and not progress.complete:
        # Scaling has no deadline unless something blocks it.
        deadline_at = deadline_from(deployment, context.now)
        progress = dataclasses.replace(
            progress, phase=Phase.PROGRESSING, since=context.now, deadline_at=deadline_at
        )
        decision = Decision(intent, progress)

    counts = count_pods(context)
    conditions = updated_conditions(context, decision, counts["availableReplicas"], obstacle)
    patch = _status_patch(context, counts, conditions)
    release = replace(
        context.release,
        best=progress.best,
        full_since=progress.full_since,
        stable_stuck=intent.stable_stuck,
        announced_hold=announced_hold(context, decision),
        gates=intent.gates.statuses,
        traffic=intent.traffic.status,
        config_maps=tuple(sorted(deployment.config_maps.items())),
    )
    if not (deployment.metadata.deleting or context.kept_stop):
        release_codec.write_deployment(patch, deployment, release, columns(context, decision))
    events = (*gate_events(context, intent), *_events(context, conditions, obstacle))
    to_send = notices(context, decision, release, obstacle) if patch.changes else ()
    only_counts = (
        deployment.observed
        and revisions.highest(context) == deployment.revision
        and not (events or to_send)
        and not progress.complete
        and _verdicts(deployment.status.get("conditions") or []) == _verdicts(conditions)
        and not _has_news(context.stored.on_deployment, release)
    )
    only_begins = (
        not deployment.observed
        and not (events or to_send or obstacle)
        and progress.phase is Phase.PROGRESSING
        and _availability(deployment.status.get("conditions")) == _availability(conditions) == "True"
    )
    return Report(
        phase=progress.phase,
        complete=progress.complete,
        revision=revisions.of_declared(context),
        release=release,
        awaits=intent.awaits,
        status=Action(Reason.STATUS, patch, f"report {progress.phase}", events) if patch.changes else None,
        only_counts=only_counts,
        only_begins=only_begins,
        obstacle=obstacle,
        wake_at=_wake_at(context, decision, obstacles),
        notices=to_send,
        gate_runs=intent.gates.runs,
    )


def _status_patch(context: RolloutContext, counts: Json, conditions: list[Json]) -> Patch:
    deployment, revision = context.deployment, revisions.highest(context)
    patch = Patch(deployment.resource, deployment.metadata, subresource="status")
    fields: Json = {"observedGeneration": deployment.metadata.generation, "conditions": conditions}
    annotation = {names.REVISION: str(revision)}
    if deployment.has_extended_status:
        fields |= {"selector": str(deployment.selector), "revision": str(revision)}
    elif revision and annotations_fit(deployment.metadata.annotations | annotation):
        patch.annotate(annotation)
    for name, value in (counts | fields).items():
        old = deployment.status.get(name)
        # An apps/v1 status leaves out most zeros, whatever is written.
        if old is not None or value or deployment.has_extended_status or name == "terminatingReplicas":
            patch.change(("status", name), old, value)
    # The fields make sense only together, so this write must not mix with a later one, or with another's.
    patch.relies_on |= {("status", name): deployment.status.get(name) for name in counts | fields}
    return patch


def _has_news(reported: Release | None, release: Release) -> bool:
    """Whether the Deployment's copy lacks what must not wait: outcome, probation, gates, weights or data."""
    news = attrgetter("result", "full_since", "gates", "traffic", "config_maps")
    return reported is not None and news(reported) != news(release)


def _verdicts(conditions: list[Json]) -> set[tuple[object, ...]]:
    """The conditions as clients read them: all reasons for a rollout under way mean the same."""
    return {
        (c.get("type"), c.get("status"), None if c.get("reason") in UNDER_WAY else c.get("reason"))
        for c in conditions
    }


def _availability(conditions: list[Json] | None) -> object:
    return (find_condition(conditions, "Available") or {}).get("status")


def _events(context: RolloutContext, conditions: list[Json], obstacle: Obstacle | None) -> tuple[Event, ...]:
    """One for each mistake, obstacle, missed deadline and hold, when a release first shows it."""
    deployment, release, events = context.deployment, context.release, []
    reported = context.stored.on_deployment or release
    is_another_release = not is_same_release(reported, release)
    if is_another_release or not deployment.status.get("observedGeneration"):
        events += [Event("RolloutPolicyWarning", text, warning=True) for text in likely_mistakes(deployment)]
    known = None if is_another_release else deployment.reason_of("ReplicaFailure")
    if obstacle and obstacle.severity > Severity.ROUTINE and obstacle.reason != known:
        events.append(Event(obstacle.reason, obstacle.message, warning=True))
    if (warning := find_condition(conditions, POLICY_WARNING)) and not deployment.condition(POLICY_WARNING):
        events.append(Event(warning["reason"], warning["message"], warning=True))
    told = (deployment.condition(CONFIG_WARNING) or {}).get("message") or ""
    if config_warning := find_condition(conditions, CONFIG_WARNING):
        notes = (each for each in config_notes(context) if each.message in config_warning["message"])
        events += [Event(*each, warning=True) for each in notes if each.message not in told]
    before, after = deployment.condition("Progressing") or {}, find_condition(conditions, "Progressing") or {}
    reason, is_news = after.get("reason"), after.get("reason") != before.get("reason")
    # A stop, and a failure by `failFast`, had their event when they were stored.
    has_an_event = context.stopped or (release.failure and release.failure.fail_fast)
    if reason == TIMED_OUT and is_news and not has_an_event:
        events.append(Event(TIMED_OUT, after["message"], warning=True))
    # Two steps with the same split have no other reason between them.
    is_another_step = is_another_release or reported.steps_done != release.steps_done
    if reason == HELD and (is_news or is_another_step) and not deployment.metadata.deleting:
        events.append(Event(HELD, after["message"]))
    return tuple(events)


def _wake_at(context: RolloutContext, decision: Decision, obstacles: Sequence[Obstacle]) -> float | None:
    (intent, progress), now = decision, context.now
    due = progress.deadline_at, intent.traffic.wake_at, changes.turn_at(context)
    times = [time for time in due if time is not None]
    if intent.awaits and intent.hold_ends_at is not None and intent.hold_ends_at > now:
        times.append(intent.hold_ends_at)
    times += [timeout for timeout in intent.gates.timeouts if timeout > now]
    if interval := pod_reads.interval(context, decision):
        times.append(now + interval)
    if any(obstacle.reason == WAITING_FOR_PODS for obstacle in obstacles):
        # Pods are not watched, so poll. Every moment of this wait is downtime, so poll often at first.
        times.append(now + min(3.0, max(0.25, (now - progress.since) / 8)))
    return min(times, default=None)
