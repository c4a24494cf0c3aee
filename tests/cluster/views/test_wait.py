"""`status --watch`, as a pipeline uses it."""

import json

import pytest

from controller.model import names
from controller.sandbox.cluster import ROLLWRIGHT
from tests.support.commands import Commands
from tests.support.proxy import FaultProxy
from tests.support.waiting import PATIENCE, wait_for

pytestmark = pytest.mark.beyond_builtin


@pytest.fixture
def run(sandbox, namespace):
    return Commands(sandbox.kubeconfig, namespace)


@pytest.fixture
def watch(sandbox, namespace):
    started = []

    def start(*flags, kubeconfig=sandbox.kubeconfig):
        command = [*ROLLWRIGHT, "status", "web", "-w", *flags, "--kubeconfig", kubeconfig, "-n", namespace]
        started.append(sandbox.spawn("watch", command))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        print(process.log())
        assert "Traceback" not in process.log()


def says(process, words):
    wait_for(lambda: words in process.log() or process.check(), f"the watch to say {words!r}")


@pytest.mark.parametrize("kind", ["custom"], indirect=True)
def test_it_waits_through_holds_unless_asked_to_end_at_one(deploy, run, watch):
    steps = {names.STEPS: "[{partition: 1, hold: 1h}, {partition: 0}]"}
    web = deploy(annotations=steps).wait_complete().update("v2")
    to_the_end, to_the_gate = watch(), watch("--until", "manual-hold", "-o", "json")
    assert "holding: revision 2, 1/2 updated" in run("status", "web", "--until", "hold").splitlines()[-1]
    says(to_the_gate, '"awaits": "time"')

    run("promote", "web")
    assert to_the_gate.wait(PATIENCE) == 0
    last = json.loads(to_the_gate.log().splitlines()[-1])
    assert (last["awaits"], last["step"]["number"]) == ("promotion", 2)
    web.wait_complete()  # Every pod is new and available, which is all that kubectl asks.
    assert json.loads(run("status", "web", "-o", "json"))["state"] == "holding"
    says(to_the_end, "at step 2 of 2")

    run("promote", "web")
    assert to_the_end.wait(PATIENCE) == 0
    assert "complete: revision 2, 2/2 updated" in to_the_end.log().splitlines()[-1]
    assert "\x1b" not in to_the_end.log()
    assert web.sizes() == {"v1": 0, "v2": 2}


def test_a_failure_and_a_deletion_end_it_with_1(deploy, run, watch):
    web = deploy(image="missing", progressDeadlineSeconds=1)
    assert "failed: no progress within the deadline" in run.fails(1, "status", "web", "--watch")

    web.update("bad", progressDeadlineSeconds=600)
    watching = watch()
    says(watching, "progressing: revision 2")
    web.delete()
    assert watching.wait(PATIENCE) == 1
    assert "web was deleted" in watching.log()


@pytest.mark.native_only
def test_an_abort_ends_it_with_what_ailed_the_pods_that_are_gone(deploy, run, watch):
    deploy().wait_complete().update("crash")
    watching = watch()
    says(watching, "CrashLoopBackOff")
    run("abort", "web")
    assert watching.wait(PATIENCE) == 1
    error = watching.log().splitlines()[-1]
    assert "aborted on request" in error
    assert "CrashLoopBackOff: 1 pod of revision 2" in error


@pytest.mark.parametrize(("kind", "image"), [("native", "v1"), ("custom", "bad")], indirect=["kind"])
def test_the_verdict_on_an_older_generation_is_not_reported(deploy, own_controllers, watch, image):
    controller = own_controllers.start()
    web = deploy(image=image, progressDeadlineSeconds=1)
    if image == "bad":
        web.wait_condition("Progressing", "False", "ProgressDeadlineExceeded")
    else:
        web.wait_complete()
    controller.kill()
    web.update(progressDeadlineSeconds=600)

    watching = watch()
    says(watching, "pending: revision 1")
    says(watching, "NoController")
    assert watching.poll() is None


@pytest.mark.native_only
def test_a_stalled_watch_gives_no_verdict_on_what_it_last_saw(sandbox, deploy, own_controllers, watch):
    controller = own_controllers.start()
    web = deploy(replicas=1).wait_complete()
    controller.kill()
    web.make_unready(*web.pods())
    wait_for(lambda: not web.replica_set("v1").count("availableReplicas"))
    with FaultProxy(sandbox.kubeconfig) as proxy:
        proxy.hold("WATCH", "/deployments")
        watching = watch(kubeconfig=proxy.kubeconfig)
        says(watching, "progressing")
        web.update("v2").heal(*web.pods())
        says(watching, "to see generation 2")
        assert "complete" not in watching.log()


@pytest.mark.native_only
def test_it_outlasts_a_broken_link_but_not_its_timeout(sandbox, deploy, run, watch):
    web = deploy(image="missing")
    with FaultProxy(sandbox.kubeconfig) as proxy:
        watching = watch(kubeconfig=proxy.kubeconfig)
        says(watching, "ImagePullBackOff")
        assert "gave up on web after 2s" in run.fails(1, "status", "web", "--timeout", "2s")
        assert len(proxy.seen("WATCH")) >= 3
        assert len(proxy.seen("GET", "/pods")) <= 2, "it polls"

        proxy.go_down()
        says(watching, "warning: waiting to watch")
        web.heal(*web.pods())
        proxy.come_up()
        assert watching.wait(PATIENCE) == 0
