"""Operations on several objects, where one failure must not stop the others."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from typing import TypeVar

from controller.errors import Failure
from controller.kube.client import ApiClient
from controller.views.lookup import LiveDeployment, Reference
from controller.views.targets import AT_ONCE, Targets, failure_of, find_targets

T = TypeVar("T")


async def try_each(items: Iterable[T], attempt: Callable[[T], Awaitable[object]]) -> None:
    """Attempt every item in order, then raise the failures together."""
    failures = []
    for item in items:
        try:
            await attempt(item)
        except Failure as failure:
            failures.append(failure)
    if failures:
        raise ExceptionGroup("some objects failed", failures)


async def for_targets(
    api: ApiClient,
    targets: Targets,
    attempt: Callable[[Reference], Awaitable[T]],
    on_result: Callable[[T], object],
    on_warning: Callable[[str], object],
) -> None:
    """Attempt several Deployments at a time, report them in order, then raise the failures together."""
    found, warnings = await find_targets(api, targets)
    for warning in warnings:
        on_warning(warning)
    turns = asyncio.Semaphore(AT_ONCE)

    async def outcome(target: LiveDeployment | Failure) -> T | Exception:
        if isinstance(target, Failure):
            return target
        try:
            async with turns:
                return await attempt(target.reference)
        except Exception as error:  # Even a bug must not stop the others. It keeps its traceback.
            return failure_of(target.reference, error) if isinstance(error, Failure) else error

    failures: list[Exception] = []

    def report(result: T | Exception) -> None:
        try:
            if isinstance(result, Exception):
                failures.append(result)
            else:
                on_result(result)
        except BrokenPipeError as error:  # `| head` must not leave an application half aborted.
            failures.append(error)

    unreported = [asyncio.create_task(outcome(target)) for target in found]
    try:
        while unreported:
            report(await unreported[0])
            del unreported[0]
    finally:
        # After Ctrl-C, still report what was done behind the one that was slow.
        for task in unreported:
            if not task.cancel() and not task.cancelled():
                report(task.result())
    if failures:
        raise ExceptionGroup("some Deployments failed", failures)
