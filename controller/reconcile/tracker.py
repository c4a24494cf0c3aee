"""Following each Deployment's release, for metrics and traces. No decision depends on this."""

import time
from collections.abc import Callable
from enum import StrEnum
from typing import NamedTuple

from controller.model import conditions, release_codec
from controller.model.actions import Phase, Report
from controller.model.deployment import Deployment, Key
from controller.model.measurement import GateStatus
from controller.model.meta import parse_time
from controller.model.release import Release, Result
from controller.model.resources import Resource
from controller.plan.identity.release import is_same_release

_PHASES = {
    conditions.FINISHED: Phase.COMPLETE,
    conditions.TIMED_OUT: Phase.FAILED,
    conditions.HELD: Phase.HOLDING,
    conditions.PAUSED: Phase.PAUSED,
}


class Ending(StrEnum):
    COMPLETED = "completed"
    SUPERSEDED = "superseded"  # by another release
    FAILED = "failed"  # aborted, rolled back, or past its deadline
    DELETED = "deleted"


class TrackedRollout(NamedTuple):
    release: Release
    revision: int
    phase: Phase
    since: float  # when it entered the phase, or the step that holds it
    ended: bool  # it has been counted, or is not ours to count
    active: bool = False  # releasing, held or failed
    awaits: str | None = None
    # The release before this one, while this one has no ReplicaSet. It goes on if this one is withdrawn.
    previous: "TrackedRollout | None" = None


class RolloutTracker:
    """Calls `on_end` once for each release. A new leader carries on from the stored status."""

    def __init__(
        self,
        on_end: Callable[[Deployment, TrackedRollout, Ending], None],
        clock: Callable[[], float] = time.time,
    ) -> None:
        self._on_end = on_end
        self._clock = clock
        self._seen: dict[Key, TrackedRollout] = {}

    def latest(self) -> dict[Key, TrackedRollout]:
        """A copy, so that another thread can read it."""
        return self._seen.copy()

    def get(self, key: Key) -> TrackedRollout | None:
        return self._seen.get(key)

    def last_gates(self, deployment: Deployment, report: Report) -> tuple[GateStatus, ...]:
        """As they were reported before this report, by whichever leader."""
        last = self._last_seen(deployment, report.release, report.revision)
        return last.release.gates if last else ()

    def has_ended(self, deployment: Deployment, release: Release, revision: int) -> bool:
        return _has_ended(release, self._last_seen(deployment, release, revision))

    def reported(self, deployment: Deployment, report: Report) -> None:
        """`deployment` is as it was before the report's status was written."""
        release, ending = report.release, _ending(report)
        last = self._last_seen(deployment, release, report.revision)
        if deployment.metadata.deleting:
            # Keep the release as it was. Losing its ReplicaSets now would look like a new one.
            if last:
                self._seen[deployment.key] = last._replace(active=False)
            return
        previous = last if last is None or last.release.begun else last.previous
        now = TrackedRollout(
            release,
            report.revision,
            report.phase,
            since=_phase_start(report, last) or self._clock(),
            ended=_has_ended(release, last),
            active=ending is not Ending.COMPLETED or report.phase is Phase.FAILED,
            awaits=report.awaits,
            previous=None if release.begun else previous,
        )
        self._seen[deployment.key] = now._replace(ended=True) if ending else now
        if previous and release.begun and not is_same_release(previous.release, release):
            self._end(deployment, previous, Ending.SUPERSEDED)
        if ending:
            self._end(deployment, now, ending)

    def changed(self, former: Deployment | None, new: Deployment | None, _: object) -> None:
        gone = former and (new is None or new.metadata.uid != former.metadata.uid)
        if former and gone and (last := self._seen.pop(former.key, None)):
            for rollout in filter(None, (last.previous, last)):
                self._end(former, rollout, Ending.DELETED)

    def forget(self, kind: Resource | None = None) -> None:
        """Call this when another controller is, or has been, in charge."""
        self._seen = {key: seen for key, seen in self._seen.items() if kind not in (None, key.resource)}

    def _last_seen(self, deployment: Deployment, release: Release, revision: int) -> TrackedRollout | None:
        return self._seen.get(deployment.key) or _from_status(deployment, release, revision)

    def _end(self, deployment: Deployment, rollout: TrackedRollout, ending: Ending) -> None:
        if not rollout.ended:
            self._on_end(deployment, rollout, ending)


def _ending(report: Report) -> Ending | None:
    if report.complete or report.phase is Phase.COMPLETE or report.release.result is Result.SUCCEEDED:
        return Ending.COMPLETED
    return Ending.FAILED if report.phase is Phase.FAILED else None


def _has_ended(release: Release, last: TrackedRollout | None) -> bool:
    for seen in (last, last.previous) if last else ():
        if seen and is_same_release(seen.release, release):
            return seen.ended
    if release.outcome is None:
        return False
    # Do not count an outcome that is older than the attempt: it was taken over from the one before.
    inherited = release.outcome.time is not None and release.outcome.time < (release.started or 0)
    # Nor that of an earlier attempt, which is the latest again because a template was withdrawn.
    return (release.stopped and inherited) or (last is not None and release.attempt < last.release.attempt)


def _phase_start(report: Report, last: TrackedRollout | None) -> float | None:
    """None if the phase begins with this report. The record comes first: every leader reads it alike."""
    release = report.release
    if release.stopped and release.outcome and release.outcome.time:
        return release.outcome.time
    if report.phase is Phase.HOLDING and release.held_since:
        return release.held_since
    if last and last.phase is report.phase and is_same_release(last.release, release):
        return last.since
    return None


def _from_status(deployment: Deployment, declared: Release, revision: int) -> TrackedRollout | None:
    """What was last reported, by whichever controller. `revision` is that of the `declared` release."""
    condition, status = deployment.condition("Progressing") or {}, deployment.status
    release = release_codec.read(deployment, (), None).on_deployment
    # The status shows this revision, but not its record: the built-in controller began it, or the record
    # was dropped. Do not count it. A retry is the one new release that keeps its revision.
    is_retry = release and declared.retries and declared.started != release.started
    # A record with no ReplicaSet is of a template that was withdrawn, so the release before it goes on.
    is_recorded = release and (is_same_release(release, declared) or not release.begun)
    unrecorded = revision == deployment.revision and not (is_recorded or is_retry)
    if unrecorded:
        release = declared
    if release is None:
        return None

    reason = condition.get("reason", "")
    phase = _PHASES.get(reason, Phase.PROGRESSING)
    # A pause hides the reason, and without a deadline there is none. Then go by the counts.
    counts = {status.get(name, 0) for name in ("replicas", "updatedReplicas", "availableReplicas")}
    at_rest = reason in ("", conditions.PAUSED) and release.begun and len(counts) == 1
    ended = unrecorded or at_rest or release.outcome is not None or phase in (Phase.COMPLETE, Phase.FAILED)
    # A pause that follows a hold is no transition, since the condition is Unknown in both.
    changed = parse_time(condition.get("lastUpdateTime" if phase is Phase.PAUSED else "lastTransitionTime"))
    since = max(changed or 0, release.started or 0)
    return TrackedRollout(release, deployment.revision + (not release.begun), phase, since, ended)
