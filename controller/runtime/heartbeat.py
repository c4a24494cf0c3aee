"""A heartbeat that lets another thread see whether the event loop is stuck."""

import asyncio
import time

# Long enough for the first list of a large cluster on a throttled CPU.
STUCK_AFTER = 30.0


class Heartbeat:
    def __init__(self) -> None:
        self._last = time.monotonic()

    async def run(self) -> None:
        while True:
            self._last = time.monotonic()
            await asyncio.sleep(STUCK_AFTER / 10)

    def stuck(self) -> bool:
        return time.monotonic() > self._last + STUCK_AFTER
