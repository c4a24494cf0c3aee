"""A whole application at once. Each test has Deployments of both kinds."""

import json
import signal
from subprocess import CompletedProcess

import pytest
from click.testing import CliRunner

from controller.api import BadInput, Client, NotFound
from controller.cli.main import rollwright
from controller.model import deployment as model
from controller.model import names
from controller.model.resources import CUSTOM, NATIVE
from controller.sandbox.cluster import ROLLWRIGHT
from controller.views.targets import AT_ONCE
from tests.support import manifests
from tests.support.commands import Commands
from tests.support.deployments import Deployment
from tests.support.proxy import FaultProxy
from tests.support.rollouts import wait_held
from tests.support.terminal import Terminal, plain
from tests.support.waiting import PATIENCE, wait_for

pytestmark = [pytest.mark.beyond_builtin, pytest.mark.usefixtures("_custom_kind")]


class InProcess(Commands):
    """Spares each command the start of an interpreter."""

    def attempt(self, *arguments):
        result = CliRunner().invoke(rollwright, [*arguments, *map(str, self._flags)], catch_exceptions=False)
        return CompletedProcess(arguments, result.exit_code, result.stdout, result.stderr)


@pytest.fixture
def run(sandbox, namespace):
    return InProcess(sandbox.kubeconfig, namespace)


@pytest.fixture
def create(admin, namespace):
    """Creates a Deployment with the label `part-of=NAMESPACE`, unless it is `apart`."""

    def labelled(kind, name, image="v1", replicas=1, *, apart=False, **spec):
        manifest = manifests.deployment(name, image, replicas, kind=kind, **spec)
        manifest["metadata"]["labels"] = {} if apart else {"part-of": namespace}
        return Deployment.create(admin, kind, namespace, manifest)

    return labelled


@pytest.fixture
def start(sandbox, namespace):
    started = []

    def spawn(*words, kubeconfig=sandbox.kubeconfig, where=namespace):
        started.append(sandbox.spawn("cli", [*ROLLWRIGHT, *words, "--kubeconfig", kubeconfig, "-n", where]))
        return started[-1]

    yield spawn
    for process in started:
        process.kill()
        print(process.log())
        assert "Traceback" not in process.log()


def says(process, *words):
    """Wait for a line that has all of these words."""

    def found():
        return any(all(w in line for w in words) for line in process.log().splitlines()) or process.check()

    wait_for(found, f"a line with {words}")


@pytest.mark.usefixtures("shared_controller")
def test_each_is_tried_once_and_no_failure_stops_the_others(create, run, namespace):
    steps = {names.STEPS: "[{partition: 2}, {partition: 1}, {partition: 0}]"}
    canaries = [
        create(kind, name, replicas=3, annotations=steps) for kind, name in ((NATIVE, "web"), (CUSTOM, "api"))
    ]
    for kind in (NATIVE, CUSTOM):
        create(kind, "both", replicas=0, app=f"both-{kind.version}", apart=True)
    for each in canaries:
        wait_held(each.wait_complete().update("v2"), v1=2, v2=1)

    create(CUSTOM, "first", "bad", apart=True)
    result = run.attempt("promote", "gone", "web", "both", "first", "api", "deploy/web")
    assert result.returncode == 1
    assert [line.split()[:2] for line in result.stdout.splitlines()] == [
        ["deploy/web", "promoted:"],
        ["rwd/api", "promoted:"],
    ]
    missing, ambiguous, refused = result.stderr.splitlines()
    assert ("'gone'" in missing, "Which one" in ambiguous, "promote rwd/first" in refused) == (True,) * 3
    for each in canaries:
        wait_held(each, v1=1, v2=2)

    result = run.attempt("status", "web", "gone", "api")
    assert (result.returncode, result.stdout.count("> 2/3")) == (1, 2)
    statuses = json.loads(run("status", "-l", f"part-of={namespace}", "-o", "json"))
    assert [(each["name"], len(each["replicaSets"])) for each in statuses] == [("api", 2), ("web", 2)]
    assert run("undo", "-l", f"part-of={namespace}").count("rolled back to revision 1") == 2
    assert "no Deployment in namespace" in run.fails(1, "restart", "-l", "part-of=nothing")


