"""Revision numbers that were damaged, and history that bad rollouts crowd."""

import pytest

from controller.model.names import ISSUED_REVISION, ROLLBACK_TO
from controller.model.resources import REPLICA_SETS
from tests.support.objects import REVISION
from tests.support.replica_sets import edit, name_of, undisturbed
from tests.support.waiting import eventually, wait_for

pytestmark = pytest.mark.beyond_builtin


def set_revision(web, image, text, **labels):
    edit(web, web.replica_set(image), {"metadata": {"annotations": {REVISION: text}, "labels": labels}})


def revision_texts(web):
    return {each.image: each.annotations.get(REVISION) for each in web.replica_sets()}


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


def test_garbled_and_repeated_revisions_are_repaired_and_no_number_is_issued_twice(deploy):
    web = deploy(replicas=1).wait_complete().roll("v2", "v3")
    with undisturbed(web):
        for image, text in (
            ("v3", "test"),
            ("v2", None),
            ("v1", "2"),
            ("v2", "-1"),
            ("v3", "9" * 30),
            ("v3", "1"),
        ):
            set_revision(web, image, text)
            eventually(lambda: revision_texts(web), {"v1": "1", "v2": "2", "v3": "3"})
    assert web.roll("v4").revisions() == {"v1": 1, "v2": 2, "v3": 3, "v4": 4}


def test_revisions_about_to_overflow_are_renumbered_in_order(deploy):
    web = deploy(replicas=1).wait_complete().roll("v2")
    set_revision(web, "v2", str(2**63 - 1))
    web.roll("v3").settle()
    assert (web.revisions(), web.get().revision) == ({"v1": 1, "v2": 2, "v3": 3}, 3)


def test_revisions_do_not_start_again_when_every_replica_set_is_gone(deploy, admin):
    web = deploy(replicas=1).wait_complete().roll("v2", "v3")
    gone = web.replica_sets()
    for each in gone:
        admin.delete(REPLICA_SETS, web.namespace, each.name)
    wait_for(lambda: web.replica_set("v3").uid != gone[-1].uid, "a new ReplicaSet")
    assert web.wait_complete().revisions() == {"v3": 4}


def test_failed_rollouts_are_pruned_as_they_come_and_the_last_good_revision_stays(deploy):
    web = deploy(revisionHistoryLimit=1).wait_complete()
    for number in range(7):
        image = f"bad-{number}"
        web.update(image).wait_sizes(**{"v1": 2, image: 1})
    web.roll("v2").wait_sizes(v1=0, v2=2)
