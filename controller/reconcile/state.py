"""What is known of the cluster, and which Deployments a change to it wakes."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic

import msgspec

from controller.model import names
from controller.model.deployment import Deployment, Key
from controller.model.replica_set import ReplicaSet
from controller.model.resources import KINDS, REPLICA_SETS, Resource
from controller.plan.snapshot import Answers, Snapshot
from controller.reconcile.pacing import Pacing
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

    def remember(self, reply: bytes, source: Source) -> T:
        decoded = self.decode(reply)
        self.cache.remember(decoded, source)
        return decoded


class ClusterState:
    def __init__(self, monotonic: Callable[[], float]) -> None:
        self.queue: WorkQueue[Key] = WorkQueue()
        self.pacing = Pacing()
        self.replica_sets = Cache(self._replica_set_changed, _controller_name)
        self.deployments: dict[Resource, Cache[Deployment]] = {
            kind: Cache(self._deployment_changed) for kind in KINDS.values()
        }
        # Watches, live reads and replies all find a kind here, so a new kind needs only a row.
        self.kinds: dict[Resource, CachedKind[Any]] = {
            REPLICA_SETS: CachedKind(ReplicaSet.decode, self.replica_sets),
            **{
                resource: CachedKind(partial(Deployment.decode, resource), cache)
                for resource, cache in self.deployments.items()
            },
        }
        self.deployment_listeners: list[Listener[Deployment]] = []
        self._monotonic = monotonic

    def deployment(self, key: Key) -> Deployment | None:
        return self.deployments[key.resource].get(key.namespace, key.name)

    def orphans(self, namespace: str) -> list[ReplicaSet]:
        return list(self.replica_sets.indexed(namespace, _ORPHANS))

    def snapshot(self, deployment: Deployment, answers: Answers) -> Snapshot:
        namespace = deployment.metadata.namespace
        candidates = [*self.replica_sets.indexed(namespace, deployment.name), *self.orphans(namespace)]
        return Snapshot(deployment, candidates, self.replica_sets.in_namespace(namespace), answers)

    def wake_all(self, kind: Resource) -> None:
        for deployment in self.deployments[kind].everything():
            self._wake(deployment, Source.LIST)

    def _deployment_changed(self, former: Deployment | None, new: Deployment | None, source: Source) -> None:
        for listener in self.deployment_listeners:
            listener(former, new, source)
        if new is None:
            if former:  # One more pass, to forget it.
                self.queue.add(former.key, self._monotonic(), Priority.RECHECK)
        # The reply to our own write wakes it only if someone has changed the spec meanwhile.
        elif source is not Source.WRITE or not former or _declared(former) != _declared(new):
            self._wake(new, source)

    def _replica_set_changed(self, former: ReplicaSet | None, new: ReplicaSet | None, source: Source) -> None:
        versions = [rs for rs in (former, new) if rs]
        namespace = versions[0].metadata.namespace
        owners = {_controller_name(rs) for rs in versions}
        if source is Source.WRITE and len(owners) == 1:
            return  # The pass that wrote it plans again anyway.
        settle = self.pacing.settle(self._monotonic(), burst_is_over=bool(new and _has_all_its_pods(new)))
        for cache in self.deployments.values():
            for name in sorted(filter(None, owners)):
                if deployment := cache.get(namespace, name):
                    self._wake(deployment, source, settle)
            if new and _is_newly_adoptable(former, new):
                for deployment in cache.in_namespace(namespace).values():
                    if deployment.selector.matches(new.metadata.labels):
                        self._wake(deployment, source, settle)

    def _wake(self, deployment: Deployment, source: Source, delay: float = 0.0) -> None:
        routine = Priority.RECHECK if source is Source.LIST else Priority.PROGRESS
        priority = routine if deployment.observed else Priority.CHANGE
        self.queue.add(deployment.key, self._monotonic() + delay, priority)


def _declared(deployment: Deployment) -> tuple[int, dict[str, str]]:
    # On the custom kind, a change of annotations leaves the generation as it was.
    return deployment.metadata.generation, deployment.metadata.annotations | {
        names.REVISION: "",
        names.RELEASE: "",
    }


def _has_all_its_pods(rs: ReplicaSet) -> bool:
    return rs.observed and rs.size == rs.status.replicas == rs.status.available_replicas


def _is_newly_adoptable(former: ReplicaSet | None, new: ReplicaSet) -> bool:
    return new.metadata.controller is None and (
        former is None
        or former.metadata.controller is not None
        or former.metadata.uid != new.metadata.uid
        or former.metadata.labels != new.metadata.labels
    )
