"""What a scene can do: act as a user would, and follow what the cluster makes of it."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Sequence

from controller.cli.render.demo import Screen
from controller.errors import Failure
from controller.kube.client import ApiClient
from controller.model.resources import EVENTS
from controller.operations.demo.snapshot import Snapshot
from controller.sandbox.cluster import ROLLWRIGHT, Sandbox
from controller.sandbox.processes import Process

PATIENCE = 120


def expect(holds: object, otherwise: str) -> None:
    if not holds:
        raise Failure(otherwise)


class Stage:
    def __init__(
        self, cluster: Sandbox, controller: Process, api: ApiClient, namespace: str, screen: Screen
    ) -> None:
        self.api = api
        self.namespace = namespace
        self.screen = screen
        self._cluster = cluster
        self._controller = controller

    async def kubectl(self, *arguments: str) -> None:
        cache = f"--cache-dir={self._cluster.folder / 'kubectl-cache'}"
        await self._run("kubectl", [str(self._cluster.kubectl), cache], arguments)

    async def rollwright(self, *arguments: str) -> None:
        await self._run("rollwright", ROLLWRIGHT, arguments)

    async def _run(self, name: str, program: Sequence[str], arguments: Sequence[str]) -> None:
        self.screen.show_command([name, *arguments])
        process = await asyncio.create_subprocess_exec(
            *program,
            *arguments,
            f"--kubeconfig={self._cluster.kubeconfig}",
            f"--namespace={self.namespace}",
            stdin=asyncio.subprocess.DEVNULL,
            stdout=asyncio.subprocess.DEVNULL,
            stderr=asyncio.subprocess.PIPE,
        )
        _, complaint = await process.communicate()
        expect(process.returncode == 0, f"{name} failed: {complaint.decode(errors='replace')}")

    async def look(self) -> Snapshot:
        return await Snapshot.read(self.api, self.namespace)

    async def follow(self, until: Callable[[Snapshot], bool] = lambda now: now.complete) -> list[Snapshot]:
        """Show the rollout until it gets there, and return all that was seen on the way."""
        seen = []
        with self.screen.following() as show:
            async for _ in self._ticks("the rollout did not finish"):
                seen.append(await self.look())
                show(seen[-1])
                if until(seen[-1]):
                    break
        return seen

    async def show_event(self, mentioning: str) -> None:
        """Show the Deployment's first event whose message holds this text."""
        async for _ in self._ticks(f"no event mentioned {mentioning}"):
            for event in await self.api.list(EVENTS, self.namespace, fields="involvedObject.kind=Deployment"):
                if mentioning in event["message"]:
                    self.screen.show_event(event["reason"], event["message"])
                    return

    async def _ticks(self, on_timeout: str) -> AsyncIterator[None]:
        deadline = time.monotonic() + PATIENCE
        while True:
            self._cluster.check()
            self._controller.check()
            yield
            expect(time.monotonic() < deadline, f"{on_timeout} within {PATIENCE} s")
            await asyncio.sleep(0.1)
