"""A changed field as a line of text."""

import json

from controller.cli.render.images import short_change, short_image
from controller.cli.render.terminal import printable
from controller.views.results import FieldChange

_LONGEST_VALUE = 100


def change_line(change: FieldChange, *, whole: bool = False) -> str:
    """Such as `~ spec.containers[web].image: web:1 -> web:2`. Unless `whole`, long values are cut."""
    field = change.field + (" (order)" if change.reordered else "")
    values = [value for value in (change.before, change.after) if value is not None]
    sides = [_shown(value) for value in values]
    if len(set(sides)) < len(sides):  # 80 and "80"
        sides = [json.dumps(change.before), json.dumps(change.after)]
    if not whole:
        sides = _shortened(change.field, values, sides)
    sign = "+" if change.before is None else "-" if change.after is None else "~"
    return printable(f"{sign} {field}: {' -> '.join(sides)}")


def _shown(value: object) -> str:
    is_plain = isinstance(value, str) and value and value == value.strip()
    return str(value) if is_plain else json.dumps(value, ensure_ascii=False, sort_keys=True)


def _shortened(field: str, values: list[object], sides: list[str]) -> list[str]:
    if field.endswith(".image") and values == sides:
        return short_change(sides)
    if len(sides) == 1 and len(sides[0]) > _LONGEST_VALUE and (containers := _by_image(values[0])):
        return [containers]
    return _abridged(sides)


def _by_image(value: object) -> str | None:
    """A container, or a list of them, with nothing but the images. None for any other value."""
    if isinstance(value, list):
        items = [each for item in value if (each := _by_image(item))]
        return f"[{', '.join(items)}]" if len(items) == len(value) else None
    if isinstance(value, dict) and isinstance(image := value.get("image"), str):
        return f'{{"image": {json.dumps(short_image(image), ensure_ascii=False)}, ...}}'
    return None


def _abridged(sides: list[str]) -> list[str]:
    """Two long values are cut to the part in which they begin to differ."""
    start = 0
    if len(sides) == 2 and max(map(len, sides)) > _LONGEST_VALUE:
        pairs = enumerate(zip(*sides, strict=False))
        common = next((index for index, (one, other) in pairs if one != other), min(map(len, sides)))
        start = max(0, common - _LONGEST_VALUE // 2)
    end = start + _LONGEST_VALUE
    return ["..." * bool(start) + side[start:end] + "..." * (len(side) > end) for side in sides]
