"""The delay from a change to the controller's first write for it, both as the audit log timed them."""

import asyncio
import statistics
from collections.abc import Sequence

from bench.arena import Arena, Note, Running, warm_up
from bench.audit import AuditedRequest
from bench.fleet import Fleet
from controller.errors import Failure

_BETWEEN_CHANGES = 0.15


async def latency(arena: Arena, note: Note) -> None:
    profile = arena.profile
    fleets = await arena.fleets("busy", profile.fleet, profile.replicas)
    probes = await arena.fleets("probes", profile.changes, 0)
    sentinels = await arena.fleets("latency-sentinel", 1, 1)
    for contender in arena.turns():
        busy, probe = fleets[contender], probes[contender]
        with arena.running(contender) as running:
            await warm_up(running, sentinels[contender], busy, probe)
            alone = await sample(arena, running, probe)
            await busy.change_all(str(profile.ready_after))
            beside_a_fleet = await sample(arena, running, probe)
            await busy.finish()
        note(contender.name, percentiles("alone", alone) | percentiles("busy", beside_a_fleet))
        await busy.drop_history()
        await probe.drop_history()


async def sample(arena: Arena, running: Running, probes: Fleet) -> list[float]:
    """Change each probe once. They have no pods, so that they add little load of their own."""
    mark = arena.audit.mark()
    for name in probes.names:
        await probes.change(name)
        await asyncio.sleep(_BETWEEN_CHANGES)
    await probes.finish()
    requests = [each for each in arena.audit.requests(mark) if each.namespace == probes.namespace]
    return [_delay(requests, running, name) for name in probes.names]


def percentiles(name: str, seconds: Sequence[float]) -> dict[str, float]:
    cuts = statistics.quantiles(seconds, n=100, method="inclusive")
    return {f"{name}_p50_ms": cuts[49] * 1000, f"{name}_p99_ms": cuts[98] * 1000}


def first_write(requests: Sequence[AuditedRequest], running: Running, name: str) -> AuditedRequest:
    for request in requests:
        if request.user == running.contender.user and request.is_write and request.name.startswith(name):
            return request
    raise Failure(f"{running.contender.name} wrote nothing for {name}")


def _delay(requests: Sequence[AuditedRequest], running: Running, name: str) -> float:
    # From its arrival: a watcher can hear of a change before its author has the answer.
    changed = next(
        each.received for each in requests if each.user == "admin" and each.name == name and each.is_write
    )
    later = [request for request in requests if request.received > changed]
    return (first_write(later, running, name).received - changed).total_seconds()
