"""Where two pod templates differ in meaning, field by field."""

import json
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from hashing.canonical import canonical

# The lists whose items Kubernetes identifies by some of their fields.
LIST_KEYS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("containers", "initContainers", "env", "volumes", "imagePullSecrets"), ("name",)),
    **dict.fromkeys(("claims", "resourceClaims", "schedulingGates"), ("name",)),
    "hostAliases": ("ip",),
    "ports": ("containerPort", "protocol"),
    "topologySpreadConstraints": ("topologyKey", "whenUnsatisfiable"),
    "volumeDevices": ("devicePath",),
    "volumeMounts": ("mountPath",),
}


class Item(NamedTuple):
    """A step into a keyed list."""

    keys: tuple[tuple[str, str | int], ...]


FieldPath = tuple[str | Item, ...]


class Difference(NamedTuple):
    """Values are in canonical form, and None is absent. A reordered list shows its items' keys."""

    path: FieldPath
    before: Any
    after: Any
    reordered: bool = False


def differences(before: Mapping[str, Any], after: Mapping[str, Any]) -> list[Difference]:
    return list(_compare((), canonical(before), canonical(after)))


def show_path(path: FieldPath) -> str:
    """For example `spec.containers[web].image` or `metadata.labels["app.kubernetes.io/name"]`."""
    text = ""
    for step in path:
        if isinstance(step, Item):
            text += f"[{_show_item(step)}]"
        else:
            text += f".{step}" if step.isidentifier() else f"[{json.dumps(step)}]"
    return text.removeprefix(".")


def _show_item(item: Item) -> str:
    return "/".join(str(value) for _, value in item.keys)


def _compare(path: FieldPath, before: Any, after: Any) -> Iterator[Difference]:
    if _has_fields_to_compare(path, before, after):
        old, new = before or {}, after or {}
        for name in sorted(old.keys() | new.keys()):
            yield from _compare((*path, name), old.get(name), new.get(name))
        return
    if _identical(before, after):
        return
    old_items, new_items = _by_key(path, before), _by_key(path, after)
    if old_items is None or new_items is None:
        yield Difference(path, before, after)
        return
    for item in old_items | new_items:
        yield from _compare((*path, item), old_items.get(item), new_items.get(item))
    old_order = [_show_item(item) for item in old_items if item in new_items]
    new_order = [_show_item(item) for item in new_items if item in old_items]
    if old_order != new_order:
        yield Difference(path, old_order, new_order, reordered=True)


def _has_fields_to_compare(path: FieldPath, before: Any, after: Any) -> bool:
    if before is not None and after is not None:
        return isinstance(before, dict) and isinstance(after, dict)
    # An object that comes or goes is reported field by field, unless it is a whole item or empty.
    present = before or after
    return isinstance(present, dict) and bool(present) and not isinstance(path[-1], Item)


def _identical(one: Any, other: Any) -> bool:
    # To Python, 1 equals True.
    return bool(one == other) and json.dumps(one, sort_keys=True) == json.dumps(other, sort_keys=True)


def _by_key(path: FieldPath, value: Any) -> dict[Item, Any] | None:
    """A keyed list as a mapping; None for anything else, a list with a repeated key included."""
    names = LIST_KEYS.get(path[-1]) if path and isinstance(path[-1], str) else None
    if names is None or not isinstance(value, list | None):
        return None
    items = {}
    for entry in value or ():
        if not isinstance(entry, dict) or not all(isinstance(entry.get(name), str | int) for name in names):
            return None
        items[Item(tuple((name, entry[name]) for name in names))] = entry
    return items if len(items) == len(value or ()) else None
