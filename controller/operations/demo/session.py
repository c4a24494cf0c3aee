"""What a scene can do: run commands as a user would, and follow the rollout."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from controller.errors import Failure
from controller.kube.client import ApiClient
from controller.model.deployment import Deployment
from controller.model.replica_set import ReplicaSet
from controller.model.resources import EVENTS, NATIVE, REPLICA_SETS
from controller.sandbox.cluster import ROLLWRIGHT, Sandbox

NAME = "web"
_TIMEOUT_SECONDS = 120


class ReplicaSetRow(NamedTuple):
    name: str
    uid: str
    generation: int
    owned: bool
    revision: int | None
    image: str
    size: int
    available: int


class DemoState(NamedTuple):
    """The demo's Deployment, and every ReplicaSet in its namespace."""

    deployment: Deployment
    rows: list[ReplicaSetRow]

    @property
    def owned(self) -> list[ReplicaSetRow]:
        return [row for row in self.rows if row.owned]

    @property
    def current(self) -> ReplicaSetRow:
        return max(self.owned, key=lambda row: row.revision or 0)

    @property
    def available(self) -> int:
        return sum(row.available for row in self.owned)

    def has_reason(self, reason: str, words: str = "") -> bool:
        """Whether the Progressing condition of the latest generation has this reason and these words."""
        progressing = self.deployment.condition("Progressing") or {}
        return (
            self.deployment.observed
            and progressing.get("reason") == reason
            and words in progressing["message"]
        )

    @property
    def complete(self) -> bool:
        status, replicas = self.deployment.status, self.deployment.replicas
        counts = {status.get(count, 0) for count in ("replicas", "updatedReplicas", "availableReplicas")}
        return self.deployment.observed and counts == {replicas}


class DemoScreen(Protocol):
    def begin_scene(self, position: str, title: str) -> None: ...
    def narrate(self, text: str) -> None: ...
    def show_command(self, words: Sequence[str]) -> None: ...
    def show_event(self, reason: str, message: str) -> None: ...
    def following(self) -> AbstractContextManager[Callable[[DemoState], None]]: ...
    def conclude(self, text: str) -> None: ...


def expect(condition: object, otherwise: str) -> None:
    if not condition:
        raise Failure(otherwise)


@dataclass(frozen=True)
class DemoSession:
    cluster: Sandbox
    api: ApiClient
    namespace: str
    screen: DemoScreen

    async def kubectl(self, *arguments: str) -> None:
        cache = f"--cache-dir={self.cluster.folder / 'kubectl-cache'}"
        await self._run("kubectl", [str(self.cluster.kubectl), cache], arguments)

    async def rollwright(self, *arguments: str) -> None:
        await self._run("rollwright", ROLLWRIGHT, arguments)

    async def _run(self, name: str, program: Sequence[str], arguments: Sequence[str]) -> None:
        self.screen.show_command([name, *arguments])
        process = await asyncio.create_subprocess_exec(
            *program,
            *arguments,
            f"--kubeconfig={self.cluster.kubeconfig}",
            f"--namespace={self.namespace}",
            stdin=asyncio.subprocess.DEVNULL,
            stdout=asyncio.subprocess.DEVNULL,
            stderr=asyncio.subprocess.PIPE,
        )
        _, stderr = await process.communicate()
        expect(process.returncode == 0, f"{name} failed: {stderr.decode(errors='replace')}")

    async def read(self) -> DemoState:
        stored = await self.api.request("GET", NATIVE.path(self.namespace, NAME))
        deployment, rows = Deployment.decode(NATIVE, stored), []
        for rs in await self.api.list_as(ReplicaSet.decode, REPLICA_SETS, self.namespace):
            uid, generation = rs.metadata.uid, rs.metadata.generation
            owned = (rs.metadata.controller or {}).get("uid") == deployment.metadata.uid
            image = rs.template.decode()["spec"]["containers"][0]["image"]
            rows.append(
                ReplicaSetRow(rs.name, uid, generation, owned, rs.revision, image, rs.size, rs.available)
            )
        return DemoState(deployment, sorted(rows, key=lambda row: (row.image, row.owned)))

    async def follow(self, until: Callable[[DemoState], bool] = lambda now: now.complete) -> list[DemoState]:
        """Show the rollout until the condition holds, and return every state that was seen."""
        seen = []
        with self.screen.following() as show:
            async for _ in self._poll("the rollout did not finish"):
                seen.append(await self.read())
                show(seen[-1])
                if until(seen[-1]):
                    break
        return seen

    async def show_event(self, mentioning: str) -> None:
        """Show the Deployment's first event whose message holds this text."""
        async for _ in self._poll(f"no event mentioned {mentioning}"):
            for event in await self.api.list(EVENTS, self.namespace, fields="involvedObject.kind=Deployment"):
                if mentioning in event["message"]:
                    self.screen.show_event(event["reason"], event["message"])
                    return

    async def _poll(self, on_timeout: str) -> AsyncIterator[None]:
        deadline = time.monotonic() + _TIMEOUT_SECONDS
        while True:
            self.cluster.check()
            yield
            expect(time.monotonic() < deadline, f"{on_timeout} within {_TIMEOUT_SECONDS} s")
            await asyncio.sleep(0.1)
