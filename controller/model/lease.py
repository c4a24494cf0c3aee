"""Rollwright's Leases: what each one claims, and which of them are live."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import msgspec

from controller.model import names
from controller.model.meta import Metadata
from controller.model.resources import Json

NAMESPACES = names.PREFIX + "namespaces"  # separated by commas, or "*" for all
NATIVE = names.PREFIX + "native"  # "true" if the holder was started with --native

_ALL = "*"
_NAME = re.compile(rf"{names.MANAGER}(-[0-9a-f]{{10}})?")


@dataclass(frozen=True, slots=True)
class Scope:
    namespaces: frozenset[str]  # none means all
    native: bool = False

    @property
    def lease_name(self) -> str:
        if not self.namespaces:
            return names.MANAGER
        return f"{names.MANAGER}-{hashlib.sha256(self._listed.encode()).hexdigest()[:10]}"

    @property
    def annotations(self) -> dict[str, str]:
        return {NAMESPACES: self._listed, NATIVE: str(self.native).lower()}

    @property
    def _listed(self) -> str:
        return ",".join(sorted(self.namespaces)) or _ALL

    def overlaps(self, other: "Scope") -> bool:
        """Every instance serves the custom kind, so the namespaces alone decide."""
        return not self.namespaces or not other.namespaces or bool(self.namespaces & other.namespaces)


class Lease(msgspec.Struct):
    metadata: Metadata
    spec: Json = {}

    @property
    def name(self) -> str:
        return self.metadata.name

    @property
    def is_rollwrights(self) -> bool:
        return _NAME.fullmatch(self.name) is not None

    @property
    def holder(self) -> str:
        return str(self.spec.get("holderIdentity") or "")

    @property
    def scope(self) -> Scope:
        """If the annotation is missing or does not match the name, assume all namespaces, which is safe."""
        annotations = self.metadata.annotations
        native = annotations.get(NATIVE) == "true"
        recorded = Scope(frozenset(annotations.get(NAMESPACES, _ALL).split(",")), native)
        return recorded if recorded.lease_name == self.name else Scope(frozenset(), native)


decode_lease = msgspec.json.Decoder(Lease).decode


class _Sighting(NamedTuple):
    lease: Lease
    live_until: float
    deleted: bool = False


class Sightings:
    """A held Lease is live until we have seen it unchanged for its duration.

    The times in a Lease are never read, so the clocks of two machines need not agree.
    """

    def __init__(self, default_duration: float) -> None:
        self._default_duration = default_duration
        self._by_uid: dict[str, _Sighting] = {}

    def note(self, lease: Lease, now: float) -> None:
        known = self._by_uid.get(lease.metadata.uid)
        if not lease.holder:
            self._by_uid.pop(lease.metadata.uid, None)
        elif known is None or known.lease.metadata.resource_version != lease.metadata.resource_version:
            self._by_uid[lease.metadata.uid] = _Sighting(lease, now + self._duration(lease))

    def note_all(self, leases: Iterable[Lease], now: float) -> None:
        missing = set(self._by_uid)
        for lease in leases:
            self.note(lease, now)
            missing.discard(lease.metadata.uid)
        for uid in missing:
            lease, live_until, deleted = self._by_uid[uid]
            if not deleted:  # Its holder may have renewed it just before, and does not know yet.
                self._by_uid[uid] = _Sighting(lease, now + self._duration(lease), deleted=True)
            elif now > live_until + self._duration(lease):
                del self._by_uid[uid]

    def live(self, at: float) -> list[Lease]:
        return [seen.lease for seen in self._by_uid.values() if at < seen.live_until]

    def _duration(self, lease: Lease) -> float:
        return float(lease.spec.get("leaseDurationSeconds") or self._default_duration)
