"""A change of configuration as a release. A second ReplicaSet of `v1` has the key `v1#2`."""

from copy import deepcopy

import pytest

from controller.model import names
from controller.model.actions import AwaitTurn, Obstacle, ReadConfig, ReadLive
from controller.model.release import Verb
from controller.model.resources import CONFIG_MAPS, NATIVE, REPLICA_SETS
from hashing import HASH_LABEL, replica_set_name
from tests.support import manifests
from tests.support.canaries import FAILED, FINISHED, HELD, pods, steer
from tests.support.config_store import PIN, Store, change, configured, running
from tests.support.snapshots import RECREATE, Scene, Set, table

CANARY = [{"weight": 25}]
RESTART = {"configMaps": "restart"}
AUTO = "reloader.stakater.com/auto"


def warning(web):
    return web.deployment.condition("ConfigWarning").get("reason")


def restart(web):
    return web.update(
        template={"metadata": {"annotations": {names.RESTARTED_AT: str(len(web.sets))}}}
    ).settle()


def opt_in(web, **policy):
    return web.update(rollout={"config": PIN, **policy}).settle()


def aborted():
    return steer(change(configured(steps=CANARY), mode="b"), Verb.ABORT)


def test_a_change_takes_the_steps_and_stable_pods_keep_their_data():
    web = configured(steps=CANARY)
    declared = deepcopy(web.deployment["spec"])
    assert running(change(web, mode="b")) == {"a": 3, "b": 1}
    assert web.condition("Progressing") == HELD
    assert running(steer(web, Verb.PROMOTE)) == {"b": 4}
    assert web.deployment["spec"] == declared
    assert web.events().count("ConfigChanged") == 1


def test_earlier_data_has_its_replica_set_and_its_copy_again():
    web = change(change(configured(), mode="b"), mode="a")
    assert (web.sizes(), web.revisions(), len(web.config.copies)) == (
        {"v1": 4, "v1#2": 0},
        {"v1": 3, "v1#2": 2},
        2,
    )


def test_restart_copies_nothing():
    web = change(configured(RESTART, steps=CANARY), mode="b")
    assert (pods(web), web.config.copies) == ({"v1": 3, "v1#2": 1}, {})


@table(
    "config, name",
    {
        "ignored": (PIN | {"ignore": ["configmap/app"]}, "configmap/app"),
        "a kind that is not named": (RESTART, "secret/db"),
        "not referred to": (PIN, "configmap/other"),
        "no policy": (None, "configmap/app"),
    },
)
def test_what_starts_no_release(config, name):
    assert change(configured(config), name, mode="Yg==").sizes() == {"v1": 4}


def test_a_deployment_with_no_policy_keeps_its_name_and_asks_nothing():
    web = configured(None)
    assert web.sets["v1"].name == replica_set_name("web", web.deployment["spec"]["template"])
    assert not any({ReadConfig, AwaitTurn} & set(each.questions) for each in web.passes)
    assert names.CONFIG not in web.sets["v1"].annotations


def test_at_rest_nothing_is_written_or_read_live():
    done = change(configured(), mode="b").reconcile()
    assert (done.actions, done.questions) == ([], [ReadConfig])


def test_opting_in_restarts_nothing_and_a_restart_pins_with_no_steps():
    web = opt_in(configured(None), steps=CANARY)
    assert (web.sizes(), warning(web)) == ({"v1": 4}, "ConfigNotPinned")
    assert (pods(restart(web)), warning(web)) == ({"v1#2": 4}, None)
    assert running(change(web, mode="b")) == {"a": 3, "b": 1}


def test_an_earlier_restart_whose_data_is_unknown_skips_no_step():
    web = opt_in(restart(configured(None)), steps=CANARY)
    assert pods(change(web, mode="b")) == {"v1#2": 3, "v1#3": 1}


def test_pods_of_the_built_in_controller_stay_also_under_admission():
    web = Scene({"v1": Set(2, 2, made_by="kube-controller-manager")}, image="v1").add_policy(config=PIN)
    volumes = {"spec": {"template": {"spec": {"volumes": manifests.config_volumes()}}}}
    web.update(**volumes["spec"]).edit("v1", volumes, "kube-controller-manager")
    web.admit = lambda rs: rs["spec"]["template"]["spec"].update(hostname="added")
    web.edit("v1", {}).config = Store()
    web.config.put("configmap/app", mode="a")
    web.config.put("secret/db")
    assert web.settle().sizes() == {"v1": 2}
    assert pods(change(web, mode="b")) == {"v1#2": 2}


