"""Pod templates: how two differ, and which one was declared for a ReplicaSet before admission changed it.

Only a digest of an old declared template is kept. But `managedFields` is written before admission
runs, so a field that no manager lists is one that admission added.
"""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import msgspec

from controller.files.editor import same
from controller.model.config_template import without_stamp
from controller.model.deployment import Deployment
from controller.model.managed_fields import ownerships
from controller.model.nulls import with_null_items
from controller.model.replica_set import ReplicaSet
from controller.model.resources import Json
from controller.model.template import Template
from controller.plan.identity import edits
from controller.views.results import FieldChange
from hashing import FieldPath, Item, differences, show_path, template_digest
from hashing.difference import LIST_KEYS


class DeclaredTemplate(NamedTuple):
    template: Json
    exact: bool  # False if admission or an edit also overwrote declared values, which are lost


def declared_template(deployment: Deployment, rs: ReplicaSet) -> DeclaredTemplate:
    template, owners = rs.template.decode(), ownerships(rs.metadata)
    if rs.made_for == rs.template.digest:
        return DeclaredTemplate(plain(rs.template), exact=True)
    if rs.made_for == deployment.template.digest and not edits.others_wrote_template(rs):
        template = deployment.template.decode()
    elif edits.creator(rs):
        template = pruned(template, ("spec", "template"), lambda path: any(o.lists(path) for o in owners))
    exact = rs.made_for in (None, template_digest(template))
    return DeclaredTemplate(plain(Template.of(msgspec.json.encode(template))), exact)


def plain(template: Template) -> Json:
    """Without the stamp and the copies' names. Those are changes of configuration, and shown as such."""
    return without_stamp(template).decode()


def field_changes(before: Json, after: Json, *, skip: int = 0) -> tuple[FieldChange, ...]:
    """`skip` leaves that many leading steps out of each field's name."""
    found = (d for d in differences(before, after) if not same(*map(with_null_items, (d.before, d.after))))
    return tuple(FieldChange(show_path(d.path[skip:]), d.before, d.after, d.reordered) for d in found)


def images(rs: ReplicaSet) -> tuple[str, ...]:
    return tuple(container.get("image", "") for container in rs.template.decode()["spec"]["containers"])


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
