"""Object metadata, conditions and timestamps, as they are on the wire."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any, SupportsBytes

import msgspec

from controller.model.resources import Json
from controller.model.sharing import SharedText, share_strings, shared, shared_string

if TYPE_CHECKING:
    _JsonText = SupportsBytes
else:
    _JsonText = msgspec.Raw  # so that msgspec leaves it undecoded

LARGEST_INT32 = 2**31 - 1
LARGEST_INT64 = 2**63 - 1
ANNOTATIONS_LIMIT = 256 * 1024  # bytes, for all annotations of one object together


class Metadata(msgspec.Struct, rename="camel", gc=False):
    name: str
    namespace: str = ""
    uid: str = ""
    resource_version: str = ""
    generation: int = 0
    creation_timestamp: str | None = None
    deletion_timestamp: str | None = None
    labels: dict[str, str] = {}
    annotations: dict[str, str] = {}
    owner_references: list[Json] = []
    finalizers: tuple[str, ...] = ()
    managed_fields: _JsonText = msgspec.Raw(b"[]")

    def __post_init__(self) -> None:
        # A Raw is a view, and would keep the whole reply alive in the cache.
        self.managed_fields = bytes(self.managed_fields)

    def share(self) -> None:
        """Save memory. That takes time, so it is for an object at rest, which may be cached for long."""
        # The separator parts the times and uids from the fields of the spec, which many objects share.
        self.managed_fields = SharedText.split(bytes(self.managed_fields), b"}}}")
        self.namespace = shared_string(self.namespace)
        self.creation_timestamp = self.creation_timestamp and shared_string(self.creation_timestamp)
        share_strings(self.labels)
        self.annotations = shared(self.annotations)
        self.owner_references = shared(self.owner_references)

    @property
    def controller(self) -> Json | None:
        for owner in self.owner_references:
            if owner.get("controller"):
                return owner
        return None

    @property
    def deleting(self) -> bool:
        return self.deletion_timestamp is not None


def annotation_size(key: str, value: str) -> int:
    return len(key) + len(value.encode())


def annotations_fit(annotations: Mapping[str, str]) -> bool:
    return sum(annotation_size(*each) for each in annotations.items()) <= ANNOTATIONS_LIMIT


def find_condition(conditions: list[Json] | None, type_: str) -> Json | None:
    for condition in conditions or ():
        if condition.get("type") == type_:
            return condition
    return None


def whole_number(text: Any) -> int | None:
    """A count stored as text; None if it is absent or anything else."""
    if isinstance(text, str) and text.isascii() and text.isdigit() and len(text) <= 19:
        return number if (number := int(text)) <= LARGEST_INT64 else None
    return None


def format_time(seconds: float) -> str:
    return datetime.fromtimestamp(int(seconds), UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def parse_time(text: Any) -> float | None:
    try:
        return datetime.fromisoformat(text).timestamp()
    except (TypeError, ValueError):
        return None
