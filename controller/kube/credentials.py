"""The credentials for each request, renewed as tokens and certificates rotate."""

import asyncio
import base64
import logging
import math
import os
import ssl
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from urllib.parse import quote

from controller.errors import BadInput, Failure
from controller.kube.context import KubeContext, User
from controller.kube.exec_plugin import run_plugin
from controller.kube.tls import read_authority, read_material, tls_context

log = logging.getLogger(__name__)

REREAD_FILES_EVERY = 60.0
TOKEN_TIMEOUT = 60.0
# A plugin that fails, or whose credentials are of no use, is not run again for this long.
COOL_DOWN = 2.0


@dataclass(frozen=True)
class Identity:
    headers: tuple[tuple[str, str], ...] = field(repr=False)
    tls: ssl.SSLContext | None


class Credentials:
    def __init__(self, context: KubeContext, *, secure: bool) -> None:
        self._cluster = context.cluster
        self._impersonation = _impersonation(context.user)
        # Like kubectl, never send credentials in the clear.
        self._secure = secure
        self._user = context.user if secure else User()
        self._token_source = context.token_source if secure else None
        self._ask_each_time = context.from_caller
        self._identity: Identity | None = None
        self._fresh_until = -math.inf
        self._next_forced_renewal = -math.inf
        self._renewal: asyncio.Task[Identity | Failure] | None = None
        self._tls: dict[tuple[bytes, bytes, bytes], ssl.SSLContext] = {}

    async def current(self) -> Identity:
        # Expiry is by the wall clock, which unlike the monotonic one runs on while a laptop sleeps.
        due = time.time() >= self._fresh_until
        if self._identity and not due:
            return self._identity
        if self._renewal is None or (due and self._renewal.done()):
            self._renewal = asyncio.create_task(self._renew())
        # All callers share one renewal, and a caller who gives up does not end it.
        outcome = await asyncio.shield(self._renewal)
        if isinstance(outcome, Failure):
            raise type(outcome)(*outcome.args)
        return outcome

    async def replace(self, rejected: Identity) -> bool:
        """Renew credentials that the server has rejected, and say whether there are others to try."""
        if rejected is self._identity and time.monotonic() >= self._next_forced_renewal:
            self._next_forced_renewal = time.monotonic() + COOL_DOWN
            self._fresh_until = -math.inf
        return await self.current() != rejected

    async def close(self) -> None:
        if self._renewal and self._renewal.cancel():
            await asyncio.wait([self._renewal])

    async def _renew(self) -> Identity | Failure:
        try:
            self._identity, self._fresh_until = await self._obtain()
        except Exception as error:
            failure = error if isinstance(error, Failure) else _unforeseen(error)
            self._fresh_until = time.time() + COOL_DOWN
            if self._identity and not (self._user.exec or self._token_source):
                # A rotation may be half done, with the new certificate beside the old key.
                log.warning("keeping the previous credentials: %s", failure)
                return self._identity
            self._identity = None
            return failure
        return self._identity

    async def _obtain(self) -> tuple[Identity, float]:
        user = self._user
        certificate = read_material(
            "client-certificate", user.client_certificate, user.client_certificate_data
        )
        key = read_material("client-key", user.client_key, user.client_key_data)
        authorization = _authorization(user)
        if self._token_source and not authorization:
            authorization = await _in_thread(self._token_source)
        expiry = -math.inf if self._ask_each_time else time.time() + REREAD_FILES_EVERY
        if user.exec and not (authorization or certificate):
            issued = await run_plugin(user.exec, self._cluster)
            authorization = f"Bearer {issued.token.strip()}" if issued.token else ""
            certificate = (issued.client_certificate_data or "").encode()
            key = (issued.client_key_data or "").encode()
            expiry = issued.expiration_timestamp.timestamp() if issued.expiration_timestamp else math.inf
            expiry = max(expiry, time.time() + COOL_DOWN)
        headers = (*self._impersonation, *([("Authorization", authorization)] if authorization else []))
        for name, value in headers:
            if not value.isprintable():
                raise BadInput(f"the credentials have a line break or control character in the {name} header")
        return Identity(headers, self._context(certificate, key) if self._secure else None), expiry

    def _context(self, certificate: bytes, key: bytes) -> ssl.SSLContext:
        # Connections are pooled by context: keep it while nothing changes, and a new one retires them.
        material = (read_authority(self._cluster), certificate, key)
        if material not in self._tls:
            self._tls = {material: tls_context(*material, verify=not self._cluster.insecure_skip_tls_verify)}
        return self._tls[material]


def _unforeseen(error: Exception) -> Failure:
    # The error's own message may quote a token.
    cause = os.strerror(error.errno) if isinstance(error, OSError) and error.errno else type(error).__name__
    return Failure(f"cannot load the credentials ({cause}); check the kubeconfig's user")


async def _in_thread(token_source: Callable[[], str]) -> str:
    """Uses a daemon thread. With `asyncio.to_thread`, a call that hangs would keep the process alive."""
    result: Future[str] = Future()
    result.set_running_or_notify_cancel()

    def ask() -> None:
        try:
            result.set_result(token_source())
        except Exception as error:
            result.set_exception(error)

    threading.Thread(target=ask, name="token", daemon=True).start()
    try:
        return await asyncio.wait_for(asyncio.wrap_future(result), TOKEN_TIMEOUT)
    except TimeoutError:
        raise Failure(f"the token was not renewed within {TOKEN_TIMEOUT:g} s; check its issuer") from None


def _authorization(user: User) -> str:
    token = user.token.strip()
    if user.token_file:
        try:
            token = read_material("token file", user.token_file).decode(errors="replace").strip() or token
        except BadInput:
            if not token:
                raise
        if not token:
            raise BadInput(f"the token file {user.token_file} is empty")
    if token:
        return f"Bearer {token}"
    if user.username:
        return "Basic " + base64.b64encode(f"{user.username}:{user.password}".encode()).decode()
    return ""


def _impersonation(user: User) -> list[tuple[str, str]]:
    headers = [("Impersonate-Group", group) for group in user.as_groups]
    for key, values in user.as_user_extra.items():
        headers += [(f"Impersonate-Extra-{quote(key, safe='')}", value) for value in values]
    if user.as_uid:
        headers.append(("Impersonate-Uid", user.as_uid))
    if user.as_user:
        return [("Impersonate-User", user.as_user), *headers]
    if headers:
        raise BadInput(
            "the kubeconfig sets as-groups, as-uid or as-user-extra without `as`; name the user too"
        )
    return []
