"""A running controller: its parts wired together, and an orderly end."""

import asyncio
import logging
import sys
import time
from collections.abc import Awaitable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from controller.gates.endpoints import EndpointsFile
from controller.gates.http import EndpointClient
from controller.gates.meter import Reach
from controller.gates.notify import Notifier
from controller.gates.runner import GateRunner, meter_for
from controller.kube.client import ApiClient
from controller.kube.retry import retrying
from controller.kube.system_namespace import find_system_namespace
from controller.manager.builtin import BuiltinDetector
from controller.manager.election import Elector
from controller.manager.settings import Settings
from controller.manager.watches import Watches
from controller.model.builtin import is_probe
from controller.model.deployment import Deployment
from controller.model.installed import KUBE_SYSTEM
from controller.model.lease import Scope
from controller.model.resources import CUSTOM, NATIVE, REPLICA_SETS, Resource
from controller.reconcile.events import EventRecorder
from controller.reconcile.executor import Environment
from controller.reconcile.gate_instruments import connect_gate_gauges
from controller.reconcile.instruments import InstrumentedExecutor, Instruments
from controller.reconcile.observer import Observer
from controller.reconcile.reconciler import Clock, Reconciler
from controller.reconcile.release_gauges import connect_release_gauges
from controller.reconcile.server_warnings import ServerWarnings, with_warning_events
from controller.reconcile.state import ClusterState
from controller.runtime.heartbeat import Heartbeat
from controller.runtime.workers import Workers
from controller.telemetry.metrics import Metrics

if TYPE_CHECKING:
    from controller.telemetry.traces import Tracer

log = logging.getLogger(__name__)

# How long writes under way, and then events, may take to finish on shutdown. The standby waits meanwhile.
_GRACE = 5.0
_GRACE_FOR_EVENTS = 0.5
_WRITE_VERBS = ("create", "patch", "delete")


