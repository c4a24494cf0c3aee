"""Deployments, ReplicaSets, policies, pods and their events, kept up to date by one watch for each kind.

Every watch takes a connection, so any number of Deployments share these few.
"""

import asyncio
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import Generic, TypeVar

from controller.kube.client import ApiClient
from controller.kube.errors import NotFound, Refused
from controller.kube.pods import POD_WARNINGS
from controller.kube.watch import Watch
from controller.model.deployment import Deployment
from controller.model.pod import Pod, PodEvent, with_events
from controller.model.replica_set import ReplicaSet
from controller.model.resources import EVENTS, PODS, POLICIES, REPLICA_SETS, Resource
from controller.model.rollout_policy import RolloutPolicy
from controller.views.policies import Listed

T = TypeVar("T", Deployment, ReplicaSet, RolloutPolicy, Pod, PodEvent)

TICK = 1.0  # A status is reported at least this often, for the clocks on a screen.
_SETTLE = 0.1  # A burst of events is reported once.
_KIND_RECHECK = 10.0  # seconds between looks for a kind that is not installed


class WatchedObjects(Generic[T]):
    def __init__(self, changed: asyncio.Event) -> None:
        self.by_uid: dict[str, T] = {}
        self.synced = False
        self.absent = False  # The kind is not installed.
        self.refusal: Refused | None = None
        self._by_label: dict[tuple[str, ...], set[str]] = {}  # uids, by namespace, key and value
        self._changed = changed

    def in_namespace(self, namespace: str) -> list[T]:
        return [self.by_uid[uid] for uid in sorted(self._by_label.get((namespace,), ()))]

    def selected_by(self, deployment: Deployment) -> list[T]:
        slots = _slots(deployment.metadata.namespace, deployment.selector.match_labels)
        fewest = min((self._by_label.get(slot, set()) for slot in slots), key=len)
        candidates = (self.by_uid[uid] for uid in sorted(fewest))
        return [each for each in candidates if deployment.selector.matches(each.metadata.labels)]

    def replace(self, objects: list[T], _resource_version: str, /) -> None:
        self.by_uid, self._by_label, self.synced, self.absent = {}, {}, True, False
        for each in objects:
            self.upsert(each)
        self._changed.set()

    def upsert(self, obj: T, /) -> None:
        self.remove(obj)
        self.by_uid[obj.metadata.uid] = obj
        for slot in _slots(obj.metadata.namespace, obj.metadata.labels):
            self._by_label.setdefault(slot, set()).add(obj.metadata.uid)

    def remove(self, obj: T, /) -> None:
        if held := self.by_uid.pop(obj.metadata.uid, None):
            for slot in _slots(held.metadata.namespace, held.metadata.labels):
                self._by_label[slot].remove(held.metadata.uid)
                if not self._by_label[slot]:
                    del self._by_label[slot]
        self._changed.set()


def _slots(namespace: str, labels: dict[str, str]) -> list[tuple[str, ...]]:
    return [(namespace,), *((namespace, *label) for label in labels.items())]


async def _watch_if_there(watch: Watch[T], sink: WatchedObjects[T]) -> None:
    while not sink.refusal:
        try:
            await watch.run()
        except Refused as refusal:
            sink.refusal = refusal
            sink.replace([], "")
        except NotFound:
            sink.replace([], "")
            sink.absent = True
            watch.relist()
            await asyncio.sleep(_KIND_RECHECK)


class WatchedRollouts:
    def __init__(self, api: ApiClient, namespace: str | None, kinds: Iterable[Resource]) -> None:
        self.changed = asyncio.Event()
        self.deployments = {kind: WatchedObjects[Deployment](self.changed) for kind in kinds}
        self.replica_sets = WatchedObjects[ReplicaSet](self.changed)
        self._pods = WatchedObjects[Pod](self.changed)
        self._events = WatchedObjects[PodEvent](self.changed)
        self._policies = WatchedObjects[RolloutPolicy](self.changed)
        self._api = api
        self._namespace = namespace
        self._policy_watch = Watch(api, POLICIES, namespace, RolloutPolicy.decode, self._policies)

    @asynccontextmanager
    async def running(
        self, *, labels: str | None = None, name: str | None = None, pod_labels: str | None = None
    ) -> AsyncIterator[None]:
        """`labels` and `name` narrow the Deployments, and `pod_labels` the ReplicaSets and the pods."""
        sets = Watch(
            self._api, REPLICA_SETS, self._namespace, ReplicaSet.decode, self.replica_sets, labels=pod_labels
        )
        fields = name and f"metadata.name={name}"
        jobs = [_watch_if_there(self._policy_watch, self._policies)]
        for kind, sink in self.deployments.items():
            decode = partial(Deployment.decode, kind)
            watch = Watch(self._api, kind, self._namespace, decode, sink, labels=labels, fields=fields)
            jobs.append(_watch_if_there(watch, sink))
        async with asyncio.TaskGroup() as group:
            jobs += sets.run(), self._watch_pods(pod_labels), self._watch_events()
            tasks = [group.create_task(job) for job in jobs]
            yield
            for task in tasks:
                task.cancel()

    async def next_change(self) -> None:
        """Return after a change or a tick, once every kind has been listed."""
        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout(TICK):
                    await self.changed.wait()
            await asyncio.sleep(_SETTLE)
            self.changed.clear()
            has_policies = self._policies.synced or self._policy_watch.has_tried.is_set()
            listed = self.replica_sets.synced and self._pods.synced and has_policies
            if listed and all(each.synced for each in self.deployments.values()):
                return

    def pods_of(self, deployment: Deployment) -> list[Pod] | None:
        """None if the user may not read them."""
        if self._pods.refusal:
            return None
        pods = self._pods.selected_by(deployment)
        return pods if all(pod.ready for pod in pods) else with_events(pods, self._events.by_uid.values())

    def policies_for(self, deployment: Deployment) -> Listed:
        is_known = self._policies.synced and not self._policies.refusal
        return self._policies.in_namespace(deployment.metadata.namespace) if is_known else None

    async def _watch_events(self) -> None:
        with suppress(Refused):
            await Watch(
                self._api, EVENTS, self._namespace, PodEvent.decode, self._events, fields=POD_WARNINGS
            ).run()

    async def _watch_pods(self, labels: str | None) -> None:
        try:
            await Watch(self._api, PODS, self._namespace, Pod.decode, self._pods, labels=labels).run()
        except Refused as refusal:
            self._pods.refusal = refusal
            self._pods.replace([], "")
