"""The forms that a policy's value may take, in a field or as the text of an annotation."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Annotated, Any, TypeVar

import msgspec
import yaml

from controller.model.duration import parse_duration
from controller.model.gates import MAX_GATES, Name
from controller.model.meta import LARGEST_INT32
from controller.model.steps import Step

_Node = TypeVar("_Node", Step, str)

MAX_STEPS = 100
_StepGates = Annotated[tuple[Name, ...], msgspec.Meta(max_length=MAX_GATES)] | None
_LONGEST_ANNOTATION = 8192
_SPARE_SPACE = re.compile(r"(?<![0-9]) | (?![0-9])")
# libyaml refuses a directive that it does not know, and the text is put in lower case.
_DIRECTIVE = re.compile(r"^%(yaml|tag) ", re.MULTILINE)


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


# For each field, its reader, which raises ValueError, and the form that it expects.
FORMS: dict[str, tuple[Callable[[object], object], str]] = {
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
