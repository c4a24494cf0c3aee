"""Whether a custom kind is installed."""

import msgspec

from controller.kube.client import ApiClient
from controller.kube.errors import NotFound, Unanswered
from controller.model.resources import Resource


class _Served(msgspec.Struct):
    name: str


class _Group(msgspec.Struct):
    resources: list[_Served] | None


async def is_served(api: ApiClient, resource: Resource) -> bool:
    """Discovery is open to everyone. A list cannot tell: without the right, it gives 403 either way."""
    try:
        reply = await api.request("GET", f"/apis/{resource.api_version}")
        group = msgspec.json.decode(reply, type=_Group)
    except NotFound:
        return False
    except (msgspec.DecodeError, UnicodeDecodeError):
        raise Unanswered(f"the answer from {api.server} is not a list of APIs") from None
    return any(each.name == resource.plural for each in group.resources or ())
