"""What is known of the cluster, and which Deployments a change to it wakes."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic
from weakref import WeakValueDictionary

import msgspec

from controller.kube.time_slice import TimeSlice
from controller.model import conditions
from controller.model.deployment import Deployment, Key
from controller.model.endpoints import NO_ENDPOINTS, Endpoints
from controller.model.measurement import Measurement
from controller.model.meta import Metadata
from controller.model.replica_set import ReplicaSet
from controller.model.resources import KINDS, POLICIES, REPLICA_SETS, Resource
from controller.model.rollout_policy import Policies, RolloutPolicy
from controller.plan.snapshot import Answers, Snapshot
from controller.reconcile.config_cache import ConfigCache
from controller.reconcile.pacing import Pacing
from controller.reconcile.turns import Turns
from controller.runtime.cache import Cache, Listener, Source, T
from controller.runtime.queue import Priority, WorkQueue

_ORPHANS = ""


def _controller_name(rs: ReplicaSet) -> str | None:
    controller = rs.metadata.controller
    if controller is None:
        return _ORPHANS
    return str(controller["name"]) if controller["kind"] == "Deployment" else None


@dataclass(frozen=True, slots=True)
class CachedKind(Generic[T]):
    decode: Callable[[bytes | msgspec.Raw], T]
    cache: Cache[T]  # its listener is the rule for which Deployments a change wakes


class ClusterState:
    def __init__(self, monotonic: Callable[[], float]) -> None:
        self.queue: WorkQueue[Key] = WorkQueue(lambda key: key.namespace)
        self.pacing = Pacing()
        self.replica_sets = Cache(self._replica_set_changed, _controller_name, self.distrust)
        self.deployments: dict[Resource, Cache[Deployment]] = {
            kind: Cache(self._deployment_changed, on_contradiction=self.distrust) for kind in KINDS.values()
        }
        self.policies: Cache[RolloutPolicy] = Cache(self._policy_changed)
        self.policies_are_served = False  # whether their kind is known to be installed
        # Watches, live reads and replies all find a kind here, so a new kind needs only a row.
        self.kinds: dict[Resource, CachedKind[Any]] = {
            REPLICA_SETS: CachedKind(ReplicaSet.decode, self.replica_sets),
            POLICIES: CachedKind(RolloutPolicy.decode, self.policies),
            **{
                resource: CachedKind(partial(Deployment.decode, resource), cache)
                for resource, cache in self.deployments.items()
            },
        }
        self.deployment_listeners: list[Listener[Deployment]] = []
        self.endpoints = NO_ENDPOINTS
        self.tracks_config = False
        self.config = ConfigCache(self._wake_for_config)
        self.turns = Turns()
        self.measurements: dict[str, Measurement] = {}  # by the id of their run
        self.monotonic = monotonic
        self._planning = TimeSlice()
        self._lines: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._next_to_plan = asyncio.Lock()
        self.distrusts = 0
        self.on_distrust: Callable[[], None] = lambda: None  # must have every watch list again

    def distrust(self) -> None:
        """Call it when etcd may have been restored, which would have undone changes of every kind."""
        self.distrusts += 1
        for kind in self.kinds.values():
            kind.cache.distrust()
        self.on_distrust()

    def is_current(self, key: Key) -> bool:
        """Whether the caches may be acted on for this Deployment, with no live read."""
        caches = self.replica_sets, self.deployments[key.resource]
        return all(cache.is_current(key.namespace) for cache in caches)

    async def wait_to_plan(self, namespace: str) -> None:
        """A huge Deployment plans slowly, so all plans share one time slice, and namespaces take turns."""
        async with self._lines.setdefault(namespace, asyncio.Lock()), self._next_to_plan:
            await self._planning.yield_if_over()

    def deployment(self, key: Key) -> Deployment | None:
        return self.deployments[key.resource].get(key.namespace, key.name)

    def orphans(self, namespace: str) -> list[ReplicaSet]:
        return list(self.replica_sets.indexed(namespace, _ORPHANS).values())

    def snapshot(self, deployment: Deployment, answers: Answers) -> Snapshot:
        namespace = deployment.metadata.namespace
        candidates = [
            *self.replica_sets.indexed(namespace, deployment.name).values(),
            *self.orphans(namespace),
        ]
        policies = Policies(
            tuple(self.policies.in_namespace(namespace).values()),
            is_current=not self.policies_are_served or self.policies.is_current(namespace),
        )
        return Snapshot(
            deployment,
            candidates,
            self.replica_sets.in_namespace(namespace),
            answers,
            policies=policies,
            endpoints=self.endpoints,
            measurements=self.measurements,
            tracks_config=self.tracks_config,
        )

    def set_endpoints(self, endpoints: Endpoints) -> None:
        self.endpoints = endpoints
        for kind in self.deployments:
            self.wake_all(kind)

    def wake(self, key: Key) -> None:
        self.queue.add(key, self.monotonic())

    def wake_all(self, kind: Resource) -> None:
        for deployment in self.deployments[kind].everything():
            self._wake(deployment, Source.LIST)

    def wake_held_for_policies(self) -> None:
        """Call it when policies can be read again, or their kind is gone. No policy need have changed."""
        for cache in self.deployments.values():
            for deployment in cache.everything():
                if deployment.reason_of("ReplicaFailure") == conditions.POLICIES_UNREADABLE:
                    self._wake(deployment, Source.WATCH)

    def _wake_for_config(self, key: Key) -> None:
        """Last in line, since one object may wake hundreds, and each must settle anyway."""
        self.queue.add(key, self.monotonic(), Priority.RECHECK)

    def _policy_changed(
        self, former: RolloutPolicy | None, new: RolloutPolicy | None, source: Source
    ) -> None:
        if former and new and (former.selector, former.policy) == (new.selector, new.policy):
            return
        versions = [each for each in (former, new) if each]
        for cache in self.deployments.values():
            for deployment in cache.in_namespace(versions[0].metadata.namespace).values():
                labels = deployment.metadata.labels
                if not deployment.has_own_policy and any(each.selects(labels) for each in versions):
                    self._wake(deployment, source)

    def _deployment_changed(self, former: Deployment | None, new: Deployment | None, source: Source) -> None:
        for listener in self.deployment_listeners:
            listener(former, new, source)
        if new is None:
            if former:  # One more pass, to forget it.
                self.queue.add(former.key, self.monotonic(), Priority.RECHECK)
        # The reply to our own write wakes it only if someone has changed the spec meanwhile.
        elif source is not Source.WRITE or not former or not new.declares_the_same(former):
            self._wake(new, source)

    def _replica_set_changed(self, former: ReplicaSet | None, new: ReplicaSet | None, source: Source) -> None:
        if source is Source.LIST and new:
            self._replica_set_listed(new.metadata)
            return
        versions = [rs for rs in (former, new) if rs]
        namespace = versions[0].metadata.namespace
        owners = {_controller_name(rs) for rs in versions}
        if source is Source.WRITE and len(owners) == 1:
            return  # The pass that wrote it plans again anyway.
        now = self.monotonic()
        due = now + self.pacing.settle(namespace, now, burst_is_over=bool(new and _has_all_its_pods(new)))
        for cache in self.deployments.values():
            for name in sorted(filter(None, owners)):
                if deployment := cache.get(namespace, name):
                    self.queue.add(deployment.key, due, _routine(source))
            if new and _is_newly_adoptable(former, new):
                for deployment in cache.in_namespace(namespace).values():
                    if deployment.selector.matches(new.metadata.labels):
                        self.queue.add(deployment.key, due, _routine(source))

    def _replica_set_listed(self, listed: Metadata) -> None:
        """The last of a namespace wakes all its Deployments. A search for each would block the loop."""
        if listed.name == next(reversed(self.replica_sets.in_namespace(listed.namespace))):
            for cache in self.deployments.values():
                for deployment in cache.in_namespace(listed.namespace).values():
                    self._wake(deployment, Source.LIST)

    def _wake(self, deployment: Deployment, source: Source) -> None:
        priority = _routine(source) if deployment.observed else Priority.CHANGE
        self.queue.add(deployment.key, self.monotonic(), priority)


def _routine(source: Source) -> Priority:
    return Priority.RECHECK if source is Source.LIST else Priority.PROGRESS


def _has_all_its_pods(rs: ReplicaSet) -> bool:
    return rs.observed and rs.size == rs.status.replicas == rs.status.available_replicas


def _is_newly_adoptable(former: ReplicaSet | None, new: ReplicaSet) -> bool:
    return new.metadata.controller is None and (
        former is None
        or former.metadata.controller is not None
        or former.metadata.uid != new.metadata.uid
        or former.metadata.labels != new.metadata.labels
    )
