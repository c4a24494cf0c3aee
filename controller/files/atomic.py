"""Replaces a file in one step, so that neither a reader nor a crash finds it half written."""

import os
import secrets
import shutil
from contextlib import suppress
from pathlib import Path

from controller.errors import Failure


def write_atomically(path: Path, content: bytes) -> None:
    """A file keeps its permissions, and a symbolic link stays one. Missing folders are made."""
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
