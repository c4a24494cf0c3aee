"""How far one migration has come. All of it is read from the cluster, so an interrupted run loses nothing."""

import time
from dataclasses import dataclass
from typing import NamedTuple

from controller.errors import Failure
from controller.files.conversion import target_to_move
from controller.kube.client import ApiClient
from controller.kube.errors import NotFound, Refused
from controller.kube.retry import retrying
from controller.model.deploy_tool import deploy_tool
from controller.model.deployment import Deployment, Key
from controller.model.migration import COPY, TWIN, migrate_command, role
from controller.model.replica_set import ReplicaSet
from controller.model.resources import Json, Resource, other_kind
from controller.model.writes import Create
from controller.plan.identity import creation
from controller.plan.identity.context import RolloutContext
from controller.plan.snapshot import Answers, Snapshot
from controller.views.lookup import LiveDeployment, Reference, selected_replica_sets
from controller.views.policies import Listed, read_policies

# ScaledObjects come first, because KEDA resets each HorizontalPodAutoscaler to match its ScaledObject.
AUTOSCALERS = (
    Resource("keda.sh", "v1alpha1", "scaledobjects", "ScaledObject"),
    Resource("autoscaling", "v2", "horizontalpodautoscalers", "HorizontalPodAutoscaler"),
)


class SourceDeleted(Failure):
    """By the last step of the migration, or by someone else."""


class Autoscaler(NamedTuple):
    resource: Resource
    body: Json


@dataclass(frozen=True, slots=True)
class Migration:
    source: LiveDeployment
    target: LiveDeployment | None
    unmoved: list[ReplicaSet]  # those that the source still controls
    moved: list[ReplicaSet]  # those that the target controls
    autoscalers: list[Autoscaler]  # those that still point at the source
    policies: Listed = ()  # read only until the move begins

    @property
    def to(self) -> Resource:
        return other_kind(self.source.deployment.resource)

    @property
    def serving(self) -> ReplicaSet | None:
        """The ReplicaSet that has the pods, or that would get them."""
        everything = (*self.unmoved, *self.moved)
        return max(everything, key=lambda rs: (rs.size > 0, rs.revision or 0, rs.age_order), default=None)

    @property
    def pods_moved(self) -> bool:
        """Once the target has the pods, the source's spec does not count."""
        return self.serving in self.moved

    @property
    def target_role(self) -> str | None:
        return role(self.target.deployment) if self.target else None

    @property
    def target_in_charge(self) -> bool:
        return self.pods_moved and not self.target_role

    @property
    def twin(self) -> Deployment | None:
        """The target, if the user created it. It must not be overwritten."""
        return self.target.deployment if self.target and self.target_role in (None, TWIN) else None

    @property
    def tool(self) -> str | None:
        """The tool that will prune the source. No tool knows of a copy whose migration is being undone."""
        source = self.source.deployment
        return None if role(source) == COPY else deploy_tool(source.metadata)

    @property
    def undo_command(self) -> str:
        return migrate_command(self.source.deployment.key)

    def trial_replica_set(self, target: Deployment) -> Create:
        """A dry run of the ReplicaSet that the target's controller would create."""
        taken = Answers(taken_names={rs.name for rs in (*self.unmoved, *self.moved)})
        return creation.dry_run(RolloutContext(Snapshot(target, [], {}, taken), time.time())).write

    @staticmethod
    def delete_command(side: LiveDeployment) -> str:
        return f"kubectl delete {side} -n {side.deployment.metadata.namespace}"


def resume_advice(alone: Deployment) -> str:
    """For a Deployment that is paused for a move, and has no namesake any more."""
    command = f"rollwright resume {Reference.to(alone.key)} -n {alone.metadata.namespace}"
    return f"run `{command}`, and check that its autoscalers point at it"


async def read_migration(api: ApiClient, source: Key) -> Migration:
    return await retrying(lambda: _read(api, source))


async def _read(api: ApiClient, key: Key) -> Migration:
    to = other_kind(key.resource)
    if not (body := await api.find(*key)):
        raise SourceDeleted("it has been deleted")
    source = LiveDeployment.of(key.resource, body)
    replica_sets = await selected_replica_sets(api, source.deployment)
    autoscalers = [
        Autoscaler(resource, body)
        for resource in AUTOSCALERS
        for body in await list_if_installed(api, resource, key.namespace)
        if target_to_move(body.get("spec", {}).get("scaleTargetRef"), to) == key.name
    ]
    policies = () if role(source.deployment) else await read_policies(api, source.deployment)
    # Read the target last. The garbage collector deletes a ReplicaSet that is given to a deleted owner.
    body = await api.find(to, key.namespace, key.name)
    target = LiveDeployment.of(to, body) if body else None
    moved = _controlled_by(target.deployment, replica_sets) if target else []
    return Migration(
        source, target, _controlled_by(source.deployment, replica_sets), moved, autoscalers, policies
    )


async def list_if_installed(api: ApiClient, resource: Resource, namespace: str) -> list[Json]:
    try:
        try:
            return await api.list(resource, namespace)
        except Refused:
            # RBAC forbids a kind whether or not it is installed. Discovery tells, and is open to all.
            await api.request("GET", f"/apis/{resource.api_version}")
            raise
    except NotFound:
        return []


def _controlled_by(deployment: Deployment, replica_sets: list[ReplicaSet]) -> list[ReplicaSet]:
    return [
        rs
        for rs in sorted(replica_sets, key=lambda rs: (rs.revision or 0, rs.age_order))
        if (rs.metadata.controller or {}).get("uid") == deployment.metadata.uid and not rs.metadata.deleting
    ]
