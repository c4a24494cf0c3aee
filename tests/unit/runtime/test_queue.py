"""The work queue, and the workers that run it."""

import asyncio
from collections import Counter

import pytest

from controller.runtime import workers as workers_module
from controller.runtime.queue import Priority, WorkQueue
from controller.runtime.workers import Workers


def new_queue():
    """Keys are `namespace/name`, or a bare name in a namespace that they share."""
    return WorkQueue(lambda key: key.rpartition("/")[0])


def take(queue, now):
    turn = queue.take(now, lambda namespace, priority: True)
    return turn and turn.key


def take_all(queue, now):
    return list(iter(lambda: take(queue, now), None))


def test_a_key_waits_once_and_until_its_earliest_time():
    queue = new_queue()
    for at in (9, 5, 7):
        queue.add("web", at)
    assert (take_all(queue, 4), queue.next_due()) == ([], 5)
    assert take_all(queue, 5) == ["web"]
    queue.done("web")
    assert (take_all(queue, 10), queue.next_due()) == ([], None)


def test_a_key_that_changes_during_its_pass_gets_another_but_only_afterwards():
    queue = new_queue()
    queue.add("web", 0)
    assert take_all(queue, 0) == ["web"]
    queue.add("web", 1)
    assert take_all(queue, 2) == []
    queue.done("web")
    assert take_all(queue, 2) == ["web"]


def test_a_change_overtakes_the_rechecks_after_a_restart():
    queue = new_queue()
    for key in "abcd":
        queue.add(key, 0, Priority.RECHECK)
    assert take(queue, 1) == "a"
    queue.add("d", 1, Priority.CHANGE)
    assert take_all(queue, 1) == ["d", "b", "c"]


def test_namespaces_take_turns():
    queue = new_queue()
    for key in ("big/1", "big/2", "big/3", "small/1", "small/2"):
        queue.add(key, 0)
    assert take_all(queue, 0) == ["big/1", "small/1", "big/2", "small/2", "big/3"]


@pytest.mark.parametrize("trouble", ["failed", "hung"])
def test_a_key_in_trouble_waits_behind_healthy_ones_until_it_recovers(trouble):
    queue = new_queue()
    queue.add("ill", 0)
    take(queue, 0)
    if trouble == "failed":
        queue.backoff("ill")
    queue.done("ill", hung=trouble == "hung")
    for expected in (["well", "ill"], ["ill", "well"]):
        queue.add("ill", 1, Priority.CHANGE)
        queue.add("well", 1, Priority.RECHECK)
        assert take_all(queue, 1) == expected
        queue.succeeded("ill")
        for key in expected:
            queue.done(key)


def test_a_flood_of_changes_leaves_turns_for_every_other_priority():
    queue = new_queue()
    for number in range(1000):
        queue.add(f"flood/{number}", 0, Priority.CHANGE)
    queue.backoff("shop/failing")
    others = {
        "shop/rolling": Priority.PROGRESS,
        "shop/idle": Priority.RECHECK,
        "shop/failing": Priority.CHANGE,
    }
    for key, priority in others.items():
        queue.add(key, 0, priority)
    assert others.keys() <= set(take_all(queue, 0)[:24])


def test_backoff_doubles_up_to_a_cap_and_a_success_resets_it():
    queue = new_queue()
    waits = [queue.backoff("web") for _ in range(2000)]
    assert (waits[:3], waits[-1]) == ([0.1, 0.2, 0.4], 30)
    queue.succeeded("web")
    assert queue.backoff("web") == 0.1


def test_superseded_deadlines_do_not_pile_up():
    queue = new_queue()
    for now in range(5000):
        queue.add("web", now + 10**6)
        queue.add("web", now)
        queue.done(take(queue, now))
    assert len(queue._timers) < 100


async def test_workers_are_bounded_and_a_stop_lets_their_work_finish():
    queue, full, go_on = new_queue(), asyncio.Event(), asyncio.Event()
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


@pytest.fixture
async def hanging():
    """Queues keys for 16 workers whose work never ends, and returns how many each namespace has begun."""
    queue, begun = new_queue(), Counter()

    async def work(turn):
        begun[turn.namespace] += 1
        await asyncio.Event().wait()

    async def add(namespace, count):
        for number in range(count):
            queue.add(f"{namespace}/{number}", 0)
        for _ in range(200):  # Enough turns of the loop for all that can start.
            await asyncio.sleep(0)
        return dict(begun)

    running = asyncio.create_task(Workers(queue, work, limit=16).run())
    yield add
    running.cancel()
    await asyncio.wait([running])


async def test_no_namespace_takes_every_worker(hanging, monkeypatch):
    monkeypatch.setattr(workers_module, "HUNG_AFTER", 3600)
    assert await hanging("a", 200) == {"a": 12}
    assert await hanging("b", 200) == {"a": 12, "b": 3}
    assert await hanging("c", 1) == {"a": 12, "b": 3, "c": 1}


async def test_work_that_hangs_gives_its_worker_back_and_is_bounded(hanging, monkeypatch):
    monkeypatch.setattr(workers_module, "HUNG_AFTER", 0)
    assert workers_module.MAX_HUNG <= (await hanging("a", 200))["a"] <= workers_module.MAX_HUNG + 12
    assert (await hanging("b", 5))["b"] == 5
