"""`compare` and `threshold`, on a real Prometheus.

Most of a gate's time is spent waiting for scrapes, so each test runs several releases side by side.
"""

import re
import time

import pytest

from controller.model.resources import NATIVE, POLICIES
from controller.model.timestamp import Timestamp
from tests.support import manifests
from tests.support.deployments import Deployment
from tests.support.gates import (
    ERRORS,
    REQUESTS,
    compare,
    endpoints_file,
    measurement,
    record,
    threshold,
    wait_measured,
    wait_passed,
    wait_stopped,
    wait_trouble,
)
from tests.support.rollouts import wait_held
from tests.support.waiting import wait_for

pytestmark = pytest.mark.beyond_builtin

RATE = 20_000  # requests a second for each pod, so that one window leaves no doubt
STABLE, SAME, WORSE = (
    f"{tag}-errors{percent}-rps{RATE}" for tag, percent in (("v1", 1), ("v2", 1), ("v3", 3))
)
AT_ONCE = [{"weight": 50, "hold": "0s"}]
DURATIONS = 'http_request_duration_seconds_{}{{namespace="$namespace",pod=~"$pods"{}}}'
SLOW = f"{DURATIONS.format('count', '')} - " + DURATIONS.format("bucket", ',le="0.25"')


def release(deployment, image):
    return deployment.wait_complete().update(image)


def test_a_release_that_is_ready_and_worse_is_stopped_and_says_why(
    start, gated, prometheus, admin, namespace
):
    policy = manifests.rollout_policy(
        selector={"matchLabels": {"tier": "web"}}, steps=AT_ONCE, gates=[compare()]
    )
    admin.create(POLICIES, namespace, policy)
    plain = manifests.deployment("plain", STABLE, scraped=True)
    plain["metadata"]["labels"] = {"tier": "web"}
    by_hash = {
        field: query.replace('pod=~"$pods"', 'pod_template_hash="$hash"')
        for field, query in (("bad", ERRORS), ("total", REQUESTS))
    }
    stable = [
        Deployment.create(admin, NATIVE, namespace, plain),
        gated("hashed", STABLE, compare(**by_hash), steps=AT_ONCE),
        # The stable revision has no error, and so no series for one. Its name is cut in its pods' names.
        gated("with.a-long-name-" + "x" * 42, f"v1-rps{RATE}", compare(), steps=AT_ONCE),
        gated(
            "slow", STABLE, compare("latency", bad=SLOW, total=DURATIONS.format("count", "")), steps=AT_ONCE
        ),
        gated("hungry", STABLE, threshold(), steps=AT_ONCE),
        gated("dry", STABLE, compare(dryRun=True)),
    ]
    start(prometheus=prometheus.url)
    plain, hashed, long_name, slow, hungry, dry = (
        release(each, f"{WORSE}-latency300-memory300") for each in stable
    )

    for each in (plain, hashed, long_name):
        outcome = wait_stopped(each)
        assert (outcome["gate"], outcome["reason"]) == ("errors", "GateFailed")
        assert each.events("RolloutStepFinished") == []
    found, cause = measurement(plain, "errors"), wait_stopped(plain)["cause"]
    (new_bad, new_total), (stable_bad, stable_total) = found["new"], found["stable"]
    assert (new_bad / new_total, stable_bad / stable_total) == pytest.approx((0.03, 0.01), abs=0.006)
    rate = r"[\d.]+% bad on revision {} \([\d,]+ of [\d,]+\)"
    assert re.search(f"gate errors: .*{rate.format(2)}, against {rate.format(1)}", cause)
    # The cause outlives the Deployment's copy of the record.
    assert record(plain.replica_sets()[-1])["outcome"]["cause"] == cause
    assert cause in plain.wait_event("RolledBackAutomatically")["message"]
    assert measurement(long_name, "errors")["stable"][0] == 0

    assert wait_stopped(slow)["gate"] == "latency"
    assert "is above the maximum of 200, 3 times in a row" in wait_stopped(hungry)["cause"]
    assert "is a dry run" in dry.wait_event("GateFailed")["message"]
    assert dry.condition("Progressing") == ("Unknown", "RolloutHeld")


