"""The steps of a migration, each one guarded write, in an order that is safe to stop anywhere.

Both Deployments are paused while the ReplicaSets move, so neither creates one. But a paused Deployment
that has only empty ReplicaSets scales one up, and one of the two owners is always in that state.
Rollwright waits while a Deployment of the same name has the other ReplicaSets; the built-in controller
does not. So the ReplicaSet with the pods is the last to leave apps/v1, and the first to arrive there.
"""

from enum import Enum, auto
from typing import NamedTuple

import msgspec

from controller.errors import Failure
from controller.kube.client import ApiClient
from controller.kube.errors import Refused
from controller.kube.writes import send
from controller.model.deployment import Deployment
from controller.model.meta import Metadata
from controller.model.migration import (
    COPY,
    COPY_OF,
    MIGRATION_LABELS,
    SOURCE,
    labels_for_role,
    paused_by_user,
    role,
)
from controller.model.replica_set import ReplicaSet
from controller.model.resources import NATIVE, Resource
from controller.model.writes import Patch
from controller.operations.migrate.changes import carry, find_changes
from controller.operations.migrate.field_owners import inherited_managers
from controller.operations.migrate.paused_copy import needs_copy, store_copy
from controller.operations.migrate.state import Autoscaler, Migration
from controller.views.lookup import LiveDeployment, Reference


class StepType(Enum):
    COPY = auto()
    CARRY = auto()
    PING = auto()
    PAUSE_SOURCE = auto()
    HAND_OVER = auto()
    RETARGET = auto()
    RESUME_TARGET = auto()
    DELETE_SOURCE = auto()


class MigrationStep(NamedTuple):
    type: StepType
    summary: str
    subject: ReplicaSet | Autoscaler | None = None


def remaining_steps(migration: Migration, *, pinged: bool = False) -> list[MigrationStep]:
    """`pinged`: whether this run has already asked the target's controller to answer."""
    source, target = migration.source, Reference(migration.to, migration.source.deployment.name)
    steps, replicas = [], source.deployment.replicas
    carried, _, record = find_changes(migration)
    if needs_copy(migration):
        verb = "overwrite" if migration.target else "create"
        summary = f"{verb} {target} as a paused copy, with replicas: {replicas}"
        steps.append(MigrationStep(StepType.COPY, summary))
    elif not migration.pods_moved and not migration.target_role:
        summary = f"pause the existing {target}, and set replicas: {replicas}"
        steps.append(MigrationStep(StepType.CARRY, summary))
    elif carried:
        summary = f"carry over to {target} the changed {' and '.join(carried)} of {source}"
        steps.append(MigrationStep(StepType.CARRY, summary))
    elif migration.target and migration.target_role and _record_of(migration.target) != record:
        steps.append(MigrationStep(StepType.CARRY, f"record on {target} that it is up to date"))
    if not migration.pods_moved and not pinged:
        summary = f"carry over the collision count, and wait for a controller to answer for {target}"
        steps.append(MigrationStep(StepType.PING, summary))
    if not role(source.deployment):
        steps.append(MigrationStep(StepType.PAUSE_SOURCE, f"pause {source}"))
    elif record and _record_of(source) != record and not source.deployment.metadata.deleting:
        steps.append(MigrationStep(StepType.PAUSE_SOURCE, f"record on {source} that {target} is up to date"))
    for rs in sorted(migration.unmoved, key=lambda rs: (rs is migration.serving) != (migration.to == NATIVE)):
        summary = f"hand over ReplicaSet {rs.name} (revision {rs.revision or 'unknown'}, size {rs.size})"
        steps.append(MigrationStep(StepType.HAND_OVER, summary, rs))
    # Before the resume, because what an autoscaler does to the source after that cannot be carried over.
    for autoscaler in migration.autoscalers:
        summary = f"point {autoscaler.resource.kind} {autoscaler.body['metadata']['name']} at {target}"
        steps.append(MigrationStep(StepType.RETARGET, summary, autoscaler))
    if not migration.target_in_charge:
        steps.append(MigrationStep(StepType.RESUME_TARGET, f"put {target} in charge"))
    if not migration.tool and not source.deployment.metadata.deleting:
        steps.append(MigrationStep(StepType.DELETE_SOURCE, f"delete {source}"))
    return steps


