"""Long work on the event loop takes turns with everything else, such as renewing the Lease."""

import asyncio
import time

LONGEST_SLICE = 0.01


class TimeSlice:
    """Make one before a loop over many objects, and call `yield_if_over` after each."""

    def __init__(self) -> None:
        self._began = time.monotonic()

    async def yield_if_over(self) -> None:
        if time.monotonic() - self._began >= LONGEST_SLICE:
            await asyncio.sleep(0)
            self._began = time.monotonic()
