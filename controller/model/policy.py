"""The rollout policy, from `spec.rollout` or from annotations. See docs/guides/canary.md."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache
from typing import Annotated, Any, TypeVar

import msgspec
import yaml

from controller.model import names
from controller.model.duration import parse_duration
from controller.model.gates import MAX_GATES, Gate, Name
from controller.model.meta import LARGEST_INT32
from controller.model.resources import Json, without_nulls
from controller.model.steps import Step

ANNOTATIONS = {
    "partition": names.PARTITION,
    "steps": names.STEPS,
    "autoRollback": names.AUTO_ROLLBACK,
    "failFast": names.FAIL_FAST,
    "rollbackWindow": names.ROLLBACK_WINDOW,
}
"""The annotation for each field of `spec.rollout` that has one."""

_Node = TypeVar("_Node", Step, str)

MAX_STEPS = 100
MAX_RECEIVERS = 10
FIELDS = {*ANNOTATIONS, "gates", "notify"}
_Receivers = Annotated[tuple[Name, ...], msgspec.Meta(max_length=MAX_RECEIVERS)]
_StepGates = Annotated[tuple[Name, ...], msgspec.Meta(max_length=MAX_GATES)] | None
_LONGEST_ANNOTATION = 8192
_SPARE_SPACE = re.compile(r"(?<![0-9]) | (?![0-9])")
# libyaml refuses a directive that it does not know, and the text is put in lower case.
_DIRECTIVE = re.compile(r"^%(yaml|tag) ", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Policy:
    partition: int | str | None = None
    steps: tuple[Step, ...] = ()
    auto_rollback: bool = False
    fail_fast: bool = False
    rollback_window: int = 0
    gates: tuple[Gate, ...] = ()
    notify: tuple[str, ...] = ()  # names of endpoints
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
    def why_not_annotations(self) -> str | None:
        """Why it cannot go with a Deployment to apps/v1, and what to do."""
        fields = " and ".join(f"spec.rollout.{name}" for name in ("gates", "notify") if getattr(self, name))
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
            "steps": steps or None,
            "autoRollback": self.auto_rollback or None,
            "failFast": self.fail_fast or None,
            "rollbackWindow": self.rollback_window or None,
            "gates": self.gates or None,
            "notify": self.notify or None,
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
        raise _Malformed(
            f"spec.rollout.{field} is unknown to this controller; remove it, or upgrade rollwright"
        )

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
    )
    _check_gates(policy)
    if policy.partition is not None and policy.steps:
        raise _Malformed(
            f"{sources['partition']} cannot be used together with {sources['steps']}; remove one"
        )
    if recreates and (policy.partition is not None or policy.steps):
        source = sources["steps" if policy.steps else "partition"]
        raise _Malformed(f"{source} needs the RollingUpdate strategy: Recreate never runs two templates")
    return policy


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
    for number, step in enumerate(policy.steps, 1):
        for name in sorted(set(step.gates or ()).difference(declared)):
            raise _Malformed(f"step {number} names the gate {name}, which is not in spec.rollout.gates")


def _read_field(field: str, source: str, raw: object) -> object:
    read, form = _FORMS[field]
    try:
        return read(raw)
    except ValueError:
        raise _Malformed(f"{source} is malformed; expected {form}") from None


def _word(raw: object) -> str:
    if not isinstance(raw, str | int):
        raise ValueError
    # Spaces between digits stay, so that "1 0" is refused and not read as ten.
    return _SPARE_SPACE.sub("", " ".join(str(raw)[:_LONGEST_ANNOTATION].split())).lower()


def _partition(raw: object) -> int | str:
    match = re.fullmatch(r"([0-9]{1,10})(%?)", _word(raw))
    if not match or int(match[1]) > (100 if match[2] else LARGEST_INT32):
        raise ValueError
    return f"{int(match[1])}%" if match[2] else int(match[1])


def _count(raw: object) -> int:
    if isinstance(count := _partition(raw), str):
        raise ValueError
    return count


def _weight(raw: object) -> int:
    if (weight := _count(_word(raw).removesuffix("%"))) > 100:
        raise ValueError
    return weight


def _duration(raw: object) -> str:
    parse_duration(word := _word(raw))
    return word


def _flag(raw: object) -> bool:
    return bool(("false", "true").index(_word(raw)))


def _steps(raw: object) -> tuple[Step, ...]:
    if isinstance(raw, str):
        return _steps_from_text(raw)
    if not isinstance(raw, list) or len(raw) > MAX_STEPS:
        raise ValueError
    return tuple(map(_step, raw))


def _step(raw: object) -> Step:
    if not isinstance(raw, dict):
        raise ValueError
    given = {key: value for key, value in raw.items() if value not in (None, "null")}
    hold = _duration(given.pop("hold")) if "hold" in given else None
    gates = msgspec.convert(given.pop("gates", None), _StepGates)
    if given.keys() == {"weight"}:
        return Step(hold=hold, weight=_weight(given["weight"]), gates=gates)
    if given.keys() == {"partition"}:
        return Step(_partition(given["partition"]), hold, gates=gates)
    raise ValueError


@lru_cache(maxsize=256)  # Every version of a Deployment is decoded.
def _steps_from_text(text: str) -> tuple[Step, ...]:
    if len(text) > _LONGEST_ANNOTATION:
        raise ValueError
    text = _DIRECTIVE.sub(lambda match: match[0].upper(), text.lower().replace("\t", " "))
    try:
        return tuple(_StepsReader(text).steps())
    except yaml.YAMLError:
        raise ValueError from None


class _StepsReader:
    """Reads a list of flat mappings, and stops at the first thing that is no part of one."""

    def __init__(self, text: str) -> None:
        self._parser: Any = yaml.CBaseLoader(text)
        self._anchors: dict[str, Step | str] = {}

    def steps(self) -> Iterator[Step]:
        self._expect(yaml.StreamStartEvent, yaml.DocumentStartEvent, yaml.SequenceStartEvent)
        for _ in range(MAX_STEPS):
            if not self._parser.check_event(yaml.SequenceEndEvent):
                yield self._read(Step)
        self._expect(yaml.SequenceEndEvent, yaml.DocumentEndEvent, yaml.StreamEndEvent)

    def _read(self, wanted: type[_Node]) -> _Node:
        """Every scalar stays text."""
        event = self._parser.get_event()
        if isinstance(event, yaml.AliasEvent):
            node = self._anchors.get(event.anchor or "")
        elif isinstance(event, yaml.ScalarEvent if wanted is str else yaml.MappingStartEvent):
            node = event.value if isinstance(event, yaml.ScalarEvent) else _step(self._fields())
            if event.anchor:
                self._anchors[event.anchor] = node
        else:
            node = None
        if not isinstance(node, wanted):
            raise ValueError
        return node

    def _fields(self) -> dict[str, str]:
        """A repeated key is refused, since it means a missing `-` between two steps."""
        fields = {}
        while not self._parser.check_event(yaml.MappingEndEvent):
            if (key := self._read(str)) in fields:
                raise ValueError
            fields[key] = self._read(str)
        self._expect(yaml.MappingEndEvent)
        return fields

    def _expect(self, *kinds: type[yaml.Event]) -> None:
        if not all(isinstance(self._parser.get_event(), kind) for kind in kinds):
            raise ValueError


_FORMS: dict[str, tuple[Callable[[object], object], str]] = {
    "partition": (_partition, "a count such as 3, or a percentage from 0% to 100%"),
    "steps": (
        _steps,
        "a YAML or JSON list such as [{weight: 20, hold: 5m}, {weight: 50}], "
        "with a weight from 0 to 100 or a partition in each step",
    ),
    "autoRollback": (_flag, "true or false"),
    "failFast": (_flag, "true or false"),
    "rollbackWindow": (_count, "a number of revisions, such as 3"),
}