@table(
    "rollout",
    {
        "the policy goes": None,
        "the object is ignored": {"config": {"ignore": ["configmap/app"]}},
        "the policy cannot be read": {"config": {"configmaps": "pin"}},
    },
)
def test_opting_out_restarts_nothing_and_lifts_no_abort(rollout):
    web = aborted().update(rollout=rollout).settle()
    assert (pods(web), web.condition("Progressing"), warning(web)) == ({"v1": 4}, FAILED, "ConfigStillPinned")


def test_after_opting_out_a_restart_unpins_and_the_copies_go_with_their_replica_set():
    web = restart(configured(spec={"revisionHistoryLimit": 0}).update(rollout=None).settle())
    assert (list(web.sets), web.config.copies, warning(web)) == (["v1#2"], {}, None)
    assert web.sets["v1#2"].name == replica_set_name("web", web.deployment["spec"]["template"])


def test_a_controller_without_the_flag_leaves_pinned_pods_and_says_so():
    web = change(configured(), mode="b")
    web.config = None
    assert (pods(web.settle()), warning(web)) == ({"v1#2": 4}, "ConfigNotTracked")


def test_a_change_waits_for_its_turn_while_scaling_goes_on():
    web = configured()
    web.config.wait = 5
    assert (change(web, mode="b").update(replicas=6).settle().sizes(), web.reconcile().wake_at) == (
        {"v1": 6},
        5,
    )
    assert web.condition("Progressing") == FINISHED
    web.config.wait = 0
    assert running(web.settle()) == {"b": 6}


def test_a_new_image_waits_for_its_configuration_which_is_then_read_live():
    web = configured()
    web.config.wait, web.config.cached = 2, {"configmap/app": web.config.source("configmap/app")}
    assert web.update("v2").settle().sizes() == {"v1": 4}
    web.config.put("configmap/app", mode="b")
    web.config.wait = 0
    assert ReadLive in web.reconcile().questions
    web.config.cached = {}
    assert (running(web.settle()), list(web.sets)) == ({"b": 4}, ["v1", "v2"])


def test_a_stale_cache_does_not_send_the_pods_back():
    web = configured(steps=CANARY)
    stale = {"configmap/app": web.config.source("configmap/app")}
    change(web, mode="b").config.cached = stale
    assert running(web.settle()) == {"a": 3, "b": 1}


def test_a_change_waits_during_a_pause():
    web = change(configured().update(paused=True), mode="b")
    assert web.sizes() == {"v1": 4}
    assert running(web.update(paused=False).settle()) == {"b": 4}


def test_a_paused_template_gets_no_copy_and_a_new_leader_writes_nothing():
    web = change(configured().update(paused=True).update("v2"), mode="b")
    web.config.wait = 2
    assert (web.reconcile().actions, len(web.config.copies)) == ([], 1)


def test_under_recreate_a_new_leader_does_not_start_the_old_pods_again():
    web = configured(spec={"strategy": RECREATE})
    web.config.put("configmap/app", mode="b")
    web.refuses = lambda write: getattr(write, "subresource", "") == "status"
    assert web.reconcile().resizes == [("v1", 0)]
    web.config.wait = 2
    assert web.run_pods().reconcile().resizes == []


def rotate(web):
    return change(web, "secret/db", password="dHdv")


DISTURBANCES = {
    "a rotation": rotate,
    "a restart": restart,
    "a rotation, and its ReplicaSet is deleted": lambda web: rotate(web.delete("v1#2")),
    "its ReplicaSet is deleted": lambda web: web.delete("v1#2").settle(),
    "the stable revision gets a higher number": lambda web: web.edit(
        "v1", {"metadata": {"annotations": {names.REVISION: "9"}}}
    ).settle(),
    "the source is deleted": lambda web: (web.config.config_maps.pop("app"), web.settle()),
}


@pytest.mark.parametrize("disturb", DISTURBANCES.values(), ids=list(DISTURBANCES))
@pytest.mark.parametrize("wait", [0, 2])
def test_an_aborted_change_stays_stopped(disturb, wait):
    web = aborted()
    assert warning(web) == "ConfigStillStopped"
    web.config.wait = wait
    disturb(web)
    web.config.wait = 0
    assert (pods(change(web, mode="b")), web.condition("Progressing")) == ({"v1": 4}, FAILED)


def test_a_stop_outlasts_an_outage_after_its_replica_set_was_deleted():
    web = aborted().delete("v1#2")
    web.reconcile(halt=Obstacle("ServerError", "down"))
    assert (pods(web.settle()), web.condition("Progressing")) == ({"v1": 4}, FAILED)


@pytest.mark.parametrize(
    "disturb", [restart, lambda web: web.delete("v2").settle()], ids=["restart", "deletion"]
)
def test_pinning_lifts_no_abort_from_before_the_opt_in(disturb):
    web = opt_in(steer(configured(None, steps=CANARY).roll("v2"), Verb.ABORT))
    disturb(web)
    assert (pods(web), web.condition("Progressing")) == ({"v1": 4}, FAILED)


