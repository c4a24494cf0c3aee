"""pull and push, as processes."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml

from controller.model.names import STATE_PREFIX
from tests.support import manifests
from tests.support.cli import rollwright
from tests.support.commands import Commands

pytestmark = pytest.mark.beyond_builtin

STATE = STATE_PREFIX + "release"
CONTAINER = "/spec/template/spec/containers/0"


@pytest.fixture
def cli(proxy, namespace):
    return Commands(proxy.kubeconfig, namespace)


@pytest.fixture
def web(deploy, own_controllers):
    """No controller serves it, so it changes only when the test changes it."""
    return deploy()


@pytest.fixture
def file(web, cli, tmp_path):
    cli("pull", "web", tmp_path / "pulled")
    return tmp_path / "pulled" / "web.yaml"


def edit(file, old, new):
    text = file.read_text()
    assert old in text
    file.write_text(text.replace(old, new))


def edit_container(file, **fields):
    body = yaml.safe_load(file.read_text())
    body["spec"]["template"]["spec"]["containers"][0].update(fields)
    file.write_text(yaml.safe_dump(body))


def container(web):
    return web.get()["spec"]["template"]["spec"]["containers"][0]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def patches(proxy):
    return [request for request in proxy.requests if request.method == "PATCH"]


def test_a_clean_manifest_is_edited_and_pushed_beside_an_autoscaler(deploy, cli, proxy, kubectl, tmp_path):
    web, file = deploy().wait_complete(), tmp_path / "web.yaml"
    cli("pull", "web", tmp_path)
    body = yaml.safe_load(file.read_text())
    assert (list(body), body["metadata"]) == (["apiVersion", "kind", "metadata", "spec"], {"name": "web"})
    assert kubectl("apply", "--dry-run=client", "-R", "-f", tmp_path, "-o=name").count("\n") == 1

    edit(file, "app:v1", "app:v2")
    proxy.before("PATCH", call=lambda _: web.patch({"spec": {"replicas": 3}}, "scale"))
    assert 'spec.template.spec.containers[app].image: "app:v1" -> "app:v2"' in cli("push", tmp_path)
    (sent,) = patches(proxy)
    assert [each["path"] for each in sent.json() if each["op"] != "test"] == [f"{CONTAINER}/image"]
    web.wait_sizes(v1=0, v2=3)


def test_a_conflict_names_three_values_and_writes_nothing_unless_forced(web, file, cli, proxy):
    edit(file, "app:v1", "app:mine")
    edit(file, "revisionHistoryLimit: 10", "revisionHistoryLimit: 4")
    files = contents(file.parent)
    proxy.before("PATCH", call=lambda _: web.update("\x1b[2J\x9b", minReadySeconds=7))
    assert (
        f"conflict in {file}: spec.template.spec.containers[app].image\n"
        '  base:    "app:v1"\n  yours:   "app:mine"\n  server:  "app:\\u001b[2J\\x9b"\n'
    ) in cli.fails(1, "push", file.parent)
    assert (web.get()["spec"]["revisionHistoryLimit"], contents(file.parent)) == (10, files)

    cli("push", file.parent, "--force")
    spec = web.get()["spec"]
    assert (web.get().image, spec["revisionHistoryLimit"], spec["minReadySeconds"]) == ("mine", 4, 7)


def test_a_container_that_moved_meanwhile_is_found_by_its_name(web, file, cli, proxy):
    edit(file, "app:v1", "app:v2")
    sidecar = {"name": "sidecar", "image": "app:v1"}
    proxy.before("PATCH", call=lambda _: web.patch([{"op": "add", "path": CONTAINER, "value": sidecar}]))
    cli("push", file.parent)
    images = [(each["name"], each["image"]) for each in web.get()["spec"]["template"]["spec"]["containers"]]
    assert images == [("sidecar", "app:v1"), ("app", "app:v2")]


def push_twenty(file, cli, proxy, change):
    """Every first write is held until all twenty have read the same version."""
    folders = [shutil.copytree(file.parent, file.parent.with_name(str(number))) for number in range(20)]
    for number, folder in enumerate(folders):
        change(folder / file.name, number)
    held = proxy.hold("PATCH", times=20)
    with ThreadPoolExecutor(20) as pool:
        results = pool.map(lambda folder: cli.attempt("push", folder), folders)
        held.wait(20)
        held.release()
        return list(results)


@pytest.mark.native_only  # whose server would accept a repeated key
def test_twenty_concurrent_pushes_to_different_fields_all_land(web, file, cli, proxy):
    def change(file, number):
        if number % 2:
            edit_container(file, env=[{"name": f"n{number}", "value": "x"}])
        else:
            edit(file, "  name: web\n", f"  name: web\n  labels: {{n{number}: x}}\n")

    assert [result.stderr for result in push_twenty(file, cli, proxy, change) if result.returncode] == []
    landed = [*web.get().labels, *(variable["name"] for variable in container(web)["env"])]
    assert sorted(landed) == sorted(f"n{number}" for number in range(20))


@pytest.mark.parametrize("kind", ["custom"], indirect=True)
def test_of_twenty_concurrent_pushes_to_one_field_exactly_one_lands(web, file, cli, proxy):
    results = push_twenty(file, cli, proxy, lambda file, number: edit(file, "app:v1", f"app:n{number}"))
    (winner,) = (number for number, result in enumerate(results) if result.returncode == 0)
    assert (web.get().image, web.get()["metadata"]["generation"]) == (f"n{winner}", 2)
    assert sum(f'server:  "app:n{winner}"' in result.stderr for result in results) == 19


def test_strict_makes_one_try_on_the_pulled_version(web, file, cli, proxy):
    edit(file, "app:v1", "app:v2")
    cli("push", file.parent, "--strict")
    edit(file, "app:v2", "app:v3")
    proxy.before("PATCH", call=lambda _: web.patch({"status": {"replicas": 1}}, "status"))
    assert "has changed since the pull" in cli.fails(1, "push", file.parent, "--strict")
    assert (web.get().image, [request.code for request in patches(proxy)]) == ("v2", [200, 422])


def test_another_manifest_copied_over_the_pulled_one_is_pushed(web, file, cli):
    manifest = manifests.deployment(image="v2")  # native, and with none of the defaults
    del manifest["spec"]["replicas"]
    manifest["metadata"] |= {"uid": "another", "resourceVersion": "1"}
    file.write_text(json.dumps(manifest | {"status": {"replicas": 9}}))
    assert cli("push", file.parent).splitlines()[1:] == [
        '  spec.template.spec.containers[app].image: "app:v1" -> "app:v2"'
    ]
    assert (web.get().image, web.get().size, web.get().count("replicas")) == ("v2", 2, 0)


@pytest.mark.native_only
def test_later_pushes_mind_others_changes_but_not_the_servers_spelling(web, file, cli):
    web.scale(5)
    edit_container(file, resources={"limits": {"cpu": 0.5}}, ports=[{"containerPort": 80}])
    cli("push", file.parent)
    edit_container(file, resources={"limits": {"cpu": 0.25}}, ports=None)
    cli("push", file.parent)
    assert (container(web)["resources"], container(web).get("ports")) == ({"limits": {"cpu": "250m"}}, None)
    edit(file, "replicas: 2", "replicas: 3")
    assert "server:  5" in cli.fails(1, "push", file.parent)


def test_update_rebases_edits_and_keeps_comments_or_leaves_all_as_it_was(web, file, cli):
    edit(file, "image: app:v1", "image: app:v2  # mine")
    edit(file, "replicas: 2", "replicas: 2  # theirs")
    mine = file.read_text()
    web.scale(5)
    assert "has local edits" in cli.fails(1, "pull", "web", file.parent)
    assert file.read_text() == mine
    assert "updated, with local edits to 1 field" in cli("pull", "web", file.parent, "--update")
    assert file.read_text() == mine.replace("replicas: 2", "replicas: 5")

    files = contents(file.parent)
    web.update("v3", replicas=6)
    assert "containers[app].image" in cli.fails(1, "pull", "web", file.parent, "--update")
    assert contents(file.parent) == files


@pytest.mark.native_only
def test_a_recreated_deployment_is_refused_even_by_force(web, file, cli, deploy):
    edit(file, "app:v1", "app:v2")
    web.delete()
    deploy()
    assert "deleted and created again" in cli.fails(1, "push", file.parent, "--force")
    assert web.get().image == "v1"
    assert "deleted and created again" in cli.fails(1, "pull", "web", file.parent, "--update")


@pytest.mark.native_only
def test_another_address_is_another_cluster_until_a_pull_confirms_it(web, file, sandbox):
    edit(file, "app:v1", "app:v2")
    elsewhere = ("--kubeconfig", sandbox.kubeconfig)  # and no -n: the side file has the namespace
    refused = rollwright("push", file.parent, "--force", *elsewhere)
    assert (refused.returncode, "another cluster" in refused.stderr, web.get().image) == (1, True, "v1")
    assert rollwright("pull", "web", file.parent, "--update", *elsewhere).returncode == 0
    assert rollwright("push", file.parent, *elsewhere).returncode == 0
    assert web.get().image == "v2"


@pytest.mark.native_only
def test_pull_overwrites_neither_a_foreign_file_nor_another_deployments(web, file, cli, admin, namespace):
    side_file = file.parent / ".rollwright" / "web.base"
    origin = json.loads(side_file.read_text())
    side_file.write_text(json.dumps(origin | {"namespace": "staging", "uid": "another"}))
    text = file.read_text()
    web.scale(5)
    assert "pulled from another Deployment" in cli.fails(1, "pull", "web", file.parent, "--update")
    side_file.unlink()
    assert "was not pulled" in cli.fails(1, "pull", "web", file.parent, "--update")
    assert file.read_text() == text


@pytest.mark.native_only
def test_one_bad_file_does_not_stop_the_others_in_its_folder(web, file, cli, deploy):
    api = deploy("api")
    cli("pull", "api", file.parent)
    edit(file.with_name("api.yaml"), "replicas: 2", "replicas: 3\n  minReadySecond: 1")
    edit(file, "app:v1", "app:v2")
    assert cli.fails(1, "push", file.parent).endswith(
        'api.yaml: the result is invalid: strict decoding error: unknown field "spec.minReadySecond"\n'
    )
    assert (api.get().size, web.get().image) == (2, "v2")


@pytest.mark.native_only
def test_a_dry_run_stores_nothing_and_a_lost_reply_adds_nothing_twice(web, file, cli, proxy):
    edit_container(file, ports=[{"containerPort": 80}])
    files = contents(file.parent)
    assert "pushed (dry run)" in cli("push", file.parent, "--dry-run")
    assert ("ports" in container(web), contents(file.parent)) == (False, files)
    proxy.drop_reply("PATCH")
    cli("push", file.parent)
    assert container(web)["ports"] == [{"containerPort": 80, "protocol": "TCP"}]


def test_pushing_a_folder_that_holds_no_pull_is_bad_input(tmp_path):
    result = rollwright("push", tmp_path)
    assert (result.returncode, "nothing was pulled here" in result.stderr) == (2, True)


def test_state_annotations_are_not_pulled_or_pushed_and_never_conflict(web, cli, proxy, tmp_path):
    web.annotate({STATE: "pulled"})
    cli("pull", "web", tmp_path)
    assert not any(STATE.encode() in content for content in contents(tmp_path).values())

    edit(tmp_path / "web.yaml", "  name: web\n", f"  name: web\n  annotations: {{{STATE}: mine, team: a}}\n")
    proxy.before("PATCH", call=lambda _: web.annotate({STATE: "later"}))
    cli("push", tmp_path)

    (sent,) = patches(proxy)
    assert (b"state.rollwright" in sent.body, web.get().annotations) == (False, {STATE: "later", "team": "a"})


@pytest.mark.native_only
def test_a_folder_that_was_pulled_with_a_state_annotation_in_it_has_no_edits(web, file, cli):
    side_file = file.parent / ".rollwright" / "web.base"
    stored = json.loads(side_file.read_text())
    for part in ("base", "original"):
        stored[part]["metadata"]["annotations"] = {STATE: "pulled"}
    side_file.write_text(json.dumps(stored))
    file.write_text(yaml.safe_dump(stored["original"]))
    web.annotate({STATE: "later"})
    files = contents(file.parent)

    assert cli("push", file.parent) == "deploy/web unchanged: no edits\n"
    assert (web.get().annotations, contents(file.parent)) == ({STATE: "later"}, files)
    assert cli("pull", "web", file.parent).endswith(" is up to date\n")
