"""What others say while a command runs: the API server's warnings, and a credential plugin's messages."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache

from controller.cli.render.terminal import one_line

_MAX_REMEMBERED = 10_000


@contextmanager
def showing_notices(show: Callable[[str], None]) -> Iterator[None]:
    """Pass each line to `show`: a plugin's as it is, and a warning only once. The innermost use wins."""
    warn_once = lru_cache(_MAX_REMEMBERED)(lambda text: show(f"warning: {one_line(text)}"))
    with (
        _diverted("controller.kube.warning_header", warn_once),
        _diverted("controller.kube.plugin_stderr", show),
    ):
        yield


class _Handler(logging.Handler):
    def __init__(self, show: Callable[[str], None]) -> None:
        super().__init__()
        self._show = show

    def emit(self, record: logging.LogRecord) -> None:
        self._show(record.getMessage())


@contextmanager
def _diverted(logger: str, show: Callable[[str], None]) -> Iterator[None]:
    log = logging.getLogger(logger)
    before = log.handlers, log.propagate
    log.handlers, log.propagate = [_Handler(show)], False
    try:
        yield
    finally:
        log.handlers, log.propagate = before
