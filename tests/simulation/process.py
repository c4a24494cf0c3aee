"""The controller under test, and the unreliable network between it and the server."""

import asyncio
from collections import deque
from dataclasses import dataclass
from functools import partial

import msgspec

from controller.kube.errors import AlreadyExists, ApiError, NotFound, Refused, Unanswered
from controller.model.resources import REPLICA_SETS
from controller.reconcile.executor import Environment, Executor
from controller.reconcile.reconciler import Clock, Reconciler
from controller.reconcile.state import ClusterState
from controller.runtime.workers import Workers
from tests.simulation.objects import US, controller_uid, deleting, name, put, selected, uid
from tests.simulation.server import error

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


@dataclass(slots=True, eq=False)
class PlanBasis:
    """What the controller knew when it decided on a write."""

    deployment: dict
    told_up_to: int  # the watch of ReplicaSets had delivered every change up to this version
    target: dict | None = None  # the version of the object that the write was made for
    answered: bool = False
    late: bool = False  # the request now being served is one that the controller gave up on


class Stream:
    """A watch. Its events keep their order, but not with those of the other watch or with replies."""

    def __init__(self, world, resource, kind):
        self._world, self._resource = world, resource
        self._decode, self._feed = kind.decode, kind.cache.feed(None)
        self._waiting = deque()
        self._timer = None
        self.stalled_until = 0.0
        self.relist()

    def relist(self):
        server = self._world.server
        self.close()
        self.told_up_to = server.version
        self._feed.begin_list()
        objects = [self._decode(encode(obj)) for obj in server.objects[self._resource].values()]
        self._feed.replace(objects, str(server.version))

    def close(self):
        self._waiting.clear()
        if self._timer:
            self._timer.cancel()
        self._timer = None

    def notice(self, change):
        self._waiting.append(change)
        self._schedule()

    def _schedule(self):
        if self._waiting and not self._timer:
            world = self._world
            due = max(self.stalled_until, world.loop.time()) + world.setup.watch_delay * world.rng.random()
            self._timer = world.loop.call_at(due, self._deliver)

    def _deliver(self):
        self._timer = None
        if self._world.loop.time() >= self.stalled_until:
            for _ in range(min(len(self._waiting), self._world.rng.choice((1, 4, 16)))):
                change = self._waiting.popleft()
                self.told_up_to = change.version
                if change.new:
                    self._feed.upsert(self._decode(encode(change.new)))
                else:
                    last = put(change.old, ("metadata", "resourceVersion"), str(change.version))
                    self._feed.remove(self._decode(encode(last)))
        self._schedule()


class Process:
    """One life of the controller. It stands in for the API client too."""

    server = "the simulated server"

    def __init__(self, world):
        self._world = world
        self._late = {}  # writes that were given up on and have yet to land
        self._bases = {}
        self._basis = self._planned = None
        self._taken = None
        loop, kind = world.loop, world.server.kind
        state = self.state = ClusterState(loop.time)
        self.streams = {each: Stream(world, each, state.kinds[each]) for each in (REPLICA_SETS, kind)}
        state.snapshot = partial(self._note_snapshot, state.snapshot)
        environment = Environment(self, state, lambda deployment, event: None, lambda deployment: True)
        reconciler = Reconciler(environment, Clock(loop.wall, loop.time), self._new_executor)
        workers = Workers(state.queue, lambda turn: reconciler.reconcile(turn.key), 2)
        self.task = loop.create_task(workers.run())

    def kill(self):
        self.task.cancel()
        for stream in self.streams.values():
            stream.close()

    def land_late_writes(self):
        for land in list(self._late.values()):
            land()

    def _new_executor(self, *args):
        executor = Executor(*args)
        executor.write = partial(self._note_action, executor.write)
        return executor

    def _note_snapshot(self, snapshot, deployment, *args):
        self._planned = int(deployment.metadata.resource_version), self.streams[REPLICA_SETS].told_up_to
        return snapshot(deployment, *args)

    async def _note_action(self, write, action):
        if id(action) not in self._bases:  # Else it is being repeated, for the plan that made it.
            history, seen = self._world.server.history, getattr(action.write, "seen", None)
            target = history[int(seen.resource_version)] if seen else None
            self._bases[id(action)] = action, PlanBasis(history[self._planned[0]], self._planned[1], target)
        self._basis = self._bases[id(action)][1]
        return await write(action)

    async def list_as(self, decode, resource, namespace, **_):
        reply = await self.request("GET", resource.path(namespace))
        return [decode(encode(item)) for item in msgspec.json.decode(reply)["items"]]

    async def request(self, method, path, *, params=None, body=None, **_):
        world, params = self._world, params or {}
        writes = method != "GET" and "dryRun" not in params
        world.oracles.requested(_VERBS[method] if writes else None, of_replica_set="replicasets" in path)
        basis = self._basis if writes else None
        serve = partial(self._serve, method, path, params, msgspec.json.decode(encode(body)), basis)
        await asyncio.sleep(world.latency())
        fault, seconds = world.next_fault(method, path, writes=writes)
        if fault and method == "POST" and writes:
            world.tally["create", UNKNOWN] += 1
        if fault == "outage":
            raise error(world.rng.choice((429, 500, 503)), "", "the server is unwell")
        if fault == "late write":
            key = object()
            self._late[key] = partial(self._land, key, serve, basis)
            world.loop.call_later(seconds, self._late[key])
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
        await asyncio.sleep(world.latency())
        if basis:
            basis.answered = True
        if isinstance(reply, ApiError):
            raise reply
        return encode(reply)

    def _land(self, key, serve, basis):
        if self._late.pop(key, None):
            basis.late = True
            try:
                serve()
            except ApiError:
                self._world.say("a late write is turned down")
            basis.late = False

    def _serve(self, method, path, params, body, basis):
        world, server = self._world, self._world.server
        plural, object_name, subresource = [*path.partition("/namespaces/")[2].split("/")[1:], "", ""][:3]
        resource = REPLICA_SETS if plural == "replicasets" else server.kind
        world.oracles.basis = basis
        if method == "GET" and object_name:
            return self._get(resource, object_name)
        if method == "GET":
            if plural == "events":
                items = []
            elif plural == "pods":
                items = [pod.as_object() for pod in world.workloads.everything()]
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
        world.before_create(body)
        return self._create(body)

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
