"""What will behave differently after a move, of one Deployment and of a whole run.

What the user has no right to read is named as unchecked. Only an unread VerticalPodAutoscaler needs --force.
"""

from collections.abc import Sequence

import msgspec

from controller.files.compatibility import incompatibilities
from controller.files.conversion import target_to_move
from controller.kube.client import ApiClient
from controller.kube.errors import Refused
from controller.model.deploy_tool import HELM, helm_namespace, helm_release
from controller.model.deployment import Deployment
from controller.model.meta import Metadata
from controller.model.migration import has_moved_to, role
from controller.model.resources import CUSTOM, NATIVE, Json, Resource
from controller.model.selector import Selector
from controller.operations.deploy_tool import argo_tracking_labels
from controller.operations.migrate.selection import is_part_of_rollwright
from controller.operations.migrate.state import Migration, list_if_installed
from controller.views.lookup import LiveDeployment, select_each

VERTICAL_AUTOSCALERS = Resource("autoscaling.k8s.io", "v1", "verticalpodautoscalers", "VerticalPodAutoscaler")
BUDGETS = Resource("policy", "v1", "poddisruptionbudgets", "PodDisruptionBudget")
GUARDS = ("rollwright-keep-native-pods", "rollwright-keep-custom-pods")
GUARD_KINDS = tuple(
    Resource("admissionregistration.k8s.io", "v1", plural, kind, namespaced=False)
    for plural, kind in (
        ("validatingadmissionpolicies", "ValidatingAdmissionPolicy"),
        ("validatingadmissionpolicybindings", "ValidatingAdmissionPolicyBinding"),
    )
)


async def vertical_autoscalers(api: ApiClient, source: Deployment) -> list[str]:
    """A warning for each. They know only apps/v1, and would stop working with no error."""
    try:
        return [
            f"VerticalPodAutoscaler {body['metadata']['name']} would stop finding it"
            for body in await list_if_installed(api, VERTICAL_AUTOSCALERS, source.metadata.namespace)
            if target_to_move(body.get("spec", {}).get("targetRef"), CUSTOM) == source.name
        ]
    except Refused as refusal:
        return [f"a VerticalPodAutoscaler may stop finding it ({refusal})"]


async def deployment_notes(api: ApiClient, migration: Migration) -> list[str]:
    notes = []
    if migration.to == CUSTOM:
        source = migration.source
        notes = [*incompatibilities(source.body), *await _budget_notes(api, source.deployment)]
    return notes + _count_notes(migration) + _tool_notes(migration)


def _count_notes(migration: Migration) -> list[str]:
    """A move starts and stops no pod, so a twin gets the live count, even if it was given another."""
    if not migration.twin or migration.autoscalers or role(migration.source.deployment):
        return []
    assert migration.target is not None
    declared, live = migration.target.deployment.replicas, migration.source.deployment.replicas
    scale = f"kubectl scale {migration.target} -n {migration.source.deployment.metadata.namespace}"
    note = (
        f"{migration.target} gets the live replica count, {live}, in place of its own; if you meant "
        f"{declared}, run `{scale} --replicas={declared}` after the move, and before you next deploy"
    )
    return [note] if declared != live else []


async def _budget_notes(api: ApiClient, source: Deployment) -> list[str]:
    """Kubernetes takes the desired count from an apps/v1 Deployment, but from any other's ReplicaSets."""
    effect = (
        "during a rollout of the custom kind, Kubernetes counts the ReplicaSets' sizes in place of "
        "spec.replicas, and so may allow too many evictions, or none; use an integer minAvailable"
    )
    try:
        budgets = await list_if_installed(api, BUDGETS, source.metadata.namespace)
    except Refused:
        return [
            "PodDisruptionBudgets were not checked, since you may not list them. "
            f"If one has maxUnavailable or a percentage: {effect}"
        ]
    return [
        f"PodDisruptionBudget {body['metadata']['name']} has {limit}: {effect}"
        for body in budgets
        if (limit := relative_limit(body.get("spec", {}), source.template.labels))
    ]


def relative_limit(budget: Json, labels: dict[str, str]) -> str | None:
    """The limit in a budget's spec, if it covers these pods and depends on how many there should be."""
    selector = budget.get("selector")  # None selects no pod, and an empty one selects all.
    if selector is None:
        return None
    if any(selector.values()) and not msgspec.convert(selector, Selector).matches(labels):
        return None
    if "maxUnavailable" in budget:
        return f"maxUnavailable {budget['maxUnavailable']}"
    return f"minAvailable {least}" if isinstance(least := budget.get("minAvailable"), str) else None


