"""Who owns the fields of a source, and the same owners for its copy."""

import json
from typing import Any

import msgspec

from controller.files.conversion import as_kind
from controller.files.reader import value_at
from controller.kube.client import APPLY_PATCH, FIELD_MANAGER, ApiClient
from controller.model import names
from controller.model.migration import COPY, MIGRATION_LABELS, role
from controller.model.resources import Json
from controller.operations.migrate.paused_copy import declared_part
from controller.views.lookup import LiveDeployment

_CREATOR = (FIELD_MANAGER, "Update", None)


async def inherited_managers(api: ApiClient, source: LiveDeployment, copy: LiveDeployment) -> list[Json]:
    """The copy's `managedFields`, with each field given to the manager that owned it on the source.

    Whoever creates an object owns all of it. If that stayed so, a later server-side apply could not
    change a field without a conflict, or remove one.
    """
    to = copy.deployment.resource
    former = _writers(source)
    declared = declared_part(source)
    inherited = {}
    for entry in former:
        if _declares_manifest(entry):
            applied = _owned_part(declared, entry, former)
            fields = await _fields_if_applied(api, copy, entry["manager"], applied)
        else:
            fields = _without_migration_fields(entry)
        if fields:
            inherited[_identity(entry)] = entry | {"apiVersion": to.api_version, "fieldsV1": fields}
    own = {_identity(entry): entry for entry in _entries(copy.body)}
    own.pop(_CREATOR, None)
    if role(source.deployment) == COPY:  # Its own migration was never finished.
        inherited.pop(_CREATOR, None)
    return list((own | inherited).values())


def applied_parts(source: LiveDeployment) -> dict[str, Json]:
    """What each server-side applier still owns of its manifest, by the name of its manager."""
    writers = _writers(source)
    return {
        entry["manager"]: _owned_part(declared_part(source), entry, writers)
        for entry in writers
        if _identity(entry)[1:] == ("Apply", None)
    }


def is_applied_client_side(source: LiveDeployment) -> bool:
    """kubectl keeps the last-applied annotation after a change to server-side apply, under an applier."""
    path = ("fieldsV1", "f:metadata", "f:annotations", f"f:{names.LAST_APPLIED}")
    owners = {entry["operation"] for entry in _writers(source) if value_at(entry, *path) is not None}
    return bool(source.deployment.metadata.annotations.get(names.LAST_APPLIED)) and owners != {"Apply"}


def _writers(source: LiveDeployment) -> list[Json]:
    return [entry for entry in _entries(source.body) if entry.get("subresource") != "status"]


def _declares_manifest(entry: Json) -> bool:
    """True for an applier, and for the creator: kubectl and Helm take its fields over when they apply."""
    is_creator = "f:selector" in entry.get("fieldsV1", {}).get("f:spec", {})
    return (entry["operation"] == "Apply" or is_creator) and not entry.get("subresource")


async def _fields_if_applied(api: ApiClient, copy: LiveDeployment, manager: str, applied: Json) -> Json:
    """Ask the server for the field set, because the schemas of the two kinds divide an object differently."""
    kind, namespace, name = copy.deployment.key
    metadata = applied.get("metadata", {}) | {"name": name}
    body = as_kind({"spec": {}} | applied | {"kind": kind.kind, "metadata": metadata}, kind)
    reply = await api.request(
        "PATCH",
        kind.path(namespace, name),
        params={"fieldManager": manager, "force": True, "dryRun": "All"},
        body=body,
        content_type=APPLY_PATCH,
    )
    entries = {_identity(entry): entry for entry in _entries(msgspec.json.decode(reply))}
    fields: Json = entries.get((manager, "Apply", None), {}).get("fieldsV1", {})
    return fields


def _owned_part(declared: Json, entry: Json, writers: list[Json]) -> Json:
    others = [other.get("fieldsV1", {}) for other in writers if other is not entry]
    part: Json = _extract(declared, entry.get("fieldsV1", {}), others)
    return part


def _extract(value: Any, fields: Json, others: list[Json]) -> Any:
    """The part of `value` that a set of fields covers. `others` are the other managers' sets there."""
    if not fields:
        # Either all of an atomic value, or an empty mapping that others have since filled.
        filled_by_others = any(other.keys() - {"."} for other in others)
        return type(value)() if filled_by_others else value

    def child(key: str, part: Any) -> Any:
        return _extract(part, fields[key], [other[key] for other in others if key in other])

    if isinstance(value, dict):
        return {name: child(f"f:{name}", part) for name, part in value.items() if f"f:{name}" in fields}
    keys = {key: json.loads(key[2:]) for key in fields if key.startswith("k:")}
    return [
        identity | child(key, item)
        for item in value
        for key, identity in keys.items()
        if identity.items() <= item.items()
    ]


def _without_migration_fields(entry: Json) -> Json:
    """The manager's fields, without the pause and the labels that the migration put on the source."""
    fields: Json = entry.get("fieldsV1", {})
    if entry["manager"] != FIELD_MANAGER:
        return fields
    added: Json = {"f:labels": {".": {}} | {f"f:{label}": {} for label in MIGRATION_LABELS}}
    return _subtract(fields, {"f:metadata": added, "f:spec": {"f:paused": {}}})


def _subtract(fields: Json, unwanted: Json) -> Json:
    rest = {key: _subtract(part, unwanted[key]) if key in unwanted else part for key, part in fields.items()}
    return {key: part for key, part in rest.items() if part or key not in unwanted}


def _entries(body: Json) -> list[Json]:
    return body["metadata"].get("managedFields") or []


def _identity(entry: Json) -> tuple[str, str, str | None]:
    return entry["manager"], entry["operation"], entry.get("subresource")
