"""Starting on a large cluster, with one change already waiting."""

import asyncio
import time

import msgspec

from bench import latency
from bench.arena import Arena, Note, Running
from bench.contenders import OURS, OURS_CUSTOM, Contender
from bench.fleet import Fleet, for_each, template
from controller.model import names
from controller.model.deployment import Deployment
from controller.model.resources import CUSTOM, NATIVE, REPLICA_SETS, Json
from hashing import HASH_LABEL, name_with_hash, template_digest, template_hash

_REVISIONS = 3
_SAMPLE_EVERY = 0.25


async def cold_start(arena: Arena, note: Note) -> None:
    profile = arena.profile
    large = Fleet(arena.api, NATIVE, "large", profile.replicas)
    probes = await arena.fleets("start-probes", profile.changes, 0)
    await large.grow_to(profile.large_cluster)
    await _settle(arena, OURS, large, probes[OURS])
    for kind in (NATIVE, CUSTOM):
        contenders = [contender for contender in arena.contenders if contender.kind == kind]
        if contenders and kind == CUSTOM:
            large = await _as_custom_kind(large)
            await _settle(arena, OURS_CUSTOM, large, probes[OURS_CUSTOM])
        for contender in arena.turns(contenders):
            await large.change(large.names[-1])
            with arena.running(contender) as running:
                usage = asyncio.create_task(_usage_in_window(running, profile.start_window))
                figures = {"first_write_seconds": await _until_acted_on(running, large)}
                delays = await latency.sample(arena, running, probes[contender])
                figures |= await usage | latency.percentiles("started", delays)
                await large.finish()
            note(contender.name, figures)
            await large.drop_history()
            await probes[contender].drop_history()


async def growth(arena: Arena, note: Note) -> None:
    """Rollwright alone, on ever more Deployments with history. Pods would add nothing: it sees none."""
    many = Fleet(arena.api, NATIVE, "many", 0)
    for size in arena.profile.growth:
        await for_each(await many.grow_to(size, _REVISIONS), lambda body: _add_history(many, body))
        await _settle(arena, OURS, many)
        for contender in arena.turns([OURS]):
            await many.change(many.names[-1])
            with arena.running(contender) as running:
                figures = {"first_write_seconds": await _until_acted_on(running, many)}
                await many.finish()
                figures |= {"cpu_seconds": await _cpu_once_idle(running), "megabytes": running.megabytes}
            note(f"{size} Deployments", figures)


async def _settle(arena: Arena, contender: Contender, *fleets: Fleet) -> None:
    with arena.running(contender) as running:
        for fleet in fleets:
            await fleet.finish()
        await running.come_to_rest()


async def _until_acted_on(running: Running, fleet: Fleet) -> float:
    name = fleet.names[-1]
    while True:
        running.process.check()
        requests = [
            each for each in running.requests(running.first_mark) if each.namespace == fleet.namespace
        ]
        if any(request.is_write and request.name.startswith(name) for request in requests):
            return latency.first_write(requests, running, name).received.timestamp() - running.started_at
        await asyncio.sleep(_SAMPLE_EVERY)


async def _usage_in_window(running: Running, seconds: float) -> dict[str, float]:
    peak = 0.0
    while True:
        await asyncio.sleep(_SAMPLE_EVERY)
        peak = max(peak, running.megabytes)
        if time.time() >= running.started_at + seconds:
            return {"cpu_seconds": running.cpu_seconds, "megabytes": peak}


async def _cpu_once_idle(running: Running) -> float:
    while True:
        before = running.cpu_seconds
        await asyncio.sleep(1)
        if running.cpu_seconds - before < 0.03:
            return before


async def _as_custom_kind(native: Fleet) -> Fleet:
    """The same ReplicaSets and pods under custom Deployments: making them again would take minutes."""
    api, namespace = native.api, native.namespace
    custom = Fleet(api, CUSTOM, namespace, native.replicas)
    created = await custom.grow_to(len(native.names))
    owners = {body["metadata"]["name"]: _owner(body) for body in created}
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


async def _add_history(fleet: Fleet, deployment: Json) -> None:
    app = deployment["metadata"]["name"]
    for revision in range(1, _REVISIONS + 1):
        pod = template(app, revision)
        labels = pod["metadata"]["labels"] = {"app": app, HASH_LABEL: template_hash(pod)}
        records = dict.fromkeys((names.TEMPLATE_DIGEST, names.FIRST_SEEN), template_digest(pod))
        metadata = {
            "name": name_with_hash(app, labels[HASH_LABEL]),
            "labels": labels | records | {names.ISSUED_REVISION: str(revision)},
            "annotations": {names.REVISION: str(revision)},
            "ownerReferences": [_owner(deployment)],
        }
        spec = {"replicas": 0, "selector": {"matchLabels": labels}, "template": pod}
        await fleet.api.create(REPLICA_SETS, fleet.namespace, {"metadata": metadata, "spec": spec})


def _owner(deployment: Json) -> Json:
    kind = NATIVE if deployment["apiVersion"] == NATIVE.api_version else CUSTOM
    return Deployment.decode(kind, msgspec.json.encode(deployment)).owner_reference
