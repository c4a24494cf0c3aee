"""A changed field as a line of text."""

import json

from controller.cli.render.terminal import printable
from controller.views.results import FieldChange

_LONGEST_VALUE = 100


def change_line(change: FieldChange, *, whole: bool = False) -> str:
    """Such as `~ spec.containers[web].image: web:1 -> web:2`. Unless `whole`, long values are cut."""
    field = change.field + (" (order)" if change.reordered else "")
    sides = [_shown(value) for value in (change.before, change.after) if value is not None]
    if len(set(sides)) < len(sides):  # 80 and "80"
        sides = [json.dumps(change.before), json.dumps(change.after)]
    if not whole:
        sides = _abridged(sides)
    sign = "+" if change.before is None else "-" if change.after is None else "~"
    return printable(f"{sign} {field}: {' -> '.join(sides)}")


def _shown(value: object) -> str:
    is_plain = isinstance(value, str) and value and value == value.strip()
    return str(value) if is_plain else json.dumps(value, ensure_ascii=False, sort_keys=True)


def _abridged(sides: list[str]) -> list[str]:
    """Two long values are cut to the part in which they begin to differ."""
    start = 0
    if len(sides) == 2 and max(map(len, sides)) > _LONGEST_VALUE:
        pairs = enumerate(zip(*sides, strict=False))
        common = next((index for index, (one, other) in pairs if one != other), min(map(len, sides)))
        start = max(0, common - _LONGEST_VALUE // 2)
    end = start + _LONGEST_VALUE
    return ["..." * bool(start) + side[start:end] + "..." * (len(side) > end) for side in sides]
