"""A watch keeps its sink equal to the server's state, whatever happens to the link."""

import asyncio
import json
import logging
from contextlib import AsyncExitStack

import pytest

from controller.kube import client, retry
from controller.kube import watch as watch_module
from controller.kube.errors import NotFound, Refused
from controller.kube.watch import Watch
from tests.support.kube import CONFIG_MAPS, client_for, named, until, widget_kind


def decode(raw):
    obj = json.loads(bytes(raw))
    value = obj.get("data", {}).get("value")
    if value == "unreadable":
        raise KeyError("value")
    return obj["metadata"]["name"], value


class Mirror:
    """A running watch and its sink."""

    def __init__(self, api, resource, namespace, **selectors):
        self.values, self.lists, self.breaks, self.events = {}, 0, 0, []
        self.watch = Watch(api, resource, namespace, decode, self, on_break=self.note_break, **selectors)
        self.task = asyncio.create_task(self.watch.run())

    def note_break(self):
        self.breaks += 1

    def replace(self, objects, resource_version):
        self.values = dict(objects)
        self.lists += 1

    def upsert(self, obj):
        self.values.update([obj])
        self.events.append(obj)

    def remove(self, obj):
        del self.values[obj[0]]

    async def shows(self, **values):
        await until(lambda: self.task.done() or (self.lists and self.values == values), f"{values}"[:200])
        assert not self.task.done(), self.task.exception()

    async def stop(self):
        self.task.cancel()
        await asyncio.gather(self.task, return_exceptions=True)


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr(retry, "FIRST_PAUSE", 0.02)
    monkeypatch.setattr(retry, "LONGEST_PAUSE", 0.2)


@pytest.fixture
async def start(proxy, namespace):
    async with AsyncExitStack() as stack:

        async def started(resource=CONFIG_MAPS, kubeconfig=proxy.kubeconfig, **selectors):
            api = await stack.enter_async_context(client_for(kubeconfig))
            mirror = Mirror(api, resource, namespace, **selectors)
            stack.push_async_callback(mirror.stop)
            return mirror

        yield started


@pytest.fixture
def put(admin, namespace):
    def stored(name, value):
        body = named(name, apiVersion="v1", kind="ConfigMap", data={"value": value})
        return admin.patch(CONFIG_MAPS, namespace, name, body, how="apply", fieldManager="tests")

    return stored


async def watching(start, put):
    """A mirror whose watch is known to be open, with `a` = "1"."""
    mirror = await start()
    await mirror.shows()
    put("a", "1")
    await mirror.shows(a="1")
    return mirror


def warnings(caplog):
    return [record.getMessage() for record in caplog.records if record.levelno >= logging.WARNING]


async def test_a_paged_list_is_followed_by_every_change_since_its_snapshot(
    start, put, proxy, admin, namespace, monkeypatch
):
    monkeypatch.setattr(client, "PAGE_SIZE", 1)
    for name in "a", "b", "ignored":
        put(name, "1")
    proxy.after("GET", call=lambda _: (put("a", "2"), put("ignored", "2")))
    mirror = await start(fields="metadata.name!=ignored")
    await mirror.shows(a="2", b="1")
    admin.delete(CONFIG_MAPS, namespace, "b")
    last = put("c", "1")
    await mirror.shows(a="2", c="1")
    assert (mirror.lists, mirror.events) == (1, [("a", "2"), ("c", "1")])
    assert int(mirror.watch.resource_version) >= int(last["metadata"]["resourceVersion"])


async def test_a_bookmark_moves_the_version_past_changes_that_are_filtered_out(start, put, monkeypatch):
    monkeypatch.setattr(watch_module, "WINDOW", (3, 3))  # The server sends one shortly before the end.
    mirror = await start(labels="absent")
    await mirror.shows()
    version = int(put("a", "1")["metadata"]["resourceVersion"])
    await until(lambda: int(mirror.watch.resource_version) >= version, "a bookmark")
    assert (mirror.lists, mirror.events) == (1, [])