def test_one_that_cannot_be_read_fails_alone(create, run, namespace, monkeypatch):
    create(CUSTOM, "odd", replicas=7), create(NATIVE, "web")
    # The shipped schema admits no such object, but an edited one may.
    decode = model._decode
    monkeypatch.setattr(model, "_decode", lambda raw: decode(raw.replace(b'"replicas":7', b'"replicas":"7"')))
    for words in (["odd", "web"], ["-l", f"part-of={namespace}"]):
        result = run.attempt("restart", *words)
        assert (result.returncode, result.stdout) == (1, "deploy/web restarted\n")
        assert f"error: rwd/odd in {namespace} cannot be read" in result.stderr


@pytest.mark.usefixtures("shared_controller")
def test_ten_aborts_run_together_and_are_reported_in_order(sandbox, create, start, namespace):
    policy = {names.PARTITION: "1"}
    ten = [create((NATIVE, CUSTOM)[n % 2], f"app-{n}", annotations=policy) for n in range(10)]
    for each in ten:
        each.wait_complete().update("v2")
    for each in ten:
        wait_held(each, v1=1, v2=0)
    with FaultProxy(sandbox.kubeconfig) as proxy:
        # No write gets through until all ten are sent, which they never would be in turn.
        writes = proxy.hold("PATCH", times=None)
        aborting = start("abort", "-l", f"part-of={namespace}", kubeconfig=proxy.kubeconfig)
        writes.wait(10, timeout=20)
        writes.release()
        assert aborting.wait(PATIENCE) == 0
    titles = [f"{('deploy', 'rwd')[n % 2]}/app-{n}" for n in range(10)]
    assert [line.split()[0] for line in aborting.log().splitlines() if " aborted" in line] == titles


@pytest.mark.usefixtures("shared_controller")
def test_a_watch_outlasts_those_that_fail_and_names_each(sandbox, create, start, namespace):
    create(NATIVE, "broken", "missing", progressDeadlineSeconds=1)
    slow, doomed = create(CUSTOM, "slow", "bad"), create(NATIVE, "doomed", "bad")
    text = start("status", "broken", "slow", "gone", "doomed", "-w")
    lines = start("status", "-l", f"part-of={namespace}", "-w", "-o", "json")
    flags = ("--kubeconfig", sandbox.kubeconfig, "-n", namespace)
    with Terminal("status", "broken", "slow", "-w", *flags, columns=80, rows=24) as terminal:
        frame = terminal.frame(r"NAME.*deploy/broken +failed.*rwd/slow +progressing")
    assert len(plain(frame).splitlines()) == 3
    says(text, "warning: the rollout of deploy/broken failed", "still waiting")
    says(lines, '"name": "doomed"')

    doomed.delete()
    slow.heal(*slow.pods())
    assert (text.wait(PATIENCE), lines.wait(PATIENCE)) == (1, 1)
    failed, missing, deleted = text.log().splitlines()[-3:]
    assert failed.startswith("error: the rollout of deploy/broken failed")
    assert ("'gone'" in missing, deleted) == (True, "error: deploy/doomed was deleted")
    assert text.log().count("rwd/slow complete") == text.log().count("deploy/broken failed: revision") == 1
    statuses = [json.loads(line) for line in lines.log().splitlines() if line.startswith("{")]
    last = {each["name"]: (each["state"], len(each["replicaSets"])) for each in statuses}
    assert (last["broken"], last["slow"]) == (("failed", 1), ("complete", 1))


def test_fifty_share_six_watches_and_one_timeout_and_take_turns(sandbox, create, start, namespace):
    for n in range(50):
        create((NATIVE, CUSTOM)[n % 2], f"app-{n}")
    with FaultProxy(sandbox.kubeconfig) as proxy:
        waiting = start("status", "-l", f"part-of={namespace}", "--timeout=3s", kubeconfig=proxy.kubeconfig)
        assert waiting.wait(PATIENCE) == 1
        assert waiting.log().count("error: gave up on") == 50
        assert len(proxy.seen("WATCH")) == 6

        stuck = proxy.hold("PATCH", times=None, where=lambda request: not request.path.endswith("/app-1"))
        pausing = start("pause", "-l", f"part-of={namespace}", kubeconfig=proxy.kubeconfig)
        stuck.wait(AT_ONCE)
        pausing.send_signal(signal.SIGINT)
        assert pausing.wait(PATIENCE) == 130
        assert len(proxy.writes()) == AT_ONCE + 1
    assert pausing.log() == "rwd/app-1 paused\n", "what was done behind a slow one is reported"


