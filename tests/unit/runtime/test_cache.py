"""The cache sees our own writes, and never goes back in time."""

from typing import NamedTuple

import pytest

from controller.model.meta import Metadata
from controller.runtime.cache import Cache, Source


class Thing(NamedTuple):
    metadata: Metadata
    owner: str


def thing(version, name="a", uid=None, owner="web", namespace="prod"):
    return Thing(Metadata(name, namespace, uid or name, str(version)), owner)


@pytest.fixture
def heard():
    return []


@pytest.fixture
def cache(heard):
    return Cache(lambda *change: heard.append(change), lambda each: each.owner)


def test_an_older_watch_event_never_replaces_the_reply_to_a_write(cache, heard):
    cache.remember(thing(5), Source.WRITE)
    cache.feed(None).upsert(thing(4))
    cache.feed(None).upsert(thing(5))
    assert cache.get("prod", "a") == thing(5)
    assert heard == [(None, thing(5), Source.WRITE)]


def test_a_late_reply_does_not_bring_back_what_the_watch_saw_deleted(cache):
    cache.feed(None).upsert(thing(5))
    cache.feed(None).remove(thing(6))
    cache.remember(thing(5), Source.READ)
    assert cache.everything() == []


def test_a_read_corrects_what_a_watch_under_the_former_crd_left_out(cache):
    cache.feed(None).upsert(thing(5, owner=""))
    cache.remember(thing(5, owner="web"), Source.READ)
    cache.remember(thing(4, owner="older"), Source.READ)
    assert cache.everything() == [thing(5, owner="web")]


def test_what_we_deleted_stays_gone_while_the_watch_catches_up(cache):
    cache.remember(thing(5), Source.WRITE)
    cache.forget(thing(5).metadata, Source.WRITE)
    cache.feed(None).upsert(thing(5))
    cache.feed(None).replace([thing(5)], "6")
    assert cache.everything() == []


def test_the_deletion_of_a_predecessor_leaves_its_namesake(cache):
    cache.remember(thing(9, uid="second"), Source.WRITE)
    cache.feed(None).remove(thing(7, uid="first"))
    assert cache.get("prod", "a").metadata.uid == "second"


def test_a_list_drops_what_it_lacks_but_not_what_is_newer_or_elsewhere(cache):
    for each in (thing(2, "gone"), thing(9, "newer"), thing(3, "elsewhere", namespace="test")):
        cache.remember(each, Source.READ)
    cache.feed("prod").replace([thing(4, "listed")], "5")
    assert {each.metadata.name for each in cache.everything()} == {"newer", "elsewhere", "listed"}


def test_a_listener_never_sees_half_a_list():
    sizes = []
    cache = Cache(lambda *_: sizes.append(len(cache.everything())))
    cache.feed(None).replace([thing(1, "a"), thing(2, "b"), thing(3, "c")], "3")
    assert sizes == [3, 3, 3]


def test_a_list_from_a_restored_etcd_replaces_everything(cache):
    cache.feed(None).upsert(thing(90))
    cache.feed(None).replace([thing(3)], "4")
    assert cache.everything() == [thing(3)]


def test_the_index_follows_a_change_of_owner(cache):
    cache.feed(None).upsert(thing(1))
    cache.feed(None).upsert(thing(2, owner="api"))
    assert list(cache.indexed("prod", "web")) == []
    assert list(cache.indexed("prod", "api")) == [thing(2, owner="api")]
