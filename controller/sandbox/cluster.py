"""The sandbox: etcd, kube-apiserver and kube-controller-manager on loopback, in a throwaway folder."""

import json
import os
import shutil
import socket
import ssl
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from http.client import HTTPException, HTTPSConnection
from pathlib import Path
from typing import Literal, NoReturn, Self

from controller.errors import Failure
from controller.sandbox.binaries import find_binaries
from controller.sandbox.credentials import CredentialIssuer
from controller.sandbox.pods import AT_ONCE, Delay
from controller.sandbox.processes import Argv, Process, ProcessGroup

CONTROLLERS = (
    "replicaset-controller",
    "job-controller",
    "ttl-after-finished-controller",
    "garbage-collector-controller",
    "namespace-controller",
    "serviceaccount-controller",
    "resourcequota-controller",
    "clusterrole-aggregation-controller",
)
WRITE_VERBS = ("create", "update", "patch", "delete", "deletecollection")
ROLLWRIGHT = (sys.executable, "-m", "controller")
ALONE = ("--native", "--builtin-is-off", "--no-leader-elect")
"""The flags of a rollwright that is the only Deployment controller in the cluster."""

# A Unix socket in etcd's private folder, so that it needs neither a port nor credentials.
# etcd insists on the form host:port, and takes the whole of it as a relative file name.
_ETCD_URL = "unix://etcd:0"
_ETCD_PEER_URL = "unix://peer:0"
_SOURCE_ROOT = Path(__file__).parents[2]
_RAM_DISK = Path("/dev/shm")
_RAM_DISK_ROOM = 1 << 30  # A container's default of 64 MB is too small for etcd's log.
_NO_RATE_LIMIT = ("--kube-api-qps=10000", "--kube-api-burst=10000")


