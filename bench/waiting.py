"""Waits that end: in a failure if something is broken, or in a lower bound if a contender is slow."""

import asyncio
import time
from collections.abc import Callable
from typing import NamedTuple

from controller.errors import Failure

STALLED_AFTER = 300
GAVE_UP = "_gave_up"  # added to a figure's name, for a sample that is 1 if the figure is only a lower bound


class Waited(NamedTuple):
    amount: float
    gave_up: bool = False

    def as_figures(self, name: str) -> dict[str, float]:
        return {name: self.amount, name + GAVE_UP: float(self.gave_up)}


async def until(condition: Callable[[], object], what: str, every: float = 0.1) -> None:
    deadline = time.monotonic() + STALLED_AFTER
    while not condition():
        if time.monotonic() > deadline:
            raise Failure(f"waited {STALLED_AFTER} s for {what}")
        await asyncio.sleep(every)
