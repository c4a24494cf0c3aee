"""What the user's own manifest will do to the copy, when it is next applied to the custom kind.

A message names fields and never their values, because a manifest may come from a Secret.
"""

from collections.abc import Collection
from typing import Any, NamedTuple

from controller.errors import BadInput
from controller.files import compatibility
from controller.files.reader import read_bytes, value_at
from controller.kube.client import ApiClient
from controller.kube.errors import Refused
from controller.kube.writes import send
from controller.model import names
from controller.model.deploy_tool import helm_release
from controller.model.deployment import Deployment
from controller.model.replica_set import ReplicaSet
from controller.model.resources import CUSTOM, Json, without_nulls
from controller.operations.migrate.field_owners import applied_parts, is_applied_client_side
from controller.operations.migrate.helm_manifest import Unreadable, rendered_manifest
from controller.operations.migrate.paused_copy import copy_manifest
from controller.operations.migrate.state import Migration
from controller.views.lookup import LiveDeployment
from hashing import HASH_LABEL, Difference, differences, show_path
from hashing.difference import LIST_KEYS


class ManifestReport(NamedTuple):
    refusals: list[str]  # the manifest would fail once the pods have moved
    warnings: list[str]


class Declaration(NamedTuple):
    manifest: Json
    next_use: str  # as in "the next client-side apply"
    server_side: bool = False


async def check_manifest(api: ApiClient, migration: Migration, target: Deployment) -> ManifestReport:
    """`target` is the copy as the server would store it."""
    report = ManifestReport([], [])
    # apps/v1 merges at least what the custom kind does, and a twin is made from the new manifest already.
    if migration.to != CUSTOM or migration.twin:
        return report
    declarations, unchecked = await _declarations(api, migration.source)
    report.warnings.extend(unchecked)
    for declaration in declarations:
        refusals, warnings = await _check(api, migration, target, declaration)
        report.refusals.extend(refusals)
        report.warnings.extend(warnings)
    return report


async def _declarations(api: ApiClient, source: LiveDeployment) -> tuple[list[Declaration], list[str]]:
    """Each manifest that is on record, and a warning for each that cannot be read."""
    metadata, applied = source.deployment.metadata, applied_parts(source)
    found = [
        Declaration(part, f"the next server-side apply by {manager}", server_side=True)
        for manager, part in applied.items()
        if "template" in part.get("spec", {})
    ]
    unread = []
    if is_applied_client_side(source):
        try:
            (last,) = read_bytes(metadata.annotations[names.LAST_APPLIED].encode(), "").deployments()
            found.append(Declaration(last.body, "the next client-side apply"))
        except (BadInput, ValueError):
            unread.append("its last-applied manifest was not checked, because the annotation is damaged")
    if (release := helm_release(metadata)) and "helm" not in applied:  # Helm 4 applies server-side.
        try:
            manifest = await rendered_manifest(api, source.deployment, release)
            found.append(Declaration(manifest, "a later `helm upgrade`"))
        except Unreadable as cause:
            unread.append(f"Helm release {release} was not checked, because {cause}")
    risks = "it may lack fields that the pods have, or hold some that the custom kind refuses"
    return found, [f"{each}: {risks}" for each in unread]


async def _check(
    api: ApiClient, migration: Migration, target: Deployment, declaration: Declaration
) -> ManifestReport:
    manifest, next_use, server_side = declaration
    refusals = [f"in its manifest, {each}" for each in compatibility.refusals(manifest)]
    # A server-side apply leaves a copied pull policy alone, and tells items apart, as on apps/v1.
    warnings = [] if server_side else compatibility.cautions(manifest)
    has_limits = "rollingUpdate" in copy_manifest(migration)["spec"]["strategy"]
    if has_limits and not server_side and not value_at(manifest, "spec", "strategy", "rollingUpdate"):
        warnings.append(
            "its manifest lacks the live spec.strategy.rollingUpdate, so the custom kind would refuse a "
            "change to Recreate; declare it first"
        )
    declared = without_nulls(value_at(manifest, "spec", "template") or {})
    after = overlay(target.template.decode(), declared, compatibility.MERGED_LISTS if server_side else ())
    try:
        changes = await _changes(api, migration, target, after)
    except Refused as refusal:
        # The server decides, since it may know newer fields. Its own words could quote a value.
        causes = [f"in its manifest, {each}" for each in compatibility.mistakes(manifest)]
        refusals += causes or [_stall(next_use, refusal)]
    else:
        if changes:
            fields = ", ".join(show_path(d.path) + (" (order)" if d.reordered else "") for d in changes)
            warnings.append(
                f"{next_use} would restart the pods, because the manifest lacks or changes {fields}, and the "
                "custom kind replaces lists whole; to avoid that, first declare each as the live Deployment "
                "has it"
            )
    return ManifestReport(refusals, warnings)


def overlay(live: Any, declared: Any, merged_lists: Collection[str], name: str = "") -> Any:
    """`live` after an unchanged manifest is applied. That removes only what is in a replaced list."""
    if isinstance(live, dict) and isinstance(declared, dict):
        return live | {key: overlay(live.get(key), part, merged_lists, key) for key, part in declared.items()}
    if name not in merged_lists or not live:
        return declared

    def identity(item: Json) -> tuple[Any, ...]:
        return tuple(map(item.get, LIST_KEYS[name]))

    items = {identity(item): item for item in declared}
    return [overlay(item, items.get(identity(item), {}), merged_lists) for item in live]


async def _changes(api: ApiClient, migration: Migration, target: Deployment, after: Any) -> list[Difference]:
    """Ask the server what differs, because defaults and admission put some dropped fields back."""
    before = target.template.decode()
    if isinstance(after, dict) and not differences(before, after):
        return []
    write = migration.trial_replica_set(target)
    hashed = {"metadata": {"labels": {HASH_LABEL: target.template.hash(target.collision_count)}}}

    async def admitted(template: Json) -> Json:
        write.body["spec"]["template"] = overlay(template, hashed, ())
        return ReplicaSet.decode(await send(api, write)).template.decode()

    return differences(await admitted(before), await admitted(after))


def _stall(next_use: str, refusal: Refused) -> str:
    fields = ", ".join(filter(None, (cause.get("field") for cause in refusal.details.get("causes") or ())))
    return (
        f"{next_use} would stall the rollout, because the server refuses {fields or 'the resulting pods'}; "
        "first declare in the manifest all that the live pod template has"
    )
