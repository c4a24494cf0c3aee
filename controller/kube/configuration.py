"""A Python caller's `kubernetes.client.Configuration`, in a kubeconfig's terms. Slow to import."""

import base64
import ssl

from kubernetes.client import Configuration
from kubernetes.client.rest import should_bypass_proxies

from controller.errors import BadInput, Failure
from controller.kube.context import Cluster, KubeContext, User
from controller.kube.tls import read_material


def context_from(configuration: object, namespace: str | None) -> KubeContext:
    if not isinstance(configuration, Configuration):
        raise BadInput("the configuration must be a kubernetes.client.Configuration")

    def authorization() -> str:
        try:
            return (configuration.get_api_key_with_prefix("BearerToken", alias="authorization") or "").strip()
        except Exception as error:  # Its message may quote a token.
            raise Failure(f"the configuration's refresh_api_key_hook raised {type(error).__name__}") from None

    bypass_proxy = should_bypass_proxies(configuration.host, configuration.no_proxy or "")
    cluster = Cluster(
        server=configuration.host,
        certificate_authority_data=_authorities(configuration) if configuration.verify_ssl else "",
        insecure_skip_tls_verify=not configuration.verify_ssl,
        tls_server_name=configuration.tls_server_name or "",
        proxy_url="" if bypass_proxy else configuration.proxy or "",
    )
    user = User(client_certificate=configuration.cert_file or "", client_key=configuration.key_file or "")
    return KubeContext(cluster, user, namespace or "default", authorization, from_caller=True)


def _authorities(configuration: Configuration) -> str:
    """The package trusts the file and the data together. Data is PEM as text, or DER as bytes."""
    data = configuration.ca_cert_data or ""
    pem = ssl.DER_cert_to_PEM_cert(data) if isinstance(data, bytes) else data
    parts = read_material("ssl_ca_cert", configuration.ssl_ca_cert or ""), pem.encode()
    return base64.b64encode(b"\n".join(parts).strip()).decode()
