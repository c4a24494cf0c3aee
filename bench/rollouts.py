"""The cost of a rollout: alone, with pods that get ready at scattered times, and in a fleet."""

import time

from bench.arena import Arena, Note, warm_up


async def single(arena: Arena, note: Note) -> None:
    await _roll(arena, note, "single", 1, arena.profile.replicas, str(arena.profile.ready_after))


async def scattered(arena: Arena, note: Note) -> None:
    await _roll(arena, note, "scattered", 1, arena.profile.replicas, f"0-{arena.profile.scattered_over}")


async def fleet(arena: Arena, note: Note) -> None:
    profile = arena.profile
    await _roll(arena, note, "fleet", profile.fleet, profile.replicas, str(profile.ready_after))


async def wide_fleet(arena: Arena, note: Note) -> None:
    await _roll(arena, note, "wide", arena.profile.wide_fleet, 1, str(arena.profile.ready_after))


async def _roll(arena: Arena, note: Note, purpose: str, size: int, replicas: int, ready_after: str) -> None:
    fleets = await arena.fleets(purpose, size, replicas)
    sentinels = await arena.fleets(f"{purpose}-sentinel", 1, 1)
    for contender in arena.turns():
        rolled = fleets[contender]
        with arena.running(contender) as running:
            await warm_up(running, sentinels[contender], rolled)
            mark, cpu_before, began = arena.audit.mark(), running.cpu_seconds, time.monotonic()
            await rolled.change_all(ready_after)
            await rolled.finish()
            seconds = time.monotonic() - began
            await running.come_to_rest()
            cpu_seconds = running.cpu_seconds - cpu_before
            requests = [request for request in running.requests(mark) if request.verb != "watch"]
        writes = [request for request in requests if request.is_write]
        figures = {
            "writes": len(writes),
            "rejected": sum(write.rejected for write in writes),
            "reads": len(requests) - len(writes),
            "cpu_ms": cpu_seconds * 1000,
        }
        note(contender.name, {"seconds": seconds} | {name: total / size for name, total in figures.items()})
        await rolled.drop_history()
