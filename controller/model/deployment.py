"""A typed view of a Deployment of either kind."""

from dataclasses import dataclass
from typing import NamedTuple

import msgspec

from controller.model import names
from controller.model.config_policy import is_secret
from controller.model.config_template import Effective
from controller.model.meta import LARGEST_INT32, Metadata, find_condition, whole_number
from controller.model.nesting import decoder
from controller.model.policy import NO_POLICY, Policy
from controller.model.resources import NATIVE, Json, Resource, without_nulls
from controller.model.selector import Selector
from controller.model.sharing import share_strings
from controller.model.steps import Split, Step
from controller.model.template import Template


class Key(NamedTuple):
    resource: Resource
    namespace: str
    name: str

    def __str__(self) -> str:
        return f"{self.namespace}/{'deploy' if self.resource == NATIVE else 'rwd'}/{self.name}"


class _RollingUpdate(msgspec.Struct, rename="camel"):
    max_surge: int | str = "25%"
    max_unavailable: int | str = "25%"


class _Strategy(msgspec.Struct, rename="camel"):
    type: str = "RollingUpdate"
    rolling_update: _RollingUpdate | None = None


class _DeploymentSpec(msgspec.Struct, rename="camel"):
    """The custom kind stores null for a field that has no default."""

    selector: Json
    template: msgspec.Raw
    replicas: int = 1
    strategy: _Strategy = msgspec.field(default_factory=_Strategy)
    min_ready_seconds: int | None = None
    paused: bool | None = None
    revision_history_limit: int = 10
    progress_deadline_seconds: int = 600
    rollout: Json | None = None


class _DeploymentBody(msgspec.Struct):
    metadata: Metadata
    spec: _DeploymentSpec
    status: Json = {}


_decode = decoder(_DeploymentBody)


