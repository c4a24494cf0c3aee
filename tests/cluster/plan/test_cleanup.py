"""Revisions, copied annotations, the history limit, and rollback by annotation."""

import pytest

from tests.support.objects import HASH_LABEL, PREFIX
from tests.support.waiting import eventually

CHANGE_CAUSE = "kubernetes.io/change-cause"
LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"
ROLLBACK_TO = "deprecated.deployment.rollback.to"


def roll_back(web, revision):
    web.annotate({ROLLBACK_TO: str(revision)})
    return web.wait(lambda found: ROLLBACK_TO not in found.annotations, "to handle the rollback")


def test_annotations_are_copied_to_the_current_replica_set_alone(deploy):
    web = deploy(annotations={"team": "blue", LAST_APPLIED: "{}"}).wait_complete()
    assert web.replica_set("v1").annotations["team"] == "blue"
    assert LAST_APPLIED not in web.replica_set("v1").annotations

    web.roll("v2").annotate({"team": "green"})
    eventually(lambda: [each.annotations["team"] for each in web.replica_sets()], ["blue", "green"])


def test_an_earlier_template_reuses_its_replica_set_under_a_new_revision(deploy):
    web = deploy(replicas=1).wait_complete()
    first = web.replica_set("v1")
    web.roll("v2", "v1", "v2", "v1")

    assert web.revisions() == {"v2": 4, "v1": 5}
    eventually(lambda: web.get().revision, 5)
    assert web.replica_set("v1").uid == first.uid
    assert web.replica_set("v1").annotations[PREFIX + "revision-history"] == "1,3"


@pytest.mark.parametrize(("limit", "kept"), [(0, {"v4": 4}), (2, {"v2": 2, "v3": 3, "v4": 4})])
def test_the_oldest_replica_sets_beyond_the_limit_are_deleted(deploy, limit, kept):
    web = deploy(replicas=1, revisionHistoryLimit=limit).wait_complete().roll("v2", "v3", "v4")
    eventually(web.revisions, kept)
    assert web.settle().revisions() == kept


def test_history_is_pruned_by_revision_and_not_by_age(deploy):
    web = deploy(replicas=1).wait_complete().roll("v2", "v1", "v3")
    web.update(revisionHistoryLimit=1)
    eventually(web.revisions, {"v1": 3, "v3": 4})


def test_an_old_replica_set_with_pods_outlives_the_limit(deploy):
    web = deploy(revisionHistoryLimit=0).wait_complete()
    web.update("bad").wait_sizes(v1=2, bad=1)
    assert web.update(paused=True).settle().sizes() == {"v1": 2, "bad": 1}


@pytest.mark.parametrize(("revision", "image"), [(0, "v2"), (1, "v1")])
def test_the_rollback_annotation_restores_a_template_and_its_annotations(deploy, revision, image):
    web = deploy(replicas=1, annotations={CHANGE_CAUSE: "v1"}).wait_complete()
    for later in ("v2", "v3"):
        template = {"spec": {"containers": [{"name": "app", "image": f"app:{later}"}]}}
        web.patch({"metadata": {"annotations": {CHANGE_CAUSE: later}}, "spec": {"template": template}})
        web.wait_complete()

    restored = roll_back(web, revision).wait_complete().get()
    assert (restored.image, restored.annotations[CHANGE_CAUSE]) == (image, image)
    assert HASH_LABEL not in restored["spec"]["template"]["metadata"]["labels"]
    assert web.replica_set(image).revision == 4
    assert web.wait_event("DeploymentRollback")["type"] == "Normal"


@pytest.mark.parametrize(
    ("revision", "reason"),
    [
        (0, "DeploymentRollbackRevisionNotFound"),
        (7, "DeploymentRollbackRevisionNotFound"),
        (1, "DeploymentRollbackTemplateUnchanged"),
    ],
)
def test_a_rollback_with_nowhere_to_go_only_warns(deploy, revision, reason):
    web = deploy(replicas=1).wait_complete()
    assert roll_back(web, revision).wait_event(reason)["type"] == "Warning"
    assert web.revisions() == {"v1": 1}


def test_a_rollback_waits_while_paused(deploy):
    web = deploy(replicas=1).wait_complete().roll("v2")
    web.update(paused=True).annotate({ROLLBACK_TO: "1"}).settle()
    assert web.get().image == "v2"
    web.update(paused=False).wait_sizes(v1=1, v2=0)
