"""Which revisions get the requests next. They go only where there are pods to take them."""

from controller.model.backends import ALL_PODS, Shares
from controller.model.replica_set import ReplicaSet
from controller.model.traffic import percent_for
from controller.plan.identity.context import RolloutContext
from controller.plan.identity.routing import Routing, revision_of
from controller.plan.intent import Intent


def weight_of(context: RolloutContext, intent: Intent) -> int:
    """The share that the declared template is meant to have."""
    if intent.rolls_back:
        return 0
    weight = intent.step.weight if intent.step else None
    if weight is None:
        weight = percent_for(intent.new, context.deployment.replicas) if intent.splits else 100
    # A canary's manual step outlasts a change of the policy to blue-green, and is then a preview.
    return 0 if context.deployment.policy.blue_green and weight < 100 else weight


def for_stable_service(context: RolloutContext, routing: Routing, intent: Intent) -> ReplicaSet | None:
    """It switches all requests at once, so it waits until the next revision has the pods for them."""
    deployment, selected = context.deployment, routing.selected_by(routing.stable_service)
    has_moved_on = weight_of(context, intent) == 100
    wanted = (context.current or selected) if has_moved_on else intent.stable
    wanted = wanted or context.stable or context.latest
    if intent.frozen:
        wanted = selected if selected and selected.size else _serving(context) or intent.fallback or wanted
    enough = deployment.min_available if wanted is intent.stable else deployment.replicas
    return _choose(wanted, selected or _serving(context), enough, context.stable)


def for_preview_service(
    context: RolloutContext, routing: Routing, intent: Intent, stable: ReplicaSet | None
) -> ReplicaSet | None:
    """It stays with new pods that fail, or a smoke test would pass on the stable ones."""
    current, selected = context.current, routing.selected_by(routing.preview_service)
    is_wanted = intent.new and not intent.rolls_back
    if current and current.size and is_wanted and (selected is current or current.available):
        return current
    return _choose(stable, selected, 1, None)


def for_route(context: RolloutContext, routing: Routing, intent: Intent, stable: ReplicaSet | None) -> Shares:
    """The next shares. `stable` is what the stable Service is to select, which blue-green follows."""
    shares, replicas = dict(routing.shares), context.deployment.replicas
    serving = [hash_ for hash_ in routing.revisions if routing.serves(hash_)]
    capacity = {
        hash_: percent_for(routing.revisions[hash_].available, replicas)
        for hash_ in serving
        if routing.may_gain(hash_)
    }
    if routing.blue_green:  # It switches in one go, and the goal says when.
        capacity |= {hash_: 100 for hash_ in capacity if not shares.get(hash_)}
    # The user's Service gives up all of its share at once, when every revision with pods can take a part.
    with_pods = [hash_ for hash_, rs in routing.revisions.items() if rs.available]
    if not shares.get(ALL_PODS) or all(hash_ in capacity for hash_ in with_pods):
        goal = _goal(context, routing, intent, stable, capacity)
        lost = [hash_ for hash_ in shares if hash_ not in serving]
        _move_toward(shares, goal, capacity, lost)
        # Never fail over to a new revision that is meant to be at weight 0.
        new = _hash(context.current) if context.baseline else ""
        heirs = [hash_ for hash_ in capacity if hash_ != new or shares.get(new) or goal.get(new)]
        _fail_over(shares, lost, heirs or (list(capacity) if shares.get(ALL_PODS) else []), capacity)
    shares = {hash_: share for hash_, share in shares.items() if share}
    # Those that may get a share wait at weight 0, as far as a rule has room.
    may_get = [_hash(intent.stable), _hash(context.current), *(with_pods if shares.get(ALL_PODS) else ())]
    waiting = [hash_ for hash_ in dict.fromkeys(may_get) if hash_ in serving and hash_ not in shares]
    room = (routing.backends.room if routing.backends else 0) - len(shares.keys() - {ALL_PODS})
    return dict.fromkeys(waiting[: max(0, room)], 0) | shares


def _goal(
    context: RolloutContext, routing: Routing, intent: Intent, stable: ReplicaSet | None, capacity: Shares
) -> Shares:
    """The stable revision comes first, and stands in for new pods that are missing."""
    if intent.frozen or routing.blue_green:
        if routing.shares.get(ALL_PODS):
            return {_hash(stable): 100}
        serving = sum(rs.available for hash_, rs in routing.revisions.items() if routing.shares.get(hash_))
        may_switch = stable and stable.available >= min(context.deployment.min_available, serving)
        return {_hash(stable): 100} if routing.blue_green and may_switch else routing.shares
    # Give the old share to one revision, even with no steps. Two older ones, each rounded up to whole
    # pods, may leave no room for a first new pod.
    old = _hash(intent.stable if intent.splits else stable)
    new, weight = _hash(context.current), weight_of(context, intent)
    if intent.stable_stuck and weight:
        weight = max(weight, 100 - capacity.get(old, 0))
    weight = min(weight, capacity.get(new, 0))
    return {old: 100 - weight, new: weight}


def _move_toward(shares: dict[str, int], goal: Shares, capacity: Shares, lost: list[str]) -> None:
    """With 10 replicas, 3 new pods take 30% of a goal of 50. The rest follows as more pods get ready."""
    for receiver, wanted in goal.items():
        for donor in sorted(shares, key=lambda hash_: (hash_ not in lost, hash_ in goal)):
            lacking = min(wanted, capacity.get(receiver, 0)) - shares.get(receiver, 0)
            _move(shares, donor, receiver, min(lacking, shares[donor] - goal.get(donor, 0)))


def _fail_over(shares: dict[str, int], lost: list[str], heirs: list[str], capacity: Shares) -> None:
    """A gateway answers 503 for a backend with no pod. Too few pods are better than that."""
    for donor in lost if heirs else ():
        for heir in heirs:
            _move(shares, donor, heir, min(shares[donor], capacity[heir] - shares.get(heir, 0)))
        _move(shares, donor, max(heirs, key=capacity.__getitem__), shares[donor])


def _move(shares: dict[str, int], donor: str, receiver: str, amount: int) -> None:
    if amount > 0:
        shares[donor] -= amount
        shares[receiver] = shares.get(receiver, 0) + amount


def _choose(
    wanted: ReplicaSet | None, selected: ReplicaSet | None, enough: int, fallback: ReplicaSet | None
) -> ReplicaSet | None:
    """`wanted`, once it has `enough` pods or as many as `selected`. Until then, one that has a pod."""
    if wanted and wanted.available >= max(1, min(enough, selected.available if selected else 0)):
        return wanted
    serving = (rs for rs in (selected, fallback) if rs and rs.available)
    return next(serving, selected if selected and selected.size else wanted)


def _serving(context: RolloutContext) -> ReplicaSet | None:
    with_pods = (rs for rs in context.active if revision_of(rs))
    return max(with_pods, key=lambda rs: (rs is context.stable, rs.available), default=None)


def _hash(rs: ReplicaSet | None) -> str:
    return (rs and revision_of(rs)) or ""
