"""A cache that is fed by watches and by replies.

The server is the truth. What it answers replaces all that was known before the request was sent,
whatever the versions say, because a restore of etcd brings old versions back. Versions decide only
between an answer and what was learnt while the request was under way.
"""

from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager
from enum import Enum, auto
from typing import Generic, Protocol, TypeVar

from controller.model.meta import Metadata


class Cached(Protocol):
    @property
    def metadata(self) -> Metadata: ...


T = TypeVar("T", bound=Cached)


class Source(Enum):
    """Where a change was first seen."""

    LIST = auto()
    WATCH = auto()
    READ = auto()
    WRITE = auto()


# Called once for each change, with the former version and the new one, None for absent.
Listener = Callable[[T | None, T | None, Source], None]


class Changes:
    """The objects that changed in the cache while one request was under way."""

    def __init__(self) -> None:
        self.names: set[tuple[str, str]] = set()
        self.listed: set[str | None] = set()  # the namespaces that a list replaced, None for all

    def __contains__(self, metadata: Metadata) -> bool:
        namespace = metadata.namespace
        return (namespace, metadata.name) in self.names or not self.listed.isdisjoint((None, namespace))


def _version(obj: Cached) -> int:
    # Versions of one resource are etcd revisions, and so are ordered.
    return int(obj.metadata.resource_version)


class Cache(Generic[T]):
    def __init__(
        self,
        listener: Listener[T],
        index: Callable[[T], Hashable] = lambda _: None,
        on_contradiction: Callable[[], None] = lambda: None,
    ) -> None:
        self.listener = listener
        self._index_key = index
        self._on_contradiction = on_contradiction
        self._objects: dict[str, dict[str, T]] = {}
        self._indexed: dict[tuple[str, Hashable], dict[str, T]] = {}
        self._feeds: dict[str | None, Feed[T]] = {}
        # By uid, the objects that are known to be deleted before their watch reports it.
        self._deleted: dict[str, Metadata] = {}
        self._requests: set[Changes] = set()

    def get(self, namespace: str, name: str) -> T | None:
        return self.in_namespace(namespace).get(name)

    def in_namespace(self, namespace: str) -> dict[str, T]:
        """By name, in the order in which they were stored."""
        return self._objects.get(namespace, {})

    def indexed(self, namespace: str, key: Hashable) -> Mapping[str, T]:
        return self._indexed.get((namespace, key), {})

    def everything(self) -> list[T]:
        return [obj for objects in self._objects.values() for obj in objects.values()]

    def feed(self, namespace: str | None) -> "Feed[T]":
        """The sink for the watch of one namespace, or of all."""
        if namespace not in self._feeds:
            self._feeds[namespace] = Feed(self, namespace)
        return self._feeds[namespace]

    def is_current(self, namespace: str) -> bool:
        return self._feed_of(namespace).is_current

    def distrust(self) -> None:
        for feed in self._feeds.values():
            feed.distrust()

    @contextmanager
    def request(self) -> Iterator[Changes]:
        """Enter it before a request is sent, and give the result to `remember` with the reply."""
        meanwhile = Changes()
        self._requests.add(meanwhile)
        try:
            yield meanwhile
        finally:
            self._requests.remove(meanwhile)

    def remember(self, obj: T, source: Source, meanwhile: Changes) -> None:
        """Store the reply to a read or a write, unless a newer version came while it was under way."""
        metadata = obj.metadata
        feed, held = self._feed_of(metadata.namespace), self.get(metadata.namespace, metadata.name)
        # A version that the watch has passed is no news: the object may have been deleted since.
        if _version(obj) > feed._watched_up_to and self._is_news(obj):
            feed._replied_up_to = max(feed._replied_up_to, _version(obj))
            self.listener(self._store(obj), obj, source)
        elif metadata in meanwhile or (metadata.deleting and metadata.uid in self._deleted):
            return
        elif held and (held.metadata.uid, _version(held)) == (metadata.uid, _version(obj)):
            # One version can read in two ways: a watch from before a CRD's upgrade drops the new fields.
            self._store(obj)
        else:
            self._deleted.pop(metadata.uid, None)
            self.listener(self._store(obj), obj, source)
            if feed._trusted:  # Otherwise a list is on its way, and each object would call for another.
                self._on_contradiction()

    def forget(self, seen: Metadata, source: Source) -> None:
        """Remove an object that a read or a write has shown to be deleted."""
        held = self.get(seen.namespace, seen.name)
        if held and held.metadata.uid == seen.uid:
            self._drop(held)
            self._deleted[seen.uid] = seen
            self.listener(held, None, source)

    def clear(self) -> None:
        """Remove everything. Call it when the watches have ended, or the objects would go stale."""
        for feed in self._feeds.values():
            feed.begin_list()
            feed.distrust()
            feed.replace([], "0")

    def _feed_of(self, namespace: str) -> "Feed[T]":
        return self._feeds.get(namespace) or self.feed(None)

    def _is_news(self, obj: T) -> bool:
        held = self.get(obj.metadata.namespace, obj.metadata.name)
        return obj.metadata.uid not in self._deleted and (held is None or _version(held) < _version(obj))

    def _store(self, obj: T) -> T | None:
        namespace, name = obj.metadata.namespace, obj.metadata.name
        former = self.get(namespace, name)
        if former:
            self._drop(former)
        self._objects.setdefault(namespace, {})[name] = obj
        self._indexed.setdefault((namespace, self._index_key(obj)), {})[name] = obj
        self._note_change(namespace, name)
        return former

    def _drop(self, obj: T) -> None:
        namespace, name = obj.metadata.namespace, obj.metadata.name
        slot = namespace, self._index_key(obj)
        del self._objects[namespace][name], self._indexed[slot][name]
        if not self._objects[namespace]:
            del self._objects[namespace]
        if not self._indexed[slot]:
            del self._indexed[slot]
        self._note_change(namespace, name)

    def _note_change(self, namespace: str, name: str) -> None:
        for changes in self._requests:
            if None not in changes.listed:
                changes.names.add((namespace, name))


