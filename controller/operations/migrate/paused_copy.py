"""The copy of the source that becomes the target: its manifest, and the owners of its fields."""

import hashlib
import json
from contextlib import suppress
from typing import Any

import msgspec

from controller.files.conversion import as_kind
from controller.kube.client import APPLY_PATCH, FIELD_MANAGER, ApiClient
from controller.model import names
from controller.model.migration import COPY, COPY_OF, MIGRATION_LABELS, labels_for_role, paused_by_user, role
from controller.model.resources import Json
from controller.operations.deploy_tool import argo_tracking_labels
from controller.operations.migrate.state import Migration
from controller.views.lookup import LiveDeployment

_CREATOR = (FIELD_MANAGER, "Update", None)


def needs_copy(migration: Migration) -> bool:
    """Keep the copy up to date until the pods have moved. A stale one would roll them back."""
    if migration.target is None or migration.twin:
        return migration.target is None
    wanted: str = _manifest(migration)["metadata"]["labels"][COPY_OF]
    return migration.target.deployment.metadata.labels.get(COPY_OF) != wanted


async def store_copy(api: ApiClient, migration: Migration, *, dry_run: bool = False) -> LiveDeployment:
    body, to, (_, namespace, name) = _manifest(migration), migration.to, migration.source.deployment.key
    method, path = "POST", to.path(namespace)
    if migration.target:
        method, path = "PUT", to.path(namespace, name)
        body["metadata"]["resourceVersion"] = migration.target.deployment.metadata.resource_version
    params = {"fieldValidation": "Strict", "dryRun": "All" if dry_run else None}
    return LiveDeployment.of(
        to, msgspec.json.decode(await api.request(method, path, params=params, body=body))
    )


def _manifest(migration: Migration) -> Json:
    """The copy is paused, because a running Deployment with no ReplicaSet creates one."""
    copy = as_kind(_declared_part(migration.source), migration.to)
    annotations = copy["metadata"].get("annotations", {})
    # `kubectl apply` removes the fields that this annotation has and the manifest lacks, so convert it too.
    with suppress(KeyError, msgspec.DecodeError):
        applied = as_kind(msgspec.json.decode(annotations[names.LAST_APPLIED], type=Json), migration.to)
        annotations[names.LAST_APPLIED] = msgspec.json.encode(applied).decode() + "\n"
    digest = hashlib.sha256(msgspec.json.encode(copy, order="sorted")).hexdigest()[:16]
    added = labels_for_role(COPY, migration.source.deployment) | {COPY_OF: digest}
    copy["metadata"]["labels"] |= {key: value for key, value in added.items() if value}
    return copy | {"spec": copy["spec"] | {"paused": True}}


def _declared_part(source: LiveDeployment) -> Json:
    """What users and their tools wrote, without what controllers and migrations add."""
    deployment, metadata = source.deployment, source.deployment.metadata
    state = (key for key in metadata.annotations if key.startswith(names.STATE_PREFIX))
    paused = {"paused": True} if paused_by_user(deployment) else {}
    return {
        "apiVersion": deployment.resource.api_version,
        "kind": deployment.resource.kind,
        "metadata": {
            "name": metadata.name,
            "namespace": metadata.namespace,
            "labels": _without(metadata.labels, *MIGRATION_LABELS, *argo_tracking_labels(metadata)),
            "annotations": _without(metadata.annotations, names.REVISION, *state),
            "ownerReferences": metadata.owner_references,
        },
        "spec": _without(source.body["spec"], "paused") | paused,
    }


def _without(values: Json, *keys: str) -> Json:
    return {key: value for key, value in values.items() if key not in keys}


async def inherited_managers(api: ApiClient, source: LiveDeployment, copy: LiveDeployment) -> list[Json]:
    """The copy's `managedFields`, with each field given to the manager that owned it on the source.

    Whoever creates an object owns all of it. If that stayed so, a later server-side apply could not
    change a field without a conflict, or remove one.
    """
    to = copy.deployment.resource
    former = [entry for entry in _entries(source.body) if entry.get("subresource") != "status"]
    inherited = {}
    for entry in former:
        if _declares_manifest(entry):
            others = [other.get("fieldsV1", {}) for other in former if other is not entry]
            applied = _extract(_declared_part(source), entry.get("fieldsV1", {}), others)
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