class Sandbox:
    """A running cluster for the length of a `with` block. No Deployment controller runs until asked.

    `controllers` adds to kube-controller-manager's. `ready_after` and `stop_after` apply to pods
    that have no annotation of their own. With `serving_pods` they answer HTTP and get endpoints, which
    needs a network namespace: see `network.py`.
    """

    def __init__(
        self,
        *,
        kubernetes: str | None = None,
        binaries: Path | None = None,
        audit: Literal["writes", "all"] | None = None,
        controllers: Sequence[str] = (),
        feature_gates: Mapping[str, bool] | None = None,
        ready_after: Delay = AT_ONCE,
        stop_after: Delay = AT_ONCE,
        serving_pods: bool = False,
    ) -> None:
        self.binaries = find_binaries(kubernetes, binaries)
        self.version = self.binaries.version()
        self._audit_scope = audit
        self._controllers = [*CONTROLLERS, *controllers]
        self._feature_gates = dict(feature_gates or {})
        self._api_server_flags: list[str] = []
        self._manager_flags = [*_NO_RATE_LIMIT, "--concurrent-replicaset-syncs=20"]
        self._kubelet_arguments = [str(ready_after), str(stop_after)]
        if serving_pods:
            self._controllers.append("endpointslice-controller")
            self._kubelet_arguments.append("--serving")
        self._parts: dict[str, Process] = {}

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            self._cleanup = stack
            self._prepare(stack)
            self._start_etcd()
            self.start_api_server()
            self.kubeconfig = self.kubeconfig_for("admin")
            kubelet = self._start_kubelet()
            self._start_manager()
            kubelet.wait_until(lambda: "watching pods" in kubelet.log())
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    @property
    def kubectl(self) -> Path:
        return self.binaries["kubectl"]

    @property
    def mutating_policy_version(self) -> str | None:
        """The API version that serves MutatingAdmissionPolicy, if this Kubernetes has it."""
        if self.version < (1, 32):
            return None
        return "v1alpha1" if self.version < (1, 34) else "v1beta1"

    def kubeconfig_for(self, user: str) -> Path:
        return self.credentials.kubeconfig(user, self.server, {"token": self.credentials.tokens[user]})

    def spawn(self, name: str, command: Argv, env: Mapping[str, str] | None = None) -> Process:
        """Run any program for no longer than the sandbox lives."""
        # `python -m` imports from its working folder first, so from there a child runs this very code.
        cwd = _SOURCE_ROOT if command[0] == sys.executable else self.folder
        return self._group.spawn(name, command, cwd, env)

    def spawn_part(self, name: str, command: Argv, env: Mapping[str, str] | None = None) -> Process:
        """Like `spawn`, for a program that `check` covers."""
        part = self._parts[name] = self.spawn(name, command, env)
        return part

    def reserve_port(self) -> int:
        """A free port that no other program can take by chance, for as long as the sandbox lives.

        The socket never listens. A server binds beside it, with either of these two options.
        """
        holder = self._cleanup.enter_context(socket.socket())
        holder.bind(("127.0.0.1", 0))
        for option in (socket.SO_REUSEPORT, socket.SO_REUSEADDR):  # After the bind, to get an unshared port.
            holder.setsockopt(socket.SOL_SOCKET, option, 1)
        port: int = holder.getsockname()[1]
        return port

    def start_rollwright(self, *flags: str) -> Process:
        """Start `rollwright run` with exactly these flags; see ALONE. Does not wait for it."""
        kubeconfig = self.kubeconfig_for("rollwright")
        return self.spawn("rollwright", [*ROLLWRIGHT, "run", *flags, "--kubeconfig", kubeconfig])

    def start_builtin(self, *flags: str, tuned: bool = False) -> Process:
        """Start the built-in Deployment controller, alone in its process. Does not wait for it."""
        tuning = (*_NO_RATE_LIMIT, "--concurrent-deployment-syncs=50") if tuned else ()
        return self._spawn_manager("builtin", ["deployment-controller"], [*tuning, *flags])

    def start_deployment_controller(self, name: str, endpoints: Path | None = None) -> None:
        """Make `rollwright`, `builtin` or `none` the cluster's only one. `check` then covers it too."""
        if name == "builtin":
            self._parts[name] = self.start_builtin()
        elif name == "rollwright":
            flags = [f"--endpoints={endpoints}"] if endpoints else []
            self._parts[name] = self.start_rollwright(*ALONE, "--track-config", *flags)

    def start_api_server(self) -> None:
        gates, flags = dict(self._feature_gates), list(self._api_server_flags)
        if self.mutating_policy_version:
            gates.setdefault("MutatingAdmissionPolicy", True)
            flags.append(f"--runtime-config=admissionregistration.k8s.io/{self.mutating_policy_version}=true")
        command: Argv = [
            self.binaries["kube-apiserver"],
            f"--etcd-servers={_ETCD_URL}",
            "--bind-address=127.0.0.1",
            f"--secure-port={self.port}",
            "--permit-port-sharing",
            "--advertise-address=192.0.2.1",  # Must not be loopback, and is never dialled.
            "--endpoint-reconciler-type=none",
            "--service-cluster-ip-range=10.96.0.0/16",
            f"--cert-dir={self.folder}",
            f"--token-auth-file={self.credentials.token_file}",
            "--authorization-mode=RBAC",
            # The key of its certificate also signs tokens, so that the sandbox need not make one.
            f"--service-account-key-file={self.credentials.key}",
            f"--service-account-signing-key-file={self.credentials.key}",
            "--service-account-issuer=https://kubernetes.default.svc",
            # No container runs, so no pod needs to wait for a service account.
            "--disable-admission-plugins=ServiceAccount",
            "--profiling=false",
            *_gate_flags(gates),
            *flags,
        ]
        server = self._group.spawn("kube-apiserver", command, self._etcd_folder)
        self._parts[server.name] = server
        server.wait_until(lambda: self._serves("/readyz") and self._serves("/api/v1/namespaces/default"))

    def check(self) -> None:
        """Fail if a part of the cluster has ended by itself."""
        for part in self._parts.values():
            part.check()

    def supervise(self) -> NoReturn:
        while True:
            self.check()
            time.sleep(0.5)

    def _prepare(self, stack: ExitStack) -> None:
        self.folder = _scratch_folder(stack, None)
        self._etcd_folder = _scratch_folder(stack, _ram_disk())
        self._group = ProcessGroup(self.folder, scratch=[self.folder, self._etcd_folder])
        stack.callback(self._group.close)
        self.port = self.reserve_port()
        self.server = f"https://127.0.0.1:{self.port}"
        self.credentials = CredentialIssuer(self.folder)
        self.audit_file = self.folder / "audit.log"
        if self._audit_scope:
            self._enable_audit_log()

    def _enable_audit_log(self) -> None:
        rules = [
            {"level": "None", "users": ["system:apiserver"]},
            {"level": "Metadata", "verbs": WRITE_VERBS if self._audit_scope == "writes" else []},
        ]
        policy = {"apiVersion": "audit.k8s.io/v1", "kind": "Policy", "omitStages": ["RequestReceived"]}
        policy_file = self.folder / "audit-policy.json"
        policy_file.write_text(json.dumps({**policy, "rules": rules}))
        self._api_server_flags += [
            f"--audit-policy-file={policy_file}",
            f"--audit-log-path={self.audit_file}",
            "--audit-log-maxsize=1000000",  # In MB. It must not rotate while someone reads it.
        ]

    def _start_etcd(self, *flags: str) -> None:
        command: Argv = [
            self.binaries["etcd"],
            "--data-dir=data",
            f"--listen-client-urls={_ETCD_URL}",
            f"--advertise-client-urls={_ETCD_URL}",
            f"--listen-peer-urls={_ETCD_PEER_URL}",
            f"--initial-advertise-peer-urls={_ETCD_PEER_URL}",
            f"--initial-cluster=default={_ETCD_PEER_URL}",
            "--enable-grpc-gateway=false",
            "--heartbeat-interval=20",  # A lone member still waits out an election.
            "--election-timeout=100",
            f"--quota-backend-bytes={8 << 30}",
            *flags,
        ]
        etcd = self._parts["etcd"] = self._group.spawn("etcd", command, self._etcd_folder)
        etcd.wait_until((self._etcd_folder / _ETCD_URL.removeprefix("unix://")).exists)

    def _start_kubelet(self) -> Process:
        module = (sys.executable, "-m", "controller.sandbox.kubelet")
        return self.spawn_part("kubelet", [*module, self.kubeconfig_for("kubelet"), *self._kubelet_arguments])

    def _start_manager(self) -> None:
        manager = self._spawn_manager("controller-manager", self._controllers, self._manager_flags)
        self._parts[manager.name] = manager
        manager.wait_until(lambda: self._serves("/api/v1/namespaces/default/serviceaccounts/default"))

    def _spawn_manager(self, user: str, controllers: Sequence[str], flags: Sequence[str]) -> Process:
        command: Argv = [
            self.binaries["kube-controller-manager"],
            f"--kubeconfig={self.kubeconfig_for(user)}",
            f"--controllers={','.join(controllers)}",
            "--leader-elect=false",
            "--secure-port=0",
            *_gate_flags(self._feature_gates),
            *flags,
        ]
        return self.spawn(user, command)

    def _serves(self, path: str) -> bool:
        headers = {"Authorization": f"Bearer {self.credentials.tokens['admin']}"}
        try:
            tls = ssl.create_default_context(cafile=self.credentials.certificates)
            with closing(HTTPSConnection("127.0.0.1", self.port, timeout=5, context=tls)) as connection:
                connection.request("GET", path, headers=headers)
                return connection.getresponse().status == 200
        except (OSError, HTTPException):  # It has yet to write its certificate, or to listen.
            return False


def _gate_flags(gates: Mapping[str, bool]) -> list[str]:
    return [f"--feature-gates={name}={str(on).lower()}" for name, on in gates.items()]


def _ram_disk() -> Path | None:
    usable = os.access(_RAM_DISK, os.W_OK) and shutil.disk_usage(_RAM_DISK).free >= _RAM_DISK_ROOM
    return _RAM_DISK if usable else None


def _scratch_folder(stack: ExitStack, parent: Path | None) -> Path:
    try:
        folder = Path(tempfile.mkdtemp(prefix="rollwright-sandbox-", dir=parent))
    except OSError as error:
        raise Failure(f"cannot make a temporary folder: {error.strerror}; set TMPDIR elsewhere") from error
    stack.callback(shutil.rmtree, folder, ignore_errors=True)
    return folder
