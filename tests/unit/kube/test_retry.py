import asyncio

import pytest

from controller.kube import retry
from controller.kube.errors import Conflict, Refused, Unanswered, from_answer
from controller.kube.retry import pause_after, retrying


class Flaky:
    def __init__(self, *errors):
        self.errors = list(errors)
        self.calls = 0

    async def __call__(self):
        self.calls += 1
        if self.errors:
            raise self.errors.pop(0)
        return "answer"


@pytest.fixture
def short_pauses(monkeypatch):
    monkeypatch.setattr(retry, "FIRST_PAUSE", 0.001)


async def test_an_unanswered_call_is_repeated_even_through_a_lambda(short_pauses):
    errors, announced = [Unanswered("one"), Unanswered("two")], []
    call = Flaky(*errors)
    assert await retrying(lambda: call(), on_retry=announced.append) == "answer"
    assert announced == errors


async def test_the_last_error_is_raised_when_the_attempts_run_out(short_pauses):
    with pytest.raises(Unanswered, match="2"):
        await retrying(Flaky(*(Unanswered(str(n)) for n in range(5))), attempts=3)


async def test_a_write_counts_as_sent_if_any_attempt_may_have_arrived(short_pauses):
    with pytest.raises(Unanswered) as caught:
        await retrying(Flaky(Unanswered("reset"), Unanswered("refused", sent=False)), attempts=2)
    assert caught.value.sent


@pytest.mark.parametrize("error", [Conflict("lost"), Refused("no"), ValueError("bug")])
async def test_an_answer_is_never_retried(error):
    with pytest.raises(type(error)):
        await retrying(Flaky(error))


async def test_cancellation_ends_the_retries(short_pauses):
    started = asyncio.Event()

    async def hang_once():
        if not started.is_set():
            started.set()
            await asyncio.Event().wait()

    task = asyncio.create_task(retrying(hang_once))
    await started.wait()
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task


def test_pauses_grow_with_jitter_up_to_a_cap():
    assert pause_after(1) < pause_after(4) < pause_after(10_000) <= retry.LONGEST_PAUSE
    assert len({pause_after(3) for _ in range(10)}) > 1


def test_a_pause_is_as_long_as_the_server_asks_within_reason():
    assert 7 <= pause_after(1, from_answer(429, b"slow down", request="get pods", retry_after="7")) < 8
    assert pause_after(1, Unanswered("", retry_after=86400)) == retry.LONGEST_RETRY_AFTER


def test_a_gateways_error_page_becomes_one_harmless_line():
    error = from_answer(502, b"<html>\n\x1b[2J\xff" + b"x" * 9000, request="get pods", retry_after="tomorrow")
    assert isinstance(error, Unanswered)
    assert str(error).startswith("cannot get pods: HTTP 502 <html>")
    assert str(error).isprintable()
    assert len(str(error)) < 300
