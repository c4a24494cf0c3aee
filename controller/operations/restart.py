"""`restart`: replaces every pod, by stamping the template as kubectl does."""

import time
from contextlib import suppress

from controller.kube.client import ApiClient
from controller.kube.errors import Refused
from controller.model import names
from controller.model.timestamp import Timestamp
from controller.operations.author import sign
from controller.operations.update import TEMPLATE, Update, UpdateResult, template_patch, update
from controller.plan.policy.commands import how_it_stopped, is_stopped
from controller.views.lookup import LiveDeployment, Reference
from controller.views.rollout import context_of, read_context


async def restart(api: ApiClient, reference: Reference, *, dry_run: bool) -> UpdateResult:
    async def prepare(target: LiveDeployment) -> Update:
        patch, context = template_patch(target), context_of(target.deployment, ())
        with suppress(Refused):  # The Deployment's own copy of the record does for one who may not read more.
            context = await read_context(api, target)
        if is_stopped(context):
            raise Refused(
                f"cannot restart {target}: its rollout {how_it_stopped(context)}, and that template is still "
                "declared. To restart the stable pods, run `rollwright undo` and then `rollwright restart`. "
                "To try that template again, run `rollwright retry`."
            )
        template = target.deployment.template.decode()
        metadata = template["metadata"] = template.get("metadata") or {}
        # With milliseconds, since a second restart within the same second would change nothing.
        stamp = {names.RESTARTED_AT: str(Timestamp(time.time()))}
        metadata["annotations"] = target.deployment.template.annotations | stamp
        patch.changes[*TEMPLATE, "metadata"] = metadata
        await sign(api, patch, context, "restart", template)
        in_canary = context.baseline and context.steps and not context.release.fully_promoted
        warning = f"{target} is in the middle of a release, which starts again at the first step"
        return Update("restarted", patch, warnings=(warning,) if in_canary else ())

    return await update(api, reference, prepare, dry_run=dry_run)