class Feed(Generic[T]):
    """What one watch writes to. It knows how far that watch has come."""

    def __init__(self, cache: Cache[T], namespace: str | None) -> None:
        self._cache = cache
        self._namespace = namespace
        self._watched_up_to = 0  # the watch has delivered every change up to this version
        self._replied_up_to = 0
        self._required = 0
        self._trusted = False
        self._during_list = Changes()
        self._list_is_fresh = False  # it began after the last reason for distrust

    @property
    def is_current(self) -> bool:
        """False if the cache may hold what a restore has undone, or lack what an earlier leader knew."""
        return self._trusted and self._watched_up_to >= self._required

    @property
    def newest(self) -> int | None:
        """A watch that has reached this version knows all that this cache does. None if that is unknown."""
        if not self.is_current or any(map(self._covers, self._cache._deleted.values())):
            return None
        return max(self._watched_up_to, self._replied_up_to)

    def require(self, version: int) -> None:
        """It is not current until the watch has reached this version, or has listed again."""
        self._required = version

    def distrust(self) -> None:
        """It is not current until the watch has listed again."""
        self._trusted = self._list_is_fresh = False

    def begin_list(self) -> None:
        """Call it before each attempt at a list."""
        self._trusted, self._list_is_fresh, self._required = False, True, 0
        self._cache._requests.discard(self._during_list)
        self._during_list = Changes()
        self._cache._requests.add(self._during_list)

    def upsert(self, obj: T) -> None:
        self._watched_up_to = _version(obj)
        if self._cache._is_news(obj):
            self._cache.listener(self._cache._store(obj), obj, Source.WATCH)

    def remove(self, obj: T) -> None:
        cache = self._cache
        self._watched_up_to = _version(obj)
        held = cache.get(obj.metadata.namespace, obj.metadata.name)
        if cache._deleted.pop(obj.metadata.uid, None) is not None:
            cache.listener(obj, None, Source.WATCH)  # Its name is free only now, if it had finalizers.
        elif held and held.metadata.uid == obj.metadata.uid:
            cache._drop(held)
            cache.listener(held, None, Source.WATCH)

    def replace(self, objects: list[T], resource_version: str) -> None:
        """Swap in a list, with no pause in which a reader could see half of it.

        Of what was there, only the replies that the list may have missed are kept.
        """
        cache, listed_at, meanwhile = self._cache, int(resource_version), self._during_list
        cache._requests.discard(meanwhile)
        for changes in cache._requests:
            changes.listed.add(self._namespace)
        uids = {obj.metadata.uid for obj in objects}
        cache._deleted = {
            uid: seen
            for uid, seen in cache._deleted.items()
            if not self._covers(seen) or (seen in meanwhile and uid in uids)
        }
        held = cache.everything() if self._namespace is None else cache.in_namespace(self._namespace).values()
        # The version of a list that may be from before a restore says nothing about later replies.
        covered = listed_at if self._list_is_fresh else 0
        kept = {
            obj.metadata.uid: obj for obj in held if obj.metadata in meanwhile and _version(obj) > covered
        }
        gone = [obj for obj in held if obj.metadata.uid not in uids and obj.metadata.uid not in kept]
        for obj in gone:
            cache._drop(obj)
        newer = {(obj.metadata.namespace, obj.metadata.name) for obj in kept.values()}
        stored = [
            (cache._store(obj), obj)
            for obj in objects
            if obj.metadata.uid not in cache._deleted
            and (obj.metadata.namespace, obj.metadata.name) not in newer
        ]
        self._watched_up_to, self._replied_up_to = listed_at, max(map(_version, kept.values()), default=0)
        self._trusted, self._during_list = self._list_is_fresh, Changes()
        for obj in gone:
            cache.listener(obj, None, Source.LIST)
        for former, obj in stored:
            cache.listener(former, obj, Source.LIST)

    def _covers(self, metadata: Metadata) -> bool:
        return self._namespace in (None, metadata.namespace)
