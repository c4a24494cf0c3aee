"""What every command makes of the source that `migrate` leaves to be pruned, and of an unfinished move."""

import json
import re
import shlex

import pytest
from click.testing import CliRunner

from controller import api
from controller.cli.main import rollwright
from controller.model.migration import ROLE
from controller.model.resources import CUSTOM, NATIVE, REPLICA_SETS, other_kind
from controller.sandbox.cluster import ROLLWRIGHT
from controller.views.lookup import Reference
from tests.support import manifests
from tests.support.commands import InProcess, every_command
from tests.support.migration import WORD_FOR, side_by_side, workload
from tests.support.rbac import READ, grant
from tests.support.waiting import PATIENCE, wait_for

HELM = {"meta.helm.sh/release-name": "web"}
WAIT = ("--timeout", PATIENCE)

# What follows the name.
WRITES = {
    "set image": ["app=app:v3"],
    "undo": [],
    "restart": [],
    "pause": [],
    "resume": [],
    "promote": [],
    "abort": [],
    "retry": [],
}
TESTED_ONE_BY_ONE = {"list", "status", "history", "diff", "check", "pull", "push"}
TESTED_WITH_THEIR_OWN = {"migrate", "uninstall"}
READ_NO_DEPLOYMENT = {"run", "demo", "install", "convert", "hash"}

both_ways = pytest.mark.parametrize("to", [CUSTOM, NATIVE], ids=WORD_FOR.get)

pytestmark = pytest.mark.beyond_builtin
_controllers = pytest.fixture(side_by_side, scope="module", autouse=True)
web = pytest.fixture(workload, name="web")


@pytest.fixture
def cli(sandbox, namespace):
    return InProcess(sandbox.kubeconfig, namespace)


@pytest.fixture
def client(sandbox, namespace):
    with api.Client(sandbox.kubeconfig, namespace=namespace) as connected:
        yield connected


def start(web, kind=NATIVE):
    return web.create(kind, annotations=HELM, labels={"team": "a"}).wait_complete()


def move(web, to=CUSTOM):
    """The names of the source and of the target."""
    result = web.attempt(to)
    assert result.exit_code == 0, result.stderr
    web[to].wait_complete()
    web[other_kind(to)].wait(lambda found: not found.count("replicas"), "to count no pod")
    return str(Reference(other_kind(to), "web")), str(Reference(to, "web"))


def advice(text, program):
    """The arguments of the command that the text advises."""
    return shlex.split(re.search(f"`{program} ([^`]+)`", text)[1])


def listed(cli):
    return {each["apiVersion"]: each for each in json.loads(cli("list", "-ojson", "-l", "team=a"))}


def file_of(tmp_path, kind, *arguments, **fields):
    path = tmp_path / "app.json"
    path.write_text(json.dumps(manifests.deployment("web", *arguments, kind=kind, **fields)))
    return path


def test_no_command_and_no_method_is_left_out():
    commands = {each for each in every_command() if not each.startswith("sandbox")}
    assert commands == {*WRITES, *TESTED_ONE_BY_ONE, *TESTED_WITH_THEIR_OWN, *READ_NO_DEPLOYMENT}
    methods = {name.replace("_", " ") for name in vars(api.Client) if not name.startswith("_")}
    assert methods == {*WRITES, "list", "status", "wait", "history", "compare", "diff", "check", "close"}


@both_ways
def test_the_source_is_shown_as_moved_and_the_name_means_the_target(web, cli, client, to):
    start(web, other_kind(to)).roll("v2")
    source, target = move(web, to)

    rows = listed(cli)
    assert (rows[to.api_version]["state"], rows[to.api_version]["move"]) == ("complete", None)
    left = rows[other_kind(to).api_version]
    assert left["move"] == {"to": to.api_version, "finished": True, "prunedBy": "Helm"}
    assert (left["state"], left["paused"], left["awaits"], left["causes"]) == ("paused", True, None, [])
    assert re.search(f"^{source} +moved .* to {target}; Helm prunes", cli("list"), re.MULTILINE)
    screen = cli("status", source)
    assert [word in screen for word in ("Moved", target, "resume")] == [True, True, False]
    assert client.status(source).move.to == to.api_version
    assert sum(bool(each.move) for each in client.list().items) == 1

    for name in ("web", source):
        assert json.loads(cli("history", name, "-ojson"))["apiVersion"] == to.api_version
        assert f"{target} complete" in cli("status", name, *WAIT)
        assert cli("check", name).startswith(f"{target} has no gates")
        reads = client.history(name), client.compare(name, 1), client.check(name)
        for result in (client.wait(name, timeout=PATIENCE), *reads):
            assert (result.api_version, len(result.warnings)) == (to.api_version, name == source)
    assert f"so this is about {target}" in cli.attempt("history", source).stderr
    assert json.loads(cli("status", "web", "-ojson"))["apiVersion"] == to.api_version
    assert [each["state"] for each in json.loads(cli("status", "-l", "team=a", "-ojson"))] == ["complete"]
    for several in (["-l", "team=a"], [source, target]):
        assert [line.split()[1] for line in cli("status", *several, *WAIT).splitlines()] == [target]
    assert f"Did you mean {target}?" in cli.fails(1, "status", "wbe")


