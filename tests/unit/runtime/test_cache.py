"""The cache sees our own writes, and goes back in time only when the server does."""

from typing import NamedTuple

import pytest

from controller.model.meta import Metadata
from controller.runtime.cache import Cache, Source

RESTORED = "a reply contradicts the cache"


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
    cache = Cache(
        lambda *change: heard.append(change), lambda each: each.owner, lambda: heard.append(RESTORED)
    )
    listed(cache, [], 1)
    return cache


def listed(cache, objects, version, namespace=None):
    cache.feed(namespace).begin_list()
    cache.feed(namespace).replace(objects, str(version))


def reply(cache, obj, source=Source.WRITE):
    with cache.request() as meanwhile:
        cache.remember(obj, source, meanwhile)


def test_an_older_watch_event_never_replaces_the_reply_to_a_write(cache, heard):
    reply(cache, thing(5))
    cache.feed(None).upsert(thing(4))
    cache.feed(None).upsert(thing(5))
    assert cache.get("prod", "a") == thing(5)
    assert heard == [(None, thing(5), Source.WRITE)]


def test_a_late_reply_does_not_bring_back_what_the_watch_saw_deleted(cache, heard):
    with cache.request() as meanwhile:
        cache.feed(None).upsert(thing(5))
        cache.feed(None).remove(thing(6))
        cache.remember(thing(5), Source.READ, meanwhile)
    assert cache.everything() == []
    assert RESTORED not in heard


def test_a_late_reply_does_not_bring_back_what_a_list_lacked(cache):
    with cache.request() as meanwhile:
        listed(cache, [], 6)
        cache.remember(thing(5), Source.WRITE, meanwhile)
    assert cache.everything() == []


def test_the_list_of_another_namespace_does_not_silence_a_read(cache):
    listed(cache, [thing(90)], 90, "prod")
    with cache.request() as meanwhile:
        listed(cache, [], 4, "test")
        cache.remember(thing(3), Source.READ, meanwhile)
    assert cache.everything() == [thing(3)]


def test_a_list_from_before_a_restore_does_not_undo_a_later_read(cache):
    cache.feed(None).upsert(thing(90))
    cache.feed(None).begin_list()
    cache.distrust()
    reply(cache, thing(3), Source.READ)
    cache.feed(None).replace([thing(90)], "90")
    assert cache.everything() == [thing(3)]


def test_a_read_corrects_what_a_watch_under_the_former_crd_left_out(cache, heard):
    cache.feed(None).upsert(thing(5, owner=""))
    reply(cache, thing(5, owner="web"), Source.READ)
    assert cache.everything() == [thing(5, owner="web")]
    assert RESTORED not in heard


@pytest.mark.parametrize(
    "undone",
    [
        pytest.param(lambda cache: cache.feed(None).upsert(thing(90)), id="a change"),
        pytest.param(lambda cache: reply(cache, thing(90)), id="our write"),
        pytest.param(lambda cache: cache.feed(None).remove(thing(90)), id="a deletion"),
        pytest.param(lambda cache: cache.forget(thing(3).metadata, Source.WRITE), id="our deletion"),
        pytest.param(lambda cache: reply(cache, thing(90, uid="second")), id="a namesake"),
    ],
)
class TestARestoreUndoes:
    @pytest.fixture(autouse=True)
    def before(self, cache, undone):
        cache.feed(None).upsert(thing(3))
        undone(cache)

    @pytest.mark.parametrize("revision", [4, 1000], ids=["fallen", "raised"])
    def test_by_a_list(self, cache, revision):
        reply(cache, thing(91, "made since"))
        listed(cache, [thing(3)], revision)
        assert cache.everything() == [thing(3)]
        cache.feed(None).upsert(thing(revision + 1))
        assert cache.everything() == [thing(revision + 1)]

    def test_by_a_read_which_gives_it_away(self, cache, heard):
        reply(cache, thing(3), Source.READ)
        assert (cache.everything(), heard[-1]) == ([thing(3)], RESTORED)


def test_a_version_that_is_used_again_is_taken_from_the_list(cache, heard):
    cache.feed(None).upsert(thing(5, owner="undone"))
    listed(cache, [thing(5)], 5)
    assert heard[-1] == (thing(5, owner="undone"), thing(5), Source.LIST)


def test_what_we_deleted_stays_gone_while_the_watch_catches_up(cache):
    reply(cache, thing(5))
    cache.feed(None).begin_list()
    cache.forget(thing(5).metadata, Source.WRITE)
    cache.feed(None).replace([thing(5)], "6")
    cache.feed(None).upsert(thing(7))
    assert cache.everything() == []


def test_the_deletion_of_a_predecessor_leaves_its_namesake(cache):
    reply(cache, thing(9, uid="second"))
    cache.feed(None).remove(thing(7, uid="first"))
    assert cache.get("prod", "a").metadata.uid == "second"


def test_a_list_keeps_only_the_replies_that_it_missed_and_other_namespaces(cache):
    reply(cache, thing(3, "elsewhere", namespace="test"))
    reply(cache, thing(8, "undone"))
    cache.feed("prod").begin_list()
    for each in (thing(2, "gone"), thing(9, "made"), thing(10, "changed")):
        reply(cache, each)
    cache.feed("prod").replace([thing(4, "changed")], "5")
    versions = {each.metadata.name: each.metadata.resource_version for each in cache.everything()}
    assert versions == {"made": "9", "changed": "10", "elsewhere": "3"}


def test_a_listener_never_sees_half_a_list():
    sizes = []
    cache = Cache(lambda *_: sizes.append(len(cache.everything())))
    listed(cache, [thing(1, "a"), thing(2, "b"), thing(3, "c")], 3)
    assert sizes == [3, 3, 3]


def test_only_a_list_that_began_after_the_distrust_ends_it(cache):
    cache.feed(None).begin_list()
    cache.distrust()
    cache.feed(None).replace([], "5")
    assert not cache.is_current("prod")
    listed(cache, [], 5)
    assert cache.is_current("prod")


def test_a_new_leader_is_current_once_its_watch_and_not_a_reply_has_caught_up(cache):
    cache.feed(None).require(7)
    reply(cache, thing(8, "b"))
    assert (cache.is_current("prod"), cache.feed(None).newest) == (False, None)
    cache.feed(None).upsert(thing(7))
    assert (cache.is_current("prod"), cache.feed(None).newest) == (True, 8)


def test_no_version_is_handed_over_while_that_of_our_deletion_is_unknown(cache):
    cache.feed(None).upsert(thing(5))
    cache.forget(thing(5).metadata, Source.WRITE)
    assert cache.feed(None).newest is None
    cache.feed(None).remove(thing(6))
    assert cache.feed(None).newest == 6


def test_the_index_follows_a_change_of_owner(cache):
    cache.feed(None).upsert(thing(2))
    cache.feed(None).upsert(thing(3, owner="api"))
    assert (cache.indexed("prod", "web"), cache.indexed("prod", "api")) == ({}, {"a": thing(3, owner="api")})
