"""A three-way merge of a file's edits into the live object. None stands for an absent value.

Mappings merge by field, and the lists that Kubernetes merges by key, by key. Any other list is one value.
"""

from collections.abc import Callable, Sequence
from os import PathLike
from typing import Any, NamedTuple

from controller.errors import Failure
from controller.files.editor import same
from controller.model.resources import Json
from controller.model.writes import Patch, Path
from hashing import FieldPath, Item, show_path
from hashing.difference import LIST_KEYS
from hashing.quantity import canonical_quantity

_QUANTITY_MAPS = ("limits", "requests", "overhead")
# Removing one of these only removes its entries, so an entry that someone else added stays.
_PLAIN_MAPS = ("metadata", "labels", "annotations", "nodeSelector", "resources", *_QUANTITY_MAPS)
_KEY_DEFAULTS: dict[str, Any] = {"protocol": "TCP"}


class Versions(NamedTuple):
    """One field, or a whole object, in four places."""

    original: Any  # in the file, before the edits
    edited: Any  # in the file now
    base: Any  # on the server, when the file was `original`
    live: Any  # on the server now


class FieldEdit(NamedTuple):
    """A field that was changed in the file. For a change of order, the values are the items' keys."""

    path: FieldPath
    values: Versions
    of_order: bool = False

    @property
    def field(self) -> str:
        return show_path(self.path) + (" (order)" if self.of_order else "")

    @property
    def conflicts(self) -> bool:
        _, edited, base, live = self.values
        return not self._agree(live, base) and not self._agree(live, edited)

    def _agree(self, one: Any, other: Any) -> bool:
        if len(self.path) > 1 and self.path[-2] in _QUANTITY_MAPS:
            return same(canonical_quantity(one), canonical_quantity(other))
        return same(one, other)


class EditConflict(Failure):
    def __init__(self, path: PathLike[str], edits: Sequence[FieldEdit], advice: str) -> None:
        super().__init__(f"{path}: someone else changed {len(edits)} of the fields that you edited. {advice}")
        self.path = path
        self.edits = edits


class Merge(NamedTuple):
    result: Json  # the live object with every edit made, whether or not it conflicts
    edits: list[FieldEdit]

    @property
    def conflicts(self) -> list[FieldEdit]:
        return [edit for edit in self.edits if edit.conflicts]


def merge(versions: Versions) -> Merge:
    edits = []

    def take(edit: FieldEdit) -> Any:
        edits.append(edit)
        return edit.values.edited

    return Merge(_combine((), versions, take), edits)


def advance_base(versions: Versions) -> Json:
    """The base once the edits are stored, and `live` is the server's reply.

    An edited field gets the value as the server stored it, with its defaults and spelling. The others
    keep their base, so that a change by someone else, which the file lacks, can still conflict.
    """
    swapped = versions._replace(base=versions.live, live=versions.base)
    advanced: Json = _combine((), swapped, lambda edit: edit.values.base)
    return advanced


def add_changes(patch: Patch, old: Any, new: Any, path: Path = ()) -> None:
    """Add the smallest changes that turn `old` into `new`, each relying on the value that it replaces."""
    if same(old, new):
        return
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            add_changes(patch, old.get(key), new.get(key), (*path, key))
        return
    old_items, new_items = _by_key(path[-1], old), _by_key(path[-1], new)
    if not old_items or not new_items or list(old_items) != list(new_items):
        # A patch cannot test that a key is absent from a list, so a new item relies on the whole list.
        patch.relies_on[path], patch.changes[path] = old, new
        return
    for index, (item, entry) in enumerate(old_items.items()):
        if not same(entry, new_items[item]):
            # A patch addresses an item by its position, which another item may have taken.
            patch.relies_on |= {(*path, index, name): entry.get(name) for name, _ in item.keys}
            add_changes(patch, entry, new_items[item], (*path, index))


def _combine(path: FieldPath, versions: Versions, choose: Callable[[FieldEdit], Any]) -> Any:
    """`live`, with the chosen value in place of each edited field."""
    if same(versions.original, versions.edited):
        return versions.live
    name = path[-1] if path else None
    keyed = [_by_key(name, value) for value in versions]
    is_keyed_list = None not in keyed
    if not is_keyed_list and not _merges_by_field(name, versions):
        return choose(FieldEdit(path, versions))

    parts = Versions(*(value or {} for value in (keyed if is_keyed_list else versions)))
    combined = {}
    for key in parts.live | parts.edited | parts.original:
        value = _combine((*path, key), Versions(*(part.get(key) for part in parts)), choose)
        if value is not None:
            combined[key] = value
    if not combined and None in (versions.edited, versions.live):
        return None
    if is_keyed_list:
        return [combined[key] for key in _order(path, parts, choose) if key in combined]
    return combined


def _merges_by_field(name: object, versions: Versions) -> bool:
    if not all(isinstance(value, dict | None) for value in versions):
        return False
    if name in _PLAIN_MAPS:
        return True
    # What the file had left to the server's default, such as `strategy`, is replaced whole.
    replaces_default = versions.original is None and versions.base is not None
    return not replaces_default and None not in (versions.edited, versions.live)


def _order(path: FieldPath, parts: Versions, choose: Callable[[FieldEdit], Any]) -> list[Item]:
    """Order matters: init containers run in it, and a variable can only refer to an earlier one."""
    everywhere = set(parts.original).intersection(*parts)
    orders = Versions(*([show_path((key,))[1:-1] for key in part if key in everywhere] for part in parts))
    chosen = (
        orders.live if orders.original == orders.edited else choose(FieldEdit(path, orders, of_order=True))
    )
    if chosen == orders.live:
        return _interleave(list(parts.live), list(parts.edited))
    return _interleave(list(parts.edited), list(parts.live))


def _interleave(order: list[Item], others: Sequence[Item]) -> list[Item]:
    """Each key that `order` lacks goes before the one that follows it in `others`, or else last."""
    position = len(order)
    for key in reversed(others):
        if key in order:
            position = order.index(key)
        else:
            order.insert(position, key)
    return order


def _by_key(name: object, value: Any) -> dict[Item, Json] | None:
    """A keyed list as a mapping; None for anything else, a list with a repeated key included."""
    fields = LIST_KEYS.get(name) if isinstance(name, str) else None
    if fields is None or not isinstance(value, list | None):
        return None
    items = {}
    for entry in value or ():
        if not isinstance(entry, dict):
            return None
        keys = tuple((field, entry.get(field, _KEY_DEFAULTS.get(field, ()))) for field in fields)
        if not all(isinstance(part, str | int) for _, part in keys):
            return None
        items[Item(keys)] = entry
    return items if len(items) == len(value or ()) else None
