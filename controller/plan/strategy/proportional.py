"""A change of replica count while pods are spread over several ReplicaSets, or must not move."""

from controller.model import names
from controller.model.meta import whole_number
from controller.model.replica_set import ReplicaSet
from controller.plan.context import RolloutContext
from controller.plan.strategy import sizing
from controller.plan.strategy.sizing import Sizes


def grow_in_proportion(context: RolloutContext, *, surging: bool = True) -> Sizes:
    """Each ReplicaSet grows by the factor by which the ceiling did, so a bad one gains no share.

    8 and 5 under a ceiling of 13 become 20 and 13 under one of 33. Each carries the ceiling that
    it was sized for, so a pass that was cut short can be finished. The current one is written
    last, since it is what tells the next pass that there is something to finish.
    """
    deployment = context.deployment
    ceiling = deployment.ceiling if surging else deployment.replicas
    noted_as = names.MAX_REPLICAS if surging else names.DESIRED_REPLICAS
    behind = [rs for rs in context.active if (rs.sized_for or deployment.replicas) < deployment.replicas]
    room = ceiling - context.total
    if room <= 0 or not behind or not all(map(sizing.may_grow, behind)):
        return {}
    if context.current and context.current.size >= deployment.replicas:
        return {}  # It came with the new count, and an old pod added now would only be stopped again.
    behind.sort(key=lambda rs: (rs.size, rs.age_order), reverse=True)
    sizes = {}
    for rs in behind:
        former_ceiling = whole_number(rs.metadata.annotations.get(noted_as)) or context.total
        share = _rounded(rs.size * ceiling, former_ceiling)
        growth = max(0, min(share - rs.size, deployment.replicas - rs.size, room))
        sizes[rs] = rs.size + growth
        room -= growth
    largest = behind[0]
    sizes[largest] += max(0, min(room, deployment.replicas - sizes[largest]))
    return dict(sorted(sizes.items(), key=lambda item: item[0] is context.current))


def shrink_to_fit(context: RolloutContext, ceiling: int) -> Sizes:
    """Unavailable pods go first, then available ones in proportion."""
    sizes = {rs: min(rs.size, context.deployment.replicas) for rs in context.active}
    drop_unavailable(sizes, ceiling)
    remaining, allowed = sum(sizes.values()), ceiling
    if remaining > allowed:
        for rs in sorted(sizes, key=sizes.__getitem__):
            share = _rounded(sizes[rs] * allowed, remaining) if remaining else 0
            remaining -= sizes[rs]
            allowed -= share
            sizes[rs] = share
    return sizes


def drop_unavailable(sizes: dict[ReplicaSet, int], ceiling: int) -> None:
    """Lower `sizes` toward the ceiling, as far as that costs no available pod."""
    excess = sum(sizes.values()) - ceiling
    for rs in sorted(sizes, key=lambda rs: rs.available - sizes[rs]):
        cut = max(0, min(excess, sizes[rs] - rs.available))
        sizes[rs] -= cut
        excess -= cut


def _rounded(numerator: int, denominator: int) -> int:
    """Halves round up, which Python's `round` does not do."""
    return (2 * numerator + denominator) // (2 * denominator)
