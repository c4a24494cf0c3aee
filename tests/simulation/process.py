"""The controller under test, and the unreliable network between it and the server."""

import asyncio
from dataclasses import dataclass, replace
from functools import partial

import msgspec

from controller.gates.runner import GateRunner
from controller.kube.errors import AlreadyExists, ApiError, NotFound, Refused, Unanswered
from controller.model.actions import Reason
from controller.model.resources import CONFIG_MAPS, POLICIES, REPLICA_SETS
from controller.model.writes import Create
from controller.reconcile.executor import Environment, Executor
from controller.reconcile.reconciler import Clock, Reconciler
from controller.reconcile.state import ClusterState
from controller.runtime.workers import Workers
from tests.simulation.gateway import NETWORK
from tests.simulation.meters import ENDPOINTS, ScriptedMeter
from tests.simulation.objects import (
    CONFIG,
    COPY_FOR,
    US,
    controller_uid,
    deleting,
    labels,
    name,
    selected,
    uid,
)
from tests.simulation.server import error
from tests.simulation.steps.faults import TIMEOUT
from tests.simulation.streams import ConfigStream, Stream

encode = msgspec.json.encode
_VERBS = {"POST": "create", "PATCH": "update", "DELETE": "delete"}

CREATED = "201"
OUR_OWN = "AlreadyExists: our own"
GONE_AGAIN = "AlreadyExists: gone again"
ADOPTABLE = "AlreadyExists: adoptable"
COLLISION = "AlreadyExists: a collision"
UNKNOWN = "unknown outcome"
REFUSED = "refused"
CREATE_TABLE = (CREATED, OUR_OWN, GONE_AGAIN, ADOPTABLE, COLLISION, UNKNOWN, REFUSED)

_GRACE = 5.0
_LEASE_DURATION = 15.0


@dataclass(slots=True, eq=False)
class PlanBasis:
    """What the controller knew when it decided on a write."""

    deployment: dict
    replica_sets: list
    policies: list
    planned_at: float
    told_up_to: int  # the watch of ReplicaSets had delivered every change up to this version
    write: object
    target: dict | None  # the version of the object that the write was made for
    stuck: frozenset  # uids of the ReplicaSets with a pod that did not start, since its pass listed the pods
    begun: object  # the release that had begun last
    pass_began: float
    is_fence: bool = False
    fences: "PlanBasis | None" = None  # the write in doubt
    answered: bool = False
    late: bool = False  # the request now being served is one that the controller gave up on