def _record_of(side: LiveDeployment) -> str | None:
    return side.deployment.metadata.labels.get(COPY_OF)


async def perform(api: ApiClient, migration: Migration, step: MigrationStep) -> None:
    """Raises Conflict if a guard does not hold."""
    source, target = migration.source, migration.target
    if step.type is StepType.COPY:
        await store_copy(api, migration, find_changes(migration).record)
        return
    assert target is not None  # COPY comes first while there is none.
    match step.type, step.subject:
        case StepType.CARRY, _:
            await send(api, carry(migration))
        case StepType.PING, _:
            await _ping(api, source.deployment, target.deployment)
        case StepType.PAUSE_SOURCE, _:
            await send(api, pause_source(migration))
        case StepType.HAND_OVER, ReplicaSet() as rs:
            await send(api, hand_over(rs, target.deployment))
        case StepType.RESUME_TARGET, _:
            patch = resume(target)
            if migration.target_role == COPY:
                patch.changes["metadata", "managedFields"] = await inherited_managers(api, source, target)
            await send(api, patch)
        case StepType.RETARGET, Autoscaler() as autoscaler:
            await send(api, retarget(autoscaler, migration.to))
        case StepType.DELETE_SOURCE, _:
            # Orphan its dependents, so that nothing else that names it as an owner is deleted.
            await delete_unchanged(api, source.deployment, propagation="Orphan")


async def delete_unchanged(api: ApiClient, deployment: Deployment, propagation: str | None = None) -> None:
    uid, version = deployment.metadata.uid, deployment.metadata.resource_version
    await api.delete(*deployment.key, uid=uid, resource_version=version, propagation=propagation)


def pause_source(migration: Migration) -> Patch:
    subject = migration.source
    patch = _patch_at_generation(subject.deployment)
    marks = labels_for_role(role(subject.deployment) or SOURCE, subject.deployment)
    patch.label(marks | {COPY_OF: find_changes(migration).record})
    patch.change(("spec", "paused"), subject.body["spec"].get("paused"), True)
    return patch


def resume(subject: LiveDeployment) -> Patch:
    patch = _patch_at_generation(subject.deployment)
    patch.label(dict.fromkeys(MIGRATION_LABELS))
    if not paused_by_user(subject.deployment):
        patch.change(("spec", "paused"), subject.body["spec"].get("paused"), None)
    return patch


def hand_over(rs: ReplicaSet, target: Deployment) -> Patch:
    """Change the owner in one patch, so that the ReplicaSet is never an orphan for either side to adopt."""
    former = rs.metadata.owner_references
    others = [each for each in former if not each.get("controller") and each["uid"] != target.metadata.uid]
    patch = _patch_at_generation(rs)
    patch.change(("metadata", "ownerReferences"), former, [*others, target.owner_reference])
    return patch


def retarget(autoscaler: Autoscaler, to: Resource) -> Patch:
    reference = autoscaler.body["spec"]["scaleTargetRef"]
    # Through JSON, because `Metadata` keeps `managedFields` as raw bytes.
    metadata = msgspec.json.decode(msgspec.json.encode(autoscaler.body["metadata"]), type=Metadata)
    patch = Patch(autoscaler.resource, metadata, relies_on={("spec", "scaleTargetRef"): reference})
    patch.change(("spec", "scaleTargetRef", "apiVersion"), reference.get("apiVersion"), to.api_version)
    return patch


async def _ping(api: ApiClient, source: Deployment, target: Deployment) -> None:
    """Reset observedGeneration for a controller to restore. The one that wrote it may have stopped since."""
    patch = Patch(target.resource, target.metadata, subresource="status")
    patch.changes["status", "observedGeneration"] = 0
    if carries_count := source.collision_count > target.collision_count:
        patch.change(
            ("status", "collisionCount"), target.status.get("collisionCount"), source.collision_count
        )
    try:
        await send(api, patch)
    except Refused as refusal:
        # The roles `edit` and `admin` cannot write a status. A new copy has none, so it needs no reset.
        if carries_count:
            raise Failure(f"cannot carry over the collision count: {refusal}") from None


def _patch_at_generation(subject: Deployment | ReplicaSet) -> Patch:
    patch = Patch(subject.resource, subject.metadata)
    patch.rely_on_spec()
    return patch