def test_a_step_waits_for_a_verdict_and_the_next_template_inherits_none(start, gated, prometheus):
    web = gated("web", STABLE, compare(), threshold(), steps=AT_ONCE)
    clean = gated("clean", f"v1-rps{RATE}", compare(), steps=AT_ONCE)
    # The server spells these two numbers in another way than we do, which must not defeat a write's guard.
    odd = [threshold(f"n{n}", query=query, most=1e30) for n, query in enumerate(("5e-6", "vector(1e21)"))]
    extreme = gated("extreme", STABLE, *odd, steps=AT_ONCE)
    replaced = gated("replaced", STABLE, compare(), steps=[*AT_ONCE, {"weight": 50}])
    start(prometheus=prometheus.url)
    release(replaced, SAME)
    release(extreme, SAME)
    release(clean, f"v2-rps{RATE}")
    release(web, SAME).wait(
        lambda found: "until it passes gate" in str(found.status), "to wait for its gates"
    )

    wait_held(replaced, "step 2 of 2", **{STABLE: 1, SAME: 1})
    assert measurement(replaced, "errors")["verdict"] == "passed"
    wait_stopped(replaced.update(WORSE))
    assert record(replaced.get()).get("stepsDone", 0) == 0

    assert measurement(extreme.wait_complete(), "n0")["value"] == 5e-6
    assert web.wait_complete().sizes() == {STABLE: 0, SAME: 2}
    wait_for(lambda: len(web.events("GatePassed")) == 2, "an event for each gate")
    assert "under 1% is negligible" in wait_passed(clean.wait_complete(), "errors")["summary"]


def test_no_data_holds_the_step_and_is_inconclusive_at_the_timeout(start, gated, prometheus):
    misspelt = REQUESTS.replace("namespace=", "namepsace=")
    no_bucket = SLOW.replace("0.25", "0.3")
    cases = {
        "empty": (compare(total=misspelt), "`total` gave nothing for revision 2"),
        "bucket": (compare(bad=no_bucket), 'le="0.3"'),
        "nan": (threshold(query="vector(0) / 0"), "`query` gave no number"),
        "none": (threshold(query=misspelt), "`query` gave nothing"),
        "syntax": (threshold(query="sum(oops"), "refused the query (HTTP 400)"),
        "range": (threshold(query="vector(1)[5s:1s]"), "gives a range"),
    }
    stable = {name: gated(name, STABLE, gate, steps=AT_ONCE) for name, (gate, _) in cases.items()}
    start(prometheus=prometheus.url)
    releases = {name: release(each, SAME) for name, each in stable.items()}
    for name, (gate, words) in cases.items():
        assert "verdict" not in wait_trouble(releases[name], gate["name"], words)
        wait_held(releases[name], words, **{STABLE: 1, SAME: 1})
    assert releases["syntax"].condition("ReplicaFailure") == ("True", "GateUnusable")
    assert "parse error" not in str(releases["syntax"].get())

    for name, (gate, _) in cases.items():
        releases[name].update(rollout={"gates": [gate | {"timeout": "2s"}]})
    for name, (_, words) in cases.items():
        outcome = wait_stopped(releases[name])
        assert (outcome["reason"], words in outcome["cause"]) == ("GateInconclusive", True)


def test_while_prometheus_is_down_a_release_holds_and_then_goes_on(start, gated, prometheus):
    web = gated("web", STABLE, compare(), steps=[{"weight": 50, "hold": "1h"}])
    start(prometheus=prometheus.url)
    wait_passed(release(web, SAME), "errors")
    with prometheus.down():
        wait_trouble(web, "errors", "endpoint prometheus refused the connection")
        # The earlier pass does not end a step of which the gate has not seen the end.
        wait_held(
            web.update(rollout={"steps": AT_ONCE}), "until it passes gate errors", **{STABLE: 1, SAME: 1}
        )
    assert web.wait_complete().sizes() == {STABLE: 0, SAME: 2}


