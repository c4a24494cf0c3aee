"""What `promote`, `abort` and `retry` share: leave an order, and see the controller carry it out."""

import asyncio
import time
from functools import partial
from typing import TYPE_CHECKING

from controller.cli.render.terminal import warn
from controller.errors import Failure
from controller.model.release import Verb
from controller.model.replica_set import ReplicaSet
from controller.operations.update import Decide, Decision
from controller.plan.context import RolloutContext
from controller.plan.policy import commands as orders
from controller.plan.snapshot import Snapshot
from controller.views.lookup import LiveDeployment, selected_replica_sets

if TYPE_CHECKING:
    from controller.kube.client import ApiClient

_PATIENCE = 5.0
_NO_ORDERS = (
    "the built-in controller serves it, and has no such command; "
    "use `undo` to go back, or `migrate` to hand it to rollwright"
)


def order_to(verb: Verb) -> Decide:
    seen: list[str] = []

    async def decide(api: "ApiClient", target: LiveDeployment) -> Decision:
        context = await _context(api, target)
        patch = _NO_ORDERS if context.served_by_builtin else orders.place(context, verb, time.time())
        if isinstance(patch, str):
            raise Failure(f"cannot {verb.removesuffix('-fully')} {target}: {patch}")
        # A second look must not turn the promotion of one step into that of the next.
        seen.append(f"{_revision(context.current)}, step {context.record.steps_done}")
        if verb is Verb.PROMOTE and seen[-1] != seen[0]:
            raise Failure(f"{target} moved on while this command ran. Nothing was written.")
        if not patch.changes:
            return Decision(f"already has the order to {verb}, which no controller has carried out yet")
        return Decision(_outcome(context, verb), patch, partial(_see_it_done, api, target))

    return decide


def _outcome(context: RolloutContext, verb: Verb) -> str:
    revision = _revision(context.current)
    match verb:
        case Verb.PROMOTE:
            step = f"step {context.record.steps_done + 1} of {len(context.deployment.policy.steps)}"
            early = "" if context.holding else ", which it had not yet reached"
            return f"promoted: {revision} goes past {step}{early}"
        case Verb.PROMOTE_FULLY:
            return f"promoted: {revision} goes to every pod"
        case Verb.ABORT:
            return f"aborted: pods return to {_revision(context.stable)}"
        case Verb.RETRY:
            return f"retried: {revision} starts again"


def _revision(rs: ReplicaSet | None) -> str:
    return f"revision {rs.revision if rs else None}"


async def _see_it_done(api: "ApiClient", target: LiveDeployment) -> None:
    """No order raises the generation, so a script could otherwise read the status from before it."""
    kind, metadata = target.deployment.resource, target.deployment.metadata
    give_up_at = time.monotonic() + _PATIENCE
    while time.monotonic() < give_up_at:
        latest = LiveDeployment.of(kind, await api.get(kind, metadata.namespace, metadata.name))
        if orders.is_carried_out(await _context(api, latest), time.time()):
            return
        await asyncio.sleep(0.1)
    warn("the order is stored, but no controller has carried it out yet; see `rollwright status`")


async def _context(api: "ApiClient", target: LiveDeployment) -> RolloutContext:
    replica_sets = await selected_replica_sets(api, target.deployment)
    return RolloutContext.of(Snapshot(target.deployment, replica_sets, {rs.name: rs for rs in replica_sets}))
