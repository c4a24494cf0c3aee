"""Starting on a large cluster, with one change already waiting."""

import asyncio
import time

from bench import latency
from bench.arena import Arena, Note, Running, settle
from bench.contenders import OURS, OURS_CUSTOM
from bench.fleet import Fleet, for_each, owner_reference
from controller.model.resources import CUSTOM, NATIVE, REPLICA_SETS

_SAMPLE_EVERY = 0.25


async def cold_start(arena: Arena, note: Note) -> None:
    profile = arena.profile
    large = Fleet(arena.api, NATIVE, "large", profile.replicas)
    probes = await arena.fleets("start-probes", profile.changes, 0)
    await large.grow_to(profile.large_cluster)
    await settle(arena, OURS, large, probes[OURS])
    for kind in (NATIVE, CUSTOM):
        contenders = [contender for contender in arena.contenders if contender.kind == kind]
        if contenders and kind == CUSTOM:
            large = await _as_custom_kind(large)
            await settle(arena, OURS_CUSTOM, large, probes[OURS_CUSTOM])
        for contender in arena.turns(contenders):
            await large.change(large.names[-1])
            with arena.running(contender) as running:
                usage = asyncio.create_task(_usage_in_window(running, profile.start_window))
                waited = await running.until_it_writes(large, running.first_mark, running.started_at)
                figures = waited.as_figures("first_write_seconds")
                delays = await latency.sample(arena, running, probes[contender])
                figures |= await usage | latency.percentiles("started", delays)
                await large.finish()
            note(contender.name, figures)
            await large.drop_history()
            await probes[contender].drop_history()


async def _usage_in_window(running: Running, seconds: float) -> dict[str, float]:
    peak = 0.0
    while True:
        await asyncio.sleep(_SAMPLE_EVERY)
        peak = max(peak, running.megabytes)
        if time.time() >= running.started_at + seconds:
            return {"cpu_seconds": running.cpu_seconds, "megabytes": peak}


async def _as_custom_kind(native: Fleet) -> Fleet:
    """The same ReplicaSets and pods under custom Deployments: making them again would take minutes."""
    api, namespace = native.api, native.namespace
    custom = Fleet(api, CUSTOM, namespace, native.replicas)
    created = await custom.grow_to(len(native.names))
    owners = {body["metadata"]["name"]: owner_reference(body) for body in created}
    await for_each(
        await native.replica_sets(),
        lambda rs: api.patch(
            REPLICA_SETS,
            namespace,
            rs.name,
            {"metadata": {"ownerReferences": [owners[rs.metadata.labels["app"]]]}},
        ),
    )
    await for_each(native.names, lambda name: api.delete(NATIVE, namespace, name))
    return custom
