"""Requests to the API server. Each is tried once; `retry.retrying` repeats those that may be repeated."""

import asyncio
import builtins
import time
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from typing import TYPE_CHECKING, NamedTuple, TypeVar
from urllib.parse import urlencode

import msgspec

from controller.errors import BadInput
from controller.kube.credentials import Credentials, Identity
from controller.kube.errors import ApiError, Expired, NotFound, Unanswered, Unauthorized, from_answer
from controller.kube.options import ConnectionOptions
from controller.kube.time_slice import TimeSlice
from controller.kube.warning_header import log_warning, warnings_in
from controller.model import names
from controller.model.nesting import decoder
from controller.model.resources import Json, Resource

if TYPE_CHECKING:
    from aiohttp import ClientResponse

    from controller.kube.transport import Transport

FIELD_MANAGER = names.MANAGER

JSON = "application/json"
METADATA_ONLY = f"{JSON};as=PartialObjectMetadata;g=meta.k8s.io;v=v1"
JSON_PATCH = "application/json-patch+json"
MERGE_PATCH = "application/merge-patch+json"
APPLY_PATCH = "application/apply-patch+yaml"

PAGE_SIZE = 500
PAGE_TIMEOUT = 60.0

T = TypeVar("T")
Params = Mapping[str, str | int | bool | None]
Decode = Callable[[msgspec.Raw], T]

_WRITE_VERBS = {"POST": "create", "PUT": "update", "PATCH": "patch", "DELETE": "delete"}
_SERVER_ESCAPES = {character.encode(): b"\\u%04x" % ord(character) for character in "<>&\u2028\u2029"}
_decode_object = decoder(Json)


@asynccontextmanager
async def connect(options: ConnectionOptions) -> AsyncIterator["ApiClient"]:
    """A client with usable settings and credentials. The server is not contacted yet: it may be down."""
    # Imported here, since aiohttp and kubernetes would make --help several times slower.
    from controller.kube.configuration import context_from
    from controller.kube.kubeconfig import find_context
    from controller.kube.transport import Transport

    given = options.configuration
    context = find_context(options) if given is None else context_from(given, options.namespace)
    if context.user.exec and not options.may_prompt:
        context.user.exec.interactive_mode = "Never"
    async with AsyncExitStack() as stack:
        transport = Transport(context)
        stack.push_async_callback(transport.close)
        credentials = Credentials(context, secure=transport.secure)
        stack.push_async_callback(credentials.close)
        await credentials.current()
        yield ApiClient(transport, credentials, context.namespace)


class _Request(NamedTuple):
    method: str
    path: str
    params: Params
    headers: list[tuple[str, str]]
    body: bytes | None = None

    def path_and_query(self, **extra: str) -> str:
        query = {
            name: str(value).lower() if isinstance(value, bool) else value
            for name, value in {**self.params, **extra}.items()
            if value is not None
        }
        return f"{self.path}{'&' if '?' in self.path else '?'}{urlencode(query)}" if query else self.path

    def subject(self) -> tuple[str, str, str]:
        """The verb, the resource and the object's name, as RBAC sees them. No resource for other paths."""
        root, *rest = self.path.partition("?")[0].strip("/").split("/")
        rest = rest[1:] if root == "api" else rest[2:] if root == "apis" else []
        if len(rest) > 2 and rest[0] == "namespaces" and rest[2] not in ("status", "finalize"):
            rest = rest[2:]
        plural, name, *_ = *rest, "", ""
        reading = "watch" if self.params.get("watch") else "list" if plural and not name else "get"
        return _WRITE_VERBS.get(self.method, reading), plural, name


class _PageMeta(msgspec.Struct, rename={"resource_version": "resourceVersion", "next_page": "continue"}):
    resource_version: str = ""
    next_page: str = ""


class _Page(msgspec.Struct):
    metadata: _PageMeta
    items: list[msgspec.Raw] | None


