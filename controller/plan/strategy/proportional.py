"""A change of replica count while pods are spread over several ReplicaSets."""

from controller.model import names
from controller.model.meta import whole_number
from controller.model.replica_set import ReplicaSet
from controller.plan.identity.context import RolloutContext
from controller.plan.strategy import sizing
from controller.plan.strategy.sizing import Sizes


def grow_in_proportion(context: RolloutContext, *, surging: bool = True) -> Sizes:
    """Each ReplicaSet grows by the same factor as the pod limit, so a bad one gains no share.

    8 and 5 under a limit of 13 become 20 and 13 under a limit of 33. Each ReplicaSet notes the limit
    that it was sized for, so an interrupted pass can be finished. The current one is written last,
    because its outdated note is what tells the next pass to finish.
    """
    deployment = context.deployment
    limit = deployment.max_pods if surging else deployment.replicas
    noted_as = names.MAX_REPLICAS if surging else names.DESIRED_REPLICAS
    behind = [rs for rs in context.active if (rs.sized_for or deployment.replicas) < deployment.replicas]
    room = limit - context.total
    if room <= 0 or not behind or not all(map(sizing.may_grow, behind)):
        return {}
    if context.current and context.current.size >= deployment.replicas:
        return {}  # The current one is full, so an old pod that is added now would only be stopped again.
    behind.sort(key=lambda rs: (rs.size, rs.age_order), reverse=True)
    sizes = {}
    for rs in behind:
        former_limit = whole_number(rs.metadata.annotations.get(noted_as)) or context.total
        share = _rounded(rs.size * limit, former_limit)
        growth = max(0, min(share - rs.size, deployment.replicas - rs.size, room))
        sizes[rs] = rs.size + growth
        room -= growth
    largest = behind[0]
    sizes[largest] += max(0, min(room, deployment.replicas - sizes[largest]))
    return dict(sorted(sizes.items(), key=lambda item: item[0] is context.current))


def shrink_to_fit(context: RolloutContext, limit: int) -> Sizes:
    """Unavailable pods go first, then available ones in proportion."""
    sizes = {rs: min(rs.size, context.deployment.replicas) for rs in context.active}
    drop_unavailable(sizes, limit)
    remaining, allowed = sum(sizes.values()), limit
    if remaining > allowed:
        for rs in sorted(sizes, key=sizes.__getitem__):
            share = _rounded(sizes[rs] * allowed, remaining) if remaining else 0
            remaining -= sizes[rs]
            allowed -= share
            sizes[rs] = share
    return sizes


def drop_unavailable(sizes: dict[ReplicaSet, int], limit: int) -> None:
    """Lower `sizes` toward the limit, as far as that costs no available pod."""
    excess = sum(sizes.values()) - limit
    for rs in sorted(sizes, key=lambda rs: rs.available - sizes[rs]):
        cut = max(0, min(excess, sizes[rs] - rs.available))
        sizes[rs] -= cut
        excess -= cut


def _rounded(numerator: int, denominator: int) -> int:
    """Halves round up, which Python's `round` does not do."""
    return (2 * numerator + denominator) // (2 * denominator)
