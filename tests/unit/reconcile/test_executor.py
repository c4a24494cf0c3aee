"""When the executor may write. What it sends, and what the server makes of that, is tested on a cluster."""

import asyncio
import time

import pytest

from controller.kube import time_slice
from controller.model.resources import NATIVE
from controller.model.writes import Patch
from controller.reconcile.executor import Carryover, Environment, Executor
from controller.reconcile.state import ClusterState
from controller.reconcile.unconfirmed import is_fenced
from tests.support.snapshots import Scene, table


@pytest.fixture
def web():
    return Scene().roll("v1")


def store(state, web):
    snapshot = web.snapshot()
    for resource, objects in (
        (NATIVE, [snapshot.deployment]),
        (snapshot.candidates[0].resource, snapshot.candidates),
    ):
        feed = state.kinds[resource].cache.feed(None)
        feed.begin_list()
        feed.replace(list(objects), "1000")
    return snapshot.deployment


def executor_for(state, deployment):
    return Executor(Environment(None, state, None, lambda _: True), deployment, Carryover())


@table(
    "change, may_write",
    {"nothing": (lambda web: web, True), "the spec": (lambda web: web.update(replicas=7), False)},
)
async def test_a_plan_that_had_to_wait_is_carried_out_or_not_after_a_change_of(web, change, may_write):
    state = ClusterState(time.monotonic)
    executor = executor_for(state, store(state, web))
    await executor.snapshot()
    store(state, change(web))
    assert await executor.may_write() == may_write


def test_a_pass_computes_no_digest_before_its_turn_to_plan(web, monkeypatch):
    deployment = web.snapshot().deployment
    monkeypatch.setattr(type(deployment.template), "digest", property(lambda _: pytest.fail("a digest")))
    assert executor_for(ClusterState(time.monotonic), deployment).answers.admitted is None


def test_a_list_of_replica_sets_wakes_the_deployments_of_their_namespace(web):
    state = ClusterState(lambda: 0)
    deployment = store(state, web)
    state.queue.done(state.queue.take(0, lambda *_: True).key)
    state.replica_sets.feed(None).replace(state.replica_sets.everything(), "1001")
    assert state.queue.take(0, lambda *_: True).key == deployment.key


async def test_namespaces_take_turns_to_plan(monkeypatch):
    monkeypatch.setattr(time_slice, "LONGEST_SLICE", 0)
    state, order = ClusterState(time.monotonic), []

    async def plan(namespace):
        await state.wait_to_plan(namespace)
        order.append(namespace)

    await asyncio.gather(*map(plan, ["busy"] * 20 + ["shop"]))
    assert order.index("shop") <= 2


@pytest.mark.parametrize("accepted", [True, False], ids=["stripped of its label", "a conflict for no change"])
def test_a_fence_that_left_the_replica_set_as_it_was_is_none(web, accepted):
    [rs] = web.snapshot().candidates
    fence = Patch(rs.resource, rs.metadata)
    assert not is_fenced(fence, rs, accepted=accepted)
    assert is_fenced(fence, None, accepted=accepted)
