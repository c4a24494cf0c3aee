"""`run --observe` beside the real built-in controller, with no right but to read."""

import json

import pytest

from controller.model.resources import NATIVE, PODS, POLICIES, REPLICA_SETS
from tests.support import manifests
from tests.support.manifests import RECREATE, rolling
from tests.support.rbac import GUEST, READ, grant
from tests.support.replica_sets import create_ready, edit
from tests.support.waiting import eventually, wait_for

pytestmark = [pytest.mark.beyond_builtin, pytest.mark.native_only]


@pytest.fixture
def observe(sandbox, admin, namespace, own_controllers):
    kubeconfig = grant(sandbox, admin, namespace, dict.fromkeys((NATIVE, REPLICA_SETS, PODS, POLICIES), READ))
    return lambda: own_controllers.run("--observe", "-n", namespace, kubeconfig=kubeconfig)


def opinions(observer):
    """The last word on each Deployment, by name."""
    lines = map(json.loads, observer.log().split("\n")[:-1])
    return {line["deployment"].rpartition("/")[2]: line["message"] for line in lines if "verdict" in line}


def wait_opinion(observer, name, *parts):
    def said():
        opinion = opinions(observer).get(name, "")
        assert all(part in opinion for part in parts), opinion
        return True

    wait_for(said, f"an opinion of {name}")


def test_it_agrees_with_ordinary_work_and_writes_nothing(deploy, own_controllers, observe, audit):
    own_controllers.start_builtin(tuned=True)
    observer = observe()
    deploy("rested", annotations={"team": "blue"}).wait_complete().roll("v2", "v1").scale(3).wait_complete()
    deploy("recreated", strategy=RECREATE).wait_complete().roll("v2")
    deploy("stuck", replicas=4, strategy=rolling(1, 1)).wait_complete().update("bad").wait_sizes(v1=3, bad=2)
    deploy("paused").wait_complete().update("v2", paused=True).wait_observed()
    deploy("empty", replicas=0).wait_complete()
    lingering = deploy("lingering", strategy=RECREATE, stop_after="never").wait_complete()
    lingering.update("v2").wait_sizes(v1=0)

    names = ("rested", "recreated", "stuck", "paused", "empty", "lingering")
    eventually(
        lambda: {name: opinion.partition(":")[0] for name, opinion in opinions(observer).items()},
        dict.fromkeys(names, "agrees"),
    )
    assert observer.stop() == 0
    assert "observed 6 Deployments: agrees 6, differs 0, unknown 0" in observer.log()
    requests = audit.requests(GUEST)
    assert {"pods", "replicasets"} <= {request.resource for request in requests}
    assert [request for request in requests if request.is_write] == []


def test_it_says_what_it_would_change_and_why(deploy, own_controllers, observe, admin, namespace):
    builtin = own_controllers.start_builtin(tuned=True)
    wedged = deploy("wedged").wait_complete()
    admitted = deploy("admitted").wait_complete()
    builtin.kill()
    wedged.scale(3)
    edit(admitted, admitted.replica_set("v1"), {"spec": {"template": {"spec": {"hostname": "added"}}}})
    create_ready(admin, namespace, manifests.replica_set("legacy", app="bare"))
    deploy("bare")
    deploy("new")

    observer = observe()
    wait_opinion(observer, "wedged", "differs: would scale ReplicaSet wedged-", "from 2 to 3, as it is below")
    wait_opinion(observer, "bare", "differs: would adopt ReplicaSet legacy")
    wait_opinion(observer, "new", "differs: would create ReplicaSet new-", "it has no ReplicaSet")
    wait_opinion(observer, "admitted", "unknown: would create", "differs in spec.hostname", "dry run")

    # What arises later is reported once the built-in controller has had its time.
    wedged.scale(1)
    wait_opinion(observer, "wedged", "from 2 to 1")