class ApiClient:
    def __init__(self, transport: "Transport", credentials: Credentials, namespace: str) -> None:
        self.server = transport.server
        self.namespace = namespace
        # Called just before each write. It may raise, or return the seconds that the write may take.
        self.before_write: Callable[[], float | None] | None = None
        # Called with the verb, resource, HTTP code (0 for no answer) and seconds of each request.
        self.on_response: Callable[[str, str, int, float], None] | None = None
        # Called with the text of each Warning header, in the task that made the request.
        self.on_warning: Callable[[str], None] = log_warning
        self._transport = transport
        self._credentials = credentials

    async def request(
        self,
        method: str,
        path: str,
        *,
        params: Params | None = None,
        body: object = None,
        content_type: str = JSON,
        timeout: float = 30.0,
    ) -> bytes:
        """The body of a successful answer, or an ApiError. Parameters that are None are left out."""
        headers = [("Accept", JSON)]
        if body is not None:
            headers.append(("Content-Type", content_type))
        if method in ("POST", "PUT", "PATCH"):
            params = {"fieldManager": FIELD_MANAGER, **(params or {})}
        data = body if body is None or isinstance(body, bytes) else _encode(body)
        _, content = await self._exchange(_Request(method, path, params or {}, headers, data), timeout)
        return content

    @asynccontextmanager
    async def stream(
        self, path: str, *, params: Params, timeout: float, accept: str = JSON
    ) -> AsyncIterator[AsyncIterator[bytes]]:
        """A GET whose body arrives in chunks. It must end within `timeout`, or the link counts as dead."""
        deadline = asyncio.get_running_loop().time() + timeout
        request = _Request("GET", path, params, [("Accept", accept)])
        response, _ = await self._exchange(request, timeout, streaming=True)

        async def chunks() -> AsyncIterator[bytes]:
            while not response.content.at_eof():
                try:
                    async with asyncio.timeout_at(deadline):
                        chunk = await response.content.readany()
                except self._transport.errors as error:
                    raise self._transport.explain(error) from None
                yield chunk

        try:
            yield chunks()
        finally:
            response.close()

    async def _exchange(
        self, request: _Request, timeout: float, *, streaming: bool = False
    ) -> tuple["ClientResponse", bytes]:
        identity = await self._credentials.current()
        try:
            return await self._attempt(request, identity, timeout, streaming)
        except Unauthorized:
            if not await self._credentials.replace(identity):
                raise
        return await self._attempt(request, await self._credentials.current(), timeout, streaming)

    async def _attempt(
        self, request: _Request, identity: Identity, timeout: float, streaming: bool
    ) -> tuple["ClientResponse", bytes]:
        allowed = self.before_write() if self.before_write and request.method in _WRITE_VERBS else None
        if allowed is None:
            path = request.path_and_query()
        else:
            timeout = min(timeout, allowed)
            if timeout < 0.001:  # To the server, a timeout of zero is no timeout.
                raise Unanswered("no time is left for this write", sent=False)
            path = request.path_and_query(timeout=f"{int(timeout * 1000)}ms")
        code, started = 0, time.monotonic()
        try:
            async with asyncio.timeout(timeout):
                response = await self._transport.send(
                    request.method, path, identity, request.headers, request.body
                )
                succeeded = 200 <= response.status < 300
                content = b"" if streaming and succeeded else await response.read()
                code = response.status
        except self._transport.errors as error:
            raise self._transport.explain(error) from None
        finally:
            if self.on_response:
                verb, plural, _ = request.subject()
                self.on_response(verb, plural, code, time.monotonic() - started)
        if "Warning" in response.headers:
            for text in warnings_in(response.headers.getall("Warning")):
                self.on_warning(text)
        if not succeeded:
            raise _error(request, response, content)
        return response, content

    async def get(self, resource: Resource, namespace: str | None, name: str) -> Json:
        return self._object(await self.request("GET", _path(resource, namespace, name)))

    async def find(self, resource: Resource, namespace: str | None, name: str) -> Json | None:
        try:
            return await self.get(resource, namespace, name)
        except NotFound:
            return None

    async def list(
        self, resource: Resource, namespace: str | None = None, **selectors: str | None
    ) -> builtins.list[Json]:
        # The server leaves these off the items of built-in kinds.
        kind = {"apiVersion": resource.api_version, "kind": resource.kind}
        return [kind | item for item in await self.list_as(_decode_object, resource, namespace, **selectors)]

    async def list_as(
        self, decode: Decode[T], resource: Resource, namespace: str | None = None, **selectors: str | None
    ) -> builtins.list[T]:
        try:
            return (await self.list_with_version(decode, resource, namespace, **selectors))[0]
        except (msgspec.DecodeError, ValueError, RecursionError) as error:
            raise ApiError(f"cannot read a {resource.kind} from {self.server}: {error}") from None

    async def list_with_version(
        self,
        decode: Decode[T],
        resource: Resource,
        namespace: str | None,
        labels: str | None = None,
        fields: str | None = None,
    ) -> tuple[builtins.list[T], str]:
        """All items of one consistent snapshot. They share a buffer: `copy()` any Raw that is kept."""

        def ask(paging: Params) -> asyncio.Task[_Page]:
            params = {"labelSelector": labels, "fieldSelector": fields, **paging}
            return asyncio.create_task(self._page(resource, namespace, params))

        items: builtins.list[T] = []
        time_slice, paged, coming = TimeSlice(), True, ask({"limit": PAGE_SIZE})
        try:
            while True:
                try:
                    page = await coming
                except Expired:
                    if not paged:
                        raise
                    # Paging took longer than the server keeps a snapshot, and might again. Ask for it whole.
                    items, paged, coming = [], False, ask({})
                    continue
                if page.metadata.next_page:  # The server works on it while this one is decoded.
                    coming = ask({"limit": PAGE_SIZE, "continue": page.metadata.next_page})
                for raw in page.items or ():
                    await time_slice.yield_if_over()
                    items.append(decode(raw))
                if not page.metadata.next_page:
                    return items, page.metadata.resource_version
        finally:
            coming.cancel()

    async def _page(self, resource: Resource, namespace: str | None, params: Params) -> _Page:
        content = await self.request("GET", resource.path(namespace), params=params, timeout=PAGE_TIMEOUT)
        try:
            try:
                return msgspec.json.decode(content, type=_Page)
            except RecursionError:
                # Cutting off the deep levels of a whole page is too slow for the event loop.
                return await asyncio.to_thread(decoder(_Page), content)
        except msgspec.DecodeError:
            raise Unanswered(f"the answer from {self.server} is not a list of {resource}") from None

    async def create(
        self, resource: Resource, namespace: str | None, body: Json, *, dry_run: bool = False
    ) -> Json:
        path = resource.path(namespace)
        return self._object(
            await self.request("POST", path, params={"dryRun": "All" if dry_run else None}, body=body)
        )

    async def patch(
        self, resource: Resource, namespace: str | None, name: str, patch: Json | Sequence[Json]
    ) -> Json:
        """A list is a JSON Patch, and a dict a merge patch."""
        path = _path(resource, namespace, name)
        kind = MERGE_PATCH if isinstance(patch, dict) else JSON_PATCH
        return self._object(await self.request("PATCH", path, body=patch, content_type=kind))

    async def apply(
        self, resource: Resource, namespace: str | None, name: str, body: Json, *, force: bool = False
    ) -> Json:
        path, params = _path(resource, namespace, name), {"force": force or None}
        return self._object(
            await self.request("PATCH", path, params=params, body=body, content_type=APPLY_PATCH)
        )

    async def delete(
        self,
        resource: Resource,
        namespace: str | None,
        name: str,
        *,
        uid: str | None = None,
        resource_version: str | None = None,
        propagation: str | None = None,
        grace_seconds: int | None = None,
    ) -> None:
        # The server reads a null as absent.
        options = {
            "preconditions": {"uid": uid, "resourceVersion": resource_version},
            "propagationPolicy": propagation,
            "gracePeriodSeconds": grace_seconds,
        }
        await self.request("DELETE", _path(resource, namespace, name), body=options)

    def _object(self, content: bytes | msgspec.Raw) -> Json:
        try:
            return _decode_object(content)
        except (msgspec.DecodeError, UnicodeDecodeError):
            raise Unanswered(f"the answer from {self.server} is not a Kubernetes object") from None


def _encode(body: object) -> bytes:
    """A JSON Patch `test` compares text byte for byte, so we escape just what the server escapes."""
    data = msgspec.json.encode(body)
    for character, escape in _SERVER_ESCAPES.items():
        data = data.replace(character, escape)
    return data


def _error(request: _Request, response: "ClientResponse", content: bytes) -> ApiError:
    verb, plural, name = request.subject()
    what = f"{verb} {plural or request.path} {name}".rstrip()
    if 300 <= response.status < 400:
        content = b"(redirects are not followed; check the kubeconfig's server)"
    return from_answer(
        response.status, content, request=what, retry_after=response.headers.get("Retry-After")
    )


def _path(resource: Resource, namespace: str | None, name: str) -> str:
    if not name:  # The path would be the collection's, and a delete would empty it.
        raise BadInput(f"the name of a {resource.kind} cannot be empty")
    return resource.path(namespace, name)
