"""A connection for blocking callers.

It runs its event loop in a thread of its own, so the caller's thread may have one too, as in a notebook.
"""

import asyncio
import copy
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import CancelledError, Future
from typing import TypeVar

from controller.errors import BadInput, Failure
from controller.kube.client import ApiClient, connect
from controller.kube.options import ConnectionOptions

T = TypeVar("T")


class BlockingConnection:
    def __init__(self, options: ConnectionOptions) -> None:
        self._lock = threading.Lock()  # No call may start while the loop stops, or it would never return.
        self._open = True
        self._stop = asyncio.Event()
        connected: Future[tuple[asyncio.AbstractEventLoop, ApiClient]] = Future()
        serving = self._serve(options, connected)
        self._thread = threading.Thread(target=asyncio.run, args=[serving], name="rollwright", daemon=True)
        self._thread.start()
        self._loop, self._api = connected.result()

    async def _serve(
        self, options: ConnectionOptions, connected: Future[tuple[asyncio.AbstractEventLoop, ApiClient]]
    ) -> None:
        try:
            async with connect(options) as api:
                connected.set_result((asyncio.get_running_loop(), api))
                await self._stop.wait()
                # End the calls in flight first. They would take the closed connection for a server fault.
                calls = asyncio.all_tasks() - {asyncio.current_task()}
                for call in calls:
                    call.cancel()
                await asyncio.gather(*calls, return_exceptions=True)
        except Exception as error:
            if connected.done():
                raise
            connected.set_exception(error)

    def run(self, namespace: str | None, work: Callable[[ApiClient], Awaitable[T]]) -> T:
        # A shallow copy shares the connection and the credentials, but has its own namespace.
        api = copy.copy(self._api)
        api.namespace = namespace or api.namespace

        async def call() -> T:
            return await work(api)

        with self._lock:
            if not self._open:
                raise BadInput("this Client is closed; create another")
            future = asyncio.run_coroutine_threadsafe(call(), self._loop)
        try:
            return future.result()
        except CancelledError:
            raise Failure("the Client was closed during this call") from None
        except ExceptionGroup as group:
            raise _first_cause(group) from None
        finally:
            future.cancel()  # After Ctrl-C, the work must not go on in the background.

    def close(self) -> None:
        with self._lock:
            if self._open:
                self._open = False
                self._loop.call_soon_threadsafe(self._stop.set)
        self._thread.join()


def _first_cause(error: Exception) -> Exception:
    return _first_cause(error.exceptions[0]) if isinstance(error, ExceptionGroup) else error