def test_a_gate_that_has_passed_goes_on_watching_with_few_writes(
    start, gated, prometheus, namespace, audit, cli
):
    steps = [{"weight": 50, "hold": "0s"}, {"weight": 50, "gates": []}]
    web = gated("web", STABLE, compare(), steps=steps)
    start(prometheus=prometheus.url)
    wait_held(release(web, SAME), "step 2 of 2", **{STABLE: 1, SAME: 1})
    seen = wait_measured(web, "errors", lambda found: found["samples"] >= 4, "to have four samples")[
        "samples"
    ]
    audit.reset()
    wait_measured(web, "errors", lambda found: found["samples"] >= 2 * seen, "to have twice the samples")
    assert len([write for write in audit.writes() if write.resource != "events"]) <= 1

    (canary,) = web.pods(SAME)
    prometheus.set_traffic(namespace, canary.name, "errors5")
    first = wait_stopped(web)
    assert "gate errors: lately " in first["cause"]

    # The same ReplicaSet gets a new pod, which works. Nothing of the first attempt counts against it.
    cli("retry", "web")
    wait_held(web, "step 2 of 2", **{STABLE: 1, SAME: 1})
    bad, total = measurement(web, "errors")["new"]
    assert bad / total == pytest.approx(0.01, abs=0.004)


def test_a_pod_that_restarts_warms_up_again_and_no_request_counts_twice(start, gated, prometheus, namespace):
    web = gated("web", STABLE, compare(warmUp="3s"))
    start(prometheus=prometheus.url)
    before = wait_passed(release(web, SAME), "errors")
    (canary,) = web.pods(SAME)
    prometheus.restart_container(namespace, canary.name)
    restarted = time.time()

    def is_after_the_restart(found):
        return found.get("verdict") == "passed" and Timestamp.parse(found["until"]) > restarted + 2

    after = wait_measured(web, "errors", is_after_the_restart, "to pass again")
    bad, total = after["new"]
    seconds = Timestamp.parse(after["until"]) - Timestamp.parse(before["until"])
    assert 0 < total - before["new"][1] < RATE * (seconds - 2)
    assert bad / total == pytest.approx(0.01, abs=0.004)


def test_a_new_leader_works_the_evidence_out_again(own_controllers, gated, prometheus, namespace, tmp_path):
    gate = compare()
    gate["compare"]["negligible"] = "0%"  # With no error on either side, no verdict can come.
    web = gated("web", f"v1-rps{RATE}", gate)
    flags = ["-n", namespace, "--system-namespace", namespace, "--lease-duration", "4"]
    flags += ["--endpoints", endpoints_file(tmp_path, prometheus=prometheus.url)]
    first = own_controllers.run(*flags)
    release(web, f"v2-rps{RATE}")
    second = own_controllers.run(*flags)
    before = wait_measured(web, "errors", lambda found: found.get("samples", 0) >= 4, "to have four samples")
    (clock,) = (each["undecidedSince"] for each in record(web.get())["gates"])
    first.kill()

    def is_by_the_second(found):
        return "started" in second.log() and found["samples"] > before["samples"]

    after = wait_measured(web, "errors", is_by_the_second, "to go on")
    seconds = Timestamp.parse(after["until"]) - Timestamp.parse(before["until"])
    assert after["new"][1] - before["new"][1] == pytest.approx(RATE * seconds, abs=RATE)
    assert [each["undecidedSince"] for each in record(web.get())["gates"]] == [clock]
    prometheus.set_traffic(namespace, web.pods(f"v2-rps{RATE}")[0].name, "errors1")
    assert wait_stopped(web)["reason"] == "GateFailed"
