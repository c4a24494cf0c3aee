"""One copy in memory of what many objects repeat. The revisions of a Deployment differ in little."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeVar
from weakref import WeakValueDictionary

import msgspec

T = TypeVar("T")

MAX_PIECES = 32
# Of small values, only recent ones are remembered. That is enough, since a list is sorted by name.
MAX_RECENT = 1024
LONGEST_RECENT = 1024


class _Piece(msgspec.Struct, weakref=True, eq=False):
    text: bytes


_pieces: WeakValueDictionary[bytes, _Piece] = WeakValueDictionary()


class SharedText(msgspec.Struct, frozen=True, gc=False):
    """Bytes that are kept in pieces. Each piece is stored once, for as long as any text has it."""

    start: bytes
    separator: bytes
    pieces: tuple[_Piece, ...]

    @staticmethod
    def split(text: bytes, separator: bytes, *, unique_start: bool = False) -> "SharedText":
        """`unique_start` saves the cost of offering a first piece that no other text has."""
        parts = text.split(separator, MAX_PIECES - 1)
        start = parts.pop(0) + separator if unique_start and len(parts) > 1 else b""
        pieces = [_pieces.get(part) or _pieces.setdefault(part, _Piece(part)) for part in parts]
        return SharedText(start, separator, tuple(pieces))

    def __bytes__(self) -> bytes:
        return self.start + self.separator.join([piece.text for piece in self.pieces])


def shared(value: T) -> T:
    """An equal JSON value, which other objects may hold too. Never change it."""
    encoded = msgspec.json.encode(value)
    return _recent_value(encoded) if len(encoded) <= LONGEST_RECENT else value


def shared_string(text: str) -> str:
    # Not sys.intern, whose strings Python 3.12 never frees.
    return _recent_string(text) if len(text) <= LONGEST_RECENT else text


def share_strings(fields: dict[str, Any]) -> None:
    """Replace its values that are strings with shared ones."""
    for key, value in fields.items():
        if type(value) is str and len(value) <= LONGEST_RECENT:
            fields[key] = _recent_string(value)


_recent_value: Callable[[bytes], Any] = lru_cache(MAX_RECENT)(msgspec.json.decode)
_recent_string: Callable[[str], str] = lru_cache(MAX_RECENT)(str)
