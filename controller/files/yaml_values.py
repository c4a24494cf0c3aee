"""Builds one YAML document's value from libyaml's events, in one pass and within the limits."""

import re
import sys
from typing import Any, NamedTuple

import msgspec
import yaml

from controller.files.scalars import json_key, json_number, resolve, resolve_tagged
from controller.files.source import MAX_BYTES, MAX_DEPTH, TOO_DEEP, Malformed

MAX_ALIASED_NODES = 400_000

_MERGE_TAG = "tag:yaml.org,2002:merge"
# What a broken line looks like, and the likely way out.
_HINTS = {
    r"^ *\t": "indent with spaces, not tabs",
    r"\{\{": "if this is a template, render it first",
    r"^%": "kubectl takes no % directive, so remove it",
    r"^```": "remove the Markdown fence",
    r"\xa0": "replace the no-break space on this line",
}


class AliasBudget:
    """What the aliases of one file may add to it. Each node takes memory, however short its text."""

    def __init__(self, file_length: int) -> None:
        self.nodes = self.characters = 0
        # A large file may add about as many nodes as it could hold written out.
        self._max_nodes = max(MAX_ALIASED_NODES, file_length // 4)
        self._max_characters = MAX_BYTES - file_length

    def spend(self, nodes: int, characters: int) -> None:
        self.nodes += nodes
        self.characters += characters
        if self.nodes > self._max_nodes:
            limit = f"{self._max_nodes:,} values"
        elif self.characters > self._max_characters:
            limit = f"{MAX_BYTES >> 20} MiB"
        else:
            return
        raise ValueError(f"aliases expand to more than {limit}; use fewer, or split the file")


class _Anchored(NamedTuple):
    """Its sizes are with its own aliases expanded."""

    value: Any
    nodes: int
    characters: int
    height: int


def parser_for(text: str) -> Any:
    """A parser whose next event is the first of the document's content."""
    # Add a final newline, as kubectl does. It changes the value of a block scalar at the end.
    parser: Any = yaml.CBaseLoader(text if text.endswith("\n") else text + "\n")
    parser.get_event()
    parser.get_event()
    return parser


def is_merge_key(event: Any) -> bool:
    return (
        type(event) is yaml.ScalarEvent
        and event.value == "<<"
        and (event.implicit[0] or event.tag == _MERGE_TAG)
    )


def scalar_of(event: Any) -> Any:
    if event.tag:
        return resolve_tagged(event.tag, event.value)
    return event.value if event.style else resolve(event.value)


def unshared(value: Any) -> Any:
    """A copy in which no two places hold the same dict or list, as they do after an alias."""
    return msgspec.to_builtins(value)  # `deepcopy` would keep them shared.


class YamlValues:
    """An alias shares its anchor's value and is only measured, so an oversized expansion costs no memory."""

    def __init__(self, text: str, budget: AliasBudget) -> None:
        self.has_aliases = False
        self.repeated_keys: list[tuple[int, str]] = []
        self._text = text
        self._budget = budget
        self._nodes = 0
        self._anchors: dict[str, _Anchored | None] = {}
        self._deepest = 0
        self._event: Any = None

    def read(self) -> Any:
        try:
            parser = parser_for(self._text)
            self._next = parser.get_event
            value = self._value(self._next(), 0)
            self._next()
            if type(extra := self._next()) is not yaml.StreamEndEvent:
                cause = "a second document needs a line of --- before it, ended by LF or CRLF"
                raise Malformed(extra.start_mark.index, cause)
        except yaml.MarkedYAMLError as error:
            raise self._syntax_error(error) from None
        except yaml.reader.ReaderError as error:
            offset = len(self._text.encode()[: error.position].decode(errors="ignore"))
            raise Malformed(offset, f"YAML does not allow the character U+{error.character:04X}") from None
        except ValueError as error:
            raise Malformed(self._event.start_mark.index, str(error)) from None
        return value

    def _value(self, event: Any, depth: int) -> Any:
        value = self._node(event, depth)
        return json_number(value) if type(value) in (int, float) else value

    def _node(self, event: Any, depth: int) -> Any:
        self._event = event
        if event.anchor is None:
            self._nodes += 1
            return scalar_of(event) if type(event) is yaml.ScalarEvent else self._collection(event, depth + 1)
        if type(event) is yaml.AliasEvent:
            return self._alias(event.anchor, depth)
        name, event.anchor = event.anchor, None
        self._anchors[name] = None
        nodes_before, added_before = self._nodes, self._budget.characters
        deepest, self._deepest = self._deepest, depth
        value = self._node(event, depth)
        characters = (
            self._event.end_mark.index - event.start_mark.index + self._budget.characters - added_before
        )
        anchored = _Anchored(value, self._nodes - nodes_before, characters, self._deepest - depth)
        self._anchors[name] = self._anchors[name] or anchored
        self._deepest = max(deepest, self._deepest)
        return value

    def _alias(self, name: str, depth: int) -> Any:
        if name not in self._anchors:
            raise ValueError(f"the alias *{name} has no anchor &{name} before it in this document")
        if (anchored := self._anchors[name]) is None:
            raise ValueError(f"the anchor &{name} contains itself")
        self._reach(depth + anchored.height)
        self._budget.spend(anchored.nodes, anchored.characters)
        self._nodes += anchored.nodes
        self.has_aliases = True
        return anchored.value

    def _reach(self, depth: int) -> None:
        if depth > MAX_DEPTH:
            raise ValueError(TOO_DEEP)
        self._deepest = max(self._deepest, depth)

    def _collection(self, event: Any, depth: int) -> Any:
        self._reach(depth)
        if type(event) is yaml.MappingStartEvent:
            return self._mapping(depth)
        items = []
        while type(event := self._next()) is not yaml.SequenceEndEvent:
            items.append(self._value(event, depth))
        self._event = event
        return items

    def _mapping(self, depth: int) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        merged: set[str] = set()
        while type(event := self._next()) is not yaml.MappingEndEvent:
            if is_merge_key(event):
                # In kubectl the later of a key and a merge wins, whatever YAML says.
                entries = _merged(self._node(self._next(), depth))
                mapping.update(entries)
                merged.update(entries)
                continue
            key = sys.intern(json_key(self._node(event, depth)))
            value = self._value(self._next(), depth)
            if key in mapping and key not in merged and mapping[key] != value:
                self.repeated_keys.append((event.start_mark.index, key))
            mapping[key] = value
        self._event = event
        return mapping

    def _syntax_error(self, error: Any) -> Malformed:
        offset = min(error.problem_mark.index, len(self._text) - 1)
        if "nesting depth" in error.problem:  # libyaml looks ahead, and may meet its own limit first.
            return Malformed(offset, TOO_DEEP)
        # An open quote or a missing colon shows only later, so point at where it began.
        if error.context_mark and re.search("quoted scalar|simple key", error.context):
            offset = error.context_mark.index
        cause = f"not valid YAML: {error.problem}" + (f" {error.context}" if error.context else "")
        line = self._text[self._text.rfind("\n", 0, offset) + 1 : offset + 200].partition("\n")[0]
        hint = next((f"; {hint}" for sign, hint in _HINTS.items() if re.search(sign, line)), "")
        return Malformed(offset, cause + hint)


def _merged(value: Any) -> dict[str, Any]:
    """The entries that a `<<` brings in. Of several mappings, the first wins."""
    entries: dict[str, Any] = {}
    for mapping in reversed(value) if isinstance(value, list) else [value]:
        if not isinstance(mapping, dict):
            raise ValueError("<< takes a mapping, or a list of mappings")
        entries.update(mapping)
    return entries