def test_another_mode_lifts_no_abort_whose_replica_set_is_deleted():
    web = steer(configured(steps=CANARY).roll("v2"), Verb.ABORT)
    web.update(rollout={"config": RESTART, "steps": CANARY}).settle()
    assert (pods(web.delete("v2").settle()), web.condition("Progressing")) == ({"v1": 4}, FAILED)


def test_a_stop_that_waits_for_a_missing_object_is_at_rest():
    web = aborted().delete("v1#2")
    del web.config.secrets["db"]
    assert web.settle().condition("Progressing") == FAILED
    web.now += 60
    assert web.reconcile().actions == []


def test_a_restart_while_a_source_is_missing_passes_the_stop_to_no_other_data():
    web = configured(steps=CANARY)
    change(web, mode="b").config.config_maps.pop("app")
    web.refuses = lambda write: getattr(write, "subresource", "") == "status"
    steer(web, Verb.ABORT).refuses = lambda _: False
    assert running(change(restart(web), mode="c")) == {"a": 3, "c": 1}


def test_a_status_from_an_outage_sends_no_pod_to_outdated_data():
    web = change(opt_in(configured(None)).roll("v2"), mode="b")
    web.update("v1").reconcile(halt=Obstacle("ServerError", "down"))
    web.config.wait = 2
    assert pods(web.settle()) == {"v2#2": 4}


def test_other_data_after_an_abort_is_another_release():
    assert running(change(aborted(), mode="c")) == {"a": 3, "c": 1}


def test_at_rest_a_rotation_replaces_every_pod_with_no_steps():
    web = rotate(configured(steps=CANARY))
    assert (web.sizes(), len(web.config.copies)) == ({"v1": 0, "v1#2": 4}, 1)


def test_during_steps_a_rotation_waits_and_is_told_of():
    web = rotate(configured(steps=CANARY).roll("v2"))
    assert (pods(web), warning(web)) == ({"v1": 3, "v2": 1}, "SecretOutdated")
    assert "revisions 1, 2" in web.deployment.condition("ConfigWarning")["message"]
    assert web.warnings().count("SecretOutdated") == 1
    assert (pods(steer(web, Verb.PROMOTE)), warning(web)) == ({"v2#2": 4}, None)


@table("is_restored, sets", {"alone": (False, 2), "with the Deployment, by a restore": (True, 1)})
def test_a_secret_that_is_created_again(is_restored, sets):
    web = configured()
    del web.config.secrets["db"]
    if is_restored:
        web.deployment["metadata"]["uid"] = "restored"
        web.edit("v1", {"metadata": {"ownerReferences": None}})
    assert len(change(web, "secret/db", password="b25l").sets) == sets
    assert len(rotate(web).sets) == sets + 1


def test_a_secret_that_may_not_be_read_holds_up_no_release():
    web = configured()
    web.config.forbidden = {"secret/db"}
    assert (running(change(web, mode="b")), warning(web)) == ({"b": 4}, "ConfigUnreadable")
    assert "--track-secrets" in web.deployment.condition("ConfigWarning")["message"]
    web.config.forbidden = set()
    assert (pods(web.settle()), warning(web)) == ({"v1#2": 4}, None)


@table(
    "hinder, reason",
    {
        "it is absent": (lambda web: web.config.config_maps.pop("app"), "ConfigMissing"),
        "it may not be read": (lambda web: web.config.forbidden.add("configmap/app"), "ConfigUnreadable"),
    },
)
def test_without_a_required_config_map_the_pods_stay(hinder, reason):
    web = configured(spec={"strategy": RECREATE})
    hinder(web)
    assert web.settle().condition("ReplicaFailure") == ("True", reason)
    assert web.update("v2").settle().sizes() == {"v1": 4}
    assert web.condition("ReplicaFailure") == ("True", reason)


def test_an_absent_optional_config_map_is_pinned_too():
    web = configured(steps=CANARY)
    web.update(template={"spec": {"volumes": manifests.config_volumes("later", optional=True)}}).settle()
    assert running(change(steer(web, Verb.PROMOTE), "configmap/later", mode="b")) == {None: 3, "b": 1}


def test_no_replica_set_is_made_before_its_copy():
    web = configured()
    web.refuses = lambda write: write.resource == CONFIG_MAPS
    assert change(web, mode="b").sizes() == {"v1": 4}
    assert "cannot copy configmap/app" in web.deployment.condition("ReplicaFailure")["message"]


