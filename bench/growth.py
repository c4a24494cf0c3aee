"""Many Deployments with history: a cold start, and a change of leader. They have no pods."""

from bench.arena import Arena, Note, Running, settle
from bench.contenders import LEASES_IN, OURS, TUNED, Contender
from bench.fleet import Fleet, for_each, owner_reference, template
from bench.waiting import Waited, until
from controller.model import names
from controller.model.resources import LEASES, NATIVE, REPLICA_SETS, Json
from hashing import HASH_LABEL, name_with_hash, template_digest, template_hash

_REVISIONS = 3


async def growth(arena: Arena, note: Note) -> None:
    fewer, most = arena.profile.growth
    many = Fleet(arena.api, NATIVE, "many", 0)
    await _grow(arena, many, fewer)
    for contender in arena.turns([OURS]):
        await many.change(many.names[-1])
        with arena.running(contender) as running:
            figures = await _cold_start(running, many)
        note(contender.name, {f"fewer_{figure}": value for figure, value in figures.items()})
    await _grow(arena, many, most)
    # One after the other: each rewrites every status that the other has written.
    for contender in (each for each in (OURS, TUNED) if each in arena.contenders):
        for _ in range(arena.profile.repeats):
            note(contender.name, await _start_and_hand_over(arena, contender, many))


async def _start_and_hand_over(arena: Arena, contender: Contender, many: Fleet) -> dict[str, float]:
    await many.change(many.names[-1])
    with arena.running(contender, elected=True) as leader:
        figures = await _cold_start(leader, many)
        await until(leader.has_claimed_a_lease, f"{contender.name} to lead")
        with arena.running(contender, elected=True) as standby:
            await until(standby.is_standing_by, f"{contender.name} to stand by")
            await standby.cpu_once_idle()
            figures |= (await _hand_over(arena, leader, standby, many)).as_figures("takeover_seconds")
    # A killed leader's Lease would hold up the next start.
    await arena.api.request("DELETE", LEASES.path(LEASES_IN))
    return figures


async def _cold_start(running: Running, many: Fleet) -> dict[str, float]:
    waited = await running.until_it_writes(many, running.first_mark, running.started_at)
    figures = waited.as_figures("first_write_seconds")
    if running.contender == OURS:  # The built-in controller takes minutes to check them all.
        figures["cpu_seconds"] = await running.cpu_once_idle()
    return figures | {"megabytes": running.megabytes}


async def _hand_over(arena: Arena, leader: Running, standby: Running, many: Fleet) -> Waited:
    mark, signalled = arena.audit.mark(), leader.terminate()
    # Both are the same user in the audit log, so make the change once the leader takes on no more work.
    await until(leader.is_stopping, f"{leader.contender.name} to stop", every=0.005)
    await many.change(many.names[-1])
    return await standby.until_it_writes(many, mark, signalled)


async def _grow(arena: Arena, many: Fleet, size: int) -> None:
    await for_each(await many.grow_to(size, _REVISIONS), lambda body: _add_history(many, body))
    await settle(arena, OURS, many)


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
            "ownerReferences": [owner_reference(deployment)],
        }
        spec = {"replicas": 0, "selector": {"matchLabels": labels}, "template": pod}
        await fleet.api.create(REPLICA_SETS, fleet.namespace, {"metadata": metadata, "spec": spec})
