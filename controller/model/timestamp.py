"""A moment, as the release record stores it."""

import math
from datetime import UTC, datetime
from typing import Self


class Timestamp(float):
    """Unix time in whole milliseconds, so that it reads back exactly as it was written."""

    def __new__(cls, seconds: float) -> Self:
        # Cut off, so that it is never in the future. Rounding first removes the float's own error.
        return super().__new__(cls, math.floor(round(seconds * 1000, 2)) / 1000)

    @classmethod
    def parse(cls, text: str) -> Self:
        moment = datetime.fromisoformat(text)
        if moment.tzinfo is None or not 1970 <= moment.year < 5000:
            raise ValueError(f"{text} is not a time that we write")
        return cls(moment.timestamp())

    def __str__(self) -> str:
        return datetime.fromtimestamp(self, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
