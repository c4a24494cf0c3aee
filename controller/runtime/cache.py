"""A cache that is fed by watches and by replies, and never replaces an object with an older version."""

from collections.abc import Callable, Collection, Hashable, Mapping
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


def _version(obj: Cached) -> int:
    # Versions of one resource are etcd revisions, and so are ordered.
    return int(obj.metadata.resource_version)


class Cache(Generic[T]):
    def __init__(self, listener: Listener[T], index: Callable[[T], Hashable] = lambda _: None) -> None:
        self.listener = listener
        self._index_key = index
        self._objects: dict[str, dict[str, T]] = {}
        self._indexed: dict[tuple[str, Hashable], dict[str, T]] = {}
        # By watched namespace, None for all: the watch has delivered every change up to this version.
        self._watched_up_to: dict[str | None, int] = {}
        # The namespace, by uid, of objects that are known to be deleted before their watch reports it.
        self._deleted: dict[str, str] = {}

    def get(self, namespace: str, name: str) -> T | None:
        return self.in_namespace(namespace).get(name)

    def in_namespace(self, namespace: str) -> Mapping[str, T]:
        return self._objects.get(namespace, {})

    def indexed(self, namespace: str, key: Hashable) -> Collection[T]:
        return self._indexed.get((namespace, key), {}).values()

    def everything(self) -> list[T]:
        return [obj for objects in self._objects.values() for obj in objects.values()]

    def remember(self, obj: T, source: Source) -> None:
        """Store the reply to a read or a write, unless the cache knows a newer version."""
        scope = obj.metadata.namespace if obj.metadata.namespace in self._watched_up_to else None
        held = self.get(obj.metadata.namespace, obj.metadata.name)
        if source is Source.READ and held and _version(held) == _version(obj):
            # One version can read in two ways: a watch from before a CRD's upgrade drops the new fields.
            self._store(obj)
        # Ignore a version that the watch has passed: the object may have been deleted since.
        elif _version(obj) > self._watched_up_to.get(scope, 0) and self._is_news(obj):
            self.listener(self._store(obj), obj, source)

    def forget(self, seen: Metadata, source: Source) -> None:
        """Remove an object that a read or a write has shown to be deleted."""
        held = self.get(seen.namespace, seen.name)
        if held and held.metadata.uid == seen.uid:
            self._drop(held)
            self._deleted[seen.uid] = seen.namespace
            self.listener(held, None, source)

    def clear(self) -> None:
        """Remove everything. Call it when the watches have ended, or the objects would go stale."""
        self._deleted.clear()
        for obj in self.everything():
            self._drop(obj)
            self.listener(obj, None, Source.LIST)

    def feed(self, namespace: str | None) -> "Feed[T]":
        """The sink for a watch of one namespace, or of all."""
        return Feed(self, namespace)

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
        return former

    def _drop(self, obj: T) -> None:
        namespace, name = obj.metadata.namespace, obj.metadata.name
        slot = namespace, self._index_key(obj)
        del self._objects[namespace][name], self._indexed[slot][name]
        if not self._objects[namespace]:
            del self._objects[namespace]
        if not self._indexed[slot]:
            del self._indexed[slot]


class Feed(Generic[T]):
    def __init__(self, cache: Cache[T], namespace: str | None) -> None:
        self._cache = cache
        self._namespace = namespace

    def upsert(self, obj: T) -> None:
        self._cache._watched_up_to[self._namespace] = _version(obj)
        if self._cache._is_news(obj):
            self._cache.listener(self._cache._store(obj), obj, Source.WATCH)

    def remove(self, obj: T) -> None:
        cache = self._cache
        cache._watched_up_to[self._namespace] = _version(obj)
        held = cache.get(obj.metadata.namespace, obj.metadata.name)
        if cache._deleted.pop(obj.metadata.uid, None) is not None:
            cache.listener(obj, None, Source.WATCH)  # Its name is free only now, if it had finalizers.
        elif held and held.metadata.uid == obj.metadata.uid:
            cache._drop(held)
            cache.listener(held, None, Source.WATCH)

    def replace(self, objects: list[T], resource_version: str) -> None:
        """Swap in a list, with no pause in which a reader could see half of it."""
        cache, listed_at = self._cache, int(resource_version)
        # A list is never older than an earlier event, unless etcd was restored from a backup.
        rewound = listed_at < cache._watched_up_to.get(self._namespace, 0)
        cache._watched_up_to[self._namespace] = listed_at
        listed = {obj.metadata.uid: _version(obj) for obj in objects}
        cache._deleted = {
            uid: namespace
            for uid, namespace in cache._deleted.items()
            if self._namespace not in (None, namespace) or (uid in listed and not rewound)
        }
        held = cache.everything() if self._namespace is None else cache.in_namespace(self._namespace).values()
        gone = [
            obj for obj in held if rewound or (obj.metadata.uid not in listed and _version(obj) <= listed_at)
        ]
        for obj in gone:
            cache._drop(obj)
        changes = [(cache._store(obj), obj) for obj in objects if cache._is_news(obj)]
        for obj in gone:
            cache.listener(obj, None, Source.LIST)
        for former, obj in changes:
            cache.listener(former, obj, Source.LIST)
