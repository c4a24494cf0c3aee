"""A queue of keys: each waits at most once, and is with at most one worker.

It has no clock and no tasks of its own, so that a simulation can drive it.
"""

import heapq
import math
from collections.abc import Callable, Hashable
from enum import IntEnum
from itertools import count
from typing import Generic, NamedTuple, TypeVar

K = TypeVar("K", bound=Hashable)

FIRST_BACKOFF = 0.1
LONGEST_BACKOFF = 30.0


class Priority(IntEnum):
    CHANGE = 0  # someone is waiting for an answer to what they did
    PROGRESS = 1  # work under way
    RECHECK = 2  # probably nothing to do, as after a restart


class Turn(NamedTuple, Generic[K]):
    key: K
    waited: float


class WorkQueue(Generic[K]):
    def __init__(self, on_add: Callable[[], None] = lambda: None) -> None:
        self.on_add = on_add
        # A queued key is in `_due` or, once its time has come, in one of `_ready`. If a worker
        # has the key meanwhile, it stays in `_due` until the worker is done.
        self._due: dict[K, tuple[float, Priority]] = {}
        self._timers: list[tuple[float, int, K]] = []  # may hold outdated entries
        self._ready: list[dict[K, float]] = [{} for _ in Priority]
        self._working: set[K] = set()
        self._failures: dict[K, int] = {}
        self._order = count()

    def __len__(self) -> int:
        """The keys that wait only for a worker."""
        return sum(map(len, self._ready))

    def add(self, key: K, at: float, priority: Priority = Priority.PROGRESS) -> None:
        """Of several requests for one key, the earliest time and the highest priority hold."""
        for level, ready in enumerate(self._ready):
            if key in ready:
                if priority < level:
                    self._ready[priority][key] = ready.pop(key)
                return
        former_at, former_priority = self._due.get(key, (math.inf, priority))
        self._due[key] = min(at, former_at), min(priority, former_priority)
        if at < former_at:
            self._set_timer(key, at)

    def take(self, now: float) -> Turn[K] | None:
        while self._timers and self._timers[0][0] <= now:
            at, _, key = heapq.heappop(self._timers)
            if self._is_set_for(key, at):
                self._ready[self._due.pop(key)[1]][key] = at
        for ready in self._ready:
            for key, since in ready.items():
                del ready[key]
                self._working.add(key)
                return Turn(key, now - since)
        return None

    def done(self, key: K) -> None:
        self._working.remove(key)
        if key in self._due:
            self._set_timer(key, self._due[key][0])

    def next_due(self) -> float | None:
        """When `take` may next have something, given that it has nothing now."""
        while self._timers and not self._is_set_for(self._timers[0][2], self._timers[0][0]):
            heapq.heappop(self._timers)
        return self._timers[0][0] if self._timers else None

    def backoff(self, key: K) -> float:
        """Count a failure, and give the time to wait. A key is retried for ever."""
        failures = self._failures[key] = self._failures.get(key, 0) + 1
        return min(LONGEST_BACKOFF, FIRST_BACKOFF * 2.0 ** min(failures - 1, 16))

    def succeeded(self, key: K) -> None:
        self._failures.pop(key, None)

    def _is_set_for(self, key: K, at: float) -> bool:
        return key not in self._working and key in self._due and self._due[key][0] == at

    def _set_timer(self, key: K, at: float) -> None:
        if key in self._working:
            return
        if len(self._timers) > 4 * len(self._due) + 64:
            # Deadlines far ahead are superseded all the time, and would pile up until then.
            self._timers = [timer for timer in self._timers if self._is_set_for(timer[2], timer[0])]
            heapq.heapify(self._timers)
        heapq.heappush(self._timers, (at, next(self._order), key))
        self.on_add()
