"""The pages of a list."""

from collections.abc import AsyncIterator, Mapping
from typing import NamedTuple, Protocol

import msgspec

from controller.kube.errors import Unanswered
from controller.model.nesting import decoder
from controller.model.resources import Resource

PAGE_SIZE = 500
PAGE_TIMEOUT = 60.0

Params = Mapping[str, str | int | bool | None]


class Requester(Protocol):
    server: str

    async def request(self, method: str, path: str, *, params: Params, timeout: float) -> bytes: ...


class Page(NamedTuple):
    """Items share the page's buffer: `copy()` any Raw that is kept."""

    items: list[msgspec.Raw]
    resource_version: str


class _ListMeta(msgspec.Struct, rename={"resource_version": "resourceVersion", "next_page": "continue"}):
    resource_version: str = ""
    next_page: str = ""


class _List(msgspec.Struct):
    metadata: _ListMeta
    items: list[msgspec.Raw] | None


_decode_list = decoder(_List)


async def list_pages(
    api: Requester,
    resource: Resource,
    namespace: str | None,
    *,
    labels: str | None = None,
    fields: str | None = None,
    paged: bool = True,
) -> AsyncIterator[Page]:
    """The pages of one consistent, current snapshot. Raises Expired if it is compacted away meanwhile."""
    params = {"labelSelector": labels, "fieldSelector": fields, "limit": PAGE_SIZE if paged else None}
    while True:
        body = await api.request("GET", resource.path(namespace), params=params, timeout=PAGE_TIMEOUT)
        try:
            page = _decode_list(body)
        except msgspec.DecodeError:
            raise Unanswered(f"the answer from {api.server} is not a list of {resource}") from None
        yield Page(page.items or [], page.metadata.resource_version)
        if not page.metadata.next_page:
            return
        params["continue"] = page.metadata.next_page
