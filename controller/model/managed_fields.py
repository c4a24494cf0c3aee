"""Who owns which field, according to `metadata.managedFields`."""

import json
from collections import defaultdict
from collections.abc import Iterable

import msgspec

from controller.model.meta import Metadata
from controller.model.nesting import decoder
from controller.model.resources import Json
from hashing import FieldPath, Item

# In an entry, `{}` can mean the whole value or an object with no owned field left. These objects are
# owned field by field, so for them it means that none is left.
_OWNED_BY_FIELD = frozenset(
    {"metadata", "labels", "annotations", "resources", "limits", "requests", "securityContext"}
    | {"capabilities", "affinity", "nodeAffinity", "podAffinity", "podAntiAffinity"}
    | {"lifecycle", "dnsConfig", "emptyDir", "env", "ports", "volumeMounts", "volumes"}
)


class ManagedFieldsEntry(msgspec.Struct, frozen=True):
    manager: str = ""
    subresource: str = ""
    time: str = ""
    raw_fields: msgspec.Raw = msgspec.field(default=msgspec.Raw(b"{}"), name="fieldsV1")


class Ownership:
    """The fields of one manager."""

    def __init__(self, entry: ManagedFieldsEntry) -> None:
        self.manager = entry.manager
        self._fields = _decode_fields(entry.raw_fields)

    def lists(self, path: FieldPath) -> bool:
        node = self._fields
        for index, step in enumerate(path):
            child = node.get(_field_key(step))
            if child is None:
                return index > 0 and not node and path[index - 1] not in _OWNED_BY_FIELD
            node = child
        return True

    @property
    def annotations(self) -> set[str]:
        listed = (self._fields.get("f:metadata") or {}).get("f:annotations") or ()
        return {key.removeprefix("f:") for key in listed if key.startswith("f:")}


class Owners:
    """The fields of several managers as one tree, so that a search takes no longer for thousands of them."""

    def __init__(self, owners: Iterable[Ownership] = ()) -> None:
        self._nodes = [(owner.manager, owner._fields) for owner in owners]
        self._children: dict[str, Owners] | None = None
        self._whole: str | None = None  # a manager that lists this value, and no field of it

    def manager_of(self, path: FieldPath) -> str | None:
        """One of those whose `lists` is true."""
        tree = self
        for index, step in enumerate(path):
            children = tree._expand()
            if tree._whole and index > 0 and path[index - 1] not in _OWNED_BY_FIELD:
                return tree._whole
            if (key := _field_key(step)) not in children:
                return None
            tree = children[key]
        return tree._nodes[0][0]

    def _expand(self) -> dict[str, "Owners"]:
        if self._children is None:
            self._children = defaultdict(Owners)
            self._whole = next((manager for manager, node in self._nodes if not node), None)
            for manager, node in self._nodes:
                for key, child in node.items():
                    self._children[key]._nodes.append((manager, child))
        return self._children


_decode_entries = decoder(list[ManagedFieldsEntry])
_decode_fields = decoder(Json)


def entries(metadata: Metadata) -> list[ManagedFieldsEntry]:
    return _decode_entries(bytes(metadata.managed_fields))


def ownerships(metadata: Metadata) -> list[Ownership]:
    """Those of the object itself, not of its status or scale."""
    return [Ownership(entry) for entry in entries(metadata) if not entry.subresource]


def _field_key(step: str | Item) -> str:
    if isinstance(step, Item):
        return "k:" + json.dumps(dict(step.keys), separators=(",", ":"), sort_keys=True, ensure_ascii=False)
    return "f:" + step
