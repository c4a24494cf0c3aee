"""Waits for rollouts to complete, hold or fail, by watching their Deployments, ReplicaSets and pods."""

import asyncio
import math
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Literal

import msgspec

from controller.errors import Failure
from controller.kube.client import ApiClient
from controller.kube.errors import Unanswered
from controller.kube.retry import retrying
from controller.model.deployment import Deployment
from controller.model.migration import standing_role
from controller.model.pod import Cause
from controller.model.selector import Requirement
from controller.model.text import duration
from controller.views.diagnosis import CONTROLLER_PATIENCE, from_leases
from controller.views.lookup import LiveDeployment, Reference, resolve, unreadable
from controller.views.moves import follow, refusal
from controller.views.results import RolloutStatus, State
from controller.views.rollout import RolloutView
from controller.views.status import read_again
from controller.views.targets import AT_ONCE, Targets, failure_of, find_targets
from controller.views.watched import TICK, WatchedRollouts

Until = Literal["complete", "hold", "manual-hold"]
OnStatus = Callable[[RolloutStatus], None]

_LONGEST_SELECTOR = 2000  # A proxy may refuse a long URL.


class WaitError(Failure):
    """`status` is the last one seen, or None if the API server never answered."""

    def __init__(self, message: str, status: RolloutStatus | None = None) -> None:
        super().__init__(message)
        self.status = status


class RolloutFailed(WaitError):
    """The rollout failed, by its progress deadline, its pods or a gate, or was aborted."""


class DeploymentDeleted(WaitError):
    """The Deployment was deleted during the wait."""


class WaitTimedOut(WaitError):
    """The caller's timeout passed. The rollout goes on."""


async def wait(
    api: ApiClient,
    reference: Reference,
    until: Until,
    timeout: float,
    system_namespace: str | None,
    on_status: OnStatus = lambda _: None,
) -> RolloutStatus:
    waiter = None

    def report() -> None:
        if waiter and waiter.shown:
            on_status(waiter.shown)

    try:
        async with asyncio.timeout(None if timeout == math.inf else timeout):
            target = await retrying(lambda: resolve(api, reference), attempts=3)
            target, warnings = await follow(api, target)
            waiter = _Waiter(api, target, until, system_namespace, warnings)
            await _follow(api, [waiter], report)
    except TimeoutError:
        raise _timed_out(reference, timeout, waiter.last if waiter else None) from None
    if waiter.failure:
        raise waiter.failure
    assert waiter.last
    return waiter.last


async def wait_for_all(
    api: ApiClient,
    targets: Targets,
    until: Until,
    timeout: float,
    system_namespace: str | None,
    on_statuses: Callable[[Sequence[RolloutStatus]], None],
    on_warning: Callable[[str], None],
) -> None:
    """Wait until each has its verdict, which is final. Then raise the failures together.

    While others go on, a failure is also given as a warning, again in every round.
    """
    entries: list[_Waiter | Failure] = []
    waiters: list[_Waiter] = []

    def failures() -> list[Failure]:
        named = (
            e if isinstance(e, Failure) else e.failure and failure_of(e.reference, e.failure) for e in entries
        )
        return [failure for failure in named if failure]

    def report() -> None:
        on_statuses([waiter.shown for waiter in waiters if waiter.shown])
        if not all(waiter.done for waiter in waiters):
            for failure in failures():
                on_warning(f"{str(failure).rstrip('.')}; still waiting for the others")

    async def entry(found: LiveDeployment | Failure) -> _Waiter | Failure:
        if isinstance(found, Failure):
            return found
        try:
            target, warnings = await follow(api, found)
        except Failure as failure:
            return failure_of(found.reference, failure)
        return _Waiter(api, target, until, system_namespace, warnings)

    try:
        async with asyncio.timeout(None if timeout == math.inf else timeout):
            found, warnings = await find_targets(api, targets)
            for warning in warnings:
                on_warning(warning)
            entries += {str(e): e for e in [await entry(each) for each in found]}.values()
            waiters += [each for each in entries if isinstance(each, _Waiter)]
            if waiters:
                await _follow(api, waiters, report)
    except TimeoutError:
        if not entries:
            raise _timed_out(targets, timeout, None) from None
        for waiter in waiters:
            if not waiter.done:
                waiter.failure = _timed_out(waiter.reference, timeout, waiter.last)
    if failed := failures():
        raise ExceptionGroup("some rollouts failed", failed)


async def _follow(api: ApiClient, waiters: list["_Waiter"], report: Callable[[], None]) -> None:
    deployments = [waiter.deployment for waiter in waiters]
    watched = WatchedRollouts(api, api.namespace, {each.resource for each in deployments})
    name, turns = deployments[0].name if len(waiters) == 1 else None, asyncio.Semaphore(AT_ONCE)
    lease_turns = asyncio.Semaphore(AT_ONCE)
    async with watched.running(name=name, pod_labels=_covering(deployments)), asyncio.TaskGroup() as group:
        checks = [group.create_task(waiter.check_leases(watched.changed, lease_turns)) for waiter in waiters]
        while waiting := [waiter for waiter in waiters if not waiter.done]:
            await watched.next_change()
            await asyncio.gather(*(waiter.look(watched, turns) for waiter in waiting))
            report()
        for check in checks:
            check.cancel()


