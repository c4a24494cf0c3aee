"""Where `check` sends its queries: to the endpoints of a file, or to a Prometheus that the user names."""

from typing import NamedTuple

from controller.errors import BadInput
from controller.gates.endpoints import http_host, read_endpoints
from controller.model.endpoints import ALL_NAMESPACES, Endpoint, Endpoints, EndpointType


class Addresses(NamedTuple):
    file: Endpoints | None
    url: str | None

    @staticmethod
    def read(path: str | None, url: str | None) -> "Addresses":
        if url is not None and not http_host(url):
            raise BadInput("the URL of Prometheus must be http://HOST[:PORT][/PATH], or the same with https")
        return Addresses(None if path is None else read_endpoints(path), url)

    def prometheus(self, name: str, namespace: str) -> Endpoint:
        """With both, the file judges the name and the URL is asked, without the file's credentials."""
        named = self.file.find(name, namespace, EndpointType.PROMETHEUS) if self.file else None
        if self.url is None:
            assert named
            return named
        title, delay = f"{name} at {http_host(self.url)}", named.delay if named else None
        return Endpoint(title, EndpointType.PROMETHEUS, self.url, {ALL_NAMESPACES}, delay)
