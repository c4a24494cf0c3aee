"""Long work on the event loop takes turns with everything else, such as renewing the Lease."""

import asyncio
import time

LONGEST_SLICE = 0.01


class TimeSlice:
    """Call `yield_if_over` before each piece of work. Tasks that share a slice share its time."""

    def __init__(self) -> None:
        self._began: float | None = None  # in this round of the loop

    async def yield_if_over(self) -> None:
        while self._is_over():  # noqa: ASYNC110 (what it waits for is the next round of the loop)
            await asyncio.sleep(0)
        if self._began is None:
            self._began = time.monotonic()
            asyncio.get_running_loop().call_soon(self._end)

    def _is_over(self) -> bool:
        return self._began is not None and time.monotonic() - self._began >= LONGEST_SLICE

    def _end(self) -> None:
        self._began = None
