"""Runs the controller in this process, with its telemetry, until SIGTERM or Ctrl-C."""

import asyncio
import ctypes
import gc
import logging
import platform
import signal
from contextlib import ExitStack
from typing import Any

import uvloop

from controller.errors import Failure
from controller.kube.client import connect
from controller.kube.options import ConnectionOptions
from controller.manager.manager import Manager
from controller.manager.settings import DEFAULT_LISTEN, Settings
from controller.telemetry.endpoints import Address, serving
from controller.telemetry.export import exporting
from controller.telemetry.metrics import Metrics

log = logging.getLogger(__name__)

_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # from malloc.h
_LARGE_BLOCK = 512 * 1024  # above a socket's read buffer, which is allocated for each read
_COLLECT_EVERY = 60.0


def run(connection: ConnectionOptions, settings: Settings, listen: Address | None) -> None:
    _tune_memory()
    uvloop.run(_run(connection, settings, listen))


def _tune_memory() -> None:
    # Search old objects for garbage rarely. The caches hold no cycles, and it would slow a cold start.
    gc.freeze()
    gc.set_threshold(10_000, 10, 50)
    if _GLIBC:  # By default it keeps the memory of a list's pages for good.
        for parameter in (_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD):
            _GLIBC.mallopt(parameter, _LARGE_BLOCK)


def _collect_garbage() -> None:
    """A closed connection is a cycle that holds large buffers, and is too old for the frequent searches."""
    gc.collect()
    if _GLIBC:  # By itself it returns only the end of its heap.
        _GLIBC.malloc_trim(0)
    asyncio.get_running_loop().call_later(_COLLECT_EVERY, _collect_garbage)


def _log_loop_error(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """A broken connection is reported by its request. uvloop would add a traceback for some TLS ones."""
    if "transport" in context:
        log.debug("%s: %s", context["message"], type(context.get("exception")).__name__)
    else:
        loop.default_exception_handler(context)


async def _run(connection: ConnectionOptions, settings: Settings, listen: Address | None) -> None:
    asyncio.get_running_loop().set_exception_handler(_log_loop_error)
    asyncio.get_running_loop().call_later(_COLLECT_EVERY, _collect_garbage)
    metrics, address = Metrics(), listen or Address.parse(DEFAULT_LISTEN)
    with ExitStack() as stack:
        tracer = stack.enter_context(exporting(metrics))
        async with connect(connection) as api:
            manager = Manager(api, settings, metrics, tracer)
            for number in (signal.SIGTERM, signal.SIGINT):
                asyncio.get_running_loop().add_signal_handler(number, manager.stop)
            try:
                address = stack.enter_context(serving(address, manager, metrics.prometheus_text))
            except OSError as error:
                trouble = f"cannot listen on {address}: {error.strerror}"
                if listen:
                    raise Failure(f"{trouble}; give --listen another address") from None
                log.info("%s; going on without health checks and metrics, see --listen", trouble)
            else:
                log.info("serving /healthz, /readyz and /metrics on %s", address)
            await manager.run()
