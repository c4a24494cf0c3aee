"""The quick run. `make simulate` is the long one."""

import re
from collections import Counter
from functools import cache
from pathlib import Path
from unittest import mock

import pytest
from click.testing import CliRunner

from controller.plan.status import conditions
from tests.simulation.__main__ import main
from tests.simulation.oracles import check_excused_share
from tests.simulation.planted import BUGS
from tests.simulation.process import CREATE_TABLE
from tests.simulation.scenario import STEP_COUNT, Scenario, generate
from tests.simulation.steps import STEPS
from tests.simulation.trace import explain, minimise
from tests.simulation.world import run

QUICK_RUN = range(200)
TRACES = Path(__file__).parent / "traces"


@cache
def quick_results():
    return {seed: run(generate(seed)) for seed in QUICK_RUN}


@pytest.mark.xdist_group("simulation")
def test_every_invariant_holds_in_the_quick_run():
    for seed, result in quick_results().items():
        assert result.violation is None, explain(minimise(generate(seed)))


@pytest.mark.xdist_group("simulation")
def test_the_quick_run_hits_every_step_fault_ending_and_answer_to_a_create():
    hit = {what for _, what in sum((result.tally for result in quick_results().values()), Counter())}
    faults = {
        "crash_after_write": "crash",
        "lose_reply": "lost reply",
        "delay_write": "late write",
        "hang_writes": "hung write",
    }
    assert {faults.get(step, step.replace("_", " ")) for step in STEPS} <= hit
    assert {
        "rolled out",
        "paused",
        "held",
        "rolled back",
        "past the deadline",
        "degraded",
        "with a note",
        "without a note",
        "passed a step",
        "GateFailed",
        "GateInconclusive",
        *CREATE_TABLE,
    } <= hit


@pytest.mark.xdist_group("simulation")
def test_few_writes_are_excused():
    tally = sum((result.tally for result in quick_results().values()), Counter())
    assert check_excused_share(tally) is None
    assert tally["checked", "of them, partly excused"], "none is counted"
    tally["checked", "of them, partly excused"] = tally["checked", "writes"] * 0.05
    assert "the limit is" in check_excused_share(tally)


@pytest.mark.parametrize("seed", [3, 7, 11, 15, 19, 23, 24, 25])
def test_rewording_every_message_changes_no_write(seed):
    # Once kubectl has overwritten the record, the message of a stopped release stands in for it.
    whole = generate(seed)
    scenario = Scenario(whole.setup, [step for step in whole.steps if not step.name.startswith("kubectl_")])

    def story():
        lines = run(scenario, narrate=True).story[:-1]  # The verdict reads messages, as a person does.
        return lines, [re.sub(r"\.message=.*?(?= \S+=|$)", "", line) for line in lines]

    def reworded(status, reason, message):
        return {"status": status, "reason": reason, "message": message[::-1]}

    plain, expected = story()
    with mock.patch.object(conditions, "_condition", reworded):
        garbled, found = story()
    assert garbled != plain
    assert found == expected


@pytest.mark.parametrize("file", sorted(TRACES.glob("*.json")), ids=lambda file: file.stem)
def test_a_trace_that_once_failed_now_passes(file):
    scenario = Scenario.load(file.read_bytes())
    assert run(scenario).violation is None, explain(scenario)


def first_to_fail(invariant, only=()):
    for scenario in (generate(seed, only) for seed in QUICK_RUN):
        violation = run(scenario).violation
        if violation and violation.invariant == invariant:
            return scenario
    return None


@pytest.mark.parametrize("name", BUGS)
def test_a_planted_bug_is_caught(name):
    bug = BUGS[name]
    with bug.planted():
        scenario = first_to_fail(bug.invariant, bug.only)
    assert scenario, f"no scenario breaks invariant {bug.invariant}"
    assert run(scenario).violation is None


def test_a_seed_always_tells_the_same_story():
    first, other, again = (run(generate(seed), narrate=True).story for seed in (8, 9, 8))
    assert first == again != other


def test_a_failure_shrinks_to_a_short_trace_that_replays(tmp_path):
    trace = tmp_path / "trace.json"
    with BUGS["orphans_are_not_adopted"].planted():
        failing = first_to_fail(2)
        short = minimise(failing)
        trace.write_text(short.dump())
        replay = CliRunner().invoke(main, ["replay", str(trace)])
    assert len(short.steps) <= 3 < STEP_COUNT <= len(failing.steps)
    assert replay.exit_code == 1
    assert "invariant 2" in replay.output.splitlines()[-1]
    assert CliRunner().invoke(main, ["replay", str(trace)]).exit_code == 0
