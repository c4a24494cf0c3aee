"""Where `status --watch` shows what it sees: a live picture, plain lines, or lines of JSON."""

import json
import logging
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import click
from rich.live import Live

from controller.cli.render.status import Picture
from controller.cli.render.terminal import console, one_line, warn
from controller.views.pods import Cause
from controller.views.rollout import Standing
from controller.views.summary import sentence, status_json

Show = Callable[[Standing, Sequence[Cause]], None]


@contextmanager
def output(*, as_json: bool) -> Iterator[Show]:
    screen = console()
    if as_json or not screen.is_interactive or not screen.file.isatty():
        with _link_reports(warn):
            yield _on_change(_json_line if as_json else _plain_lines, stamped=not as_json)
        return
    with (
        Live(console=screen, auto_refresh=False) as live,
        _link_reports(lambda message: screen.print(one_line(message), style="yellow")),
    ):
        yield lambda standing, causes: live.update(
            Picture(standing, causes, screen).draw(screen.height - 1), refresh=True
        )


def _on_change(lines_for: Callable[[Standing, Sequence[Cause]], list[str]], *, stamped: bool) -> Show:
    shown: list[str] = []

    def show(standing: Standing, causes: Sequence[Cause]) -> None:
        lines = lines_for(standing, causes)
        for line in lines:
            if line not in shown:
                click.echo(f"{time.strftime('%H:%M:%S')} {line}" if stamped else line)
        shown[:] = lines

    return show


def _json_line(standing: Standing, causes: Sequence[Cause]) -> list[str]:
    return [json.dumps(status_json(standing, causes))]


def _plain_lines(standing: Standing, causes: Sequence[Cause]) -> list[str]:
    revision = f"revision {standing.revision}, " if standing.revision else ""
    counts = f"{standing.updated}/{standing.deployment.replicas} updated, {standing.available} available"
    lines = [f"{standing.state}: {revision}{counts}; {sentence(standing)}"]
    lines += [f"{cause.reason}: {cause.message}" for cause in causes]
    return [one_line(f"{standing.title} {line}") for line in lines]


@contextmanager
def _link_reports(tell: Callable[[str], None]) -> Iterator[None]:
    """Pass on what the watches log when the link breaks and when it is back."""

    class Handler(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            tell(record.getMessage())

    log, handler = logging.getLogger("controller.kube.watch"), Handler()
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    try:
        yield
    finally:
        log.removeHandler(handler)