def pruning_note(migration: Migration) -> str:
    """A tool prunes only what it has deployed, and only once. So there must be a way without it."""
    version = " (3.17.1 or later)" if migration.tool == HELM else ""
    return (
        f"for {migration.tool} to prune{version} when the manifests change to {migration.to.api_version}; "
        f"if it is still there once they have, run `{migration.delete_command(migration.source)}`"
    )


def _tool_notes(migration: Migration) -> list[str]:
    if not (tool := migration.tool):
        return []
    notes = [f"{migration.source} stays, paused and without pods, {pruning_note(migration)}"]
    if tool != HELM:
        notes.append(f"suspend {tool}'s syncing until it has the new apiVersion, or it may undo this")
    if left_off := ", ".join(argo_tracking_labels(migration.source.deployment.metadata)):
        notes.append(f"the label {left_off} is left off until the next sync, so that it is not pruned")
    return notes


async def run_notes(api: ApiClient, migrations: Sequence[Migration]) -> list[str]:
    return [*await _release_notes(api, migrations), *await _guard_notes(api)] if migrations else []


async def _release_notes(api: ApiClient, migrations: Sequence[Migration]) -> list[str]:
    """The post-renderer converts every Deployment of a release, whether or not its pods have moved."""
    sources = {each.source.deployment.key: each.source.deployment for each in migrations}
    releases = sorted({release for each in sources.values() if (release := _release_of(each.metadata))})
    if not releases:
        return []
    to, notes = migrations[0].to, []
    found = await _readable(api, None)
    if found is None:
        notes.append("other namespaces were not searched for the rest of a release: you may not list them")
        found = []
        for namespace in sorted({key.namespace for key in sources}):
            if (visible := await _readable(api, namespace)) is None:
                notes.append(f"nor was {namespace}: move a release whole, or its next upgrade replaces pods")
            found += visible or []
    targets = {each.key[1:]: each for each in found if each.resource == to}
    behind = [
        each
        for each in found
        if each.resource != to and each.key not in sources
        if not (each.metadata.deleting or is_part_of_rollwright(each))
        if not ((target := targets.get(each.key[1:])) and has_moved_to(each, target))
    ]
    for release in releases:
        if to == CUSTOM:
            notes.append(
                f"in the next upgrade of release {release[0]}, change only the apiVersion: Helm 3 drops any "
                "other change with it. Nor will Helm 3 undo a change made with kubectl, such as a scale"
            )
        if rest := [each.key for each in behind if _release_of(each.metadata) == release]:
            name, direction = release[0], " --to native" if to == NATIVE else ""
            namespaces = sorted({key.namespace for key in rest})
            commands = (f"`rollwright migrate --release {name} -n {each}{direction}`" for each in namespaces)
            notes.append(
                f"Helm release {name} would be only partly moved: an upgrade that changes the kind would "
                f"replace the pods of {', '.join(map(str, rest))}. Before that, mend what is refused, if "
                f"anything, and run {' and '.join(commands)}"
            )
    return notes


def _release_of(metadata: Metadata) -> tuple[str, str] | None:
    name = helm_release(metadata)
    return (name, helm_namespace(metadata)) if name else None


async def _readable(api: ApiClient, namespace: str | None) -> list[Deployment] | None:
    """The Deployments of both kinds, or None without the right to list both."""
    try:
        found, left_out = await select_each(api, namespace, None)
    except Refused:
        return None
    return None if left_out else [each.deployment for each in found if isinstance(each, LiveDeployment)]


async def _guard_notes(api: ApiClient) -> list[str]:
    risk = (
        "a `helm rollback` or a sync that changes the kind back deletes every pod before another exists; "
        "`rollwright install --guards` adds it"
    )
    try:
        found = [await api.find(kind, None, name) for kind in GUARD_KINDS for name in GUARDS]
    except Refused:
        return [
            "the guard against a change of kind was not checked, since you may not read admission policies. "
            f"Without it, {risk}"
        ]
    return [] if all(found) else [f"the guard against a change of kind is missing, so {risk}"]
