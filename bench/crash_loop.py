"""Under `failFast`, the time from a new pod's second restart until the stable revision has every pod."""

import asyncio
import time

from bench.arena import Arena, Note
from bench.contenders import OURS, OURS_CUSTOM
from bench.fleet import Fleet, template
from controller.errors import Failure
from controller.model import names
from controller.model.pod import Pod
from controller.model.resources import PODS

_POLL = 0.05
_GIVE_UP_AFTER = 120


async def crash_loop(arena: Arena, note: Note) -> None:
    fleets = await arena.fleets("crash-loop", 1, arena.profile.replicas)
    for contender in arena.turns([each for each in arena.contenders if each in (OURS, OURS_CUSTOM)]):
        with arena.running(contender):
            fleet = fleets[contender]
            await fleet.change_all()
            await fleet.finish()
            try:
                seconds = await asyncio.wait_for(_release_a_crash_loop(fleet), _GIVE_UP_AFTER)
            except TimeoutError:
                raise Failure(f"{contender.name} did not roll a crash loop back") from None
            note(contender.name, {"seconds": seconds})


async def _release_a_crash_loop(fleet: Fleet) -> float:
    """Its pods are ready for a moment each time, so by their second restart they have replaced all others."""
    api, name = fleet.api, fleet.names[0]
    crashing = template(name)
    crashing["spec"]["containers"][0]["image"] = "app:flaky"
    policy = dict.fromkeys((names.FAIL_FAST, names.AUTO_ROLLBACK), "true")
    await api.patch(
        fleet.kind,
        fleet.namespace,
        name,
        {"metadata": {"annotations": policy}, "spec": {"template": crashing}},
    )
    while True:
        restarted = time.monotonic()  # Taken before the read, so that the figure errs on the long side.
        pods = await api.list_as(Pod.decode, PODS, fleet.namespace)
        if any(container.restart_count >= 2 for pod in pods for container in pod.containers):
            break
        await asyncio.sleep(_POLL)
    while True:
        serving = [rs for rs in await fleet.replica_sets() if rs.size]
        if all(rs.stable_mark and rs.available == fleet.replicas for rs in serving):
            break
        await asyncio.sleep(_POLL)
    seconds = time.monotonic() - restarted + _POLL
    await api.patch(fleet.kind, fleet.namespace, name, {"metadata": {"annotations": dict.fromkeys(policy)}})
    return seconds
