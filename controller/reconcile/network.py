"""Reading a Deployment's Services, their endpoints and its routes.

They are read live, and never watched. So they cost nothing where no policy has `traffic`, and no
pod is stopped on the word of a cache.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from typing import TypeVar

import msgspec

from controller.kube.client import ApiClient
from controller.kube.errors import NotFound
from controller.kube.writes import decode_reply
from controller.model import names
from controller.model.deployment import Deployment
from controller.model.meta import Metadata
from controller.model.network import Network, Route, Service, TrafficRecord
from controller.model.resources import ENDPOINT_SLICES, SERVICES, Json, Resource
from controller.model.traffic import Traffic, label_value

T = TypeVar("T")

_SERVICE_NAME = "kubernetes.io/service-name"


class _EndpointSlice(msgspec.Struct):
    metadata: Metadata
    endpoints: list[Json] | None = None


async def read_network(api: ApiClient, deployment: Deployment, declared: Traffic | None) -> Network:
    namespace = deployment.metadata.namespace

    async def find(decode: Callable[[bytes], T], resource: Resource, name: str) -> T | None:
        try:
            return decode_reply(
                decode, await api.request("GET", resource.path(namespace, name)), api, resource
            )
        except NotFound:
            return None

    labels = f"{names.TRAFFIC}={label_value(deployment.name)}"
    listed = await api.list_as(Service.decode, SERVICES, namespace, labels=labels)
    generated = {each.metadata.name: each for each in listed if _is_ours(deployment, each.metadata)}
    record = next(filter(None, (each.record for each in generated.values())), None)
    settings = _settings_in_force(deployment, declared, record, generated) if record else declared
    if settings is None:
        return Network()
    route = header_route = None
    if settings.route:
        decode = partial(Route.decode, settings.route_kind)
        route = await find(decode, settings.route_kind, settings.route)
        if settings.header or deployment.has_split_route:
            header_route = await find(decode, settings.route_kind, settings.preview_service)
    is_taken = header_route is not None and not _is_ours(deployment, header_route.metadata)
    return Network(
        settings,
        record,
        await find(Service.decode, SERVICES, settings.service),
        generated,
        route,
        None if is_taken else header_route,
        header_route_is_taken=is_taken and settings.header is not None,
        ready_pods=await _ready_pods(api, namespace, [settings.service, *generated]),
    )


def _is_ours(deployment: Deployment, metadata: Metadata) -> bool:
    """We made it for a Deployment of this name, and no other controls it."""
    is_labelled = metadata.labels.get(names.TRAFFIC) == label_value(deployment.name)
    return is_labelled and (metadata.controller or {}).get("uid") in (None, deployment.metadata.uid)


def _settings_in_force(
    deployment: Deployment, declared: Traffic | None, record: TrafficRecord, generated: Iterable[str]
) -> Traffic:
    """The recorded Service and route stay in force until what we did to them is undone."""
    former = record.settings
    if not deployment.has_split_route and not any(map(former.revision_of, generated)):
        former = former.without_route()
    if declared and declared.service == former.service and former.route_title in (None, declared.route_title):
        return declared
    return former


async def _ready_pods(api: ApiClient, namespace: str, services: list[str]) -> dict[str, list[str]]:
    decode, ready = partial(msgspec.json.decode, type=_EndpointSlice), defaultdict(list)
    labels = f"{_SERVICE_NAME} in ({','.join(services)})"
    for each in await api.list_as(decode, ENDPOINT_SLICES, namespace, labels=labels):
        for endpoint in each.endpoints or ():
            if (endpoint.get("conditions") or {}).get("ready") is not False:  # Absent means ready.
                ready[each.metadata.labels[_SERVICE_NAME]].append(
                    (endpoint.get("targetRef") or {}).get("name", "")
                )
    return dict(ready)
