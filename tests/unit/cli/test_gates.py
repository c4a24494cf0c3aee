"""Gates in `status`, `list` and `history`. The planner writes each record, and the views read only that."""

import io
import json
from types import SimpleNamespace

import pytest
from msgspec.structs import replace
from rich.console import Console

from controller.cli.render.gates import sparkline
from controller.cli.render.history import history_text
from controller.cli.render.list import rollout_rows
from controller.cli.render.status import StatusScreen
from controller.cli.render.terminal import to_json
from controller.cli.render.watch import watch_output
from controller.model.measurement import Counts, Measurement, Verdict
from controller.model.release import Verb
from controller.model.resources import CUSTOM
from controller.model.timestamp import Timestamp
from controller.plan.policy import commands
from controller.views.history import History, _revisions
from controller.views.results import identity
from controller.views.rollout import RolloutView, context_of
from controller.views.wait import _ends_wait
from tests.support.snapshots import START, Scene, table

COUNTER = 'requests_total{pod=~"$pods"}'
ERRORS = {"name": "errors", "compare": {"endpoint": "metrics", "bad": COUNTER, "total": COUNTER}}
MEMORY = {"name": "memory", "dryRun": True, "threshold": {"endpoint": "metrics", "query": "m", "max": 200}}
SMOKE = {"name": "smoke", "job": {"fromCronJob": "smoke"}}
APPROVE = {"name": "approve", "webhook": {"endpoint": "desk"}}

NUMBERS = "3.12% bad on revision 2 (31 of 993), against 1.01% bad on revision 1 (90 of 8,911)"
WORSE = Measurement(
    summary=NUMBERS,
    until=Timestamp(START + 50),
    samples=4,
    toward_pass=0.1,
    toward_fail=0.8,
    history=(0.0, 0.02, 0.03, 0.07),
    new=Counts(31, 993),
    stable=Counts(90, 8911),
)
PASSED = replace(WORSE, verdict=Verdict.PASSED, toward_fail=0.0)
FAILED = replace(WORSE, verdict=Verdict.FAILED, summary=f"{NUMBERS}; that is over 1.5 times the rate")
SILENT = Measurement(trouble="endpoint metrics refused the connection")
SUCCEEDED = Measurement(Verdict.PASSED, "Job web-smoke-1 succeeded", job="web-smoke-1")


class Release(Scene):
    """Revision 2, held at its first step since second 0."""

    def __init__(self, *gates, steps=({"weight": 20, "hold": "1m"}, {"weight": 50})):
        rollout = {"steps": list(steps), "gates": list(gates)}
        super().__init__(image="v1", kind=CUSTOM, replicas=10, rollout=rollout)
        self.settle().roll("v2")

    def finds(self, at, **found):
        runs = self.passes[-1].report.gate_runs
        self.measurements |= {run.id: found[run.gate.name] for run in runs if run.gate.name in found}
        return self.settle(at)

    def view(self):
        snapshot = self.snapshot()
        return RolloutView(snapshot.deployment, snapshot.candidates, [])

    def context(self):
        snapshot = self.snapshot()
        return context_of(snapshot.deployment, snapshot.candidates)

    def promote(self, verb=Verb.PROMOTE):
        self.edit("v2", _as_merge_patch(commands.give(self.context(), verb, "ann").changes))
        return self.settle()

    def screen(self, *, terminal=False, encoding="utf-8", width=200):
        file = io.TextIOWrapper(io.BytesIO(), encoding=encoding)
        screen = Console(width=width, file=file, force_terminal=terminal)
        return StatusScreen(self.view().status(), screen).draw().plain

    def row(self):
        return dict(zip(*rollout_rows([self.view().summary()], namespaces=False), strict=True))


def _as_merge_patch(changes):
    patch = {}
    for (*parents, last), value in changes.items():
        parent = patch
        for key in parents:
            parent = parent.setdefault(key, {})
        parent[last] = value
    return patch


@pytest.fixture
def release(monkeypatch):
    """Makes a `Release`, whose clock the views then go by."""

    def make(*gates, **policy):
        web = Release(*gates, **policy)
        clock = SimpleNamespace(time=lambda: START + web.now)
        for module in ("views.rollout", *(f"cli.render.{m}" for m in ("gates", "status", "list"))):
            monkeypatch.setattr(f"controller.{module}.time", clock)
        monkeypatch.setattr(
            "controller.cli.render.gates.age", lambda then: f"{clock.time() - then.timestamp():.0f}s"
        )
        return web

    return make


