"""The loop around the planner."""

import asyncio
import threading

from controller.model import names
from controller.model.actions import Reason
from controller.plan.planner import plan
from controller.plan.snapshot import Answers, Refusal
from controller.reconcile import driver
from tests.support.snapshots import BUILTIN, START, Scene, Set, table


class OnePlan:
    """A back end that refuses every write."""

    def __init__(self, scene):
        self.answers, self.sent = Answers(admitted="none of them"), []
        self._snapshots = iter([scene.snapshot(self.answers), None])

    async def snapshot(self):
        return next(self._snapshots)

    async def perform(self, action):
        self.sent.append(action.reason)
        self.answers.refusals[action.identity] = Refusal("denied")
        return True


def test_no_revision_is_numbered_after_a_refused_one():
    backend = OnePlan(Scene(dict.fromkeys("abc", Set(made_by=BUILTIN, annotations={names.REVISION: None}))))
    asyncio.run(driver.drive(backend, lambda: START))
    assert backend.sent == [Reason.RENUMBER]


LARGE = {
    "a large Deployment": ({}, {"notes": "a" * 70_000}),
    "many ReplicaSets": ({f"v{n}": Set(annotations={"notes": "a" * 30_000}) for n in range(20)}, {}),
}


@table("sets, annotations", LARGE)
def test_the_loop_runs_during_the_plan_for(monkeypatch, sets, annotations):
    backend = OnePlan(Scene({"old": Set(2, 2), **sets}, annotations=annotations))

    async def drive():
        loop, has_run = asyncio.get_running_loop(), threading.Event()

        def plan_once_the_loop_has_run(snapshot, now):
            loop.call_soon_threadsafe(has_run.set)
            assert has_run.wait(10)
            return plan(snapshot, now)

        monkeypatch.setattr(driver, "plan", plan_once_the_loop_has_run)
        await driver.drive(backend, lambda: START)

    asyncio.run(drive())
    assert backend.sent
