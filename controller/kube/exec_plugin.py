"""A kubeconfig's exec credential plugin (client.authentication.k8s.io)."""

import asyncio
import base64
import os
import signal
from asyncio.subprocess import DEVNULL, PIPE
from contextlib import suppress
from datetime import datetime

import msgspec

from controller.errors import Failure
from controller.kube.context import Cluster, ExecPlugin
from controller.kube.errors import brief_line
from controller.kube.tls import read_authority
from controller.model.resources import Json

TIMEOUT = 60.0
INTERACTIVE_TIMEOUT = 600.0


class IssuedCredential(msgspec.Struct, rename="camel"):
    token: str | None = None
    client_certificate_data: str | None = None
    client_key_data: str | None = None
    expiration_timestamp: datetime | None = None


class _ExecCredential(msgspec.Struct, rename="camel"):
    api_version: str
    status: IssuedCredential


async def run_plugin(plugin: ExecPlugin, cluster: Cluster) -> IssuedCredential:
    interactive = plugin.interactive_mode != "Never" and os.isatty(0)
    if plugin.interactive_mode == "Always" and not interactive:
        raise _failure(plugin, "needs a terminal (interactiveMode: Always), and standard input is not one")
    spec: Json = {"interactive": interactive}
    if plugin.provide_cluster_info:
        spec["cluster"] = _cluster_info(cluster)
    request = {"apiVersion": plugin.api_version, "kind": "ExecCredential", "spec": spec}
    environment = os.environ | {variable.name: variable.value for variable in plugin.env}
    environment["KUBERNETES_EXEC_INFO"] = msgspec.json.encode(request).decode()
    return _parse(plugin, await _output(plugin, environment, interactive))


def _cluster_info(cluster: Cluster) -> Json:
    extensions = {entry.name: entry.extension for entry in cluster.extensions}
    info = {
        "server": cluster.server,
        "tls-server-name": cluster.tls_server_name,
        "insecure-skip-tls-verify": cluster.insecure_skip_tls_verify,
        "certificate-authority-data": base64.b64encode(read_authority(cluster)).decode(),
        "proxy-url": cluster.proxy_url,
        "disable-compression": cluster.disable_compression,
        "config": extensions.get("client.authentication.k8s.io/exec"),
    }
    return {key: value for key, value in info.items() if value}


async def _output(plugin: ExecPlugin, environment: dict[str, str], interactive: bool) -> bytes:
    try:
        process = await asyncio.create_subprocess_exec(
            plugin.command,
            *plugin.args,
            env=environment,
            stdin=None if interactive else DEVNULL,
            stdout=PIPE,
            stderr=None if interactive else PIPE,
            start_new_session=not interactive,
        )
    except FileNotFoundError:
        raise _failure(
            plugin, f"was not found. {plugin.install_hint or 'Install it, or fix PATH.'}"
        ) from None
    except (OSError, ValueError) as error:
        raise _failure(plugin, f"cannot be started: {getattr(error, 'strerror', error)}") from None
    limit = INTERACTIVE_TIMEOUT if interactive else TIMEOUT
    try:
        output, stderr = await asyncio.wait_for(process.communicate(), limit)
    except (TimeoutError, asyncio.CancelledError) as error:
        with suppress(ProcessLookupError, PermissionError):
            # Plugins are often wrapper scripts, so their children must go too.
            (os.kill if interactive else os.killpg)(process.pid, signal.SIGKILL)
        with suppress(TimeoutError):
            await asyncio.wait_for(process.communicate(), 1)
        if isinstance(error, TimeoutError):
            raise _failure(plugin, f"did not finish within {limit:g} s") from None
        raise
    if process.returncode:
        reason = (stderr or b"").decode(errors="replace").strip()[-400:]
        raise _failure(
            plugin, f"failed with exit code {process.returncode}" + (f": {reason}" if reason else "")
        )
    return output


def _parse(plugin: ExecPlugin, output: bytes) -> IssuedCredential:
    try:
        credential = msgspec.json.decode(output, type=_ExecCredential)
    except (msgspec.DecodeError, UnicodeDecodeError):
        raise _failure(plugin, "did not print an ExecCredential as JSON") from None
    if credential.api_version != plugin.api_version:
        raise _failure(
            plugin, f"answered in {credential.api_version}; the kubeconfig asks for {plugin.api_version}"
        )
    issued = credential.status
    if not issued.token and not (issued.client_certificate_data and issued.client_key_data):
        raise _failure(plugin, "gave neither a token nor a certificate with its key")
    return issued


def _failure(plugin: ExecPlugin, problem: str) -> Failure:
    return Failure(brief_line(f"the credential plugin {plugin.command} {problem}"))