@pytest.mark.usefixtures("shared_controller")
def test_list_follows_what_is_created_changed_and_deleted(sandbox, create, start, namespace):
    web, selector = create(NATIVE, "web").wait_complete(), f"part-of={namespace}"
    create(CUSTOM, "other", apart=True)
    with FaultProxy(sandbox.kubeconfig) as proxy:
        rows = start("list", "-w", "-A", "-l", selector, kubeconfig=proxy.kubeconfig, where="default")
        lines = start("list", "--watch", "-o", "json")
        says(rows, namespace, "deploy/web", "complete")
        says(lines, '"name": "web"')
        reads = len(proxy.seen("GET"))
        api = create(CUSTOM, "api", "missing")
        says(rows, "rwd/api", "ImagePullBackOff")
        flags = ("--kubeconfig", sandbox.kubeconfig, "-n", namespace)
        with Terminal("list", "-w", *flags, columns=80, rows=24) as terminal:
            terminal.frame(r"rwd/api .*ImagePullBackOff.*deploy/web +complete")
            assert len(proxy.seen("GET")) == reads, "it polls"
            api.delete()
            terminal.frame(r"CAUSE\nrwd/other")
        web.patch({"metadata": {"labels": None}})
        says(rows, "rwd/api", "deleted")
        says(rows, "deploy/web", "unselected")
        says(lines, '"name": "api"', '"gone": "deleted"')
        rows.send_signal(signal.SIGINT)
        assert rows.wait(PATIENCE) == 130
    assert [rows.log().count(word) for word in ("NAMESPACE", "deploy/web", "other", "\x1b")] == [1, 2, 0, 0]
    assert [json.loads(line)["name"] for line in lines.log().splitlines()].count("web") == 1


def test_set_image_changes_what_kubectl_would_or_nothing(sandbox, create, run, namespace):
    template = manifests.template("web", initContainers=[{"name": "setup", "image": "setup:1"}])
    template["spec"]["containers"].append({"name": "sidecar", "image": "sidecar:1"})
    web, api = (
        create(kind, name, app="web", template=template) for kind, name in ((NATIVE, "web"), (CUSTOM, "api"))
    )
    create(NATIVE, "plain", apart=True)

    def images(deployment):
        spec = deployment.get()["spec"]["template"]["spec"]
        return [each["image"] for each in spec["containers"] + spec["initContainers"]]

    assert run("set", "image", "deploy/web", "app=app:2", "setup=setup:2") == (
        "deploy/web image updated: app=app:2, setup=setup:2\n"
    )
    api.update(paused=True)
    result = run.attempt("set", "image", "--all", "app=app:2", "setup=setup:2")
    assert result.returncode == 1
    assert result.stdout.splitlines()[1] == "deploy/web already has those images; nothing to do"
    assert result.stderr.splitlines() == [
        "warning: rwd/api: it is paused, so no pod is replaced until `rollwright resume`",
        "error: deploy/plain has no container 'setup'; it has app. Nothing was written to it.",
    ]
    assert run("set", "image", "rwd", "-l", f"part-of={namespace}", "*=x", "--dry-run") == (
        "rwd/api image updated: app=x, sidecar=x, setup=x (dry run)\n"
    )
    assert images(web) == images(api) == ["app:2", "sidecar:1", "setup:2"]

    with Client(sandbox.kubeconfig, namespace=namespace) as client:
        with pytest.raises(NotFound, match="it has app, sidecar, setup"):
            client.set_image("api", {"app": "y", "nope": "y"})
        for bad in ({}, "app=y", {"app": None}, {"app": "y z"}):
            with pytest.raises(BadInput):
                client.set_image("api", bad)
        assert images(api)[0] == "app:2"
        assert [client.set_image("api", {"sidecar": "s", "*": "x"}).changed for _ in range(2)] == [
            True,
            False,
        ]
    assert images(api) == ["x", "s", "x"]
