"""The demo's Deployment and the ReplicaSets around it, as the API server has them."""

from typing import NamedTuple, Self

from controller.kube.client import ApiClient
from controller.model.deployment import Deployment
from controller.model.replica_set import ReplicaSet
from controller.model.resources import NATIVE, REPLICA_SETS

NAME = "web"


class ReplicaSetRow(NamedTuple):
    name: str
    uid: str
    generation: int
    owned: bool
    revision: int | None
    image: str
    size: int
    available: int


class DemoState(NamedTuple):
    deployment: Deployment
    rows: list[ReplicaSetRow]

    @classmethod
    async def read(cls, api: ApiClient, namespace: str) -> Self:
        deployment = Deployment.decode(NATIVE, await api.request("GET", NATIVE.path(namespace, NAME)))
        rows = (_row(rs, deployment) for rs in await api.list_as(ReplicaSet.decode, REPLICA_SETS, namespace))
        return cls(deployment, sorted(rows, key=lambda row: (row.image, row.owned)))

    @property
    def owned(self) -> list[ReplicaSetRow]:
        return [row for row in self.rows if row.owned]

    @property
    def current(self) -> ReplicaSetRow:
        return max(self.owned, key=lambda row: row.revision or 0)

    @property
    def available(self) -> int:
        return sum(row.available for row in self.owned)

    def has_reason(self, reason: str, words: str = "") -> bool:
        """Whether the Progressing condition of the latest generation has this reason and these words."""
        progressing = self.deployment.condition("Progressing") or {}
        return (
            self.deployment.observed
            and progressing.get("reason") == reason
            and words in progressing["message"]
        )

    @property
    def complete(self) -> bool:
        status, replicas = self.deployment.status, self.deployment.replicas
        counts = {status.get(count, 0) for count in ("replicas", "updatedReplicas", "availableReplicas")}
        return self.deployment.observed and counts == {replicas}


def _row(replica_set: ReplicaSet, deployment: Deployment) -> ReplicaSetRow:
    metadata = replica_set.metadata
    return ReplicaSetRow(
        name=metadata.name,
        uid=metadata.uid,
        generation=metadata.generation,
        owned=(metadata.controller or {}).get("uid") == deployment.metadata.uid,
        revision=replica_set.revision,
        image=replica_set.template.decode()["spec"]["containers"][0]["image"],
        size=replica_set.size,
        available=replica_set.available,
    )
