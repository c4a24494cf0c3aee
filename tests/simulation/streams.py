"""A watch, with the lists that begin it."""

import asyncio
from collections import deque

import msgspec

from controller.reconcile.config_cache import Changed, ConfigFeed
from tests.simulation.objects import put

encode = msgspec.json.encode
# The longest that a list takes to reach the server, and then to come back.
_LIST_SECONDS = (0.01, 0.01, 0.3, 2)


class Stream:
    """Its events keep their order, but not with those of the other watch or with replies."""

    def __init__(self, world, state, resource):
        self._world, self._state, self._resource = world, state, resource
        self._decode, self.feed = self._open()
        self._waiting = deque()
        self._timer = self._listing = self._breaking = None
        self.stalled_until = 0.0
        self.feed.begin_list()
        self._replace(*self._read())

    def _open(self):
        kind = self._state.kinds[self._resource]
        return kind.decode, kind.cache.feed(None)

    def relist(self):
        self.close()
        self._listing = self._world.loop.create_task(self._list())

    def breaks(self):
        self._state.distrust()

    def lose_the_server(self, notices_after):
        """Events that are on their way still arrive, but no more follow. A list under way is lost."""
        self._is_connected = False
        self.told_up_to = min(self.told_up_to, self._world.server.restored_to)
        for pending in filter(None, (self._listing, self._breaking)):
            pending.cancel()
        self._breaking = self._world.loop.call_later(notices_after, self.breaks)

    def close(self):
        self._is_connected = False
        self._waiting.clear()
        for pending in filter(None, (self._timer, self._listing, self._breaking)):
            pending.cancel()
        self._timer = self._listing = self._breaking = None

    def notice(self, change):
        if self._is_connected:
            self._waiting.append(change)
            self._schedule()

    def _read(self):
        server, self._is_connected = self._world.server, True
        return list(server.objects[self._resource].values()), server.version

    def _replace(self, objects, version):
        self.told_up_to = version
        self.feed.replace([self._decode(encode(obj)) for obj in objects], str(version))

    async def _list(self):
        world = self._world
        await asyncio.sleep(max(self.stalled_until, world.outage_until) - world.loop.time())
        longest = world.rng.choice(_LIST_SECONDS)
        self.feed.begin_list()
        await asyncio.sleep(longest * world.rng.random())
        objects, version = self._read()
        await asyncio.sleep(longest * world.rng.random())
        world.say(f"{self._resource.plural} are listed at version {version}")
        self._listing = None
        self._replace(objects, version)
        self._schedule()

    def _schedule(self):
        if self._waiting and not self._timer and not self._listing:
            world = self._world
            due = max(self.stalled_until, world.loop.time()) + world.setup.watch_delay * world.rng.random()
            self._timer = world.loop.call_at(due, self._deliver)

    def _deliver(self):
        self._timer = None
        if self._world.loop.time() >= self.stalled_until:
            for _ in range(self._world.rng.choice((1, 4, 16))):
                if self._waiting:
                    self._tell(self._waiting.popleft())
        self._schedule()

    def _tell(self, change):
        if self._is_connected:
            self.told_up_to = change.version
        if change.new:
            self.feed.upsert(self._decode(encode(change.new)))
        else:
            last = put(change.old, ("metadata", "resourceVersion"), str(change.version))
            self.feed.remove(self._decode(encode(last)))


class ConfigStream(Stream):
    """Of ConfigMaps or Secrets. When it breaks, no other watch starts again."""

    def _open(self):
        feed = ConfigFeed(self._state.config, self._resource, None)
        feed.begin_list = lambda: None
        return msgspec.json.Decoder(Changed).decode, feed

    def breaks(self):
        self.relist()
