"""Where each value is in the text of a document that is known to be valid."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import yaml

from controller.files.scalars import json_key
from controller.files.yaml_values import is_merge_key, parser_for, scalar_of
from controller.model.writes import Path

_JSON_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"|[{}\[\]]|[^\s,:{}\[\]]+')
_UP_TO_DASH = re.compile(r"(?:\s|[&!]\S*|#.*)*+")


class Slot(NamedTuple):
    """An entry of a mapping, from its key on; or an item of a list, from its dash on."""

    key: str | None  # None for an item, a `<<`, or a key that is an alias.
    start: int
    node: "Node"


@dataclass(slots=True)
class Node:
    kind: Literal["scalar", "alias", "mapping", "list"]
    start: int
    end: int
    slots: tuple[Slot, ...] = ()
    is_block: bool = False
    anchor: str | None = None
    quote: str = ""

    def offset_of(self, path: Path) -> int:
        """Where the field at this path is written, or else the nearest parent that is."""
        node, offset = self, self.start
        for step in path:
            if isinstance(step, str):
                slot = {slot.key: slot for slot in node.slots}.get(step)
            else:
                slot = node.slots[step] if step < len(node.slots) else None
            if slot is None:
                break
            node, offset = slot.node, slot.start
        return offset


def yaml_layout(text: str) -> Node:
    parser = parser_for(text)
    return _yaml_node(parser.get_event(), parser, text)


def _yaml_node(event: Any, parser: Any, text: str) -> Node:
    start, end = event.start_mark.index, min(event.end_mark.index, len(text))
    if type(event) is yaml.AliasEvent:
        return Node("alias", start, end)
    if type(event) is yaml.ScalarEvent:
        if event.style in ("|", ">"):
            last_line = text[start:end].removesuffix("\n").removesuffix("\r")
            return Node("scalar", start, start + len(last_line), is_block=True, anchor=event.anchor)
        return Node("scalar", start, end, quote=event.style or "", anchor=event.anchor)

    is_mapping = type(event) is yaml.MappingStartEvent
    is_block = not event.flow_style
    slots: list[Slot] = []
    while type(inner := parser.get_event()) not in (yaml.MappingEndEvent, yaml.SequenceEndEvent):
        key, slot_start = None, inner.start_mark.index
        if is_mapping:
            if type(inner) is yaml.ScalarEvent and not is_merge_key(inner):
                key = json_key(scalar_of(inner))
            inner = parser.get_event()
        elif is_block and (gap := _UP_TO_DASH.match(text, slots[-1].node.end if slots else start)):
            slot_start = gap.end()
        slots.append(Slot(key, slot_start, _yaml_node(inner, parser, text)))
    # libyaml ends a block at the next token, past comments that are not the block's.
    end = slots[-1].node.end if is_block else inner.end_mark.index
    return Node("mapping" if is_mapping else "list", start, end, tuple(slots), is_block, event.anchor)


def json_layout(text: str) -> Node:
    tokens = _JSON_TOKEN.finditer(text)
    return _json_node(next(tokens), tokens)


def _json_node(token: re.Match[str], tokens: Iterator[re.Match[str]]) -> Node:
    if token[0] not in ("{", "["):
        return Node("scalar", token.start(), token.end(), quote='"')
    is_mapping = token[0] == "{"
    slots = []
    while (inner := next(tokens))[0] not in ("}", "]"):
        key = json.loads(inner[0]) if is_mapping else None
        slots.append(Slot(key, inner.start(), _json_node(next(tokens) if is_mapping else inner, tokens)))
    return Node("mapping" if is_mapping else "list", token.start(), inner.end(), tuple(slots))
