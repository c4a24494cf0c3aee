"""Object metadata, conditions and timestamps, as they are on the wire."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

import msgspec

from controller.model.resources import Json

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
    managed_fields: msgspec.Raw = msgspec.Raw(b"[]")

    def __post_init__(self) -> None:
        # A Raw is a view, and would keep the whole reply alive in the cache.
        self.managed_fields = self.managed_fields.copy()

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
