"""JSON that is nested deeper than Python can follow.

The server stores 10,000 levels in the custom kind's template, and one such object would make a whole
list unreadable. So the deep levels are cut off. No valid pod nests that deep, so the server still
refuses the template, and a condition reports that like any other mistake in it.
"""

import re
from collections.abc import Callable
from typing import TypeVar

import msgspec

T = TypeVar("T")

DEEPEST_TEMPLATE = 64
_DEEPEST_ANSWER = 128
_TOKEN = re.compile(rb'"(?:[^"\\]|\\.)*+"?|(?P<opens>[\[{])|(?P<closes>[\]}])', re.DOTALL)


def decoder(type_: type[T]) -> Callable[[bytes | msgspec.Raw], T]:
    """A decoder for the server's answers. It does extra work only for one that is too deep."""
    strict = msgspec.json.Decoder(type_).decode

    def decode(raw: bytes | msgspec.Raw) -> T:
        try:
            return strict(raw)
        except RecursionError:
            return strict(no_deeper_than(_DEEPEST_ANSWER, bytes(raw)))

    return decode


def no_deeper_than(limit: int, raw: bytes) -> bytes:
    """Replace each list and object that lies within `limit` others with null."""
    if raw.count(b"{") + raw.count(b"[") <= limit:
        return raw
    kept, depth, resume = [], 0, 0
    for token in _TOKEN.finditer(raw):
        if token.lastgroup == "opens":
            if depth == limit:
                kept += [raw[resume : token.start()], b"null"]
                resume = len(raw)
            depth += 1
        elif token.lastgroup == "closes":
            depth -= 1
            if depth == limit:
                resume = token.end()
    return b"".join([*kept, raw[resume:]])
