"""RolloutPolicy on the real server: no release goes without its policy by accident."""

import json

import pytest

from controller.model import conditions, names
from controller.model.resources import CRDS, CUSTOM, EVENTS, KINDS, PODS, POLICIES, REPLICA_SETS
from tests.support import manifests
from tests.support.commands import InProcess
from tests.support.deployments import barrier
from tests.support.rbac import GUEST, READ, ROLES, grant, subresource
from tests.support.rollouts import wait_held
from tests.support.waiting import eventually, wait_for

pytestmark = [pytest.mark.beyond_builtin, pytest.mark.usefixtures("_custom_kind")]
custom_only = pytest.mark.parametrize("kind", ["custom"], indirect=True)

STEPS = [{"weight": 25}, {"weight": 50}]
FRONT = {"matchLabels": {"tier": "front"}}
SMOKE = {"name": "smoke", "job": {"fromCronJob": "smoke"}}
# What the controller had before there were policies.
WITHOUT_POLICIES = {
    REPLICA_SETS: [*READ, "create", "patch", "delete"],
    PODS: ["list"],
    EVENTS: ["create", "list"],
    **{kind: [*READ, "patch"] for kind in KINDS.values()},
    **{subresource(kind, "status"): ["patch"] for kind in KINDS.values()},
}


@pytest.fixture
def cli(sandbox, namespace):
    return InProcess(sandbox.kubeconfig, namespace)


@pytest.fixture
def add_policy(admin, namespace):
    yield lambda *args, **spec: admin.create(POLICIES, namespace, manifests.rollout_policy(*args, **spec))
    admin.delete(POLICIES, namespace)


def relabel(web, tier):
    web.patch({"metadata": {"labels": {"tier": tier}}})
    return web


def wait_stuck(web, reason, **sizes):
    """Returns the condition's message."""
    web.wait_condition("ReplicaFailure", "True", reason).wait_sizes(**sizes)
    return web.get().condition("ReplicaFailure")["message"]


def status(cli):
    return json.loads(cli("status", "web", "-o", "json"))


def test_a_release_follows_its_policy_and_waits_whenever_that_is_in_doubt(
    deploy, add_policy, admin, namespace, cli
):
    add_policy(selector=FRONT, steps=STEPS)
    web = relabel(deploy(replicas=4), "front").wait_complete()
    wait_held(web.update("v2"), v1=3, v2=1)
    assert (status(cli)["state"], status(cli)["step"]["of"]) == ("holding", 2)
    assert [each["state"] for each in json.loads(cli("list", "-o", "json"))] == ["holding"]
    cli("status", "web", "--watch", "--until=hold")

    add_policy("second")
    assert "(second, standard)" in wait_stuck(web, conditions.INVALID_POLICY, v1=3, v2=1)
    admin.delete(POLICIES, namespace, "second")
    wait_held(web, v1=3, v2=1)

    assert "RolloutPolicy standard" in wait_stuck(relabel(web, None), conditions.POLICY_MISSING, v1=3, v2=1)
    assert [cause["reason"] for cause in status(cli)["causes"]] == [conditions.POLICY_MISSING]
    assert "promote --full" in cli.fails(1, "promote", "web")
    wait_held(relabel(web, "front"), v1=3, v2=1)
    cli("promote", "web")
    wait_held(web, v1=2, v2=2)

    admin.delete(POLICIES, namespace, "standard")
    wait_stuck(web, conditions.POLICY_MISSING, v1=2, v2=2)
    cli("promote", "web", "--full")
    assert web.wait_complete().condition("ReplicaFailure") is None


@custom_only
def test_a_misspelt_field_is_kept_by_the_server_and_holds_the_release(deploy, add_policy):
    web = deploy(replicas=4).wait_complete()
    add_policy(stpes=STEPS)
    assert "standard: spec.stpes is unknown" in wait_stuck(web, conditions.INVALID_POLICY, v1=4)
    assert web.update("v2").settle().sizes() == {"v1": 4}


