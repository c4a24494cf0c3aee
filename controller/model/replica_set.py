"""A typed view of a ReplicaSet."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache

import msgspec

from controller.model import names
from controller.model.managed_fields import ownerships
from controller.model.meta import Metadata, find_condition, whole_number
from controller.model.nesting import decoder
from controller.model.pod import Cause, Pod
from controller.model.resources import REPLICA_SETS, Json, Resource
from controller.model.selector import Selector
from controller.model.sharing import MAX_RECENT, shared_string
from controller.model.template import Template
from hashing import HASH_LABEL


class ReplicaSetStatus(msgspec.Struct, rename="camel", frozen=True, gc=False):
    observed_generation: int = 0
    replicas: int = 0
    ready_replicas: int = 0
    available_replicas: int = 0
    terminating_replicas: int | None = None
    conditions: list[Json] | None = None


class _ReplicaSetSpec(msgspec.Struct, rename="camel"):
    selector: msgspec.Raw
    template: msgspec.Raw
    replicas: int = 1
    min_ready_seconds: int = 0


class _ReplicaSetBody(msgspec.Struct):
    metadata: Metadata
    spec: _ReplicaSetSpec
    status: ReplicaSetStatus = msgspec.field(default_factory=ReplicaSetStatus)


_decode = decoder(_ReplicaSetBody)
_decode_selector = msgspec.json.Decoder(Selector).decode


@lru_cache(MAX_RECENT)
def _shared_status(status: ReplicaSetStatus) -> ReplicaSetStatus:
    return status


@dataclass(slots=True, eq=False)
class ReplicaSet:
    """One version of a ReplicaSet. Views are never changed, and compare by identity."""

    metadata: Metadata
    size: int
    min_ready_seconds: int
    selector_text: bytes  # It is seldom read, and half the size in this form.
    template: Template
    status: ReplicaSetStatus
    json_length: int
    # These are read many times in each plan, so they are parsed once.
    revision: int | None = field(init=False)
    issued_revision: int = field(init=False)  # our copy of the revision, or 0
    claimed_revision: int = field(init=False)  # the higher of the two, since the annotation may be damaged
    stable_mark: int = field(init=False)
    hash_label: str | None = field(init=False)
    _own_annotations: frozenset[str] | None = field(default=None, init=False)

    def __post_init__(self) -> None:
        self.revision = whole_number(self.metadata.annotations.get(names.REVISION)) or None
        self.issued_revision = self.counter(names.ISSUED_REVISION)
        self.claimed_revision = max(self.revision or 0, self.issued_revision)
        self.stable_mark = self.counter(names.STABLE)
        selected = self.selector.match_labels.get(HASH_LABEL)
        self.hash_label = shared_string(selected) if selected else self.metadata.labels.get(HASH_LABEL)

    @staticmethod
    def decode(raw: bytes | msgspec.Raw) -> "ReplicaSet":
        wire = _decode(raw)
        spec, status = wire.spec, wire.status
        if spec.replicas == status.replicas == status.available_replicas and status.conditions is None:
            wire.metadata.share()
            status = _shared_status(status)
        template = Template.of(bytes(spec.template))
        return ReplicaSet(
            wire.metadata,
            spec.replicas,
            spec.min_ready_seconds,
            bytes(spec.selector),
            template,
            status,
            len(raw),
        )

    @property
    def resource(self) -> Resource:
        return REPLICA_SETS

    @property
    def name(self) -> str:
        return self.metadata.name

    @property
    def selector(self) -> Selector:
        return _decode_selector(self.selector_text)

    @property
    def pod_prefix(self) -> str:
        """What the names of its pods begin with. The server cuts it at 58 characters."""
        return f"{self.name}-"[:58]

    @property
    def age_order(self) -> tuple[str, str]:
        return self.metadata.creation_timestamp or "", self.metadata.name

    @property
    def made_for(self) -> str | None:
        """The digest of the declared template that we last took it for."""
        return self.metadata.labels.get(names.TEMPLATE_DIGEST)

    @property
    def first_seen(self) -> str | None:
        return self.metadata.labels.get(names.FIRST_SEEN)

    def counter(self, label: str) -> int:
        return whole_number(self.metadata.labels.get(label)) or 0

    @property
    def sized_for(self) -> int | None:
        """The Deployment's replica count when this was last sized."""
        return whole_number(self.metadata.annotations.get(names.DESIRED_REPLICAS))

    @property
    def available(self) -> int:
        """Available pods, not counting those that a shrink has already given up."""
        return min(self.status.available_replicas, self.size)

    @property
    def observed(self) -> bool:
        return self.status.observed_generation >= self.metadata.generation

    @property
    def drained(self) -> bool:
        """No pod is wanted, and none is left but terminating ones."""
        # One that was created empty and never resized has no pods, even before its status says so.
        return not self.size and not self.status.replicas and (self.observed or self.metadata.generation == 1)

    @property
    def failure(self) -> Cause | None:
        """Why it cannot create or delete pods, in the server's words."""
        failure = find_condition(self.status.conditions, "ReplicaFailure") or {}
        cause = Cause(failure.get("reason") or "Failed", failure.get("message") or self.name)
        return cause if failure.get("status") == "True" else None

    def own_pods(self, pods: Iterable[Pod] | None) -> list[Pod]:
        return [pod for pod in pods or () if (pod.metadata.controller or {}).get("uid") == self.metadata.uid]

    @property
    def own_annotations(self) -> frozenset[str]:
        """The annotations that we wrote and that no other manager owns."""
        if self._own_annotations is None:
            owners = ownerships(self.metadata)
            ours = {key for o in owners if o.manager == names.MANAGER for key in o.annotations}
            theirs = {key for o in owners if o.manager != names.MANAGER for key in o.annotations}
            self._own_annotations = frozenset((ours - theirs) & self.metadata.annotations.keys())
        return self._own_annotations
