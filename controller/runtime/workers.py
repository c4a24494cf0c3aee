"""A bounded number of workers that take keys from a work queue."""

import asyncio
import time
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any, Generic

from controller.runtime.queue import K, Turn, WorkQueue


class Workers(Generic[K]):
    def __init__(
        self, queue: WorkQueue[K], work: Callable[[Turn[K]], Coroutine[Any, Any, None]], limit: int
    ) -> None:
        self._queue = queue
        self._work = work
        self._limit = limit
        self._busy = 0
        self._stopping = False
        self._changed = asyncio.Event()
        queue.on_add = self._changed.set

    async def run(self) -> None:
        """Work until `stop`, then let the work under way finish. Cancelling ends that too."""
        async with asyncio.TaskGroup() as tasks:
            while not self._stopping:
                self._changed.clear()
                while self._busy < self._limit and (turn := self._queue.take(time.monotonic())):
                    self._busy += 1
                    tasks.create_task(self._work(turn)).add_done_callback(self._finisher(turn.key))
                due = self._queue.next_due() if self._busy < self._limit else None
                with suppress(TimeoutError):
                    async with asyncio.timeout(None if due is None else due - time.monotonic()):
                        await self._changed.wait()

    def stop(self) -> None:
        self._stopping = True
        self._changed.set()

    def _finisher(self, key: K) -> Callable[[object], None]:
        # A callback, since a task that is cancelled before it starts runs no `finally`.
        def finish(_: object) -> None:
            self._busy -= 1
            self._queue.done(key)
            self._changed.set()

        return finish
