"""Revisions, copied annotations, the history limit, and rollback by annotation."""

from tests.support.objects import HASH_LABEL, PREFIX
from tests.support.waiting import eventually

CHANGE_CAUSE = "kubernetes.io/change-cause"
LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"
ROLLBACK_TO = "deprecated.deployment.rollback.to"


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


def test_the_oldest_replica_sets_beyond_the_limit_are_deleted(deploy):
    web = deploy(replicas=1, revisionHistoryLimit=2).wait_complete().roll("v2", "v3", "v4")
    kept = {"v2": 2, "v3": 3, "v4": 4}
    eventually(web.revisions, kept)
    assert web.settle().revisions() == kept


def test_the_rollback_annotation_restores_a_template_and_its_annotations(deploy):
    web = deploy(replicas=1, annotations={CHANGE_CAUSE: "v1"}).wait_complete()
    for later in ("v2", "v3"):
        template = {"spec": {"containers": [{"name": "app", "image": f"app:{later}"}]}}
        web.patch({"metadata": {"annotations": {CHANGE_CAUSE: later}}, "spec": {"template": template}})
        web.wait_complete()

    web.annotate({ROLLBACK_TO: "1"}).wait(lambda found: ROLLBACK_TO not in found.annotations, "to roll back")
    restored = web.wait_complete().get()
    assert (restored.image, restored.annotations[CHANGE_CAUSE]) == ("v1", "v1")
    assert HASH_LABEL not in restored["spec"]["template"]["metadata"]["labels"]
    assert web.replica_set("v1").revision == 4
    assert web.wait_event("DeploymentRollback")["type"] == "Normal"
