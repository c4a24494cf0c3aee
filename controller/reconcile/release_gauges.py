"""The gauges that name Deployments: which ones get series, and how many."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import product

from controller.model.actions import Phase
from controller.model.deployment import Key
from controller.model.resources import KINDS, Resource
from controller.plan.intent import Awaited
from controller.reconcile.tracker import TrackedRollout
from controller.telemetry.meter import Labels, Readings
from controller.telemetry.metrics import Metrics

MAX_NAMED = 500
KIND_NAMES = {kind: name for name, kind in KINDS.items()}

_BY_URGENCY = (Phase.FAILED, Phase.HOLDING, Phase.PROGRESSING, Phase.PAUSED)


def connect_release_gauges(
    metrics: Metrics,
    rollouts: Callable[[], Mapping[Key, TrackedRollout]],
    served: Callable[[], Sequence[Resource]],
) -> None:
    def ranked() -> list[tuple[Labels, TrackedRollout]]:
        kinds = served()
        active = [
            ((key.namespace, key.name, KIND_NAMES[key.resource]), rollout)
            for key, rollout in rollouts().items()
            if rollout.active and key.resource in kinds
        ]
        # Break ties by name, so that every scrape and every leader picks the same ones.
        return sorted(active, key=lambda each: (_urgency(each[1]), each[0]))

    def omitted() -> Readings:
        counts = Counter((kind, rollout.phase) for (*_, kind), rollout in ranked()[MAX_NAMED:])
        return {
            labels: counts[labels] for labels in product(map(KIND_NAMES.__getitem__, served()), _BY_URGENCY)
        }

    metrics.release_phase.read = lambda: {
        (*labels, rollout.phase, rollout.awaits or ""): 1 for labels, rollout in ranked()[:MAX_NAMED]
    }
    metrics.release_phase_start.read = lambda: {
        labels: rollout.since for labels, rollout in ranked()[:MAX_NAMED]
    }
    metrics.release_start.read = lambda: {
        labels: rollout.release.started or rollout.since for labels, rollout in ranked()[:MAX_NAMED]
    }
    metrics.releases_omitted.read = omitted


def _urgency(rollout: TrackedRollout) -> tuple[int, bool]:
    """Partitions come last among the holds. They last, and would crowd out those that wait for someone."""
    return _BY_URGENCY.index(rollout.phase), rollout.awaits == Awaited.PARTITION
