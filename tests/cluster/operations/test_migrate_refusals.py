"""What `migrate` refuses. Each refusal leaves both kinds as they were."""

import json

import pytest

from controller.model.names import STEPS, TRAFFIC
from controller.model.resources import CUSTOM, NATIVE, POLICIES, REPLICA_SETS
from controller.operations.migrate.notes import VERTICAL_AUTOSCALERS
from tests.support import manifests
from tests.support.cli import rollwright
from tests.support.migration import advised, installed, workload
from tests.support.rollouts import wait_held
from tests.support.waiting import wait_for

pytestmark = pytest.mark.beyond_builtin
web = pytest.fixture(workload, name="web")


def inject(incoming):
    incoming["spec"]["template"]["metadata"]["labels"]["injected"] = "yes"


def test_with_no_controller_to_take_over_nothing_is_moved(web, own_controllers):
    controller = own_controllers.start()
    web.create().wait_complete()
    twin = web.create(CUSTOM, paused=True).wait_observed()
    controller.kill()

    # The twin's status is up to date, but it was written by a controller that has gone.
    assert "no controller is there to take over" in web.refusal(CUSTOM, "--timeout=0.3")
    twin.delete()
    assert "start `rollwright run`" in web.refusal(CUSTOM, "--timeout=0.3")


def test_the_way_out_needs_no_rollwright_controller_and_does_not_take_the_builtin_for_one(
    web, own_controllers
):
    controller = own_controllers.start()
    pods = web.create(CUSTOM).wait_complete().roll("v2").pod_uids()
    controller.kill()
    own_controllers.start_builtin()

    assert "the built-in controller answered" in web.refusal(NATIVE, "--builtin-is-off")
    web.migrate(NATIVE)
    assert web.native.wait_complete().pod_uids() == pods


@pytest.mark.parametrize(("kind", "to"), [(NATIVE, CUSTOM), (CUSTOM, NATIVE)], ids=["in", "out"])
def test_generated_services_or_a_split_route_cannot_be_moved(
    web, own_controllers, admin, namespace, kind, to
):
    controller = own_controllers.start()
    source = web.create(kind).wait_complete()
    controller.kill()  # It would remove both marks, since there is no policy.

    source.patch({"metadata": {"finalizers": [TRAFFIC]}})
    said = web.refusal(to, "--force")
    source.patch({"metadata": {"finalizers": None}})
    assert "first remove `traffic` from the policy" in said

    label = {"metadata": {"labels": {TRAFFIC: "true"}}}
    admin.patch(REPLICA_SETS, namespace, source.replica_set("v1").name, label)
    assert web.refusal(to, "--force") == said


