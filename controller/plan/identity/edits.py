"""Positive evidence that someone changed a declared field on a ReplicaSet.

Admission also makes a stored template differ from the declared one, but leaves no trace in
`managedFields`, whereas a person or a tool does. Without such a trace, it counts as no edit.
"""

from functools import lru_cache
from typing import NamedTuple

import msgspec

from controller.model import names
from controller.model.managed_fields import Owners, Ownership, ownerships
from controller.model.replica_set import ReplicaSet
from controller.model.template import Template
from hashing import Difference, differences, show_path

_SELECTOR = ("spec", "selector")
_TEMPLATE = ("spec", "template")
_encode_sorted = msgspec.json.Encoder(order="sorted").encode


class Edit(NamedTuple):
    """It holds no values, since a template may contain secrets."""

    field: str
    manager: str | None  # a removal leaves no name behind

    def __str__(self) -> str:
        return f"{self.field} was changed by {self.manager}" if self.manager else f"{self.field} was removed"


def find(declared: Template, rs: ReplicaSet) -> tuple[Edit, ...]:
    return () if rs.template.digest in (declared.digest, rs.first_seen) else _find(declared, rs)


@lru_cache(maxsize=4)  # Each plan asks several times.
def _find(declared: Template, rs: ReplicaSet) -> tuple[Edit, ...]:
    maker, others = _managers(rs)
    # The creator's entry shows a removal only if the creator is known to have sent the declared field.
    we_sent_it = maker and maker.manager == names.MANAGER and names.LACKS not in rs.metadata.labels
    sent_it_all = we_sent_it or (maker and rs.first_seen == declared.digest)
    editors, found = Owners(others), []
    for difference in differences(declared.decode(), rs.template.decode()):
        path = (*_TEMPLATE, *difference.path)
        if _only_adds(difference) or (maker and maker.lists(path)):
            continue
        editor = editors.manager_of(path)
        if editor or (sent_it_all and difference.after is None):
            found.append(Edit(show_path(difference.path), editor))
    return tuple(found)


def lacks_a_field(declared: Template, rs: ReplicaSet) -> bool:
    """This happens when admission removes a newly declared field, so the ReplicaSet stays current."""
    return any(each.after is None for each in differences(declared.decode(), rs.template.decode()))


def creator(rs: ReplicaSet) -> str | None:
    maker, _ = _managers(rs)
    return maker.manager if maker else None


def others_wrote_template(rs: ReplicaSet) -> bool:
    _, others = _managers(rs)
    return any(other.lists(_TEMPLATE) for other in others)


def _managers(rs: ReplicaSet) -> tuple[Ownership | None, list[Ownership]]:
    """The creator, and the rest. A selector cannot be changed, so its owner made the ReplicaSet."""
    owners = ownerships(rs.metadata)
    makers = [owner for owner in owners if owner.lists(_SELECTOR)]
    # Whoever applies the same selector becomes an owner too, so prefer ourselves.
    maker = min(makers, key=lambda owner: owner.manager != names.MANAGER, default=None)
    return maker, [owner for owner in owners if owner is not maker]


def _only_adds(difference: Difference) -> bool:
    before, after = difference.before, difference.after
    if before is None or difference.reordered:
        return True
    # One more toleration leaves the declared ones as they are. One more argument changes a command.
    if isinstance(before, list) and isinstance(after, list):
        staying = set(map(_encode_sorted, after))
        return all(isinstance(item, dict) and _encode_sorted(item) in staying for item in before)
    return False
