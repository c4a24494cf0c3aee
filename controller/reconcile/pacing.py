"""How long to let changes gather before acting. The more Deployments roll at once, the longer."""

from collections import Counter

from controller.model.deployment import Key

# Pods get ready in bursts, and one step for the whole burst saves writes.
SETTLE = 0.04
_SETTLE_FOR_EACH = 0.02
_LONGEST_SETTLE = 1.0

_SHORTEST_INTERVAL = 1.0
_LONGEST_INTERVAL = 15.0
# For all Deployments together. In a fleet rollout the server's time is better spent moving pods.
_COUNT_WRITES_PER_SECOND = 3.0

# While this many Deployments of one namespace roll, what only says that each has begun waits this long.
# A short rollout is over by then, and its end says it all.
FLEET = 20
WAIT_IN_A_FLEET = 10.0


class Pacing:
    def __init__(self) -> None:
        self._last_status: dict[Key, float] = {}  # oldest first, and only of rollouts that are moving
        self._moving: Counter[str] = Counter()  # how many of those each namespace has

    def settle(self, namespace: str, now: float, *, burst_is_over: bool) -> float:
        """Seconds from a change of a ReplicaSet to the pass that acts on it. A user's change never waits.

        Pods wait for this, so the rollouts of other namespaces do not count.
        """
        self._expire(now)
        for_the_fleet = min(_LONGEST_SETTLE, (self._moving[namespace] - 1) * _SETTLE_FOR_EACH)
        return max(for_the_fleet, 0.0 if burst_is_over else SETTLE)

    def wait_for_counts(self, key: Key, now: float) -> float:
        """Seconds until a status that changes only counts may be written; zero or less means now."""
        self._expire(now)
        for_the_fleet = len(self._last_status) / _COUNT_WRITES_PER_SECOND
        interval = min(_LONGEST_INTERVAL, max(_SHORTEST_INTERVAL, for_the_fleet))
        return self._last_status[key] + interval - now if key in self._last_status else 0.0

    def is_fleet(self, namespace: str) -> bool:
        return self._moving[namespace] >= FLEET

    def wait_to_begin(self, key: Key, now: float, *, age: float) -> float:
        """Seconds until the first status of a rollout of this age is due; zero or less means now."""
        if key not in self._last_status:
            self.note_status(key, now, at_rest=False)  # It counts as moving, written or not.
        self._expire(now)
        return WAIT_IN_A_FLEET - age if self.is_fleet(key.namespace) and age >= 0 else 0.0

    def note_status(self, key: Key, now: float, *, at_rest: bool) -> None:
        if key in self._last_status:
            self._forget(key)
        if not at_rest:
            self._last_status[key] = now
            self._moving[key.namespace] += 1

    def _expire(self, now: float) -> None:
        while self._last_status:
            oldest = next(iter(self._last_status))
            if self._last_status[oldest] > now - _LONGEST_INTERVAL:
                break
            self._forget(oldest)

    def _forget(self, key: Key) -> None:
        del self._last_status[key]
        self._moving[key.namespace] -= 1
        if not self._moving[key.namespace]:
            del self._moving[key.namespace]
