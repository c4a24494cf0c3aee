"""`migrate` between the real built-in controller and rollwright."""

import signal
import subprocess

import pytest

from controller.model.names import PARTITION, STATE_PREFIX
from controller.model.resources import CUSTOM, NATIVE, other_kind
from controller.operations.migrate.state import AUTOSCALERS
from controller.sandbox.cluster import ROLLWRIGHT
from tests.support.cli import rollwright
from tests.support.forks import running
from tests.support.migration import (
    HPAS,
    WORD_FOR,
    Workload,
    advised,
    autoscaler,
    installed,
    run_migrate,
    side_by_side,
    workload,
)
from tests.support.migration_changes import Case, assert_change_survives, attempt_with, prepare
from tests.support.proxy import FaultProxy
from tests.support.waiting import wait_for

SCALED_OBJECTS = AUTOSCALERS[0]
HELM = {"meta.helm.sh/release-name": "web"}

both_ways = pytest.mark.parametrize("to", [CUSTOM, NATIVE], ids=WORD_FOR.get)

pytestmark = pytest.mark.beyond_builtin
_controllers = pytest.fixture(side_by_side, scope="module", autouse=True)
web = pytest.fixture(workload, name="web")


def test_pods_start_and_stop_only_in_the_rollouts_between_a_move_in_and_a_move_out(web, admin, namespace):
    web.create(labels={"team": "a"}, annotations={"note": "b"}).wait_complete().roll("v2")
    web.native.scale(3).wait_complete().patch({"status": {"collisionCount": 4}}, "status")
    admin.create(HPAS, namespace, autoscaler(NATIVE))
    first = web.native.replica_set("v1")

    def assert_all_has_moved_to(kind):
        moved = web[kind].wait_complete().get()
        assert (moved.size, moved.status["collisionCount"], moved["spec"].get("paused")) == (3, 4, None)
        assert (moved.labels, moved.annotations["note"]) == ({"team": "a"}, "b")
        assert admin.get(HPAS, namespace, "web")["spec"]["scaleTargetRef"]["apiVersion"] == kind.api_version
        assert not web.find(other_kind(kind))

    with web.undisturbed():
        web.migrate()
    assert_all_has_moved_to(CUSTOM)
    assert web.custom.revisions() == {"v1": 1, "v2": 2}

    web.custom.roll("v3", "v1")
    assert web.custom.replica_set("v1").uid == first.uid

    web.wait_gone(NATIVE)
    with web.undisturbed():
        web.migrate(NATIVE)
    assert_all_has_moved_to(NATIVE)
    assert web.native.revisions() == {"v2": 2, "v3": 3, "v1": 4}
    assert web.native.roll("v3").revisions() == {"v2": 2, "v1": 4, "v3": 5}


def run_until(web, to, proxy, is_fatal):
    """Kill `migrate` once the server has made a write that is fatal. None if it ends before that."""
    rule = proxy.hold(reply=True, where=lambda request: request.is_write and is_fatal(request))
    command = [*ROLLWRIGHT, *web.arguments(to, "--yes", kubeconfig=proxy.kubeconfig)]
    with running(command) as process:
        wait_for(lambda: rule.fired or process.poll() is not None, "a write, or the end")
    rule.release()
    assert rule.fired or process.returncode == 0
    return rule.hits[0] if rule.fired else None


@both_ways
def test_killed_after_each_write_it_disturbs_no_pod_and_the_next_run_goes_on(web, sandbox, admin, to):
    source = web.create(other_kind(to)).wait_complete().roll("v2")
    admin.create(HPAS, web.namespace, autoscaler(source.kind))
    made = []

    def is_new(request):
        return (request.method, request.path) not in [(each.method, each.path) for each in made]

    with FaultProxy(sandbox.kubeconfig) as proxy, web.undisturbed():
        while write := run_until(web, to, proxy, is_new):
            made.append(write)
            web.let_controllers_act()

    # The copy, its status, the pause, two ReplicaSets, the resume, the autoscaler, the source.
    assert len([each for each in made if each.code < 300]) == 8
    assert web[to].wait_complete().revisions() == {"v1": 1, "v2": 2}
    assert (web[to].get().labels, web.find(source.kind)) == ({}, None)


def test_a_copy_that_an_interrupted_run_left_is_brought_up_to_date(web, sandbox):
    web.create().wait_complete()
    with FaultProxy(sandbox.kubeconfig) as proxy:
        run_until(web, CUSTOM, proxy, lambda request: request.method == "POST")
    web.native.update("v2", replicas=3).wait_complete()

    with web.undisturbed():
        web.migrate()

    assert web.custom.wait_complete().sizes() == {"v1": 0, "v2": 3}


def test_ctrl_c_names_the_deployment_that_may_be_half_moved(web, sandbox):
    web.create().wait_complete()
    with FaultProxy(sandbox.kubeconfig) as proxy:
        held = proxy.hold("POST", where=lambda request: request.is_write)
        command = [*ROLLWRIGHT, *web.arguments(CUSTOM, "--yes", kubeconfig=proxy.kubeconfig)]
        with subprocess.Popen(
            command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
        ) as process:
            held.wait()
            process.send_signal(signal.SIGINT)
            (warning,) = process.communicate()[1].splitlines()
        held.release()
    assert (process.returncode, "deploy/web may be half moved" in warning) == (130, True)


