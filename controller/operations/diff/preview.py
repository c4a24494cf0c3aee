"""From manifests to a preview of what applying them would do."""

from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, replace

from controller.errors import Failure
from controller.files.reader import Manifest, ManifestFile
from controller.kube.client import ApiClient
from controller.kube.errors import Refused, Unanswered, Unauthorized
from controller.kube.retry import retrying
from controller.model import config_record, names
from controller.model.actions import Reason, Report
from controller.model.deploy_tool import HELM, deploy_tool
from controller.model.pod import Cause
from controller.model.resources import REPLICA_SETS, Json
from controller.model.rollout_policy import Policies
from controller.operations.diff.cluster_copy import ClusterCopy
from controller.operations.diff.config import FileConfig, is_config_map
from controller.operations.diff.dry_apply import ApplyOptions, dry_apply
from controller.operations.diff.policies import (
    HIDDEN,
    FilePolicies,
    check_is_known,
    policy_manifests,
    policy_warnings,
)
from controller.operations.diff.simulate import Hold, Scale, Shift, Simulation
from controller.plan.identity.context import RolloutContext
from controller.plan.identity.policy import with_policy_in_force
from controller.plan.identity.wanted_config import tracked_objects
from controller.plan.policy.decision import decide
from controller.plan.policy.mistakes import likely_mistakes
from controller.views.config import is_not_tracked
from controller.views.lookup import LiveDeployment, in_charge, select_each
from controller.views.results import ConfigChange, DeploymentResult, FieldChange, identity
from controller.views.rollout import context_of
from controller.views.templates import declared_template, field_changes, plain


@dataclass(frozen=True)
class PreviewReplicaSet:
    name: str
    revision: int | None
    use: str  # created, reused or kept


@dataclass(frozen=True)
class Preview(DeploymentResult):
    new: bool
    replaces_pods: bool
    template_changes: tuple[FieldChange, ...]
    other_changes: tuple[FieldChange, ...]
    admission: tuple[FieldChange, ...] | None  # None if the user may not dry-run a ReplicaSet
    replica_set: PreviewReplicaSet | None  # the one that would run the manifest's template
    collisions: int
    steps: tuple[Scale | Shift | Hold, ...]
    outcome: str
    causes: tuple[Cause, ...]
    converted_from: str | None  # the file's apiVersion, if the Deployment has moved to the other kind
    policy: str | None  # the name of the RolloutPolicy that it would follow
    config_changes: tuple[ConfigChange, ...]
    _: KW_ONLY
    initial_sizes: dict[str, int]
    initially_available: int
    holds: tuple[str | None, ...]  # of each canary step, as the policy writes them
    blue_green: bool = False


@dataclass(frozen=True)
class PreviewList:
    items: tuple[Preview, ...]
    failures: tuple[Failure, ...]
    warnings: tuple[str, ...]  # of the file, and of every item


def deployments_in(file: ManifestFile) -> list[Manifest]:
    """A file with no Deployment, RolloutPolicy or ConfigMap is an error."""
    has_deployment = any(manifest.body["kind"] == "Deployment" for manifest in file.manifests)
    has_other = policy_manifests(file) or any(map(is_config_map, file.manifests))
    return [] if has_other and not has_deployment else file.deployments()


async def preview_file(api: ApiClient, file: ManifestFile, options: ApplyOptions) -> PreviewList:
    """The file's Deployments, and then others that it affects. One that fails stops no other."""
    previews, failures = [], []
    manifests, policies = deployments_in(file), FilePolicies(api, file, options.namespace)
    config = FileConfig(api, file, options)
    affected, left_out = await _affected(api, policies, config)
    warnings = [*file.warnings, *left_out]
    targets: list[Manifest | LiveDeployment] = [*manifests, *affected]
    for target in targets:
        try:
            if isinstance(target, Manifest):
                previews.append(await _preview_manifest(api, target, options, policies, config))
            elif identity(target.deployment) not in {(p.api_version, p.namespace, p.name) for p in previews}:
                previews.append(await _preview(api, target, target, policies, config))
        except Failure as failure:
            failures.append(failure)
            if isinstance(failure, Unanswered | Unauthorized):
                break
    titles = [f"{preview.namespace}/{preview.title}" for preview in previews]
    for title, preview in zip(titles, previews, strict=True):
        warnings += preview.warnings
        if titles.count(title) > 1:
            warnings.append(f"{title} is given more than once; each is compared with the cluster")
    told = {cause.message for preview in previews for cause in preview.causes}
    warnings += (problem for problem in policies.problems if not any(problem in each for each in told))
    return PreviewList(tuple(previews), tuple(failures), tuple(dict.fromkeys(warnings)))


