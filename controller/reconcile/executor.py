"""The driver's live back end: it sends each write and question, and knows what each answer means."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from controller.kube.client import ApiClient
from controller.kube.errors import AlreadyExists, ApiError, Conflict, NotFound, Refused, Unanswered
from controller.kube.retry import retrying
from controller.kube.writes import send
from controller.model.actions import Action, Event, Obstacle, Reason, Severity
from controller.model.deployment import Deployment
from controller.model.pod import Pod
from controller.model.replica_set import ReplicaSet
from controller.model.resources import REPLICA_SETS
from controller.model.writes import Create, Delete, Patch, Path, Write
from controller.plan.snapshot import Answers, Snapshot
from controller.reconcile import reader
from controller.reconcile.state import ClusterState
from controller.runtime.cache import Source

log = logging.getLogger(__name__)

# A pass that takes more plans than this gives the other Deployments a turn.
_MAX_PLANS = 40
# A conflict that no change of the object explains, such as one inside quota admission, may pass.
_MAX_UNEXPLAINED_CONFLICTS = 4
_MOVES_PODS = (Reason.ADOPT, Reason.CREATE, Reason.GROW, Reason.SHRINK)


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
class UnconfirmedWrite:
    """A write that got no answer. Until it is settled, no ReplicaSet of that Deployment may be sized."""

    action: Action | None = None  # to be repeated until it is answered
    must_read: bool = False
    moves_pods: bool = False
    failing_since: float | None = None


@dataclass(slots=True)
class Carryover:
    """Kept from one pass to the next. A new process needs none of it, since it starts from a live list."""

    unconfirmed: UnconfirmedWrite = field(default_factory=UnconfirmedWrite)
    admitted: tuple[str, str] | None = None  # a declared digest, and what its dry run gave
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
        self._start_generation(deployment)

    def _start_generation(self, deployment: Deployment) -> None:
        """The answers for one spec say nothing about the next."""
        self.deployment = deployment
        declared, admitted = self._carryover.admitted or (None, None)
        self.answers = Answers(admitted=admitted if declared == deployment.template.digest else None)
        self._done: list[Action] = []
        self._unexplained_conflicts = 0

    async def snapshot(self) -> Snapshot | None:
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
        if unconfirmed.must_read and not self.answers.halt:
            await self._settle(unconfirmed)
            return await self.snapshot()
        self.answers.sizes_unconfirmed = unconfirmed.moves_pods
        return self._state.snapshot(deployment, self.answers)

    async def perform(self, action: Action) -> bool:
        plan_holds = await self.write(action) is not WriteResult.CONFLICT
        return plan_holds and not self._carryover.unconfirmed.must_read and self._serves(self.deployment)

    async def read_live(self) -> frozenset[str]:
        return await retrying(
            lambda: reader.refresh_with_replica_sets(self._api, self._state, self.deployment)
        )

    async def read_pods(self) -> Sequence[Pod]:
        return await retrying(lambda: reader.list_pods(self._api, self.deployment))

    async def dry_run(self, write: Create) -> str | None:
        try:
            return ReplicaSet.decode(await retrying(lambda: send(self._api, write))).template.digest
        except AlreadyExists:
            if await self._note_taken_name(write):
                return None
            raise
        except (NotFound, Refused) as error:
            _check_namespace(error)
            raise

    async def write(self, action: Action) -> WriteResult:
        write, undone = action.write, self._carryover.undone
        if any(_is_same_change(action, earlier) for earlier in self._done):
            undone.append(action)
        if any(_is_same_change(action, earlier) for earlier in undone):
            words = "the change was accepted and then undone, by admission or by another writer"
            return self._refuse(action, words)
        try:
            reply = await self._send(action)
        except AlreadyExists as error:
            return WriteResult.CONFLICT if await self._note_taken_name(write) else self._refuse(action, error)
        except (Conflict, NotFound) as error:
            return (
                WriteResult.CONFLICT if await self._lost_a_race(write, error) else self._refuse(action, error)
            )
        except Refused as error:
            _check_namespace(error)
            return self._refuse(action, error)

        kind = self._state.kinds[write.resource]
        if isinstance(write, Delete):
            kind.cache.forget(write.seen, Source.WRITE)
        else:
            stored = kind.remember(reply, Source.WRITE)
            if action.reason is Reason.CREATE:
                self.answers.created[stored.metadata.uid] = stored.template.digest
        self._done.append(action)
        level = logging.DEBUG if action.reason in (Reason.STATUS, Reason.NOTE, Reason.MARK) else logging.INFO
        log.log(level, "%s", action.summary, extra={"deployment": self.deployment.key})
        for event in action.events:
            self._emit(self.deployment, event)
        return WriteResult.DONE

    def _refuse(self, action: Action, why: ApiError | str) -> WriteResult:
        self.answers.refusals[action.identity] = str(why)
        return WriteResult.REFUSED

    async def _settle(self, unconfirmed: UnconfirmedWrite) -> None:
        if unconfirmed.action:
            await self.write(unconfirmed.action)
        self.answers.adoptable = await self.read_live()
        self._carryover.unconfirmed = UnconfirmedWrite()

    async def _send(self, action: Action) -> bytes:
        unconfirmed, write = self._carryover.unconfirmed, action.write
        if write.resource != REPLICA_SETS:
            # Its guard covers all that it affects, so landing late or twice does no harm.
            return await retrying(lambda: send(self._api, write))

        def note_no_answer(error: Unanswered) -> None:
            log.warning(
                "no answer to %s: %s", action.summary, error, extra={"deployment": self.deployment.key}
            )
            if error.sent:
                unconfirmed.action, unconfirmed.must_read = action, True
                unconfirmed.moves_pods |= action.reason in _MOVES_PODS

        try:
            reply = await retrying(lambda: send(self._api, write), on_retry=note_no_answer)
        except Unanswered as error:
            note_no_answer(error)
            raise
        except (AlreadyExists, Conflict, NotFound, Refused):
            unconfirmed.action = None
            raise
        unconfirmed.action = None
        return reply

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
        address = write.resource, write.namespace, write.name
        return await retrying(lambda: reader.refresh(self._api, self._state, *address))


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
