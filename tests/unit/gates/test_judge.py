"""The sequential test of a `compare` gate."""

import math
import random

import pytest

from controller.gates.judge import CARRIED, Judge
from controller.model.measurement import Counts, Verdict
from tests.support.snapshots import table

NONE = (0, 0)
STABLE = (90, 9000)
EQUAL = ((10, 1000), STABLE)
TRIPLE = ((30, 1000), STABLE)
OUTAGE = ((900, 1000), (8100, 9000))


def judged(windows, **settings):
    judge = Judge(**{"tolerance": 1.5, "negligible": 0.01, "false_alarms": 0.05} | settings)
    for new, stable in windows:
        judge.add(Counts(*new), Counts(*stable))
    return judge


@table(
    "windows, settings, verdict",
    {
        "nothing": ([], {}, "undecided"),
        "no requests": ([(NONE, NONE)] * 99, {}, "undecided"),
        "no requests to the new revision": ([(NONE, STABLE)] * 99, {}, "undecided"),
        "errors, and nothing to compare them with": ([((500, 1000), NONE)] * 99, {}, "undecided"),
        "equal": ([EQUAL], {}, "passed"),
        "equal, and both at 30%": ([((300, 1000), (2700, 9000))], {}, "passed"),
        "an outage that both share": ([EQUAL, OUTAGE, EQUAL], {}, "passed"),
        "which the new pod shows first": ([EQUAL, ((500, 1000), STABLE)], {}, "undecided"),
        "and then the stable ones": ([EQUAL, ((500, 1000), STABLE), OUTAGE], {}, "passed"),
        "which it shows last": ([EQUAL, OUTAGE, ((500, 1000), STABLE), EQUAL], {}, "passed"),
        "a blip that they show in two halves": (
            [EQUAL, ((210, 1000), (990, 9000)), ((10, 1000), (990, 9000)), EQUAL],
            {},
            "passed",
        ),
        "errors that they never show": ([EQUAL, ((500, 1000), STABLE), EQUAL], {}, "failed"),
        "an outage that only they show yet": ([TRIPLE, ((30, 1000), OUTAGE[1])], {}, "undecided"),
        "three times worse, once": ([TRIPLE], {}, "undecided"),
        "three times worse, twice": ([TRIPLE] * 2, {}, "undecided"),
        "and the next window shows no outage": ([TRIPLE] * 3, {}, "failed"),
        "more false alarms allowed": ([TRIPLE] * 2, {"false_alarms": 0.1}, "failed"),
        "within a wide tolerance": ([TRIPLE] * 99, {"tolerance": 3}, "passed"),
        "enough for both verdicts": ([((2000, 100_000), (9000, 900_000))] * 2, {}, "failed"),
        "bad after a pass": ([EQUAL, *[TRIPLE] * 3], {}, "failed"),
        "bad after a pass, with nothing to compare": ([EQUAL, ((100, 1000), NONE)], {}, "undecided"),
        "as before, with nothing to compare": ([EQUAL, *[((10, 1000), NONE)] * 9], {}, "passed"),
        "no longer negligible": ([((0, 1000), NONE), *[((15, 1000), NONE)] * 9], {}, "undecided"),
        "an earlier leader's pass": ([((20, 1000), NONE)] * 9, {"passed_against": Counts(2, 100)}, "passed"),
        "good after a failure": ([TRIPLE] * 2 + [EQUAL] * 99, {}, "failed"),
        "a doubtful window after a pass": ([EQUAL, TRIPLE], {}, "passed"),
        "too few to be negligible": ([((0, 300), NONE)], {}, "undecided"),
        "negligible, with no stable side": ([((0, 200), NONE)] * 2, {}, "passed"),
        "negligible is off": ([((0, 1000), (0, 9000))] * 99, {"negligible": 0}, "undecided"),
        "negligible, and far worse than stable": ([((5, 1000), (1, 9000))] * 3, {}, "failed"),
        "more bad than all": ([((5000, 1000), (9000, 9000))], {}, "passed"),
        "below zero": ([((-5, -1000), STABLE), ((-5, 1000), NONE)], {}, "passed"),
        "beyond a float, equal": ([((10**400, 10**402), (10**400, 10**402))] * 3, {}, "passed"),
        "beyond a float, worse": ([((10**401, 10**402), (10**400, 10**402))] * 2, {}, "failed"),
    },
)
def test_verdict(windows, settings, verdict):
    assert judged(windows, **settings).verdict == verdict


