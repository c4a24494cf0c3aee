"""The digests of the ConfigMaps and Secrets that Deployments track, and whom a change to one wakes.

An object is read when a Deployment first needs it. The watch carries only metadata, and only says that what
was read is outdated. So an object that nobody refers to costs no memory.
"""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple, TypeVar

import msgspec

from controller.kube.client import ApiClient
from controller.kube.config import list_copies, read_source
from controller.kube.errors import Refused, Undecided
from controller.model import names
from controller.model.config_objects import ConfigObjects, Content, Copy
from controller.model.config_policy import locate
from controller.model.deployment import Key
from controller.model.resources import CONFIG_MAPS, SECRETS, Resource
from controller.model.traffic import label_value

T = TypeVar("T")


class _Metadata(msgspec.Struct):
    name: str
    namespace: str = ""
    labels: dict[str, str] = {}


class Changed(msgspec.Struct):
    """All that is decoded of a watch's event."""

    metadata: _Metadata


class _Address(NamedTuple):
    resource: Resource
    namespace: str
    name: str
    is_of_copies: bool = False  # `name` is then the value of their label


@dataclass(slots=True)
class _Slot:
    readers: set[Key] = field(default_factory=set)
    value: Any = None
    changes: int = 0  # A reply is kept only if none came while it was under way.


class ConfigCache:
    def __init__(self, wake: Callable[[Key], None]) -> None:
        self._wake = wake
        self._slots: dict[_Address, _Slot] = {}
        self._read_by: dict[Key, set[_Address]] = {}
        # A kind is watched only once it is needed, so that no right to Secrets is used without cause.
        self.is_needed = {kind: asyncio.Event() for kind in (CONFIG_MAPS, SECRETS)}

    async def read(self, api: ApiClient, key: Key, objects: Iterable[str], *, live: bool) -> ConfigObjects:
        """Only a live read has the data of ConfigMaps."""
        addresses = {name: _Address(locate(name)[0], key.namespace, locate(name)[1]) for name in objects}
        of_copies = _Address(CONFIG_MAPS, key.namespace, label_value(key.name), is_of_copies=True)
        self._register(key, {*addresses.values(), of_copies})
        sources, refused, copies = {}, {}, None
        for name, address in addresses.items():
            try:
                request = partial(read_source, api, key.namespace, name)
                sources[name] = await self._read(address, request, _without_data, live=live)
            except Refused as error:
                refused[name] = _verdict(error)
        try:
            listing = partial(list_copies, api, key.namespace, key.name)
            copies = await self._read(of_copies, listing, _copies_without_data, live=live)
        except Refused as error:
            refused |= {name: _verdict(error) for name in sources if locate(name)[0] == CONFIG_MAPS}
        return ConfigObjects(
            {name: sources[name] for name in sources.keys() - refused.keys()}, refused, copies
        )

    def forget(self, key: Key) -> None:
        self._register(key, set())

    def changed(self, resource: Resource, event: Changed) -> None:
        metadata = event.metadata
        self._outdate(_Address(resource, metadata.namespace, metadata.name))
        if deployment := metadata.labels.get(names.COPY_FOR):
            self._outdate(_Address(resource, metadata.namespace, deployment, is_of_copies=True))

    def outdate_all(self, resource: Resource, namespace: str | None) -> None:
        """Call it when a watch starts, since any change before that was missed."""
        for address in self._slots:
            if address.resource == resource and namespace in (None, address.namespace):
                self._outdate(address)

    async def _read(
        self, address: _Address, request: Callable[[], Awaitable[T]], lighten: Callable[[T], T], *, live: bool
    ) -> T:
        slot = self._slots[address]
        known: T | None = slot.value
        if known is not None and not live:
            return known
        changes, found = slot.changes, await request()
        # An earlier request may be answered later, and must not replace this answer.
        slot.value, slot.changes = lighten(found) if slot.changes == changes else None, slot.changes + live
        return found if live else lighten(found)

    def _outdate(self, address: _Address) -> None:
        if slot := self._slots.get(address):
            slot.value, slot.changes = None, slot.changes + 1
            for key in sorted(slot.readers):
                self._wake(key)

    def _register(self, key: Key, addresses: set[_Address]) -> None:
        for address in self._read_by.pop(key, set()) - addresses:
            self._slots[address].readers.remove(key)
            if not self._slots[address].readers:
                del self._slots[address]
        for address in addresses:
            self._slots.setdefault(address, _Slot()).readers.add(key)
            self.is_needed[address.resource].set()
        if addresses:
            self._read_by[key] = addresses


class ConfigFeed:
    """The sink for the watch of one kind, in one namespace or in all."""

    def __init__(self, cache: ConfigCache, resource: Resource, namespace: str | None) -> None:
        self._cache, self._resource, self._namespace = cache, resource, namespace

    def replace(self, _objects: list[Changed], _resource_version: str) -> None:
        self._cache.outdate_all(self._resource, self._namespace)

    def upsert(self, event: Changed) -> None:
        self._cache.changed(self._resource, event)

    remove = upsert


def _verdict(error: Refused) -> str:
    if isinstance(error, Undecided):
        raise error
    return str(error)


def _without_data(source: Content) -> Content:
    return replace(source, data=None)


def _copies_without_data(copies: list[Copy]) -> list[Copy]:
    return [replace(each, content=_without_data(each.content)) for each in copies]
