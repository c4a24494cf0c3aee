"""A bounded number of workers that take keys from a work queue, shared fairly among namespaces."""

import asyncio
import time
from collections import Counter
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any, Generic

from controller.runtime.queue import K, Priority, Turn, WorkQueue

# Work that takes longer is waiting for something, so it gives its worker back and goes on without.
HUNG_AFTER = 2.0
# Each hung request keeps a seat in the API server, and the seats are shared.
MAX_HUNG = 64
# A namespace gets a worker only while it has fewer than this many for each one that is free.
# Of 16 workers, one namespace gets 12, and two get 7 each, so a newcomer finds one at once.
_SHARE = 3


class Workers(Generic[K]):
    def __init__(
        self, queue: WorkQueue[K], work: Callable[[Turn[K]], Coroutine[Any, Any, None]], limit: int
    ) -> None:
        self._queue = queue
        self._work = work
        self._free = limit
        self._busy: Counter[str] = Counter()
        self._hung: Counter[str] = Counter()
        self._stopping = False
        self._changed = asyncio.Event()
        queue.on_add = self._changed.set

    async def run(self) -> None:
        """Work until `stop`, then let the work under way finish. Cancelling ends that too."""
        async with asyncio.TaskGroup() as tasks:
            while not self._stopping:
                self._changed.clear()
                while self._free and (turn := self._queue.take(time.monotonic(), self._may_start)):
                    self._follow(turn, tasks.create_task(self._work(turn)))
                due = self._queue.next_due() if self._free else None
                with suppress(TimeoutError):
                    async with asyncio.timeout(None if due is None else due - time.monotonic()):
                        await self._changed.wait()

    def stop(self) -> None:
        self._stopping = True
        self._changed.set()

    def _may_start(self, namespace: str, priority: Priority) -> bool:
        # Keys that are known to hang leave half of the room to the healthy ones of their namespace.
        room = MAX_HUNG // 2 if priority is Priority.TROUBLED else MAX_HUNG
        if namespace in self._hung and self._hung.total() >= room:
            return False
        return self._busy[namespace] < _SHARE * self._free

    def _follow(self, turn: Turn[K], task: asyncio.Task[None]) -> None:
        namespace, hung = turn.namespace, False
        self._busy[namespace] += 1
        self._free -= 1

        def free_worker() -> None:
            _count_down(self._busy, namespace)
            self._free += 1
            self._changed.set()

        def note_hang() -> None:
            nonlocal hung
            hung = True
            self._hung[namespace] += 1
            free_worker()

        # A callback, since a task that is cancelled before it starts runs no `finally`.
        def finish(_: object) -> None:
            timer.cancel()
            if hung:
                _count_down(self._hung, namespace)
                self._changed.set()
            else:
                free_worker()
            self._queue.done(turn.key, hung=hung)

        timer = asyncio.get_running_loop().call_later(HUNG_AFTER, note_hang)
        task.add_done_callback(finish)


def _count_down(counts: Counter[str], namespace: str) -> None:
    counts[namespace] -= 1
    if not counts[namespace]:
        del counts[namespace]
