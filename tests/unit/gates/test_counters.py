"""From samples to counts. Pod `a` is warm from second 10, and a window is 10 seconds."""

import math

import msgspec

from controller.gates.compare import Reading, Tally
from controller.gates.prometheus import Series
from controller.gates.threshold import deciding_value
from controller.gates.warm_up import WarmPods
from controller.model.gates import Threshold
from controller.model.pod import Pod
from tests.support.pods import pod
from tests.support.snapshots import START, table

NAN = math.nan


def named(name, **state):
    body = pod(**state)
    return msgspec.convert(body | {"metadata": body["metadata"] | {"name": name}}, Pod)


def warm_pods():
    pods = WarmPods(10)
    pods.update([named("a", ready=True), named("unready")], START, unread_since=0)
    return pods


def series(samples, code="200", **labels):
    return Series(
        {"code": code} | (labels or {"pod": "a"}), [(START + at, value) for at, value in samples.items()]
    )


def count(tally, *all_series, good=None):
    reading = Reading(list(all_series), [each for each in all_series if each.metric["code"] == "500"], good)
    return tally.count(reading, lambda time: math.ceil((time - START) / 10))


OK = series({10: 1000, 20: 1100, 30: 1200})


@table(
    ("found", "expected"),
    {
        "the first value is from before": ([OK], {2: (0, 100), 3: (0, 100)}),
        "the warm-up is left out": ([series({0: 0, 9: 500, 11: 900, 20: 1000})], {2: (0, 100)}),
        "a pod that was never ready": ([series({10: 0, 20: 9}, pod="unready")], {}),
        "a reset": ([series({10: 1000, 20: 30, 30: 130})], {2: (0, 30), 3: (0, 100)}),
        "the first error counts": ([OK, series({20: 3, 30: 4}, "500")], {2: (3, 103), 3: (1, 101)}),
        "errors from before do not": ([OK, series({10: 50, 20: 51}, "500")], {2: (1, 101), 3: (0, 100)}),
        "nor another target's past": ([OK, series({15: 9999}, "500")], {2: (0, 100), 3: (0, 100)}),
        "a missed scrape loses nothing": ([series({10: 0, 30: 200})], {3: (0, 200)}),
        "NaN is no sample": ([series({10: 0, 20: NAN, 30: 200})], {3: (0, 200)}),
        "any label may name the pod": ([series({0: 0, 10: 5, 20: 7}, instance="a")], {2: (0, 2)}),
        "no label does": ([series({0: 0, 10: 5, 20: 7}, hash="abc")], {2: (0, 2)}),
    },
)
def test_counts(found, expected):
    assert count(Tally(warm_pods()), *found) == expected


def test_reads_that_overlap_count_each_request_once():
    tally = Tally(warm_pods())
    assert count(tally, series({10: 0, 20: 100})) == {2: (0, 100)}
    assert count(tally, series({10: 0, 20: 100, 30: 150})) == {3: (0, 50)}
    assert tally.newest == START + 30


def test_a_bucket_is_subtracted():
    every, quick = series({10: 0, 20: 100}, "500"), series({10: 500, 20: 593})
    assert count(Tally(warm_pods()), every, good=[quick]) == {2: (7, 100)}


def test_a_pod_that_restarts_warms_up_again():
    pods = warm_pods()
    tally = Tally(pods)
    count(tally, OK)
    pods.update([named("a", ready=True, since=35)], START + 60, unread_since=0)
    assert count(tally, series({40: 5000, 50: 9000, 60: 9100})) == {6: (0, 100)}


def test_a_pod_that_is_gone_stays_until_its_data_is_read():
    pods = warm_pods()
    pods.update([], START + 30, unread_since=START)
    assert pods.warm(START + 30) == ["a"]
    pods.update([], START + 40, unread_since=START + 10)
    assert list(pods.names) == []


@table(
    ("values", "expected"),
    {
        "nothing": ([], None),
        "NaN": ([NAN], None),
        "infinity": ([math.inf], None),
        "the one nearest to a limit": ([5, 9, 2], 9),
        "the worst": ([5, 11, -3], -3),
        "NaN beside a good value": ([5, NAN], None),
        "NaN beside a bad one": ([11, NAN], 11),
    },
)
def test_the_value_that_decides_a_threshold(values, expected):
    assert deciding_value(Threshold("prometheus", "x", min=0, max=10), values) == expected
