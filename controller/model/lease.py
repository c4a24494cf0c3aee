"""Rollwright's Leases: what each one claims, and which of them are live."""

import hashlib
import math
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
    def acquire_time(self) -> str:
        return str(self.spec.get("acquireTime") or "")

    @property
    def transitions(self) -> int:
        return int(self.spec.get("leaseTransitions") or 0)

    @property
    def scope(self) -> Scope:
        """If the annotation is missing or does not match the name, assume all namespaces, which is safe."""
        annotations = self.metadata.annotations
        native = annotations.get(NATIVE) == "true"
        recorded = Scope(frozenset(annotations.get(NAMESPACES, _ALL).split(",")), native)
        return recorded if recorded.lease_name == self.name else Scope(frozenset(), native)

    def competes_with(self, scope: Scope) -> bool:
        return self.is_rollwrights and self.scope.overlaps(scope)

    def is_same_version(self, other: "Lease") -> bool:
        # Compare the spec too, because a restored etcd gives out resource versions again.
        return (self.metadata.resource_version, self.spec) == (other.metadata.resource_version, other.spec)

    def ends_term_of(self, held: "Lease") -> bool:
        """Whether this is `held` after a release or a later claim. A Lease from a backup is neither."""
        released = not self.holder and self.acquire_time == held.acquire_time
        return self.metadata.uid == held.metadata.uid and (released or self.transitions > held.transitions)


decode_lease = msgspec.json.Decoder(Lease).decode


class Sighting(NamedTuple):
    lease: Lease
    at: float
    duration: float
    vanished: bool = False  # The Lease was deleted, or put back to an earlier term.

    @property
    def live_until(self) -> float:
        return self.at + self.duration


class Sightings:
    """The terms of other instances. One is live until it ends, or we have seen it unchanged for its duration.

    The times in a Lease are never compared with a clock, so the clocks of two machines need not agree.
    """

    def __init__(self, own_identity: str, default_duration: float) -> None:
        self.listed_at = -math.inf  # when the latest list was asked for
        self._own_identity = own_identity
        self._default_duration = default_duration
        self._by_term: dict[tuple[str, str, str], Sighting] = {}

    def note(self, lease: Lease, now: float) -> None:
        """Safe for a version that arrives late, which ends no later term."""
        for term, seen in list(self._by_term.items()):
            if lease.ends_term_of(seen.lease):
                del self._by_term[term]
        if lease.holder in ("", self._own_identity):
            return
        known = self._by_term.get(_term(lease))
        if known is None or known.vanished or not known.lease.is_same_version(lease):
            duration = float(lease.spec.get("leaseDurationSeconds") or self._default_duration)
            self._by_term[_term(lease)] = Sighting(lease, now, duration)

    def note_all(self, leases: Iterable[Lease], asked_at: float, now: float) -> None:
        self.listed_at = asked_at
        missing = {term for term, seen in self._by_term.items() if seen.at <= asked_at}
        for lease in leases:
            self.note(lease, now)
            missing.discard(_term(lease))
        for term in missing & self._by_term.keys():
            seen = self._by_term[term]
            if not seen.vanished:  # Its holder may have renewed it just before, and does not know yet.
                self._by_term[term] = seen._replace(at=now, vanished=True)
            elif asked_at >= seen.live_until:
                del self._by_term[term]

    def live(self) -> list[Sighting]:
        """Only a list lets a term expire, and it proves only that the Lease was unchanged until we asked."""
        return [seen for seen in self._by_term.values() if self.listed_at < seen.live_until]


def _term(lease: Lease) -> tuple[str, str, str]:
    return lease.metadata.uid, lease.holder, lease.acquire_time
