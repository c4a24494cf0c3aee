"""A revision's pods, and from when each one's data counts."""

import math
from collections.abc import Iterable, Mapping

from controller.model.pod import Pod


class WarmPods:
    def __init__(self, warm_up: float) -> None:
        self._warm_up = warm_up
        self._warm_at: dict[str, float] = {}
        self._listed_at: dict[str, float] = {}

    def update(self, pods: Iterable[Pod], now: float, *, unread_since: float) -> None:
        """A pod that gets ready again warms up again. One that is gone stays until its data is read."""
        for pod in pods:
            name = pod.metadata.name
            self._listed_at[name] = now
            self._warm_at[name] = (
                pod.since + self._warm_up if pod.ready else self._warm_at.get(name, math.inf)
            )
        for name in [name for name, listed in self._listed_at.items() if listed < unread_since]:
            del self._warm_at[name], self._listed_at[name]

    @property
    def names(self) -> Iterable[str]:
        return self._warm_at.keys()

    def warm(self, at: float) -> list[str]:
        return [name for name, warm_at in self._warm_at.items() if warm_at <= at]

    def warm_at(self, name: str | None = None) -> float:
        """Data that names no pod counts from when the first one is warm."""
        return min(self._warm_at.values(), default=math.inf) if name is None else self._warm_at[name]

    def named_by(self, labels: Mapping[str, str]) -> str | None:
        """Scrape configurations differ in what they call the pod's label, so any label may name it."""
        return next((value for value in labels.values() if value in self._warm_at), None)
