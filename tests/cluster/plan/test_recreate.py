"""The Recreate strategy: two templates never run together."""

import pytest

from controller.model.resources import PODS
from tests.support.manifests import RECREATE
from tests.support.waiting import eventually


def terminating(web):
    return [pod for pod in web.pods() if pod.terminating]


def test_old_pods_are_gone_before_new_ones_start(deploy):
    web = deploy(replicas=3, strategy=RECREATE, stop_after="0.1-0.4").wait_complete()
    with web.record() as seen:
        web.roll("v2")
    assert seen.max_images_at_once == 1
    assert seen.max_size == 3
    assert web.sizes() == {"v1": 0, "v2": 3}


def test_the_new_replica_set_waits_for_the_last_terminating_pod_but_scaling_does_not(deploy):
    web = deploy(strategy=RECREATE, stop_after="never").wait_complete()
    first, last = web.pods()
    web.update("v2")
    eventually(lambda: len(terminating(web)), 2)
    web.let_stop(first)
    eventually(web.pod_uids, {last.uid})
    assert web.settle().sizes() == {"v1": 0}

    web.let_stop(last)
    web.wait_complete()
    web.scale(1).wait_complete()
    web.scale(3).wait_complete()
    assert len(terminating(web)) == 1
    assert web.sizes() == {"v1": 0, "v2": 3}


@pytest.mark.beyond_builtin
def test_a_failed_pod_that_is_left_over_holds_nothing_up(deploy, admin):
    web = deploy(strategy=RECREATE, stop_after=0.3).wait_complete()
    evicted = web.pods()[0]
    admin.patch(PODS, web.namespace, evicted.name, {"status": {"phase": "Failed"}}, "status")
    eventually(lambda: len(web.pods()), 3)
    web.wait_complete().roll("v2")
    assert [pod.uid for pod in web.pods("v1")] == [evicted.uid]
