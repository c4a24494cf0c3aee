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


def test_scaling_needs_no_new_replica_set(deploy):
    web = deploy(replicas=1, strategy=RECREATE).wait_complete()
    for replicas in (2, 0, 1):
        assert web.scale(replicas).wait_complete().sizes() == {"v1": replicas}


def test_going_back_to_an_earlier_template_also_waits(deploy):
    web = deploy(strategy=RECREATE, stop_after=0.2).wait_complete().roll("v2")
    with web.record() as seen:
        web.roll("v1")
    assert seen.max_images_at_once == 1
    assert seen.replica_sets_created == []


@pytest.mark.beyond_builtin
def test_a_failed_pod_that_is_left_over_holds_nothing_up(deploy, admin):
    web = deploy(strategy=RECREATE, stop_after=0.3).wait_complete()
    evicted = web.pods()[0]
    admin.patch(PODS, web.namespace, evicted.name, {"status": {"phase": "Failed"}}, "status")
    eventually(lambda: len(web.pods()), 3)
    web.wait_complete().roll("v2")
    assert [pod.uid for pod in web.pods("v1")] == [evicted.uid]


@pytest.mark.beyond_builtin
def test_a_pod_that_never_stops_is_named_when_the_deadline_passes(deploy):
    web = deploy(replicas=1, strategy=RECREATE, stop_after="never").wait_complete()
    (stuck,) = web.pods()
    web.update("v2", progressDeadlineSeconds=1)
    web.wait_condition("Progressing", "False", "ProgressDeadlineExceeded")
    assert stuck.name in web.get().condition("Progressing")["message"]


@pytest.mark.beyond_builtin
def test_one_write_can_switch_a_stuck_rollout_to_recreate_and_resize_it(deploy):
    web = deploy().wait_complete()
    web.update("bad").wait_sizes(v1=2, bad=1)
    with web.record() as seen:
        web.update("v2", strategy=RECREATE, replicas=3).wait_complete()
    assert web.sizes() == {"v1": 0, "bad": 0, "v2": 3}
    assert all(moment.images == {"v2"} for moment in seen.moments if "v2" in moment.images)
