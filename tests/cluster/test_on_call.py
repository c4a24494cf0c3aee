"""Incidents, through the commands that an operator types."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from controller.model import names
from controller.model.resources import CUSTOM, Resource
from controller.sandbox.pods import TROUBLE
from tests.support import manifests
from tests.support.rollouts import set_policy, wait_failed, wait_held
from tests.support.waiting import eventually, wait_for

pytestmark = pytest.mark.beyond_builtin

QUOTAS = Resource("", "v1", "resourcequotas", "ResourceQuota")
MANUAL = {names.STEPS: "[{weight: 25}, {weight: 50}]"}
GUIDE = Path(__file__).parents[2] / "docs/guides/inspect.md"


def causes(summary):
    return [f"{cause['reason']}: {cause['message']}" for cause in summary["causes"]]


def test_an_abort_says_who_and_why_and_no_restart_lifts_it(deploy, cli):
    web = wait_held(deploy(replicas=4, annotations=MANUAL).wait_complete().update("v2"), v1=3, v2=1)
    cli("abort", "web", "--reason", "p99 \x1b[2J[red]doubled")
    wait_failed(web, v1=4, v2=0)
    for output in (cli("status", "web"), cli("list"), cli("history", "web")):
        assert ("[red]doubled" in output, "\x1b" in output) == (True, False)
    assert "admin ran abort" in cli("history", "web")
    assert "(by admin): p99" in web.wait_event("RolloutAborted")["message"]

    assert "the reason was not stored" in cli.attempt("abort", "web", "--reason", "again").stderr
    refusal = cli.fails(1, "restart", "web")
    assert "`rollwright undo` and then `rollwright restart`" in refusal
    assert "`rollwright retry`" in refusal
    before = web.pod_uids()
    web.update(template={"metadata": {"annotations": {names.RESTARTED_AT: "noon"}}}).wait_observed().settle()
    assert (web.pod_uids(), web.condition("Progressing")[0]) == (before, "False")

    cli("undo", "web")
    cli("restart", "web")
    cli("status", "web", "--timeout=1m")
    eventually(lambda: ({pod.image for pod in web.pods()}, web.pod_uids() & before), ({"v1"}, set()))


def test_undo_skips_the_steps_and_the_revision_that_was_aborted(deploy, cli):
    web = wait_held(deploy(replicas=4, annotations=MANUAL).wait_complete().update("v2"), v1=3, v2=1)
    cli("abort", "web")
    wait_held(web.update("v3"), v1=3, v2=0, v3=1)
    cli("promote", "web", "--full")
    web.wait_complete().annotate({"meta.helm.sh/release-name": "shop"})

    done = cli.attempt("undo", "web")
    assert "rolled back to revision 1" in done.stdout
    assert "Its own way is `helm rollback shop`" in done.stderr
    web.wait_sizes(v1=4, v2=0, v3=0).wait_complete()

    assert "is going back to revision 3" in cli("undo", "web", "--with-steps")
    wait_held(web, v1=3, v2=0, v3=1)
    assert "revision 2 was aborted" in cli.attempt("undo", "web", "--to-revision=2").stderr
    wait_held(web, v1=3, v2=1, v3=0)
    history = json.loads(cli("history", "web", "-o", "json"))["revisions"]
    ends = [(each["outcome"] or {}).get("result") for each in history]
    assert ends == ["succeeded", "superseded", None]
    assert [(each["command"], each["by"]) for each in history[0]["commands"]] == [("undo", "admin")]


def test_the_documented_pipeline_promotes_only_what_it_tested(deploy, sandbox, kind, namespace, tmp_path):
    web = deploy(replicas=4, annotations={names.STEPS: "[{weight: 25}]"}).wait_complete()
    script = re.search(r"## Wait for it in a pipeline\n\n```sh\n(.*?)```", GUIDE.read_text(), re.DOTALL)[1]
    flags = f'"$@" --kubeconfig {sandbox.kubeconfig} -n {namespace}'
    tools = f"rollwright() {{ {sys.executable} -m controller {flags}; }}\n"
    tools += f"kubectl() {{ {sandbox.kubectl} {flags}; }}\nexport -f rollwright\n"

    def run(image, smoke_test="true"):
        manifest = manifests.deployment(image=image, replicas=4, kind=kind)
        (tmp_path / "web.yaml").write_text(json.dumps(manifest))
        (tmp_path / "smoke-test").write_text(f"#!/bin/bash\n{smoke_test}\n")
        (tmp_path / "smoke-test").chmod(0o755)
        return subprocess.run(["bash", "-ec", tools + script], cwd=tmp_path, capture_output=True, text=True)

    for image in ("v2", "v2"):  # The second time, the template is unchanged.
        done = run(image)
        assert (done.returncode, web.sizes()) == (0, {"v1": 0, "v2": 4}), done.stderr
    done = run("v3", "rollwright set image web app=app:v4 && rollwright status web --until hold")
    assert (done.returncode, "it is now at revision 4, not 3" in done.stderr) == (1, True), done.stderr
    wait_held(web, v1=0, v2=3, v3=0, v4=1)


def test_fail_fast_rolls_back_pods_that_cannot_work_and_lets_good_ones_run(deploy, cli, audit):
    flaky, unmounted, good = (deploy(name) for name in ("flaky", "unmounted", "good"))
    for each, image in ((flaky, "flaky"), (unmounted, "unmounted"), (good, "v2")):
        set_policy(each.wait_complete(), failFast=True, autoRollback=True).update(image)
    wait_for(lambda: "without a restart" in cli("status", "good"), "the probation")
    wait_failed(flaky, v1=2, flaky=0)
    wait_failed(unmounted, v1=2, unmounted=0)
    wait_for(lambda: len(good.events("RolloutCompleted")) == 2, "the probation to end")

    listed = {each["name"]: causes(each) for each in json.loads(cli("list", "-o", "json"))}
    assert listed["flaky"] == [
        "CrashLoopBackOff: 2 pods of revision 2: container app: exited with code 3 (Error)"
    ]
    assert re.fullmatch(r"FailedMount: .* configmap \S+ not found", *listed["unmounted"])
    assert "exited with code 3" in cli("history", "flaky")
    assert re.search(r"`rollwright\s+undo`.*Revision 2  failed", cli("status", "flaky"), re.DOTALL)
    assert "exited with code 3" in flaky.wait_event("RolledBackAutomatically")["message"]
    good.settle()
    audit.reset()
    good.scale(3).wait_complete().settle()
    assert not [request for request in audit.requests() if request.resource == "pods"]


def test_a_quota_is_still_named_after_the_rollback(deploy, cli, admin, namespace):
    web = set_policy(deploy(strategy=manifests.rolling(1, 0)).wait_complete(), autoRollback=True)
    admin.create(QUOTAS, namespace, {"metadata": {"name": "limit"}, "spec": {"hard": {"pods": "2"}}})
    wait_for(lambda: admin.get(QUOTAS, namespace, "limit")["status"].get("used"), "the quota to be counted")
    web.update("v2").wait_condition("ReplicaFailure", "True", "FailedCreate")
    wait_failed(web.update(progressDeadlineSeconds=1), v1=2, v2=0)
    wait_for(lambda: web.condition("ReplicaFailure") is None, "the ReplicaSet to forget the quota")
    assert "exceeded quota: limit" in " ".join(cli("status", "web").split())
    assert "FailedCreate" in cli("list")
    assert "exceeded quota: limit" in web.wait_event("RolledBackAutomatically")["message"]
    assert "exceeded quota: limit" in cli("history", web.update("v1").wait_complete().name)


@pytest.mark.native_only
def test_each_trouble_that_a_kubelet_reports_has_one_cause(deploy, cli):
    expected = {
        "evicted": r"Evicted: .*EmptyDir.*",
        "flaky": r"CrashLoopBackOff: .*exited with code 3.*",
        "noexec": r"CrashLoopBackOff: .*cannot start: .*executable file not found.*",
        "probe": r"CrashLoopBackOff: .*killed by its probe: Startup probe failed.*",
        "unmounted": r"FailedMount: .*configmap .* not found",
    }
    for image in expected:
        deploy(image, image, replicas=1)

    def unexplained():
        listed = {each["name"]: "\n".join(causes(each)) for each in json.loads(cli("list", "-o", "json"))}
        return {name: found for name, found in listed.items() if not re.fullmatch(expected[name], found)}

    eventually(unexplained, {})
    assert "FailedMount" in cli.fails(1, "status", "unmounted", "--timeout=3s")


def test_a_finished_rollout_that_loses_its_pods_is_degraded(deploy, cli, kind, kubectl):
    web = deploy().wait_complete()
    web.make_unready(*web.pods())
    web.wait_condition("Available", "False", "MinimumReplicasUnavailable")
    status = json.loads(cli("status", "web", "-o", "json"))
    assert (status["state"], status["degraded"]) == ("progressing", True)
    assert ("Degraded" in cli("status", "web"), "degraded" in cli("list")) == (True, True)
    if kind == CUSTOM:
        web.heal(*web.pods())
        wait_held(web.wait_complete().annotate(MANUAL).update("v2"), v1=1, v2=1)
        header, row = (line.split()[-2:] for line in kubectl("get", "rwd").splitlines()[:2])
        assert (header, row) == (["STATE", "STEP"], ["holding", "1/2"])


@pytest.mark.native_only
def test_it_is_degraded_under_the_builtin_controller_too(deploy, cli, own_controllers, kubectl):
    own_controllers.start_builtin()
    web = deploy().wait_complete()
    kubectl("annotate", "pods", "--all", f"{TROUBLE}=crash")
    web.wait_condition("Available", "False", "MinimumReplicasUnavailable")
    assert "degraded" in cli("list")


def test_a_step_that_tries_nothing_says_so(deploy, cli):
    web = set_policy(deploy(replicas=1).wait_complete(), steps=[{"partition": "50%"}]).update("v2")
    done = cli.attempt("status", "web", "--until=manual-hold")
    assert (done.returncode, "nothing was tried" in done.stdout, "`weight`" in done.stderr) == (0, True, True)
    wait_held(set_policy(web, steps=[{"weight": 10}]), v1=1, v2=1).scale(0)
    assert "nothing was tried" in cli("status", "web", "--until=manual-hold")


def test_diff_status_and_an_event_warn_of_likely_mistakes(deploy, cli, kind, tmp_path):
    rising = {names.STEPS: "[{partition: 10%}, {partition: 25%}, {partition: 50%}]"}
    manifest = manifests.deployment(image="v2", kind=kind, annotations=rising | {names.FAIL_FAST: "true"})
    manifest["spec"]["template"]["metadata"]["annotations"] = MANUAL
    (tmp_path / "web.json").write_text(json.dumps(manifest))
    web = deploy().wait_complete()
    preview = cli.attempt("diff", "-f", tmp_path / "web.json", "-o", "json")
    assert json.loads(preview.stdout)[0]["outcome"] == "complete"
    web.patch(manifest)
    events = wait_for(lambda: (found := web.events("RolloutPolicyWarning"))[1:] and found, "two warnings")
    for text in (preview.stderr, cli.attempt("status", "web").stderr, str(events)):
        assert "the partition rises from step 1 to step 2" in text
        assert "rollwright.dev/steps has no effect on the pod template" in text


def test_stable_pods_make_up_the_minimum(deploy):
    web = deploy(replicas=10, annotations={names.STEPS: "[{weight: 50}]"}).wait_complete()
    web.update("bad").wait_sizes(v1=8, bad=5).scale(20).wait_sizes(v1=15, bad=10)
