"""The metrics and spans of gates."""

import re
from contextlib import suppress
from types import SimpleNamespace

from msgspec import convert
from msgspec.structs import replace
from prometheus_client.parser import text_string_to_metric_families

from controller.gates.meter import GateMeter, NoData
from controller.model.actions import Phase
from controller.model.deployment import Key
from controller.model.gates import Gate, GateKind
from controller.model.measurement import Counts, GateStatus, Measurement, Verdict
from controller.model.release import Release
from controller.model.resources import CUSTOM
from controller.reconcile.gate_instruments import (
    MAX_NAMED_GATES,
    SPANS_OF_A_RUN,
    GateInstruments,
    connect_gate_gauges,
)
from controller.reconcile.tracker import TrackedRollout
from controller.telemetry.metrics import Metrics
from tests.support.gates import compare

WEB = Key(CUSTOM, "shop", "web")
ERRORS = GateStatus("errors", GateKind.COMPARE, "1", measurement=Measurement(new=Counts(1, 10)))
LIVE = Measurement(toward_pass=0.25, toward_fail=0.5, new=Counts(30, 1000), stable=Counts(0, 0))
SILENT = Measurement(trouble="endpoint metrics refused the connection")


def series(metrics):
    """Those of gates that are not 0, by name and by the labels that do not name a Deployment."""
    return {
        " ".join([sample.name.removeprefix("rollwright_"), *own_labels(sample)]): sample.value
        for family in text_string_to_metric_families(metrics.prometheus_text().decode())
        for sample in family.samples
        if sample.name.startswith("rollwright_gate") and sample.value
    }


def own_labels(sample):
    return [value for key, value in sample.labels.items() if not key.startswith(("deployment", "kind"))]


def gauges(statuses, measurements, served=(CUSTOM,)):
    metrics = Metrics()
    rollout = TrackedRollout(Release("", 1, gates=tuple(statuses)), 2, Phase.HOLDING, 0, ended=False)
    connect_gate_gauges(metrics, lambda: {WEB: rollout}, lambda: served, measurements)
    return metrics


def test_gauges_follow_the_live_numbers_and_end_with_the_run(pytestconfig):
    memory = GateStatus("memory", GateKind.THRESHOLD, "2", dry_run=True, timed_out=True)
    measurements = {"1": LIVE, "2": replace(SILENT, value=7)}
    metrics = gauges([ERRORS, memory, GateStatus("over", GateKind.JOB, "3")], measurements)
    assert series(metrics) == {
        "gate_verdict false errors compare undecided": 1,
        "gate_verdict true memory threshold inconclusive": 1,
        "gate_no_data true memory": 1,
        "gate_evidence_ratio errors pass": 0.25,
        "gate_evidence_ratio errors fail": 0.5,
        "gate_requests errors new": 1000,
        "gate_bad_requests errors new": 30,
        "gate_bad_ratio errors new": 0.03,
        "gate_value memory": 7,
    }
    manual = (pytestconfig.rootpath / "docs/reference/telemetry.md").read_text()
    documented = re.findall(r"^\| `rollwright_(gate_\w+)` \| gauge", manual, re.MULTILINE)
    assert set(documented) == {name.split()[0] for name in series(metrics)}
    assert series(gauges([ERRORS], measurements, served=())) == {}
    measurements.clear()
    assert series(metrics) == {}


def test_the_cap_keeps_the_gates_that_have_no_data():
    statuses = [replace(ERRORS, name=f"gate-{n:04}", id=str(n)) for n in range(MAX_NAMED_GATES + 3)]
    found = series(gauges(statuses, {each.id: LIVE for each in statuses} | {statuses[-1].id: SILENT}))
    assert sum(name.startswith("gate_verdict ") for name in found) == MAX_NAMED_GATES
    assert (found["gates_omitted"], found[f"gate_no_data false {statuses[-1].name}"]) == (3, 1)


def instrumented():
    metrics, spans = Metrics(), []
    return GateInstruments(metrics, lambda _key, *span: spans.append(span)), metrics, spans


def test_a_verdict_is_counted_once():
    instruments, metrics, spans = instrumented()
    passed = replace(ERRORS, measurement=replace(LIVE, verdict=Verdict.PASSED))
    retried = replace(passed, id="2")
    timed_out = replace(retried, measurement=SILENT, timed_out=True)
    before = ()
    for status in (ERRORS, passed, passed, retried, timed_out, timed_out):
        instruments.recorded(WEB, before, before := (status,))
    assert series(metrics) == {
        "gate_verdicts_total false compare passed": 2,
        "gate_verdicts_total false compare inconclusive": 1,
    }
    assert [(attributes["rollwright.gate.verdict"], error) for _, attributes, _, error in spans] == [
        ("passed", None),
        ("passed", None),
        ("inconclusive", SILENT.trouble),
    ]


class Scripted(GateMeter):
    def __init__(self, answers):
        self._answers = iter(answers)

    async def look(self, run, now):
        if isinstance(answer := next(self._answers), Exception):
            raise answer
        return answer


async def test_every_look_is_counted_and_a_long_hold_has_spans_only_for_news():
    instruments, metrics, spans = instrumented()
    answers = [*[LIVE] * (SPANS_OF_A_RUN + 5), NoData("down"), NoData("down"), KeyError("a reply"), LIVE]
    run = SimpleNamespace(gate=convert(compare(), Gate), step=1, deployment=SimpleNamespace(key=WEB))
    meter, returned = instruments.observing(lambda _: Scripted(answers))(run), []
    for _ in answers:
        with suppress(NoData, KeyError):
            returned.append(await meter.look(run, 0))
    assert returned == [LIVE] * (SPANS_OF_A_RUN + 6)
    assert series(metrics) == {
        "gate_looks_total compare data": SPANS_OF_A_RUN + 6,
        "gate_looks_total compare no_data": 2,
        "gate_looks_total compare error": 1,
    }
    assert [error for *_, error in spans] == [*[None] * SPANS_OF_A_RUN, "down", "KeyError", None]
    assert spans[0][1].items() >= {"rollwright.gate.new.bad": 30, "rollwright.gate.toward_fail": 0.5}.items()
