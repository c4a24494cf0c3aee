"""Following the replica count while the rollout must stand still: paused, or blocked."""

from controller.model.replica_set import ReplicaSet
from controller.plan.context import RolloutContext, Steps
from controller.plan.strategy import proportional, recreate, sizing
from controller.plan.strategy.sizing import Sizes


def hold(context: RolloutContext, *, start_with: ReplicaSet | None, may_shrink: bool = True) -> Steps:
    """`start_with` gets the pods if no ReplicaSet has any."""
    deployment, active = context.deployment, context.active
    if len(active) > 1 and deployment.replicas:
        if not sizing.counts_are_current(context):
            return
        sizes = _keep_split(context)
    else:
        sizes = dict.fromkeys(active or ([start_with] if start_with else []), deployment.replicas)

    shrinks = {rs: size for rs, size in sizes.items() if size < rs.size}
    grows = _within_partition(context, {rs: size for rs, size in sizes.items() if size > rs.size})
    if shrinks:
        if may_shrink:
            yield sizing.resize(deployment, shrinks)
    elif not grows:
        yield sizing.settle(context)
    elif all(map(sizing.may_grow, grows)):
        # A split that is held because Recreate cannot have one already runs two templates.
        exclusive = deployment.recreates and not (deployment.policy.problem and len(active) > 1)
        if exclusive and not (yield from recreate.way_is_clear(context, next(iter(grows)))):
            return
        yield sizing.resize(deployment, grows)


def _within_partition(context: RolloutContext, grows: Sizes) -> Sizes:
    """The same growth, but shared as the partition says, once the canary has a part in it."""
    split, current = context.split, context.current
    if not split or not split.kept or not current or (context.active and not current.size):
        return grows
    growth, shared = sum(size - rs.size for rs, size in grows.items()), {}
    for rs, target in split.targets(current).items():
        if (share := min(growth, target - rs.size)) > 0:
            shared[rs] = rs.size + share
            growth -= share
    return shared


def _keep_split(context: RolloutContext) -> Sizes:
    deployment, active, current = context.deployment, context.active, context.current
    replicas = deployment.replicas
    # Scaling down can make a canary as large as the Deployment. That is no promotion.
    is_canary = context.split and (context.split.kept or deployment.policy.problem)
    if current and not is_canary and current.size == current.available == current.sized_for == replicas:
        return {rs: 0 for rs in active if rs is not current}

    rescaled = [rs.sized_for or 0 for rs in active if sizing.was_rescaled(deployment, rs)]
    # A split that had no surge pods gets none.
    surging = not rescaled or context.total > min(rescaled)
    ceiling = deployment.ceiling if surging else replicas
    if rescaled and (context.total > ceiling or any(rs.size > replicas for rs in active)):
        return proportional.shrink_to_fit(context, ceiling)
    if rescaled and (grown := proportional.grow_in_proportion(context, surging=surging)):
        return grown
    # Stopped between a shrink and its grow, or someone deleted a ReplicaSet.
    healthiest = max(active, key=lambda rs: rs.available)
    return {healthiest: healthiest.size + max(0, replicas - context.total)}
