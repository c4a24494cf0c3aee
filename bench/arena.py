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
from controller.kube.client import ApiClient, connect
from controller.kube.options import ConnectionOptions
from controller.sandbox.cluster import ROLLWRIGHT, Sandbox

Note = Callable[[str, dict[str, float]], None]
"""Takes who was measured, and one sample of each figure."""


class Running:
    """A contender's process, seen from outside: by the kernel, and in the audit log."""

    def __init__(self, cluster: Sandbox, contender: Contender, quiet: float) -> None:
        self.contender = contender
        self._audit = AuditLog(cluster.audit_file)
        self._quiet = quiet
        self.first_mark = self._audit.mark()
        self.started_at = time.time()
        self.process = contender.start(cluster)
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
        """Forward, then backward, so that a drift over time favours nobody."""
        order = list(self.contenders if among is None else among)
        for _ in range(self.profile.repeats):
            yield from order
            order.reverse()

    @contextmanager
    def running(self, contender: Contender) -> Iterator[Running]:
        running = Running(self.cluster, contender, self.profile.quiet)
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


@asynccontextmanager
async def open_arena(profile: Profile, contenders: Sequence[Contender]) -> AsyncIterator[Arena]:
    with Sandbox(audit="all") as cluster:
        install = [*ROLLWRIGHT, "install", "--crds-only", f"--kubeconfig={cluster.kubeconfig}"]
        await asyncio.to_thread(subprocess.run, install, check=True, stdout=subprocess.DEVNULL)
        async with connect(ConnectionOptions(str(cluster.kubeconfig))) as api:
            yield Arena(cluster, api, profile, contenders)
