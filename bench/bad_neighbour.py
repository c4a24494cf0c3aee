"""One rollout, alone and then beside a namespace in which every write to a ReplicaSet hangs."""

import asyncio
import socket
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from bench.arena import Arena, Note, Running, warm_up
from bench.fleet import Fleet, template
from bench.waiting import STALLED_AFTER, Waited
from controller.errors import Failure
from controller.kube.client import ApiClient
from controller.kube.errors import Unanswered
from controller.model.resources import REPLICA_SETS, Resource

_WEBHOOKS = Resource(
    "admissionregistration.k8s.io",
    "v1",
    "validatingwebhookconfigurations",
    "ValidatingWebhookConfiguration",
    namespaced=False,
)


async def bad_neighbour(arena: Arena, note: Note) -> None:
    profile = arena.profile
    fleets = await arena.fleets("bystander", 1, profile.replicas)
    neighbours = await arena.fleets("hanging", profile.neighbours, 0)
    for contender in arena.turns():
        rolled, hanging = fleets[contender], neighbours[contender]
        with arena.running(contender) as running:
            await warm_up(running, rolled, hanging)
            alone = await _roll(arena, running, rolled)
            await running.come_to_rest()
            async with _hanging_webhook(arena.api, hanging.namespace):
                await hanging.change_all()
                beside = await _roll(arena, running, rolled)
                running.process.check()
                running.process.kill()
        slowdown = beside._replace(amount=beside.amount / alone.amount)
        note(
            contender.name,
            alone.as_figures("alone_seconds")
            | beside.as_figures("beside_seconds")
            | slowdown.as_figures("slowdown"),
        )


async def _roll(arena: Arena, running: Running, fleet: Fleet) -> Waited:
    began = time.monotonic()
    await fleet.change_all(str(arena.profile.ready_after))
    with suppress(TimeoutError):
        await asyncio.wait_for(fleet.finish(), running.longest_wait)
        return Waited(time.monotonic() - began)
    return Waited(time.monotonic() - began, gave_up=True)


@asynccontextmanager
async def _hanging_webhook(api: ApiClient, namespace: str) -> AsyncIterator[None]:
    """It never answers, so each call fails after the default timeout of 10 s."""
    with socket.create_server(("127.0.0.1", 0)) as silent:
        rule = {
            "apiGroups": [REPLICA_SETS.group],
            "apiVersions": [REPLICA_SETS.version],
            "resources": [REPLICA_SETS.plural],
            "operations": ["CREATE", "UPDATE"],
        }
        webhook = {
            "name": "hanging.example.com",
            "admissionReviewVersions": ["v1"],
            "sideEffects": "None",
            "clientConfig": {"url": f"https://127.0.0.1:{silent.getsockname()[1]}"},
            "rules": [rule],
            "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": namespace}},
        }
        await api.create(_WEBHOOKS, None, {"metadata": {"name": namespace}, "webhooks": [webhook]})
        await _until_writes_hang(api, namespace)
        yield
        await api.delete(_WEBHOOKS, None, namespace)


async def _until_writes_hang(api: ApiClient, namespace: str) -> None:
    spec = {"selector": {"matchLabels": {"app": "probe"}}, "template": template("probe")}
    probe = {"metadata": {"name": "probe"}, "spec": spec}
    deadline = time.monotonic() + STALLED_AFTER
    with suppress(Unanswered):
        while time.monotonic() < deadline:
            path = REPLICA_SETS.path(namespace)
            await api.request("POST", path, params={"dryRun": "All"}, body=probe, timeout=0.5)
        raise Failure("the API server does not call the webhook")
