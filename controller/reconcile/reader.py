"""Live reads, for when the cache will not do. What they find goes into the cache."""

import msgspec

from controller.kube.client import ApiClient
from controller.kube.errors import NotFound
from controller.kube.paging import list_pages
from controller.model.deployment import Deployment, Key
from controller.model.pod import Pod
from controller.model.replica_set import ReplicaSet
from controller.model.resources import PODS, REPLICA_SETS, Resource
from controller.reconcile.state import ClusterState
from controller.runtime.cache import Source

_decode_pod = msgspec.json.Decoder(Pod).decode


class Reader:
    def __init__(self, api: ApiClient, state: ClusterState) -> None:
        self._api = api
        self._state = state

    async def one(self, resource: Resource, namespace: str, name: str) -> str | None:
        """The object's resource version, or None if there is no such object."""
        if resource == REPLICA_SETS:
            return await self._replica_set(namespace, name)
        return await self._deployment(Key(resource, namespace, name))

    async def deployment_and_replica_sets(self, deployment: Deployment) -> frozenset[str]:
        """Returns the uids of the orphans that were known before the Deployment was read."""
        namespace, cache = deployment.metadata.namespace, self._state.replica_sets
        selector = deployment.selector
        unlisted = {rs.name for rs in cache.indexed(namespace, deployment.name)}
        unlisted |= {rs.name for rs in self._state.orphans(namespace) if selector.matches(rs.metadata.labels)}
        async for page in list_pages(self._api, REPLICA_SETS, namespace, labels=str(selector)):
            for item in page.items:
                rs = ReplicaSet.decode(item)
                cache.remember(rs, Source.READ)
                unlisted.discard(rs.name)
        for name in sorted(unlisted):  # Deleted, or only relabelled.
            await self._replica_set(namespace, name)
        orphans = frozenset(rs.metadata.uid for rs in self._state.orphans(namespace))
        await self._deployment(deployment.key)
        return orphans

    async def pods(self, deployment: Deployment) -> list[Pod]:
        pages = list_pages(self._api, PODS, deployment.metadata.namespace, labels=str(deployment.selector))
        return [_decode_pod(item) async for page in pages for item in page.items]

    async def _replica_set(self, namespace: str, name: str) -> str | None:
        cache = self._state.replica_sets
        cached = cache.get(namespace, name)
        try:
            rs = ReplicaSet.decode(await self._api.request("GET", REPLICA_SETS.path(namespace, name)))
        except NotFound:
            if cached:
                cache.forget(cached.metadata, Source.READ)
            return None
        cache.remember(rs, Source.READ)
        return rs.metadata.resource_version

    async def _deployment(self, key: Key) -> str | None:
        cache = self._state.deployments[key.resource]
        cached = self._state.deployment(key)
        try:
            reply = await self._api.request("GET", key.resource.path(key.namespace, key.name))
        except NotFound:
            if cached:
                cache.forget(cached.metadata, Source.READ)
            return None
        deployment = Deployment.decode(key.resource, reply)
        cache.remember(deployment, Source.READ)
        return deployment.metadata.resource_version
