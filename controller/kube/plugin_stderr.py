"""A credential plugin's standard error, logged while the plugin runs: it may hold a code to log in with."""

import asyncio
import logging
import os
import re
from collections.abc import Iterable
from contextlib import suppress

log = logging.getLogger(__name__)

MAX_BYTES = 64 * 1024
# Text waits this long. A plugin that ends meanwhile has given its token, which can then be left out.
DELAY = 0.25

_LONGEST_TAIL = 400
_TERMINAL_CODE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


class PluginStderr:
    """Its own pipe: asyncio waits for a pipe to close, and a browser that the plugin starts holds it open."""

    def __init__(self) -> None:
        self.tail = ""  # The end of what was logged, for an error.
        self._read_end, self.write_end = os.pipe()
        self._pending = b""
        self._room = MAX_BYTES
        self._timer: asyncio.TimerHandle | None = None
        self._loop = asyncio.get_running_loop()
        os.set_blocking(self._read_end, False)
        self._loop.add_reader(self._read_end, self._read)

    def close(self, secrets: Iterable[str]) -> None:
        """Log what is left, without these secrets."""
        self._read()
        if self._timer:
            self._timer.cancel()
        self._loop.remove_reader(self._read_end)
        os.close(self._read_end)
        os.close(self.write_end)
        for secret in secrets:
            self._pending = self._pending.replace(secret.encode(), b"(hidden)")
        self._log(self._pending)

    def _read(self) -> None:
        with suppress(BlockingIOError):
            self._pending += os.read(self._read_end, MAX_BYTES)
        self._pending = self._pending[-MAX_BYTES:]
        self._schedule()

    def _schedule(self) -> None:
        if self._pending and not self._timer:
            self._timer = self._loop.call_later(DELAY, self._log_pending)

    def _log_pending(self) -> None:
        """Whole lines go first. An unfinished one, such as a prompt, goes when it is all that is left."""
        end = self._pending.rfind(b"\n") + 1 or len(self._pending)
        self._log(self._pending[:end])
        self._pending, self._timer = self._pending[end:], None
        self._schedule()

    def _log(self, data: bytes) -> None:
        text = _TERMINAL_CODE.sub("", data.decode(errors="replace"))
        self.tail = (self.tail + text)[-_LONGEST_TAIL:]
        for line in text[: self._room].splitlines():
            if line := "".join(char if char.isprintable() else " " for char in line).rstrip():
                log.warning("%s", line)
        self._room = max(0, self._room - len(text))
