"""What an intent means for requests, and what requests mean for the intent. See docs/internals/traffic.md."""

from dataclasses import replace

from msgspec import structs

from controller.model.actions import Obstacle, Severity
from controller.model.backends import ALL_PODS, Shares
from controller.model.network import TrafficRecord
from controller.model.timestamp import Timestamp
from controller.model.traffic import TrafficStatus, Weight
from controller.plan.identity.context import RolloutContext
from controller.plan.identity.routing import PINNED, Routing, revision_of
from controller.plan.intent import Intent, TrafficIntent
from controller.plan.policy import traffic_problems, weights

# Seconds between two reads, since Services and routes are not watched.
_SOON, _IN_A_RELEASE, _AT_REST = 0.25, 2.0, 60.0


def with_traffic(context: RolloutContext, intent: Intent) -> Intent:
    routing, network = context.routing, context.answers.network
    if not context.has_traffic or (network and not network.settings and not network.obstacle):
        return intent
    # The ReplicaSets that have pods or are about to. With only one, there is nothing to keep apart.
    involved = {rs for rs in context.owned if not rs.drained}
    if not intent.frozen:
        involved |= {
            *intent.sizes(context.current),
            *([intent.stable] if intent.stable and intent.step else ()),
        }
    awaits_its_replica_set = context.current is None and intent.new > 0 and not intent.frozen
    is_mixed = context.deployment.replicas > 0 and len(involved) + awaits_its_replica_set > 1
    is_mixed = is_mixed and bool(context.baseline or (routing and routing.is_split))
    if routing is None:
        held = _held(context, intent, network.obstacle, is_mixed) if network and network.obstacle else intent
        return replace(held, traffic=_as_recorded(context, is_known=network is None))

    splits = is_mixed and routing.keeps_route
    record = _next_record(context, routing, intent, splits)
    problem = next(traffic_problems.find(context, routing, intent, record), None)
    if obstacle := problem or next(traffic_problems.refusals(context, routing), None):
        intent = _held(context, intent, obstacle, is_mixed)
    # A route is first touched only while it works.
    is_ready = not problem and (record.resets > 0 or not routing.unaccepted)
    traffic = TrafficIntent(
        revisions=tuple(rs for rs in context.owned if splits and rs in involved and revision_of(rs)),
        writes_route=routing.owns_services and (routing.is_split or not splits or is_ready),
    )
    traffic = _with_targets(context, routing, intent, traffic)
    goes_on = is_mixed and not _goes_back(context, intent)
    holds_pods = goes_on and _new_pods_would_get_requests(context, routing)
    in_place = not obstacle and _is_in_place(context, routing, intent, traffic)
    awaited = _awaited(routing, traffic)
    traffic = replace(
        traffic,
        # Putting the route back ourselves is no reset.
        record=structs.replace(record, split=record.split and traffic.shares is not None),
        holds_pods=holds_pods,
        in_place=in_place,
        status=_status(routing, awaited, in_place=in_place and intent.splits),
        wake_at=_wake_at(context, routing, record, awaited is not None and not obstacle, is_mixed),
    )
    return replace(intent, traffic=traffic)


def _held(context: RolloutContext, intent: Intent, obstacle: Obstacle, is_mixed: bool) -> Intent:
    """A rollback goes on. So does a release while no pod serves, since it may be the fix."""
    if not (is_mixed and any(rs.available for rs in context.owned)):
        # Helm and Flux give up at a blocking one, and may be about to create what is missing.
        return replace(intent, obstacle=intent.obstacle or replace(obstacle, severity=Severity.PASSING))
    intent = replace(intent, obstacle=intent.obstacle or obstacle)
    return intent if _goes_back(context, intent) else replace(intent, frozen=True)


def _goes_back(context: RolloutContext, intent: Intent) -> bool:
    """The release was stopped, or the stable template is declared again."""
    return intent.rolls_back or context.baseline is None


def _as_recorded(context: RolloutContext, *, is_known: bool) -> TrafficIntent:
    """For the command line, and for a pass that could not read the network."""
    reported, stored = context.reported, context.stored.on_deployment
    status = stored.traffic if stored else None
    is_same_step = reported is not None and reported.steps_done == context.release.steps_done
    in_place = bool(is_known and is_same_step and status and status.in_place)
    return TrafficIntent(in_place=in_place, status=status and structs.replace(status, in_place=in_place))


def _next_record(context: RolloutContext, routing: Routing, intent: Intent, splits: bool) -> TrafficRecord:
    former, now = routing.record, Timestamp(context.now)
    # The finalizer is gone if the route was put back for a deletion.
    was_split = former.split and context.deployment.has_split_route
    was_reset = splits and was_split and not routing.is_split and routing.backends is not None
    return TrafficRecord(
        settings=routing.settings,
        blue_green=routing.blue_green,
        since=routing.facts_to_record(goes_back=_goes_back(context, intent)),
        unaccepted_since=former.unaccepted_since or now
        if routing.unaccepted or routing.lagging_service
        else None,
        split=splits and routing.is_split,
        resets=former.resets + was_reset if splits else 0,
        last_reset=now if was_reset else former.last_reset if splits else None,
    )


