"""The states in which a migration is refused, because it would restart pods or lose something."""

from dataclasses import dataclass, field
from typing import NamedTuple

from controller.errors import Failure
from controller.model import names
from controller.model.migration import COPY, TWIN, role
from controller.operations.end_traffic import END_TRAFFIC
from controller.operations.migrate.changes import check_changes
from controller.operations.migrate.selection import is_part_of_rollwright
from controller.operations.migrate.state import Migration, resume_advice
from controller.plan.identity.context import RolloutContext
from controller.plan.policy.decision import decide
from controller.views.lookup import LiveDeployment
from controller.views.rollout import context_of


class Overrides(NamedTuple):
    force: bool = False  # move it in spite of objections
    builtin_is_off: bool = False


@dataclass
class Review:
    """All that is said of one migration before its first write."""

    refusals: list[str] = field(default_factory=list)
    objections: list[str] = field(default_factory=list)  # refusals that give way to --force
    notes: list[str] = field(default_factory=list)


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
    if role(source) not in (COPY, TWIN):
        _check_traffic(migration)
    if source.policy.problem:
        raise Failure(f"its policy cannot be carried over: {source.policy.problem}")
    # The way back from a move is never barred. Its source had no gates.
    if role(source) not in (COPY, TWIN) and (why := source.policy.why_not_annotations):
        raise Failure(f"its policy cannot be carried over: {why}")
    if role(source):
        _check_under_way(migration)
    else:
        context = context_of(source, migration.unmoved, migration.policies)
        _check_policy(context)
        _check_rollout_finished(migration, context)


def _check_traffic(migration: Migration) -> None:
    """Generated Services belong to the source, so nothing would move them to the target's next revision."""
    has_services = any(names.TRAFFIC in rs.metadata.labels for rs in migration.unmoved)
    if has_services or migration.source.deployment.has_split_route:
        raise Failure(
            f"the Services or the route that rollwright keeps for it would break; first {END_TRAFFIC}"
        )


def _check_under_way(migration: Migration) -> None:
    """Once the source is paused, a new count or template, or an unready pod, is no reason to stop halfway."""
    if migration.serving and sum(rs.size > 0 for rs in migration.unmoved) <= 1:
        return
    if not migration.target:
        advice = resume_advice(migration.source.deployment)
        raise Failure(f"it is paused for a move whose other side has been deleted; {advice}")
    raise Failure(f"a rollout has begun since an interrupted move; go back with `{migration.undo_command}`")


def _check_target(migration: Migration, target: LiveDeployment) -> None:
    source = migration.source
    if target.deployment.metadata.deleting:
        raise Failure(f"{target} is being deleted; try again once it is gone")
    if target.deployment.selector != source.deployment.selector:
        raise Failure(f"{target} exists, with another selector; rename or delete one of the two")
    if not migration.target_role and migration.unmoved and migration.moved:
        stray = migration.delete_command(source)
        raise Failure(
            f"{target} has ReplicaSets of its own; delete one of the two, and its pods with it, such as "
            f"with `{stray}` if your manifests have {migration.to.api_version}"
        )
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
    held_at_zero = (
        context.baseline
        and not context.deployment.replicas
        and (policy.partition or policy.steps or policy.problem)
    )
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
