"""`promote`, `abort` and `retry`: store a command for the controller, and wait for it to be carried out."""

import asyncio
import time
from functools import partial

from controller.kube.client import ApiClient
from controller.kube.errors import Conflict, Refused
from controller.model.release import Verb
from controller.model.replica_set import ReplicaSet
from controller.operations.update import Update, UpdateResult, update
from controller.plan.identity.context import RolloutContext
from controller.plan.policy import commands
from controller.plan.policy.decision import decide
from controller.views.history import read_context
from controller.views.lookup import LiveDeployment, Reference

_PATIENCE = 5.0
_BUILTIN = (
    "the built-in controller serves it, and has no such command; "
    "use `undo` to go back, or `migrate` to hand it to rollwright"
)


async def send_command(api: ApiClient, reference: Reference, verb: Verb, *, dry_run: bool) -> UpdateResult:
    steps_seen: set[tuple[str, int]] = set()

    async def prepare(target: LiveDeployment) -> Update:
        context = await read_context(api, target)
        patch = _BUILTIN if context.served_by_builtin else commands.give(context, verb)
        if isinstance(patch, str):
            raise Refused(f"cannot {verb.removesuffix('-fully')} {target}: {patch}")
        # Promote only the step that was seen first. After a lost race, the rollout may be at the next.
        steps_seen.add((_revision(context.current), context.release.steps_done))
        if verb is Verb.PROMOTE and len(steps_seen) > 1:
            raise Conflict(f"{target} moved to another step while this command ran. Nothing was written.")
        if not patch.changes:
            return Update(f"already has the command to {verb}, which no controller has carried out yet")
        return Update(_message(context, verb), patch, partial(_wait_for_controller, api, target))

    return await update(api, reference, prepare, dry_run=dry_run)


def _message(context: RolloutContext, verb: Verb) -> str:
    revision = _revision(context.current)
    match verb:
        case Verb.PROMOTE:
            step = f"step {context.release.steps_done + 1} of {len(context.deployment.policy.steps)}"
            early = "" if decide(context).intent.awaits else ", which it had not yet reached"
            return f"promoted: {revision} goes past {step}{early}"
        case Verb.PROMOTE_FULLY:
            return f"promoted: {revision} goes to every pod"
        case Verb.ABORT:
            return "aborted" + (f": pods return to {_revision(context.stable)}" if context.stable else "")
        case Verb.RETRY:
            return f"retried: {revision} starts again"


def _revision(rs: ReplicaSet | None) -> str:
    return f"revision {rs.revision if rs else None}"


async def _wait_for_controller(api: ApiClient, target: LiveDeployment) -> tuple[str, ...]:
    """A command raises no generation. Without this wait, a script could read the status from before it."""
    give_up_at = time.monotonic() + _PATIENCE
    while time.monotonic() < give_up_at:
        latest = LiveDeployment.of(target.deployment.resource, await api.get(*target.deployment.key))
        if commands.is_carried_out(await read_context(api, latest)):
            return ()
        await asyncio.sleep(0.1)
    return ("the command is stored, but no controller has carried it out yet; see `rollwright status`",)
