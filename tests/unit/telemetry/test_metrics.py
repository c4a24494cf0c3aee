"""The text of /metrics."""

import gc
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from controller.telemetry.metrics import Metrics


def series(metrics):
    lines = [line for line in metrics.prometheus_text().decode().splitlines() if not line.startswith("#")]
    found = dict(line.removeprefix("rollwright_").rsplit(" ", 1) for line in lines)
    assert len(found) == len(lines)
    return found


def test_a_declared_series_is_zero_until_its_first_value():
    metrics = Metrics()
    for outcome in "completed", "failed":
        metrics.rollout_duration.start_at_zero("native", outcome)
    names = [
        "collisions_total",
        'queue_wait_seconds_bucket{le="1.0"}',
        'rollout_duration_seconds_count{kind="native",outcome="completed"}',
        'rollout_duration_seconds_count{kind="native",outcome="failed"}',
    ]
    assert [series(metrics)[name] for name in names] == ["0.0"] * 4
    metrics.collisions.increment()
    metrics.queue_wait.record(1)
    metrics.rollout_duration.record(3, "native", "completed")
    assert [series(metrics)[name] for name in names] == ["1.0", "1.0", "1.0", "0.0"]


def test_no_value_is_lost_between_batches():
    metrics = Metrics()
    for _ in range(1000):
        metrics.queue_wait.record(2)
    assert series(metrics)["queue_wait_seconds_sum"] == "2000.0"


def test_a_gauges_series_ends_with_its_reading():
    metrics = Metrics()
    metrics.leader.read = lambda: {("lease",): True}
    assert series(metrics)['leader{lease="lease"}'] == "1.0"
    metrics.leader.read = dict
    assert 'leader{lease="lease"}' not in series(metrics)


def test_deployments_that_come_and_go_leave_no_series_and_no_memory():
    def name_500(batch):
        metrics.release_start.read = lambda: {("shop", f"web-{batch}-{n}", "native"): 1 for n in range(500)}
        named = [name for name in series(metrics) if name.startswith("release_start_time_seconds{")]
        assert [f'"web-{batch}-' in name for name in named] == [True] * 500
        gc.collect()
        return sys.getallocatedblocks()

    metrics = Metrics()
    blocks = [name_500(batch) for batch in range(6)]  # The SDK's own limit is 2,000 label sets.
    assert blocks[-1] - blocks[1] < 500


def test_disabling_the_sdk_leaves_the_metrics_served(monkeypatch):
    monkeypatch.setenv("OTEL_SDK_DISABLED", "true")
    assert series(Metrics())["adoptions_total"] == "0.0"


def test_scrapes_that_overlap_are_each_whole(request):
    request.addfinalizer(partial(sys.setswitchinterval, sys.getswitchinterval()))
    sys.setswitchinterval(1e-6)
    metrics = Metrics()
    with ThreadPoolExecutor(8) as pool:
        scrapes = list(pool.map(lambda _: series(metrics).keys(), range(2000)))
    assert scrapes == [series(metrics).keys()] * 2000
