"""Changes of size: at rest, while paused, and in the middle of a rollout."""

import pytest

from controller.model.resources import REPLICA_SETS
from tests.support.manifests import rolling
from tests.support.objects import PREFIX

DESIRED = PREFIX + "desired-replicas"


def test_the_scale_subresource_can_be_read_replaced_and_patched(deploy, admin):
    web = deploy().wait_complete()
    scale = admin.get(web.kind, web.namespace, "web", "scale")
    assert scale["status"] == {"replicas": 2, "selector": "app=web"}

    del scale["metadata"]["resourceVersion"]
    admin.replace(web.kind, web.namespace, {**scale, "spec": {"replicas": 3}}, "scale")
    assert web.wait_complete().sizes() == {"v1": 3}
    web.patch({"spec": {"replicas": 0}}, "scale")
    assert web.wait_complete().sizes() == {"v1": 0}
    assert web.revisions() == {"v1": 1}


def test_a_paused_deployment_still_scales(deploy):
    web = deploy(replicas=1).wait_complete()
    web.update(paused=True).scale(4).wait_sizes(v1=4)
    web.update("v2", replicas=2).wait_sizes(v1=2)
    assert web.condition("Progressing") == ("Unknown", "DeploymentPaused")


@pytest.mark.parametrize(
    ("replicas", "strategy", "stuck", "scaled_to", "expected"),
    [
        (10, rolling(3, 2), {"v1": 8, "bad": 5}, 30, {"v1": 20, "bad": 13}),
        (100, rolling(20, 0), {"v1": 100, "bad": 20}, 120, {"v1": 117, "bad": 23}),
    ],
    ids=["10 to 30", "100 to 120"],
)
def test_growth_in_a_stuck_rollout_is_shared_in_proportion(
    deploy, replicas, strategy, stuck, scaled_to, expected
):
    web = deploy(replicas=replicas, strategy=strategy).wait_complete()
    web.update("bad").wait_sizes(**stuck)
    web.scale(scaled_to).wait_sizes(**expected).settle()

    assert web.sizes() == expected
    for revision, replica_set in enumerate(web.replica_sets(), start=1):
        assert replica_set.annotations == {
            PREFIX + "revision": str(revision),
            DESIRED: str(scaled_to),
            PREFIX + "max-replicas": str(sum(expected.values())),
        }


@pytest.mark.parametrize("replicas", [12, 3])
def test_size_and_template_can_change_together_in_a_stuck_rollout(deploy, replicas):
    web = deploy(replicas=6, strategy=rolling(3, 2)).wait_complete()
    web.update("bad").wait_sizes(v1=4, bad=5)
    web.update("v3", replicas=replicas).wait_complete()
    assert web.sizes() == {"v1": 0, "bad": 0, "v3": replicas}
    assert [each.annotations[DESIRED] for each in web.replica_sets()] == [str(replicas)] * 3


def test_a_stuck_rollout_scales_to_zero(deploy):
    web = deploy(replicas=4).wait_complete()
    web.update("bad").wait_sizes(v1=3, bad=2)
    assert web.scale(0).wait_complete().sizes() == {"v1": 0, "bad": 0}


def test_a_replica_set_that_someone_resizes_is_put_back(deploy, admin):
    web = deploy().wait_complete().roll("v2")
    for image in ("v1", "v2"):
        admin.patch(REPLICA_SETS, web.namespace, web.replica_set(image).name, {"spec": {"replicas": 5}})
        web.wait_sizes(v1=0, v2=2)


@pytest.mark.beyond_builtin
def test_shrinking_a_stuck_rollout_keeps_a_working_pod(deploy):
    web = deploy(replicas=8, strategy=rolling("25%", "75%")).wait_complete()
    web.update("bad").wait_sizes(v1=2, bad=8)
    with web.record() as seen:
        web.scale(1).settle()
    assert seen.min_ready == 1
    assert sum(web.sizes().values()) <= 2


@pytest.mark.beyond_builtin
def test_growing_and_rolling_in_one_write_starts_no_old_pod(deploy):
    web = deploy(replicas=1).wait_complete()
    with web.record() as seen:
        web.update("v2", replicas=4).wait_complete()
    assert [pod.image for pod in seen.pods_started] == ["v2"] * 4


@pytest.mark.beyond_builtin
def test_a_stale_size_annotation_blocks_no_rollout(deploy, admin):
    web = deploy().wait_complete()
    stale = {"metadata": {"annotations": {DESIRED: "3"}}}
    admin.patch(REPLICA_SETS, web.namespace, web.replica_set("v1").name, stale)
    assert web.roll("v2").sizes() == {"v1": 0, "v2": 2}
