"""Health checks, metrics, alerts and traces of real controller processes."""

import asyncio
import hashlib
import json
import re
import socket
import sys
from contextlib import closing
from pathlib import Path

import pytest
import yaml

from controller.files.shipped import MANIFESTS
from controller.kube import watch
from controller.manager.manager import Manager
from controller.manager.settings import Settings
from controller.model.resources import REPLICA_SETS
from controller.runtime import heartbeat
from controller.telemetry.endpoints import Address, serving
from controller.telemetry.metrics import Metrics
from tests.support import manifests
from tests.support.kube import client_for, until
from tests.support.proxy import FaultProxy
from tests.support.replica_sets import create_ready, name_of
from tests.support.rollouts import set_policy, steer, wait_failed, wait_held
from tests.support.telemetry import (
    ANY_PORT,
    Collector,
    Prometheus,
    address_of,
    attributes_of,
    fetch,
    reading,
    scrape,
)
from tests.support.waiting import eventually, wait_for

pytestmark = pytest.mark.beyond_builtin
custom_only = pytest.mark.parametrize("kind", ["custom"], indirect=True)

ENDED = "rollout_duration_seconds_count"


@pytest.fixture
def link(sandbox):
    with FaultProxy(sandbox.kubeconfig_for("rollwright")) as proxy:
        yield proxy


@pytest.fixture
def collector():
    with closing(Collector()) as running:
        yield running


def electing(namespace):
    return "-n", namespace, "--system-namespace", namespace, *ANY_PORT


def says(process, words):
    process.wait_until(lambda: words in process.log(), timeout=60)


def trace_of(web, revision):
    return hashlib.sha256(f"{web.get().uid}/{revision}".encode()).hexdigest()[:32]


def after(statement):
    """The command line, with something changed first."""
    return sys.executable, "-c", f"{statement}; from controller.cli.main import main; main()"


def test_an_instance_is_ready_once_its_cache_is_filled_and_healthy_before(own_controllers, link):
    listing = link.hold("GET", "/replicasets$")
    address = address_of(own_controllers.start(*ANY_PORT, kubeconfig=link.kubeconfig))
    listing.wait()
    assert [fetch(address, path).status for path in ("/healthz", "/readyz", "/other")] == [200, 503, 404]
    listing.release()
    eventually(lambda: fetch(address, "/readyz").status, 200)


async def test_a_stuck_loop_or_watch_fails_the_health_check(sandbox, namespace, monkeypatch):
    def health():
        return fetch(address, "/healthz").data.decode().strip()

    monkeypatch.setattr(heartbeat, "STUCK_AFTER", 0.5)
    metrics = Metrics()
    async with client_for(sandbox.kubeconfig) as api:
        service = Manager(api, Settings((namespace,), leader_elect=False), metrics, None)
        running = asyncio.create_task(service.run())
        with serving(Address("127.0.0.1", 0), service, metrics.prometheus_text) as address:
            await until(lambda: fetch(address, "/readyz").status == 200)
            await until(lambda: health() == "ok")
            with monkeypatch.context() as impatient:
                impatient.setattr(watch, "STUCK_AFTER", -3600)
                await until(lambda: health() == "a watch is stuck")
            eventually(health, "the event loop is stuck")  # This wait is what blocks the loop.
            await until(lambda: health() == "ok")
        service.stop()
        await running


def test_a_busy_port_is_an_error_only_if_it_was_asked_for(own_controllers):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        asked = own_controllers.start("--listen", f"127.0.0.1:{port}")
        move = f"from controller.manager import settings; settings.DEFAULT_LISTEN = '127.0.0.1:{port}'"
        by_default = own_controllers.start(program=after(move))

        assert asked.wait(60) == 1
        assert f"cannot listen on 127.0.0.1:{port}" in asked.log()
        says(by_default, "started")
        assert "going on without" in by_default.log()


