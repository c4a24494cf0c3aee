"""A fresh sandbox for one workload, in which the contenders take turns and are measured."""

import asyncio
import subprocess
import time
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager

import psutil

from bench.audit import AuditedRequest, AuditLog
from bench.contenders import Contender
from bench.fleet import Fleet
from bench.profiles import Profile
from bench.waiting import Waited, until
from controller.kube.client import ApiClient, connect
from controller.kube.options import ConnectionOptions
from controller.model.resources import LEASES, NATIVE, REPLICA_SETS
from controller.sandbox.cluster import ROLLWRIGHT, Sandbox

Note = Callable[[str, dict[str, float]], None]
"""Takes who was measured, and one sample of each figure."""


class Running:
    """A contender's process, seen from outside: by the kernel, and in the audit log."""

    def __init__(self, cluster: Sandbox, contender: Contender, profile: Profile, elected: bool) -> None:
        self.contender = contender
        self._audit = AuditLog(cluster.audit_file)
        self._quiet = profile.quiet
        # A slow built-in controller is a result, whereas a stalled rollwright is a failure.
        self.longest_wait = profile.give_up_after if contender.is_builtin else None
        self.first_mark = self._audit.mark()
        self.started_at = time.time()
        self.process = contender.start(cluster, elected=elected)
        self._kernel = psutil.Process(self.process.pid)

    @property
    def cpu_seconds(self) -> float:
        times = self._kernel.cpu_times()
        return times.user + times.system

    @property
    def megabytes(self) -> float:
        return self._kernel.memory_info().rss / 1e6

    def requests(self, since: int) -> list[AuditedRequest]:
        return [request for request in self._audit.requests(since) if request.user == self.contender.user]

    def has_claimed_a_lease(self) -> bool:
        self.process.check()
        return any(
            each.is_write and each.resource == LEASES.plural for each in self.requests(self.first_mark)
        )

    def is_standing_by(self) -> bool:
        """With its caches full, if a standby of its kind has any."""
        self.process.check()
        if self.contender.is_builtin:
            return "acquire leader lease" in self.process.log()
        watched = {each.resource for each in self.requests(self.first_mark) if each.verb == "watch"}
        return "standing by" in self.process.log() and watched >= {NATIVE.plural, REPLICA_SETS.plural}

    def terminate(self) -> float:
        """Send SIGTERM, and return the time of it."""
        self.process.stopped, now = True, time.time()
        self.process.terminate()
        return now

    def is_stopping(self) -> bool:
        """The built-in controller ends at once, and rollwright logs that it takes on no more work."""
        return self.process.poll() is not None or (
            not self.contender.is_builtin and "stopping" in self.process.log()
        )

    async def until_it_writes(self, fleet: Fleet, mark: int, since: float) -> Waited:
        """The seconds from `since` to its first write after `mark` for the fleet's last Deployment."""
        name, results = fleet.names[-1], []

        def is_over() -> bool:
            nonlocal mark
            self.process.check()
            start, mark = mark, self._audit.mark()
            for each in self.requests(start):
                if each.is_write and each.namespace == fleet.namespace and each.name.startswith(name):
                    results.append(Waited(each.received.timestamp() - since))
            if self.longest_wait and time.time() > since + self.longest_wait:
                results.append(Waited(self.longest_wait, gave_up=True))
            return bool(results)

        await until(is_over, f"{self.contender.name} to write for {name}")
        return results[0]

    async def cpu_once_idle(self) -> float:
        while True:
            before = self.cpu_seconds
            await asyncio.sleep(self._quiet)
            self.process.check()
            if self.cpu_seconds - before < 0.03 * self._quiet:
                return before

    async def come_to_rest(self) -> None:
        """Until nobody writes. Events trail a rollout, and must not be charged to the next one."""
        while True:
            mark = self._audit.mark()
            await asyncio.sleep(self._quiet)
            self.process.check()
            if not any(request.is_write for request in self._audit.requests(mark)):
                return


class Arena:
    def __init__(
        self, cluster: Sandbox, api: ApiClient, profile: Profile, contenders: Sequence[Contender]
    ) -> None:
        self.cluster = cluster
        self.audit = AuditLog(cluster.audit_file)
        self.api = api
        self.profile = profile
        self.contenders = contenders

    def turns(self, among: Sequence[Contender] | None = None) -> Iterator[Contender]:
        """Backward, then forward, so that a drift over time favours nobody.

        The first turn also makes the pods, so it must not go to the slowest.
        """
        order = list(self.contenders if among is None else among)
        for _ in range(self.profile.repeats):
            order.reverse()
            yield from order

    @contextmanager
    def running(self, contender: Contender, *, elected: bool = False) -> Iterator[Running]:
        running = Running(self.cluster, contender, self.profile, elected)
        try:
            yield running
            running.process.check()
        finally:
            running.process.kill()

    async def fleets(self, purpose: str, size: int, replicas: int) -> dict[Contender, Fleet]:
        """One for each kind, which its contenders share. No controller has seen them yet."""
        by_kind = {}
        for kind in dict.fromkeys(contender.kind for contender in self.contenders):
            by_kind[kind] = Fleet(self.api, kind, f"{purpose}-{kind.version}", replicas)
            await by_kind[kind].grow_to(size)
        return {contender: by_kind[contender.kind] for contender in self.contenders}


async def warm_up(running: Running, sentinel: Fleet, *fleets: Fleet) -> None:
    """Return once the controller is working, and has nothing left to do."""
    await sentinel.change_all()
    for fleet in (sentinel, *fleets):
        await fleet.finish()
    await running.come_to_rest()


async def settle(arena: Arena, contender: Contender, *fleets: Fleet) -> None:
    with arena.running(contender) as running:
        for fleet in fleets:
            await fleet.finish()
        await running.come_to_rest()


@asynccontextmanager
async def open_arena(profile: Profile, contenders: Sequence[Contender]) -> AsyncIterator[Arena]:
    with Sandbox(audit="all") as cluster:
        install = [*ROLLWRIGHT, "install", "--crds-only", f"--kubeconfig={cluster.kubeconfig}"]
        await asyncio.to_thread(subprocess.run, install, check=True, stdout=subprocess.DEVNULL)
        async with connect(ConnectionOptions(str(cluster.kubeconfig))) as api:
            yield Arena(cluster, api, profile, contenders)