@both_ways
def test_a_write_goes_to_the_target_and_is_refused_for_the_source(web, cli, client, kubectl, tmp_path, to):
    start(web, other_kind(to)).roll("v2")
    source, target = move(web, to)
    before = web.declared()

    for command, rest in WRITES.items():
        refusal = cli.fails(1, *command.split(), source, *rest)
        assert f"{source} has moved, so use {target}" in refusal
        with pytest.raises(api.Refused, match="has moved"):
            getattr(client, command.replace(" ", "_"))(source, *[{"app": "app:v3"}] * len(rest))
        for aim in (["web"], ["-l", "team=a"]):
            result = cli.attempt(*command.split(), *aim, *rest, "--dry-run")
            assert target in result.stdout + result.stderr
            assert source not in result.stdout + result.stderr
    assert "has moved" in cli.fails(1, "pull", source, tmp_path)
    assert "has moved" in cli.fails(1, "set", "image", source.partition("/")[0], "--all", "app=app:v3")
    assert web.declared() == before
    assert cli("set", "image", "--all", "app=app:v2").startswith(f"{target} already has")

    kubectl(*advice(refusal, "kubectl"))
    assert list(listed(cli)) == [to.api_version]


def test_a_watch_sees_the_move_and_the_pruning(web, sandbox):
    start(web)
    connection = ["--kubeconfig", sandbox.kubeconfig, "-n", web.namespace]
    table = sandbox.spawn("list", [*ROLLWRIGHT, "list", "-w", *connection])

    def says(pattern):
        wait_for(lambda: re.search(pattern, table.log()), pattern)

    try:
        says("deploy/web +complete")
        move(web)
        says("deploy/web +moved")
        web.native.delete()
        says("deploy/web +deleted")
    finally:
        table.kill()
        print(table.log())


@both_ways
def test_diff_converts_a_file_of_the_kind_that_was_left(web, cli, client, tmp_path, to):
    start(web, other_kind(to))
    _, target = move(web, to)
    steps = {"rollwright.dev/steps": '[{"weight": 50}]'}

    def preview(kind, image):
        (found,) = json.loads(cli("diff", "-f", file_of(tmp_path, kind, image, annotations=steps), "-ojson"))
        return found

    for _ in ("while the source is there", "once it is pruned"):
        same, changed = preview(other_kind(to), "v1"), preview(other_kind(to), "v2")
        if to == NATIVE and not web.find(CUSTOM):  # A new custom Deployment waits for `migrate`.
            assert (same["new"], same["causes"][0]["reason"]) == (True, "AwaitingMigration")
            break
        assert (same["new"], same["replacesPods"], changed["replacesPods"]) == (False, False, True)
        assert (same["apiVersion"], same["convertedFrom"]) == (to.api_version, other_kind(to).api_version)
        assert changed["steps"] == preview(to, "v2")["steps"]
        assert preview(to, "v2")["convertedFrom"] is None
        text = cli("diff", "-f", file_of(tmp_path, other_kind(to)))
        assert re.match(f"{target} .*\n.* what `rollwright convert", text)
        assert client.diff(manifests.deployment(kind=other_kind(to))).items[0].converted_from
        web.api.delete(other_kind(to), web.namespace)
    refused = file_of(tmp_path, NATIVE, app="other")
    assert ("converted for rwd/web" in cli.fails(2, "diff", "-f", refused)) == (to == CUSTOM)


