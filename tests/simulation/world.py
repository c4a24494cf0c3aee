"""One scenario, run from start to end."""

import asyncio
import logging
import random
import traceback
from collections import Counter, defaultdict
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import NamedTuple
from unittest import mock

import msgspec

from controller.model.deployment import Deployment
from controller.model.replica_set import ReplicaSet
from controller.model.resources import CONFIG_MAPS, HTTP_ROUTES, KINDS, REPLICA_SETS
from controller.model.rollout_policy import RolloutPolicy
from controller.model.template import Template
from tests.simulation import steps
from tests.simulation.backup import Backup
from tests.simulation.clock import VirtualLoop
from tests.simulation.gateway import NETWORK, Gateway
from tests.simulation.meters import Answer
from tests.simulation.narration import describe
from tests.simulation.objects import NAME, NAMESPACE, US
from tests.simulation.oracles import Oracles, Violation
from tests.simulation.oracles.gates import only_renews_numbers
from tests.simulation.process import Process
from tests.simulation.server import Server
from tests.simulation.workloads import Workloads

# Longer than any hold or backoff in a scenario, and than a probation and a deadline together.
_QUIET = 65.0
_LONGEST_RECOVERY = 1800.0


class Result(NamedTuple):
    violation: Violation | None
    tally: Counter
    story: list[str]


class World:
    def __init__(self, setup, loop, *, narrate):
        self.setup, self.loop = setup, loop
        self.rng = random.Random(setup.seed)
        self.tally = Counter()
        self.story = []
        self.outcome = loop.create_future()
        self.server = Server(KINDS[setup.kind], loop.wall)
        self._narrate = narrate
        self.server.listeners.append(self._notice)
        self.workloads = Workloads(self.server, loop, self.rng, setup)
        self.gateway = Gateway(self)
        self.oracles = Oracles(self)
        self.process = self.standby = self.backup = None
        self.decoded = {}  # what the controller read, by the id of the metadata that it made of it
        self.armed = []
        self.ambushes = {}  # by the kind whose next create each waits for
        self.answers = defaultdict(Answer)  # by the name of a gate
        self.looks = []
        self.outage_until = self.down_until = self.hung_until = self.policies_forbidden_until = 0.0
        self._last_change = 0.0
        self._writes_to_await, self._enough_writes = 0, asyncio.Event()

    @property
    def deployment(self):
        return self.server.objects[self.server.kind].get(NAME)

    @property
    def processes(self):
        return list(filter(None, (self.process, self.standby)))

    def source_of(self, metadata):
        """The stored object that the controller read. After a restore, its version may not tell which."""
        *earlier, last = self.server.ever_stored[int(metadata.resource_version)]
        if not earlier:
            return last
        raw = bytes(self.decoded[id(metadata)][1])
        return next(obj for obj in (last, *reversed(earlier)) if msgspec.json.encode(obj) == raw)

    def say(self, line):
        if self._narrate:
            self.story.append(f"{self.loop.time():8.3f}  {line}")

    def end(self, violation):
        if not self.outcome.done():
            self.say(violation or "at rest")
            self._narrate = False
            self.outcome.set_result(violation)

    def expect_change_in(self, seconds):
        """The cluster is not at rest before a fault has run its course."""
        self._last_change = max(self._last_change, self.loop.time() + seconds)

    def latency(self):
        return self.setup.latency * self.rng.random()

    def next_fault(self, method, path, *, writes):
        """The fault that strikes this request, and how long it lasts."""
        if self.loop.time() < self.outage_until:
            self.tally["fault", "outage"] += 1
            return "outage", 0
        if self.loop.time() < self.hung_until and writes and "replicasets" in path:
            return "hung write", 0
        for armed in self.armed if writes else ():
            if armed.strikes(method, path):
                self.armed.remove(armed)
                self.tally["fault", armed.fault] += 1
                self.say(f"{armed.fault}: {method} {path.partition(f'/{NAMESPACE}/')[2]}")
                if armed.cut_off:
                    self.cut_off(armed.cut_off)
                if armed.then:
                    armed.then()
                return armed.fault, armed.seconds
        return None, 0

    def cut_off(self, seconds):
        """No request is served, and the watch of ReplicaSets takes even longer to come back."""
        self.outage_until = max(self.down_until, self.loop.time() + seconds)
        self.expect_change_in(2 * seconds)
        if self.process:
            self.process.streams[REPLICA_SETS].stalled_until = self.outage_until + seconds

    def before_create(self, resource, body):
        if ambush := self.ambushes.pop(resource, None):
            ambush(body)

    def back_up(self):
        self.backup = Backup(self)

    def stand_by(self):
        self.standby = self.standby or Process(self)

    def crash(self, seconds, note=None):
        dead, self.process = self.process, None
        if dead:
            dead.kill()
            self.loop.call_later(seconds, self.start, dead, note, self.server.restores)

    async def stop(self):
        if (leader := self.process) and not leader.stopping:
            note = await leader.stop()
            if self.process is leader:
                self.crash(0, note)

    def start(self, predecessor=None, note=None, restores=0):
        if self.standby and (wait := self.outage_until - self.loop.time()) > 0:
            self.loop.call_later(wait, self.start, predecessor, note, restores)
            return
        if predecessor:
            # A leader's writes time out before its Lease can pass to another.
            predecessor.land_late_writes()
        self.oracles.new_leader()
        if self.standby:
            # The note is on the Lease, so a restore undoes it.
            note = note if note and restores == self.server.restores else {}
            how = "with a note" if any(note.values()) else "without a note"
            self.say(f"the standby takes over {how}")
            self.tally["takeover", how] += 1
            self.process, self.standby = self.standby, None
            self.process.take_over(note)
        else:
            self.say("the controller starts")
            self.process = Process(self)
        self.process.lead()

    async def play(self, scenario_steps):
        steps.users.begin(self)
        if self.setup.routed:
            steps.traffic.begin(self)
        elif self.setup.configured:
            steps.config.begin(self)
        elif self.setup.gated:
            steps.gates.begin(self)
        self.back_up()
        self.start()
        await asyncio.sleep(5 * self.setup.routed)  # Until there is a stable revision, nothing is split.
        for step in scenario_steps:
            await self._wait(step.wait, step.or_writes)
            # So that leaving out one step disturbs the timing of the others as little as possible.
            self.rng.seed(step.salt)
            random.seed(step.salt)
            self.say(step)
            self.oracles.disturbed()
            steps.take(self, step)
        self.say("faults stop")
        self.armed.clear()
        self.ambushes.clear()
        self.expect_change_in(0)
        began = self.loop.time()
        while (wait := self._last_change + _QUIET - self.loop.time()) > 0:
            if self.loop.time() > began + _LONGEST_RECOVERY:
                raise Violation(7, "the cluster never comes to rest")
            await asyncio.sleep(wait)
        self.oracles.at_rest()
        await asyncio.sleep(_QUIET)
        self.crash(0)
        await asyncio.sleep(_QUIET)

    async def _wait(self, seconds, or_writes):
        self._writes_to_await = or_writes
        self._enough_writes.clear()
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._enough_writes.wait()

    def _notice(self, change):
        if change.actor == US and change.resource in (REPLICA_SETS, HTTP_ROUTES, CONFIG_MAPS):
            self._writes_to_await -= 1
            if self._writes_to_await == 0:
                self._enough_writes.set()
        if not only_renews_numbers(change):
            self.expect_change_in(0)
        if self._narrate:
            self.say(describe(change))
        for process in () if change.resource in NETWORK else self.processes:
            process.streams[change.resource].notice(change)


