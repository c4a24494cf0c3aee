"""Changes of size: at rest, and in the middle of a rollout."""

import pytest

from controller.model.resources import REPLICA_SETS
from tests.support.manifests import rolling
from tests.support.objects import PREFIX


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


def test_growth_in_a_stuck_rollout_is_shared_in_proportion(deploy):
    web = deploy(replicas=10, strategy=rolling(3, 2)).wait_complete()
    web.update("bad").wait_sizes(v1=8, bad=5)
    expected = {"v1": 20, "bad": 13}
    web.scale(30).wait_sizes(**expected).settle()

    assert web.sizes() == expected
    for replica_set in web.replica_sets():
        noted = [replica_set.annotations[PREFIX + key] for key in ("desired-replicas", "max-replicas")]
        assert noted == ["30", "33"]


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
