"""Tracked configuration: ConfigMaps that nobody refers to, and one that a whole fleet shares."""

import re
import time
from pathlib import Path

from bench.arena import Arena, Note, Running, warm_up
from bench.contenders import OURS
from bench.fleet import Fleet, for_each
from bench.waiting import until
from controller.model import names
from controller.model.resources import CONFIG_MAPS, NATIVE, POLICIES, REPLICA_SETS, Json

_TRACKING = OURS._replace(flags=("--track-config",))
_LARGE = "x" * 100_000


async def unused_config(arena: Arena, note: Note) -> None:
    """Peak memory: with none, while they are being created, and after a start beside them."""
    tracked = await _tracking_fleet(arena, "unused", 1)

    async def create(number: int) -> None:
        # `kubectl apply` repeats the data in an annotation, which a watch of metadata carries too.
        applied = {names.LAST_APPLIED: _LARGE} if number % 10 == 0 else {}
        body = {"metadata": {"name": f"unused-{number}", "annotations": applied}, "data": {"file": _LARGE}}
        await arena.api.create(CONFIG_MAPS, tracked.namespace, body)

    with arena.running(_TRACKING) as running:
        await warm_up(running, tracked)
        await _change_config(arena, running, tracked)
        without = _peak_megabytes(running)
        await for_each(range(arena.profile.unused_config_maps), create)
        await _change_config(arena, running, tracked)  # So the watch has passed them all.
        meanwhile = _peak_megabytes(running)
    with arena.running(_TRACKING) as running:
        await warm_up(running, tracked)
        await _change_config(arena, running, tracked)
        restarted = _peak_megabytes(running)
    note(
        OURS.name,
        {
            "MB_without": without,
            "more_while_created": meanwhile - without,
            "more_after_a_start": restarted - without,
        },
    )


async def shared_config(arena: Arena, note: Note) -> None:
    profile = arena.profile
    sharing = await _tracking_fleet(arena, "sharing", profile.neighbours)
    bystander = Fleet(arena.api, NATIVE, sharing.namespace, profile.replicas, prefix="other")
    await bystander.grow_to(1)

    async def roll_bystander() -> float:
        began = time.monotonic()
        await bystander.change_all(str(profile.ready_after))
        await bystander.finish()
        return time.monotonic() - began

    for _ in range(profile.repeats):
        with arena.running(_TRACKING) as running:
            await warm_up(running, bystander, sharing)
            alone = await roll_bystander()
            mark, began = await _put(arena, sharing), time.monotonic()
            await _until_created(running, mark, max(1, len(sharing.names) // 4))
            beside = await roll_bystander()
            await _until_created(running, mark, len(sharing.names))
            seconds = time.monotonic() - began
            await running.come_to_rest()
            writes = [each for each in running.requests(mark) if each.is_write and "other" not in each.name]
        figures = {"until_the_last_begins,_s": seconds, "writes_for_each": len(writes) / len(sharing.names)}
        note(OURS.name, figures | {"another_rollout_alone,_s": alone, "beside_them,_s": beside})


async def _tracking_fleet(arena: Arena, namespace: str, size: int) -> Fleet:
    volume: Json = {"name": "config", "configMap": {"name": "app"}}
    fleet = Fleet(arena.api, NATIVE, namespace, 1, pod={"volumes": [volume]})
    await fleet.grow_to(size)
    policy = {"metadata": {"name": "pin"}, "spec": {"selector": {}, "config": {"configMaps": "pin"}}}
    await arena.api.create(
        POLICIES, namespace, {"apiVersion": POLICIES.api_version, "kind": POLICIES.kind, **policy}
    )
    await arena.api.create(CONFIG_MAPS, namespace, {"metadata": {"name": "app"}})
    return fleet


async def _put(arena: Arena, fleet: Fleet) -> int:
    """Change the ConfigMap, and return the audit log's mark from before that."""
    mark = arena.audit.mark()
    await arena.api.patch(CONFIG_MAPS, fleet.namespace, "app", {"data": {"at": str(time.time())}})
    return mark


async def _change_config(arena: Arena, running: Running, fleet: Fleet) -> None:
    await _until_created(running, await _put(arena, fleet), 1)
    await running.come_to_rest()


async def _until_created(running: Running, mark: int, count: int) -> None:
    def created() -> int:
        creates = (
            each for each in running.requests(mark) if each.verb == "create" and each.name.startswith("web-")
        )
        return len({each.name for each in creates if each.resource == REPLICA_SETS.plural})

    await until(lambda: created() >= count, f"{count} releases to begin", every=0.5)


def _peak_megabytes(running: Running) -> float:
    status = Path(f"/proc/{running.process.pid}/status").read_text()
    return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) * 1024 / 1e6
