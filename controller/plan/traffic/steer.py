"""The order of the writes that steer requests. Each is stored before the write that would need it undone."""

from controller.model import names
from controller.model.actions import Action, Proposals, ReadNetwork, Reason
from controller.model.network import Network
from controller.model.writes import Patch
from controller.plan.identity.context import RolloutContext
from controller.plan.identity.patches import actions_for, patch_of
from controller.plan.identity.routing import Routing
from controller.plan.intent import TrafficIntent
from controller.plan.traffic import routes, services


def read_if_needed(context: RolloutContext) -> Proposals:
    deployment, network, reported = context.deployment, context.answers.network, context.stored.on_deployment
    recorded = reported.traffic.settings if reported and reported.traffic else None
    is_outdated = deployment.policy.traffic and network == Network()  # The policy changed after the read.
    if (context.has_traffic and network is None) or is_outdated:
        yield ReadNetwork(deployment.policy.traffic)
    elif recorded and network == Network() and deployment.has_split_route:
        # The policy and the stable Service are gone, so only the status still names the route.
        yield ReadNetwork(recorded)


def steer(context: RolloutContext, traffic: TrafficIntent) -> Proposals:
    network, routing = context.answers.network, context.routing
    if routing is None:
        if network and not network.obstacle:  # Nothing is left to undo.
            yield _set_finalizer(context, wanted=False)
            yield _mark(context, wanted=False)
        return
    yield routes.give_up_fields(routing)  # First, since a deploy tool may be about to apply the route.
    if not (routing.keeps_services or routing.stable_service):  # With no record, no wait could end.
        yield from services.keep_up(context, routing, traffic)
        yield from _put_back_at_once(context, routing)
        return
    if routing.keeps_services and (marks := _mark(context, wanted=True)):
        yield marks
        if not any(names.TRAFFIC in rs.metadata.labels for rs in context.owned):
            return
    yield services.note(routing, traffic)
    yield from services.keep_up(context, routing, traffic)
    if traffic.writes_route:
        yield from _steer_route(context, routing, traffic)
    yield services.delete_unused(routing, traffic)
    if not (traffic.revisions or routing.revision_services or _is_in_a_route(routing)):
        yield _set_finalizer(context, wanted=False)
        yield services.give_up(routing)


def leave(context: RolloutContext) -> Proposals:
    """The Deployment is being deleted, and its Services with it. So the route is put back at once."""
    if not context.deployment.has_split_route:
        return
    yield from read_if_needed(context)
    network, routing = context.answers.network, context.routing
    if network and network.obstacle:
        yield network.obstacle
    else:
        yield from _put_back_at_once(context, routing)


def _put_back_at_once(context: RolloutContext, routing: Routing | None) -> Proposals:
    if routing:
        yield routes.for_header(context, routing, wanted=False)
        yield routes.split(routing, None)
        yield routes.give_up_fields(routing)
    if not (routing and _is_in_a_route(routing)):
        yield _set_finalizer(context, wanted=False)


def _steer_route(context: RolloutContext, routing: Routing, traffic: TrafficIntent) -> Proposals:
    if traffic.revisions:
        yield _set_finalizer(context, wanted=True)
        if not routing.is_split and not context.deployment.has_split_route:
            return
        yield services.for_revisions(context, routing, traffic)
    yield routes.split(routing, traffic.shares)
    # The gateway must know the preview's endpoints before a route names it.
    is_known = routing.network.header_route is not None or routing.has_lasted(routing.preview_fact)
    yield routes.for_header(context, routing, wanted=traffic.marks_requests and is_known)


def _is_in_a_route(routing: Routing) -> bool:
    return routing.is_split or routing.network.header_route is not None


def _set_finalizer(context: RolloutContext, *, wanted: bool) -> list[Action]:
    deployment = context.deployment
    before = list(deployment.metadata.finalizers)
    if (names.TRAFFIC in before) == wanted:
        return []
    after = [*before, names.TRAFFIC] if wanted else [each for each in before if each != names.TRAFFIC]
    patch = Patch(deployment.resource, deployment.metadata)
    patch.change(("metadata", "finalizers"), before or None, after or None)
    return [Action(Reason.FINALIZER, patch, f"{'add' if wanted else 'remove'} the finalizer {names.TRAFFIC}")]


def _mark(context: RolloutContext, *, wanted: bool) -> list[Action]:
    """A label on a ReplicaSet outlasts `kubectl replace`, which may take the policy and all else at once."""
    actions = []
    for rs in context.owned:
        if not wanted or rs.size or rs is context.latest:
            patch = patch_of(rs)
            patch.label({names.TRAFFIC: "true" if wanted else None})
            summary = f"note on ReplicaSet {rs.name} that it has {'' if wanted else 'no '}Services"
            actions += actions_for(rs, patch, Reason.NOTE, summary)
    return actions
