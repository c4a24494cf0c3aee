"""The source, written as a Deployment of the other kind."""

import hashlib
from contextlib import suppress

import msgspec

from controller.files.conversion import as_kind
from controller.model import names
from controller.model.resources import Json, Resource
from controller.operations.migrate import marks, tools
from controller.views.lookup import LiveDeployment


def declared_part(source: LiveDeployment) -> Json:
    """What users and their tools have put into it, without what controllers and migrations add."""
    metadata = source.deployment.metadata
    left_out = (*marks.ALL, *tools.labels_that_invite_pruning(metadata))
    spec = _without(source.body["spec"], "paused")
    return {
        "apiVersion": source.deployment.resource.api_version,
        "kind": source.deployment.resource.kind,
        "metadata": {
            "name": metadata.name,
            "namespace": metadata.namespace,
            "labels": _without(metadata.labels, *left_out),
            "annotations": _without(metadata.annotations, names.REVISION),
            "ownerReferences": metadata.owner_references,
        },
        "spec": spec | ({"paused": True} if marks.paused_by_its_user(source.deployment) else {}),
    }


def paused_copy(source: LiveDeployment, to: Resource) -> Json:
    """Paused, because a running Deployment with no ReplicaSet makes one."""
    copy = as_kind(declared_part(source), to)
    metadata = copy["metadata"]
    if last_applied := metadata.get("annotations", {}).get(names.LAST_APPLIED):
        metadata["annotations"][names.LAST_APPLIED] = _converted_record(last_applied, to)
    digest = hashlib.sha256(msgspec.json.encode(copy, order="sorted")).hexdigest()[:16]
    labels = marks.labels_for(marks.COPY, source.deployment) | {marks.COPY_OF: digest}
    metadata["labels"] |= {key: value for key, value in labels.items() if value}
    return copy | {"spec": copy["spec"] | {"paused": True}}


def _converted_record(last_applied: str, to: Resource) -> str:
    """`kubectl apply` removes the fields that are in this record and no longer in the manifest."""
    with suppress(msgspec.DecodeError):
        return msgspec.json.encode(as_kind(msgspec.json.decode(last_applied, type=Json), to)).decode() + "\n"
    return last_applied


def _without(values: Json, *keys: str) -> Json:
    return {key: value for key, value in values.items() if key not in keys}
