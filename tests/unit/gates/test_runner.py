"""The runner, with meters that find what a script says."""

import asyncio
from dataclasses import replace

import pytest

from controller.errors import Failure
from controller.gates.meter import GateMeter, NoData
from controller.gates.runner import GateRunner
from controller.model.measurement import Measurement, Verdict
from controller.model.resources import CUSTOM
from tests.support.canaries import stable
from tests.support.gates import compare
from tests.support.kube import until
from tests.support.snapshots import table

PASSED, FAILED = Measurement(Verdict.PASSED, samples=1), Measurement(Verdict.FAILED, samples=2)
DOWN, SLOW = Failure("down"), Failure("slow")


@pytest.fixture(scope="module")
def run():
    return stable(CUSTOM, steps=[{"weight": 25}], gates=[compare()]).roll("v2").passes[-1].report.gate_runs[0]


class Scripted(GateMeter):
    """It hangs when the script is over."""

    def __init__(self, *script):
        self.script, self.hangs, self.cleaned_up = list(script), False, False

    async def look(self, run, now):
        if not self.script:
            self.hangs = True
            await asyncio.Event().wait()
        if isinstance(found := self.script.pop(0), Exception):
            raise found
        return found

    def wait(self, run, now):
        return 0

    async def clean_up(self, run):
        self.cleaned_up = True


def start(run, meter):
    measurements, told = {}, []
    runner = GateRunner(lambda _: meter, measurements, lambda _: told.append(measurements[run.id]))
    runner.measure(run.deployment.key, [run])
    return runner, measurements, told


@table(
    ("script", "expected"),
    {
        "the same finding wakes nobody": ([PASSED, PASSED], [("passed", "")]),
        "a short outage is not told": ([PASSED, DOWN, DOWN, PASSED, DOWN], [("passed", "")]),
        "a long one takes the pass away": (
            [PASSED, DOWN, SLOW, DOWN],
            [("passed", ""), ("undecided", "down")],
        ),
        "errors that alternate are told once": ([DOWN, SLOW] * 5, [("undecided", "down")]),
        "another that lasts is told": (
            [DOWN] * 3 + [SLOW] * 3,
            [("undecided", "down"), ("undecided", "slow")],
        ),
        "what needs mending is told at once": ([NoData("typo", needs_mending=True)], [("undecided", "typo")]),
        "data ends the trouble": ([DOWN] * 3 + [PASSED], [("undecided", "down"), ("passed", "")]),
    },
)
async def test_what_the_planner_is_told(run, script, expected):
    runner, _, told = start(run, meter := Scripted(*script))
    await until(lambda: meter.hangs)
    assert [(each.verdict, each.trouble) for each in told] == expected
    runner.stop()


async def test_a_bug_is_a_trouble_and_quotes_nothing(run):
    runner, _, told = start(run, meter := Scripted(*[KeyError("secret")] * 3))
    await until(lambda: meter.hangs)
    assert [each.trouble for each in told] == ["rollwright failed with KeyError; its log has the details"]
    runner.stop()


async def test_a_failure_is_final(run):
    _, measurements, told = start(run, meter := Scripted(FAILED, PASSED))
    await until(lambda: told)
    assert (measurements, meter.script) == ({run.id: FAILED}, [PASSED])


async def test_a_verdict_in_the_record_is_not_measured_again_but_is_cleaned_up(run):
    runner, _, _ = start(replace(run, recorded=FAILED), meter := Scripted(PASSED))
    await asyncio.sleep(0)
    runner.measure(run.deployment.key, [])
    await until(lambda: meter.cleaned_up)
    assert meter.script == [PASSED]


@table("leave", {"it stops": lambda runner, _: runner.stop(), "it stands by": GateRunner.forget})
async def test_a_leader_that_leaves_cleans_nothing_up(run, leave):
    runner, measurements, _ = start(run, meter := Scripted(PASSED))
    await until(lambda: meter.hangs)
    leave(runner, run.deployment.key)
    await asyncio.wait(asyncio.all_tasks() - {asyncio.current_task()})
    assert (measurements, meter.cleaned_up) == ({}, False)
