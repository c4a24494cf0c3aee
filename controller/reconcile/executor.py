"""The driver's live back end: it sends each write and question, and knows what each answer means."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from controller.kube.client import ApiClient
from controller.kube.errors import AlreadyExists, ApiError, Conflict, NotFound, Refused, Unanswered, Undecided
from controller.kube.retry import retrying
from controller.kube.writes import send, send_as
from controller.model.actions import Action, Event, Obstacle, Reason, Severity
from controller.model.config_objects import ConfigObjects
from controller.model.deployment import Deployment
from controller.model.network import Network
from controller.model.pod import Pod
from controller.model.replica_set import ReplicaSet
from controller.model.resources import CONFIG_MAPS, REPLICA_SETS
from controller.model.rollout_policy import RolloutPolicy
from controller.model.traffic import Traffic
from controller.model.writes import Create, Delete, Patch, Path, Write
from controller.plan.snapshot import Answers, Refusal, Snapshot
from controller.reconcile import reader
from controller.reconcile.driver import refusal_for
from controller.reconcile.network import read_network
from controller.reconcile.state import ClusterState
from controller.reconcile.unconfirmed import LONGEST_WRITE, UnconfirmedWrite, is_fenced
from controller.runtime.cache import Source

log = logging.getLogger(__name__)

# After this many seconds, a request that gets no answer ends the pass, and the queue does the waiting.
RETRY_FOR = 3.0
# A pass that takes more plans than this gives the other Deployments a turn.
_MAX_PLANS = 40
# A conflict that no change of the object explains, such as one inside quota admission, may pass.
_MAX_UNEXPLAINED_CONFLICTS = 4


class Environment(NamedTuple):
    """What all passes share."""

    api: ApiClient
    state: ClusterState
    emit: Callable[[Deployment, Event], None]
    serves: Callable[[Deployment], bool]


class WriteResult(StrEnum):
    DONE = "done"
    REFUSED = "refused"
    CONFLICT = "conflict"  # the plan rested on something untrue, and must be made again


class NamespaceTerminating(Exception):
    """The Deployment is about to be deleted with its namespace, so nothing is worth reporting."""


@dataclass(slots=True)
class Carryover:
    """Kept from one pass to the next. A new leader needs none of it: no earlier write can still land."""

    unconfirmed: UnconfirmedWrite | None = None
    create_may_land_until: float | None = None  # of a ReplicaSet; its fence holds only while that one exists
    admitted: tuple[str, str] | None = None  # the digest of a template, and what its dry run gave
    # Writes that were accepted and then undone. Each one wakes us, so they wait out the backoff.
    undone: list[Action] = field(default_factory=list)
    undone_until: float | None = None
    status_refusal: str | None = None  # already reported in an event


class Executor:
    """Serves one pass over one Deployment."""

    def __init__(self, environment: Environment, deployment: Deployment, carryover: Carryover) -> None:
        self._api, self._state, self._emit, self._serves = environment
        self._carryover = carryover
        self._plans = 0
        # `ClusterState.distrusts` at the last live read, and at the last plan if its view was current.
        self._read_at: int | None = None
        self._planned_at: int | None = None
        self._policies_read_at: int | None = None
        self._network_read_at: int | None = None
        self._config_read_at: int | None = None
        self._planned_from: Snapshot
        self._start_generation(deployment)

    def _start_generation(self, deployment: Deployment) -> None:
        """The answers for one spec say nothing about the next."""
        self.deployment = deployment
        template, admitted = self._carryover.admitted or (None, None)
        self.answers = Answers(admitted=admitted, admitted_for=template)
        self._done: dict[tuple[Reason, str], list[Action]] = {}
        self._unexplained_conflicts = 0

    async def snapshot(self) -> Snapshot | None:
        await self._state.wait_to_plan(self.deployment.metadata.namespace)
        deployment, unconfirmed = self._state.deployment(self.deployment.key), self._carryover.unconfirmed
        if deployment is None or not self._serves(deployment):
            return None
        new, old = deployment.metadata, self.deployment.metadata
        if (new.uid, new.generation) != (old.uid, old.generation):
            self._start_generation(deployment)
        self.deployment = deployment
        self._plans += 1
        if self._plans > _MAX_PLANS and not self.answers.halt:
            message = "its ReplicaSets keep changing; trying again"
            self.answers.halt = Obstacle("Unsettled", message, Severity.ROUTINE)
        if unconfirmed and not self.answers.halt:
            await self._settle(unconfirmed)
            return await self.snapshot()
        if self._policies_read_at != self._state.distrusts and not self.answers.halt:
            self.answers.policies = None
        if self._network_read_at != self._state.distrusts:
            self.answers.network = None
        if self._config_read_at != self._state.distrusts:
            self.answers.config = None
        self.answers.sizes_unconfirmed = bool(unconfirmed and unconfirmed.moves_pods)
        self._planned_at = self._state.distrusts if self._view_is_current() else None
        self._planned_from = self._state.snapshot(deployment, self.answers)
        return self._planned_from

    async def perform(self, action: Action) -> bool:
        if self._carryover.create_may_land_until and _must_wait_for_a_late_create(action.write):
            self.answers.skipped.add(action.identity)
            return True
        plan_holds = await self.may_write() and await self.write(action) is not WriteResult.CONFLICT
        return plan_holds and self._serves(self.deployment)

    async def may_write(self) -> bool:
        """False if the plan may rest on a stale cache, or its spec has changed. The next one will do."""
        if self._planned_at == self._state.distrusts:
            latest = self._state.deployment(self.deployment.key)
            return latest is not None and latest.declares_the_same(self.deployment)
        if not self._view_is_current():
            self.answers.adoptable = await self.read_live()
        return False

    def _view_is_current(self) -> bool:
        return self._read_at == self._state.distrusts or self._state.is_current(self.deployment.key)

    def note_no_answer(self, error: Unanswered) -> None:
        log.warning("trying again: %s", error, extra={"deployment": self.deployment.key})
        self._read_at = None  # The server may come back restored.

    async def read_live(self) -> frozenset[str]:
        began_at = self._state.distrusts
        adoptable = await reader.refresh_with_replica_sets(self._api, self._state, self.deployment)
        self._read_at = began_at
        return adoptable

    async def read_pods(self) -> Sequence[Pod]:
        return await retrying(
            lambda: reader.list_pods(self._api, self.deployment),
            within=RETRY_FOR,
            on_retry=self.note_no_answer,
        )

    async def read_policies(self) -> Sequence[RolloutPolicy]:
        self._policies_read_at, namespace = self._state.distrusts, self.deployment.metadata.namespace
        return await retrying(
            lambda: reader.refresh_policies(self._api, self._state, namespace),
            within=RETRY_FOR,
            on_retry=self.note_no_answer,
        )

    async def read_network(self, declared: Traffic | None) -> Network:
        self._network_read_at = self._state.distrusts
        return await retrying(
            lambda: read_network(self._api, self.deployment, declared),
            within=RETRY_FOR,
            on_retry=self.note_no_answer,
        )

    async def read_config(self, objects: Sequence[str], *, live: bool) -> ConfigObjects:
        self._config_read_at = self._state.distrusts
        return await self._state.config.read(self._api, self.deployment.key, objects, live=live)

    def wait_for_turn(self, template: str, objects: Sequence[str]) -> float:
        return self._state.turns.wait(self.deployment.key, template, objects, self._state.monotonic())

    async def dry_run(self, write: Create) -> str | None:
        try:
            return await self._digest(await send_as(ReplicaSet.decode, self._api, write))
        except AlreadyExists:
            if await self._note_taken_name(write):
                return None
            raise
        except (NotFound, Refused) as error:
            _check_namespace(error)
            raise

    async def write(self, action: Action) -> WriteResult:
        write, undone = action.write, self._carryover.undone
        if any(_is_same_change(action, earlier) for earlier in self._done.get(action.identity, ())):
            undone.append(action)
        if any(_is_same_change(action, earlier) for earlier in undone):
            words = "the change was accepted and then undone, by admission or by another writer"
            return self._refuse(action, words)
        try:
            await self._send(action)
        except AlreadyExists as error:
            return WriteResult.CONFLICT if await self._note_taken_name(write) else self._refuse(action, error)
        except (Conflict, NotFound) as error:
            return (
                WriteResult.CONFLICT if await self._lost_a_race(write, error) else self._refuse(action, error)
            )
        except Refused as error:
            _check_namespace(error)
            return self._refuse(action, error)

        self._done.setdefault(action.identity, []).append(action)
        level = (
            logging.DEBUG
            if action.reason in (Reason.STATUS, Reason.NOTE, Reason.MARK, Reason.DRAIN)
            else logging.INFO
        )
        log.log(level, "%s", action.summary, extra={"deployment": self.deployment.key})
        for event in action.events:
            self._emit(self.deployment, event)
        return WriteResult.DONE

    def _refuse(self, action: Action, why: ApiError | str) -> WriteResult:
        self.answers.refusals[action.identity] = Refusal(why) if isinstance(why, str) else refusal_for(why)
        return WriteResult.REFUSED

    async def _settle(self, unconfirmed: UnconfirmedWrite) -> None:
        """Make sure that the write cannot land later, then find out whether it has."""
        if unconfirmed.may_land:
            try:
                await self._fence_off(unconfirmed)
            except ApiError as error:
                # A fence that the server turns down would otherwise stop the Deployment for good.
                if not error.code or self._state.monotonic() < unconfirmed.given_up_at + LONGEST_WRITE:
                    raise
            unconfirmed.may_land = False
        self.answers.adoptable = await self.read_live()
        self._carryover.unconfirmed = self.answers.config = None

    async def _fence_off(self, unconfirmed: UnconfirmedWrite) -> None:
        is_create = isinstance(unconfirmed.action.write, Create)
        if is_create:  # What to send depends on how things are now.
            await self.read_live()
        deployment = self._state.deployment(self.deployment.key)
        if not deployment or not (fence := unconfirmed.fence(deployment)):
            return
        write, maybe_restored = fence.write, unconfirmed.distrusts != self._state.distrusts
        if (
            is_create
            and maybe_restored
            and not unconfirmed.rests_on(self._state.snapshot(deployment, self.answers))
        ):
            # A create has no guard, and a restore may have undone what it was planned from. So wait it out.
            if await self._reread(write):
                return
            raise Unanswered(f"waiting for the request to {unconfirmed.action.summary} to expire", code=504)

        result = await self.write(fence)
        if result is WriteResult.REFUSED:
            words, severity = self.answers.refusals.pop(fence.identity)
            error_type = Refused if severity is Severity.BLOCKING else Undecided
            raise error_type(f"cannot {fence.summary}: {words}", code=403)
        if write.resource != REPLICA_SETS:
            return  # Its guard is the version, which has changed whether the fence was stored or conflicts.
        stored, accepted = (
            self._state.replica_sets.get(write.namespace, write.name),
            result is WriteResult.DONE,
        )
        if isinstance(write, Patch):
            has_worked = is_fenced(write, stored, accepted=accepted)
        else:
            has_worked = accepted or stored is not None
        if not has_worked:
            raise Unanswered(f"cannot {fence.summary}: the server did not store the fence", code=409)

    async def _send(self, action: Action) -> None:
        """Send it once, and put the reply into the cache."""
        write, kind = action.write, self._state.kinds.get(action.write.resource)
        if kind is None:
            try:
                await send(self._api, write)
            except Unanswered as error:
                # A copy that is made late does no harm, whereas one that is deleted late may be in use again.
                is_harmless = action.reason is Reason.COPY and not isinstance(write, Delete)
                if error.sent and not is_harmless and action.reason not in (Reason.DRAIN, Reason.FENCE):
                    self._note_unconfirmed(action)
                raise
            return
        with kind.cache.request() as meanwhile:
            try:
                if isinstance(write, Delete):
                    await send(self._api, write)
                    kind.cache.forget(write.seen, Source.WRITE)
                    return
                stored = await send_as(kind.decode, self._api, write)
            except Unanswered as error:
                # The guard of a write to a Deployment covers all that it affects, and a fence moves no pod.
                if error.sent and write.resource == REPLICA_SETS and action.reason is not Reason.FENCE:
                    self._note_unconfirmed(action)
                if error.sent and write.resource == REPLICA_SETS and isinstance(write, Create):
                    self._carryover.create_may_land_until = self._state.monotonic() + LONGEST_WRITE
                raise
            kind.cache.remember(stored, Source.WRITE, meanwhile)
        if isinstance(write, Create):
            self.answers.created[stored.metadata.uid] = await self._digest(stored)
            # If it is collected at once, the Deployment may be gone, and is read before another is made.
            self.answers.adoptable = None

    async def _digest(self, rs: ReplicaSet) -> str:
        await self._state.wait_to_plan(rs.metadata.namespace)  # It is slow for a huge template.
        return rs.template.digest

    def _note_unconfirmed(self, action: Action) -> None:
        log.warning("no answer to %s", action.summary, extra={"deployment": self.deployment.key})
        now, earlier = self._state.monotonic(), self._carryover.unconfirmed
        if earlier:  # It was repeated.
            earlier.given_up_at = now
        else:
            self._carryover.unconfirmed = UnconfirmedWrite(action, self._planned_from, self._planned_at, now)

    async def _note_taken_name(self, write: Write) -> bool:
        """False if the name is found free time after time, as when admission renames the object."""
        if await self._reread(write):
            # The planner tells from the live object whether it is ours, one to adopt, or a collision.
            self.answers.taken_names.add(write.name)
            return True
        return self._may_try_again()

    async def _lost_a_race(self, write: Write, error: ApiError) -> bool:
        if isinstance(write, Create):
            _check_namespace(error)
        elif await self._reread(write) != write.seen.resource_version:
            return True
        return self._may_try_again()

    def _may_try_again(self) -> bool:
        self._unexplained_conflicts += 1
        return self._unexplained_conflicts < _MAX_UNEXPLAINED_CONFLICTS

    async def _reread(self, write: Write) -> str | None:
        return await reader.refresh(self._api, self._state, write.resource, write.namespace, write.name)


def _must_wait_for_a_late_create(write: Write) -> bool:
    """Deleting its ReplicaSet would free the name for it, and deleting a copy would take its pods' data."""
    return isinstance(write, Delete) and write.resource in (REPLICA_SETS, CONFIG_MAPS)


def _is_same_change(one: Action, other: Action) -> bool:
    return (
        one.identity == other.identity
        and isinstance(one.write, Patch)
        and isinstance(other.write, Patch)
        and one.write.seen.uid == other.write.seen.uid
        and _replaced_values(one.write) == _replaced_values(other.write)
        and one.summary == other.summary
    )


def _replaced_values(patch: Patch) -> dict[Path, object]:
    """Compare the old values. The new ones may derive from what admission changes on every write."""
    return {path: patch.relies_on.get(path) for path in patch.changes}


def _check_namespace(error: ApiError) -> None:
    reasons = [cause.get("reason") for cause in error.details.get("causes") or ()]
    if error.details.get("kind") == "namespaces" or "NamespaceTerminating" in reasons:
        raise NamespaceTerminating from None
