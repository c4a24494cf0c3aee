"""A queue of keys: each waits at most once, and is with at most one worker. Namespaces take turns.

It has no clock and no tasks of its own, so that a simulation can drive it.
"""

import heapq
import math
from collections import OrderedDict
from collections.abc import Callable, Hashable
from enum import IntEnum
from itertools import count, cycle
from typing import Generic, NamedTuple, TypeVar

K = TypeVar("K", bound=Hashable)

FIRST_BACKOFF = 0.1
LONGEST_BACKOFF = 30.0


class Priority(IntEnum):
    CHANGE = 0  # someone is waiting for an answer to what they did
    PROGRESS = 1  # work under way
    RECHECK = 2  # probably nothing to do, as after a restart
    TROUBLED = 3  # its last turn failed or hung, whatever it is queued for


# Which priority has the first claim on each turn. Each gets some, so that a flood of changes stops nobody.
_FIRST_CLAIMS = [first for rare in list(Priority)[1:] for first in (*[Priority.CHANGE] * 7, rare)]


class Turn(NamedTuple, Generic[K]):
    key: K
    namespace: str
    waited: float


class WorkQueue(Generic[K]):
    def __init__(self, namespace_of: Callable[[K], str]) -> None:
        self.on_add: Callable[[], None] = lambda: None
        self._namespace_of = namespace_of
        # A queued key is in `_due` or, once its time has come, in one of `_ready`. If a worker
        # has the key meanwhile, it stays in `_due` until the worker is done.
        self._due: dict[K, tuple[float, Priority]] = {}
        self._timers: list[tuple[float, int, K]] = []  # may hold outdated entries
        # For each priority, the namespaces in the order of their turns, each with its keys.
        self._ready: list[OrderedDict[str, OrderedDict[K, float]]] = [OrderedDict() for _ in Priority]
        self._working: set[K] = set()
        self._failures: dict[K, int] = {}
        self._hung: set[K] = set()
        self._order = count()
        self._claims = cycle(_FIRST_CLAIMS)
        self._first_claim = next(self._claims)

    def __len__(self) -> int:
        """The keys that wait only for a worker."""
        return sum(len(keys) for ready in self._ready for keys in list(ready.values()))

    def add(self, key: K, at: float, priority: Priority = Priority.PROGRESS) -> None:
        """Of several requests for one key, the earliest time and the highest priority hold."""
        namespace = self._namespace_of(key)
        for level, ready in enumerate(self._ready):
            if key in ready.get(namespace, ()):
                if priority < level < Priority.TROUBLED:
                    self._make_ready(key, self._remove_ready(level, namespace, key), priority)
                return
        former_at, former_priority = self._due.get(key, (math.inf, priority))
        self._due[key] = min(at, former_at), min(priority, former_priority)
        if at < former_at:
            self._set_timer(key, at)

    def take(self, now: float, may_start: Callable[[str, Priority], bool]) -> Turn[K] | None:
        while self._timers and self._timers[0][0] <= now:
            at, _, key = heapq.heappop(self._timers)
            if self._is_set_for(key, at):
                self._make_ready(key, at, self._due.pop(key)[1])
        for level in (self._first_claim, *Priority):
            for namespace, keys in self._ready[level].items():
                if may_start(namespace, level):
                    key = next(iter(keys))
                    self._ready[level].move_to_end(namespace)
                    self._working.add(key)
                    self._first_claim = next(self._claims)
                    return Turn(key, namespace, now - self._remove_ready(level, namespace, key))
        return None

    def done(self, key: K, *, hung: bool = False) -> None:
        self._working.remove(key)
        (self._hung.add if hung else self._hung.discard)(key)
        if key in self._due:
            self._set_timer(key, self._due[key][0])

    def next_due(self) -> float | None:
        """When the next key becomes ready."""
        while self._timers and not self._is_set_for(self._timers[0][2], self._timers[0][0]):
            heapq.heappop(self._timers)
        return self._timers[0][0] if self._timers else None

    def backoff(self, key: K) -> float:
        """Count a failure, and give the time to wait. A key is retried for ever."""
        failures = self._failures[key] = self._failures.get(key, 0) + 1
        return min(LONGEST_BACKOFF, FIRST_BACKOFF * 2.0 ** min(failures - 1, 16))

    def succeeded(self, key: K) -> None:
        self._failures.pop(key, None)

    def _make_ready(self, key: K, since: float, priority: Priority) -> None:
        ready = self._ready[Priority.TROUBLED if key in self._failures or key in self._hung else priority]
        ready.setdefault(self._namespace_of(key), OrderedDict())[key] = since

    def _remove_ready(self, level: int, namespace: str, key: K) -> float:
        since = self._ready[level][namespace].pop(key)
        if not self._ready[level][namespace]:
            del self._ready[level][namespace]
        return since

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
