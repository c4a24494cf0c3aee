"""States in which a move would start or stop pods. Looked at again before each write."""

from controller.errors import Failure
from controller.model.deployment import Deployment
from controller.model.resources import NATIVE
from controller.operations.migrate import marks
from controller.operations.migrate.move import Move
from controller.operations.migrate.selection import is_part_of_rollwright
from controller.plan.context import RolloutContext
from controller.plan.snapshot import Snapshot


def refuse_unsafe(move: Move) -> None:
    source = move.source.deployment
    if is_part_of_rollwright(source):
        raise Failure("it is a part of rollwright, which cannot be left to start itself")
    if owner := source.metadata.controller:
        raise Failure(f"{owner['kind']} {owner['name']} controls it, and would make it again")
    if source.metadata.deleting and not move.crossed:
        raise Failure("it is being deleted")
    if move.target:
        _refuse_target(move, move.target.deployment)
    if not move.crossed:
        _refuse_unsettled(move)


def way_back(move: Move) -> str:
    _, namespace, name = move.source.deployment.key
    return f"rollwright migrate {name} -n {namespace}{'' if move.to == NATIVE else ' --to native'}"


def _refuse_target(move: Move, target: Deployment) -> None:
    source = move.source.deployment
    if target.metadata.deleting:
        raise Failure(f"{move.target} is being deleted; try again once it is gone")
    if target.selector != source.selector:
        raise Failure(f"{move.target} exists, with another selector; rename or delete one of the two")
    if not move.target_role and move.staying and move.arrived:
        raise Failure(
            f"{move.target} has ReplicaSets of its own; delete one of the two, and its pods with it"
        )
    if move.crossed and not move.target_role and not marks.role(source):
        raise Failure(
            f"the pods belong to {move.target} already; delete {move.source}, or give them to it with "
            f"`{way_back(move)}`"
        )


def _refuse_canary(context: RolloutContext) -> None:
    """The built-in controller knows no policy, and would finish the rollout."""
    policy = context.deployment.policy
    if policy.problem:
        raise Failure(f"its policy cannot be carried over: {policy.problem}")
    if context.aborted:
        raise Failure(
            "it has been rolled back, but still declares the failed template, which the built-in controller "
            "would roll out; declare the stable one again, or `rollwright retry`"
        )
    # With no pods there is nothing to hold yet, but the split applies as soon as it is scaled up.
    held_at_zero = context.split and not context.deployment.replicas and (policy.partition or policy.steps)
    if context.holding or held_at_zero:
        raise Failure(
            "its rollout is being held, and the built-in controller would finish it; promote it, remove its "
            "policy, or undo it"
        )


def _refuse_unsettled(move: Move) -> None:
    source = move.source.deployment
    context = RolloutContext.of(Snapshot(source, move.staying, {}))
    _refuse_canary(context)
    under_way = marks.role(source) is not None
    # Once it is paused, scaling or an unready pod is no reason to stay halfway.
    only_current_has_pods = context.current is move.serving and not any(rs.size for rs in context.old)
    if context.current and only_current_has_pods and (under_way or context.complete):
        return
    if under_way:
        raise Failure(f"it has changed since an interrupted move; undo that with `{way_back(move)}`")
    if source.paused and not (context.current and only_current_has_pods):
        raise Failure("it is paused with a rollout unfinished; resume it, and let that finish")
    available = context.current.available if context.current else 0
    raise Failure(
        f"its rollout is unfinished, with {available} of {source.replicas} pods up to date and available "
        f"and {sum(rs.status.replicas for rs in context.old)} old; let it finish, or undo it"
    )