def test_state_annotations_are_not_copied_and_do_not_make_a_copy_out_of_date(web, sandbox):
    key = STATE_PREFIX + "anything"
    web.create(annotations={key: "before"}).wait_complete()
    with FaultProxy(sandbox.kubeconfig) as proxy:
        run_until(web, CUSTOM, proxy, lambda request: request.method == "POST")
    assert key not in web.custom.get().annotations
    web.native.patch({"metadata": {"annotations": {key: "after"}}}, "status")
    assert web.native.get().annotations[key] == "after"

    assert "the changed" not in web.migrate()
    assert key not in web.custom.wait_complete().get().annotations


@both_ways
def test_a_move_that_stopped_halfway_can_be_undone(web, sandbox, to):
    source = web.create(other_kind(to)).wait_complete().roll("v2")
    uid = source.get().uid

    with FaultProxy(sandbox.kubeconfig) as proxy, web.undisturbed():
        run_until(web, to, proxy, lambda request: "replicasets" in request.path)
        web.migrate(source.kind)

    assert source.wait_complete().revisions() == {"v1": 1, "v2": 2}
    assert (source.get().uid, source.get()["spec"].get("paused"), web.find(to)) == (uid, None, None)


def test_a_copy_whose_source_was_deleted_halfway_is_not_called_done(web, sandbox):
    web.create().wait_complete()
    with FaultProxy(sandbox.kubeconfig) as proxy:
        run_until(web, CUSTOM, proxy, lambda request: "replicasets" in request.path)
    web.native.delete()
    resume = advised(web.refusal(), "rollwright")

    assert rollwright(*resume, "--kubeconfig", sandbox.kubeconfig).returncode == 0
    web.custom.wait_complete()
    assert "of that kind already" in web.migrate()


def test_a_source_whose_copy_was_deleted_with_the_pods_is_resumed_as_advised(web, sandbox):
    web.create(annotations=HELM).wait_complete()
    web.migrate()
    web.custom.delete()
    resume = advised(web.refusal(CUSTOM), "rollwright")
    assert advised(web.refusal(NATIVE), "rollwright") == resume

    assert rollwright(*resume, "--kubeconfig", sandbox.kubeconfig).returncode == 0
    assert web.native.wait_complete().sizes() == {"v1": 2}


def test_a_run_that_fails_before_the_pause_does_not_delete_a_copy_that_was_changed(web):
    web.create().wait_complete()

    def change_both():
        web.custom.scale(3)
        web.native.update("v2").wait_complete()

    result = attempt_with(web, CUSTOM, "copy", change_both)
    assert (result.exit_code, "rwd/web has been changed too" in result.stderr) == (1, True)
    web.migrate()
    assert web.custom.wait_complete().sizes() == {"v1": 0, "v2": 3}


def test_lost_replies_and_a_scaling_in_the_middle_are_lived_with(web, sandbox):
    web.create().wait_complete().roll("v2")

    def scale(_request):
        web.native.scale(3).wait_complete()

    with FaultProxy(sandbox.kubeconfig) as proxy:
        for method in ("POST", "DELETE"):
            proxy.drop_reply(method, where=lambda request: request.is_write)
        proxy.before("PATCH", "replicasets", where=lambda request: request.is_write, call=scale)
        with web.native.record() as seen:
            result = rollwright(*web.arguments(CUSTOM, "--yes", kubeconfig=proxy.kubeconfig))
            assert result.returncode == 0, result.stderr
            assert web.custom.wait_complete().sizes() == {"v1": 0, "v2": 3}
    assert (len(seen.pods_started), seen.pods_stopped) == (1, [])


@pytest.mark.parametrize(
    ("case", "refusals"),
    [
        (Case(CUSTOM, "last-hand-over", "source", "image", "on"), 0),
        (Case(NATIVE, "first-hand-over", "source", "scale", "finish"), 0),
        (Case(NATIVE, "pause", "target", "image", "finish"), 0),
        (Case(CUSTOM, "pause", "target", "scale", "back"), 0),
        (Case(CUSTOM, "resume", "source", "scale", "on"), 1),
    ],
    ids=str,
)
def test_a_change_during_a_move_is_carried_over_or_refused_with_a_way_out(web, case, refusals):
    assert len(assert_change_survives(web, case)) == refusals


def test_settings_are_carried_over_and_opposite_changes_wait_until_they_agree(web):
    prepare(web, CUSTOM, labels={"old": "label"})
    attempt_with(web, CUSTOM, "last-hand-over", interrupt=True)
    metadata = {"labels": {"old": None, "new": "label"}, "annotations": {PARTITION: "1"}}
    web.native.patch({"metadata": metadata, "spec": {"replicas": 3, "revisionHistoryLimit": 7}})
    web.custom.scale(4)

    for to in (CUSTOM, NATIVE):
        assert "make them the same" in web.refusal(to)
    web.native.scale(4)
    assert "carry over to rwd/web the changed settings of deploy/web" in web.migrate()

    moved = web.custom.wait_complete().get()
    assert (moved.size, moved.labels, moved["spec"]["revisionHistoryLimit"]) == (4, {"new": "label"}, 7)
    assert moved["spec"]["rollout"] == {"partition": 1}


