"""The patch of a client-side apply: set what the file says, and remove what only the last apply said."""

from collections import Counter
from typing import Any

from controller.files.editor import same
from controller.model.resources import Json
from hashing.difference import LIST_KEYS

# A strategic merge knows an item by one field, and replaces a container's `claims` whole.
_MERGE_KEYS = {name: keys[0] for name, keys in LIST_KEYS.items() if name != "claims"}
# Unions: choosing one alternative drops the others, whoever set them.
_UNIONS = ("strategy", "volumes", "resourceClaims")


def three_way_patch(last: Json, wanted: Json, live: Json, *, strategic: bool) -> Json:
    """A strategic merge patch or, for a custom kind, a merge patch, in which a list is one value."""
    patch: Json = {key: None for key in last if key not in wanted}
    for key, value in wanted.items():
        before, present = last.get(key), live.get(key)
        if isinstance(value, dict) and isinstance(present, dict):
            before = before if isinstance(before, dict) else {}
            inner = three_way_patch(before, value, present, strategic=strategic)
            if strategic and key in _UNIONS:
                inner |= _retention(value, present, inner)
            if inner:
                patch[key] = inner
        elif strategic and _is_keyed(key, value) and present and _is_keyed(key, present):
            patch |= _list_patch(key, last[key] if _is_keyed(key, before) else [], value, present)
        elif value is None and not strategic:
            if before is not None or key not in last:  # A null is sent only if it is new in the file.
                patch[key] = None
        elif not same(value, present):
            patch[key] = value
    return patch


def _list_patch(name: str, last: list[Json], wanted: list[Json], live: list[Json]) -> Json:
    key = _MERGE_KEYS[name]
    before, after, present = (_by_key(key, items) for items in (last, wanted, live))
    entries = []
    for identity, item in after.items():
        if identity not in present:
            entries.append(item)
            continue
        inner = three_way_patch(before.get(identity, {}), item, present[identity], strategic=True)
        if name in _UNIONS:
            inner |= _retention(item, present[identity], inner)
        if inner:
            entries.append({key: item[key], **inner})
    entries += [{key: item[key], "$patch": "delete"} for each, item in before.items() if each not in after]
    patch: Json = {name: entries} if entries else {}
    if wanted and (entries or list(after) != list(present)):
        patch[f"$setElementOrder/{name}"] = [{key: item[key]} for item in wanted]
    return patch


def _retention(wanted: Json, live: Json, changes: Json) -> Json:
    kept = sorted(key for key, value in wanted.items() if value is not None)
    return {"$retainKeys": kept} if kept and (changes or live.keys() - wanted.keys()) else {}


def _by_key(key: str, items: list[Json]) -> dict[tuple[str | int, int], Json]:
    """A key may repeat, as port 53 does for TCP and UDP. Those pair up in their order."""
    seen: Counter[str | int] = Counter()
    keyed = {}
    for item in items:
        keyed[item[key], seen[item[key]]] = item
        seen[item[key]] += 1
    return keyed


def _is_keyed(name: str, value: Any) -> bool:
    key = _MERGE_KEYS.get(name)
    return (
        key is not None
        and isinstance(value, list)
        and all(isinstance(item, dict) and isinstance(item.get(key), str | int) for item in value)
    )
