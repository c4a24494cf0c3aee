"""Durations, counts and tables, as the commands that look print them."""

from collections.abc import Sequence

from controller.cli.render.terminal import printable
from controller.model.meta import parse_time
from controller.model.replica_set import ReplicaSet

_UNITS = (("d", 86400), ("h", 3600), ("m", 60), ("s", 1))


def duration(seconds: float, *, units: int = 2) -> str:
    """Such as `4m05s`, or `4m` in one unit."""
    left = max(0, int(seconds))
    first = next((index for index, (_, size) in enumerate(_UNITS) if left >= size), len(_UNITS) - 1)
    text = ""
    for unit, size in _UNITS[first : first + units]:
        number, left = divmod(left, size)
        text += f"{number:02}{unit}" if text else f"{number}{unit}"
    return text


def age(timestamp: str | None, now: float) -> str:
    return duration(now - (parse_time(timestamp) or now), units=1)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def revision_name(rs: ReplicaSet) -> str:
    return f"revision {rs.revision}" if rs.revision else rs.name


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """A line for each row, in columns as kubectl prints them."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return ["   ".join(map(str.ljust, row, widths)).rstrip() for row in cells]