@custom_only
def test_a_user_who_cannot_read_policies_is_told_the_truth_and_can_steer(
    deploy, add_policy, sandbox, admin, kind, namespace, tmp_path
):
    rights = dict.fromkeys((kind, REPLICA_SETS), (*READ, "patch"))
    guest = InProcess(grant(sandbox, admin, namespace, rights), namespace)
    add_policy(steps=STEPS)
    web = wait_held(deploy(replicas=4).wait_complete().update("v2"), v1=3, v2=1)

    told = guest.attempt("status", "web", "--watch", "--until=hold", "-o", "json")
    assert "you cannot read its RolloutPolicy standard" in told.stderr
    found = json.loads(told.stdout.splitlines()[-1])
    assert (found["awaits"], found["step"]["number"], found["step"]["of"]) == ("promotion", 1, 2)
    assert found["causes"] == []
    (file := tmp_path / "web.json").write_text(json.dumps(manifests.deployment(image="v3", kind=kind)))
    assert "which you cannot read" in guest.fails(1, "diff", "-f", file)
    file.write_text(json.dumps(manifests.rollout_policy(steps=STEPS)))
    assert "one kind is left out" in guest.attempt("diff", "-f", file).stderr

    assert "past step 1 of 2" in guest("promote", "web")
    wait_held(web, v1=2, v2=2)
    guest("abort", "web")
    web.wait_sizes(v1=4, v2=0)


@custom_only
def test_diff_names_the_policy_and_the_gates_of_each_step(deploy, add_policy, cli, kind, tmp_path):
    def diff(*objects, flags=(), **spec):
        web = manifests.deployment(image="v2", replicas=4, kind=kind, **spec)
        (file := tmp_path / "all.yaml").write_text("\n---\n".join(map(json.dumps, (web, *objects))))
        return cli.attempt("diff", "-f", file, *flags)

    def holds(*objects):
        (told,) = json.loads(diff(*objects, flags=["-o", "json"]).stdout)
        assert (told["policy"], told["outcome"]) == ("standard", "complete")
        return [(step["awaits"], step["gates"]) for step in told["steps"] if step["type"] == "hold"]

    deploy(replicas=4).wait_complete()
    add_policy(steps=STEPS)
    steps = [{"weight": 25, "hold": "0s"}, {"weight": 50, "hold": "1m", "gates": []}, {"weight": 75}]
    gated = manifests.rollout_policy(steps=steps, gates=[SMOKE, SMOKE | {"name": "trial", "dryRun": True}])

    assert holds() == [("promotion", []), ("promotion", [])]
    assert holds(gated) == [("time", ["smoke"]), ("time", []), ("promotion", ["smoke"])]
    text = diff(gated).stdout
    assert "It follows RolloutPolicy standard." in text
    assert "for 0s, and until it passes gate smoke (canary step 1 of 3)" in text
    assert "(other, standard)" in diff(manifests.rollout_policy("other")).stdout
    assert "RolloutPolicy standard does not apply" in diff(annotations={names.FAIL_FAST: "false"}).stderr


def test_diff_of_a_policy_alone_shows_the_deployments_whose_policy_it_changes(
    deploy, add_policy, cli, tmp_path
):
    def diff(*flags, **spec):
        (file := tmp_path / "policy.json").write_text(json.dumps(manifests.rollout_policy(**spec)))
        return cli.attempt("diff", "-f", file, *flags)

    def told(**spec):
        items = json.loads(diff("-o", "json", **spec).stdout)
        return {
            each["name"]: (each["policy"], each["replacesPods"], [c["reason"] for c in each["causes"]])
            for each in items
        }

    web = relabel(deploy(replicas=4), "front").wait_complete()
    deploy(name="back").wait_complete()
    add_policy(selector=FRONT, steps=STEPS)
    wait_held(web.update("v2"), v1=3, v2=1)

    assert told(selector=FRONT, steps=STEPS) == {}
    assert "No Deployment's policy would change." in diff(selector=FRONT, steps=STEPS).stdout
    assert told(selector={}, steps=STEPS) == {"back": ("standard", False, [])}
    assert told(selector=FRONT, steps=STEPS[1:]) == {"web": ("standard", True, [])}
    assert told(selector=FRONT, stepz=STEPS) == {"web": ("standard", False, [conditions.INVALID_POLICY])}

    nobody = {"matchLabels": {"tier": "none"}}
    assert told(selector=nobody, steps=STEPS) == {"web": ("standard", False, [conditions.POLICY_MISSING])}
    assert "spec.stepz" in diff(selector=nobody, stepz=STEPS).stderr


