"""The reasons to refuse a migration: states in which it would restart pods, and writes that would fail."""

import time
from typing import NamedTuple

import msgspec

from controller.errors import Failure
from controller.files import compatibility
from controller.files.conversion import target_to_move
from controller.kube.client import JSON_PATCH, ApiClient
from controller.kube.errors import Refused
from controller.kube.writes import json_patch, send
from controller.model.deploy_tool import HELM
from controller.model.deployment import Deployment
from controller.model.migration import role
from controller.model.policy import NO_POLICY
from controller.model.replica_set import ReplicaSet
from controller.model.resources import CUSTOM, NATIVE, Resource
from controller.model.template import Template
from controller.model.writes import Patch
from controller.operations.deploy_tool import argo_tracking_labels
from controller.operations.migrate import steps
from controller.operations.migrate.changes import carry, check_changes, find_changes
from controller.operations.migrate.declared import check_manifest
from controller.operations.migrate.paused_copy import needs_copy, store_copy
from controller.operations.migrate.selection import is_part_of_rollwright
from controller.operations.migrate.state import Migration, list_if_installed
from controller.plan.identity import creation, matching
from controller.plan.identity.context import RolloutContext
from controller.plan.policy.decision import decide
from controller.plan.snapshot import Answers, Snapshot
from controller.views.lookup import LiveDeployment
from hashing import HASH_LABEL, differences, show_path

VERTICAL_AUTOSCALERS = Resource("autoscaling.k8s.io", "v1", "verticalpodautoscalers", "VerticalPodAutoscaler")
_UNLESS = "if rollwright serves apps/v1 here, pass --builtin-is-off"


class Overrides(NamedTuple):
    force: bool = False  # move it even if another controller would stop finding it
    builtin_is_off: bool = False


def check_state(migration: Migration) -> None:
    """Needs no request, so it is repeated before each write."""
    source = migration.source.deployment
    if is_part_of_rollwright(source):
        raise Failure("it is a part of rollwright, which cannot start its own pods")
    if owner := source.metadata.controller:
        raise Failure(f"{owner['kind']} {owner['name']} controls it, and would create it again")
    if source.metadata.deleting and not migration.pods_moved:
        raise Failure("it is being deleted")
    if migration.target:
        _check_target(migration, migration.target)
    check_changes(migration)
    if migration.pods_moved:
        return
    if source.policy.problem:
        raise Failure(f"its policy cannot be carried over: {source.policy.problem}")
    if role(source):
        _check_under_way(migration)
    else:
        context = RolloutContext(Snapshot(source, migration.unmoved, {}), time.time())
        _check_policy(context)
        _check_rollout_finished(migration, context)


def _check_under_way(migration: Migration) -> None:
    """Once the source is paused, a new count or template, or an unready pod, is no reason to stop halfway."""
    if migration.serving and sum(rs.size > 0 for rs in migration.unmoved) <= 1:
        return
    if not migration.target:
        namespace = migration.source.deployment.metadata.namespace
        raise Failure(
            "it is paused for a move whose other side has been deleted; first run "
            f"`rollwright resume {migration.source} -n {namespace}`"
        )
    raise Failure(f"a rollout has begun since an interrupted move; go back with `{migration.undo_command}`")


def _check_target(migration: Migration, target: LiveDeployment) -> None:
    source = migration.source
    if target.deployment.metadata.deleting:
        raise Failure(f"{target} is being deleted; try again once it is gone")
    if target.deployment.selector != source.deployment.selector:
        raise Failure(f"{target} exists, with another selector; rename or delete one of the two")
    if not migration.target_role and migration.unmoved and migration.moved:
        raise Failure(f"{target} has ReplicaSets of its own; delete one of the two, and its pods with it")
    if migration.pods_moved and not migration.target_role and not role(source.deployment):
        raise Failure(
            f"the pods belong to {target} already; delete {source}, or give them to it with "
            f"`{migration.undo_command}`"
        )


