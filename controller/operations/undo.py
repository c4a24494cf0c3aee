"""`undo`: declares an earlier revision's template again, and asks for its pinned ConfigMaps."""

from collections.abc import Iterator

from controller.kube.client import ApiClient
from controller.kube.errors import NotFound, Refused
from controller.model import config_record, names
from controller.model.release import Result
from controller.model.replica_set import ReplicaSet
from controller.model.template import Template
from controller.model.text import revision_name
from controller.operations.author import sign
from controller.operations.deploy_tool import drift_warnings
from controller.operations.update import TEMPLATE, Update, UpdateResult, template_patch, update
from controller.plan.config.undo import ConfigChoice, choose_config, template_to_declare, tracked_with
from controller.plan.identity.context import RolloutContext
from controller.plan.identity.new_release import is_declared_but_for_a_stamp
from controller.plan.identity.successes import failure_of, may_have_succeeded
from controller.plan.identity.undo import is_declared, last_that_worked, restore
from controller.plan.policy.commands import how_it_stopped, is_stopped
from controller.views.config import is_not_tracked, read_config, with_live_config
from controller.views.config_changes import config_changes, in_brief
from controller.views.history import find_revision
from controller.views.lookup import LiveDeployment, Reference
from controller.views.rollout import read_context
from controller.views.templates import field_changes, plain

_MAX_FIELDS_NAMED = 5


async def undo(
    api: ApiClient, reference: Reference, revision: int, *, dry_run: bool, with_steps: bool = False
) -> UpdateResult:
    """Revision 0 is the last one that succeeded. One that has never succeeded always takes the steps."""

    async def prepare(target: LiveDeployment) -> Update:
        patch, context = template_patch(target), await with_live_config(api, await read_context(api, target))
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

        template = template_to_declare(context, chosen)
        config = await _choose_config(api, context, chosen, template)
        fields = [each.field for each in field_changes(plain(target.deployment.template), template.decode())]
        in_force = context.config.entries if context.config else {}
        changed = [*map(in_brief, config_changes(in_force, config.entries)), *fields]
        left = [f"cannot return {name} to {title}: {cause}" for name, cause in config.left.items()]
        if left and not changed:
            raise Refused(f"{target} has the template of {title}, and undo {'; and it '.join(left)}")
        if context.config and not changed and template.digest == target.deployment.template.digest:
            return Update(f"already has the template and the configuration of {title}")

        # Restore the change cause too. The controller would copy the present one to the chosen ReplicaSet.
        restore(patch, chosen, [names.CHANGE_CAUSE])
        patch.changes[TEMPLATE] = template.decode()
        skip_steps = not with_steps and may_have_succeeded(chosen, context.stored)
        await sign(
            api, patch, context, "undo", template.decode(), skip_steps=skip_steps, config=config.entries
        )
        if len(changed) > _MAX_FIELDS_NAMED:
            changed[_MAX_FIELDS_NAMED:] = [f"and {len(changed) - _MAX_FIELDS_NAMED} more"]
        takes_steps = context.deployment.policy.splits and not skip_steps and chosen is not context.stable
        verb = f"is going back to {title}, as its policy allows" if takes_steps else f"rolled back to {title}"
        warnings = (
            *_doubts(target, context, chosen, title, is_restart=is_restart),
            *(f"{target}: undo {each}" for each in left),
            *(drift_warnings(str(target), target.deployment.metadata, going_back=True) if fields else ()),
        )
        return Update(f"{verb}: {', '.join(changed)}", patch, warnings=warnings)

    return await update(api, reference, prepare, dry_run=dry_run)


async def _choose_config(
    api: ApiClient, context: RolloutContext, chosen: ReplicaSet, template: Template
) -> ConfigChoice:
    has_records = any(map(config_record.exists, context.owned))
    tracked = (
        tracked_with(context, template) if has_records and not is_not_tracked(context.deployment) else {}
    )
    return choose_config(context, chosen, tracked, await read_config(api, context, tracked))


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
