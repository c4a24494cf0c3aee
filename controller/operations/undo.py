"""`undo`: declares an earlier revision's template again."""

from collections.abc import Iterator

from controller.kube.client import ApiClient
from controller.kube.errors import NotFound, Refused
from controller.model import names
from controller.model.release import Result
from controller.model.replica_set import ReplicaSet
from controller.model.text import revision_name
from controller.operations.author import sign
from controller.operations.deploy_tool import drift_warnings
from controller.operations.update import TEMPLATE, Update, UpdateResult, template_patch, update
from controller.plan.identity.context import RolloutContext
from controller.plan.identity.new_release import is_declared_but_for_a_stamp
from controller.plan.identity.successes import failure_of, may_have_succeeded
from controller.plan.identity.undo import is_declared, last_that_worked, restore
from controller.plan.policy.commands import how_it_stopped, is_stopped
from controller.views.history import find_revision
from controller.views.lookup import LiveDeployment, Reference
from controller.views.rollout import read_context
from controller.views.templates import field_changes

_MAX_FIELDS_NAMED = 5


async def undo(
    api: ApiClient, reference: Reference, revision: int, *, dry_run: bool, with_steps: bool = False
) -> UpdateResult:
    """Revision 0 is the last one that succeeded. One that has never succeeded always takes the steps."""

    async def prepare(target: LiveDeployment) -> Update:
        patch, context = template_patch(target), await read_context(api, target)
        chosen = find_revision(target, context, revision) if revision else _last_good(target, context)
        title = revision_name(revision or chosen.revision, chosen.name)
        if revision and revision != chosen.revision:
            title += f" (renumbered {chosen.revision})"
        stays_stopped = f"its rollout {how_it_stopped(context)}, and only `rollwright retry` starts it again"
        if is_declared(context, chosen):
            hint = (f"{target}: {stays_stopped}",) if is_stopped(context) else ()
            return Update(f"already has the template of {title}", warnings=hint)
        is_restart = is_declared_but_for_a_stamp(context.deployment, chosen, context.stored)
        if is_restart and is_stopped(context) and chosen is not context.stable:
            raise Refused(f"{target} has the template of {title}, but for a restart stamp: {stays_stopped}")

        # Restore the change cause too. The controller would copy the present one to the chosen ReplicaSet.
        restore(patch, chosen, [names.CHANGE_CAUSE])
        skip_steps = not with_steps and may_have_succeeded(chosen, context.stored)
        await sign(api, patch, context, "undo", patch.changes[TEMPLATE], skip_steps=skip_steps)
        changes = field_changes(target.deployment.template.decode(), patch.changes[TEMPLATE])
        fields = [change.field for change in changes]
        if len(fields) > _MAX_FIELDS_NAMED:
            fields[_MAX_FIELDS_NAMED:] = [f"and {len(fields) - _MAX_FIELDS_NAMED} more"]
        takes_steps = context.deployment.policy.splits and not skip_steps and chosen is not context.stable
        verb = f"is going back to {title}, as its policy allows" if takes_steps else f"rolled back to {title}"
        warnings = (
            *_doubts(target, context, chosen, title, is_restart=is_restart),
            *drift_warnings(str(target), target.deployment.metadata, going_back=True),
        )
        return Update(f"{verb}: {', '.join(fields)}", patch, warnings=warnings)

    return await update(api, reference, prepare, dry_run=dry_run)


def _last_good(target: LiveDeployment, context: RolloutContext) -> ReplicaSet:
    if chosen := last_that_worked(context):
        return chosen
    failed = find_revision(target, context, 0)
    raise NotFound(
        f"{target} keeps no earlier revision that has not failed. `rollwright history` shows why, "
        f"and --to-revision {failed.revision} returns to the last one anyway."
    )


def _doubts(
    target: LiveDeployment, context: RolloutContext, chosen: ReplicaSet, title: str, *, is_restart: bool
) -> Iterator[str]:
    if failure := failure_of(chosen, context.stored):
        why = ": ".join(filter(None, (failure.summary, failure.detail)))
        ended = "was aborted" if failure.result is Result.ABORTED else "failed"
        yield f"{target}: the last release of {title} {ended} ({why})"
    elif not may_have_succeeded(chosen, context.stored) and context.deployment.replicas:
        yield f"{target}: {title} never finished its rollout"
    if is_restart and chosen is not context.stable:
        yield f"{target}: {title} differs only by a restart stamp"
