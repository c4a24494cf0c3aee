"""Is the built-in Deployment controller active? See docs/guides/handover.md.

It shows itself by writing the status of any Deployment, and by answering a probe: a paused, empty
Deployment that we never reconcile. We leave the probe unanswered while we are in charge, so a
built-in controller that comes back has something to write at once.
"""

import asyncio
import logging
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from controller.errors import Failure
from controller.kube.client import ApiClient
from controller.kube.errors import AlreadyExists, Conflict, NotFound, Refused, Undecided
from controller.kube.watch import Watch
from controller.kube.writes import send_as
from controller.model import names
from controller.model.builtin import PROBE, PROBE_LABELS, is_probe, last_builtin_write
from controller.model.deployment import Deployment
from controller.model.meta import format_time, parse_time
from controller.model.resources import NATIVE, Json
from controller.model.writes import Create, Guard, Patch
from controller.runtime.cache import Cache, Source

log = logging.getLogger(__name__)

ASKED = names.PREFIX + "asked"
VERDICT = names.PREFIX + "builtin-off"  # "<the probe's observedGeneration> <when>"

SILENCE_IF_NEVER_SEEN = 3.0
_ASK_EVERY = 5.0
_LOOK_EVERY = 1.0

_decode_probe = partial(Deployment.decode, NATIVE)


class _NotOurProbe(Failure):
    """Someone else's Deployment has the name of the probe."""


