"""Reads and writes files. Text is saved in the encoding that it came in."""

import codecs
import os
import secrets
import shutil
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from controller.errors import BadInput, Failure

MAX_BYTES = 32 * 1024 * 1024
MAX_DEPTH = 100
TOO_DEEP = f"nested more than {MAX_DEPTH} levels deep"

# UTF-32 comes first, since its little-endian mark begins with that of UTF-16.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (b"", "utf-8"),
)


class Malformed(Exception):
    """An error at an offset of the text. `SourceText.error` adds the file name and the line."""

    def __init__(self, offset: int, cause: str) -> None:
        super().__init__(cause)
        self.offset = offset
        self.cause = cause


@dataclass(frozen=True)
class SourceText:
    name: str
    text: str
    encoding: str
    byte_order_mark: bytes = b""

    @classmethod
    def decode(cls, data: bytes, name: str) -> "SourceText":
        if len(data) > MAX_BYTES:
            raise BadInput(f"{name}: larger than {MAX_BYTES >> 20} MiB; split it into several files")
        mark, encoding = next(pair for pair in _MARKS if data.startswith(pair[0]))
        # UTF-16 and UTF-32 may pass for UTF-8, but they write ASCII characters with zero bytes.
        if not mark and b"\0" in data[:2]:
            raise BadInput(f"{name}:1: not UTF-8 text, and has no byte-order mark; save it as UTF-8")
        try:
            return cls(name, data[len(mark) :].decode(encoding), encoding, mark)
        except UnicodeDecodeError as error:
            readable = cls(name, error.object[: error.start].decode(encoding), encoding)
            cause = f"not {encoding.upper()} text (byte {error.object[error.start]:#04x}); save it as UTF-8"
            raise readable.error(len(readable.text), cause) from None

    def encode(self, text: str) -> bytes:
        return self.byte_order_mark + text.encode(self.encoding)

    def line_at(self, offset: int) -> int:
        return self.text.count("\n", 0, offset) + 1

    def error(self, offset: int, cause: str) -> BadInput:
        return BadInput(f"{self.name}:{self.line_at(offset)}: {cause}")


def load_source(filename: str | Path) -> SourceText:
    """Read a file, or standard input for `-`, and never more of it than the limit."""
    name = "<stdin>" if filename == "-" else str(filename)
    try:
        if filename == "-":
            return SourceText.decode(sys.stdin.buffer.read(MAX_BYTES + 1), name)
        with Path(filename).open("rb") as file:
            return SourceText.decode(file.read(MAX_BYTES + 1), name)
    except IsADirectoryError:
        raise BadInput(f"{name}: is a directory; name a file in it, or - for standard input") from None
    except OSError as error:
        raise BadInput(f"{name}: cannot be read: {error.strerror}") from None


def write_atomically(path: Path, content: bytes) -> None:
    """Neither a reader nor a crash finds it half written. Permissions and symbolic links are kept."""
    real = Path(os.path.realpath(path))
    temporary = real.with_name(f".rollwright-{secrets.token_hex(4)}.tmp")
    try:
        real.parent.mkdir(parents=True, exist_ok=True)
        with temporary.open("xb") as file:
            with suppress(FileNotFoundError):
                shutil.copymode(real, temporary)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(real)
    except OSError as error:
        raise Failure(f"{path}: cannot be written: {error.strerror}") from None
    finally:
        with suppress(OSError):
            temporary.unlink()