async def test_a_watch_that_the_server_ends_resumes_where_it_was_without_a_list(
    start, put, proxy, monkeypatch
):
    monkeypatch.setattr(watch_module, "WINDOW", (1, 1))
    mirror = await watching(start, put)
    opened = len(proxy.seen("WATCH"))
    await until(lambda: len(proxy.seen("WATCH")) > opened, "another watch")
    put("a", "2")
    await mirror.shows(a="2")
    assert (mirror.lists, mirror.breaks, mirror.events) == (1, 0, [("a", "1"), ("a", "2")])


async def test_a_watch_never_resumes_from_a_version_that_the_server_has_not_reached(start, put, monkeypatch):
    monkeypatch.setattr(watch_module, "WINDOW", (1, 1))
    monkeypatch.setattr(watch_module, "HEALTHY_AFTER", 3600)  # A break counts after a short watch too.
    mirror = await watching(start, put)
    ask = mirror.watch.server_version

    async def ask_after_a_restore():
        if mirror.lists == 1:
            mirror.watch.resource_version = str(10**12)
        return await ask()

    mirror.watch.server_version = ask_after_a_restore
    await until(lambda: mirror.lists == 2, "a second list")
    assert mirror.breaks == 1


async def test_a_broken_watch_lists_again_and_says_so_once(start, put, proxy):
    mirror = await watching(start, put)
    failing = proxy.answer("GET", code=503, times=3)
    proxy.drop_watches()
    put("a", "2")
    await until(lambda: mirror.lists == 2, "a second list")
    assert (failing.fired, mirror.breaks, mirror.values) == (3, 1, {"a": "2"})


async def test_an_expired_version_leads_to_a_list_that_finds_what_was_missed(
    start, put, proxy, admin, namespace
):
    mirror = await watching(start, put)
    proxy.go_down()
    admin.delete(CONFIG_MAPS, namespace, "a")
    put("b", "1")
    proxy.answer("WATCH", code=410)
    proxy.come_up()
    await mirror.shows(b="1")
    assert mirror.lists == 2


async def test_the_real_servers_word_that_a_version_is_too_old_leads_to_a_list(start, admin, monkeypatch):
    monkeypatch.setattr(watch_module, "WINDOW", (1, 1))
    with widget_kind(admin) as widgets:  # The server's history of a new kind starts now.
        mirror = await start(widgets)
        await mirror.shows()

        def fall_behind():
            mirror.watch.resource_version = "2"
            return mirror.lists > 1

        await until(fall_behind, "a second list")


async def test_expiry_is_logged_when_listing_does_not_cure_it(start, proxy, caplog):
    proxy.answer("WATCH", code=410, message="too old", times=None)
    mirror = await start()
    assert await until(lambda: warnings(caplog)) == ["waiting to watch configmaps: too old"]
    assert mirror.lists > watch_module.ROUTINE_EXPIRIES


async def test_an_expired_continue_token_never_delivers_half_a_list(start, put, proxy, monkeypatch):
    monkeypatch.setattr(client, "PAGE_SIZE", 1)
    put("a", "1")
    put("b", "1")
    expiry = proxy.answer("GET", code=410, times=None, where=lambda request: "continue" in request.query)
    mirror = await start()
    await mirror.shows(a="1", b="1")
    assert (expiry.fired, mirror.lists) == (1, 1)


async def test_a_frozen_link_is_abandoned_for_a_new_one(start, put, proxy, monkeypatch):
    monkeypatch.setattr(watch_module, "WINDOW", (1, 1))
    monkeypatch.setattr(watch_module, "GRACE", 0.2)
    mirror = await watching(start, put)
    proxy.freeze()
    put("a", "2")
    await until(lambda: mirror.breaks, "the watch to be given up")
    monkeypatch.setattr(watch_module, "GRACE", 60)
    proxy.thaw()
    await mirror.shows(a="2")


