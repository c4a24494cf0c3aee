"""Each step as one guarded request. A guard that does not hold raises Conflict."""

import msgspec

from controller.errors import Failure
from controller.kube.client import ApiClient
from controller.kube.errors import Refused
from controller.kube.writes import json_patch, send
from controller.model.deployment import Deployment
from controller.model.meta import Metadata
from controller.model.replica_set import ReplicaSet
from controller.model.resources import Resource
from controller.model.writes import Patch
from controller.operations.migrate import marks
from controller.operations.migrate.copying import paused_copy
from controller.operations.migrate.managers import inherited_managers
from controller.operations.migrate.move import Autoscaler, Move
from controller.operations.migrate.steps import Step, Verb
from controller.views.lookup import LiveDeployment


async def perform(api: ApiClient, move: Move, step: Step) -> None:
    source, target = move.source, move.target
    if step.verb is Verb.COPY:
        await store_copy(api, move)
        return
    assert target is not None  # Or COPY would have come first.
    match step:
        case Step(verb=Verb.HOLD_TWIN):
            patch = pause(target, marks.TWIN)
            patch.change(("spec", "replicas"), target.deployment.replicas, source.deployment.replicas)
            await send(api, patch)
        case Step(verb=Verb.CALL):
            await _call(api, source.deployment, target.deployment)
        case Step(verb=Verb.PAUSE):
            await send(api, pause(source, marks.SOURCE))
        case Step(replica_set=ReplicaSet() as rs):
            await send(api, hand_over(rs, target.deployment))
        case Step(verb=Verb.RESUME):
            patch = resume(target)
            if move.target_role == marks.COPY:
                patch.changes["metadata", "managedFields"] = await inherited_managers(api, source, target)
            await send(api, patch)
        case Step(autoscaler=Autoscaler() as autoscaler):
            await send(api, retarget(autoscaler, move.to))
        case Step(verb=Verb.DELETE):
            # Orphaning, so that nothing else that names it as an owner goes with it.
            await api.delete(*source.deployment.key, uid=source.deployment.metadata.uid, propagation="Orphan")


async def store_copy(api: ApiClient, move: Move, *, dry_run: bool = False) -> LiveDeployment:
    body, (_, namespace, name) = paused_copy(move.source, move.to), move.source.deployment.key
    method, path = "POST", move.to.path(namespace)
    if move.target:
        method, path = "PUT", move.to.path(namespace, name)
        body["metadata"]["resourceVersion"] = move.target.deployment.metadata.resource_version
    params = {"fieldValidation": "Strict", "dryRun": "All" if dry_run else None}
    return LiveDeployment.of(
        move.to, msgspec.json.decode(await api.request(method, path, params=params, body=body))
    )


async def rehearse(api: ApiClient, patch: Patch) -> bytes:
    """The object as the patch would leave it."""
    stored = await api.patch(patch.resource, patch.namespace, patch.name, json_patch(patch), dry_run=True)
    return msgspec.json.encode(stored)


def pause(subject: LiveDeployment, role: str) -> Patch:
    patch = _patch_of(subject.deployment)
    patch.label(marks.labels_for(role, subject.deployment))
    patch.change(("spec", "paused"), subject.body["spec"].get("paused"), True)
    return patch


def resume(subject: LiveDeployment) -> Patch:
    patch = _patch_of(subject.deployment)
    patch.label(dict.fromkeys(marks.ALL))
    if not marks.paused_by_its_user(subject.deployment):
        patch.change(("spec", "paused"), subject.body["spec"].get("paused"), None)
    return patch


def hand_over(rs: ReplicaSet, target: Deployment) -> Patch:
    """One patch, so that it is never an orphan for either side to adopt."""
    former = rs.metadata.owner_references
    others = [
        owner for owner in former if not owner.get("controller") and owner["uid"] != target.metadata.uid
    ]
    patch = Patch(rs.resource, rs.metadata, relies_on={("metadata", "generation"): rs.metadata.generation})
    patch.change(("metadata", "ownerReferences"), former, [*others, target.owner_reference])
    return patch


def retarget(autoscaler: Autoscaler, to: Resource) -> Patch:
    reference = autoscaler.body["spec"]["scaleTargetRef"]
    metadata = msgspec.json.decode(msgspec.json.encode(autoscaler.body["metadata"]), type=Metadata)
    patch = Patch(autoscaler.resource, metadata, relies_on={("spec", "scaleTargetRef"): reference})
    patch.change(("spec", "scaleTargetRef", "apiVersion"), reference.get("apiVersion"), to.api_version)
    return patch


async def _call(api: ApiClient, source: Deployment, target: Deployment) -> None:
    """Leaves the status for a controller to put right. An earlier answer may be from one that has gone."""
    patch = Patch(target.resource, target.metadata, subresource="status")
    patch.changes["status", "observedGeneration"] = 0
    if carries_count := source.collision_count > target.collision_count:
        stored = target.status.get("collisionCount")
        patch.change(("status", "collisionCount"), stored, source.collision_count)
    try:
        await send(api, patch)
    except Refused as refusal:
        # The roles `edit` and `admin` cannot write a status. A new copy needs a new answer anyway.
        if carries_count:
            raise Failure(f"cannot carry over the collision count: {refusal}") from None


def _patch_of(deployment: Deployment) -> Patch:
    generation = deployment.metadata.generation
    return Patch(deployment.resource, deployment.metadata, relies_on={("metadata", "generation"): generation})