@pytest.mark.parametrize("pruned", [False, True], ids=["left", "pruned"])
def test_edits_that_were_pulled_before_a_move_are_carried_over(web, cli, tmp_path, pruned):
    start(web)
    cli("pull", "web", tmp_path)
    file = tmp_path / "web.yaml"
    file.write_text(file.read_text().replace("app:v1", "app:v2  # mine"))
    move(web)
    web.custom.scale(3)
    if pruned:
        web.native.delete()

    cli(*advice(cli.fails(1, "push", tmp_path), "rollwright"))

    assert re.search(f"{CUSTOM.api_version}.*# mine", file.read_text(), re.DOTALL)
    assert cli("push", tmp_path).splitlines()[1:] == [
        '  spec.template.spec.containers[app].image: "app:v1" -> "app:v2"'
    ]
    assert web.custom.wait_complete().sizes() == {"v1": 0, "v2": 3}


def test_an_interrupted_move_is_named_with_the_command_that_ends_it(web, cli, proxy, tmp_path):
    start(web)
    cli("pull", "web", tmp_path)
    proxy.answer("PATCH", "/replicasets/", code=403, times=None, where=lambda request: request.is_write)
    arguments = web.arguments(CUSTOM, "--yes", kubeconfig=proxy.kubeconfig)
    assert CliRunner().invoke(rollwright, list(map(str, arguments))).exit_code == 1
    before = web.declared()

    unfinished = {"to": CUSTOM.api_version, "finished": False, "prunedBy": None}
    assert [each["move"] for each in listed(cli).values()] == [unfinished] * 2
    assert cli("list").count(" moving ") == 2
    assert re.match("deploy/web .* Moving", cli("status", "web"))
    assert "Revision 1" in cli("history", "web")
    refused = [("push", tmp_path), ("diff", "-f", file_of(tmp_path, NATIVE))]
    for name in ("web", "rwd/web"):
        refused += [(*command.split(), name, *rest) for command, rest in WRITES.items()]
        refused += [("status", name, *WAIT), ("pull", name, tmp_path / "new")]
    (way_out,) = {tuple(advice(cli.fails(1, *each), "rollwright")) for each in refused}
    assert web.declared() == before

    cli(*way_out, "--yes")
    assert "rwd/web complete" in cli("status", "web", *WAIT)


def test_a_source_that_kubectl_resumed_is_warned_of_if_it_starts_pods(web, cli, kubectl):
    start(web)
    move(web)
    kubectl("rollout", "resume", "deploy/web")
    web.native.wait_complete()

    for command in (["list"], ["status", "deploy/web"], ["status", "rwd/web"]):
        assert cli.attempt(*command).stderr.count("each run a set of pods") == 1
    assert "Which one" in cli.fails(2, "restart", "web")

    web.native.delete()
    assert cli.attempt("status", "web").stderr == ""


def test_a_source_that_kubectl_resumed_stays_moved_if_rollwright_holds_it_back(web, cli):
    start(web, CUSTOM)
    move(web, NATIVE)
    web.custom.update(paused=False).wait_condition("Stalled", "True", "AwaitingMigration")

    for said in (web.custom.get().condition("Stalled"), web.custom.wait_event("AwaitingMigration")):
        assert "this one has moved there, so delete it" in said["message"]
    assert listed(cli)[CUSTOM.api_version]["move"]["finished"]
    for name in ("web", "rwd/web"):
        assert "deploy/web complete" in cli("status", name, *WAIT)
    assert "has moved" in cli.fails(1, "restart", "rwd/web")


def test_a_source_whose_target_is_gone_can_be_resumed(web, cli):
    start(web)
    move(web)
    web.custom.delete()

    assert "`rollwright resume`" in cli("status", "web")
    assert "autoscalers" in cli.attempt("resume", "web").stderr
    assert ROLE not in web.native.wait_complete().get().labels


def test_one_who_may_read_only_the_source_cannot_resume_it(web, sandbox, admin, namespace):
    start(web)
    move(web)
    guest = InProcess(
        grant(sandbox, admin, namespace, {NATIVE: (*READ, "patch"), REPLICA_SETS: READ}), namespace
    )

    assert "Moved" in guest("status", "web")
    assert "which you cannot read" in guest.fails(1, "resume", "web")
    assert "has moved to rwd/web" in guest.fails(1, "status", "web", *WAIT)