def test_a_copy_whose_name_is_taken_counts_a_collision_and_renames_no_other():
    (taken,) = change(configured(), mode="b").config.copies.keys() - configured().config.copies.keys()
    web = configured()
    web.config.put(f"configmap/{taken}", mode="theirs")
    assert (running(change(web, mode="b")), web.deployment.status["collisionCount"]) == ({"b": 4}, 1)
    assert pods(change(web, mode="a")) == {"v1": 4}


def test_a_deleted_copy_is_made_again_while_the_source_has_its_data():
    web = configured()
    copies = deepcopy(web.config.copies)
    web.config.config_maps.pop(*copies)
    assert (web.settle().config.copies, web.sizes()) == (copies, {"v1": 4})


def test_a_deleted_copy_of_the_stable_revision_is_reported():
    web = configured(steps=CANARY)
    (copy,) = web.config.copies
    del change(web, mode="b").config.config_maps[copy]
    assert copy in web.settle().deployment.condition("ReplicaFailure")["message"]


def test_a_copy_is_deleted_after_its_replica_set_and_its_pods():
    web = configured(spec={"revisionHistoryLimit": 0})
    web.show_pods("v1", {"metadata": web.sets["v1"]["spec"]["template"]["metadata"], "status": {}})
    assert (list(change(web, mode="b").sets), len(web.config.copies)) == (["v1#2"], 2)
    web.pods = []
    assert [each["data"] for each in web.settle().config.copies.values()] == [{"mode": "b"}]


def test_a_copy_stays_while_its_replica_set_cannot_be_deleted():
    web = configured(spec={"revisionHistoryLimit": 0})
    web.refuses = lambda write: write.resource == REPLICA_SETS and type(write).__name__ == "Delete"
    assert len(change(web, mode="b").config.copies) == 2


def test_copies_that_kubectl_declares_are_recognised_and_stay_the_choice():
    web = change(configured(), mode="b")
    manifest, undone = (
        deepcopy(web.deployment["spec"]["template"]),
        deepcopy(web.sets["v1"]["spec"]["template"]),
    )
    del undone["metadata"]["labels"][HASH_LABEL]
    web.update(template=undone).settle()
    assert (web.sizes(), len(web.config.copies), warning(web)) == ({"v1": 4, "v1#2": 0}, 2, "CopyDeclared")
    assert (pods(web.update(template=manifest).settle()), warning(web)) == ({"v1": 4}, "ConfigRolledBack")
    assert running(web.roll("v2")) == {"a": 4}
    assert running(change(web, mode="c")) == {"c": 4}
    assert running(change(web, mode="b")) == {"b": 4}


@table(
    "annotations, on_source, restarts",
    {
        "auto": ({AUTO: "true"}, {}, True),
        "auto is off": ({AUTO: "false"}, {}, False),
        "auto, for the other kind": ({f"secret.{AUTO}": "true"}, {}, False),
        "by name": ({"configmap.reloader.stakater.com/reload": "other, app"}, {}, True),
        "another name": ({"configmap.reloader.stakater.com/reload": "other"}, {}, False),
        "excluded": ({AUTO: "true", "configmaps.exclude.reloader.stakater.com/reload": "app"}, {}, False),
        "the source opts out": ({AUTO: "true"}, {"reloader.stakater.com/ignore": "true"}, False),
        "search": ({"reloader.stakater.com/search": "true"}, {"reloader.stakater.com/match": "true"}, True),
        "search, with no match": ({"reloader.stakater.com/search": "true"}, {}, False),
    },
)
def test_reloaders_annotations(annotations, on_source, restarts):
    web = configured(None)
    web.config.put("configmap/app", on_source, mode="a")
    assert web.annotate(annotations).settle().sizes() == {"v1": 4}
    web.config.put("configmap/app", on_source, mode="b")
    assert (pods(web.settle()), web.config.copies) == ({"v1#2" if restarts else "v1": 4}, {})


def test_on_apps_v1_reloader_does_its_own_work():
    web = Scene(kind=NATIVE, annotations={AUTO: "true"})
    web.config = Store()
    assert ReadConfig not in web.reconcile().questions


def test_the_notice_of_a_start_names_what_has_changed():
    web = change(configured(notify=["chat"]), mode="b")
    messages = [notice.message for done in web.passes for notice in done.report.notices]
    assert "Revision 2 is rolling out, in place of revision 1, with a change of configmap/app" in messages


def test_a_change_after_a_failure_has_a_deadline_of_its_own():
    web = configured(autoRollback=True)
    web.cannot_start("v1#2", "v1#3")
    assert change(web, mode="b").settle(at=700).condition("Progressing") == FAILED
    change(web, mode="c").settle(at=800)
    assert (web.sizes()["v1#3"] > 0, web.condition("Progressing")[0]) == (True, "True")
