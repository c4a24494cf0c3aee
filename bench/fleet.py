"""Deployments of an ordinary size, and what a user does to them."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager
from itertools import count
from typing import Any, TypeVar

import msgspec

from bench.waiting import STALLED_AFTER
from controller.errors import Failure
from controller.kube.client import ApiClient
from controller.kube.watch import Watch
from controller.model.deployment import Deployment
from controller.model.replica_set import ReplicaSet
from controller.model.resources import CUSTOM, NAMESPACES, NATIVE, REPLICA_SETS, Json, Resource
from controller.sandbox.pods import READY_AFTER

T = TypeVar("T")

_AT_ONCE = 16
_versions = count(100)  # above any that a fleet is made with, so that each change is one


def template(app: str, version: int = 1, ready_after: str = "0", **pod: Any) -> Json:
    probe = {"httpGet": {"path": "/healthz", "port": 8080}, "periodSeconds": 5}
    container = {
        "name": "app",
        "image": f"app:{version}",
        "ports": [{"name": "http", "containerPort": 8080}],
        "env": [{"name": f"SETTING_{number}", "value": f"value of setting {number}"} for number in range(15)],
        "resources": {"requests": {"cpu": "100m", "memory": "128Mi"}, "limits": {"memory": "256Mi"}},
        "readinessProbe": probe,
        "livenessProbe": probe,
    }
    return {
        "metadata": {"labels": {"app": app}, "annotations": {READY_AFTER: ready_after}},
        "spec": {"containers": [container], **pod},
    }


def owner_reference(deployment: Json) -> Json:
    kind = NATIVE if deployment["apiVersion"] == NATIVE.api_version else CUSTOM
    return Deployment.decode(kind, msgspec.json.encode(deployment)).owner_reference


async def for_each(items: Iterable[T], work: Callable[[T], Awaitable[object]]) -> None:
    remaining = iter(items)

    async def worker() -> None:
        for item in remaining:
            await work(item)

    await asyncio.gather(*(worker() for _ in range(_AT_ONCE)))


class _Metadata(msgspec.Struct):
    name: str
    generation: int


class _Status(msgspec.Struct, rename="camel"):
    observed_generation: int = 0
    replicas: int = 0
    updated_replicas: int = 0
    available_replicas: int = 0


class _Seen(msgspec.Struct):
    metadata: _Metadata
    status: _Status = msgspec.field(default_factory=_Status)


class Fleet:
    """Equal Deployments in one namespace. It is also the sink of their watch."""

    def __init__(
        self,
        api: ApiClient,
        kind: Resource,
        namespace: str,
        replicas: int,
        prefix: str = "web",
        pod: Json | None = None,
    ) -> None:
        """`pod` has further fields of the pods' spec."""
        self._prefix, self._pod = prefix, pod or {}
        self.api = api
        self.kind = kind
        self.namespace = namespace
        self.replicas = replicas
        self.names: list[str] = []
        self._awaited: dict[str, int] = {}  # the generation that each must finish
        self._progressed = asyncio.Event()

    async def grow_to(self, size: int, version: int = 1) -> list[Json]:
        if not await self.api.find(NAMESPACES, None, self.namespace):
            await self.api.create(NAMESPACES, None, {"metadata": {"name": self.namespace}})
        added, created = [f"{self._prefix}-{number:05}" for number in range(len(self.names), size)], []
        self.names += added

        async def create(name: str) -> None:
            spec = {
                "replicas": self.replicas,
                "selector": {"matchLabels": {"app": name}},
                "template": template(name, version, **self._pod),
            }
            body = {
                "apiVersion": self.kind.api_version,
                "kind": self.kind.kind,
                "metadata": {"name": name},
                "spec": spec,
            }
            created.append(self._await(await self.api.create(self.kind, self.namespace, body)))

        await for_each(added, create)
        return created

    async def change(self, name: str, ready_after: str = "0") -> None:
        patch = {"spec": {"template": template(name, next(_versions), ready_after)}}
        self._await(await self.api.patch(self.kind, self.namespace, name, patch))

    async def change_all(self, ready_after: str = "0") -> None:
        await for_each(self.names, lambda name: self.change(name, ready_after))

    async def finish(self) -> None:
        """Wait until every change has rolled out, by the test that `kubectl rollout status` makes."""
        async with self._watching():
            while self._awaited:
                self._progressed.clear()
                try:
                    await asyncio.wait_for(self._progressed.wait(), STALLED_AFTER)
                except TimeoutError:
                    raise Failure(
                        f"{len(self._awaited)} Deployments in {self.namespace} have stalled"
                    ) from None

    async def replica_sets(self) -> list[ReplicaSet]:
        return await self.api.list_as(ReplicaSet.decode, REPLICA_SETS, self.namespace)

    async def drop_history(self) -> None:
        """So that the next contender starts from the same state."""
        old = [rs.name for rs in await self.replica_sets() if not rs.size]
        await for_each(old, lambda name: self.api.delete(REPLICA_SETS, self.namespace, name))

    def replace(self, deployments: list[_Seen], _version: str, /) -> None:
        for deployment in deployments:
            self.upsert(deployment)

    def upsert(self, seen: _Seen, /) -> None:
        name, status = seen.metadata.name, seen.status
        counts = {status.replicas, status.updated_replicas, status.available_replicas}
        if (
            name in self._awaited
            and status.observed_generation >= self._awaited[name]
            and counts == {self.replicas}
        ):
            del self._awaited[name]
            self._progressed.set()

    def remove(self, _seen: _Seen, /) -> None:
        """Nothing is deleted while it is awaited."""

    def _await(self, deployment: Json) -> Json:
        self._awaited[deployment["metadata"]["name"]] = deployment["metadata"]["generation"]
        return deployment

    @asynccontextmanager
    async def _watching(self) -> AsyncIterator[None]:
        watch = Watch(self.api, self.kind, self.namespace, msgspec.json.Decoder(_Seen).decode, self)
        async with asyncio.TaskGroup() as tasks:
            watching = tasks.create_task(watch.run())
            yield
            watching.cancel()
