"""Dry runs of a migration's writes, so that one that starts can finish, and restarts no pod."""

import msgspec

from controller.errors import Failure
from controller.files import compatibility
from controller.kube.client import JSON_PATCH, ApiClient
from controller.kube.errors import Refused
from controller.kube.writes import json_patch, send
from controller.model.deployment import Deployment
from controller.model.migration import role
from controller.model.policy import NO_POLICY
from controller.model.replica_set import ReplicaSet
from controller.model.resources import NATIVE
from controller.model.template import Template
from controller.model.writes import Patch
from controller.operations.migrate import steps
from controller.operations.migrate.changes import carry, find_changes
from controller.operations.migrate.checks import Overrides, Review
from controller.operations.migrate.declared import check_manifest
from controller.operations.migrate.paused_copy import needs_copy, store_copy
from controller.operations.migrate.state import Migration
from controller.operations.migrate.tracked_config import as_served_by
from controller.plan.identity import matching
from controller.plan.identity.policy import with_policy_in_force
from hashing import HASH_LABEL, differences, show_path

_UNLESS = "if rollwright serves apps/v1 here, pass --builtin-is-off"


async def check_on_server(api: ApiClient, migration: Migration, overrides: Overrides, review: Review) -> None:
    """For a migration that has passed `check_state`, and whose pods have not moved."""
    source = migration.source
    target = await _target_as_stored(api, migration)
    await _dry_run(api, steps.pause_source(migration))
    for autoscaler in migration.autoscalers:
        await _dry_run(api, steps.retarget(autoscaler, migration.to))
    assert migration.serving is not None  # `check_state` has passed.
    serving = ReplicaSet.decode(await _dry_run(api, steps.hand_over(migration.serving, target)))
    admitted = await _admitted_template(api, target, migration)

    refusals, notes = await check_manifest(api, migration, target)
    review.objections += refusals
    review.notes += notes

    # A twin may declare another template, and so may either side after a change during the move.
    redeclared = not needs_copy(migration) and target.template.digest != source.deployment.template.digest
    if role(source.deployment) and not matching.matches(
        as_served_by(source.deployment, serving), serving, admitted.digest
    ):
        redeclared = True
    if migration.to == NATIVE and not overrides.builtin_is_off:
        _check_builtin_settles(target, admitted)
        if not redeclared:
            _check_builtin_keeps_pods(migration, target.template, serving)
        if target.policy != NO_POLICY:
            review.notes.append("its policy becomes annotations, which the built-in controller ignores")
        elif name := with_policy_in_force(target, migration.policies or ()).policy.source:
            review.notes.append(
                f"the built-in controller ignores its RolloutPolicy {name}, so its releases would have no "
                f"steps and no gates"
            )
    if not matching.matches(as_served_by(target, serving), serving, admitted.digest):
        fields = _differing_fields(target.template, serving.template)
        if needs_copy(migration) and not redeclared:
            raise Failure(f"admission changes {fields} in the copy, which would restart the pods")
        review.notes.append(f"its template differs from the pods' ({fields}), and rolls out afterwards")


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
    try:
        return ReplicaSet.decode(await send(api, migration.trial_replica_set(target))).template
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


def _differing_fields(one: Template, other: Template) -> str:
    """Names only, since a template may hold secrets."""
    found = differences(one.decode(), other.decode())
    return ", ".join(show_path(each.path) for each in found[:3]) or "the template"
