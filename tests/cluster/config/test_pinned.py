"""Pinned ConfigMaps, and the mistakes that other tools have made with them."""

from copy import deepcopy

import pytest

from controller.model import names
from controller.model.resources import CONFIG_MAPS, NATIVE, PODS, REPLICA_SETS
from hashing import HASH_LABEL
from tests.support import manifests
from tests.support.configured import wait_replaced, wait_warning
from tests.support.waiting import eventually, wait_for

pytestmark = pytest.mark.beyond_builtin

CANARY = [{"weight": 50}]


def test_a_change_is_a_release_and_replacements_of_stable_pods_keep_the_old_data(
    config, cli, admin, namespace
):
    web = config.policy(steps=CANARY).deploy().wait_complete()
    declared, (first,) = web.get()["spec"], web.replica_sets()

    config.put("b").wait_modes(web, "ab")
    assert "configmap/app (key mode)" in web.wait_event("ConfigChanged")["message"]
    (stable,) = (pod for pod in web.pods() if pod.controller_uid == first.uid and pod.ready)
    admin.delete(PODS, namespace, stable.name)
    config.wait_modes(web, "ab")
    cli("promote", "web")
    config.wait_modes(web, "bb")

    config.policy().put("a").wait_modes(web, "aa")
    assert [each.uid for each in web.replica_sets()][1:] == [first.uid]
    assert (web.get()["spec"], web.get()["metadata"]["generation"]) == (declared, 1)


def test_every_kind_of_reference_is_pinned(config):
    def refers(prefix):
        key = {"name": "A", "valueFrom": {"configMapKeyRef": {"name": f"{prefix}-env", "key": "mode"}}}
        return {"image": "app:v1", "env": [key], "envFrom": [{"configMapRef": {"name": f"{prefix}-from"}}]}

    sources = {"app", "projected", "main-env", "main-from", "init-env", "init-from"}
    for name in sources:
        config.put(name, name)
    projected = {"name": "all", "projected": {"sources": [{"configMap": {"name": "projected"}}]}}
    pod = {"volumes": [*manifests.config_volumes(), projected]}
    pod |= {
        "containers": [{"name": "app", **refers("main")}],
        "initContainers": [{"name": "i", **refers("init")}],
    }

    spec = str(config.policy().deploy(pod=pod).wait_complete().pods()[0]["spec"])

    assert {each["data"]["mode"] for each in config.copies() if each.name in spec} == sources
    assert not any(f"'name': '{name}'" in spec for name in sources - {"app"})


def test_opting_in_and_a_restart_of_the_controller_restart_nothing(config, cli, own_controllers, audit):
    process = own_controllers.start("--track-config")
    web = config.deploy().wait_complete()
    pods = web.pod_uids()

    config.policy()
    assert "not pinned yet" in wait_warning(web, "ConfigNotPinned")
    assert "not pinned yet" in cli.attempt("status", "web").stderr
    eventually(lambda: len(config.copies()), 1)
    process.kill()
    audit.reset()
    own_controllers.start("--track-config")

    assert (web.settle().pod_uids(), len(web.replica_sets())) == (pods, 1)
    assert [each for each in audit.writes() if each.resource != "events" and "web" in each.name] == []


def test_changes_while_no_controller_runs_are_not_missed(config, own_controllers):
    process = own_controllers.start("--track-config")
    web = config.policy().deploy().wait_complete()
    other = config.deploy("other", pod={"volumes": manifests.config_volumes()[1:]}).wait_complete()
    pods = other.pod_uids()
    process.kill()

    config.put("b").rotate("second")
    own_controllers.start("--track-config")

    config.wait_modes(web, "bb")
    wait_replaced(other, pods)


def test_an_image_and_its_configuration_roll_once_in_either_order(config):
    web = config.policy().deploy().wait_complete()
    config.put("b")
    config.wait_modes(web.update("v2"), "bb")
    web.update("v3").wait_observed()
    config.put("c").wait_modes(web, "cc")
    assert [each.image for each in web.replica_sets()] == ["v1", "v2", "v3"]


def test_a_watch_that_is_behind_makes_no_second_release(config, own_controllers, proxy):
    own_controllers.start("--track-config", kubeconfig=proxy.kubeconfig)
    web = config.policy().deploy().wait_complete()
    proxy.hold_events("configmaps")
    config.put("b").wait_modes(web.update("v2"), "bb")
    proxy.release_events()
    assert len(web.settle().replica_sets()) == 2


def test_each_deployment_has_a_copy_of_its_own_that_no_gitops_tool_claims(config):
    marks = {
        "labels": {"app.kubernetes.io/instance": "shop"},
        "annotations": {"argocd.argoproj.io/tracking-id": "x"},
    }
    config.put("a", **marks).policy()
    web, api = (config.deploy(name).wait_complete() for name in ("web", "api"))

    assert sorted(each.owners[0]["uid"] for each in config.copies()) == sorted((web.get().uid, api.get().uid))
    for copy in config.copies():
        assert (set(copy.labels), set(copy.annotations), copy["immutable"]) == (
            {names.COPY_FOR},
            {names.COPY_SOURCE},
            True,
        )


