"""Noticing when a rollout ends, for metrics and traces. No decision depends on this."""

from collections import Counter
from collections.abc import Callable
from enum import StrEnum
from typing import NamedTuple

from controller.model import conditions, release_codec
from controller.model.actions import Phase, Report
from controller.model.deployment import Deployment, Key
from controller.model.resources import Resource


class Ending(StrEnum):
    COMPLETED = "completed"
    SUPERSEDED = "superseded"  # by another revision
    FAILED = "failed"  # superseded or deleted while aborted or past its deadline
    DELETED = "deleted"


class TrackedRollout(NamedTuple):
    uid: str
    revision: int
    started: float | None
    phase: Phase
    last_completed: int | None  # a revision

    @property
    def under_way(self) -> bool:
        return self.revision != self.last_completed


class RolloutTracker:
    """What it has not seen itself it takes from the stored status, so a new leader carries on."""

    def __init__(self, on_end: Callable[[Deployment, TrackedRollout, Ending], None]) -> None:
        self._on_end = on_end
        self._seen: dict[Key, TrackedRollout] = {}

    def last_seen(self, deployment: Deployment) -> TrackedRollout:
        return self._seen.get(deployment.key) or _stored(deployment)

    def reported(self, deployment: Deployment, report: Report) -> None:
        """`deployment` is as it was before the report's status was written."""
        earlier = self.last_seen(deployment)
        same = earlier.revision == report.revision
        started = earlier.started if same else report.started
        complete = report.complete or report.phase is Phase.COMPLETE
        last_completed = report.revision if complete else earlier.last_completed
        now = TrackedRollout(deployment.metadata.uid, report.revision, started, report.phase, last_completed)
        self._seen[deployment.key] = now
        if not same:
            self._cut_short(deployment, earlier, Ending.SUPERSEDED)
        if last_completed != earlier.last_completed:
            self._on_end(deployment, now, Ending.COMPLETED)

    def changed(self, former: Deployment | None, new: Deployment | None, _: object) -> None:
        gone = former and (new is None or new.metadata.uid != former.metadata.uid)
        if former and gone and (earlier := self._seen.pop(former.key, None)):
            self._cut_short(former, earlier, Ending.DELETED)

    def forget(self, kind: Resource | None = None) -> None:
        """Call this when another controller is, or has been, in charge."""
        self._seen = {key: seen for key, seen in self._seen.items() if kind not in (None, key.resource)}

    def count_phases(self) -> Counter[tuple[Resource, Phase]]:
        return Counter((key.resource, seen.phase) for key, seen in self._seen.copy().items())

    def _cut_short(self, deployment: Deployment, earlier: TrackedRollout, ending: Ending) -> None:
        if earlier.under_way:
            self._on_end(deployment, earlier, Ending.FAILED if earlier.phase is Phase.FAILED else ending)


def _stored(deployment: Deployment) -> TrackedRollout:
    condition, status = deployment.condition("Progressing") or {}, deployment.status
    release = release_codec.read(deployment, (), None).on_deployment
    revision = deployment.revision + bool(release and not release.begun)
    reason = condition.get("reason")
    # A pause hides the reason, and without a deadline there is none. Then go by the counts.
    all_updated = status.get("updatedReplicas", 0) == status.get("replicas", 0)
    complete = reason == conditions.FINISHED or (reason in (None, conditions.PAUSED) and all_updated)
    phase = Phase.FAILED if reason == conditions.TIMED_OUT else Phase.PROGRESSING
    started = release.started if release else None
    return TrackedRollout(deployment.metadata.uid, revision, started, phase, revision if complete else None)