@pytest.mark.native_only
def test_metrics_count_what_happened_and_name_no_deployment_at_rest(
    link, own_controllers, deploy, admin, namespace
):
    create_ready(admin, namespace, manifests.replica_set("orphan"))
    link.answer("POST", "/replicasets$", code=429, where=lambda request: request.is_write)
    process = own_controllers.start(*ANY_PORT, kubeconfig=link.kubeconfig)

    web = deploy().wait_complete()
    web.update("bad").wait_sizes(v1=2, bad=1)
    web.update(progressDeadlineSeconds=1)
    eventually(lambda: reading(process, "deployments", kind="native", phase="failed"), 1)
    assert reading(process, ENDED, outcome="failed") == 1
    while_failed = scrape(process)
    web.update("v1", progressDeadlineSeconds=600).wait_complete()
    web.update(paused=True).wait_observed().scale(3).wait_complete().update(paused=False).wait_complete()
    web.update("bad").wait_sizes(v1=3, bad=1).update("v2").wait_complete()
    web.update("bad").wait_sizes(v1=0, v2=3, bad=1).delete()

    outcomes = {"completed": 3, "superseded": 1, "failed": 1, "deleted": 1}
    eventually(lambda: {outcome: reading(process, ENDED, outcome=outcome) for outcome in outcomes}, outcomes)
    assert reading(process, "deployments") == 0
    assert reading(process, "adoptions_total") == reading(process, "create_retries_total") == 1
    assert reading(process, "actions_total", action="create", result="done") == 2
    patches = len(link.seen("PATCH", "/replicasets/"))
    eventually(lambda: reading(process, "api_requests_total", verb="patch", resource="replicasets"), patches)
    assert reading(process, "queue_wait_seconds_count") > 0
    families = scrape(process)
    values = {value for family in families for sample in family.samples for value in sample.labels.values()}
    assert not any(re.search(r"\bweb\b", value) or namespace in value for value in values)

    manual = (Path(__file__).parents[3] / "docs/reference/telemetry.md").read_text()
    served = {family.name + "_total" * (family.type == "counter") for family in families + while_failed}
    # The gauges of a gate have series only while it runs. See tests/unit/telemetry/test_gates.py.
    assert set(re.findall(r"^\| `(rollwright_(?!gate_\w+` \| gauge)\w+)`", manual, re.MULTILINE)) == {
        name for name in served if not name.startswith("process_")
    }


@custom_only
def test_prometheus_scrapes_the_metrics_and_each_alert_sees_its_trouble(
    sandbox, own_controllers, link, deploy, admin, namespace, tmp_path
):
    link.hold("POST", "/apps/v1/.*/deployments$", times=None)  # The probe never gets its verdict.
    leader = own_controllers.run("--native", *electing(namespace), kubeconfig=link.kubeconfig)
    says(leader, "started")
    standby = own_controllers.run("-n", "default", *electing(namespace))
    eventually(lambda: fetch(address_of(standby), "/readyz").status, 200)
    assert (reading(leader, "leader"), reading(standby, "leader")) == (1, 0)

    with closing(Prometheus(sandbox, tmp_path, [address_of(leader), address_of(standby)])) as prometheus:
        for count in range(3):
            admin.create(REPLICA_SETS, namespace, manifests.replica_set(name_of("bad", count), app="other"))
        eventually(lambda: len(prometheus.query("up == 1")), 2)
        eventually(prometheus.alerts, {"RollwrightNoLeader", "RollwrightStandingBy"})

        deploy(image="bad", progressDeadlineSeconds=1)

        rules = yaml.safe_load((MANIFESTS / "monitoring/alerts.yaml").read_text())["groups"][0]["rules"]
        out_of_reach = {
            "RollwrightGateHasNoData",
            "RollwrightManyRolloutsStalled",
            "RollwrightPromotionOverdue",
        }  # See tests/alerts.yaml.
        eventually(prometheus.alerts, {rule["alert"] for rule in rules} - out_of_reach)
        assert prometheus.query(
            f'ALERTS{{deployment_namespace="{namespace}", deployment="web", kind="custom"}}'
        )
        assert reading(standby, "release_phase") == 0
        assert reading(leader, "collisions_total") == 3