class Process:
    """One life of the controller, which begins as a standby. It stands in for the API client too."""

    server = "the simulated server"

    def __init__(self, world):
        self._world = world
        self._late = {}  # writes that were given up on and have yet to land
        self._bases = {}
        self._basis = self._planned = None
        self._taken = None
        self._stuck = frozenset()
        self._write_may_land_until = self._pass_began = 0.0
        self._writes_under_way = 0
        self._task = self._workers = self._reconciler = None
        self.stopping = False
        state = self.state = ClusterState(world.loop.time)
        state.endpoints, state.policies_are_served = ENDPOINTS, world.setup.gated
        watched = REPLICA_SETS, world.server.kind, *[POLICIES] * world.setup.gated
        self._cached = {each: Stream(world, state, each) for each in watched}
        state.tracks_config = world.setup.configured
        self.streams = self._cached | {
            each: ConfigStream(world, state, each) for each in CONFIG * state.tracks_config
        }
        meter = partial(ScriptedMeter, world, self)
        self._gates = GateRunner(meter, state.measurements, state.wake, world.loop.wall)
        state.on_distrust = self._relist
        state.snapshot = partial(self._note_snapshot, state.snapshot)

    def take_over(self, note):
        for resource, stream in self._cached.items():
            stream.feed.require(note.get(resource) or self._world.server.version)
        self.state.wake_all(self._world.server.kind)

    def lead(self):
        loop, state = self._world.loop, self.state
        environment = Environment(self, state, self._emit, lambda _: not self.stopping)
        reconciler = self._reconciler = Reconciler(
            environment, Clock(loop.wall, loop.time), self._gates, self._new_executor
        )
        self._workers = Workers(state.queue, lambda turn: reconciler.reconcile(turn.key), 2)
        self._task = loop.create_task(self._workers.run())

    async def stop(self):
        """Returns the note for the next leader. There is none if the Lease has to expire."""
        self._gates.stop()
        self.stopping = True
        self._workers.stop()
        await asyncio.wait([self._task], timeout=_GRACE)
        may_land = self._writes_under_way or self._world.loop.time() < self._write_may_land_until
        if may_land or self._reconciler.has_unconfirmed_writes:
            return {}
        return {resource: stream.feed.newest for resource, stream in self._cached.items()}

    def kill(self):
        self._gates.stop()
        self._task.cancel()
        for stream in self.streams.values():
            stream.close()

    def land_late_writes(self):
        for land in list(self._late.values()):
            land()

    def _emit(self, _deployment, event):
        self._world.oracles.published(event.message.encode())

    def _relist(self):
        self._world.say("the watches start again")
        for stream in self.streams.values():
            stream.relist()

    def _new_executor(self, *args):
        executor, self._pass_began = Executor(*args), self._world.loop.time()
        executor.write = partial(self._note_action, executor.write)
        return executor

    def _note_snapshot(self, take, *args):
        snapshot = take(*args)
        world, policies = self._world, snapshot.answers.policies or snapshot.policies
        told_up_to = self.streams[REPLICA_SETS].told_up_to
        self._stuck |= world.workloads.stuck()
        self._planned = (
            snapshot,
            policies.found,
            world.loop.wall(),
            told_up_to,
            world.server.restores,
            world.oracles.config.begun,
        )
        return snapshot

    async def _note_action(self, write, action):
        if id(action.write) not in self._bases:  # Else it is being repeated, for the plan that made it.
            self._bases[id(action.write)] = self._basis_of(action)
        self._basis = self._bases[id(action.write)]
        return await write(action)

    def _basis_of(self, action):
        world, write = self._world, action.write
        snapshot, policies, planned_at, told_up_to, restores, begun = self._planned
        is_cached = write.resource in self._cached
        basis = PlanBasis(
            world.source_of(snapshot.deployment.metadata),
            [world.source_of(rs.metadata) for rs in snapshot.candidates],
            [world.source_of(policy.metadata) for policy in policies],
            planned_at,
            told_up_to if restores == world.server.restores else min(told_up_to, world.server.restored_to),
            write,
            None if isinstance(write, Create) or not is_cached else world.source_of(write.seen),
            frozenset() if snapshot.answers.pods is None else self._stuck,
            begun,
            self._pass_began,
        )
        if action.reason is not Reason.FENCE or not is_cached:
            return basis
        fenced = world.oracles.unanswered.in_doubt
        return replace(fenced or basis, write=write, target=basis.target, is_fence=True, fences=fenced)

    async def list_as(self, decode, resource, namespace, **_):
        reply = await self.request("GET", resource.path(namespace))
        return [decode(encode(item)) for item in msgspec.json.decode(reply)["items"]]

    async def request(self, method, path, *, params=None, body=None, **_):
        world, params = self._world, params or {}
        writes, of_replica_set = method != "GET" and "dryRun" not in params, "replicasets" in path
        world.oracles.requested(_VERBS[method] if writes else None, body, of_replica_set=of_replica_set)
        world.oracles.published(encode(body))
        basis = self._basis if writes else None
        if writes and of_replica_set:
            world.oracles.sent(basis)
        serve = partial(self._serve, method, path, params, msgspec.json.decode(encode(body)), basis)
        self._writes_under_way += writes
        try:
            return await self._exchange(method, path, serve, basis)
        except Unanswered as failure:
            if writes and failure.sent:
                self._write_may_land_until = world.loop.time() + _LEASE_DURATION
                if of_replica_set:
                    world.oracles.unanswered.went_unanswered(basis)
            raise
        finally:
            self._writes_under_way -= writes

    async def _exchange(self, method, path, serve, basis):
        world, restores = self._world, self._world.server.restores
        is_down = world.loop.time() < world.down_until
        await self._travel(restores)
        if is_down:
            raise Unanswered("connection refused", sent=False)
        fault, seconds = world.next_fault(method, path, writes=bool(basis))
        if fault and method == "POST" and basis and "replicasets" in path:
            world.tally["create", UNKNOWN] += 1
        if fault == "outage":
            raise error(world.rng.choice((429, 500, 503)), "", "the server is unwell")
        if fault == "hung write":
            await asyncio.sleep(TIMEOUT)
        if fault == "late write" or (fault == "hung write" and seconds):
            key = object()
            self._late[key] = partial(self._land, key, serve, basis, restores)
            world.loop.call_later(seconds, self._late[key])
        if fault in ("late write", "hung write"):
            raise Unanswered("timed out")
        try:
            reply = serve()
        except ApiError as refusal:
            reply = refusal
        if fault == "crash":
            world.crash(seconds)
            await world.loop.create_future()
        if fault == "lost reply":
            raise Unanswered("connection reset")
        await self._travel(restores)
        if basis:
            basis.answered = True
            # A fence cannot stop a create whose ReplicaSet is deleted again before it lands.
            if basis.fences and method == "POST":
                basis.fences.answered = True
        if isinstance(reply, ApiError):
            raise reply
        return encode(reply)

    async def _travel(self, restores):
        await asyncio.sleep(self._world.latency())
        if restores != self._world.server.restores:
            raise Unanswered("connection reset")

    def _land(self, key, serve, basis, restores):
        if self._late.pop(key, None) and restores == self._world.server.restores:
            basis.late = True
            try:
                serve()
            except ApiError:
                self._world.say("a late write is turned down")
            basis.late = False

    def _serve(self, method, path, params, body, basis):
        world, server = self._world, self._world.server
        if path == f"/apis/{POLICIES.api_version}":
            return {"resources": []}
        plural, object_name, subresource = [*path.partition("/namespaces/")[2].split("/")[1:], "", ""][:3]
        resource = {each.plural: each for each in server.objects}.get(plural)
        if resource == POLICIES and world.loop.time() < world.policies_forbidden_until:
            raise error(403, "Forbidden", "no role lets it list RolloutPolicies")
        world.oracles.basis = basis
        if method == "GET" and object_name:
            return self._get(resource, object_name)
        if method == "GET":
            if plural == "events":
                items = []
            elif resource == POLICIES or resource in NETWORK:
                items = list(server.objects[resource].values())
            elif resource == CONFIG_MAPS:
                items = [each for each in server.objects[resource].values() if COPY_FOR in labels(each)]
            elif plural == "pods":
                items = [pod.as_object() for pod in world.workloads.everything()]
                self._stuck = world.workloads.stuck()
            else:
                items = list(filter(selected, server.replica_sets.values()))
            return {"metadata": {"resourceVersion": str(server.version)}, "items": items}
        if method == "PATCH":
            return server.patch(resource, object_name, body, US, status=subresource == "status")
        if method == "DELETE":
            return server.delete(resource, object_name, US, preconditions=body["preconditions"])
        if "dryRun" in params:
            server.admission.last_dry_run = server.admission.changes, world.loop.time()
            return server.create(resource, body, US, dry_run=True)
        world.before_create(resource, body)
        return self._create(body) if resource == REPLICA_SETS else server.create(resource, body, US)

    def _create(self, body):
        world = self._world
        try:
            created = world.server.create(REPLICA_SETS, body, US)
        except AlreadyExists:
            self._taken = body
            raise
        except Refused:
            world.tally["create", REFUSED] += 1
            raise
        world.tally["create", CREATED] += 1
        return created

    def _get(self, resource, object_name):
        """The read that follows an AlreadyExists decides which row of the create table it was."""
        world, wanted = self._world, self._taken
        if wanted is None or name(wanted) != object_name:
            return world.server.get(resource, object_name)
        self._taken = None
        try:
            found = world.server.get(resource, object_name)
        except NotFound:
            world.tally["create", GONE_AGAIN] += 1
            raise
        row = COLLISION
        if (
            world.oracles.lineage[uid(found)].was_made_from(wanted)
            and selected(found)
            and not deleting(found)
        ):
            row = {controller_uid(wanted): OUR_OWN, None: ADOPTABLE}.get(controller_uid(found), COLLISION)
        world.tally["create", row] += 1
        return found