def _check_policy(context: RolloutContext) -> None:
    """The built-in controller ignores policies, and would finish a held or aborted rollout."""
    policy = context.deployment.policy
    if context.stopped:
        raise Failure(
            "it has been rolled back, but still declares the failed template, which the built-in controller "
            "would roll out; declare the stable one again, or `rollwright retry`"
        )
    # With no pods there is nothing to hold yet, but the policy applies as soon as it is scaled up.
    held_at_zero = context.baseline and not context.deployment.replicas and (policy.partition or policy.steps)
    if decide(context).intent.awaits or held_at_zero:
        raise Failure(
            "its rollout is being held, and the built-in controller would finish it; promote it, remove its "
            "policy, or undo it"
        )


def _check_rollout_finished(migration: Migration, context: RolloutContext) -> None:
    source, current = migration.source.deployment, context.current
    only_current_has_pods = (
        current and current is migration.serving and not any(rs.size for rs in context.old)
    )
    if only_current_has_pods and decide(context).progress.complete:
        return
    if source.paused and not only_current_has_pods:
        raise Failure("it is paused with a rollout unfinished; resume it, and let that finish")
    available, old = current.available if current else 0, sum(rs.status.replicas for rs in context.old)
    raise Failure(
        f"its rollout is unfinished, with {available} of {source.replicas} pods up to date and available "
        f"and {old} old; let it finish, or undo it"
    )


async def check_on_server(api: ApiClient, migration: Migration, overrides: Overrides) -> list[str]:
    """Dry-run the writes, so that a migration that starts can finish. Returns warnings."""
    source = migration.source
    warnings = await _native_only_dependents(api, source.deployment) if migration.to == CUSTOM else []
    # A migration that is under way has been forced already.
    if warnings and not overrides.force and not role(source.deployment):
        raise Failure(f"{'; '.join(warnings)}; pass --force to move it all the same")

    target = await _target_as_stored(api, migration)
    await _dry_run(api, steps.pause_source(migration))
    for autoscaler in migration.autoscalers:
        await _dry_run(api, steps.retarget(autoscaler, migration.to))
    assert migration.serving is not None  # `check_state` has passed.
    serving = ReplicaSet.decode(await _dry_run(api, steps.hand_over(migration.serving, target)))
    admitted = await _admitted_template(api, target, migration)

    refusals, notes = await check_manifest(api, migration, target)
    if refusals and not overrides.force and not role(source.deployment):
        raise Failure(". Also, ".join([f"{'; '.join(refusals)}; or pass --force to move it first", *notes]))
    warnings += refusals + notes

    # A twin may declare another template, and so may either side after a change during the move.
    redeclared = not needs_copy(migration) and target.template.digest != source.deployment.template.digest
    if role(source.deployment) and not matching.matches(source.deployment, serving, admitted.digest):
        redeclared = True
    if migration.to == NATIVE and not overrides.builtin_is_off:
        _check_builtin_settles(target, admitted)
        if not redeclared:
            _check_builtin_keeps_pods(migration, target.template, serving)
        if target.policy != NO_POLICY:
            warnings.append("its policy becomes annotations, which the built-in controller ignores")
    if not matching.matches(target, serving, admitted.digest):
        fields = _differing_fields(target.template, serving.template)
        if needs_copy(migration) and not redeclared:
            raise Failure(f"admission changes {fields} in the copy, which would restart the pods")
        warnings.append(f"the template differs from that of the pods ({fields}), and rolls out afterwards")
    return warnings


async def _dry_run(api: ApiClient, patch: Patch) -> bytes:
    """The object as the patch would leave it."""
    path, body = patch.resource.path(patch.namespace, patch.name), json_patch(patch)
    return await api.request("PATCH", path, params={"dryRun": "All"}, body=body, content_type=JSON_PATCH)


