"""Where requests go now, and where a gateway that lags may still send them. See docs/internals/traffic.md.

Every wait is for a *fact*, such as "this revision takes 10%". The record notes when the gateway had
accepted each, and forgets it when it stops being true. A fact can be relied on once it has lasted `drain`.
"""

from collections.abc import Iterator, Sequence

from controller.model import names
from controller.model.backends import ALL_PODS, Backends, Shares
from controller.model.deployment import Deployment
from controller.model.network import Network, Route, Service, TrafficRecord
from controller.model.replica_set import ReplicaSet
from controller.model.timestamp import Timestamp
from controller.model.traffic import HASH, Traffic, pods_for
from hashing import HASH_LABEL

PINNED = "no request goes to all pods"


def is_in_use(deployment: Deployment, owned: Sequence[ReplicaSet]) -> bool:
    """Whether there may be Services or a route to look after, even if the policy no longer says so."""
    return deployment.has_split_route or any(names.TRAFFIC in rs.metadata.labels for rs in owned)


def revision_of(rs: ReplicaSet) -> str | None:
    """The hash by which a Service can select its pods alone. A ReplicaSet made by hand has none."""
    hash_ = rs.selector.match_labels.get(HASH_LABEL, "")
    return hash_ if HASH.fullmatch(hash_) else None