def test_after_an_abort_the_pair_stays_stopped_and_status_warns_of_the_next_image(config, cli):
    web = config.policy(steps=CANARY).deploy().wait_complete()
    config.put("b").wait_modes(web, "ab")

    cli("abort", "web")

    wait_warning(web, "ConfigStillStopped")
    assert "the next image would inherit it" in cli.attempt("status", "web").stderr
    config.put("b", labels={"touched": "true"})
    eventually(lambda: config.modes(web.settle()), "aa")
    assert web.condition("Progressing") == ("False", "ProgressDeadlineExceeded")
    config.put("a").wait_modes(web, "aa").wait_condition("Progressing", "True", "NewReplicaSetAvailable")
    assert web.condition("ConfigWarning") is None


def test_copies_that_kubectl_rollout_undo_declares_are_not_copied_again(config, kubectl, kind):
    web = config.policy().deploy().wait_complete()
    config.put("b").wait_modes(web, "bb")
    copies, replica_sets = {each.uid for each in config.copies()}, web.replica_sets()

    if kind == NATIVE:
        kubectl("rollout", "undo", "deploy/web")
    else:  # kubectl does not know this kind, so the test sends the same patch.
        template = deepcopy(replica_sets[0]["spec"]["template"])
        del template["metadata"]["labels"][HASH_LABEL]
        web.patch([{"op": "replace", "path": "/spec/template", "value": template}])

    config.wait_modes(web, "aa")
    wait_warning(web, "CopyDeclared")
    assert {each.uid for each in config.copies()} == copies
    assert [each.uid for each in web.replica_sets()] == [each.uid for each in reversed(replica_sets)]


def test_the_choice_of_an_undo_holds_until_the_source_next_changes(config, cli, own_controllers):
    process = own_controllers.start("--track-config")
    web = config.policy().deploy().wait_complete()
    declared = web.get()["spec"]
    config.put("b").wait_modes(web, "bb")

    cli("undo", "web")

    config.wait_modes(web, "aa")
    assert (web.get()["spec"], len(web.replica_sets())) == (declared, 2)
    process.kill()
    web.annotate({names.REQUEST: None})  # as by `kubectl replace`
    own_controllers.start("--track-config")
    assert config.modes(web.roll("v2")) == "aa"
    config.put("c").wait_modes(web, "cc")


def test_an_absent_optional_config_map_is_a_state_like_any_other(config):
    volumes = manifests.config_volumes("later", "never", optional=True)
    web = config.policy(steps=CANARY).deploy(pod={"volumes": volumes}).wait_complete()
    assert (web.condition("ReplicaFailure"), web.condition("ConfigWarning")) == (None, None)
    config.put("b", "later").wait_modes(web, "-b")


def test_without_a_required_config_map_the_pods_stay_and_a_condition_says_why(config, admin, namespace):
    web = config.policy().deploy(strategy={"type": "Recreate"}).wait_complete()
    pods = web.pod_uids()

    admin.delete(CONFIG_MAPS, namespace, "app")

    web.wait_condition("ReplicaFailure", "True", "ConfigMissing")
    web.update("v2").wait_condition("ReplicaFailure", "True", "ConfigMissing")
    assert (web.settle().pod_uids(), config.modes(web)) == (pods, "aa")
    config.put("b").wait_modes(web, "bb")


def test_a_copy_is_deleted_last(config, admin, namespace):
    def copied():
        return sorted(each["data"]["mode"] for each in config.copies())

    web = config.policy().deploy(revisionHistoryLimit=1).wait_complete()
    config.put("b").wait_modes(web, "bb")
    assert copied() == ["a", "b"]

    # Its pods outlive this ReplicaSet, and so does their copy.
    strays = web.update(paused=True).update("v2").wait_observed().pods()
    admin.delete(REPLICA_SETS, namespace, web.replica_sets()[-1].name, propagationPolicy="Orphan")
    eventually(lambda: config.modes(web), "aabb")  # A paused Deployment scales the ReplicaSet that is left.
    config.put("c")
    web.update(paused=False, revisionHistoryLimit=0).wait_complete()
    eventually(copied, ["b", "c"])

    for pod in strays:
        admin.delete(PODS, namespace, pod.name, gracePeriodSeconds=0)
    web.scale(1)
    eventually(copied, ["c"])
    web.delete()
    eventually(copied, [])


def test_a_create_with_no_answer_and_a_taken_name_give_one_copy(
    config, own_controllers, proxy, admin, namespace
):
    own_controllers.start("--track-config", kubeconfig=proxy.kubeconfig)
    proxy.drop_reply("POST", "/configmaps$")
    web = config.policy().deploy(revisionHistoryLimit=0).wait_complete()
    (first,) = config.copies()
    assert web.get().count("collisionCount") == 0

    config.put("b").wait_modes(web, "bb")
    wait_for(lambda: not admin.find(CONFIG_MAPS, namespace, first.name), "the first copy to go")
    config.put("theirs", first.name).put("a").wait_modes(web, "aa")
    assert web.get().count("collisionCount") == 1


def test_restart_copies_nothing_and_an_ignored_object_starts_nothing(config):
    volumes = [*manifests.config_volumes(), {"name": "flags", "configMap": {"name": "flags"}}]
    config.put("on", "flags").policy({"configMaps": "restart", "ignore": ["configmap/flags"]})
    web = config.deploy(pod={"volumes": volumes}).wait_complete()
    pods = web.pod_uids()

    config.put("off", "flags").put("b")

    wait_replaced(web, pods)
    assert (config.copies(), len(web.replica_sets())) == ([], 2)
    assert "flags" not in web.wait_event("ConfigChanged")["message"]
