"""Who owns which field, according to `metadata.managedFields`."""

import json

import msgspec

from controller.model.meta import Metadata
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
        self._fields = msgspec.json.decode(entry.raw_fields, type=Json)

    def lists(self, path: FieldPath) -> bool:
        node = self._fields
        for index, step in enumerate(path):
            child = node.get(_field_key(step))
            if child is None:
                return index > 0 and not node and path[index - 1] not in _OWNED_BY_FIELD
            node = child
        return True


_decode_entries = msgspec.json.Decoder(list[ManagedFieldsEntry]).decode


def entries(metadata: Metadata) -> list[ManagedFieldsEntry]:
    return _decode_entries(metadata.managed_fields)


def ownerships(metadata: Metadata) -> list[Ownership]:
    """Those of the object itself, not of its status or scale."""
    return [Ownership(entry) for entry in entries(metadata) if not entry.subresource]


def _field_key(step: str | Item) -> str:
    if isinstance(step, Item):
        return "k:" + json.dumps(dict(step.keys), separators=(",", ":"), sort_keys=True, ensure_ascii=False)
    return "f:" + step