def test_a_change_just_before_the_deletion_keeps_the_source_until_it_is_dropped(web, sandbox, kubectl):
    web.create().wait_complete()
    with FaultProxy(sandbox.kubeconfig) as proxy:
        proxy.before("DELETE", call=lambda _request: web.native.scale(5))
        result = run_migrate(proxy.kubeconfig, web.namespace, "web", "--yes")
    assert (result.exit_code, "deploy/web has 5, rwd/web has 2" in result.stderr) == (1, True)

    kubectl(*advised(result.stderr, "kubectl"))
    assert "of that kind already" in web.migrate()
    assert web.custom.wait_complete().sizes() == {"v1": 2}


def test_a_source_that_its_tool_will_never_prune_can_be_deleted_as_advised(web, kubectl):
    web.create(annotations=HELM).wait_complete()
    web.migrate()
    web.custom.wait_complete()
    with web.undisturbed():
        web.migrate(NATIVE)  # Helm never knew of the custom one.
        kubectl(*advised(web.migrate(NATIVE), "kubectl"))
    assert (web.find(CUSTOM), "of that kind already" in web.migrate(NATIVE)) == (None, True)


def test_a_custom_twin_waits_points_to_migrate_and_gets_the_live_replica_count(web):
    web.create(replicas=3).wait_complete()
    with web.undisturbed():
        twin = web.create(CUSTOM, replicas=1, labels={"declared": "here"})
        waiting = twin.wait_condition("Stalled", "True", "AwaitingMigration").get().condition("Stalled")
        assert f"rollwright migrate web -n {web.namespace}" in waiting["message"]
        assert f"`kubectl scale rwd/web -n {web.namespace} --replicas=1`" in web.migrate()
    moved = twin.wait_complete().get()
    assert (moved.size, moved.labels, moved.condition("Stalled")) == (3, {"declared": "here"}, {})


def test_a_source_that_was_left_for_pruning_comes_back_with_the_latest_template(web):
    left = web.create(annotations=HELM).wait_complete()
    assert "for Helm to prune" in web.migrate()
    assert (left.get()["spec"]["paused"], left.replica_sets()) == (True, [])
    assert "moved already" in web.migrate()
    web.custom.roll("v2")

    with web.undisturbed():
        web.migrate(NATIVE)

    assert left.wait_complete().sizes() == {"v1": 0, "v2": 2}


def test_a_paused_deployment_without_pods_stays_so_there_and_back(web):
    web.create(replicas=0).wait_complete().roll("v2").update(paused=True).wait_observed()
    with web.undisturbed():
        web.migrate()
        web.wait_gone(NATIVE)
        web.migrate(NATIVE)
    assert (web.native.get()["spec"]["paused"], web.native.get().labels) == (True, {})
    assert web.native.revisions() == {"v1": 1, "v2": 2}


def test_it_shows_its_plan_and_moves_only_on_a_yes(web, admin, namespace):
    web.create().wait_complete()
    before = web.declared()
    with installed(admin, SCALED_OBJECTS):
        for name in ("web", "other"):
            scaled = {"metadata": {"name": name}, "spec": {"scaleTargetRef": {"name": name}}}
            admin.create(SCALED_OBJECTS, namespace, scaled)

        unanswered = rollwright(*web.arguments(CUSTOM))
        assert (unanswered.returncode, web.declared()) == (1, before)
        assert web.native.replica_set("v1").name in unanswered.stdout
        assert "point ScaledObject web at rwd/web" in unanswered.stdout

        assert rollwright(*web.arguments(CUSTOM), stdin="y\n").returncode == 0
        assert [each["spec"]["scaleTargetRef"] for each in admin.list(SCALED_OBJECTS, namespace)] == [
            {"name": "other"},
            {"name": "web", "apiVersion": CUSTOM.api_version},
        ]


def test_a_selector_finds_them_in_any_namespace_and_one_refusal_stops_no_other(sandbox, admin, namespace):
    images = {"a-stuck": "bad", "chosen": "v1", "other": "v1"}
    workloads = {name: Workload(sandbox, admin, namespace, name) for name in images}
    for name, each in workloads.items():
        each.create(NATIVE, images[name], labels={} if name == "other" else {"move": namespace})
    workloads["chosen"].native.wait_complete()

    result = rollwright("migrate", "-A", "-l", f"move={namespace}", "-y", "--kubeconfig", sandbox.kubeconfig)

    assert result.returncode == 1
    assert "a-stuck cannot be moved: its rollout is unfinished, with 0 of 2 pods" in result.stderr
    assert [name for name, each in workloads.items() if each.find(CUSTOM)] == ["chosen"]
