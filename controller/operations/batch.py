"""Operations on several objects, where one failure must not stop the others."""

from collections.abc import Awaitable, Callable, Iterable
from typing import TypeVar

from controller.errors import Failure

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