async def _target_as_stored(api: ApiClient, migration: Migration) -> Deployment:
    try:
        if not needs_copy(migration):
            return Deployment.decode(migration.to, await _dry_run(api, carry(migration)))
        return (await store_copy(api, migration, find_changes(migration).record, dry_run=True)).deployment
    except Refused as refusal:
        causes = "; ".join([str(refusal), *compatibility.refusals(migration.source.body)])
        raise Failure(f"the server refuses it as {migration.to.api_version}: {causes}") from None


async def _admitted_template(api: ApiClient, target: Deployment, migration: Migration) -> Template:
    """What the server would store if the target's controller created a ReplicaSet."""
    taken = Answers(taken_names={rs.name for rs in (*migration.unmoved, *migration.moved)})
    write = creation.dry_run(RolloutContext(Snapshot(target, [], {}, taken), time.time())).write
    try:
        return ReplicaSet.decode(await send(api, write)).template
    except Refused as refusal:
        raise Failure(f"the server refuses a dry run of its ReplicaSet: {refusal}") from None


def _check_builtin_settles(target: Deployment, admitted: Template) -> None:
    """The built-in creates ReplicaSets until it has one with an equal template."""
    endless = "the built-in controller would create ReplicaSets without end, because"
    declared = target.template
    if admitted.digest != declared.digest:
        fields = _differing_fields(declared, admitted)
        raise Failure(
            f"{endless} admission changes {fields} in each; declare that in the template or, {_UNLESS}"
        )
    if HASH_LABEL in msgspec.json.encode(target.selector).decode():
        raise Failure(f"{endless} the selector uses {HASH_LABEL}; {_UNLESS}")


def _check_builtin_keeps_pods(migration: Migration, declared: Template, serving: ReplicaSet) -> None:
    """The built-in uses the oldest ReplicaSet with an equal template."""
    restarts = "the built-in controller would restart the pods, because"
    if serving.template.digest != declared.digest:
        fields = _differing_fields(declared, serving.template)
        raise Failure(
            f"{restarts} ReplicaSet {serving.name} differs in {fields}; restart them first or, {_UNLESS}"
        )
    for rs in (*migration.unmoved, *migration.moved):
        if rs.age_order < serving.age_order and rs.template.digest == declared.digest:
            raise Failure(
                f"{restarts} the empty ReplicaSet {rs.name} is older and has the same template; delete it"
            )


async def _native_only_dependents(api: ApiClient, source: Deployment) -> list[str]:
    """A warning for each controller that knows only apps/v1, and would stop working with no error."""
    try:
        warnings = [
            f"VerticalPodAutoscaler {body['metadata']['name']} would stop finding it"
            for body in await list_if_installed(api, VERTICAL_AUTOSCALERS, source.metadata.namespace)
            if target_to_move(body.get("spec", {}).get("targetRef"), CUSTOM) == source.name
        ]
    except Refused as refusal:
        warnings = [f"a VerticalPodAutoscaler may stop finding it ({refusal})"]
    on_pods = (source.template.decode().get("metadata") or {}).get("annotations") or {}
    return warnings + [
        f"Reloader would stop restarting it ({key})"
        for key, value in (on_pods | source.metadata.annotations).items()
        if key.partition("/")[0].endswith("reloader.stakater.com")
        and key.endswith(("/auto", "/reload", "/search"))
        and value.lower() != "false"
    ]


def tool_warnings(migration: Migration) -> list[str]:
    if not (tool := migration.tool):
        return []
    warnings = [f"{migration.source} stays, paused and without pods, for {tool} to prune"]
    if tool == HELM:
        warnings.append(
            "change only the apiVersion in the next upgrade: Helm 3 drops any other change with it"
        )
    else:
        warnings.append(f"suspend {tool}'s syncing until it has the new apiVersion, or it may undo this")
    if left_off := ", ".join(argo_tracking_labels(migration.source.deployment.metadata)):
        warnings.append(f"the label {left_off} is left off until the next sync, so that it is not pruned")
    return warnings


def _differing_fields(one: Template, other: Template) -> str:
    """Names only, since a template may hold secrets."""
    found = differences(one.decode(), other.decode())
    return ", ".join(show_path(each.path) for each in found[:3]) or "the template"