def gate_lines(screen):
    return [line[8:] for line in screen[screen.index("Gates") :].split("\n\n")[0].splitlines()]


@pytest.fixture
def busy(release):
    steps = [{"weight": 20, "hold": "1m", "gates": ["errors", "memory", "smoke"]}, {"weight": 50}]
    memory = Measurement(summary="210 is above the maximum", toward_fail=0.33, history=(70, 210), value=210)
    web = release(ERRORS, MEMORY, SMOKE, APPROVE, steps=steps)
    return web.finds(70, errors=WORSE, memory=memory, smoke=SUCCEEDED)


def test_status_draws_each_gate_with_its_numbers(busy):
    screen = busy.screen(terminal=True, width=80)
    assert gate_lines(screen) == [
        "errors   compare    Undecided; times out in 28m50s; as of 20s ago",
        "  new     3.12% bad  31 of   993  ▁▃▄█ 0% to 7%",
        "  stable  1.01% bad  90 of 8,911",
        "  to pass █░░░░░░░░░ 10%   to fail ████████░░ 80%",
        "memory   threshold  Undecided; dry run; times out in 28m50s",
        "  210 is above the maximum",
        "  values  ▃█ 70 to 210",
        "  to pass ░░░░░░░░░░ 0%   to fail ███░░░░░░░ 33%",
        "smoke    job        Passed at step 1",
        "  Job web-smoke-1 succeeded",
        "approve  webhook    Pending; it begins at step 2",
    ]
    assert "the hold is over, and it waits for gate errors. `rollwright promote`" in " ".join(screen.split())
    assert "1/2   2 new, for 1m  waiting for gates" in screen
    assert busy.row()["STEP"] == "1/2,gates"


@table("terminal, encoding", {"a pipe": (False, "utf-8"), "a terminal without Unicode": (True, "ascii")})
def test_gates_are_drawn_in_ascii_for(busy, terminal, encoding):
    screen = busy.screen(terminal=terminal, encoding=encoding)
    assert screen.isascii()
    assert "_:-# 0% to 7%" in screen


def test_json_has_the_same_numbers(busy):
    status = json.loads(json.dumps(busy.view().status(), default=to_json))
    errors, memory, smoke, approve = status["gates"]
    assert (status["awaits"], status["policy"]) == ("gates", None)
    assert errors == {
        "name": "errors",
        "kind": "compare",
        "state": "undecided",
        "message": NUMBERS,
        "trouble": None,
        "dryRun": False,
        "awaited": True,
        "overridden": False,
        "running": True,
        "new": {"bad": 31, "total": 993, "rate": 31 / 993},
        "stable": {"bad": 90, "total": 8911, "rate": 90 / 8911},
        "towardPass": 0.1,
        "towardFail": 0.8,
        "history": [0, 0.02, 0.03, 0.07],
        "step": None,
        "job": None,
        "value": None,
        "measuredAt": "2027-01-15T08:00:50Z",
        "timeoutAt": "2027-01-15T08:30:00Z",
    }
    assert (memory["value"], memory["dryRun"], memory["awaited"]) == (210, True, False)
    assert (smoke["step"], smoke["job"], smoke["running"]) == (1, "web-smoke-1", False)
    assert (approve["state"], approve.keys()) == ("pending", errors.keys())


def test_a_piped_watch_prints_a_line_when_a_gate_has_news(release, capsys):
    web = release(ERRORS)
    with watch_output(as_json=False) as output:
        for at, found in ((10, WORSE), (20, WORSE), (30, PASSED)):
            output.status(web.finds(at, errors=found).view().status())
    lines = [line[9:] for line in capsys.readouterr().out.splitlines() if "rwd/web gate" in line]
    assert lines == [f"rwd/web gate errors: {state}; {NUMBERS}" for state in ("undecided", "passed")]


def test_a_piped_watch_gives_the_numbers_of_a_failure_once(release, capsys):
    with watch_output(as_json=False) as output:
        output.status(release(ERRORS).finds(30, errors=FAILED).view().status())
    printed = capsys.readouterr().out
    assert (printed.count(FAILED.summary), printed.count("rwd/web gate errors: failed\n")) == (1, 1)


