"""Rollback by the annotation `deprecated.deployment.rollback.to`."""

from controller.model.names import CHANGE_CAUSE, ROLLBACK_TO
from tests.support import manifests
from tests.support.snapshots import Scene, both_kinds, table

DONE = "DeploymentRollback"
NOT_FOUND = "DeploymentRollbackRevisionNotFound"
UNCHANGED = "DeploymentRollbackTemplateUnchanged"


def rolled(images, **spec):
    web = Scene(**spec)
    for image in images.split():
        web.annotate({CHANGE_CAUSE: image}).roll(image)
    return web


# The templates so far, the annotation, the template afterwards, and the event.
REQUESTS = {
    "0 means the revision before": ("v1 v2 v3", "0", "v2", DONE),
    "0 goes by revision, and not by age": ("v1 v2 v1 v3", "0", "v1", DONE),
    "a number names a revision": ("v1 v2 v3", "1", "v1", DONE),
    "0 with no earlier revision only warns": ("v1", "0", "v1", NOT_FOUND),
    "an unknown revision only warns": ("v1 v2", "7", "v2", NOT_FOUND),
    "a negative revision only warns": ("v1 v2", "-1", "v2", NOT_FOUND),
    "the current revision only warns": ("v1 v2", "2", "v2", UNCHANGED),
}


@both_kinds
@table("images, text, image, event", REQUESTS)
def test_in_a_rollback(kind, images, text, image, event):
    web = rolled(images, kind=kind).annotate({ROLLBACK_TO: text})
    done = web.reconcile()
    assert (done.events.count(event), done.warnings) == (1, [] if event == DONE else [event])
    assert web.deployment["spec"]["template"] == manifests.template("web", image)
    assert web.deployment.annotations[CHANGE_CAUSE] == image
    assert ROLLBACK_TO not in web.deployment.annotations
    assert web.settle().sizes() == dict.fromkeys(images.split(), 0) | {image: 2}


def test_an_annotation_that_is_no_number_is_ignored():
    web = rolled("v1 v2").annotate({ROLLBACK_TO: "previous"})
    assert (web.reconcile().events, web.deployment.image) == ([], "v2")


def test_a_rollback_drops_the_annotations_that_came_later():
    web = rolled("v1 v2").annotate({"team": "blue", ROLLBACK_TO: "1"}).settle()
    assert "team" not in web.deployment.annotations


def test_a_rollback_waits_while_paused_and_its_revision_is_not_pruned():
    web = rolled("v1 v2").update(paused=True, revisionHistoryLimit=0).annotate({ROLLBACK_TO: "1"}).settle()
    assert web.deployment.image == "v2"
    assert web.update(paused=False).settle().sizes() == {"v1": 2}


def test_a_rollback_makes_no_replica_set_for_the_template_that_it_leaves():
    web = rolled("v1 v2").update("v3").annotate({ROLLBACK_TO: "1"})
    assert web.settle().revisions() == {"v2": 2, "v1": 3}
