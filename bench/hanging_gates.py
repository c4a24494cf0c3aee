"""One rollout, alone and then beside many gated releases whose Prometheus hangs."""

import asyncio
import json
import statistics
import time
from collections import Counter
from functools import partial

import click
import uvloop

from bench.arena import Arena, Running, open_arena
from bench.contenders import OURS
from bench.fleet import Fleet, for_each
from bench.profiles import PROFILES
from bench.waiting import STALLED_AFTER
from controller.model.conditions import HELD
from controller.model.deployment import Deployment
from controller.model.resources import NATIVE, POLICIES, Json

_NAMESPACES = 10  # Together they take every turn that the endpoint has.
_REQUESTS = 'requests_total{pod=~"$pods"}'
_GATE: Json = {
    "name": "errors",
    "interval": "5s",
    "warmUp": "0s",
    "compare": {"endpoint": "prometheus", "bad": _REQUESTS, "total": _REQUESTS},
}


@click.command()
@click.option("--releases", type=click.IntRange(min=_NAMESPACES), default=500, show_default=True)
@click.option("--repeats", type=click.IntRange(min=1), default=15, show_default=True)
@click.option("--watch-for", type=click.FloatRange(min=1), default=60, show_default=True, metavar="SECONDS")
def main(releases: int, repeats: int, watch_for: float) -> None:
    """Time a rollout beside gates that hang, and count what those gates ask of the API server."""
    click.echo(json.dumps(uvloop.run(_measure(releases, repeats, watch_for)), indent=1))


async def _measure(releases: int, repeats: int, watch_for: float) -> Json:
    queries = 0

    async def hang(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        nonlocal queries
        queries += 1
        await reader.read()
        writer.close()

    async with (
        await asyncio.start_server(hang, "127.0.0.1") as silent,
        open_arena(PROFILES["full"], [OURS]) as arena,
    ):
        url = f"http://127.0.0.1:{silent.sockets[0].getsockname()[1]}"
        endpoint = {"name": "prometheus", "type": "prometheus", "url": url, "namespaces": ["*"]}
        (file := arena.cluster.folder / "endpoints.yaml").write_text(json.dumps({"endpoints": [endpoint]}))
        gated = [await _gated_fleet(arena, f"gated-{n}", releases // _NAMESPACES) for n in range(_NAMESPACES)]
        bystander = Fleet(arena.api, NATIVE, "bystander", arena.profile.replicas)
        await bystander.grow_to(1)
        with arena.running(OURS._replace(flags=(f"--endpoints={file}",))) as running:
            for fleet in (*gated, bystander):
                await fleet.finish()
            await running.come_to_rest()
            alone, memory = await _roll(bystander, repeats), running.megabytes
            await for_each(gated, Fleet.change_all)
            await _until_all_are_without_data(gated)
            await running.come_to_rest()
            before = queries
            watched = await _watch(running, arena, watch_for) | {"queries": queries - before}
            return {
                "releases": sum(len(fleet.names) for fleet in gated),
                "seconds alone": alone,
                "seconds beside them": await _roll(bystander, repeats),
                "megabytes more": round(running.megabytes - memory),
                f"in {watch_for:g} s": watched,
            }


async def _gated_fleet(arena: Arena, namespace: str, size: int) -> Fleet:
    fleet = Fleet(arena.api, NATIVE, namespace, replicas=1)
    await fleet.grow_to(size)
    spec = {"selector": {}, "steps": [{"weight": 50, "hold": "0s"}], "gates": [_GATE]}
    kind = {"apiVersion": POLICIES.api_version, "kind": POLICIES.kind}
    await arena.api.create(POLICIES, namespace, kind | {"metadata": {"name": "gated"}, "spec": spec})
    return fleet


async def _roll(fleet: Fleet, repeats: int) -> dict[str, float]:
    seconds = []
    for _ in range(repeats):
        began = time.monotonic()
        await fleet.change_all()
        await fleet.finish()
        seconds.append(round(time.monotonic() - began, 3))
    return {"median": statistics.median(seconds), "least": min(seconds), "most": max(seconds)}


async def _until_all_are_without_data(fleets: list[Fleet]) -> None:
    def says_so(deployment: Deployment) -> bool:
        progressing = deployment.condition("Progressing") or {}
        return progressing.get("reason") == HELD and "endpoint prometheus" in progressing["message"]

    async with asyncio.timeout(STALLED_AFTER):
        for fleet in fleets:
            decode = partial(Deployment.decode, NATIVE)
            while not all(map(says_so, await fleet.api.list_as(decode, NATIVE, fleet.namespace))):  # noqa: ASYNC110
                await asyncio.sleep(2)


async def _watch(running: Running, arena: Arena, seconds: float) -> Json:
    mark, cpu = arena.audit.mark(), running.cpu_seconds
    await asyncio.sleep(seconds)
    requests = Counter("writes" if each.is_write else "reads" for each in running.requests(mark))
    return {
        "writes": requests["writes"],
        "reads": requests["reads"],
        "CPU seconds": round(running.cpu_seconds - cpu, 2),
    }


if __name__ == "__main__":
    main()