class BuiltinDetector:
    def __init__(
        self,
        api: ApiClient,
        namespace: str,
        *,
        silence: float,
        declared_off: bool,
        on_off: Callable[[], None],
    ) -> None:
        self.is_off = False
        self._api = api
        self.namespace = namespace
        self._silence = silence
        self._declared_off = declared_off
        self._on_off = on_off
        self._probes: Cache[Deployment] = Cache(self._probe_changed)
        self._last_write: float | None = None  # by the server's clock
        self._seen_active = False  # since this process started
        self._logged_standby = False
        self._has_probed = False
        self._starting = False
        self._last_error: str | None = None
        self._quiet_since = time.monotonic()
        self._asked_at = -_ASK_EVERY
        self._changed = asyncio.Event()

    def notice(self, former: Deployment | None, new: Deployment | None, source: Source) -> None:
        """Look at a change to any Deployment."""
        written = last_builtin_write(new) if new and new.resource == NATIVE else None
        if new is None or written is None:
            return
        self._last_write = max(written, self._last_write or 0.0)
        if former and former.metadata.uid == new.metadata.uid:
            fresh = written > (last_builtin_write(former) or 0.0)
        else:  # A restored object brings old entries with it.
            fresh = (source is not Source.LIST or self.is_off) and written > time.time() - self._silence
        if fresh:
            self._note_active(f"it wrote the status of {new.key}")

    async def run(self, *, starting: bool) -> None:
        """Keep `is_off` up to date. Only the leader runs this, since it writes the probe.

        If the process is `starting`, a refusal of the first request is a mistake in the set-up, and raises.
        """
        self._starting = starting
        try:
            if self._declared_off and not self._seen_active:
                self._starting = False
                self._take_charge()
                while self.is_off:
                    self._changed.clear()
                    await self._changed.wait()
            await self._probe_for_ever()
        except* (Refused, NotFound) as errors:
            if not self._declared_off:
                raise Failure(
                    f"cannot probe for the built-in controller in namespace {self.namespace}: "
                    f"{errors.exceptions[0]}; use --system-namespace, or --builtin-is-off if it is off"
                ) from None
            log.warning("cannot probe for the built-in controller, so watching for its status writes instead")
            await self._listen_for_ever()
        finally:
            self.is_off = False

    async def _probe_for_ever(self) -> None:
        while True:
            try:
                await self._probe_while_watching()
            except* Failure as failures:
                failure = failures.exceptions[0]
            self._note_failure(failure)
            await asyncio.sleep(_LOOK_EVERY)

    async def _probe_while_watching(self) -> None:
        feed = self._probes.feed(self.namespace)
        watch = Watch(
            self._api,
            NATIVE,
            self.namespace,
            _decode_probe,
            feed,
            fields=f"metadata.name={PROBE}",
            before_list=feed.begin_list,
        )
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(watch.run())
            await watch.synced.wait()
            self._quiet_since = time.monotonic()
            while True:
                self._changed.clear()
                await self._try_step()
                with suppress(TimeoutError):
                    async with asyncio.timeout(_LOOK_EVERY):
                        await self._changed.wait()

    async def _try_step(self) -> None:
        try:
            await self._step(self._probes.get(self.namespace, PROBE))
        except (AlreadyExists, Conflict):
            pass  # The watch will deliver the change.
        except Failure as failure:
            self._note_failure(failure)
        else:
            self._has_probed, self._last_error = True, None
        self._starting = False

    def _note_failure(self, failure: Exception) -> None:
        """Raises if probing is to be given up. Any other failure may pass, and must not end other work."""
        is_verdict = isinstance(failure, Refused | NotFound) and failure.code < 500
        refused = is_verdict and not isinstance(failure, Undecided)
        if refused and self._declared_off and not self._has_probed:
            raise failure
        if self._starting and (refused or isinstance(failure, _NotOurProbe)):
            raise failure
        if str(failure) != self._last_error:
            log.warning("cannot probe for the built-in controller; trying again: %s", failure)
        self._starting, self._last_error = False, str(failure)
        # This is no silence: the built-in controller may be unable to reach the server too.
        self._quiet_since = time.monotonic()

    async def _step(self, probe: Deployment | None) -> None:
        now = time.monotonic()
        if probe is None:
            await self._write(Create(NATIVE, self.namespace, _probe_object()))
            self._quiet_since = time.monotonic()
        elif not is_probe(probe):
            raise _NotOurProbe(f"{probe.key} is not rollwright's probe; name another --system-namespace")
        elif probe.observed or (VERDICT in probe.metadata.annotations and not self._verdict_is_valid(probe)):
            if now >= self._asked_at + min(_ASK_EVERY, self._silence / 4):
                await self._annotate(probe, {ASKED: str(probe.metadata.generation), VERDICT: None})
                self._asked_at = self._quiet_since = time.monotonic()
        elif VERDICT in probe.metadata.annotations:
            self._take_charge()
        elif self.is_off or now >= self._quiet_since + self._silence_needed(probe):
            await self._annotate(
                probe, {VERDICT: f"{_answered_generation(probe)} {format_time(time.time())}"}
            )
        else:
            self._log_standby(f"waiting for {self._silence_needed(probe):g} s of silence from it")
            with suppress(NotFound):
                await self._api.request("GET", NATIVE.path(self.namespace, PROBE), timeout=5)

    async def _listen_for_ever(self) -> None:
        while True:
            await asyncio.sleep(_LOOK_EVERY)
            if time.monotonic() >= self._quiet_since + self._silence:
                self._take_charge()

    async def _annotate(self, probe: Deployment, values: dict[str, str | None]) -> None:
        # Exact, so that a verdict is stored only while the probe is still unanswered.
        patch = Patch(NATIVE, probe.metadata, Guard.EXACT)
        patch.annotate(values)
        with suppress(NotFound):
            await self._write(patch)

    async def _write(self, write: Create | Patch) -> None:
        with self._probes.request() as meanwhile:
            stored = await send_as(_decode_probe, self._api, write)
            self._probes.remember(stored, Source.WRITE, meanwhile)

    def _verdict_is_valid(self, probe: Deployment) -> bool:
        answers, _, when = probe.metadata.annotations[VERDICT].partition(" ")
        recorded = parse_time(when)
        return (
            answers == str(_answered_generation(probe))
            and recorded is not None
            and (self.is_off or self._last_write is None or self._last_write < recorded)
        )

    def _silence_needed(self, probe: Deployment) -> float:
        ever_seen = self._last_write is not None or _answered_generation(probe) > 0
        return self._silence if ever_seen else min(self._silence, SILENCE_IF_NEVER_SEEN)

    def _probe_changed(self, former: Deployment | None, new: Deployment | None, source: Source) -> None:
        if former and new and _answered_generation(new) > _answered_generation(former):
            self._note_active("it answered the probe")
        self._changed.set()

    def _note_active(self, evidence: str) -> None:
        if self.is_off or not self._seen_active:
            log.warning(
                "the built-in Deployment controller is active (%s), so apps/v1 Deployments are left to it; "
                "turn it off with --controllers=*,-deployment-controller on kube-controller-manager",
                evidence,
            )
        self.is_off, self._seen_active, self._logged_standby = False, True, True
        self._last_write = max(self._last_write or 0.0, time.time())
        self._quiet_since = time.monotonic()
        self._changed.set()

    def _log_standby(self, why: str) -> None:
        if not self._logged_standby:
            log.info("standing by until the built-in Deployment controller is known to be off: %s", why)
        self._logged_standby = True

    def _take_charge(self) -> None:
        if not self.is_off:
            log.info("the built-in Deployment controller is off: serving apps/v1 Deployments")
            self.is_off = True
            self._on_off()


def _answered_generation(probe: Deployment) -> int:
    return int(probe.status.get("observedGeneration") or 0)


def _probe_object() -> Json:
    # It never has a pod. The security settings only keep Pod Security from warning about it.
    container = {
        "name": "none",
        "image": "never-pulled:none",
        "securityContext": {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}},
    }
    security = {"runAsNonRoot": True, "seccompProfile": {"type": "RuntimeDefault"}}
    return {
        "apiVersion": NATIVE.api_version,
        "kind": NATIVE.kind,
        "metadata": {"name": PROBE, "labels": PROBE_LABELS},
        "spec": {
            "paused": True,
            "replicas": 0,
            "selector": {"matchLabels": PROBE_LABELS},
            "template": {
                "metadata": {"labels": PROBE_LABELS},
                "spec": {"containers": [container], "securityContext": security},
            },
        },
    }
