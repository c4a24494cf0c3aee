"""The optional admission policies, bound to the test's namespace alone."""

import json

import pytest

from controller.files.shipped import GUARDS, shipped_objects
from controller.model.resources import CUSTOM, REPLICA_SETS
from tests.support import manifests, replica_sets
from tests.support.api import Refused
from tests.support.cli import rollwright
from tests.support.deployments import Deployment
from tests.support.kube import resource_of
from tests.support.policies import Cel

pytestmark = pytest.mark.beyond_builtin

EDIT = {"spec": {"template": {"spec": {"terminationGracePeriodSeconds": 1}}}}
MANAGER = "system:kube-controller-manager"
BUILTIN = "system:serviceaccount:kube-system:deployment-controller"
COLLECTOR = "system:serviceaccount:kube-system:generic-garbage-collector"
INSTALLED = "system:serviceaccount:rollwright-system:rollwright"


@pytest.fixture(autouse=True)
def guards(admin, namespace, policies):
    objects = shipped_objects(GUARDS)
    for body in objects:
        body["metadata"]["name"] += f"-{namespace}"
        if "policyName" in body["spec"]:
            only_here = {"namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": namespace}}}
            body["spec"] |= {"policyName": body["metadata"]["name"], "matchResources": only_here}
        admin.create(resource_of(admin, body), None, body)
    policies.deny("never", when="false")  # Once this is in force, so are the guards.
    yield
    for body in reversed(objects):
        admin.delete(resource_of(admin, body), None, body["metadata"]["name"])


def allowed_for(kubectl, user, resource, name, patch, *flags):
    identity = (f"--as={user}", "--as-group=system:masters")
    change = ("--type=merge", f"--patch={json.dumps(patch)}", "--dry-run=server")
    result = kubectl.attempt("patch", str(resource), name, *identity, *change, *flags)
    assert result.returncode == 0 or "ValidatingAdmissionPolicy" in result.stderr, result.stderr
    return result.returncode == 0


def count(value):
    return {"status": {"collisionCount": value}}


def test_the_template_of_a_controlled_replica_set_is_read_only_but_for_controllers(deploy, kubectl):
    web = deploy().wait_complete()
    current = web.replica_set("v1")

    with pytest.raises(Refused, match="is read-only; change the Deployment"):
        replica_sets.edit(web, current, EDIT)
    for user in (MANAGER, BUILTIN, COLLECTOR):
        assert allowed_for(kubectl, user, REPLICA_SETS, current.name, EDIT), user
    assert replica_sets.edit(web, current, {"metadata": {"labels": {"team": "a"}}}).labels["team"] == "a"


@pytest.mark.native_only
def test_the_garbage_collector_orphans_a_replica_set_which_is_then_free_to_edit(deploy):
    web = deploy().wait_complete()
    current = web.replica_set("v1")
    web.delete("Orphan")
    assert replica_sets.pod_spec(replica_sets.edit(web, current, EDIT))["terminationGracePeriodSeconds"] == 1


def test_only_controllers_change_a_collision_count_once_it_is_there(admin, kind, namespace, kubectl):
    # A restore creates the object as it was, and then brings back the status that the server dropped.
    web = Deployment.create(admin, kind, namespace, manifests.deployment(kind=kind) | count(3))
    web.patch(count(3), "status")
    web.patch({"status": {"observedGeneration": 1}}, "status")

    with pytest.raises(Refused, match="only a Deployment controller may change"):
        web.patch(count(4), "status")
    controllers = [MANAGER, BUILTIN, INSTALLED, f"system:serviceaccount:{namespace}:rollwright"]
    others = ["system:serviceaccount:elsewhere:rollwright", "rollwright"]
    flags = ("--subresource=status", "--field-manager=rollwright")
    allowed = [
        user for user in controllers + others if allowed_for(kubectl, user, kind, "web", count(4), *flags)
    ]
    assert allowed == controllers


@pytest.mark.native_only
@pytest.mark.usefixtures("_custom_kind")
@pytest.mark.mutating_policy
def test_rollwright_and_its_commands_work_while_admission_alters_templates(
    deploy, policies, sandbox, namespace
):
    def run(*arguments):
        result = rollwright(*arguments, "web", "-n", namespace, "--kubeconfig", sandbox.kubeconfig)
        assert result.returncode == 0, result.stdout + result.stderr

    web = deploy(annotations={"rollwright.dev/steps": "[{partition: 1}]"}).wait_complete()
    web.patch(count(2), "status")
    stamp = {"stamp": Cel("oldObject.metadata.resourceVersion")}
    policies.mutate(
        {"op": "add", "path": "/spec/template/metadata/annotations", "value": stamp}, operations=["UPDATE"]
    )
    with pytest.raises(Refused, match="read-only"):
        replica_sets.edit(web, web.replica_set("v1"), {"metadata": {"labels": {"team": "a"}}})

    web.update("v2").wait_sizes(v1=1, v2=1)
    for command, sizes in (("abort", (2, 0)), ("retry", (1, 1)), ("promote", (0, 2))):
        run(command)
        web.wait_sizes(v1=sizes[0], v2=sizes[1])
    pods = web.wait_complete().pod_uids()

    run("migrate", "--yes")
    moved = Deployment(web.api, CUSTOM, namespace, "web").wait_sizes(v1=0, v2=2)
    assert (moved.get().count("collisionCount"), moved.pod_uids()) == (2, pods)
