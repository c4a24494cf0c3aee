"""`restart`: replaces every pod, by stamping the template as kubectl does."""

from datetime import UTC, datetime

from controller.kube.client import ApiClient
from controller.operations.update import TEMPLATE, Update, UpdateResult, template_patch, update
from controller.views.lookup import LiveDeployment, Reference

RESTARTED_AT = "kubectl.kubernetes.io/restartedAt"


async def restart(api: ApiClient, reference: Reference, *, dry_run: bool) -> UpdateResult:
    async def prepare(target: LiveDeployment) -> Update:
        # Include milliseconds. A second restart within the same second would change nothing.
        now = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
        patch, metadata = template_patch(target), target.deployment.template.decode().get("metadata", {})
        metadata["annotations"] = {**metadata.get("annotations", {}), RESTARTED_AT: now}
        patch.changes[*TEMPLATE, "metadata"] = metadata
        return Update("restarted", patch)

    return await update(api, reference, prepare, dry_run=dry_run)
