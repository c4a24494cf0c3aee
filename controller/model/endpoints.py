"""The outside addresses that the operator allows. A policy can only name one.

See docs/reference/endpoints.md.
"""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from controller.errors import Failure
from controller.model.duration import parse_duration

ALL_NAMESPACES = "*"
_MOST_SUGGESTED = 5


class EndpointType(StrEnum):
    PROMETHEUS = "prometheus"
    WEBHOOK = "webhook"
    NOTIFY = "notify"


RECEIVERS = (EndpointType.NOTIFY, EndpointType.WEBHOOK)  # what `notify` may name


class UnusableEndpoint(Failure):
    """Its words go into a tenant's status, so they hold no URL, and name no endpoint of another tenant."""


@dataclass(frozen=True, slots=True)
class Endpoint:
    name: str
    type: EndpointType
    url: str = field(repr=False)  # often holds a token
    namespaces: Collection[str] = field(hash=False)
    delay: str | None = None  # how far behind the present Prometheus is read
    ca_file: str | None = None
    token_file: str | None = None
    headers: Mapping[str, str] = field(default_factory=dict, repr=False, hash=False)

    @property
    def delay_seconds(self) -> float | None:
        return None if self.delay is None else parse_duration(self.delay)

    def allows(self, namespace: str) -> bool:
        return ALL_NAMESPACES in self.namespaces or namespace in self.namespaces


class Endpoints:
    def __init__(
        self, endpoints: Iterable[Endpoint] = (), *, has_file: bool = True, has_apprise: bool = True
    ) -> None:
        self.by_name: Mapping[str, Endpoint] = {endpoint.name: endpoint for endpoint in endpoints}
        self._has_file = has_file
        self._has_apprise = has_apprise

    def find(self, name: str, namespace: str, *types: EndpointType) -> Endpoint:
        """The endpoint, if this namespace may use it and it has one of these types. None given means any."""
        types = types or tuple(EndpointType)
        if not self._has_file:
            raise UnusableEndpoint(
                f"endpoint {name} is unknown, since the controller runs without --endpoints; "
                "ask its operator to add that"
            )
        endpoint = self.by_name.get(name)
        if endpoint is None:
            problem, way_out = "is unknown", "ask the operator to add it to the endpoints file"
        elif not endpoint.allows(namespace):
            problem = f"is not for namespace {namespace}"
            way_out = "ask the operator to add the namespace to it in the endpoints file"
        elif endpoint.type not in types:
            problem = f"is of type {endpoint.type}, not {' or '.join(types)}"
            way_out = "ask the operator for one of the right type"
        elif endpoint.type is EndpointType.NOTIFY and not self._has_apprise:
            raise UnusableEndpoint(
                f"endpoint {name} needs Apprise, which the controller lacks; "
                "ask its operator to install rollwright[notify]"
            )
        else:
            return endpoint
        usable = sorted(e.name for e in self.by_name.values() if e.type in types and e.allows(namespace))
        instead = f"use {' or '.join(usable[:_MOST_SUGGESTED])}, or " if usable else ""
        raise UnusableEndpoint(f"endpoint {name} {problem}; {instead}{way_out}")


NO_ENDPOINTS = Endpoints(has_file=False)
