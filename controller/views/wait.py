"""Waits for a rollout to complete, hold or fail, by watching its Deployment, ReplicaSets and pods."""

import asyncio
import math
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Generic, Literal, TypeVar

from controller.errors import Failure
from controller.kube.client import ApiClient
from controller.kube.errors import NotFound, Refused, Unanswered
from controller.kube.retry import retrying
from controller.kube.watch import Watch
from controller.model.deployment import Deployment
from controller.model.pod import Cause, Pod
from controller.model.replica_set import ReplicaSet
from controller.model.resources import PODS, REPLICA_SETS
from controller.views.diagnosis import CONTROLLER_PATIENCE, from_leases
from controller.views.lookup import Reference, resolve
from controller.views.results import RolloutStatus, State
from controller.views.rollout import RolloutView
from controller.views.status import read_again
from controller.views.text import duration

T = TypeVar("T", Deployment, ReplicaSet, Pod)
Until = Literal["complete", "hold", "manual-hold"]
OnStatus = Callable[[RolloutStatus], None]

_TICK = 1.0  # A status is reported at least this often, for the clocks on a screen.
_SETTLE = 0.1  # A burst of events is reported once.


class WaitError(Failure):
    """`status` is the last one seen, or None if the API server never answered."""

    def __init__(self, message: str, status: RolloutStatus | None = None) -> None:
        super().__init__(message)
        self.status = status


class RolloutFailed(WaitError):
    """The rollout passed its progress deadline, or was aborted."""


class DeploymentDeleted(WaitError):
    """The Deployment was deleted during the wait."""


class WaitTimedOut(WaitError):
    """The caller's timeout passed. The rollout goes on."""


async def wait(
    api: ApiClient,
    reference: Reference,
    until: Until,
    timeout: float,
    system_namespace: str,
    on_status: OnStatus = lambda _: None,
) -> RolloutStatus:
    waiter = None
    try:
        async with asyncio.timeout(None if timeout == math.inf else timeout):
            target = await retrying(lambda: resolve(api, reference), attempts=3)
            waiter = _Waiter(api, target.deployment, system_namespace)
            status = await waiter.run(until, on_status)
    except TimeoutError:
        last, waited = waiter.last if waiter else None, duration(math.ceil(timeout))
        raise WaitTimedOut(f"gave up on {reference} after {waited}: {_describe(last)}", last) from None
    if status is None or status.state is State.DELETING:
        raise DeploymentDeleted(f"{target} was deleted", waiter.last)
    if status.state is State.FAILED:
        raise RolloutFailed(f"the rollout of {target} failed: {_describe(status)}", status)
    return status


def _describe(status: RolloutStatus | None) -> str:
    if status is None:
        return "the API server has not answered"
    return "; ".join([status.message, *(f"{cause.reason}: {cause.message}" for cause in status.causes[:1])])


def _ends_wait(view: RolloutView | None, until: Until) -> bool:
    if view is None or view.state in (State.COMPLETE, State.FAILED, State.DELETING):
        return True
    return view.awaits is not None and (until == "hold" or (until == "manual-hold" and view.awaits != "time"))


class _WatchedObjects(Generic[T]):
    def __init__(self, changed: asyncio.Event) -> None:
        self.by_uid: dict[str, T] = {}
        self.synced = False
        self._changed = changed

    def replace(self, objects: list[T], _resource_version: str, /) -> None:
        self.by_uid, self.synced = {each.metadata.uid: each for each in objects}, True
        self._changed.set()

    def upsert(self, obj: T, /) -> None:
        self.by_uid[obj.metadata.uid] = obj
        self._changed.set()

    def remove(self, obj: T, /) -> None:
        self.by_uid.pop(obj.metadata.uid, None)
        self._changed.set()


