"""`pause` and `resume`: set and clear `spec.paused`."""

from controller.kube.client import ApiClient
from controller.model.migration import MIGRATION_LABELS, role
from controller.model.writes import Patch
from controller.operations.update import PAUSED, Update, UpdateResult, update
from controller.views.lookup import LiveDeployment, Reference

_AUTOSCALERS = "`migrate` had paused it, so check that its autoscalers point at it"


async def set_paused(api: ApiClient, reference: Reference, *, paused: bool, dry_run: bool) -> UpdateResult:
    async def prepare(target: LiveDeployment) -> Update:
        if target.deployment.paused == paused:
            return Update("is already paused" if paused else "is not paused")
        patch = Patch(target.deployment.resource, target.deployment.metadata)
        patch.change(PAUSED, target.body["spec"].get("paused"), paused or None)
        # Labels that a move has left behind would make the next pause look like a part of it.
        patch.label(dict.fromkeys(MIGRATION_LABELS))
        warnings = (_AUTOSCALERS,) if role(target.deployment) else ()
        return Update("paused" if paused else "resumed", patch, warnings=warnings)

    return await update(api, reference, prepare, dry_run=dry_run)
