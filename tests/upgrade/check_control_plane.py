"""A control plane upgraded under running Deployments. `make upgrade-test` runs this; it downloads much."""

import subprocess
from contextlib import closing

import pytest

from controller.model.resources import CUSTOM, NATIVE
from controller.sandbox.cluster import ALONE, ROLLWRIGHT
from tests.support import manifests
from tests.support.api import Api
from tests.support.controllers import review
from tests.support.deployments import Deployment
from tests.support.rollouts import set_policy, wait_held
from tests.support.sandbox import ExtendedSandbox

VERSIONS = ("1.30", "1.31", "1.32", "1.33", "1.34")


def create(api, kind, name):
    """With many of the fields that the server fills in or respells."""
    manifest = manifests.deployment(name, replicas=4, kind=kind, progressDeadlineSeconds=3600)
    pod = manifest["spec"]["template"]["spec"]
    pod["initContainers"] = [
        {
            "name": "init",
            "image": "init:1",
            "restartPolicy": "Always",
            "ports": [{"containerPort": 80}],
            "readinessProbe": {"httpGet": {"port": 80}},
            "resources": {"limits": {"memory": "1024Mi", "cpu": "0.5"}},
            "env": [{"name": "POD", "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}}],
        }
    ]
    pod["volumes"] = [{"name": "tmp", "emptyDir": {}}, {"name": "conf", "configMap": {"name": "conf"}}]
    return Deployment.create(api, kind, "default", manifest).wait_complete().roll("v2")


def running(deployment):
    deployment.settle()
    replica_sets = {rs.uid: (rs.revision, rs["metadata"]["generation"]) for rs in deployment.replica_sets()}
    return deployment.pod_uids(), replica_sets, deployment.get().count("collisionCount")


@pytest.mark.timeout(1800)
def test_upgrading_the_control_plane_restarts_no_pod():
    with ExtendedSandbox(kubernetes=VERSIONS[0]) as sandbox, closing(Api(sandbox)) as api:
        subprocess.run(
            [*ROLLWRIGHT, "install", "--crds-only", "--kubeconfig", sandbox.kubeconfig], check=True
        )
        builtin = sandbox.start_builtin()
        finished = [create(api, NATIVE, "inherited")]
        builtin.kill()
        controller = sandbox.start_rollwright("--native", "--builtin-silence=1", "--no-leader-elect")
        unfinished = []
        for name, kind in (("native", NATIVE), ("custom", CUSTOM)):
            finished.append(create(api, kind, name))
            stuck = create(api, kind, f"{name}-stuck").update("bad").wait_sizes(v1=0, v2=3, bad=2)
            canary = set_policy(create(api, kind, f"{name}-canary"), partition=3).update("v3")
            unfinished += [stuck, wait_held(canary, v1=0, v2=3, v3=1)]
        before = {each: running(each) for each in finished + unfinished}

        for version in VERSIONS[1:]:
            sandbox.restart_api_server(version)
            assert api.request("GET", "/version")["gitVersion"].startswith(f"v{version}.")
            assert {each: running(each) for each in before} == before
            # A new process has not seen how the older server spelled the templates.
            controller.kill()
            review(controller)
            controller = sandbox.start_rollwright(*ALONE)
            assert {each: running(each) for each in before} == before

        for each in finished:
            assert each.roll("v1").revisions() == {"v1": 3, "v2": 2}
            assert {rs.uid for rs in each.replica_sets()} == before[each][1].keys()
        review(controller)
