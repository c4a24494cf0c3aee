"""Revision numbers that outlast their annotations and their ReplicaSets."""

import pytest

from controller.model.names import ISSUED_REVISION, ROLLBACK_TO
from controller.model.resources import REPLICA_SETS
from tests.support.objects import REVISION
from tests.support.replica_sets import edit, name_of
from tests.support.waiting import wait_for

pytestmark = pytest.mark.beyond_builtin


def set_revision(web, image, text, **labels):
    edit(web, web.replica_set(image), {"metadata": {"annotations": {REVISION: text}, "labels": labels}})


def test_with_every_revision_removed_none_falls_and_an_undo_lands_on_the_one_before(deploy, own_controllers):
    first = own_controllers.start()
    # In order of name too, which breaks the tie between ReplicaSets of the same second.
    oldest, previous, newest = sorted(("v1", "v2", "v3"), key=name_of)
    web = deploy(image=oldest, replicas=1).wait_complete().roll(previous, newest)
    first.kill()
    for image in (oldest, previous, newest):
        set_revision(web, image, None, **{ISSUED_REVISION: None})
    with web.record() as seen:
        own_controllers.start()
        web.settle().annotate({ROLLBACK_TO: "0"}).wait_sizes(**{oldest: 0, previous: 1, newest: 0})
    published = [3, *(each.revision for each in seen.deployments)]
    assert published == sorted(published)


def test_revisions_do_not_start_again_when_every_replica_set_is_gone(deploy, admin):
    web = deploy(replicas=1).wait_complete().roll("v2", "v3")
    gone = web.replica_sets()
    for each in gone:
        admin.delete(REPLICA_SETS, web.namespace, each.name)
    wait_for(lambda: web.replica_set("v3").uid != gone[-1].uid, "a new ReplicaSet")
    assert web.wait_complete().revisions() == {"v3": 4}
