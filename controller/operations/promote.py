"""`promote`, `abort` and `retry`: store a command for the controller, and wait for it to be carried out."""

import asyncio
import time
from functools import partial

from controller.kube.client import ApiClient
from controller.kube.errors import Conflict, Refused
from controller.model.release import LONGEST_CAUSE, Verb, cut
from controller.model.replica_set import ReplicaSet
from controller.model.text import listed
from controller.operations.author import user_name
from controller.operations.update import Update, UpdateResult, update
from controller.plan.identity.context import RolloutContext
from controller.plan.policy import commands
from controller.plan.policy.decision import decide
from controller.plan.policy.ending import describe_stop, explain_stop
from controller.views.lookup import LiveDeployment, Reference
from controller.views.policies import with_recorded_gates
from controller.views.rollout import read_context

_PATIENCE = 5.0
_PROMOTIONS = (Verb.PROMOTE, Verb.PROMOTE_FULLY)
_BUILTIN = (
    "the built-in controller serves it, and has no such command; "
    "use `undo` to go back, or `migrate` to hand it to rollwright"
)


async def send_command(
    api: ApiClient,
    reference: Reference,
    verb: Verb,
    *,
    dry_run: bool,
    revision: int | None = None,
    reason: str | None = None,
) -> UpdateResult:
    """With `revision`, it refuses unless that is the one being released."""
    steps_seen: set[tuple[str, int]] = set()
    reason = cut(" ".join((reason or "").split()), LONGEST_CAUSE) or None

    async def prepare(target: LiveDeployment) -> Update:
        context = await read_context(api, target)
        cannot = f"cannot {verb.removesuffix('-fully')} {target}"
        current = context.current
        if revision and revision != (current and current.revision):
            declared = _revision(current) if current else "a template that has no revision yet"
            raise Refused(f"{cannot}: it is now at {declared}, not {revision}. See `rollwright history`.")
        if verb in _PROMOTIONS and commands.is_fully_out(context):
            return Update(f"has nothing to promote: {_revision(current)} is fully out")
        if verb is Verb.ABORT and context.rolled_back and not context.command:
            lost = ("the reason was not stored, since the release keeps its first cause",) * bool(reason)
            return Update(f"is already stopped: {describe_stop(context, context.release)}", warnings=lost)
        patch = (
            _BUILTIN
            if context.served_by_builtin
            else commands.give(context, verb, await user_name(api), reason)
        )
        if isinstance(patch, str):
            raise Refused(f"{cannot}: {patch}")
        # Promote only the step that was seen first. After a lost race, the rollout may be at the next.
        steps_seen.add((_revision(context.current), context.release.steps_done))
        if verb is Verb.PROMOTE and len(steps_seen) > 1:
            raise Conflict(f"{target} moved to another step while this command ran. Nothing was written.")
        if not patch.changes:
            return Update(f"already has the command to {verb}, which no controller has carried out yet")
        intent = with_recorded_gates(context, decide(context).intent)
        overrode = intent.gates.undecided if verb in _PROMOTIONS else ()
        overriding = f", overriding the undecided {listed('gate', overrode)}" if overrode else ""
        confirm = partial(_wait_for_controller, api, target, verb)
        return Update(_message(context, verb) + overriding, patch, confirm, overrode=overrode)

    return await update(api, reference, prepare, dry_run=dry_run)


def _message(context: RolloutContext, verb: Verb) -> str:
    revision = _revision(context.current)
    match verb:
        case Verb.PROMOTE if context.deployment.policy.blue_green:
            if context.release.steps_done:
                return f"promoted: the old pods are no longer kept beside {revision}"
            return f"promoted: requests switch to {revision} once its pods are available"
        case Verb.PROMOTE:
            step = f"step {context.release.steps_done + 1} of {len(context.steps)}"
            early = "" if decide(context).intent.awaits else ", which it had not yet reached"
            return f"promoted: {revision} goes past {step}{early}"
        case Verb.PROMOTE_FULLY:
            unwatched = " with no gate watching" if context.deployment.policy.gates else ""
            return f"promoted: {revision} goes to every pod{unwatched}"
        case Verb.ABORT:
            return "aborted" + (f": pods return to {_revision(context.stable)}" if context.stable else "")
        case Verb.RETRY:
            return f"retried: {revision} starts again"


def _revision(rs: ReplicaSet | None) -> str:
    return f"revision {rs.revision if rs else None}"


async def _wait_for_controller(api: ApiClient, target: LiveDeployment, verb: Verb) -> tuple[str, ...]:
    """A command raises no generation. Without this wait, a script could read the status from before it."""
    give_up_at = time.monotonic() + _PATIENCE
    while time.monotonic() < give_up_at:
        latest = LiveDeployment.of(target.deployment.resource, await api.get(*target.deployment.key))
        context = await read_context(api, latest)
        if commands.is_carried_out(context):
            outcome = context.release.outcome
            if verb in _PROMOTIONS and context.stopped and outcome and outcome.gate:
                # The record may lag, so a gate can have failed before the controller saw the command.
                raise Refused(f"cannot promote {target}: {explain_stop(context, context.release)}")
            return ()
        await asyncio.sleep(0.1)
    return ("the command is stored, but no controller has carried it out yet; see `rollwright status`",)