class Routing:
    def __init__(
        self, deployment: Deployment, owned: Sequence[ReplicaSet], network: Network, now: float
    ) -> None:
        assert network.settings
        self.network, self.settings, self._now = network, network.settings, now
        self._owned, self._replicas = owned, deployment.replicas
        self.record = network.record or TrafficRecord(self.settings)
        by_size = sorted(owned, key=lambda rs: rs.size)
        self.revisions = {hash_: rs for rs in by_size if (hash_ := revision_of(rs))}
        self.stable_service = network.generated.get(self.settings.stable_service)
        self.preview_service = network.generated.get(self.settings.preview_service)
        self.revision_services = {
            hash_: service
            for name, service in network.generated.items()
            if (hash_ := self.settings.revision_of(name))
        }

        # A policy that cannot be read changes nothing. One that names others first has these undone.
        policy = deployment.policy
        self.wanted: Traffic | None = self.settings if policy.problem else policy.traffic
        same = self.wanted if self.wanted and self.wanted.service == self.settings.service else None
        self.keeps_services = same is not None
        self.keeps_route = bool(same and same.route and same.route_title == self.settings.route_title)
        self.blue_green = bool(policy.blue_green) if same and not policy.problem else self.record.blue_green

        # Another Deployment may name the same route. A split belongs to the one that has the Services.
        self.owns_services = bool(network.generated) or deployment.has_split_route
        self.backends = Backends(network.route, self.settings) if network.route else None
        self._by_rule = list(self.backends.shares.values()) if self.backends else []
        self.is_split = bool(self.owns_services and self.backends and self.backends.are_split)
        self.shares: Shares = max(self._by_rule, key=len, default={})  # A new rule is not split yet.
        self._facts = set(self._find_facts())
        self._since = {fact: time for fact, time in self.record.since.items() if fact in self._facts}

    def selected_by(self, service: Service | None) -> ReplicaSet | None:
        return self.revisions.get(service.revision or "") if service else None

    def serves(self, hash_: str) -> bool:
        """The revision's own Service has a ready endpoint."""
        rs = self.revisions.get(hash_)
        return bool(
            rs and rs.available and self.network.ready_pods.get(self.settings.revision_service(hash_))
        )

    def may_gain(self, hash_: str) -> bool:
        """A gateway may learn of endpoints later than of a route, so a backend first waits at weight 0."""
        return self.serves(hash_) and bool(self.shares.get(hash_) or self.has_lasted(_ready_fact(hash_)))

    def load(self, hash_: str) -> int:
        """The largest share of requests that is sent to the revision. Any Service needs one pod."""
        loads = [shares.get(hash_, 0) for shares in self._by_rule]
        if self.stable_service and self.stable_service.revision == hash_:
            loads.append(100 if self.blue_green else 1)
        if self.preview_service and self.preview_service.revision == hash_:
            loads.append(1)
        return max(loads, default=0)

    def pods_in_use(self, rs: ReplicaSet) -> int:
        """No write may take a ReplicaSet below this. Until a lower share has drained, it keeps all.

        A pod that is not ready answers no request, and a fix may need its room.
        """
        hash_ = revision_of(rs)
        if not hash_ or not (self.stable_service or self.preview_service or self.is_split):
            return 0
        share = self.load(hash_) if self.has_lasted(self.load_fact(hash_)) else 100
        return min(pods_for(share, self._replicas), rs.status.ready_replicas)

    # Facts

    def load_fact(self, hash_: str) -> str:
        routed = sorted({shares.get(hash_, 0) for shares in self._by_rule} - {0})
        services = (self.stable_service, self.preview_service)
        selecting = [each.metadata.name for each in services if each and each.revision == hash_]
        return f"{hash_} takes {', '.join([*(f'{share}%' for share in routed), *selecting]) or 'nothing'}"

    @property
    def preview_fact(self) -> str:
        return f"{self.preview_service and self.preview_service.revision} is previewed"

    @property
    def pods_fact(self) -> str:
        return f"only {', '.join(rs.hash_label or rs.name for rs in self._owned if not rs.drained)} has pods"

    @property
    def header_fact(self) -> str:
        route = self.network.header_route
        return f"the route for the header is at generation {route and route.metadata.generation}"

    def is_unused(self, hash_: str) -> bool:
        return self.has_lasted(_unrouted_fact(hash_))

    def has_begun(self, fact: str) -> bool:
        return fact in self._since

    def has_lasted(self, fact: str) -> bool:
        return fact in self._since and self._now >= self._since[fact] + self.settings.drain_seconds

    @property
    def next_drained_at(self) -> float | None:
        ends = (time + self.settings.drain_seconds for time in self._since.values())
        return min((end for end in ends if end > self._now), default=None)

    def facts_to_record(self, *, goes_back: bool) -> dict[str, Timestamp]:
        """A fact begins only when the gateway has accepted all that we wrote.

        A backend that is missing may be anyone's, so it holds up neither a rollback nor the end of a split.
        """
        is_ours = self.is_split or bool(self.revision_services)
        is_undoing = goes_back or not self.keeps_route
        awaited = (route for route in self.unaccepted if not (is_undoing and route.is_served))
        if self.lagging_service or any(is_ours or route is not self.network.route for route in awaited):
            return self._since
        return dict.fromkeys(self._facts, Timestamp(self._now)) | self._since

    @property
    def unaccepted(self) -> list[Route]:
        matters = self.keeps_route or self.is_split or self.revision_services
        routes = (self.network.route, self.network.header_route) if matters else ()
        return [route for route in routes if route and not route.is_accepted]

    @property
    def lagging_service(self) -> str | None:
        """One whose endpoints are still those of the revision that it selected before."""
        for service in filter(None, (self.stable_service, self.preview_service)):
            if (rs := self.selected_by(service)) and self._has_other_pods(service.metadata.name, rs):
                return service.metadata.name
        return None

    def _has_other_pods(self, service: str, rs: ReplicaSet) -> bool:
        others = tuple({each.pod_prefix for each in self._owned} - {rs.pod_prefix})
        return any(pod.startswith(others) for pod in self.network.ready_pods.get(service, ()))

    def _find_facts(self) -> Iterator[str]:
        for hash_, rs in self.revisions.items():
            if rs.size:
                yield self.load_fact(hash_)
            # A gateway still knows the endpoints after someone has reset the route.
            if self.serves(hash_) and (hash_ in self.shares or _ready_fact(hash_) in self.record.since):
                yield _ready_fact(hash_)
        for hash_ in self.revision_services:
            if not any(hash_ in shares for shares in self._by_rule):
                yield _unrouted_fact(hash_)
        if self.preview_service:
            yield self.preview_fact
        if self.network.header_route:
            yield self.header_fact
        if self.is_split and not any(shares.get(ALL_PODS) for shares in self._by_rule):
            yield PINNED
        with_pods, own = [rs for rs in self._owned if not rs.drained], self.settings.service
        has_one_revision = len(with_pods) == 1 and not self._has_other_pods(own, with_pods[0])
        if self.is_split and has_one_revision and self.network.ready_pods.get(own):
            yield self.pods_fact


def _ready_fact(hash_: str) -> str:
    return f"{hash_} is ready"


def _unrouted_fact(hash_: str) -> str:
    return f"{hash_} is not in the route"