async def test_a_server_that_is_down_is_waited_for_with_one_log_line(start, put, proxy, caplog):
    put("a", "1")
    proxy.go_down()
    mirror = await start()
    await until(lambda: warnings(caplog))
    failing = proxy.answer("GET", code=503, times=4)
    assert not mirror.watch.synced.is_set()
    assert not mirror.watch.stuck()
    proxy.come_up()
    await mirror.shows(a="1")
    assert mirror.watch.synced.is_set()
    assert failing.hits[3].at - failing.hits[2].at >= 0.08
    [line] = warnings(caplog)
    assert line.startswith("waiting to watch configmaps: cannot reach the API server")


async def test_a_server_that_ends_every_watch_at_once_is_asked_ever_more_slowly(
    start, put, proxy, monkeypatch
):
    monkeypatch.setattr(watch_module, "HEALTHY_AFTER", 3600)
    ended = proxy.answer("WATCH", code=200, times=5)
    await start()
    await until(lambda: ended.fired == 5)
    assert ended.hits[4].at - ended.hits[3].at >= 0.08


async def test_an_event_of_six_megabytes_arrives_whole(start, put):
    mirror = await watching(start, put)
    value = "<" * 1_000_000  # The server escapes each as six bytes.
    put("a", value)
    await mirror.shows(a=value)
    assert mirror.lists == 1


async def test_an_unreadable_object_is_skipped_and_does_not_outlive_its_deletion(
    start, put, admin, namespace, caplog
):
    put("listed", "unreadable")
    mirror = await watching(start, put)
    put("a", "unreadable")
    put("b", "1")
    await mirror.shows(a="1", b="1")
    assert [line.split(",")[0] for line in warnings(caplog)] == [
        f"skipping configmaps {namespace}/{name}" for name in ("listed", "a")
    ]
    admin.delete(CONFIG_MAPS, namespace, "a")
    await mirror.shows(b="1")


async def test_a_relist_is_not_satisfied_by_a_list_that_began_before_it(start, put, proxy):
    stale = proxy.hold("GET", reply=True)
    proxy.hold("WATCH", times=None)
    mirror = await start()
    await until(lambda: stale.fired)
    put("a", "1")
    mirror.watch.relist()
    stale.release()
    await mirror.shows(a="1")
    assert mirror.lists == 2


async def test_a_relist_interrupts_an_open_watch_and_outlasts_errors(start, put, proxy, monkeypatch):
    monkeypatch.setattr(watch_module, "WINDOW", (3600, 3600))
    mirror = await watching(start, put)
    proxy.answer("GET", code=500, times=2)
    mirror.watch.relist()
    await until(lambda: mirror.lists == 2, "a second list")
    put("a", "2")
    await mirror.shows(a="2")


async def test_a_refusal_at_the_start_ends_the_watch_with_the_verb_and_resource(start, sandbox):
    mirror = await start(kubeconfig=sandbox.kubeconfig_for("guest-1"))
    with pytest.raises(Refused, match='cannot list resource "configmaps"'):
        await mirror.task
    assert mirror.watch.stuck()


async def test_being_allowed_to_list_but_never_to_watch_ends_the_watch_too(start, proxy):
    proxy.answer("WATCH", code=403)
    with pytest.raises(Refused):
        await (await start()).task


@pytest.mark.parametrize("code", [401, 403, 404])
async def test_a_later_refusal_is_logged_and_outlasted(start, put, proxy, caplog, code):
    mirror = await watching(start, put)
    refusal = proxy.answer("WATCH", code=code, times=3)
    proxy.drop_watches()
    await until(lambda: refusal.fired == 3)
    put("a", "2")
    await mirror.shows(a="2")
    assert len(warnings(caplog)) == 2  # one for the broken link


async def test_deleting_the_kind_ends_the_watch(start, admin):
    with widget_kind(admin) as widgets:
        mirror = await start(widgets)
        await mirror.shows()
    with pytest.raises(NotFound):
        await mirror.task


async def test_a_watch_that_overruns_its_deadline_is_stuck(start, put, monkeypatch):
    mirror = await watching(start, put)
    assert not mirror.watch.stuck()
    monkeypatch.setattr(watch_module, "STUCK_AFTER", -3600)
    assert mirror.watch.stuck()
