"""The instruments that other tests measure with."""

import pytest

from controller.model.resources import NATIVE, REPLICA_SETS
from tests.support import manifests
from tests.support.api import Refused
from tests.support.deployments import Deployment
from tests.support.policies import Cel
from tests.support.waiting import eventually


def test_the_recorder_sees_extremes_that_have_passed(admin, namespace):
    web = Deployment(admin, NATIVE, namespace, "web")

    def wait_ready(count):
        eventually(lambda: [pod.ready for pod in web.pods()], [True] * count)

    admin.create(REPLICA_SETS, namespace, manifests.replica_set("one", "v1", 2))
    wait_ready(2)
    with web.record() as seen:
        admin.create(REPLICA_SETS, namespace, manifests.replica_set("two", "v2", 3))
        wait_ready(5)
        for name, size, left in (("two", 0, 2), ("one", 1, 1), ("one", 2, 2)):
            admin.patch(REPLICA_SETS, namespace, name, {"spec": {"replicas": size}})
            wait_ready(left)
    assert (seen.max_size, seen.min_ready, seen.max_images_at_once) == (5, 1, 2)
    assert (len(seen.pods_started), len(seen.pods_stopped)) == (4, 4)
    assert [each.name for each in seen.replica_sets_created] == ["two"]


@pytest.mark.mutating_policy
def test_a_mutating_policy_is_in_force_at_once_and_in_its_namespace_alone(admin, namespace, policies):
    spread = [
        {"maxSkew": 1, "topologyKey": Cel("object.metadata.name"), "whenUnsatisfiable": "DoNotSchedule"}
    ]
    policies.mutate({"op": "add", "path": "/spec/template/spec/topologySpreadConstraints", "value": spread})

    def pod_spec(where):
        stored = admin.create(REPLICA_SETS, where, manifests.replica_set("zone"), dryRun="All")
        return stored["spec"]["template"]["spec"]

    assert pod_spec(namespace)["topologySpreadConstraints"][0]["topologyKey"] == "zone"
    assert "topologySpreadConstraints" not in pod_spec("default")


def test_a_denial_is_in_force_at_once_and_lapses_when_removed(admin, namespace, policies):
    policy = policies.deny("too big", when="object.spec.replicas > 0")
    admin.create(REPLICA_SETS, namespace, manifests.replica_set("empty", replicas=0))
    with pytest.raises(Refused, match="too big"):
        admin.create(REPLICA_SETS, namespace, manifests.replica_set("full"))
    policies.remove(policy)
    assert admin.create(REPLICA_SETS, namespace, manifests.replica_set("full"))
