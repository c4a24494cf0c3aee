"""A typed view of a RolloutPolicy. See docs/guides/policies.md."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

import msgspec

from controller.model.actions import Obstacle
from controller.model.meta import Metadata
from controller.model.nesting import decoder
from controller.model.policy import Policy
from controller.model.resources import Json, without_nulls
from controller.model.selector import Selector

EVERYTHING = Selector()


class _Body(msgspec.Struct):
    metadata: Metadata
    spec: msgspec.Raw = msgspec.Raw(b"{}")


_decode = decoder(_Body)
_decode_spec = decoder(Json)


@dataclass(frozen=True, slots=True, eq=False)
class RolloutPolicy:
    metadata: Metadata
    selector: Selector
    policy: Policy

    @staticmethod
    def decode(raw: bytes | msgspec.Raw) -> "RolloutPolicy":
        """A bad spec gives a policy with a problem. Skipping it would leave its Deployments ungated."""
        wire = _decode(raw)
        return RolloutPolicy(wire.metadata, *_read_spec(wire.metadata.name, bytes(wire.spec)))

    def selects(self, labels: Mapping[str, str]) -> bool:
        return self.selector == EVERYTHING or self.selector.matches(labels)


class Policies(NamedTuple):
    """What is known of one namespace's RolloutPolicies."""

    found: Sequence[RolloutPolicy] = ()
    obstacle: Obstacle | None = None  # why they cannot be read
    is_current: bool = True  # False while their watch is broken, or behind an earlier leader's


NO_POLICIES = Policies()


@lru_cache(maxsize=256)  # They are listed again before each release.
def _read_spec(name: str, text: bytes) -> tuple[Selector, Policy]:
    # What cannot be read of a selector is left out. It then selects at least what its author meant.
    selector, problem = EVERYTHING, None
    try:
        fields = _decode_spec(text)
        given = msgspec.convert(without_nulls(fields.pop("selector", None)), Json)
        selector = msgspec.convert(given, Selector)
        for unknown in sorted(given.keys() - Selector.__struct_encode_fields__):
            problem = f"spec.selector.{unknown} is unknown; expected matchLabels or matchExpressions"
        policy = Policy.read(fields, {}, recreates=False)
        problem = problem or (policy.problem and policy.problem.replace("spec.rollout.", "spec."))
    except (msgspec.DecodeError, RecursionError):
        problem = "spec.selector is malformed; expected matchLabels or matchExpressions, or {} for all"
    if problem:
        policy = Policy(problem=f"RolloutPolicy {name}: {problem}")
    return selector, replace(policy, source=name)
