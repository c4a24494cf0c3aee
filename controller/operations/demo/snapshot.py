"""The demo's Deployment and the ReplicaSets around it, as the API server has them."""

from typing import NamedTuple, Self

import msgspec

from controller.kube.client import ApiClient
from controller.model.deployment import Deployment
from controller.model.replica_set import ReplicaSet
from controller.model.resources import NATIVE, REPLICA_SETS, Json

NAME = "web"


class Row(NamedTuple):
    name: str
    uid: str
    generation: int
    owned: bool
    revision: int | None
    image: str
    size: int
    available: int


class Snapshot(NamedTuple):
    deployment: Deployment
    rows: list[Row]

    @classmethod
    async def read(cls, api: ApiClient, namespace: str) -> Self:
        deployment = Deployment.decode(NATIVE, await api.request("GET", NATIVE.path(namespace, NAME)))
        rows = (_row(stored, deployment) for stored in await api.list(REPLICA_SETS, namespace))
        return cls(deployment, sorted(rows, key=lambda row: (row.image, row.owned)))

    @property
    def owned(self) -> list[Row]:
        return [row for row in self.rows if row.owned]

    @property
    def current(self) -> Row:
        return max(self.owned, key=lambda row: row.revision or 0)

    def says(self, reason: str, words: str = "") -> bool:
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


def _row(stored: Json, deployment: Deployment) -> Row:
    replica_set = ReplicaSet.decode(msgspec.json.encode(stored))
    metadata = replica_set.metadata
    return Row(
        name=metadata.name,
        uid=metadata.uid,
        generation=metadata.generation,
        owned=(metadata.controller or {}).get("uid") == deployment.metadata.uid,
        revision=replica_set.revision,
        image=stored["spec"]["template"]["spec"]["containers"][0]["image"],
        size=replica_set.size,
        available=replica_set.available,
    )