async def _affected(
    api: ApiClient, policies: FilePolicies, config: FileConfig
) -> tuple[list[LiveDeployment], list[str]]:
    """Those that would get another policy, or track an object in the file; and what is left out."""
    affected, warnings = [], []
    for namespace in dict.fromkeys([*policies.namespaces, *config.namespaces]):
        try:
            found, left_out = await select_each(api, namespace, None)
        except Refused as refusal:
            found, left_out = [], [f"Deployments that are not in the file are left out: {refusal}"]
        warnings += left_out
        applied = await policies.after(namespace)
        if namespace in config.namespaces and await policies.before(namespace) is None:
            warnings.append(HIDDEN)
        for each in in_charge(found):
            if isinstance(each, Failure):
                warnings.append(str(each))
            elif await policies.changes_that_of(each) or config.has_any(
                namespace, tracked_objects(with_policy_in_force(each.deployment, applied))
            ):
                affected.append(each)
    return affected, warnings


async def _preview_manifest(
    api: ApiClient, manifest: Manifest, options: ApplyOptions, policies: FilePolicies, config: FileConfig
) -> Preview:
    live, stored = await dry_apply(api, manifest, options)
    preview = await _preview(api, live, stored, policies, config)
    has_moved = manifest.deployment_kind != stored.deployment.resource
    return replace(
        preview,
        converted_from=manifest.body["apiVersion"] if has_moved else None,
        warnings=(*(_warnings(manifest, live, stored, options) if live else ()), *preview.warnings),
    )


async def _preview(
    api: ApiClient,
    live: LiveDeployment | None,
    stored: LiveDeployment,
    policies: FilePolicies,
    file_config: FileConfig,
) -> Preview:
    deployment, template = stored.deployment, plain(stored.deployment.template)
    # List the whole namespace. Any ReplicaSet may hold the name of the new one.
    bodies = await retrying(lambda: api.list(REPLICA_SETS, deployment.metadata.namespace), attempts=3)
    listed = await policies.before(deployment.metadata.namespace)
    applied = await policies.after(deployment.metadata.namespace)
    cluster = ClusterCopy(stored, bodies, Policies(applied))
    existing = list(cluster.by_name.values())
    before = context_of((live or stored).deployment, existing, listed)
    if listed is None and not deployment.has_own_policy:
        check_is_known(str(stored), before, applied)
    tracked, is_tracking = (
        tracked_objects(with_policy_in_force(deployment, applied)),
        not is_not_tracked(before.deployment),
    )
    config = await file_config.read(before, tracked if is_tracking else ())
    cluster.config = config.objects(before) if is_tracking else None
    simulation = Simulation(api, cluster)
    report = await simulation.run()
    after, obstacle = simulation.context, report.obstacle if report else None

    current, ours = after.current, [*before.owned, *before.orphans]
    running = before.current or max(ours, key=lambda rs: (rs.size, rs.revision or 0), default=None)
    previous = plain(before.deployment.template)
    if running and not before.current:  # The declared template does not run yet, as during a pause.
        previous = declared_template(before.deployment, running).template
    replica_set = None
    if current:
        known = current.metadata.uid in {rs.metadata.uid for rs in existing}
        use = "created" if not known else "kept" if running and running.name == current.name else "reused"
        replica_set = PreviewReplicaSet(current.name, current.revision, use)
    admission = field_changes(template, plain(current.template)) if current else ()
    warnings = [f"{stored}: {mistake}" for mistake in likely_mistakes(after.deployment)]
    warnings += policy_warnings(str(stored), after, are_hidden=listed is None)
    warnings += config.warnings(
        str(stored), creates_replica_set=bool(replica_set and replica_set.use == "created")
    )
    if tracked and not is_tracking:
        warnings.append(
            f"the controller runs without --track-config, so no ConfigMap starts a release of {stored}"
        )
    if before.served_by_builtin:
        warnings.append(f"the built-in controller serves {live}; its names and steps differ from these")
    if not simulation.admission_checked:
        warnings.append("you may not create ReplicaSets, so what admission would do to one is left out")
    return Preview(
        *identity(deployment),
        new=live is None,
        replaces_pods=_replaces_pods(before, after, replica_set, simulation.steps),
        template_changes=field_changes(previous, template),
        other_changes=field_changes(_other_fields(live or stored), _other_fields(stored), skip=1),
        admission=admission if simulation.admission_checked else None,
        replica_set=replica_set,
        collisions=sum(action.reason is Reason.COLLISION for action in simulation.done),
        steps=tuple(simulation.steps),
        outcome=_outcome(after, report),
        causes=(Cause(obstacle.reason, obstacle.message),) if obstacle else (),
        converted_from=None,
        policy=after.deployment.policy.source,
        config_changes=config.changes(config_record.read(deployment, running) if running else {}, after),
        initial_sizes={rs.name: rs.size for rs in ours},
        initially_available=sum(rs.available for rs in ours),
        holds=tuple(step.hold for step in after.deployment.policy.steps),
        blue_green=after.deployment.policy.blue_green is not None,
        warnings=tuple(warnings),
    )


