"""What tests need of a sandbox beyond what `rollwright sandbox` does."""

import re
import secrets
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from bench.audit import AuditLog
from controller.sandbox.binaries import fetch, find_binaries
from controller.sandbox.cluster import ROLLWRIGHT, Sandbox
from tests.support import forks
from tests.support.etcd import GATEWAY, Etcd

GUESTS = tuple(f"guest-{number}" for number in range(1, 21))
"""Users with no rights until a RoleBinding gives them some."""

_CLIENT_AUTHORITY = "client-authority"
_BUMP = 100


class KeyPair(NamedTuple):
    certificate: Path
    key: Path


class ExtendedSandbox(Sandbox):
    """Adds guests, a second controller's user, client certificates, more flags, restarts and restores.

    Its Python processes are `forked`, unless their memory is to be measured.
    """

    def __init__(self, *, api_server_flags=(), manager_flags=(), forked=True, **options):
        super().__init__(**options)
        self._forked = forked
        self._api_server_flags += api_server_flags
        self._manager_flags += manager_flags

    def _prepare(self, stack):
        super()._prepare(stack)
        if self._forked:
            self._group.start_process = forks.start
        self.audit = AuditLog(self.audit_file)
        self.etcd = Etcd(self.binaries["etcdctl"], self._etcd_folder)
        self.ca_file = self.credentials.certificates
        self.serving = KeyPair(self.credentials.certificates, self.credentials.key)  # valid for 127.0.0.1
        self.credentials.add_user("rollwright-2", "system:masters")
        for guest in GUESTS:
            self.credentials.add_user(guest, "guests")
        self._authority_key = _new_key()
        authority = self._issue(_CLIENT_AUTHORITY, self._authority_key, x509.BasicConstraints(True, 0))
        self._api_server_flags.append(f"--client-ca-file={authority.certificate}")

    def token_for(self, user):
        return self.credentials.tokens[user]

    def client_certificate(self, user):
        return self._issue(user, _new_key(), x509.ExtendedKeyUsage([x509.OID_CLIENT_AUTH]))

    def start_rollwright(self, *flags, kubeconfig=None, program=ROLLWRIGHT, env=None):
        kubeconfig = kubeconfig or self.kubeconfig_for("rollwright")
        return self.spawn("rollwright", [*program, "run", *flags, "--kubeconfig", kubeconfig], env)

    def stop_api_server(self):
        # After SIGTERM it would wait up to a minute for its watches to end.
        self._parts["kube-apiserver"].kill()

    def restart_api_server(self, kubernetes=None):
        """Restart at the same address with the same data. With a version, upgrade the control plane."""
        if kubernetes:
            self.binaries = find_binaries(kubernetes)
            self.version = self.binaries.version()
            self._parts["controller-manager"].kill()
        self.stop_api_server()
        self.start_api_server()
        if kubernetes:
            self._start_manager()

    def back_up(self):
        """A snapshot of etcd. It replaces the last one."""
        return self.etcd.save(self.folder / "backup.db")

    def restore(self, backup, *, raised):
        """Stop the control plane and the kubelet, restore etcd, and start them. Returns etcd's revision.

        That falls to the backup's, unless it is `raised` past every earlier one and compacted there.
        Deployment controllers are left running.
        """
        for part in ("kube-apiserver", "controller-manager", "kubelet"):
            self._parts[part].kill()
        revision = self.etcd.revision() + _BUMP if raised else backup.revision
        self._parts["etcd"].kill()
        self.etcd.replace_data(backup)
        self._start_etcd(GATEWAY)
        if raised:
            self.etcd.raise_and_compact(revision)
        self.start_api_server()
        self._start_kubelet()
        self._start_manager()
        return revision

    def _issue(self, name, key, extension):
        now, year = datetime.now(UTC), timedelta(days=365)
        issuer, subject = (x509.Name.from_rfc4514_string(f"CN={each}") for each in (_CLIENT_AUTHORITY, name))
        builder = x509.CertificateBuilder(
            issuer, subject, key.public_key(), x509.random_serial_number(), now - year, now + year
        )
        certificate = builder.add_extension(extension, True).sign(self._authority_key, hashes.SHA256())
        stem = f"client-{secrets.token_hex(4)}"
        pair = KeyPair(self.folder / f"{stem}.crt", self.folder / f"{stem}.key")
        pair.certificate.write_bytes(certificate.public_bytes(Encoding.PEM))
        pair.key.write_bytes(
            key.private_bytes(Encoding.PEM, PrivateFormat.TraditionalOpenSSL, NoEncryption())
        )
        return pair


def _new_key():
    return ec.generate_private_key(ec.SECP256R1())


def program(name, spec=None):
    """A program from conda-forge, such as `program("helm", "kubernetes-helm 3.*")`."""
    spec = spec or name
    path = fetch(re.sub(r"[^\w.]+", "-", spec).strip("-."), spec) / name
    assert path.exists(), f"the package {spec!r} has no program {name!r}"
    return path
