"""What was declared for a ReplicaSet, and what admission made of it.

Only a digest of an old declared template is kept. But `managedFields` is written before admission
runs, so a field that no manager lists is one that admission added.
"""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from controller.model.deployment import Deployment
from controller.model.managed_fields import ownerships
from controller.model.replica_set import ReplicaSet
from controller.model.resources import Json
from controller.plan.identity import edits
from hashing import Difference, FieldPath, Item, differences, template_digest
from hashing.difference import LIST_KEYS

_TEMPLATE = ("spec", "template")


class Origin(NamedTuple):
    declared: Json
    admitted: list[Difference]
    exact: bool  # False if the stored template differs from the declared one in further, unknown ways


def origin_of(deployment: Deployment, rs: ReplicaSet) -> Origin:
    stored, owners = rs.template.decode(), ownerships(rs.metadata)
    if rs.made_for == rs.template.digest:
        return Origin(stored, [], exact=True)
    if rs.made_for == deployment.template.digest and not edits.others_wrote_template(rs):
        declared = deployment.template.decode()
    elif edits.creator(rs):
        declared = pruned(stored, _TEMPLATE, lambda path: any(owner.lists(path) for owner in owners))
    else:
        declared = stored
    return Origin(declared, differences(declared, stored), rs.made_for in (None, template_digest(declared)))


def pruned(value: Any, path: FieldPath, keep: Callable[[FieldPath], bool]) -> Any:
    """The value at `path`, with only the fields and keyed items to keep."""

    def kept(parts: Iterable[tuple[str | Item, Any]]) -> dict[str | Item, Any]:
        return {step: pruned(part, (*path, step), keep) for step, part in parts if keep((*path, step))}

    if isinstance(value, dict):
        return kept(value.items())
    keys = LIST_KEYS.get(path[-1]) if isinstance(value, list) and isinstance(path[-1], str) else None
    if keys and all(isinstance(entry, dict) and entry.keys() >= set(keys) for entry in value):
        items = [(Item(tuple((key, entry[key]) for key in keys)), entry) for entry in value]
        if len(dict(items)) == len(items):
            return list(kept(items).values())
    return value