class _Waiter:
    def __init__(self, api: ApiClient, deployment: Deployment, system_namespace: str) -> None:
        self.last: RolloutStatus | None = None
        self._api = api
        self._deployment = deployment
        self._system_namespace = system_namespace
        self._changed = asyncio.Event()
        self._deployments = _WatchedObjects[Deployment](self._changed)
        self._replica_sets = _WatchedObjects[ReplicaSet](self._changed)
        self._pods = _WatchedObjects[Pod](self._changed)
        self._may_read_pods = True
        self._due_version: str | None = None  # the Deployment's resourceVersion, while a write is due
        self._overdue_at = math.inf
        self._why_overdue: tuple[Cause, ...] = ()
        self._before_abort: RolloutStatus | None = None

    async def run(self, until: Until, on_status: OnStatus) -> RolloutStatus | None:
        """The status that ends the wait, or None if the Deployment is gone."""
        # A selector is immutable, so no watch ever needs a new one.
        namespace, labels = self._deployment.metadata.namespace, str(self._deployment.selector)
        sets = Watch(self._api, REPLICA_SETS, namespace, ReplicaSet.decode, self._replica_sets, labels=labels)
        jobs = self._watch_deployment(), sets.run(), self._watch_pods(namespace, labels), self._check_leases()
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(job) for job in jobs]
            status = await self._follow(until, on_status)
            for task in tasks:
                task.cancel()
        return status

    async def _follow(self, until: Until, on_status: OnStatus) -> RolloutStatus | None:
        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout(_TICK):
                    await self._changed.wait()
            await asyncio.sleep(_SETTLE)
            self._changed.clear()
            if not (self._deployments.synced and self._replica_sets.synced and self._pods.synced):
                continue
            view = None
            if deployment := self._deployments.by_uid.get(self._deployment.metadata.uid):
                pods = list(self._pods.by_uid.values()) if self._may_read_pods else None
                view = RolloutView(deployment, list(self._replica_sets.by_uid.values()), pods)
            if _ends_wait(view, until):
                # Confirm by a live read. A watch that lags or is cut off may show an older generation.
                try:
                    view = await read_again(self._api, self._deployment)
                except Unanswered:
                    continue
            if view is None:
                return None
            self.last = self._status(view)
            on_status(self.last)
            if _ends_wait(view, until):
                return self.last

    def _status(self, view: RolloutView) -> RolloutStatus:
        version = view.deployment.metadata.resource_version if view.awaits_controller else None
        if version != self._due_version:
            self._due_version = version
            self._overdue_at = time.monotonic() + CONTROLLER_PATIENCE if version else math.inf
        if time.monotonic() < self._overdue_at:
            self._why_overdue = ()
        status, earlier = view.status(), self._before_abort
        # An abort deletes the pods that show its cause, so keep the causes from before it.
        if status.aborted and earlier and earlier.revision == status.revision:
            status = replace(status, causes=status.causes or earlier.causes)
        elif status.causes or status.state is State.HOLDING:
            self._before_abort = status
        return replace(status, causes=(*self._why_overdue, *status.causes))

    async def _watch_deployment(self) -> None:
        kind, namespace, name = self._deployment.key
        decode, fields = partial(Deployment.decode, kind), f"metadata.name={name}"
        try:
            await Watch(self._api, kind, namespace, decode, self._deployments, fields=fields).run()
        except NotFound:  # The custom kind was uninstalled.
            self._deployments.replace([], "")

    async def _watch_pods(self, namespace: str, labels: str) -> None:
        try:
            await Watch(self._api, PODS, namespace, Pod.decode, self._pods, labels=labels).run()
        except Refused:
            self._may_read_pods = False
            self._pods.replace([], "")

    async def _check_leases(self) -> None:
        """A task of its own, so that a slow answer delays no status."""
        while True:
            await asyncio.sleep(_TICK / 2)
            if time.monotonic() < self._overdue_at:
                continue
            try:
                self._why_overdue = (await from_leases(self._api, self._deployment, self._system_namespace),)
            except Unanswered:
                self._why_overdue = ()  # The connection is at fault, and the watches report that.
            self._changed.set()
            await asyncio.sleep(5 * _TICK)
