"""The output of `status --watch`: a live screen, plain lines, or lines of JSON."""

import json
import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache

import click
from rich.live import Live

from controller.cli.render.status import StatusScreen
from controller.cli.render.terminal import console, one_line, to_json, warn
from controller.views.results import RolloutStatus


@contextmanager
def watch_output(*, as_json: bool) -> Iterator[Callable[[RolloutStatus], None]]:
    """Yields the function that shows each status."""
    screen, warn_once = console(), cache(warn)
    live = Live(console=screen, auto_refresh=False)
    piped = as_json or not screen.is_interactive or not screen.file.isatty()
    printed: list[str] = []

    def show(status: RolloutStatus) -> None:
        warn_once(*status.warnings)
        if not piped:
            live.start()
            live.update(StatusScreen(status, screen).draw(screen.height - 1), refresh=True)
            return
        lines = [json.dumps(status, default=to_json)] if as_json else _plain_lines(status)
        for line in lines:
            if line not in printed:
                click.echo(line if as_json else f"{time.strftime('%H:%M:%S')} {line}")
        printed[:] = lines

    try:
        with _connection_log(warn if piped else lambda text: screen.print(one_line(text), style="yellow")):
            yield show
    finally:
        live.stop()


def _plain_lines(status: RolloutStatus) -> list[str]:
    revision, replicas = f"revision {status.revision}, " if status.revision else "", status.replicas
    counts = f"{replicas.updated_available}/{replicas.desired} updated, {replicas.available} available"
    lines = [f"{status.state}: {revision}{counts}; {status.message}"]
    lines += [f"{cause.reason}: {cause.message}" for cause in status.causes]
    return [one_line(f"{status.title} {line}") for line in lines]


@contextmanager
def _connection_log(show: Callable[[str], None]) -> Iterator[None]:
    """Pass on what the watches log when the connection breaks and when it is back."""

    class Handler(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            show(record.getMessage())

    log, handler = logging.getLogger("controller.kube.watch"), Handler()
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    try:
        yield
    finally:
        log.removeHandler(handler)
