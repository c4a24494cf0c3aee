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
from controller.kube.plugin_stderr import PluginStderr
from controller.kube.tls import read_authority
from controller.model.resources import Json

TIMEOUT = 60.0
# For a plugin that has the terminal or has written a message, since it may be waiting for a person.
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
    stderr, output = None if interactive else PluginStderr(), b""
    try:
        code, output = await _run(plugin, environment, stderr)
    finally:
        if stderr:
            stderr.close(_secrets_in(output))
    if code:
        reason = stderr.tail.strip() if stderr else ""
        raise _failure(plugin, f"failed with exit code {code}" + (f": {reason}" if reason else ""))
    return _parse(plugin, output)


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


async def _run(
    plugin: ExecPlugin, environment: dict[str, str], stderr: PluginStderr | None
) -> tuple[int | None, bytes]:
    """Its exit code and output. Without `stderr`, it is given the terminal."""
    interactive = stderr is None
    try:
        process = await asyncio.create_subprocess_exec(
            plugin.command,
            *plugin.args,
            env=environment,
            stdin=None if interactive else DEVNULL,
            stdout=PIPE,
            stderr=stderr.write_end if stderr else None,
            start_new_session=not interactive,
        )
    except FileNotFoundError:
        raise _failure(
            plugin, f"was not found. {plugin.install_hint or 'Install it, or fix PATH.'}"
        ) from None
    except (OSError, ValueError) as error:
        raise _failure(plugin, f"cannot be started: {getattr(error, 'strerror', error)}") from None
    finishing, limit = asyncio.create_task(process.communicate()), TIMEOUT
    try:
        await asyncio.wait([finishing], timeout=limit)
        if stderr is None or stderr.tail:
            limit = INTERACTIVE_TIMEOUT
        output, _ = await asyncio.wait_for(asyncio.shield(finishing), limit - TIMEOUT)
    except (TimeoutError, asyncio.CancelledError) as error:
        with suppress(ProcessLookupError, PermissionError):
            # Plugins are often wrapper scripts, so their children must go too.
            (os.kill if interactive else os.killpg)(process.pid, signal.SIGKILL)
        with suppress(TimeoutError):
            await asyncio.wait_for(finishing, 1)
        if isinstance(error, TimeoutError):
            raise _failure(plugin, f"did not finish within {limit:g} s") from None
        raise
    return process.returncode, output


def _secrets_in(output: bytes) -> list[str]:
    """The token, and each line of the key."""
    try:
        issued = msgspec.json.decode(output, type=_ExecCredential).status
    except (msgspec.DecodeError, UnicodeDecodeError):
        return []
    lines = f"{issued.token or ''}\n{issued.client_key_data or ''}".splitlines()
    return [line.strip() for line in lines if line.strip()]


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
