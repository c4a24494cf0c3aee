"""What gates do to a release. The tests say what each has measured."""

from controller.model.measurement import Counts, Measurement, Verdict
from controller.model.release import Verb
from controller.model.resources import CUSTOM
from controller.model.timestamp import Timestamp
from tests.support.canaries import (
    FAILED,
    FINISHED,
    HELD,
    give,
    pods,
    record_on,
    record_on_deployment,
    stable,
    steer,
)
from tests.support.gates import compare, job
from tests.support.snapshots import START, table

PASSED, BAD, UNDECIDED = Verdict.PASSED, Verdict.FAILED, Verdict.UNDECIDED
FIRST, SECOND, BACK = {"v1": 3, "v2": 1}, {"v1": 2, "v2": 2}, {"v1": 4}
TIMED = [{"weight": 25, "hold": "1m"}, {"weight": 50, "hold": "1m"}]
MANUAL = [{"weight": 25}, {"weight": 50}]
TIMEOUT = 1800


def gated(*gates, steps=TIMED):
    return stable(CUSTOM, steps=steps, gates=list(gates or [compare()])).roll("v2")


def runs(web):
    return {run.gate.name: run for run in web.passes[-1].report.gate_runs}


def measure(web, at, verdict, name="errors", *, until=None, **fields):
    fields = {"samples": 1, "summary": "3% against 1%"} | fields
    until = Timestamp(START + (at if until is None else until))
    web.measurements[runs(web)[name].id] = Measurement(verdict, until=until, **fields)
    return web.settle(at=at)


def recorded(web):
    return {each["name"]: each for each in record_on_deployment(web).get("gates", [])}


def message(web):
    return web.deployment.condition("Progressing")["message"]


@table(
    ("at", "verdict", "until", "expected", "awaits"),
    {
        "a pass does not shorten the hold": (30, PASSED, 30, FIRST, "time"),
        "the hold is over, and the gate is undecided": (61, UNDECIDED, 61, FIRST, "gates"),
        "a pass that has not seen all of the hold": (70, PASSED, 59, FIRST, "gates"),
        "a pass that has": (70, PASSED, 60, SECOND, "time"),
        "a failure does not wait for the hold": (10, BAD, 10, BACK, None),
    },
)
def test_a_step_ends_when_its_hold_is_over_and_its_gates_have_passed(at, verdict, until, expected, awaits):
    web = measure(gated(), at, verdict, until=until)
    assert (pods(web), web.passes[-1].report.awaits) == (expected, awaits)
    assert ("reaches the end of the hold" in message(web)) == (awaits == "gates" and verdict is PASSED)


def test_nothing_is_decided_before_this_leader_has_looked():
    web = gated().settle(at=10 * TIMEOUT)
    assert (pods(web), web.condition("Progressing")) == (FIRST, HELD)
    assert message(web).endswith("until it passes gate errors")


def test_a_failure_needs_no_auto_rollback_and_keeps_its_numbers():
    web = measure(gated(), 10, BAD, new=Counts(30, 1000))
    assert (pods(web), web.condition("Progressing"), runs(web)) == (BACK, FAILED, {})
    assert "it did not pass gate errors, so pods return to revision 1" in message(web)
    outcome = record_on(web, "v2")["outcome"]
    assert (outcome["gate"], outcome["cause"]) == ("errors", "gate errors: 3% against 1%")
    assert web.warnings() == ["RolledBackAutomatically"]
    web.measurements.clear()
    assert recorded(web.settle(at=9000))["errors"]["measurement"]["new"] == [30, 1000]


def test_a_metric_gate_watches_after_the_last_step_but_no_longer_holds():
    web = steer(gated(steps=MANUAL[:1]).cannot_start("v2"), Verb.PROMOTE)
    assert pods(web)["v2"] > 1
    assert pods(measure(web, 10, BAD)) == BACK

    web = steer(gated(steps=MANUAL[:1]), Verb.PROMOTE)
    assert (web.condition("Progressing"), runs(web)) == (FINISHED, {})


def test_a_step_has_the_gates_that_it_names_and_a_metric_gate_stays():
    steps = [{"weight": 25, "gates": gates} for gates in ([], ["errors", "smoke"], ["smoke"], [])]
    web, seen = gated(compare(), job(), steps=steps), []
    for _ in steps:
        seen.append({name: run.id for name, run in runs(web).items()})
        steer(web, Verb.PROMOTE)
    assert [list(each) for each in seen] == [[], ["errors", "smoke"], ["errors", "smoke"], ["errors"]]
    assert seen[1]["errors"] == seen[3]["errors"]
    assert seen[1]["smoke"] != seen[2]["smoke"]


