"""The work queue, and the workers that run it."""

import asyncio

from controller.runtime.queue import Priority, WorkQueue
from controller.runtime.workers import Workers


def take_all(queue, now):
    return [turn.key for turn in iter(lambda: queue.take(now), None)]


def test_a_key_waits_once_and_until_its_earliest_time():
    queue = WorkQueue()
    for at in (9, 5, 7):
        queue.add("web", at)
    assert (take_all(queue, 4), queue.next_due()) == ([], 5)
    assert take_all(queue, 5) == ["web"]
    queue.done("web")
    assert (take_all(queue, 10), queue.next_due()) == ([], None)


def test_a_key_that_changes_during_its_pass_gets_another_but_only_afterwards():
    queue = WorkQueue()
    queue.add("web", 0)
    assert take_all(queue, 0) == ["web"]
    queue.add("web", 1)
    assert take_all(queue, 2) == []
    queue.done("web")
    assert take_all(queue, 2) == ["web"]


def test_a_change_overtakes_the_rechecks_after_a_restart():
    queue = WorkQueue()
    for key in "abcd":
        queue.add(key, 0, Priority.RECHECK)
    assert queue.take(1).key == "a"
    queue.add("d", 1, Priority.CHANGE)
    assert take_all(queue, 1) == ["d", "b", "c"]


def test_backoff_doubles_up_to_a_cap_and_a_success_resets_it():
    queue = WorkQueue()
    waits = [queue.backoff("web") for _ in range(2000)]
    assert (waits[:3], waits[-1]) == ([0.1, 0.2, 0.4], 30)
    queue.succeeded("web")
    assert queue.backoff("web") == 0.1


def test_superseded_deadlines_do_not_pile_up():
    queue = WorkQueue()
    for now in range(5000):
        queue.add("web", now + 10**6)
        queue.add("web", now)
        queue.done(queue.take(now).key)
    assert len(queue._timers) < 100


async def test_workers_are_bounded_and_a_stop_lets_their_work_finish():
    queue, full, go_on = WorkQueue(), asyncio.Event(), asyncio.Event()
    begun, finished = [], []

    async def work(turn):
        begun.append(turn.key)
        if len(begun) == 2:
            full.set()
        await go_on.wait()
        finished.append(turn.key)

    workers = Workers(queue, work, limit=2)
    running = asyncio.create_task(workers.run())
    for key in "abc":
        queue.add(key, 0)
    await full.wait()
    workers.stop()
    go_on.set()
    await running
    assert begun == finished == ["a", "b"]
