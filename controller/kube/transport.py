"""HTTP to one API server: the connection pool, the proxy, and what a broken connection means."""

import os
from importlib.metadata import version

import aiohttp
from yarl import URL

from controller.errors import Failure
from controller.kube.context import KubeContext
from controller.kube.credentials import Identity
from controller.kube.errors import Unanswered, brief_line
from controller.kube.route import proxy_url, server_url

CONNECT_TIMEOUT = 10.0
# The server sends up to 4,096 characters of warnings, in any number of headers. aiohttp's limits are lower.
MAX_HEADERS = 4200
LONGEST_HEADER = 20_000


class Transport:
    # TimeoutError and ssl.SSLError are OSErrors.
    errors = (aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError)

    def __init__(self, context: KubeContext) -> None:
        cluster, url = context.cluster, server_url(context)
        self.server = str(url).rstrip("/")
        self.secure = url.scheme == "https"
        self._proxy = proxy_url(cluster, url) if cluster.proxy_url or not context.from_caller else None
        self._tls_name = (cluster.tls_server_name or None) if self.secure else None
        self._headers = (
            ("User-Agent", f"rollwright/{version('rollwright')}"),
            ("Accept-Encoding", "identity" if cluster.disable_compression else "gzip"),
        )
        self._session = aiohttp.ClientSession(
            # Callers bound their own concurrency; a limit here would queue a Lease renewal behind them.
            connector=aiohttp.TCPConnector(limit=0),
            proxy=self._proxy,
            max_headers=MAX_HEADERS,
            max_field_size=LONGEST_HEADER,
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=aiohttp.ClientTimeout(total=None, connect=CONNECT_TIMEOUT),
        )

    async def close(self) -> None:
        await self._session.close()

    async def send(
        self, method: str, path: str, identity: Identity, headers: list[tuple[str, str]], body: bytes | None
    ) -> aiohttp.ClientResponse:
        """Send a request once; return when its answer's headers are in. `path` is already escaped."""
        return await self._session.request(
            method,
            URL(self.server + path, encoded=True),
            data=body,
            headers=[*self._headers, *identity.headers, *headers],
            ssl=identity.tls or True,
            server_hostname=self._tls_name,
            allow_redirects=False,
            middlewares=(self._without_resending,) if method in ("PUT", "DELETE") else None,
        )

    async def _without_resending(
        self, request: aiohttp.ClientRequest, handler: aiohttp.ClientHandlerType
    ) -> aiohttp.ClientResponse:
        # aiohttp repeats a PUT or DELETE whose connection broke. The repeat would skip the check
        # of the Lease, and report our own success as a conflict.
        try:
            return await handler(request)
        except (aiohttp.ClientOSError, aiohttp.ServerDisconnectedError) as error:
            raise self.explain(error) from None

    def explain(self, error: BaseException) -> Failure:
        """One of `errors`, in our terms. aiohttp's own text can include request headers."""
        where = f"the API server at {self.server}"
        if self._proxy:
            where += f" through the proxy {self._proxy.host}:{self._proxy.port}"
        if isinstance(error, aiohttp.ClientConnectorCertificateError):
            cause = getattr(error.certificate_error, "verify_message", "invalid certificate").rstrip(".")
            return Failure(
                f"cannot verify {where}: {cause}; "
                "check the kubeconfig's certificate-authority and tls-server-name"
            )
        if isinstance(error, aiohttp.ClientHttpProxyError):
            message = f"cannot reach {where}: the proxy answered HTTP {error.status}"
            return Unanswered(message, sent=False) if error.status >= 500 else Failure(message)
        if isinstance(error, aiohttp.ClientConnectorError):
            if getattr(error.os_error, "reason", "") in ("WRONG_VERSION_NUMBER", "RECORD_LAYER_FAILURE"):
                return Failure(f"{where} does not speak TLS; check the scheme and port")
            return Unanswered(f"cannot reach {where}: {_cause(error.os_error)}", sent=False)
        if isinstance(error, aiohttp.ConnectionTimeoutError):
            return Unanswered(f"cannot reach {where}: timed out", sent=False)
        return Unanswered(f"no answer from {where}: {_cause(error)}")


def _cause(error: BaseException) -> str:
    if isinstance(error, TimeoutError):
        return "timed out"
    if isinstance(error, ConnectionError) and error.errno:
        return os.strerror(error.errno).lower()
    if isinstance(error, OSError) and error.strerror:
        return brief_line(error.strerror)
    return "the connection was lost"
