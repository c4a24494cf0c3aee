"""The note that a leader leaves on its Lease: the newest resource version that it knew, for each watch."""

from collections import deque
from collections.abc import Iterable
from typing import Annotated

import msgspec

from controller.model import names
from controller.model.lease import Lease
from controller.model.meta import LARGEST_INT64

NOTE = names.PREFIX + "handover"


class _Note(msgspec.Struct, rename="camel", forbid_unknown_fields=True):
    acquire_time: str  # of the term that wrote it
    versions: dict[str, Annotated[int, msgspec.Meta(ge=0, le=LARGEST_INT64)]]


def encode_note(held: Lease, versions: dict[str, int]) -> str:
    return msgspec.json.encode(_Note(held.acquire_time, versions)).decode()


class LeaseHistory:
    """The changes to the Leases that overlap ours, in the order of one watch with no gap.

    A list cannot prove that nobody led since a note was written: their Lease may have been deleted.
    """

    def __init__(self, own_name: str, listed: Iterable[Lease] = ()) -> None:
        self._own_name = own_name
        self._latest: deque[Lease] = deque(maxlen=3)
        self._held_by_others: set[str] = set()
        for lease in sorted(listed, key=lambda lease: lease.name == own_name):
            self.add(lease)

    def add(self, lease: Lease) -> None:
        self._latest.append(lease)
        if not lease.holder:
            self._held_by_others.discard(lease.metadata.uid)
        elif lease.name != self._own_name:
            self._held_by_others.add(lease.metadata.uid)

    def add_deletion(self) -> None:
        # A deleted Lease still counts as held, since its holder may not know.
        self._latest.clear()

    def has_reached(self, lease: Lease) -> bool:
        return any(lease.is_same_version(seen) for seen in self._latest)

    def handed_over(self, claim: Lease) -> dict[str, int]:
        """The note's versions, if the last three changes are a term, its release, and this claim."""
        own = [lease for lease in self._latest if lease.metadata.uid == claim.metadata.uid]
        if len(own) < 3 or self._held_by_others or not own[-1].is_same_version(claim):
            return {}
        held, released, _ = own
        try:
            note = msgspec.json.decode(released.metadata.annotations.get(NOTE, ""), type=_Note)
        except msgspec.DecodeError:
            return {}
        is_last_write_of_term = held.holder and not released.holder and note.acquire_time == held.acquire_time
        return note.versions if is_last_write_of_term else {}
