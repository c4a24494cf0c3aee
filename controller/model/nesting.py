"""JSON that is nested deeper than Python can follow.

The server stores 10,000 levels in the custom kind's template, and one such object would make a whole
list unreadable. So the deep levels are cut off. No valid pod nests that deep, so the server still
refuses the template, and a condition reports that like any other mistake in it.
"""

from collections.abc import Callable, Iterator
from itertools import accumulate
from typing import TypeVar

import msgspec

T = TypeVar("T")

DEEPEST_TEMPLATE = 64
_DEEPEST_ANSWER = 128
# For each byte, the change of depth as a signed byte.
_DEPTH_CHANGES = bytes(1 if byte in b"[{" else 255 if byte in b"]}" else 0 for byte in range(256))
_NO_BRACKETS = bytes(byte for byte in range(256) if not _DEPTH_CHANGES[byte])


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
    # A Python loop over the tokens of a megabyte would take most of a second.
    pieces = raw.replace(b"\\\\", b"  ").replace(b'\\"', b"  ").split(b'"')  # every second one is a string
    if max(_depths(b"".join(pieces[::2]).translate(None, _NO_BRACKETS)), default=0) <= limit:
        return raw
    pieces[1::2] = map(bytes, map(len, pieces[1::2]))
    depths = [*_depths(b'"'.join(pieces)), limit + 1, limit]  # The last two end every search.
    kept, resume = [], 0
    while (start := depths.index(limit + 1, resume)) < len(raw):
        kept += [raw[resume:start], b"null"]
        resume = min(len(raw), depths.index(limit, start) + 1)
    return b"".join([*kept, raw[resume:]])


def _depths(without_strings: bytes) -> Iterator[int]:
    """The depth after each byte."""
    return accumulate(memoryview(without_strings.translate(_DEPTH_CHANGES)).cast("b"))