@custom_only
def test_every_path_that_kube_state_metrics_is_given_exists(own_controllers, deploy):
    own_controllers.start()
    found = deploy().wait_complete().update(paused=True).wait_observed().get()
    config = yaml.safe_load((MANIFESTS / "monitoring/kube-state-metrics.yaml").read_text())
    [resource] = config["spec"]["resources"]

    assert "{group}/{version}".format(**resource["groupVersionKind"]) == found["apiVersion"]
    paths = [metric["each"]["gauge"]["path"] for metric in resource["metrics"]]
    assert [path for path in paths if path[1] not in found[path[0]]] == []


def test_a_rollout_is_one_trace_across_a_change_of_leader(
    own_controllers, collector, deploy, namespace, audit
):
    flags = "--native", "--builtin-is-off", *electing(namespace)
    first = own_controllers.run(*flags, env=collector.env)
    says(first, "started")
    second = own_controllers.run(*flags, env=collector.env)
    web = deploy(replicas=1).wait_complete().settle()
    audit.reset()
    web.update("bad").wait_sizes(v1=1, bad=1)
    first.stop()
    says(second, "started")
    web.heal(*web.pods("bad"))
    web.wait_complete()
    eventually(lambda: reading(second, ENDED, outcome="completed"), 1)
    writes = [write for write in audit.writes() if write.resource in ("replicasets", "deployments")]
    web.scale(2).wait_sizes(v1=0, bad=2)
    second.stop()

    trace = trace_of(web, 2)
    spans = {span.id: span for span in collector.spans if span.trace == trace}
    [root] = [span for span in spans.values() if not span.parent]
    decisions = [span for span in spans.values() if span.parent == root.id]
    requests = [span for span in spans.values() if span.name.startswith(("create ", "patch "))]
    assert (root.name, root.attributes["rollwright.outcome"]) == ("rollout", "completed")
    assert all(span.parent in spans for span in spans.values() if span is not root)
    assert all(root.start <= span.start and span.end <= root.end for span in decisions)
    assert {"create", "shrink", "status"} <= {span.name for span in decisions}
    assert len({span.resource["service.instance.id"] for span in decisions}) == 2
    assert len([span for span in requests if spans[span.parent].name != "dry-run"]) == len(writes)

    [scaling] = [span for span in collector.spans if span.name == "grow" and span.start > root.end]
    assert (scaling.parent, scaling.links) == ("", [trace])
    assert scaling.trace != trace
    logged = [json.loads(line) for process in (first, second) for line in process.log().splitlines()]
    assert {spans[line["span_id"]].name for line in logged if line.get("trace_id") == trace} >= {"shrink"}

    points = collector.metrics["rollwright_rollout_duration_seconds"].histogram.data_points
    [completed] = [point for point in points if point.count]
    assert (attributes_of(completed)["outcome"], sum(completed.bucket_counts)) == ("completed", 1)
    assert len(completed.bucket_counts) == len(completed.explicit_bounds) + 1
    assert len(points) == 8
    assert collector.metrics["rollwright_api_requests"].sum.is_monotonic


@pytest.mark.native_only
def test_a_rollback_has_a_trace_of_its_own_and_a_refusal_is_an_error(
    own_controllers, collector, link, deploy
):
    headers = {"OTEL_EXPORTER_OTLP_HEADERS": "x-key=right,Bearer hunter2", "OTEL_SERVICE_NAME": "mine"}
    process = own_controllers.start(env=collector.env | headers, kubeconfig=link.kubeconfig)
    web = deploy(replicas=1).wait_complete()
    link.answer("POST", "/replicasets$", code=403, message="over quota")
    web.roll("v2", "v1")

    def names(revision):
        return [span.name for span in collector.spans if span.trace == trace_of(web, revision)]

    wait_for(lambda: "rollout" in names(3), "the last trace to end")
    assert [names(revision).count("rollout") for revision in (1, 2, 3)] == [1, 1, 1]
    assert {"grow", "shrink"} <= set(names(3))
    assert [
        (s.error, s.trace) for s in collector.spans if s.attributes.get("rollwright.result") == "refused"
    ] == [("over quota", trace_of(web, 2))]
    assert (collector.headers[0]["x-key"], collector.spans[0].resource["service.name"]) == ("right", "mine")
    assert "hunter2" not in process.log()


