"""Where one migration stands. All of it is read from the cluster, so a kill loses nothing."""

from dataclasses import dataclass
from typing import NamedTuple

from controller.errors import Failure
from controller.files.conversion import target_to_move
from controller.kube.client import ApiClient
from controller.kube.errors import NotFound, Refused
from controller.kube.retry import retrying
from controller.model.deployment import Deployment, Key
from controller.model.replica_set import ReplicaSet
from controller.model.resources import CUSTOM, NATIVE, Json, Resource
from controller.operations.migrate import marks, tools
from controller.views.lookup import LiveDeployment, selected_replica_sets

# KEDA keeps a HorizontalPodAutoscaler in line with each ScaledObject, so those go first.
AUTOSCALERS = (
    Resource("keda.sh", "v1alpha1", "scaledobjects", "ScaledObject"),
    Resource("autoscaling", "v2", "horizontalpodautoscalers", "HorizontalPodAutoscaler"),
)


class SourceGone(Failure):
    """The last step of a migration, or someone's doing."""


class Autoscaler(NamedTuple):
    resource: Resource
    body: Json


@dataclass(frozen=True, slots=True)
class Move:
    source: LiveDeployment
    target: LiveDeployment | None
    staying: list[ReplicaSet]  # those that the source still controls
    arrived: list[ReplicaSet]  # those that the target controls
    autoscalers: list[Autoscaler]  # those that still point at the source

    @property
    def to(self) -> Resource:
        return other_kind(self.source.deployment.resource)

    @property
    def serving(self) -> ReplicaSet | None:
        """The ReplicaSet that has the pods, or that would get them."""
        everything = (*self.staying, *self.arrived)
        return max(everything, key=lambda rs: (rs.size > 0, rs.revision or 0, rs.age_order), default=None)

    @property
    def crossed(self) -> bool:
        """Whether the pods are the target's. From then on, the source's spec no longer counts."""
        return self.serving in self.arrived

    @property
    def target_role(self) -> str | None:
        return marks.role(self.target.deployment) if self.target else None

    @property
    def has_twin(self) -> bool:
        """Whether the target is its user's own declaration, which must not be overwritten."""
        return self.target is not None and self.target_role in (None, marks.TWIN)

    @property
    def tool(self) -> str | None:
        """The tool that will prune the source. None knows of a copy whose move is being undone."""
        source = self.source.deployment
        return None if marks.role(source) == marks.COPY else tools.managing_tool(source.metadata)


def other_kind(kind: Resource) -> Resource:
    return CUSTOM if kind == NATIVE else NATIVE


async def read_move(api: ApiClient, source: Key) -> Move:
    return await retrying(lambda: _read(api, source))


async def _read(api: ApiClient, key: Key) -> Move:
    to = other_kind(key.resource)
    if not (body := await api.find(*key)):
        raise SourceGone("it has been deleted")
    source = LiveDeployment.of(key.resource, body)
    replica_sets = await selected_replica_sets(api, source.deployment)
    autoscalers = [
        Autoscaler(resource, body)
        for resource in AUTOSCALERS
        for body in await list_if_installed(api, resource, key.namespace)
        if target_to_move(body.get("spec", {}).get("scaleTargetRef"), to) == key.name
    ]
    # Read last: the garbage collector deletes a ReplicaSet that is given to an owner that has gone.
    body = await api.find(to, key.namespace, key.name)
    target = LiveDeployment.of(to, body) if body else None
    arrived = _controlled_by(target.deployment, replica_sets) if target else []
    return Move(source, target, _controlled_by(source.deployment, replica_sets), arrived, autoscalers)


async def list_if_installed(api: ApiClient, resource: Resource, namespace: str) -> list[Json]:
    try:
        try:
            return await api.list(resource, namespace)
        except Refused:
            # RBAC forbids a kind whether or not it exists. Discovery, which is open to all, tells.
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
