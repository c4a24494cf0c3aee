"""Changes objects in a file and leaves every other byte as it was.

The caller gives the wanted object, and each difference becomes an edit of the text. The result is
parsed again, and returned only if it equals the wanted object. If an edit changed other places
through an anchor, the next pass replaces those aliases with their values.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from controller.files.documents import Document, read_documents
from controller.files.layout import Node, Slot
from controller.files.reader import Manifest, ManifestFile
from controller.files.source import Malformed
from controller.files.writer import to_flow, to_yaml
from controller.files.yaml_values import unshared
from controller.model.resources import Json

_MAX_PASSES = 5


class _Splice(NamedTuple):
    start: int
    end: int
    text: str


class _SlotChanges(NamedTuple):
    """How the slots of a mapping or list change, by their index."""

    updated: list[tuple[int, Any, Any]]  # With the old and the new value.
    removed: set[int]
    added: dict[int, Any]  # A dict or list of what goes before that index.


def rewrite(file: ManifestFile, bodies: Mapping[Manifest, Json]) -> bytes:
    """The file's bytes, in its own encoding, with these objects changed to these bodies."""
    wanted: dict[Document, Any] = {}
    for manifest, body in bodies.items():
        if not manifest.path:
            wanted[manifest.document] = body
            continue
        if manifest.document not in wanted:
            wanted[manifest.document] = unshared(manifest.document.value)
        parent = wanted[manifest.document]
        for step in manifest.path[:-1]:
            parent = parent[step]
        parent[manifest.path[-1]] = body

    edits = []
    for document, value in wanted.items():
        # On a copy, so that the layout it builds is freed at once.
        if (text := _text_for(replace(document), value)) is None:
            cause = "cannot edit this document without changing its meaning; write out its aliases first"
            raise file.source.error(document.start, cause)
        edits.append(_Splice(document.start, document.start + len(document.text), text))
    return file.source.encode(_apply(file.source.text, edits))


def _text_for(document: Document, value: Any) -> str | None:
    for attempt in range(_MAX_PASSES):
        if same(document.value, value):
            return document.text
        root = Slot(None, document.layout.start, document.layout)
        # At first aliases stay, since the edit of their anchor may be all that they need.
        editor = _Editor(document.text, keep_aliases=attempt == 0)
        text = _apply(document.text, list(editor.update(root, None, document.value, value)))
        try:
            (document,) = read_documents(text)
        except Malformed:
            return None
    return None


def _apply(text: str, edits: list[_Splice]) -> str:
    pieces, position = [], 0
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.end)):
        pieces += [text[position : edit.start], edit.text]
        position = edit.end
    return "".join(pieces) + text[position:]


def same(one: Any, other: Any) -> bool:
    """Equality under which true is not 1."""
    if one is other:
        return True
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(same(value, other[key]) for key, value in one.items())
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(same, one, other))
    return bool(one == other) and isinstance(one, bool) == isinstance(other, bool)


def _mapping_changes(node: Node, old: Json, new: Json) -> _SlotChanges | None:
    written = {slot.key: index for index, slot in enumerate(node.slots)}
    if any(key not in written for key in old.keys() - new.keys()):
        return None  # A key that comes from a `<<` cannot be removed.
    changed = [key for key in new if key not in old or not same(old[key], new[key])]
    # A key before a `<<` may be overridden by it, but one at the end always counts.
    last_merge = written.get(None, -1)
    updated = [(written[key], old[key], new[key]) for key in changed if written.get(key, -1) > last_merge]
    added = {key: new[key] for key in changed if written.get(key, -1) <= last_merge}
    removed = {
        index
        for index, slot in enumerate(node.slots)
        if slot.key is not None and (slot.key not in new or slot.key in added)
    }
    return _SlotChanges(updated, removed, {len(node.slots): added} if added else {})


def _list_changes(old: list[Any], new: list[Any]) -> _SlotChanges:
    runs = [(0, len(old), 0, len(new))]
    if len(old) != len(new):
        matcher = SequenceMatcher(None, [_identity(item) for item in old], [_identity(item) for item in new])
        runs = [opcode[1:] for opcode in matcher.get_opcodes()]
    changes = _SlotChanges([], set(), {})
    for old_start, old_end, new_start, new_end in runs:
        paired = min(old_end - old_start, new_end - new_start)
        changes.updated.extend((old_start + i, old[old_start + i], new[new_start + i]) for i in range(paired))
        changes.removed.update(range(old_start + paired, old_end))
        if extra := new[new_start + paired : new_end]:
            changes.added[old_end] = extra
    return changes


