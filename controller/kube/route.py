"""Where requests go: the server's address, and the proxy on the way to it."""

import ipaddress
import os

from yarl import URL

from controller.errors import BadInput
from controller.kube.context import Cluster, KubeContext


def server_url(context: KubeContext) -> URL:
    cluster, user = context.cluster, context.user
    # kubectl's rule for a bare host:port.
    uses_tls = (
        cluster.certificate_authority
        or cluster.certificate_authority_data
        or cluster.insecure_skip_tls_verify
        or user.client_certificate
        or user.client_certificate_data
    )
    url = _parse(cluster.server, "https" if uses_tls else "http", "the cluster's server")
    return url.with_user(None).with_query(None).with_fragment(None)


def proxy_url(cluster: Cluster, server: URL) -> URL | None:
    """The kubeconfig's proxy, else the environment's, which is never used for loopback."""
    text, source = cluster.proxy_url, "the cluster's proxy-url"
    if not text:
        source = f"{server.scheme.upper()}_PROXY"
        text = _environment(source)
        if not text or _is_exempt(server, _environment("NO_PROXY")):
            return None
    if text.startswith("socks"):
        raise BadInput(
            f"{source} is a SOCKS proxy, which is not supported; use an HTTP proxy or a forwarded port"
        )
    return _parse(text, "http", source)


def _environment(name: str) -> str:
    return os.environ.get(name) or os.environ.get(name.lower(), "")


def _parse(text: str, default_scheme: str, what: str) -> URL:
    try:
        url = URL(text if "://" in text else f"{default_scheme}://{text}")
        if url.host and url.scheme in ("http", "https") and url.port != 0:
            return url
    except ValueError:
        pass
    # The text is left out: it may hold a password.
    raise BadInput(f"{what} is not a URL of the form http[s]://host:port")


def _is_exempt(server: URL, no_proxy: str) -> bool:
    # urllib's reading of NO_PROXY lacks the address ranges that clusters rely on.
    entries = ["localhost", "127.0.0.0/8", "::1", *no_proxy.lower().replace(" ", "").split(",")]
    return any(_covers(entry, server.host or "", server.port) for entry in entries if entry)


def _covers(entry: str, host: str, port: int | None) -> bool:
    if entry.count(":") == 1 or entry.startswith("["):
        entry = entry.removesuffix(f":{port}").strip("[]")
    try:
        return ipaddress.ip_address(host) in ipaddress.ip_network(entry, strict=False)
    except ValueError:
        if entry.startswith((".", "*.")):
            return host.endswith(entry.removeprefix("*"))
        return entry in ("*", host) or host.endswith(f".{entry}")