def test_a_job_waits_for_the_pods_of_its_step_and_outlasts_the_loss_of_one():
    web = stable(CUSTOM, steps=TIMED, gates=[job()]).cannot_start("v2").roll("v2")
    assert runs(web) == {}
    begun = runs(web.cannot_start().settle())
    assert list(begun) == ["smoke"]
    assert runs(web.cannot_start("v2").report("v2", 0).settle(at=5)) == begun


def test_the_record_keeps_the_verdict_of_a_job_for_the_next_leader():
    web = measure(gated(job()), 10, PASSED, "smoke")
    web.measurements.clear()
    assert runs(web.settle(at=20))["smoke"].recorded.verdict is PASSED
    assert pods(web.settle(at=61)) == SECOND
    assert pods(web.settle(at=200)) == SECOND


@table(
    "change",
    {
        "a retry": lambda web: steer(web, Verb.ABORT, Verb.RETRY),
        "another template": lambda web: web.roll("v3"),
        "the same template, after another": lambda web: web.roll("v3", "v2"),
        "an edit of the query": lambda web: web.update(rollout={"gates": [compare(bad='x{h="$hash"}')]}),
    },
)
def test_evidence_starts_afresh(change):
    web = measure(gated(), 10, PASSED, until=9000)
    change(web).settle(at=20).settle(at=200)
    assert pods(web)["v1"] == 3
    assert recorded(web)["errors"].get("measurement", {}) == {}


def test_an_edit_of_the_timeout_or_a_resize_keeps_the_evidence():
    web = gated()
    before = runs(web)
    assert runs(web.update(replicas=8, rollout={"gates": [compare(timeout="1h")]}).settle()) == before


def test_no_data_holds_and_says_why_until_the_timeout():
    web = measure(gated(), 10, UNDECIDED, trouble="`total` gave nothing")
    assert "gate errors: `total` gave nothing" in message(web)
    assert (pods(web.settle(at=TIMEOUT - 1)), web.passes[-1].wake_at) == (FIRST, TIMEOUT)
    assert pods(web.settle(at=TIMEOUT)) == BACK
    outcome = record_on(web, "v2")["outcome"]
    assert outcome["reason"] == "GateInconclusive"
    assert outcome["cause"].startswith("gate errors had no verdict after 30m00s: `total` gave nothing")
    assert recorded(web)["errors"]["timedOut"]
    assert web.warnings() == ["GateHasNoData", "RolledBackAutomatically"]


def test_the_timeout_of_a_gate_that_had_passed_runs_from_the_loss_of_its_data():
    web = measure(measure(gated(steps=MANUAL), 10, PASSED), 9000, UNDECIDED, trouble="down")
    assert pods(web.settle(at=9000 + TIMEOUT - 1)) == FIRST
    assert pods(web.settle(at=9000 + TIMEOUT)) == BACK


def test_each_step_has_a_timeout_of_its_own():
    web = steer(measure(gated(steps=MANUAL), 1000, UNDECIDED), Verb.PROMOTE)
    assert pods(web.settle(at=1000 + TIMEOUT - 1)) == SECOND
    assert pods(web.settle(at=1000 + TIMEOUT)) == BACK


@table("verdict", {"a failure": BAD, "a timeout": UNDECIDED})
def test_a_dry_run_only_reports(verdict):
    web = measure(gated(compare(dryRun=True), steps=[{"weight": 25, "hold": "1h"}]), 10, verdict)
    assert pods(web.settle(at=TIMEOUT).settle(at=TIMEOUT + 5)) == FIRST
    assert web.warnings() == ["GateFailed" if verdict is BAD else "GateInconclusive"]
    assert web.settle(at=3600).condition("Progressing") == FINISHED


@table("verb", {"one step": Verb.PROMOTE, "all": Verb.PROMOTE_FULLY})
def test_a_promotion_overrides_an_undecided_gate_and_says_so(verb):
    web = steer(measure(gated(compare(), job()), 10, PASSED, "smoke"), verb)
    (event,) = (
        e for done in web.passes for a in done.actions for e in a.events if e.reason == "RolloutPromoted"
    )
    assert event.message.endswith(", overriding the undecided gate errors")
    assert record_on(web, "v2")["commands"][-1]["overrode"] == "errors"
    assert pods(web) == (SECOND if verb is Verb.PROMOTE else {"v2": 4})


