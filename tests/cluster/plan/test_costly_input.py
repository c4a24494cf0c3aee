"""What a tenant stores holds up neither its own pods, nor another namespace, nor the Lease."""

import pytest

from controller.model import names
from controller.model.resources import LEASES, NAMESPACES, NATIVE, PODS, REPLICA_SETS
from hashing import HASH_LABEL
from tests.support import manifests
from tests.support.deployments import Deployment

pytestmark = [pytest.mark.native_only, pytest.mark.beyond_builtin]

SLOW_YAML = ("[" * 8000, "[" * 100 + "a," * 4000, "- " * 4000, "? " * 4000, f"[{'?,' * 4000}]")


@pytest.fixture
def neighbour(admin, namespace):
    name = f"{namespace}-next"
    admin.create(NAMESPACES, None, {"metadata": {"name": name}})
    yield name
    for resource in (NATIVE, REPLICA_SETS, PODS):
        admin.delete(resource, name, gracePeriodSeconds=0)


def test_steps_of_slow_yaml_get_a_condition_and_cost_no_lease(
    neighbour, sandbox, deploy, own_controllers, admin, namespace
):
    # The texts differ, so that no cache helps. Paused, they get no ReplicaSet.
    steps = [f"{SLOW_YAML[number % len(SLOW_YAML)]}{number}" for number in range(80)]
    bad = [
        deploy(f"bad-{number}", paused=True, annotations={names.STEPS: text})
        for number, text in enumerate(steps)
    ]
    args = [{"name": "app", "image": "app:v1", "args": ["a"] * 50_000}]
    large = deploy("large", replicas=0, template=manifests.template("large", containers=args))
    zeros = deploy("zeros", replicas=1, strategy=manifests.rolling("0" * 5000 + "50%", 0))
    web = Deployment.create(admin, NATIVE, neighbour, manifests.deployment())
    leader = own_controllers.run(
        *("--native", "--builtin-is-off", "--system-namespace", namespace, "--lease-duration", "6"),
        kubeconfig=sandbox.kubeconfig_for("rollwright"),
    )

    web.wait_complete().roll("v2")
    for each in bad:
        each.wait_condition("ReplicaFailure", "True", "InvalidRolloutPolicy")
    large.wait_complete()
    zeros.wait_complete()
    [lease] = admin.list(LEASES, namespace)
    assert not lease["spec"].get("leaseTransitions")
    assert "lost Lease" not in leader.log()


def test_pods_do_not_wait_for_many_empty_orphans(deploy, own_controllers, admin, namespace, audit):
    old = [f"old-{number:02}" for number in range(12)]
    for name in old:
        body = manifests.replica_set(name, name, replicas=0)
        for labels in (
            body["spec"]["selector"]["matchLabels"],
            body["spec"]["template"]["metadata"]["labels"],
        ):
            labels[HASH_LABEL] = name
        admin.create(REPLICA_SETS, namespace, body)
    web = deploy(revisionHistoryLimit=20)
    own_controllers.start()

    web.wait_complete()
    assert web.revisions() == {name: number for number, name in enumerate(old, 2)} | {"v1": 14}
    writes = sorted((w for w in audit.writes() if w.resource == "replicasets"), key=lambda w: w.received)
    assert writes[0].verb == "create"
    assert [write.name for write in writes if write.name in old] == old * 2  # adopted, then numbered
