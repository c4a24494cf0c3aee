"""Writes as values. Each says what must still be true for it to take effect."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import Any

from controller.model.meta import Metadata
from controller.model.resources import Json, Resource

Path = tuple[str | int, ...]


class Guard(Enum):
    EXACT = "exact"  # the object is unchanged in every way
    FROM = "from"  # it is the same object, and the fields in `relies_on` are unchanged


@dataclass(frozen=True, slots=True)
class Create:
    """Always a POST, which cannot overwrite anything."""

    resource: Resource
    namespace: str
    body: Json
    dry_run: bool = False

    @property
    def name(self) -> str:
        return str(self.body["metadata"]["name"])


@dataclass(slots=True)
class _GuardedWrite:
    resource: Resource
    seen: Metadata  # the version of the object that the write was planned for

    @property
    def namespace(self) -> str:
        return self.seen.namespace

    @property
    def name(self) -> str:
        return self.seen.name


@dataclass(slots=True)
class Patch(_GuardedWrite):
    """A value of None means that the field is absent."""

    guard: Guard = Guard.FROM
    subresource: str = ""
    changes: dict[Path, Any] = field(default_factory=dict)
    relies_on: dict[Path, Any] = field(default_factory=dict)

    def change(self, path: Path, old: Any, new: Any) -> None:
        if old != new:
            self.relies_on[path] = old
            self.changes[path] = new

    def rely_on_spec(self) -> None:
        # Test the generation, because a size can return to an old value.
        self.relies_on["metadata", "generation"] = self.seen.generation

    def rely_on_labels(self, *keys: str) -> None:
        if labels := self.seen.labels:
            self.relies_on |= {("metadata", "labels", key): labels.get(key) for key in sorted(keys)}

    def label(self, values: Mapping[str, str | None]) -> None:
        self._change_keys(("metadata", "labels"), self.seen.labels, values)

    def annotate(self, values: Mapping[str, str | None]) -> None:
        self._change_keys(("metadata", "annotations"), self.seen.annotations, values)

    def _change_keys(self, path: Path, old: dict[str, str], values: Mapping[str, str | None]) -> None:
        if old:
            for key, value in values.items():
                self.change((*path, key), old.get(key), value)
        elif added := {key: value for key, value in values.items() if value is not None}:
            # A key cannot be added to a map that is absent.
            self.change(path, None, self.changes.get(path, {}) | added)


@dataclass(slots=True)
class Delete(_GuardedWrite):
    """Holds only while the object is unchanged in every way."""


Write = Create | Patch | Delete


def stored_at(body: Json, path: Path) -> Any:
    """None if it is absent."""
    value: Any = body
    try:
        for step in path:
            value = value[step]
    except (LookupError, TypeError):
        return None
    return value