@pytest.mark.native_only
def test_a_restart_a_lagging_watch_and_a_failing_server_let_no_release_through(
    own_controllers, deploy, add_policy, admin, kind, namespace, proxy, cli
):
    def lists():
        return [each for each in proxy.seen("GET", POLICIES.plural) if "fieldSelector" not in each.query]

    web = deploy(replicas=4)
    first_list = proxy.hold("GET", POLICIES.plural)
    controller = own_controllers.start(kubeconfig=proxy.kubeconfig)
    first_list.wait()
    wait_for(lambda: proxy.seen("WATCH", "replicasets") and f"watching {CUSTOM}" in controller.log())
    assert ("started" in controller.log(), proxy.writes()) == (False, [])
    first_list.release()
    web.wait_complete()

    proxy.hold_events(POLICIES.plural)
    add_policy(steps=STEPS)
    before = len(lists())
    wait_held(web.update("v2"), v1=3, v2=1)
    assert len(lists()) == before + 1

    # The next controller never sees the policy.
    controller.kill()
    admin.delete(POLICIES, namespace, "standard")
    proxy.release_events()
    failing = proxy.answer("GET", POLICIES.plural, code=500, times=None)
    own_controllers.start(kubeconfig=proxy.kubeconfig)
    assert "wait for the server" in wait_stuck(web, conditions.POLICIES_UNREADABLE, v1=3, v2=1)
    failing.cancel()
    wait_stuck(web, conditions.POLICY_MISSING, v1=3, v2=1)
    cli("abort", "web")
    web.wait_sizes(v1=4, v2=0)


@custom_only
def test_the_kind_may_come_and_go_and_its_rights_may_come_late(
    own_controllers, deploy, add_policy, sandbox, admin, kind, namespace, cli
):
    def remove_kind():
        admin.delete(CRDS, None, str(POLICIES))
        wait_for(lambda: POLICIES.plural not in str(admin.request("GET", f"/apis/{POLICIES.api_version}")))
        eventually(lambda: admin.find(CRDS, None, str(POLICIES)), None)

    def install_kind():
        cli("install", "--crds-only")
        wait_for(lambda: POLICIES.plural in str(admin.request("GET", f"/apis/{POLICIES.api_version}")))

    remove_kind()
    try:
        own_controllers.start(kubeconfig=grant(sandbox, admin, namespace, WITHOUT_POLICIES))
        web = deploy(replicas=4).wait_complete().roll("v2")

        install_kind()
        message = wait_stuck(web.update("v3"), conditions.POLICIES_UNREADABLE, v1=0, v2=4, v3=0)
        assert "let the controller list and watch rolloutpolicies" in message
        web.scale(8).wait_sizes(v1=0, v2=8, v3=0)
        barrier(admin, kind, namespace)  # A first rollout goes on.
        assert "goes to every pod" in cli("promote", "web", "--full", "--dry-run")

        add_policy(steps=STEPS)
        rule = {"apiGroups": [POLICIES.group], "resources": [POLICIES.plural], "verbs": READ}
        admin.patch(ROLES, namespace, GUEST, [{"op": "add", "path": "/rules/-", "value": rule}])
        wait_held(web, v1=0, v2=6, v3=2)

        remove_kind()
        wait_stuck(web, conditions.POLICY_MISSING, v1=0, v2=6, v3=2)
        cli("promote", "web", "--full")
        web.wait_complete().roll("v4")
    finally:
        install_kind()