def _with_targets(
    context: RolloutContext, routing: Routing, intent: Intent, traffic: TrafficIntent
) -> TrafficIntent:
    stable = weights.for_stable_service(context, routing, intent)
    preview = weights.for_preview_service(context, routing, intent, stable)
    shares = None
    if traffic.revisions or not _may_put_route_back(routing):
        shares = weights.for_route(context, routing, intent, stable)
    is_previewing = bool(traffic.revisions) and preview is context.current and context.baseline is not None
    return replace(
        traffic,
        stable=stable,
        preview=preview,
        shares=shares if shares and shares.keys() != {ALL_PODS} else None,
        marks_requests=bool(routing.settings.header and is_previewing and not intent.rolls_back),
    )


def _may_put_route_back(routing: Routing) -> bool:
    """The user's Service selects every pod, so the gateway must have seen the last of the others go."""
    if (
        not routing.is_split
        or routing.shares.get(ALL_PODS)
        or not any(map(routing.serves, routing.revisions))
    ):
        return True
    if routing.keeps_route:
        return routing.has_lasted(routing.pods_fact)
    return bool(routing.network.ready_pods.get(routing.settings.service))


def _new_pods_would_get_requests(context: RolloutContext, routing: Routing) -> bool:
    if routing.wanted is None or not any(rs.available for rs in context.owned):
        return False
    is_being_replaced = routing.wanted != routing.settings
    return is_being_replaced or (routing.keeps_route and not routing.has_lasted(PINNED))


def _is_in_place(context: RolloutContext, routing: Routing, intent: Intent, traffic: TrafficIntent) -> bool:
    """The gateway has accepted the step's weight, and the preview has surely reached the new pods."""
    current, stable, weight = context.current, intent.stable, weights.weight_of(context, intent)
    if not routing.wanted:
        return True
    new, old = (rs and revision_of(rs) for rs in (current, stable))
    if not (stable and new and old) or routing.wanted != routing.settings:
        return False
    if intent.new:
        is_previewed = routing.selected_by(routing.preview_service) is current
        if not (
            is_previewed
            and routing.has_lasted(routing.preview_fact)
            and routing.has_begun(routing.load_fact(new))
        ):
            return False
    # New pods may have to stand in for stable ones. That must not hold up the release that mends them.
    lacks_pods = intent.stable_stuck or stable.available < stable.size
    is_selected = routing.selected_by(routing.stable_service) is (current if weight else stable)
    if routing.blue_green and not (is_selected or (lacks_pods and not weight)):
        return False
    if traffic.marks_requests and not routing.has_begun(routing.header_fact):
        return False
    if not traffic.revisions:
        return True
    share = routing.shares.get(new, 0)
    if lacks_pods or not routing.serves(old):
        return routing.has_begun(PINNED) and share >= weight
    return routing.has_begun(PINNED) and (share, routing.shares.get(old, 0)) == (weight, 100 - weight)


def _awaited(routing: Routing, traffic: TrafficIntent) -> str | None:
    """What the rest of the cluster has yet to do."""
    if routes := routing.unaccepted:
        return f"waiting for the gateway to accept {routes[0]}"
    if name := routing.lagging_service:
        return f"waiting for the endpoints of Service {name} to follow its selector"
    settings, ready = routing.settings, routing.network.ready_pods
    needed = [settings.revision_service(rs.hash_label or "") for rs in traffic.revisions if rs.available]
    if traffic.shares and not traffic.revisions:
        needed.append(settings.service)
    return next(
        (f"waiting for Service {name} to have a ready endpoint" for name in needed if not ready.get(name)),
        None,
    )


def _status(routing: Routing, awaited: str | None, *, in_place: bool) -> TrafficStatus:
    shares: Shares = {} if routing.shares.get(ALL_PODS) else routing.shares
    stable, preview = map(routing.selected_by, (routing.stable_service, routing.preview_service))
    if routing.blue_green and not routing.settings.route and stable:
        shares = {hash_: 100 * (rs is stable) for hash_, rs in routing.revisions.items() if rs.size}
    drains = f"waiting {routing.settings.drain} for requests to follow" if routing.next_drained_at else None
    return TrafficStatus(
        routing.settings.service,
        routing.settings.route_title,
        tuple(
            Weight(rs.name, shares[hash_])
            for hash_, rs in sorted(routing.revisions.items())
            if hash_ in shares
        ),
        preview.name if preview else None,
        in_place,
        awaited or drains,
        routing.blue_green,
    )


def _wake_at(
    context: RolloutContext, routing: Routing, record: TrafficRecord, is_waiting: bool, is_mixed: bool
) -> float:
    interval = _IN_A_RELEASE if is_mixed or is_waiting or routing.is_split else _AT_REST
    if is_waiting:  # A gateway mostly answers at once, so look often at first.
        changed = max(context.release.started or 0, record.unaccepted_since or 0, *record.since.values())
        interval = min(interval, max(_SOON, (context.now - changed) / 4))
    return min(context.now + interval, routing.next_drained_at or context.now + interval)
