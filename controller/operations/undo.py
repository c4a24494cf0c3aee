"""`undo`: declares an earlier revision's template again."""

from controller.kube.client import ApiClient
from controller.model import names
from controller.operations.update import TEMPLATE, Update, UpdateResult, template_patch, update
from controller.plan.identity.undo import is_declared, restore
from controller.views.history import find_revision, read_context
from controller.views.lookup import LiveDeployment, Reference
from controller.views.templates import field_changes
from controller.views.text import revision_name

_MAX_FIELDS_NAMED = 5


async def undo(api: ApiClient, reference: Reference, revision: int, *, dry_run: bool) -> UpdateResult:
    """Revision 0 is the previous one."""

    async def prepare(target: LiveDeployment) -> Update:
        patch, context = template_patch(target), await read_context(api, target)
        chosen = find_revision(target, context, revision)
        title = revision_name(revision or chosen.revision, chosen.name)
        if revision and revision != chosen.revision:
            title += f" (renumbered {chosen.revision})"
        if is_declared(context, chosen):
            return Update(f"already has the template of {title}")
        # Restore the change cause too. The controller would copy the present one to the chosen ReplicaSet.
        restore(patch, chosen, [names.CHANGE_CAUSE])
        changes = field_changes(target.deployment.template.decode(), patch.changes[TEMPLATE])
        fields = [change.field for change in changes]
        if len(fields) > _MAX_FIELDS_NAMED:
            fields[_MAX_FIELDS_NAMED:] = [f"and {len(fields) - _MAX_FIELDS_NAMED} more"]
        return Update(f"rolled back to {title}: {', '.join(fields)}", patch)

    return await update(api, reference, prepare, dry_run=dry_run)