@table(
    "at, found, reason, state, words",
    {
        "a verdict": (30, FAILED, "GateFailed", "Failed", FAILED.summary),
        "a timeout": (1801, SILENT, "GateInconclusive", "Inconclusive", SILENT.trouble),
    },
)
def test_a_release_that_a_gate_stopped_explains_itself(release, at, found, reason, state, words):
    web = release(ERRORS).finds(at, errors=found)
    status, screen, context = web.view().status(), web.screen(), web.context()
    history = history_text(History(*identity(context.deployment), tuple(_revisions(context))))
    assert (status.state, status.outcome.gate, status.outcome.reason) == ("failed", "errors", reason)
    assert "It did not pass gate errors, so pods return to revision 1" in screen
    assert gate_lines(screen)[0].startswith(f"errors  compare  {state}")
    assert (screen.count(words), history.count(words)) == (1, 1)
    assert f"{reason}: gate errors" in history
    assert web.row()["CAUSE"] == f"{reason}: errors"
    assert "deadline" not in (screen + history + json.dumps(status.message)).lower()


@table(
    "gate, found, reasons",
    {
        "an outage": (ERRORS, SILENT, ["GateHasNoData"]),
        "a mistake": (ERRORS, replace(SILENT, needs_mending=True), ["GateUnusable"]),
        "a dry run": (ERRORS | {"dryRun": True}, SILENT, []),
    },
)
def test_a_gate_with_no_data_says_why_once(release, gate, found, reasons):
    web = release(gate).finds(30, errors=found)
    assert [cause.reason for cause in web.view().status().causes] == reasons
    assert web.screen().count(SILENT.trouble) == 1
    assert gate_lines(web.screen())[0].startswith("errors  compare  No data")


def test_a_pass_that_has_not_seen_the_whole_hold_says_what_it_waits_for(release):
    web = release(ERRORS).finds(55, errors=PASSED)
    assert "Passed; still watching" in web.screen()
    assert "Passed; waiting for data up to the end of the hold" in web.settle(61).screen()


def test_status_names_the_gates_that_a_promotion_overrode(release):
    web = release(ERRORS, SMOKE).finds(55, errors=WORSE, smoke=SUCCEEDED).promote(Verb.PROMOTE_FULLY)
    status, screen = web.view().status(), web.screen()
    assert (status.state, status.commands[0].overrode) == ("complete", ("errors",))
    assert [(gate.overridden, gate.running) for gate in status.gates] == [(True, False), (False, False)]
    assert "overriding the undecided gate errors" in screen
    assert gate_lines(screen)[0] == "errors  compare  Undecided; overridden by a promotion; as of 5s ago"


def test_a_user_who_cannot_read_the_policy_gets_its_gates_from_the_record(release):
    web = release(ERRORS)
    web.add_policy(**web.deployment["spec"]["rollout"]).update(rollout=None).settle().finds(70, errors=WORSE)
    snapshot = web.snapshot()
    status = RolloutView(snapshot.deployment, snapshot.candidates, [], policies=None).status()
    (gate,) = status.gates
    assert (status.policy, status.awaits) == ("standard", "gates")
    assert (gate.running, gate.awaited, gate.new.bad, gate.timeout_at) == (True, True, 31, None)


def test_a_wait_for_a_person_outlasts_gates(release):
    def ends():
        return [until for until in ("complete", "hold", "manual-hold") if _ends_wait(web.view(), until)]

    web = release(SMOKE).settle(61)
    assert (web.view().awaits, ends()) == ("gates", ["hold"])
    web.finds(62, smoke=SUCCEEDED)
    assert (web.view().awaits, ends()) == ("promotion", ["hold"])
    assert "which would now override the undecided gate smoke" in web.screen()
    web.finds(63, smoke=SUCCEEDED)
    assert ends() == ["hold", "manual-hold"]


def test_the_controller_is_late_only_once_a_gates_timeout_has_passed(release):
    web = release(ERRORS).finds(61, errors=WORSE)
    assert not web.view().awaits_controller
    web.now = 1801
    assert web.view().awaits_controller


@table(
    "values, line",
    {
        "no errors": ((0, 0), "▁▁"),
        "noise": ((100, 101, 99), "███"),
        "either sign": ((-1, 0, 6), "▁▂█"),
        "the largest numbers": ((-1e308, 1e308), "▁█"),
    },
)
def test_a_sparkline_of(values, line):
    assert sparkline(values) == line
