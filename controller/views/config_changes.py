"""How the configuration of two revisions differs: by object, by key and, for a ConfigMap, by line."""

from collections.abc import Iterable, Sequence
from difflib import unified_diff
from itertools import islice

from controller.model.config_objects import Content, Data
from controller.model.config_policy import is_secret
from controller.model.config_template import Entries, Entry, changed_keys
from controller.model.text import listed
from controller.views.results import ConfigChange, KeyChange

_MAX_LINES = 5000  # of one value. The time that a comparison takes can grow with their square.
_MAX_KEYS_NAMED = 5


def config_changes(
    before: Entries, after: Entries, contents: Iterable[Content] = ()
) -> tuple[ConfigChange, ...]:
    """Lines are given where `contents` has the data of both sides.

    An object that only one side has is left out. The template has then changed, or the tracking.
    """
    by_digest = {each.digest: each for each in contents if each.data is not None}
    return tuple(
        ConfigChange(name, _keys(before[name], after[name], {} if is_secret(name) else by_digest))
        for name in sorted(before.keys() & after.keys())
        if before[name].digest != after[name].digest
    )


def in_brief(change: ConfigChange) -> str:
    """Such as `configmap/app (keys mode, url)`."""
    keys = [each.key for each in change.keys or ()]
    if len(keys) > _MAX_KEYS_NAMED:
        keys[_MAX_KEYS_NAMED:] = [f"and {len(keys) - _MAX_KEYS_NAMED} more"]
    return change.object + (f" ({listed('key', keys)})" if keys else "")


def _keys(before: Entry, after: Entry, contents: dict[str, Content]) -> tuple[KeyChange, ...] | None:
    old, new = contents.get(before.digest), contents.get(after.digest)
    # A large record has no keys, but the data has.
    old_keys, new_keys = dict(old.keys) if old else before.keys, dict(new.keys) if new else after.keys
    if old_keys is None or new_keys is None:
        return None
    return tuple(
        KeyChange(
            key,
            "added" if key not in old_keys else "removed" if key not in new_keys else "changed",
            _lines(key, old.data, new.data) if old and new and old.data and new.data else None,
        )
        for key in changed_keys(Entry("", keys=old_keys), Entry("", keys=new_keys)) or ()
    )


def _lines(key: str, before: Data, after: Data) -> tuple[str, ...] | None:
    if key in before.binary_data or key in after.binary_data:
        return None
    sides: Sequence[list[str]] = [
        each.data[key].split("\n") if key in each.data else [] for each in (before, after)
    ]
    if not any(side and side[-1] for side in sides):  # A final line break shows only if it is what changed.
        sides = [side[:-1] for side in sides]
    if (longest := max(map(len, sides))) > _MAX_LINES:
        return None
    lines = islice(unified_diff(sides[0], sides[1], n=0, lineterm=""), 2, None)
    return tuple(line for line in lines if (longest > 1 and all(sides)) or not line.startswith("@@"))
