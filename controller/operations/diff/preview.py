"""From a manifest to what would come of applying it."""

from dataclasses import dataclass

import msgspec

from controller.cli.render.terminal import warn
from controller.files.reader import Manifest
from controller.kube.client import ApiClient
from controller.kube.retry import retrying
from controller.model import names
from controller.model.actions import Obstacle, Reason, Report
from controller.model.deployment import Deployment
from controller.model.replica_set import ReplicaSet
from controller.model.resources import NATIVE, REPLICA_SETS, Json
from controller.operations.diff.cluster_copy import World
from controller.operations.diff.dry_apply import Method, dry_apply
from controller.operations.diff.simulate import Hold, Rehearsal, Scale
from controller.plan.context import RolloutContext
from controller.views.declared import origin_of
from controller.views.lookup import LiveDeployment
from controller.views.rollout import context_of
from hashing import Difference, differences


@dataclass(frozen=True, slots=True)
class Forecast:
    deployment: Deployment
    is_new: bool
    replaces_pods: bool
    template_changes: list[Difference]
    other_changes: list[Difference]
    replica_set: ReplicaSet | None  # the one that stands for the file's template in the end
    use: str | None  # created, reused or kept
    collisions: int
    admitted: list[Difference] | None  # None if that could not be asked
    initial_sizes: dict[str, int]
    initially_available: int
    steps: list[Scale | Hold]
    outcome: str
    obstacle: Obstacle | None


async def foresee(api: ApiClient, manifest: Manifest, method: Method, namespace_flag: str | None) -> Forecast:
    live, stored = await dry_apply(api, manifest, method, namespace_flag)
    deployment = stored.deployment
    # The whole namespace, since any ReplicaSet may hold the name.
    bodies = await retrying(lambda: api.list(REPLICA_SETS, deployment.metadata.namespace), attempts=3)
    existing = [ReplicaSet.decode(msgspec.json.encode(body)) for body in bodies]
    before = context_of((live or stored).deployment, existing)
    rehearsal = Rehearsal(api, World(stored, bodies))
    report = await rehearsal.run()
    after = rehearsal.context
    _warn_of_surprises(manifest, live, stored, before)

    current, ours = after.current, [*before.owned, *before.orphans]
    running = before.current or max(ours, key=lambda rs: (rs.size, rs.revision or 0), default=None)
    use = None
    if current:
        known = current.metadata.uid in {rs.metadata.uid for rs in existing}
        use = "created" if not known else "kept" if running and running.name == current.name else "reused"
    template = live.deployment.template.decode() if live else None
    if running and not before.current:  # What is declared does not run yet, as during a pause.
        template = origin_of(before.deployment, running).declared
    admitted = differences(deployment.template.decode(), current.template.decode()) if current else []
    return Forecast(
        deployment=deployment,
        is_new=live is None,
        replaces_pods=_replaces_pods(before, after, use, rehearsal.steps),
        template_changes=differences(template, deployment.template.decode()) if template else [],
        other_changes=_other_changes(live, stored) if live else [],
        replica_set=current,
        use=use,
        collisions=sum(action.reason is Reason.COLLISION for action in rehearsal.done),
        admitted=admitted if rehearsal.admission_checked else None,
        initial_sizes={rs.name: rs.size for rs in ours},
        initially_available=sum(rs.available for rs in ours),
        steps=rehearsal.steps,
        outcome=_outcome(after, report),
        obstacle=report.obstacle if report else None,
    )


def _replaces_pods(
    before: RolloutContext, after: RolloutContext, use: str | None, steps: list[Scale | Hold]
) -> bool:
    """Because of the file: a rollout that is under way, and merely goes on, does not count."""
    scales = [step for step in steps if isinstance(step, Scale)]
    shrunk = {step.replica_set for step in scales if step.after < step.before}
    grown = {step.replica_set for step in scales if step.after > step.before}
    if use in ("created", "reused") and after.current and after.current.size:
        return bool(shrunk - {after.current.name})
    old, new = before.deployment, after.deployment
    return bool(shrunk and grown) and (old.policy, old.paused) != (new.policy, new.paused)


def _outcome(context: RolloutContext, report: Report | None) -> str:
    if report is None:
        return "unfinished"
    if report.complete:
        return "complete"
    if context.aborted:
        return "aborted"
    if context.holding and not report.obstacle:
        return "holding"
    return "paused" if context.deployment.paused else "blocked"


def _other_changes(live: LiveDeployment, stored: LiveDeployment) -> list[Difference]:
    def rest(target: LiveDeployment) -> Json:
        annotations = target.deployment.metadata.annotations
        policy = {key: text for key, text in annotations.items() if key.startswith(names.PREFIX)}
        # Under one unknown key, where no default of a pod template is filled in.
        return {"": {"metadata": {"annotations": policy}, "spec": target.body["spec"] | {"template": None}}}

    return [change._replace(path=change.path[1:]) for change in differences(rest(live), rest(stored))]


def _warn_of_surprises(
    manifest: Manifest, live: LiveDeployment | None, stored: LiveDeployment, before: RolloutContext
) -> None:
    replicas = stored.deployment.replicas
    if live and manifest.get("spec", "replicas") is None and live.deployment.replicas != replicas:
        warn(
            f"{live} would go from {live.deployment.replicas} replicas to {replicas}, "
            "because the last apply set spec.replicas and this file leaves it out"
        )
    current = before.current
    if live and live.deployment.resource == NATIVE and current and current.made_for is None:
        warn(f"the built-in controller seems to serve {live}; its names and steps differ from these")
