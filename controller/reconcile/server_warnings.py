"""The API server's warnings, each reported once: in the log, and as an event if a pass caused it."""

import logging
from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import lru_cache

from controller.kube.warning_header import log_warning
from controller.model.actions import Event
from controller.model.deployment import Deployment, Key

log = logging.getLogger(__name__)

MAX_DEPLOYMENTS = 10_000
# A webhook may word its warning differently for each write.
MAX_PER_TEMPLATE = 10
_MAX_REMEMBERED = 32

_Emit = Callable[[Deployment, Event], None]
_Reconcile = Callable[[Key], Awaitable[None]]
_current_pass: ContextVar[tuple[Key, _Emit] | None] = ContextVar("current_pass", default=None)


@dataclass(slots=True)
class _Reported:
    hashes: list[int] = field(default_factory=list)  # of the latest texts
    template: str = ""
    count: int = 0  # for that template


class ServerWarnings:
    def __init__(self, find: Callable[[Key], Deployment | None]) -> None:
        self._find = find
        self._reported: dict[str, _Reported] = {}  # by uid, the least recently warned first
        self._log_once = lru_cache(_MAX_REMEMBERED)(log_warning)

    def note(self, text: str) -> None:
        """For `ApiClient.on_warning`."""
        key, emit = _current_pass.get() or (None, None)
        if not (key and emit and (deployment := self._find(key))):
            self._log_once(text)
        elif self._is_new(deployment, text):
            log.warning("the API server warns: %s", text, extra={"deployment": key})
            emit(deployment, Event("ServerWarning", text, warning=True))

    def _is_new(self, deployment: Deployment, text: str) -> bool:
        uid = deployment.metadata.uid
        reported = self._reported[uid] = self._reported.pop(uid, _Reported())
        if len(self._reported) > MAX_DEPLOYMENTS:
            del self._reported[next(iter(self._reported))]
        if reported.template != deployment.template.digest:
            reported.template, reported.count = deployment.template.digest, 0
        if hash(text) in reported.hashes or reported.count >= MAX_PER_TEMPLATE:
            return False
        reported.hashes = [*reported.hashes, hash(text)][-_MAX_REMEMBERED:]
        reported.count += 1
        return True


def with_warning_events(reconcile: _Reconcile, emit: _Emit) -> _Reconcile:
    """Attribute the warnings that come during a pass to its Deployment."""

    async def attributed(key: Key) -> None:
        token = _current_pass.set((key, emit))
        try:
            await reconcile(key)
        finally:
            _current_pass.reset(token)

    return attributed