def run(scenario, *, narrate=False):
    loop = VirtualLoop()
    world = World(scenario.setup, loop, narrate=narrate)

    def stop_on(exception):
        world.end(exception if isinstance(exception, Violation) else _crashed(exception))

    loop.set_exception_handler(lambda _, context: stop_on(context.get("exception")))
    with _simulated(world, stop_on):
        play = loop.create_task(world.play(scenario.steps))
        play.add_done_callback(
            lambda _: play.cancelled() or (stop_on(play.exception()) if play.exception() else world.end(None))
        )
        try:
            violation = loop.run_until_complete(world.outcome)
            while tasks := asyncio.all_tasks(loop):
                for task in tasks:
                    task.cancel()
                loop.run_until_complete(asyncio.wait(tasks))
        finally:
            loop.close()
    return Result(violation, world.tally, world.story)


def _crashed(exception):
    return Violation(0, "an exception: " + "".join(traceback.format_exception(exception, limit=-4)))


class _ExceptionLog(logging.Handler):
    """The reconciler survives its own bugs, and only logs them."""

    def __init__(self, report):
        super().__init__()
        self._report = report

    def emit(self, record):
        if record.exc_info:
            self._report(record.exc_info[1])


@contextmanager
def _simulated(world, on_exception):
    """Puts the scenario in charge of the clock, chance, the hash and the log, and notes what is decoded."""
    log, chance, names = logging.getLogger("controller"), random.getstate(), world.setup.hash_values
    full_hash = Template.hash

    def short_hash(template, collision_count):
        return f"h{sum(full_hash(template, collision_count).encode()) % names}"

    def noted(decode, *args):
        obj = decode(*args)
        world.decoded[id(obj.metadata)] = obj.metadata, args[-1]
        return obj

    with ExitStack() as stack:
        stack.enter_context(mock.patch("time.monotonic", world.loop.time))
        stack.enter_context(mock.patch.multiple(log, handlers=[_ExceptionLog(on_exception)], propagate=False))
        stack.callback(log.setLevel, log.level)
        log.setLevel(logging.ERROR)
        stack.callback(random.setstate, chance)
        random.seed(world.setup.seed)
        for model in (Deployment, ReplicaSet, RolloutPolicy):
            stack.enter_context(
                mock.patch.object(model, "decode", staticmethod(partial(noted, model.decode)))
            )
        if names:
            stack.enter_context(mock.patch.object(Template, "hash", short_hash))
        yield
