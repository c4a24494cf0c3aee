"""A certificate authority, tokens and kubeconfigs, made afresh for each sandbox."""

import base64
import json
import secrets
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from pathlib import Path
from typing import NamedTuple

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from controller.model.resources import Json

# Each writer has a user of its own, so that the audit log tells them apart.
PRIVILEGED_USERS = ("admin", "rollwright", "rollwright-2", "builtin", "kubelet", "controller-manager")
GUESTS = tuple(f"guest-{number}" for number in range(1, 21))
"""Users with no rights until a RoleBinding gives them some."""

_SIGN_CERTIFICATES = x509.KeyUsage(True, False, False, False, False, True, True, False, False)


class KeyPair(NamedTuple):
    certificate: Path
    key: Path


class CredentialIssuer:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._key = _new_key()
        self._name = _subject(f"rollwright-sandbox-{secrets.token_hex(4)}")
        authority = (
            self._certificate(self._name, self._key)
            .add_extension(x509.BasicConstraints(ca=True, path_length=0), critical=True)
            .add_extension(_SIGN_CERTIFICATES, critical=True)
        )
        self.ca_file = self._write("ca.crt", self._sign(authority))
        self.serving = self._issue(
            "serving",
            _subject("kube-apiserver"),
            x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]),
            x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1")), x509.DNSName("localhost")]),
        )
        self.service_account_key = self._write("service-account.key", _pem(_new_key()))
        self.tokens = {user: secrets.token_hex(24) for user in (*PRIVILEGED_USERS, *GUESTS)}
        rows = (
            f"{token},{user},{user},{'system:masters' if user in PRIVILEGED_USERS else 'guests'}\n"
            for user, token in self.tokens.items()
        )
        self.token_file = self._write("tokens.csv", "".join(rows).encode())

    def client_certificate(self, user: str, groups: Sequence[str] = ()) -> KeyPair:
        usage = x509.ExtendedKeyUsage([ExtendedKeyUsageOID.CLIENT_AUTH])
        return self._issue(f"client-{secrets.token_hex(4)}", _subject(user, groups), usage)

    def kubeconfig(self, name: str, server: str, user: Json) -> Path:
        """Write a kubeconfig; `user` is its entry, such as `{"token": ...}`."""
        authority = base64.b64encode(self.ca_file.read_bytes()).decode()
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [
                {"name": "sandbox", "cluster": {"server": server, "certificate-authority-data": authority}}
            ],
            "users": [{"name": name, "user": user}],
            "contexts": [{"name": "sandbox", "context": {"cluster": "sandbox", "user": name}}],
            "current-context": "sandbox",
        }
        return self._write(f"{name}.kubeconfig", json.dumps(config, indent=2).encode())

    def _issue(self, stem: str, subject: x509.Name, *extensions: x509.ExtensionType) -> KeyPair:
        key = _new_key()
        builder = self._certificate(subject, key)
        for extension in extensions:
            builder = builder.add_extension(extension, critical=False)
        return KeyPair(self._write(f"{stem}.crt", self._sign(builder)), self._write(f"{stem}.key", _pem(key)))

    def _certificate(self, subject: x509.Name, key: ec.EllipticCurvePrivateKey) -> x509.CertificateBuilder:
        now = datetime.now(UTC)
        issuer = x509.AuthorityKeyIdentifier.from_issuer_public_key(self._key.public_key())
        return (
            x509.CertificateBuilder()
            .subject_name(subject)
            .issuer_name(self._name)
            .public_key(key.public_key())
            .serial_number(x509.random_serial_number())
            .not_valid_before(now - timedelta(days=1))
            .not_valid_after(now + timedelta(days=365))
            # Python 3.13 and later refuse a chain without these identifiers.
            .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
            .add_extension(issuer, critical=False)
        )

    def _sign(self, builder: x509.CertificateBuilder) -> bytes:
        return builder.sign(self._key, hashes.SHA256()).public_bytes(serialization.Encoding.PEM)

    def _write(self, name: str, content: bytes) -> Path:
        # Renamed into place, since a running process may be reading an earlier copy.
        draft = self._folder / f".{secrets.token_hex(4)}"
        draft.touch(mode=0o600)
        draft.write_bytes(content)
        return draft.replace(self._folder / name)


def _new_key() -> ec.EllipticCurvePrivateKey:
    return ec.generate_private_key(ec.SECP256R1())


def _pem(key: ec.EllipticCurvePrivateKey) -> bytes:
    return key.private_bytes(
        serialization.Encoding.PEM,
        serialization.PrivateFormat.TraditionalOpenSSL,
        serialization.NoEncryption(),
    )


def _subject(name: str, groups: Sequence[str] = ()) -> x509.Name:
    organizations = (x509.NameAttribute(NameOID.ORGANIZATION_NAME, group) for group in groups)
    return x509.Name([*organizations, x509.NameAttribute(NameOID.COMMON_NAME, name)])
