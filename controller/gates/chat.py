"""Sends a notice through Apprise, to chat, mail and paging services. Apprise blocks, and is optional."""

import asyncio
import logging
import re
import threading
from concurrent.futures import Future
from importlib.util import find_spec

from controller.errors import Failure
from controller.gates.http import Unreachable
from controller.model.endpoints import Endpoint
from controller.model.notice import Milestone, Notice

TIMEOUT = 30.0  # Apprise's own limits are for each read, and mail takes many.
_THREAD = "apprise"
_TYPES = {
    Milestone.STARTED: "info",
    Milestone.WAITING: "warning",
    Milestone.SUCCEEDED: "success",
    Milestone.FAILED: "failure",
}
# Mentions and links begin with one of these: @channel, <!here>, [text](url).
_MARKUP = re.compile(r"[@<\]]")
_ZERO_WIDTH_SPACE = "\u200b"


def is_installed() -> bool:
    return find_spec("apprise") is not None


class Chat:
    """Each endpoint has at most one thread. It is a daemon, so that a call that hangs delays no exit."""

    def __init__(self, timeout: float = TIMEOUT) -> None:
        self._timeout = timeout
        self._threads: dict[str, threading.Thread] = {}

    async def send(self, endpoint: Endpoint, notice: Notice) -> None:
        """Raises Unreachable if another try may work, and else Failure."""
        if (earlier := self._threads.get(endpoint.name)) and earlier.is_alive():
            raise Unreachable(f"endpoint {endpoint.name} has yet to answer an earlier message")
        _keep_out_of_the_log()
        result: Future[None] = Future()
        result.set_running_or_notify_cancel()

        def work() -> None:
            try:
                _send(endpoint, notice)
            except Failure as failure:
                result.set_exception(failure)
            except Exception as error:  # Its text may hold the URL.
                result.set_exception(Failure(f"Apprise failed with {type(error).__name__}"))
            else:
                result.set_result(None)

        self._threads[endpoint.name] = thread = threading.Thread(target=work, name=_THREAD, daemon=True)
        thread.start()
        try:
            await asyncio.wait_for(asyncio.wrap_future(result), self._timeout)
        except TimeoutError:
            raise Unreachable(f"endpoint {endpoint.name} did not answer within {self._timeout:g}s") from None
        finally:
            if result.done():
                del self._threads[endpoint.name]


def as_text(notice: Notice) -> str:
    """The cause, the author and the images are users' text. Each stays on its line, and calls nobody."""
    lines = [notice.message]
    if notice.by and notice.event is Milestone.STARTED:
        lines.append(f"By: {notice.by}")
    if notice.images:
        lines.append(f"Images: {', '.join(notice.images)}")
    one_line_each = ("".join(c if c.isprintable() else " " for c in line) for line in lines)
    inert = (_MARKUP.sub(rf"\g<0>{_ZERO_WIDTH_SPACE}", line) for line in one_line_each)
    return "\n".join((*inert, *notice.commands))


def _send(endpoint: Endpoint, notice: Notice) -> None:
    import apprise

    # With a timeout or async_mode, Apprise uses a pool of threads that the interpreter waits for on exit.
    asset = apprise.AppriseAsset(
        async_mode=False,
        service_timeout=0,
        http_redirects=False,
        app_id="rollwright",
        app_desc="rollwright",
        app_url="",
        image_url_mask="",
        image_url_logo="",
        image_path_mask=False,
    )
    services = apprise.Apprise(asset=asset)
    if not services.add(endpoint.url):
        raise Failure(f"endpoint {endpoint.name} has a url that Apprise cannot use; tell the operator")
    # Declared as text, it is escaped for a service that reads HTML or Markdown.
    if not services.notify(as_text(notice), notice.title, _TYPES[notice.event], body_format="text"):
        raise Unreachable(f"endpoint {endpoint.name} cannot be reached, or refused the message")


def _keep_out_of_the_log() -> None:
    """Apprise, and the libraries that it calls, log URLs and replies."""
    for handler in logging.getLogger().handlers:
        handler.addFilter(_is_not_from_apprise)


def _is_not_from_apprise(record: logging.LogRecord) -> bool:
    return _THREAD not in (record.threadName, record.name.partition(".")[0])