class Manager:
    def __init__(self, api: ApiClient, settings: Settings, metrics: Metrics, tracer: "Tracer | None") -> None:
        self._api = api
        self._settings = settings
        self._state = ClusterState(time.monotonic)
        self._state.tracks_config = settings.track_config
        self._endpoints_file = EndpointsFile(settings.endpoints)
        self._state.endpoints = self._endpoints_file.current
        self._endpoint_client = EndpointClient()
        self._notifier = Notifier(self._endpoint_client, lambda: self._state.endpoints)
        self._watches = Watches(
            api, self._state, settings.namespaces, native=settings.native or settings.observe
        )
        self._builtin = BuiltinDetector(
            api,
            settings.system_namespace or KUBE_SYSTEM,
            silence=settings.builtin_silence,
            declared_off=settings.builtin_is_off,
            on_off=self._start_serving_native,
        )
        if settings.native and not settings.observe:
            self._state.deployment_listeners.append(self._builtin.notice)
        self._stopping = asyncio.Event()
        self._working = False
        self._heartbeat = Heartbeat()
        self._instruments = Instruments(self._state, metrics, tracer)
        api.on_response = self._note_response
        api.on_warning = ServerWarnings(self._state.deployment).note
        self._elector: Elector | None = None
        self._scope = Scope(frozenset(settings.namespaces), settings.native)
        if not settings.observe:
            self._connect_gauges(metrics, self._scope)

    def stop(self) -> None:
        self._stopping.set()

    def why_unhealthy(self) -> str | None:
        if self._heartbeat.stuck():
            return "the event loop is stuck"
        return "a watch is stuck" if self._watches.any_stuck() and not self._stopping.is_set() else None

    def why_not_ready(self) -> str | None:
        """A standby counts as ready. Otherwise an upgrade of rollwright itself could never finish."""
        if self._stopping.is_set():
            return "stopping"
        return None if self._watches.is_synced() else "the caches are not filled yet"

    async def run(self) -> None:
        scope = ", ".join(self._settings.namespaces) or "all namespaces"
        log.info("connecting to %s, for %s", self._api.server, scope)
        async with self._endpoint_client, self._notifier, asyncio.TaskGroup() as tasks:
            beating = tasks.create_task(self._heartbeat.run())
            rereading = tasks.create_task(self._endpoints_file.run(self._state.set_endpoints))
            placed = tasks.create_task(self._join_system_namespace())
            watching = tasks.create_task(self._watch(placed))
            serving = tasks.create_task(self._serve(placed))
            await self._stopping.wait()
            log.info("stopping")
            if self._working:
                await asyncio.wait([serving], timeout=_GRACE)
            for task in (serving, watching, placed, rereading, beating):
                task.cancel()

    async def _join_system_namespace(self) -> None:
        """An instance that looked elsewhere than the installed one would lead beside it."""
        settings = self._settings
        if settings.observe or not (settings.leader_elect or settings.native):
            return
        namespace = settings.system_namespace or await retrying(
            lambda: find_system_namespace(self._api),
            attempts=sys.maxsize,
            on_retry=lambda error: log.warning("trying again: %s", error),
        )
        self._builtin.namespace = namespace
        if settings.leader_elect:
            versions = self._watches.known_versions
            self._elector = Elector(self._api, namespace, self._scope, settings.lease_duration, versions)

    async def _watch(self, placed: Awaitable[None]) -> None:
        await placed
        if self._elector:
            # Wait for the first election, so that an instance that leads from the start lists only once.
            await self._elector.has_tried.wait()
        await self._watches.run()

    async def _serve(self, placed: Awaitable[None]) -> None:
        await placed
        if self._elector:
            await self._elector.run(self._lead)
        else:
            await self._watches.synced()
            await (self._observe() if self._settings.observe else self._work())

    async def _lead(self, handed_over: dict[str, int]) -> None:
        await self._watches.take_over(handed_over)
        await self._watches.synced()
        for kind in self._state.deployments:
            self._state.wake_all(kind)
        await self._work()

    async def _work(self) -> None:
        events = EventRecorder(self._api, self._state.pacing)
        instruments = self._instruments
        environment = Environment(self._api, self._state, events.emit, self._serves)
        new_executor = partial(InstrumentedExecutor, instruments)
        reach = Reach(self._api, self._endpoint_client, lambda: self._state.endpoints)
        gates = GateRunner(
            instruments.gates.observing(partial(meter_for, reach)), self._state.measurements, self._state.wake
        )
        notify = partial(self._notifier.send, events.emit)
        reconciler = Reconciler(environment, Clock(), gates, new_executor, instruments.reported, notify)
        make_pass = partial(instruments.time_pass, with_warning_events(reconciler.reconcile, events.emit))
        workers = Workers(self._state.queue, make_pass, self._settings.workers)
        log.info("started")
        self._working = True
        try:
            async with asyncio.TaskGroup() as tasks:
                background = [tasks.create_task(events.run())]
                if self._settings.native:
                    starting = not self._elector or self._elector.is_starting
                    background.append(tasks.create_task(self._builtin.run(starting=starting)))
                working = tasks.create_task(workers.run())
                await self._stopping.wait()
                workers.stop()
                await working
                with suppress(TimeoutError):
                    await asyncio.wait_for(events.flush(), _GRACE_FOR_EVENTS)
                for task in background:
                    task.cancel()
        finally:
            self._working = False
            gates.stop()
            instruments.rollouts.forget()
            if self._elector and reconciler.has_unconfirmed_writes:
                self._elector.note_unanswered_write()

    async def _observe(self) -> None:
        observer = Observer(self._api, self._state)
        workers = Workers(self._state.queue, lambda turn: observer.observe(turn.key), self._settings.workers)
        for cache in self._state.deployments.values():
            for deployment in cache.everything():
                await observer.observe(deployment.key)
        observer.summarise()
        try:
            await workers.run()
        finally:
            observer.summarise()

    def _start_serving_native(self) -> None:
        self._instruments.rollouts.forget(NATIVE)
        self._state.wake_all(NATIVE)

    def _connect_gauges(self, metrics: Metrics, scope: Scope) -> None:
        def served() -> list[Resource]:
            return [] if not self._working else [CUSTOM, NATIVE] if self._builtin.is_off else [CUSTOM]

        metrics.leader.read = lambda: {(scope.lease_name,): self._working}
        metrics.native_standing_by.read = lambda: {(): scope.native and served() == [CUSTOM]}
        metrics.deployments.read = lambda: self._instruments.phases(served())
        connect_release_gauges(metrics, self._instruments.rollouts.latest, served)
        connect_gate_gauges(metrics, self._instruments.rollouts.latest, served, self._state.measurements)

    def _note_response(self, verb: str, resource: str, code: int, seconds: float) -> None:
        self._instruments.responded(verb, resource, code, seconds)
        is_rollout_write = verb in _WRITE_VERBS and resource in (NATIVE.plural, REPLICA_SETS.plural)
        # This includes a write that shutdown has cut short.
        if self._elector and is_rollout_write and not code:
            self._elector.note_unanswered_write()

    def _serves(self, deployment: Deployment) -> bool:
        if self._stopping.is_set():
            return False
        return deployment.resource != NATIVE or (self._builtin.is_off and not is_probe(deployment))