def _replaces_pods(
    before: RolloutContext,
    after: RolloutContext,
    rs: PreviewReplicaSet | None,
    steps: Sequence[Scale | Shift | Hold],
) -> bool:
    """Whether the manifest causes it. A rollout that is under way, and merely goes on, does not count."""
    scales = [step for step in steps if isinstance(step, Scale)]
    shrunk = {step.replica_set for step in scales if step.after < step.before}
    grown = {step.replica_set for step in scales if step.after > step.before}
    if rs and rs.use != "kept" and after.current and after.current.size:
        return bool(shrunk - {rs.name})
    old, new = before.deployment, after.deployment
    return bool(shrunk and grown) and (old.policy, old.paused) != (new.policy, new.paused)


def _outcome(context: RolloutContext, report: Report | None) -> str:
    if report is None:
        return "unfinished"
    if report.complete:
        return "complete"
    if context.stopped:
        return "aborted"
    if decide(context).intent.awaits and not report.obstacle:
        return "holding"
    return "paused" if context.deployment.paused else "blocked"


def _other_fields(target: LiveDeployment) -> Json:
    annotations = target.deployment.metadata.annotations
    policy = {key: text for key, text in annotations.items() if key.startswith(names.PREFIX)}
    # Nest them under an unknown key, so that the comparison fills in no default of a pod template.
    return {"": {"metadata": {"annotations": policy}, "spec": target.body["spec"] | {"template": None}}}


def _warnings(
    manifest: Manifest, live: LiveDeployment, stored: LiveDeployment, options: ApplyOptions
) -> Iterator[str]:
    metadata, replicas = live.deployment.metadata, stored.deployment.replicas
    entries = (e for e in live.body["metadata"].get("managedFields") or () if not e.get("subresource"))
    appliers = [e.get("manager") for e in entries if e.get("operation") == "Apply"]
    misses_removals = not options.server_side and not metadata.annotations.get(names.LAST_APPLIED)
    if misses_removals and appliers:
        yield (
            f"{live} was applied server-side, which also removes fields that the file leaves out; "
            f"to see that, add --server-side --field-manager {appliers[0]}"
        )
    elif misses_removals and deploy_tool(metadata) == HELM:
        yield f"Helm manages {live}, and also removes fields that the chart has dropped; not all are shown"
    if manifest.get("spec", "replicas") is None and live.deployment.replicas != replicas:
        yield (
            f"{live} would go from {live.deployment.replicas} replicas to {replicas}, "
            "because the last apply set spec.replicas and this file leaves it out"
        )
