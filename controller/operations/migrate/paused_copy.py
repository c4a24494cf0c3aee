"""The copy of the source that becomes the target."""

from contextlib import suppress

import msgspec

from controller.files.conversion import as_kind
from controller.kube.client import ApiClient
from controller.model import names
from controller.model.migration import (
    COPY,
    COPY_OF,
    MIGRATION_LABELS,
    SOURCE,
    labels_for_role,
    paused_by_user,
    role,
)
from controller.model.resources import NATIVE, Json
from controller.operations.deploy_tool import argo_tracking_labels
from controller.operations.migrate.state import Migration
from controller.views.lookup import LiveDeployment

DEFAULT_LIMIT = "25%"


def needs_copy(migration: Migration) -> bool:
    """A target is overwritten only if a finished move left it behind."""
    left_behind = migration.target_role == SOURCE and not role(migration.source.deployment)
    return migration.target is None or (left_behind and not migration.pods_moved)


async def store_copy(
    api: ApiClient, migration: Migration, record: str | None, *, dry_run: bool = False
) -> LiveDeployment:
    body, to, (_, namespace, name) = copy_manifest(migration), migration.to, migration.source.deployment.key
    body["metadata"]["labels"][COPY_OF] = record
    method, path = "POST", to.path(namespace)
    if migration.target:
        method, path = "PUT", to.path(namespace, name)
        body["metadata"]["resourceVersion"] = migration.target.deployment.metadata.resource_version
    params = {"fieldValidation": "Strict", "dryRun": "All" if dry_run else None}
    return LiveDeployment.of(
        to, msgspec.json.decode(await api.request(method, path, params=params, body=body))
    )


def copy_manifest(migration: Migration) -> Json:
    """The copy is paused, because a running Deployment with no ReplicaSet creates one."""
    copy = as_kind(declared_part(migration.source), migration.to)
    annotations = copy["metadata"].get("annotations", {})
    # `kubectl apply` removes the fields that this annotation has and the manifest lacks, so convert it too.
    with suppress(KeyError, RecursionError, msgspec.DecodeError):
        applied = as_kind(msgspec.json.decode(annotations[names.LAST_APPLIED], type=Json), migration.to)
        annotations[names.LAST_APPLIED] = msgspec.json.encode(applied).decode() + "\n"
    added = labels_for_role(COPY, migration.source.deployment)
    copy["metadata"]["labels"] |= {key: value for key, value in added.items() if value}
    return copy | {"spec": copy["spec"] | {"paused": True}}


def _without_leftovers(spec: Json) -> Json:
    """Leave out what apps/v1 adds unasked and keeps in step, since no apply does that on the custom kind.

    The default limits would have Recreate refused. The alias `serviceAccount` would keep today's account,
    and bring it back when a later `serviceAccountName` is removed.
    """
    strategy, template = spec["strategy"], spec["template"]
    limits = {name: n for name, n in strategy.get("rollingUpdate", {}).items() if n != DEFAULT_LIMIT}
    return spec | {
        "strategy": _without(strategy, "rollingUpdate") | ({"rollingUpdate": limits} if limits else {}),
        "template": template | {"spec": _without(template["spec"], "serviceAccount")},
    }


def declared_part(source: LiveDeployment) -> Json:
    """What users and their tools wrote, without what apps/v1, controllers and migrations add."""
    deployment, metadata = source.deployment, source.deployment.metadata
    state = (key for key in metadata.annotations if key.startswith(names.STATE_PREFIX))
    spec = _without_leftovers(source.body["spec"]) if deployment.resource == NATIVE else source.body["spec"]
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
        "spec": _without(spec, "paused") | paused,
    }


def _without(values: Json, *keys: str) -> Json:
    return {key: value for key, value in values.items() if key not in keys}
