"""Builds one YAML document's value from libyaml's events, in one pass and within the limits."""

import re
import sys
from typing import Any, NamedTuple

import msgspec
import yaml

from controller.files.scalars import json_key, json_number, resolve, resolve_tagged
from controller.files.source import MAX_BYTES, MAX_DEPTH, TOO_DEEP, Malformed

_MERGE_TAG = "tag:yaml.org,2002:merge"
# What a broken line looks like, and the likely way out.
_HINTS = {
    r"^ *\t": "indent with spaces, not tabs",
    r"\{\{": "if this is a template, render it first",
    r"^%": "kubectl takes no % directive, so remove it",
    r"^```": "remove the Markdown fence",
    r"\xa0": "replace the no-break space on this line",
}


class _Anchored(NamedTuple):
    value: Any
    size: int  # In characters, with its own aliases expanded.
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

    def __init__(self, text: str, room: int) -> None:
        self.expansion = 0
        self.repeated_keys: list[tuple[int, str]] = []
        self._text = text
        self._room = room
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
            return scalar_of(event) if type(event) is yaml.ScalarEvent else self._collection(event, depth + 1)
        if type(event) is yaml.AliasEvent:
            return self._alias(event.anchor, depth)
        name, event.anchor = event.anchor, None
        self._anchors[name] = None
        expansion, deepest, self._deepest = self.expansion, self._deepest, depth
        value = self._node(event, depth)
        size = self._event.end_mark.index - event.start_mark.index + self.expansion - expansion
        self._anchors[name] = self._anchors[name] or _Anchored(value, size, self._deepest - depth)
        self._deepest = max(deepest, self._deepest)
        return value

    def _alias(self, name: str, depth: int) -> Any:
        if name not in self._anchors:
            raise ValueError(f"the alias *{name} has no anchor &{name} before it in this document")
        if (anchored := self._anchors[name]) is None:
            raise ValueError(f"the anchor &{name} contains itself")
        self._reach(depth + anchored.height)
        self.expansion += anchored.size
        if self.expansion > self._room:
            raise ValueError(f"aliases expand to more than {MAX_BYTES >> 20} MiB")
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
