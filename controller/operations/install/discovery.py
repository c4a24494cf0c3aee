"""Asks the server which resource serves a kind, with the discoverer of `kubernetes.dynamic`."""

import asyncio
import os
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import msgspec

from controller.errors import Failure
from controller.kube.client import ApiClient
from controller.kube.retry import retrying
from controller.model.resources import Resource

# The discoverer insists on a cache file, but ignores one that it cannot create.
_NO_CACHE_FILE = f"{os.devnull}/discovery"


class Discovery:
    """It is also the discoverer's client, so every request has the credentials, TLS and proxy of `api`."""

    def __init__(self, api: ApiClient) -> None:
        self.configuration = SimpleNamespace(host=api.server)
        self._api = api
        self._loop = asyncio.get_running_loop()
        self._discoverer: Any = None

    async def resource_for(self, api_version: str, kind: str) -> Resource | None:
        """None if the server does not serve that kind."""
        try:
            return await asyncio.to_thread(self._search, api_version, kind)
        except (msgspec.DecodeError, AttributeError, LookupError, TypeError, ValueError):
            raise Failure(
                f"cannot look up the kind {kind}: the answer from {self._api.server} is not a list of APIs; "
                "check the kubeconfig's server"
            ) from None

    def _search(self, api_version: str, kind: str) -> Resource | None:
        from kubernetes.dynamic.discovery import LazyDiscoverer

        self._discoverer = self._discoverer or LazyDiscoverer(self, _NO_CACHE_FILE)
        group, _, version = api_version.rpartition("/")
        # With no prefix, a search for a core kind would ask every group, and fail if any is down.
        found = self._discoverer.search(prefix="apis" if group else "api", api_version=api_version, kind=kind)
        return Resource(group, version, found[0].name, kind, found[0].namespaced) if found else None

    def request(self, _method: str, path: str, serializer: Callable[..., Any] | None = None) -> Any:
        """A GET, called by the discoverer in its thread."""
        from kubernetes.dynamic.resource import ResourceInstance

        reply = retrying(lambda: self._api.request("GET", f"/{path.lstrip('/')}"))
        body = msgspec.json.decode(asyncio.run_coroutine_threadsafe(reply, self._loop).result())
        return (serializer or ResourceInstance)(self, body)