@table("verb", {"one step": Verb.PROMOTE, "all": Verb.PROMOTE_FULLY})
def test_a_promotion_does_not_override_a_failure(verb):
    web = gated(job())
    assert give(web, verb) is None
    assert pods(measure(web, 10, BAD, "smoke")) == BACK


def test_a_pause_stops_the_timeout_but_not_a_failure():
    web = measure(gated(), 10, UNDECIDED).update(paused=True).settle().settle(at=9000)
    assert pods(web) == FIRST
    assert pods(measure(web, 9010, BAD)) == BACK


def test_the_timeout_goes_on_while_an_autoscaler_adds_pods():
    web = measure(gated(), 10, UNDECIDED)
    for at, replicas in ((600, 8), (1200, 12)):
        web.update(replicas=replicas).settle(at=at)
    assert pods(web.settle(at=TIMEOUT)) == {"v1": 12}


def test_a_gate_that_is_added_late_gets_all_of_its_time():
    web = (
        measure(gated(steps=MANUAL), 10, PASSED).update(rollout={"gates": [compare(), job()]}).settle(at=9000)
    )
    assert pods(measure(web, 9000 + TIMEOUT - 1, UNDECIDED, "smoke")) == FIRST


def test_a_metric_gate_counts_nothing_from_before_its_first_step():
    web = steer(gated(steps=[{"weight": 25, "gates": []}, *MANUAL]).settle(at=500), Verb.PROMOTE)
    assert runs(web.settle(at=900))["errors"].began == START + 500


def test_a_job_belongs_to_its_step_when_the_list_is_edited():
    web = gated(job(), steps=MANUAL)
    (first,) = runs(web).values()
    (second,) = runs(steer(web, Verb.PROMOTE)).values()
    (renumbered,) = runs(web.update(rollout={"steps": MANUAL[1:]}).settle()).values()
    assert first != second == renumbered
    assert renumbered.step == first.step


def test_a_job_that_scaling_to_zero_breaks_off_is_made_again():
    web = measure(gated(job()), 10, UNDECIDED, "smoke", job="web-smoke")
    assert runs(web.update(replicas=0).settle()) == {}
    web.measurements.clear()
    assert runs(web.update(replicas=4).settle())["smoke"].recorded.job is None


def test_a_policy_that_cannot_be_read_leaves_its_gates_running():
    web = measure(gated(), 10, PASSED).update(rollout={"notify": ["not a name"]}).settle(at=9000)
    assert (pods(web), web.passes[-1].report.gate_runs, list(recorded(web))) == (FIRST, None, ["errors"])


def test_time_lost_to_a_malformed_policy_does_not_count_toward_a_timeout():
    web = measure(gated(), 10, UNDECIDED).update(rollout={"notify": ["not a name"]}).settle()
    assert pods(web.update(rollout={"notify": None}).settle(at=9000)) == FIRST
    assert pods(web.settle(at=9000 + TIMEOUT)) == BACK


def test_a_gate_that_needs_mending_gives_a_condition():
    web = measure(gated(job()), 10, UNDECIDED, "smoke", trouble="no CronJob", needs_mending=True)
    assert web.condition("ReplicaFailure") == ("True", "GateUnusable")


def test_false_alarms_are_split_among_the_gates_that_can_raise_one():
    web = gated(compare(), compare("latency"), compare("trial", dryRun=True), job())
    assert runs(web)["errors"].false_alarms == 0.025


def test_samples_are_written_ever_more_rarely():
    web, written = gated(compare(interval="30s", timeout="24h"), steps=MANUAL), []
    for sample in range(1, 41):
        before = len(web.passes)
        measure(web, 30 * sample, UNDECIDED, samples=sample, new=Counts(0, sample))
        written += [sample] * any(done.actions for done in web.passes[before:])
    assert written == [1, 2, 4, 8, 16, 26, 36]


@table(
    ("steps", "words"),
    {
        "no step names it": ([{"weight": 25, "gates": []}], "gate errors never runs"),
        "no pod to measure": ([{"weight": 0}, {"weight": 25}], "no new pod to measure"),
        "no pod to compare with": ([{"weight": 100}], "no stable pod to compare with"),
        "too little time": (MANUAL, "raise its timeout above 40m01s"),
    },
)
def test_a_gate_that_cannot_pass_or_never_runs_is_warned_of(steps, words):
    events = (
        event
        for done in gated(compare(interval="10m"), steps=steps).passes
        for action in done.actions
        for event in action.events
    )
    assert any(words in event.message for event in events if event.reason == "RolloutPolicyWarning")