@pytest.mark.usefixtures("shared_controller")
class TestWithRollwrightOnBothSides:
    def test_an_unfinished_rollout_is_refused(self, web):
        web.create(paused=True).wait_observed()
        assert "paused with a rollout unfinished" in web.refusal()
        web.native.update(paused=False).wait_complete().update("bad").wait_sizes(v1=2, bad=1)
        assert "0 of 2 pods up to date and available and 2 old" in web.refusal()

    def test_gates_move_to_apps_v1_only_in_a_rollout_policy(self, web, admin, namespace):
        gated = {
            "steps": [{"weight": 50, "gates": []}],
            "gates": [{"name": "a", "job": {"fromCronJob": "a"}}],
        }
        web.create(CUSTOM, rollout=gated).wait_complete()
        assert "spec.rollout.gates; first move all of" in web.refusal(NATIVE, "--force", "--builtin-is-off")

        admin.create(POLICIES, namespace, manifests.rollout_policy(**gated))
        web.custom.update(rollout=None).wait_complete()
        assert "ignores its RolloutPolicy standard" in web.attempt(NATIVE, "--dry-run").output
        wait_held(web.custom.update("v2"), v1=1, v2=1)
        assert "its rollout is being held" in web.refusal(NATIVE)

    def test_a_hold_and_a_rollback_are_refused(self, web):
        web.create(CUSTOM, rollout={"partition": 1}).wait_complete().update("v2").wait_sizes(v1=1, v2=1)
        wait_for(lambda: web.custom.get().count("availableReplicas") == 2, "the canary")
        assert "its rollout is being held" in web.refusal(NATIVE)
        web.custom.scale(0).wait_sizes(v1=0, v2=0)
        assert "its rollout is being held" in web.refusal(NATIVE)
        web.custom.scale(2).wait_sizes(v1=1, v2=1)

        web.custom.update("bad", rollout={"partition": None, "autoRollback": True}, progressDeadlineSeconds=1)
        web.custom.wait_event("RolledBackAutomatically")
        assert "it has been rolled back" in web.refusal(NATIVE)

    def test_a_malformed_policy_is_refused(self, web):
        web.create().wait_complete().annotate({STEPS: "slowly"})
        assert f"annotation {STEPS} is malformed" in web.refusal()

    def test_a_policy_is_carried_both_ways_and_stays_its_appliers_to_change(self, web, kubectl):
        def apply(kind, **policy):
            manifest = manifests.deployment(kind=kind, annotations=policy)
            kubectl("apply", "--server-side", "-f-", stdin=json.dumps(manifest))
            return web[kind].wait_complete().get()

        apply(NATIVE, **{STEPS: "[{partition: 50%}]"})
        web.migrate()
        moved = web.custom.get()
        assert (moved["spec"]["rollout"], moved.annotations) == ({"steps": [{"partition": "50%"}]}, {})

        web.wait_gone(NATIVE)
        assert "which the built-in controller ignores" in web.migrate(NATIVE)
        assert json.loads(web.native.get().annotations[STEPS]) == [{"partition": "50%"}]
        assert STEPS not in apply(NATIVE).annotations

    def test_the_rights_of_an_editor_are_enough_until_there_is_a_collision_count(self, web, sandbox, kubectl):
        editable = "deployments.apps,deployments.rollwright.dev,replicasets,horizontalpodautoscalers"
        kubectl("create", "role", "editor", "--verb=*", f"--resource={editable}")
        kubectl("create", "rolebinding", "editor", "--role=editor", "--user=guest-1")
        web.kubeconfig = sandbox.kubeconfig_for("guest-1")
        web.create().wait_complete()

        web.migrate()

        web.wait_gone(NATIVE)
        web.custom.patch({"status": {"collisionCount": 1}}, "status")
        assert "cannot carry over the collision count" in web.refusal(NATIVE)

    def test_what_the_custom_kind_cannot_hold_is_refused_in_the_words_of_the_server(self, web):
        template = manifests.template("web")
        template["spec"]["containers"][0]["env"] = [{"name": "A", "value": value} for value in "12"]
        web.create(template=template).wait_complete()
        refusal = web.refusal()
        assert "env[1]: Duplicate value" in refusal
        assert "keep only the last" in refusal

    def test_a_missing_right_is_found_before_the_first_write(self, web, policies):
        web.create().wait_complete().settle()
        policies.deny("hands off", operations=["UPDATE"])
        assert "hands off" in web.refusal()

    def test_what_would_stop_working_in_silence_needs_force(self, web, admin, namespace):
        annotations = {"reloader.stakater.com/auto": "false", "secret.reloader.stakater.com/reload": "tls-.*"}
        web.create(annotations=annotations).wait_complete()
        target = {"apiVersion": NATIVE.api_version, "kind": NATIVE.kind, "name": "web"}
        with installed(admin, VERTICAL_AUTOSCALERS):
            sizer = {"metadata": {"name": "sizer"}, "spec": {"targetRef": target}}
            admin.create(VERTICAL_AUTOSCALERS, namespace, sizer)

            assert web.refusal().endswith(
                "VerticalPodAutoscaler sizer would stop finding it; Reloader would stop restarting it, and "
                "rollwright takes names in place of patterns such as 'tls-.*'; "
                "pass --force to move it all the same\n"
            )
            assert "note: VerticalPodAutoscaler sizer" in web.migrate(CUSTOM, "--force")

    def test_admission_that_the_builtin_cannot_live_with_is_refused_only_for_the_builtin(self, web, webhook):
        webhook.mutate(inject)
        web.create(CUSTOM).wait_complete().roll("v2")
        assert "without end, because admission changes metadata.labels.injected" in web.refusal(NATIVE)
        webhook.clear()
        assert "would restart the pods" in web.refusal(NATIVE)

        webhook.mutate(inject)
        with web.undisturbed():
            web.migrate(NATIVE, "--builtin-is-off")
        assert web.native.wait_complete().revisions() == {"v1": 1, "v2": 2}

    def test_a_deployment_that_an_operator_would_make_again_is_refused(self, web, admin, namespace):
        operator = admin.create(
            REPLICA_SETS, namespace, manifests.replica_set("boss", replicas=0, app="boss")
        )
        owner = {"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": "boss", "controller": True}
        web.create().patch({"metadata": {"ownerReferences": [owner | {"uid": operator["metadata"]["uid"]}]}})
        assert "ReplicaSet boss controls it" in web.refusal()

    def test_an_unrelated_namesake_is_neither_overwritten_nor_given_the_pods(self, web):
        web.create().wait_complete()
        web.create(CUSTOM, app="other")
        assert "exists, with another selector" in web.refusal()

    def test_a_move_in_the_wrong_direction_does_not_delete_the_waiting_twin(self, web):
        web.create().wait_complete()
        web.create(CUSTOM)
        web.custom.wait_observed()
        refusal = web.refusal(NATIVE)
        assert "the pods belong to deploy/web already" in refusal
        assert advised(refusal, "rollwright") == ["migrate", "web", "-n", web.namespace]
        web.migrate()
        web.custom.wait_complete()


def test_an_older_duplicate_that_the_builtin_would_prefer_is_refused(web, own_controllers, admin, namespace):
    # Not selected until the controller, which would delete it, has stopped.
    admin.create(
        REPLICA_SETS, namespace, manifests.replica_set("older", replicas=0, labels={"app": "not-yet"})
    )
    controller = own_controllers.start()
    owners = web.create(CUSTOM).wait_complete().replica_set("v1").owners
    controller.kill()
    admin.patch(
        REPLICA_SETS, namespace, "older", {"metadata": {"labels": {"app": "web"}, "ownerReferences": owners}}
    )

    assert "the empty ReplicaSet older is older and has the same template" in web.refusal(NATIVE)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "Say which Deployments"),
        (["rwd/web"], "did you mean --to native?"),
        (["a/b/c"], "write NAME"),
        (["web", "--all"], "not both"),
        (["-A", "--release="], "needs the name of a Helm release"),
    ],
)
def test_bad_usage_is_found_without_a_cluster(tmp_path, arguments, cause):
    result = rollwright("migrate", *arguments, "--kubeconfig", tmp_path / "absent")
    assert result.returncode == 2
    assert cause in result.stderr
