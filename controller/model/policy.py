"""The rollout policy, from `spec.rollout` or from annotations. See docs/guides/canary.md."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Annotated, Any

import msgspec

from controller.model import names
from controller.model.config_policy import Config
from controller.model.gates import MAX_GATES, Gate, Name
from controller.model.policy_forms import FORMS
from controller.model.resources import Json, without_nulls
from controller.model.steps import Step
from controller.model.traffic import BlueGreen, Traffic

ANNOTATIONS = {
    "partition": names.PARTITION,
    "steps": names.STEPS,
    "autoRollback": names.AUTO_ROLLBACK,
    "failFast": names.FAIL_FAST,
    "rollbackWindow": names.ROLLBACK_WINDOW,
}
"""The annotation for each field of `spec.rollout` that has one."""

MAX_RECEIVERS = 10
_WITHOUT_ANNOTATION = ("gates", "notify", "traffic", "blueGreen", "config")
FIELDS = {*ANNOTATIONS, *_WITHOUT_ANNOTATION}
_Receivers = Annotated[tuple[Name, ...], msgspec.Meta(max_length=MAX_RECEIVERS)]


@dataclass(frozen=True, slots=True)
class Policy:
    partition: int | str | None = None
    steps: tuple[Step, ...] = ()  # under `blueGreen`, the two that it stands for
    auto_rollback: bool = False
    fail_fast: bool = False
    rollback_window: int = 0
    gates: tuple[Gate, ...] = ()
    notify: tuple[str, ...] = ()  # names of endpoints
    traffic: Traffic | None = None
    blue_green: BlueGreen | None = None
    config: Config | None = None
    problem: str | None = None  # why it cannot be followed; the other fields are then empty
    source: str | None = None  # the name of the RolloutPolicy; None for a Deployment's own

    @staticmethod
    def read(rollout: Json | None, annotations: Mapping[str, str], *, recreates: bool) -> "Policy":
        """Annotations count on the custom kind too, so that a change of `apiVersion` alone keeps them."""
        ours = {key: text for key, text in annotations.items() if key.lower().startswith(names.PREFIX)}
        if not ours and all(value is None for value in (rollout or {}).values()):
            return NO_POLICY
        try:
            return _combine(rollout or {}, ours, recreates)
        except _Malformed as error:
            return Policy(problem=str(error))

    @property
    def splits(self) -> bool:
        """Whether it may keep pods on the stable revision. One that cannot be read may."""
        return bool(self.steps or self.partition is not None or self.problem)

    @property
    def steers_requests(self) -> bool:
        """Whether a weight is a share of the requests, and not of the pods."""
        return bool(self.blue_green or (self.traffic and self.traffic.route))

    @property
    def why_not_annotations(self) -> str | None:
        """Why it cannot go with a Deployment to apps/v1, and what to do."""
        given = self.as_field()
        fields = " and ".join(f"spec.rollout.{name}" for name in _WITHOUT_ANNOTATION if name in given)
        if not fields:
            return None
        return (
            f"apps/v1 has no annotation for {fields}; first move all of spec.rollout to a RolloutPolicy "
            "that selects this Deployment"
        )

    def as_field(self) -> Json:
        """The value of `spec.rollout` that says the same."""
        # The share comes first, then the hold and the gates.
        steps = [dict(sorted(msgspec.to_builtins(step).items(), reverse=True)) for step in self.steps]
        fields = {
            "partition": self.partition,
            "steps": None if self.blue_green else steps or None,
            "autoRollback": self.auto_rollback or None,
            "failFast": self.fail_fast or None,
            "rollbackWindow": self.rollback_window or None,
            "gates": self.gates or None,
            "notify": self.notify or None,
            "traffic": self.traffic,
            "blueGreen": self.blue_green,
            "config": self.config,
        }
        given = {key: value for key, value in fields.items() if value is not None}
        return msgspec.json.decode(msgspec.json.encode(given), type=Json)  # with lists in place of tuples


NO_POLICY = Policy()


class _Malformed(ValueError):
    pass


def _combine(rollout: Json, annotations: dict[str, str], recreates: bool) -> Policy:
    known = list(ANNOTATIONS.values())
    for key in sorted(annotations.keys() - known):
        near = get_close_matches(key.lower(), known, n=1, cutoff=0.85) or known
        raise _Malformed(f"annotation {key} is unknown; expected {' or '.join(near)}")

    # A later CRD may have fields that this controller lacks. Ignoring one could skip a gate.
    for field in sorted(name for name in rollout.keys() - FIELDS if rollout[name] is not None):
        near = get_close_matches(field, FIELDS, n=1, cutoff=0.85)
        way_out = f"did you mean {near[0]}?" if near else "remove it, or upgrade rollwright"
        raise _Malformed(f"spec.rollout.{field} is unknown to this controller; {way_out}")

    values: dict[str, Any] = {}
    sources: dict[str, str] = {}
    for field, key in ANNOTATIONS.items():
        given = {f"spec.rollout.{field}": rollout.get(field), f"annotation {key}": annotations.get(key)}
        for source, raw in given.items():
            if raw is None:
                continue
            value = _read_field(field, source, raw)
            if values.setdefault(field, value) != value:
                raise _Malformed(f"{sources[field]} and {source} disagree; remove one")
            sources[field] = source

    policy = Policy(
        values.get("partition"),
        values.get("steps", ()),
        values.get("autoRollback", False),
        values.get("failFast", False),
        values.get("rollbackWindow", 0),
        _gates(rollout.get("gates")),
        _receivers(rollout.get("notify")),
        _convert(rollout.get("traffic"), Traffic | None, "spec.rollout.traffic"),
        _convert(rollout.get("blueGreen"), BlueGreen | None, "spec.rollout.blueGreen"),
        _convert(rollout.get("config"), Config | None, "spec.rollout.config"),
    )
    if policy.blue_green:
        policy, sources["steps"] = _with_blue_green(policy, policy.blue_green), "spec.rollout.blueGreen"
    _check_gates(policy)
    if policy.partition is not None and policy.steps:
        raise _Malformed(
            f"{sources['partition']} cannot be used together with {sources['steps']}; remove one"
        )
    if recreates and (policy.partition is not None or policy.steps):
        source = sources["steps" if policy.steps else "partition"]
        raise _Malformed(f"{source} needs the RollingUpdate strategy: Recreate never runs two templates")
    return policy


def _with_blue_green(policy: Policy, blue_green: BlueGreen) -> Policy:
    if policy.splits:
        raise _Malformed("spec.rollout.blueGreen takes the place of steps and a partition; remove one")
    if not policy.traffic:
        raise _Malformed("spec.rollout.blueGreen needs a Service to switch; add traffic: {service: NAME}")
    return replace(policy, steps=blue_green.steps([gate.name for gate in policy.gates]))


def _gates(raw: object) -> tuple[Gate, ...]:
    if not isinstance(raw := raw or [], list) or len(raw) > MAX_GATES:
        raise _Malformed(f"spec.rollout.gates is malformed; expected a list of at most {MAX_GATES} gates")
    return tuple(_convert(each, Gate, f"spec.rollout.gates[{index}]") for index, each in enumerate(raw))


def _receivers(raw: object) -> tuple[str, ...]:
    return tuple(dict.fromkeys(_convert(raw or (), _Receivers, "spec.rollout.notify")))


def _convert(raw: object, type_: Any, source: str) -> Any:
    try:
        return msgspec.convert(without_nulls(raw), type_)
    except msgspec.ValidationError as error:
        problem, _, path = str(error).partition(" - at `$")
        if "matching regex" in problem:
            problem = "expected a name of lower-case letters, digits and '-'"
        raise _Malformed(f"{source}{path.removesuffix('`')} is malformed: {problem[:300]}") from None


def _check_gates(policy: Policy) -> None:
    declared = [gate.name for gate in policy.gates]
    if declared and not policy.steps:
        raise _Malformed("spec.rollout.gates needs steps to judge; add one, such as {weight: 10, hold: 5m}")
    for name in sorted({name for name in declared if declared.count(name) > 1}):
        raise _Malformed(f"spec.rollout.gates has two gates named {name}; rename one")
    for gate in policy.gates:
        if "service" in gate.variables and not policy.traffic:
            raise _Malformed(f"gate {gate.name} uses $service; add traffic: {{service: NAME}}, or use $pods")
    for number, step in enumerate(policy.steps, 1):
        where = "spec.rollout.blueGreen" if policy.blue_green else f"step {number}"
        for name in sorted(set(step.gates or ()).difference(declared)):
            raise _Malformed(f"{where} names the gate {name}, which is not in spec.rollout.gates")


def _read_field(field: str, source: str, raw: object) -> object:
    read, form = FORMS[field]
    try:
        return read(raw)
    except ValueError:
        raise _Malformed(f"{source} is malformed; expected {form}") from None