@custom_only
def test_a_canary_is_named_while_held_and_ends_with_its_abort(
    sandbox, own_controllers, collector, deploy, namespace
):
    process = own_controllers.start(*ANY_PORT, env=collector.env | {"OTEL_METRIC_EXPORT_INTERVAL": "200"})
    steps = [{"partition": 2, "hold": "0s"}, {"partition": 1}]
    web = set_policy(deploy(replicas=3).wait_complete(), steps=steps)
    wait_held(web.update("v2"), "step 2 of 2", v1=1, v2=2)
    named = {"deployment_namespace": namespace, "deployment": "web", "kind": "custom"}

    def spans(trace):
        return {span.name: span for span in collector.spans if span.trace == trace_of(web, trace)}

    def exported():
        metric = collector.metrics.get("rollwright_release_phase")
        return [attributes_of(point) for point in metric.gauge.data_points] if metric else []

    eventually(exported, [named | {"phase": "holding", "awaits": "promotion"}])
    steer(sandbox, web, "abort")
    wait_failed(web, v1=3, v2=0)
    root = wait_for(lambda: spans(2).get("rollout"), "the trace to end")
    assert {"step", "abort"} <= spans(2).keys()
    assert (root.attributes["rollwright.outcome"], root.error) == ("failed", "aborted, or past its deadline")
    assert reading(process, "release_phase", **named, phase="failed") == 1

    steer(sandbox, set_policy(web, steps=None), "retry")
    root = wait_for(lambda: spans("2/1").get("rollout"), "the retry's trace to end")
    assert (root.attributes["rollwright.outcome"], "grow" in spans("2/1")) == ("completed", True)
    assert [reading(process, ENDED, outcome=outcome) for outcome in ("failed", "completed")] == [1, 2]
    assert reading(process, "release_phase") == 0
    eventually(exported, [])


@pytest.mark.native_only
def test_a_collector_that_never_answers_holds_up_neither_a_rollout_nor_the_end(own_controllers, deploy):
    with socket.create_server(("127.0.0.1", 0)) as deaf:
        env = {
            "OTEL_EXPORTER_OTLP_ENDPOINT": f"http://127.0.0.1:{deaf.getsockname()[1]}",
            "OTEL_EXPORTER_OTLP_TIMEOUT": "3600",
            "OTEL_BSP_SCHEDULE_DELAY": "10",
        }
        process = own_controllers.start(env=env)
        web = deploy().wait_complete()
        deaf.settimeout(60)
        with deaf.accept()[0]:
            web.roll("v2")
            assert process.stop(grace=20) == 0


@pytest.mark.native_only
def test_the_otlp_exporters_are_not_imported_unless_export_is_on(own_controllers, deploy):
    process = own_controllers.start(
        program=after("import sys; sys.modules['opentelemetry.exporter.otlp'] = None")
    )
    deploy().wait_complete()
    assert process.stop() == 0


@pytest.mark.native_only
def test_settings_that_a_platform_injects_get_warnings_and_the_controller_runs(
    own_controllers, collector, deploy
):
    injected = {
        "OTEL_METRICS_EXPORTER": "console",
        "OTEL_EXPORTER_OTLP_METRICS_PROTOCOL": "grpc",
        # The SDK reads these two on import.
        "OTEL_PYTHON_CONTEXT": "absent",
        "OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT": "many",
    }
    process = own_controllers.start(env=collector.env | injected)
    deploy(replicas=1).wait_complete()
    wait_for(lambda: collector.spans, "a span")
    warnings = [line for line in process.log().splitlines() if '"level": "warning"' in line]
    assert [name for name in injected if not any(name in line for line in warnings)] == []
