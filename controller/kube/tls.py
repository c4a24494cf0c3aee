"""TLS contexts from a kubeconfig's certificates."""

import base64
import os
import ssl
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from controller.errors import BadInput
from controller.kube.context import Cluster


def read_material(field: str, path: str, data: str = "") -> bytes:
    """What a kubeconfig gives either as a file (`field`) or inline (`field`-data); empty if neither."""
    if path and data:
        raise BadInput(f"the kubeconfig sets both {field} and {field}-data; remove one")
    try:
        return Path(path).read_bytes() if path else base64.b64decode("".join(data.split()), validate=True)
    except OSError as error:
        raise BadInput(f"cannot read the {field} {path}: {error.strerror}") from None
    except ValueError:
        problem = f"{field} is not a path" if path else f"{field}-data is not base64"
        raise BadInput(f"the kubeconfig's {problem}") from None


def read_authority(cluster: Cluster) -> bytes:
    return read_material(
        "certificate-authority", cluster.certificate_authority, cluster.certificate_authority_data
    )


def tls_context(authority: bytes, certificate: bytes, key: bytes, *, verify: bool) -> ssl.SSLContext:
    # Not create_default_context: from Python 3.13 it rejects cluster CAs that kubectl accepts.
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    if not verify:
        if authority:
            raise BadInput(
                "the kubeconfig sets both a certificate-authority and insecure-skip-tls-verify; remove one"
            )
        context.check_hostname = False
        context.verify_mode = ssl.CERT_NONE
    elif authority:
        try:
            context.load_verify_locations(cadata=authority.decode("ascii", errors="ignore"))
        except (ssl.SSLError, ValueError):
            raise BadInput("the cluster's certificate-authority is not a PEM certificate") from None
    else:
        context.load_default_certs()
    if certificate or key:
        try:
            with _as_file(certificate + b"\n" + key) as path:
                # Without a password, OpenSSL would prompt for one when the key is encrypted.
                context.load_cert_chain(path, password=b"")
        except ssl.SSLError:
            raise BadInput(
                "the client certificate and key are not a matching, unencrypted PEM pair"
            ) from None
    return context


@contextmanager
def _as_file(content: bytes) -> Iterator[str]:
    """`ssl` loads keys only by path. Where possible use memory: the file system may be read-only."""
    if hasattr(os, "memfd_create") and Path("/proc/self/fd").is_dir():
        with os.fdopen(os.memfd_create("client-key"), "wb", buffering=0) as file:
            file.write(content)
            yield f"/proc/self/fd/{file.fileno()}"
    else:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "client.pem")
            path.write_bytes(content)
            yield str(path)