def _covering(deployments: Sequence[Deployment]) -> str | None:
    """A selector for the pods of them all, and few others. Theirs are immutable, so it holds for good."""
    if len(deployments) == 1:
        return str(deployments[0].selector)
    labels = [each.selector.match_labels for each in deployments]
    shared = [key for key in labels[0] if all(each.get(key) for each in labels)]
    text = ",".join(
        str(Requirement(key, "In", tuple(sorted({each[key] for each in labels})))) for key in shared
    )
    return text if 0 < len(text) <= _LONGEST_SELECTOR else None


def _timed_out(what: Reference | Targets, timeout: float, last: RolloutStatus | None) -> WaitTimedOut:
    return WaitTimedOut(f"gave up on {what} after {duration(math.ceil(timeout))}: {_describe(last)}", last)


def _describe(status: RolloutStatus | None) -> str:
    if status is None:
        return "the API server has not answered"
    return "; ".join([status.message, *(f"{cause.reason}: {cause.message}" for cause in status.causes[:1])])


def _ends_wait(view: RolloutView | None, until: Until) -> bool:
    if view is None or view.move or view.state in (State.COMPLETE, State.FAILED, State.DELETING):
        return True
    return view.awaits is not None if until == "hold" else until == "manual-hold" and view.awaits_person


class _Waiter:
    """The wait for one Deployment."""

    def __init__(
        self,
        api: ApiClient,
        target: LiveDeployment,
        until: Until,
        system_namespace: str | None,
        warnings: tuple[str, ...],
    ) -> None:
        self.reference, self.deployment = target.reference, target.deployment
        self.last: RolloutStatus | None = None
        self.shown: RolloutStatus | None = None  # the same, but None once the Deployment is gone
        self.done = False
        self.failure: Failure | None = None
        self._api = api
        self._warnings = warnings
        self._until: Until = until
        self._system_namespace = system_namespace
        self._due_version: str | None = None  # the Deployment's resourceVersion, while a write is due
        self._overdue_at = math.inf
        self._why_overdue: tuple[Cause, ...] = ()

    def __str__(self) -> str:
        return str(self.reference)

    async def look(self, watched: WatchedRollouts, turns: asyncio.Semaphore) -> None:
        try:
            view = self._watched_view(watched)
            if _ends_wait(view, self._until) or (view and standing_role(view.deployment)):
                # Confirm by a live read. A watch that lags or is cut off may show an older generation.
                async with turns:
                    view = await read_again(self._api, self.deployment)
        except Unanswered:
            return
        except (Failure, msgspec.DecodeError) as error:
            cause = (
                error
                if isinstance(error, Failure)
                else unreadable(self.reference, self._api.namespace, error)
            )
            self.done, self.failure, self.shown = True, cause, None
            return
        self.shown = self._status(view) if view else None
        self.last, self.done = self.shown or self.last, _ends_wait(view, self._until)
        if view and view.move:
            self.failure = refusal(view.deployment, view.move)
        elif self.shown is None or self.shown.state is State.DELETING:
            self.failure = DeploymentDeleted(f"{self.reference} was deleted", self.last)
        elif self.shown.state is State.FAILED:
            message = f"the rollout of {self.reference} failed: {_describe(self.shown)}"
            self.failure = RolloutFailed(message, self.shown)

    def _watched_view(self, watched: WatchedRollouts) -> RolloutView | None:
        kind = watched.deployments[self.deployment.resource]
        if kind.refusal:
            raise kind.refusal
        if (deployment := kind.by_uid.get(self.deployment.metadata.uid)) is None:
            return None
        return RolloutView(
            deployment,
            watched.replica_sets.selected_by(deployment),
            watched.pods_of(deployment),
            policies=watched.policies_for(deployment),
        )

    def _status(self, view: RolloutView) -> RolloutStatus:
        version = view.deployment.metadata.resource_version if view.awaits_controller else None
        if version != self._due_version:
            self._due_version = version
            self._overdue_at = time.monotonic() + CONTROLLER_PATIENCE if version else math.inf
        if time.monotonic() < self._overdue_at:
            self._why_overdue = ()
        status = view.status()
        causes = (*filter(view.is_explained_by, self._why_overdue), *status.causes)
        return replace(status, causes=causes, warnings=(*self._warnings, *status.warnings))

    async def check_leases(self, changed: asyncio.Event, turns: asyncio.Semaphore) -> None:
        """A task of its own, so that a slow answer delays no status."""
        while not self.done:
            await asyncio.sleep(TICK / 2)
            if time.monotonic() < self._overdue_at:
                continue
            try:
                async with turns:
                    self._why_overdue = (
                        await from_leases(self._api, self.deployment, self._system_namespace),
                    )
            except Unanswered:
                self._why_overdue = ()  # The connection is at fault, and the watches report that.
            changed.set()
            await asyncio.sleep(5 * TICK)