def _identity(item: Any) -> str:
    return repr(item.get("name", item) if isinstance(item, dict) else item)


class _Editor:
    def __init__(self, text: str, *, keep_aliases: bool) -> None:
        self._text = text
        self._keep_aliases = keep_aliases
        self._newline = next((newline for newline in ("\r\n", "\n", "\r") if newline in text), "\n")
        self._line_end = self._newline[-1]

    def update(self, slot: Slot, parent: Node | None, old: Any, new: Any) -> Iterator[_Splice]:
        if same(old, new) or (self._keep_aliases and slot.node.kind == "alias"):
            return
        node, changes = slot.node, None
        if node.kind == "mapping" and isinstance(new, dict) and new:
            changes = _mapping_changes(node, old, new)
        elif node.kind == "list" and isinstance(new, list) and new:
            changes = _list_changes(old, new)
        if changes is None or len(changes.removed) == len(node.slots):
            yield self._replace(slot, parent, new)
            return
        for index, old_value, new_value in changes.updated:
            yield from self.update(node.slots[index], node, old_value, new_value)
        yield from self._resize_block(node, changes) if node.is_block else self._resize_flow(node, changes)

    def _replace(self, slot: Slot, parent: Node | None, new: Any) -> _Splice:
        node = slot.node
        in_flow = not (parent or node).is_block
        was_flow = node.kind in ("mapping", "list") and node.slots and not node.is_block
        takes_lines = isinstance(new, dict | list) and new and not was_flow
        if not in_flow and (node.is_block or takes_lines) and not (node.anchor and parent):
            whole = new if parent is None else [new] if parent.kind == "list" else {slot.key: new}
            return _Splice(slot.start, node.end, self._block(whole, slot.start))

        text = to_flow(new)
        if isinstance(new, str) and node.quote != '"':
            if node.quote == "'" and new.isprintable():
                text = "'" + new.replace("'", "''") + "'"
            elif not in_flow or re.fullmatch(r"\w[\w./-]*", new):
                text = to_yaml(new, block_text=False).removesuffix("\n")
        if node.anchor:
            text = f"&{node.anchor} {text}"
        if node.start == node.end:
            has_indicator = self._text[slot.start : node.start].rstrip().endswith((":", "-"))
            text = f" {text}" if has_indicator else f": {text}"
        return _Splice(node.start, node.end, text)

    def _resize_block(self, node: Node, changes: _SlotChanges) -> Iterator[_Splice]:
        first = node.slots[0].start
        indent = " " * self._column(first)
        for index, values in changes.added.items():
            lines = self._block(values, first) + self._newline
            if index == 0:
                yield _Splice(first, first, lines + indent)
            else:
                end = self._after_line(node.slots[index - 1].node.end)
                missing_newline = "" if self._text[end - 1] == self._line_end else self._newline
                yield _Splice(end, end, missing_newline + indent + lines)
        for index in changes.removed:
            start, end = node.slots[index].start, node.slots[index].node.end
            line_start = start - self._column(start)
            if self._text[line_start:start].strip():
                yield _Splice(start, end, "")  # It shares its line with its parent's dash.
            else:
                yield _Splice(line_start, self._after_line(end), "")

    def _resize_flow(self, node: Node, changes: _SlotChanges) -> Iterator[_Splice]:
        slots = node.slots
        last_kept = max(set(range(len(slots))) - changes.removed)
        for index in changes.removed:
            if index < last_kept:
                yield _Splice(slots[index].start, slots[index + 1].start, "")
            else:
                yield _Splice(slots[index - 1].node.end, slots[index].node.end, "")
        for index, values in changes.added.items():
            separator = ", "
            if self._line_end in self._text[node.start : slots[0].start]:
                separator = f",{self._newline}{' ' * self._column(slots[0].start)}"
            entries = (
                [{key: values[key]} for key in values] if node.kind == "mapping" else [[v] for v in values]
            )
            text = separator.join(to_flow(entry)[1:-1] for entry in entries)
            if index == 0:
                yield _Splice(slots[0].start, slots[0].start, text + separator)
            else:
                end = slots[index - 1].node.end
                yield _Splice(end, end, separator + text)

    def _block(self, value: Any, offset: int) -> str:
        # Block text is avoided, since it would swallow a comment that follows.
        lines = to_yaml(value, block_text=False).removesuffix("\n").split("\n")
        return (self._newline + " " * self._column(offset)).join(lines)

    def _column(self, offset: int) -> int:
        return offset - self._text.rfind(self._line_end, 0, offset) - 1

    def _after_line(self, offset: int) -> int:
        return self._text.find(self._line_end, offset) + 1 or len(self._text)
