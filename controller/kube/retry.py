"""Retries of a request whose outcome is unknown."""

import math
import random
from collections.abc import Awaitable, Callable
from typing import TypeVar

from tenacity import (
    AsyncRetrying,
    RetryCallState,
    retry_if_exception_type,
    stop_after_attempt,
    stop_after_delay,
)

from controller.kube.errors import ApiError, Unanswered

T = TypeVar("T")

FIRST_PAUSE = 0.2
LONGEST_PAUSE = 10.0
LONGEST_RETRY_AFTER = 30.0


def pause_after(failures: int, error: BaseException | None = None) -> float:
    """Seconds to wait after so many failures in a row: doubling, jittered, and as long as the server asks."""
    ceiling = min(LONGEST_PAUSE, FIRST_PAUSE * 2.0 ** min(failures - 1, 32))
    asked = error.retry_after if isinstance(error, ApiError) else None
    return min(LONGEST_RETRY_AFTER, max(asked or 0.0, 0.0) + random.uniform(ceiling / 2, ceiling))


async def retrying(
    call: Callable[[], Awaitable[T]],
    *,
    attempts: int = 6,
    within: float = math.inf,
    on_retry: Callable[[Unanswered], object] | None = None,
) -> T:
    """Await `call()` until it is answered, or raise its last error. It must be safe to repeat.

    A failure after `within` seconds is the last. `on_retry` gets the error before each pause.
    An error's `sent` covers the earlier attempts too.
    """
    sent = False

    # tenacity awaits only what it recognises as a coroutine function, which a lambda is not.
    async def attempt() -> T:
        nonlocal sent
        try:
            return await call()
        except Unanswered as error:
            error.sent = sent = sent or error.sent
            raise

    def announce(state: RetryCallState) -> None:
        if on_retry and isinstance(error := _error(state), Unanswered):
            on_retry(error)

    return await AsyncRetrying(
        # Name what is retried: a rule of the form "anything but" would also retry a cancellation.
        retry=retry_if_exception_type(Unanswered),
        stop=stop_after_attempt(attempts) | stop_after_delay(within),
        wait=lambda state: pause_after(state.attempt_number, _error(state)),
        before_sleep=announce,
        reraise=True,
    )(attempt)


def _error(state: RetryCallState) -> BaseException | None:
    return state.outcome.exception() if state.outcome else None
