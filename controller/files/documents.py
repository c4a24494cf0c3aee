"""Splits a text into documents, and reads each into plain dicts, lists and scalars."""

import json
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NoReturn

from controller.files.layout import Node, json_layout, yaml_layout
from controller.files.scalars import json_number
from controller.files.source import MAX_DEPTH, TOO_DEEP, Malformed
from controller.files.yaml_values import AliasBudget, YamlValues, unshared
from controller.model.nesting import no_deeper_than

# As in kubectl, documents are cut apart before any YAML is parsed.
_SEPARATOR = re.compile(r"^\ufeff?---(.*)\n?\ufeff?", re.MULTILINE)
_CONTENT = re.compile(r"(?:^|\r)[ \t]*[^ \t\r\n#]", re.MULTILINE)
_JSON_SPACE = re.compile(r"[ \t\r\n]*")
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")


@dataclass(eq=False)
class Document:
    text: str
    start: int  # Where the text begins in the file.
    is_json: bool
    value: Any
    repeated_keys: list[tuple[int, str]] = field(default_factory=list)  # Offsets in the text, and keys.

    @cached_property
    def layout(self) -> Node:
        """Built on demand: only an edit or an error needs positions, and they triple the memory."""
        return json_layout(self.text) if self.is_json else yaml_layout(self.text)


def read_documents(text: str) -> list[Document]:
    """Every document that is not empty. Raises Malformed."""
    if not re.match(r"\s*\{", text):
        return _yaml_documents(text)
    try:
        return list(_json_documents(text))
    except json.JSONDecodeError as json_error:
        try:
            return _yaml_documents(text)
        except Malformed as yaml_error:
            if re.match(r'\s*\{\s*["/]', text) and not _SEPARATOR.search(text, 0, yaml_error.offset):
                raise Malformed(
                    json_error.pos, f"not valid JSON: {json_error.msg.removesuffix(' at')}"
                ) from None
            raise


def _yaml_documents(text: str) -> list[Document]:
    documents = []
    with_aliases = []
    budget = AliasBudget(len(text))
    for start, end in _between_separators(text):
        if not _CONTENT.search(chunk := text[start:end]):
            continue
        values = YamlValues(chunk, budget)
        try:
            document = Document(chunk, start, False, values.read(), values.repeated_keys)
        except Malformed as error:
            raise Malformed(start + min(error.offset, len(chunk) - 1), error.cause) from None
        if document.value is not None:
            documents.append(document)
        if values.has_aliases:
            with_aliases.append(document)
    # Expand aliases last, once the whole file is known to fit the limit.
    for document in with_aliases:
        document.value = unshared(document.value)
    return documents


def _between_separators(text: str) -> Iterator[tuple[int, int]]:
    start = 0
    for separator in _SEPARATOR.finditer(text):
        if separator[1].strip()[:1] not in ("", "#"):
            raise Malformed(separator.start(), "only a comment may follow --- on its line")
        yield start, separator.start()
        start = separator.end()
    yield start, len(text)


def _json_documents(text: str) -> Iterator[Document]:
    """One object, or several in a row, as `jq` prints them."""
    decoder = json.JSONDecoder(parse_int=_number, parse_float=_number, parse_constant=_not_json)
    end = 0
    while (space := _JSON_SPACE.match(text, end)) and (start := space.end()) < len(text):
        try:
            value, end = decoder.raw_decode(text, start)
        except RecursionError:
            raise Malformed(start, TOO_DEEP) from None
        except json.JSONDecodeError:
            raise
        except ValueError as error:
            cause, literal = error.args
            raise json.JSONDecodeError(cause, text, text.find(literal, start)) from None
        raw = text[start:end].encode()
        if no_deeper_than(MAX_DEPTH, raw) != raw:
            raise Malformed(start, TOO_DEEP)
        if _SURROGATE_ESCAPE.search(text, start, end):
            # Half of a surrogate pair cannot be sent; kubectl makes it U+FFFD.
            value = json.loads(re.sub("[\ud800-\udfff]", "\ufffd", json.dumps(value, ensure_ascii=False)))
        yield Document(text[start:end], start, True, value)


def _number(literal: str) -> int | float:
    if not math.isfinite(number := float(literal)):
        raise ValueError("the number is too large", literal)
    return json_number(int(literal) if literal.lstrip("-").isdigit() else number)


def _not_json(literal: str) -> NoReturn:
    raise ValueError(f"{literal} is not a number", literal)
