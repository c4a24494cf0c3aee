"""HTTP to the operator's endpoints. It shares no connection or credential with the API client."""

import asyncio
import ssl
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple, Self
from weakref import WeakValueDictionary

import aiohttp
from yarl import URL

from controller.errors import BadInput, Failure
from controller.kube.tls import tls_context
from controller.model.endpoints import Endpoint

TIMEOUT = 10.0
TURNS = 16  # at once, for each endpoint
TURNS_OF_A_NAMESPACE = 4
LARGEST_REPLY = 8 << 20  # after decompression


class Unreachable(Failure):
    """Its words go into a tenant's status, so they hold no URL, no token, and nothing of the reply."""


class Reply(NamedTuple):
    status: int
    body: bytes  # empty unless it was asked for


class EndpointClient:
    def __init__(self, timeout: float = TIMEOUT) -> None:
        self._timeout = timeout
        self._session: aiohttp.ClientSession | None = None
        self._turns: WeakValueDictionary[tuple[str, ...], asyncio.Semaphore] = WeakValueDictionary()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        if self._session:
            await self._session.close()

    @asynccontextmanager
    async def turn(self, endpoint: Endpoint, namespace: str) -> AsyncIterator[None]:
        """A namespace queues for its own share first, so it never has more than that in the common line."""
        limits = {(endpoint.name, namespace): TURNS_OF_A_NAMESPACE, (endpoint.name,): TURNS}
        async with AsyncExitStack() as held:
            try:
                async with asyncio.timeout(self._timeout):
                    for key, limit in limits.items():
                        await held.enter_async_context(self._turns.setdefault(key, asyncio.Semaphore(limit)))
            except TimeoutError:
                busy = f"was busy with earlier requests for {self._timeout:g}s"
                raise _failed(endpoint, busy) from None
            yield

    async def post(
        self,
        endpoint: Endpoint,
        path: str = "",
        *,
        form: Mapping[str, str] | None = None,
        json: object = None,
        read_body: bool = False,
    ) -> Reply:
        """Any status is a reply. A redirect is one too, and is not followed."""
        url, headers, tls = URL(endpoint.url), _headers(endpoint), _tls(endpoint)
        if path:
            url = url.with_path(url.raw_path.rstrip("/") + path, encoded=True).with_query(url.query)
        try:
            async with (
                asyncio.timeout(self._timeout),
                self._open().post(
                    url, data=form, json=json, headers=headers, ssl=tls, allow_redirects=False
                ) as response,
            ):
                return Reply(response.status, await _body(endpoint, response) if read_body else b"")
        except TimeoutError:
            raise _failed(endpoint, f"did not answer within {self._timeout:g}s") from None
        except (aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError, ValueError) as error:
            raise _failed(endpoint, _in_our_words(error)) from None

    def _open(self) -> aiohttp.ClientSession:
        self._session = self._session or aiohttp.ClientSession(
            # A common limit would let one endpoint hold up the rest.
            connector=aiohttp.TCPConnector(limit=0),
            cookie_jar=aiohttp.DummyCookieJar(),
            headers={"User-Agent": f"rollwright/{version('rollwright')}"},
        )
        return self._session


async def _body(endpoint: Endpoint, response: aiohttp.ClientResponse) -> bytes:
    body = bytearray()
    async for chunk in response.content.iter_chunked(1 << 16):
        body += chunk
        if len(body) > LARGEST_REPLY:
            raise _failed(endpoint, f"sent a reply of more than {LARGEST_REPLY >> 20} MB")
    return bytes(body)


def _headers(endpoint: Endpoint) -> Mapping[str, str]:
    if endpoint.token_file is None:
        return endpoint.headers
    token = _read(endpoint, "tokenFile", endpoint.token_file).decode("utf-8-sig", "replace").strip()
    if not (token and token.isascii() and token.isprintable()):
        raise _failed(endpoint, "has a tokenFile that is not one line of ASCII text; tell the operator")
    return {**endpoint.headers, "Authorization": f"Bearer {token}"}


def _tls(endpoint: Endpoint) -> ssl.SSLContext | bool:
    if endpoint.ca_file is None:
        return True
    if context := _trusting(_read(endpoint, "caFile", endpoint.ca_file)):
        return context
    raise _failed(endpoint, "has a caFile that is not a PEM certificate; tell the operator")


@lru_cache(maxsize=64)  # Connections are pooled by context, so only a new CA makes new ones.
def _trusting(authority: bytes) -> ssl.SSLContext | None:
    try:
        return tls_context(authority, b"", b"", verify=True) if authority else None
    except BadInput:
        return None


def _read(endpoint: Endpoint, field: str, path: str) -> bytes:
    """It is read for each request, since tokens and certificates are rotated."""
    try:
        with Path(path).open("rb") as file:
            return file.read(1 << 20)
    except OSError as error:
        problem = f"has a {field} that cannot be read ({error.strerror}); tell the operator"
        raise _failed(endpoint, problem) from None


def _failed(endpoint: Endpoint, what: str) -> Unreachable:
    return Unreachable(f"endpoint {endpoint.name} {what}")


def _in_our_words(error: Exception) -> str:
    """aiohttp's own words quote the URL, headers or the reply."""
    match error:
        case aiohttp.ClientConnectorCertificateError():
            return "has a certificate that cannot be verified; the operator should check its url and caFile"
        case aiohttp.ClientSSLError():
            return "failed the TLS handshake; the operator should check its url"
        case aiohttp.ClientConnectorDNSError():
            return "has a host name that does not resolve"
        case aiohttp.ClientConnectorError(os_error=ConnectionRefusedError()):
            return "refused the connection"
        case aiohttp.ClientConnectorError():
            return "cannot be connected to"
        case aiohttp.ClientConnectionError() | OSError():
            return "closed the connection before it had answered"
        case ValueError():
            return "has a url or headers that cannot be sent; tell the operator"
    return "sent a reply that is cut short or is not HTTP"