def test_the_evidence_for_failing_is_the_staked_mean_of_the_alternatives():
    # 30 ln(k) - 120 ln((1500 k + 9000) / 10500) for each factor k, and half is staked on the first window
    evidence = sum(map(math.exp, [2.48, 3.88, 4.77, 2.80, -5.96, -30.12])) / 6 / 2
    judge = judged([TRIPLE])
    assert judge.toward_fail == pytest.approx(math.log(evidence) / math.log(20), abs=0.002)
    assert judge.toward_pass == 0


def test_the_evidence_for_passing_is_the_mean_of_the_alternatives():
    # -10 ln(k) - 100 ln((3000 / k + 9000) / 12000)
    evidence = sum(map(math.exp, [2.90, 4.65, 6.42, 7.25, 6.22, 2.46])) / 6
    judge = judged([EQUAL], false_alarms=0.001)
    assert judge.toward_pass == pytest.approx(math.log(evidence) / math.log(1000), abs=0.002)
    assert judge.toward_fail == 0


def test_the_evidence_for_negligible_is_the_mean_of_the_alternatives():
    evidence = sum((q / 0.01) * ((1 - q) / 0.99) ** 499 for q in (0, 0.001, 0.0025, 0.005)) / 4
    assert judged([((1, 500), NONE)]).toward_pass == pytest.approx(math.log(evidence) / math.log(20))


def test_a_pass_is_negligible_until_the_comparison_passes_too():
    quiet = ((0, 1000), (0, 9000))
    assert judged([quiet]).is_negligible
    assert not judged([]).is_negligible
    assert not judged([quiet, EQUAL, EQUAL]).is_negligible
    assert not judged([quiet, *[TRIPLE] * 3]).is_negligible


def test_a_release_that_turns_bad_after_hours_is_caught_soon_and_explained_by_its_bad_windows():
    judge = judged([EQUAL] * 1000 + [TRIPLE] * 5)
    assert judge.verdict is Verdict.FAILED
    assert judge.new == (10_150, 1_005_000)
    assert judge.suspect == ((150, 5000), (450, 45_000))


def test_a_failure_keeps_the_numbers_that_led_to_it():
    judge = judged([TRIPLE] * 3 + [EQUAL])
    assert (judge.new, judge.stable) == judge.suspect == ((90, 3000), (270, 27_000))
    assert (judge.toward_fail, judge.toward_pass) == (1, 0)


def test_scrapes_that_are_out_of_phase_give_the_same_evidence():
    apart = judged([((30, 1000), NONE), *[(NONE, NONE)] * 9, (NONE, STABLE)])
    assert apart.toward_fail == judged([TRIPLE]).toward_fail > 0


def test_an_outage_is_not_compared_with_the_distant_past():
    judge = judged([(NONE, STABLE)] * 99 + [(NONE, (4500, 9000))] * CARRIED + [((500, 1000), (4500, 9000))])
    assert judge.verdict is Verdict.PASSED
    assert judge.stable.total == 9000 * (100 + CARRIED)


def test_any_counts_give_progress_from_0_to_1_and_no_failure_is_taken_back():
    rng = random.Random(1)
    seen = set()
    for _ in range(300):
        judge = judged([], tolerance=rng.choice([1, 1.5, 100]), negligible=rng.choice([0, 1e-8, 0.99999999]))
        for _ in range(8):
            before = judge.verdict
            judge.add(*(Counts(*rng.choices([0, 1, 7, 10**4, 10**18, 10**320], k=2)) for _ in range(2)))
            assert 0 <= judge.toward_pass <= 1
            assert 0 <= judge.toward_fail <= 1
            assert before is not Verdict.FAILED or judge.verdict is before
            seen.add(judge.verdict)
    assert seen == set(Verdict)
