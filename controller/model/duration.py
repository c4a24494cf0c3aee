"""Durations such as 30s, 5m or 1h30m."""

import re

import durationpy

# The CRD's pattern. durationpy alone would also accept signs, days and years.
_PART = r"[0-9]{1,6}(?:\.[0-9]{1,3})?(?:ms|s|m|h)"


def parse_duration(text: str, *, most_parts: int | None = 4) -> float:
    """Seconds, or a ValueError."""
    if not re.fullmatch(f"(?:{_PART}){{1,{most_parts or ''}}}", text):
        raise ValueError(f"{text!r} is not a duration such as 90s, 10m or 1h30m")
    return durationpy.from_str(text).total_seconds()
