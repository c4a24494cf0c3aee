import json

import msgspec
import pytest

from controller.model import names
from controller.model.deployment import Key
from controller.model.resources import CONFIG_MAPS, NATIVE, SECRETS
from controller.reconcile.config_cache import Changed, ConfigCache, ConfigFeed

WEB, API = (Key(NATIVE, "shop", name) for name in ("web", "api"))
APP = ["configmap/app"]


class Server:
    def __init__(self):
        self.woken, self.gets, self.lists, self.mode = [], 0, 0, "a"
        self.cache = ConfigCache(self.woken.append)
        self.feed = ConfigFeed(self.cache, CONFIG_MAPS, None)
        self.before_the_reply = lambda: None

    async def request(self, _method, _path):
        self.gets += 1
        reply = json.dumps({"metadata": {"name": "app"}, "data": {"mode": self.mode}}).encode()
        self.before_the_reply()
        return reply

    async def list_as(self, *_, **__):
        self.lists += 1
        return []

    def tell(self, name="app", **labels):
        self.feed.upsert(
            msgspec.convert({"metadata": {"name": name, "namespace": "shop", "labels": labels}}, Changed)
        )

    async def read(self, key=WEB, *, live=False):
        return (await self.cache.read(self, key, APP, live=live)).sources[APP[0]]


@pytest.fixture
def server():
    return Server()


async def test_a_shared_object_is_read_once_and_its_data_is_not_kept(server):
    assert (await server.read(live=True)).data.data == {"mode": "a"}
    assert ((await server.read(API)).data, server.gets) == (None, 1)
    assert not server.cache.is_needed[SECRETS].is_set()


async def test_a_change_wakes_only_those_that_still_track_the_object(server):
    first, _ = await server.read(), await server.read(API)
    server.cache.forget(API)
    server.mode = "b"
    server.tell("unused")
    server.tell()
    assert server.woken == [WEB]
    assert (await server.read()).digest != first.digest


async def test_a_reply_that_a_change_has_overtaken_is_not_kept(server):
    server.before_the_reply = server.tell
    await server.read()
    await server.read()
    assert server.gets == 2


async def test_a_change_to_a_copy_and_a_new_watch_have_the_copies_listed_again(server):
    await server.read()
    server.tell("web-app-x", **{names.COPY_FOR: "web"})
    await server.read()
    assert (server.gets, server.lists) == (1, 2)
    server.feed.replace([], "1")
    await server.read()
    assert (server.gets, server.lists) == (2, 3)
