"""A live copy of one Deployment, its ReplicaSets and its pods, fed by three watches."""

import asyncio
import time
from collections.abc import Callable, Coroutine
from functools import partial
from typing import Generic, TypeVar

from controller.cli.render.terminal import warn
from controller.kube.client import ApiClient
from controller.kube.errors import NotFound, Refused
from controller.kube.watch import Watch
from controller.model.deployment import Deployment
from controller.model.replica_set import ReplicaSet
from controller.model.resources import PODS, REPLICA_SETS
from controller.views.pods import PodView, decode_pod
from controller.views.reader import NO_PODS
from controller.views.rollout import Standing

T = TypeVar("T", Deployment, ReplicaSet, PodView)


class _Store(Generic[T]):
    def __init__(self, on_change: Callable[[], None]) -> None:
        self.by_uid: dict[str, T] = {}
        self.filled = False
        self._on_change = on_change

    def replace(self, objects: list[T], _resource_version: str, /) -> None:
        self.by_uid, self.filled = {each.metadata.uid: each for each in objects}, True
        self._on_change()

    def upsert(self, obj: T, /) -> None:
        self.by_uid[obj.metadata.uid] = obj
        self._on_change()

    def remove(self, obj: T, /) -> None:
        self.by_uid.pop(obj.metadata.uid, None)
        self._on_change()


class Mirror:
    def __init__(self, api: ApiClient, deployment: Deployment) -> None:
        self.changed = asyncio.Event()
        self._api = api
        self._first = deployment
        self._deployments = _Store[Deployment](self.changed.set)
        self._replica_sets = _Store[ReplicaSet](self.changed.set)
        self._pods = _Store[PodView](self.changed.set)

    @property
    def filled(self) -> bool:
        return self._deployments.filled and self._replica_sets.filled and self._pods.filled

    def standing(self) -> Standing | None:
        """None once the Deployment is gone."""
        deployment = self._deployments.by_uid.get(self._first.metadata.uid)
        replica_sets, pods = list(self._replica_sets.by_uid.values()), list(self._pods.by_uid.values())
        return Standing.of(deployment, replica_sets, pods, time.time()) if deployment else None

    def watches(self) -> list[Coroutine[None, None, None]]:
        """To be run for as long as the copy is needed. A selector never changes, so none is restarted."""
        namespace, labels = self._first.metadata.namespace, str(self._first.selector)
        sets = Watch(self._api, REPLICA_SETS, namespace, ReplicaSet.decode, self._replica_sets, labels=labels)
        return [self._watch_deployment(), sets.run(), self._watch_pods(namespace, labels)]

    async def _watch_deployment(self) -> None:
        kind, namespace, name = self._first.key
        decode, fields = partial(Deployment.decode, kind), f"metadata.name={name}"
        try:
            await Watch(self._api, kind, namespace, decode, self._deployments, fields=fields).run()
        except NotFound:  # The custom kind was uninstalled.
            self._deployments.replace([], "")

    async def _watch_pods(self, namespace: str, labels: str) -> None:
        try:
            await Watch(self._api, PODS, namespace, decode_pod, self._pods, labels=labels).run()
        except Refused:
            warn(NO_PODS)
            self._pods.replace([], "")