@dataclass(slots=True, eq=False)
class Deployment:
    """One version of a Deployment. The properties hide where the two kinds differ."""

    resource: Resource
    metadata: Metadata
    replicas: int
    selector: Selector
    template: Template  # as declared; in a RolloutContext, the effective one
    recreates: bool
    max_surge: int
    max_unavailable: int
    min_ready_seconds: int
    paused: bool
    history_limit: int
    deadline: int | None
    policy: Policy  # its own; in a RolloutContext, the one in force
    status: Json  # as stored, since a guard must repeat it exactly
    json_length: int
    effective: Effective | None = None  # set in a RolloutContext, if configuration is tracked

    @staticmethod
    def decode(resource: Resource, raw: bytes | msgspec.Raw) -> "Deployment":
        wire = _decode(raw)
        spec = wire.spec
        if all(wire.status.get(count, 0) == spec.replicas for count in ("replicas", "updatedReplicas")):
            wire.metadata.share()
            for condition in wire.status.get("conditions") or ():
                share_strings(condition)
        recreates = spec.strategy.type == "Recreate"
        limits = spec.strategy.rolling_update or _RollingUpdate()
        surge, unavailable = (
            (0, 0) if recreates else _resolve_limits(spec.replicas, limits.max_surge, limits.max_unavailable)
        )
        deadline = spec.progress_deadline_seconds
        return Deployment(
            resource=resource,
            metadata=wire.metadata,
            replicas=spec.replicas,
            selector=msgspec.convert(without_nulls(spec.selector), Selector),
            template=Template.of(bytes(spec.template)),
            recreates=recreates,
            max_surge=surge,
            max_unavailable=unavailable,
            min_ready_seconds=spec.min_ready_seconds or 0,
            paused=bool(spec.paused),
            history_limit=spec.revision_history_limit,
            deadline=None if deadline == LARGEST_INT32 else deadline,
            policy=Policy.read(spec.rollout, wire.metadata.annotations, recreates=recreates),
            status=wire.status,
            json_length=len(raw),
        )

    @property
    def name(self) -> str:
        return self.metadata.name

    @property
    def key(self) -> Key:
        return Key(self.resource, self.metadata.namespace, self.metadata.name)

    @property
    def declared(self) -> Template:
        return self.effective.declared if self.effective else self.template

    @property
    def base(self) -> Template:
        """The declared template, with no stamp of configuration."""
        return self.effective.base if self.effective else self.template

    @property
    def config_maps(self) -> dict[str, str]:
        """The digest of each ConfigMap that is part of the effective template."""
        entries = self.effective.entries if self.effective else {}
        return {name: entry.digest for name, entry in entries.items() if not is_secret(name)}

    @property
    def has_own_policy(self) -> bool:
        """Any field or annotation counts, even one that only states a default."""
        return self.policy is not NO_POLICY and self.policy.source is None

    @property
    def has_split_route(self) -> bool:
        """By our finalizer, which says that a route must be put back."""
        return names.TRAFFIC in self.metadata.finalizers

    @property
    def max_pods(self) -> int:
        """The most pods that all ReplicaSets together may ask for."""
        surge = self.replicas if self.policy.blue_green else self.max_surge
        return self.replicas + surge if self.replicas else 0

    @property
    def min_available(self) -> int:
        """The fewest available pods that a rollout may leave."""
        return self.replicas - self.max_unavailable

    def split(self, step: Step) -> Split:
        if self.policy.steers_requests and step.weight is not None and self.replicas:
            return (
                Split(self.replicas, self.replicas) if self.policy.blue_green else step.serving(self.replicas)
            )
        return step.split(self.replicas, can_surge=self.max_surge > 0)

    @property
    def collision_count(self) -> int:
        return int(self.status.get("collisionCount") or 0)

    @property
    def observed(self) -> bool:
        return int(self.status.get("observedGeneration") or 0) >= self.metadata.generation

    @property
    def revision(self) -> int:
        """The last revision issued, which outlives the ReplicaSets."""
        stored = self.status.get("revision") or self.metadata.annotations.get(names.REVISION)
        return whole_number(stored) or 0

    @property
    def template_is_validated(self) -> bool:
        """Whether the server checked the template, and filled in its defaults, when storing it."""
        return self.resource == NATIVE

    @property
    def has_extended_status(self) -> bool:
        """Whether status holds `selector`, `revision`, `rollout`, and the conditions that kstatus reads."""
        return self.resource != NATIVE

    @property
    def owner_reference(self) -> Json:
        return {
            "apiVersion": self.resource.api_version,
            "kind": self.resource.kind,
            "name": self.name,
            "uid": self.metadata.uid,
            "controller": True,
            "blockOwnerDeletion": True,
        }

    def declares_the_same(self, other: "Deployment") -> bool:
        """Whether two versions differ in no more than what the controller reports."""
        # On the custom kind, a change of annotations leaves the generation as it was.
        reported = {names.REVISION: "", names.RELEASE: ""}
        return (
            (self.metadata.uid, self.metadata.generation) == (other.metadata.uid, other.metadata.generation)
            and self.metadata.annotations | reported == other.metadata.annotations | reported
            and self.metadata.labels == other.metadata.labels  # They choose its RolloutPolicy.
            # After a restore, a generation is used again.
            and self.replicas == other.replicas
            and (self.template is other.template or self.template.digest == other.template.digest)
        )

    def condition(self, type_: str) -> Json | None:
        return find_condition(self.status.get("conditions"), type_)

    def reason_of(self, type_: str) -> str | None:
        return (self.condition(type_) or {}).get("reason")


def _resolve_limits(replicas: int, max_surge: int | str, max_unavailable: int | str) -> tuple[int, int]:
    """Surge rounds up and unavailability down: 25% and 25% of 10 are 3 and 2."""
    surge = _resolve_amount(max_surge, replicas, round_up=True)
    unavailable = _resolve_amount(max_unavailable, replicas, round_up=False)
    if not surge and not unavailable:
        unavailable = 1  # With both at zero, no pod could ever be replaced.
    return surge, min(unavailable, replicas)


def _resolve_amount(amount: int | str, total: int, *, round_up: bool) -> int:
    if isinstance(amount, int):
        return amount
    # The server takes any number of digits, and Python does not.
    percent = int(amount.removesuffix("%").lstrip("0")[:20] or 0)
    return (percent * total + (99 if round_up else 0)) // 100
