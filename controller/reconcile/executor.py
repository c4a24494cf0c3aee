"""Carrying out a plan: each write and question, and what each kind of answer means."""

import logging
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Protocol, TypeVar

from controller.kube.client import ApiClient
from controller.kube.errors import AlreadyExists, ApiError, Conflict, NotFound, Refused, Unanswered
from controller.kube.writes import send
from controller.model.actions import Action, DryRun, Event, Question, ReadLive, ReadPods, Reason
from controller.model.deployment import Deployment
from controller.model.replica_set import ReplicaSet
from controller.model.resources import REPLICA_SETS
from controller.model.writes import Create, Delete, Patch, Path, Write
from controller.plan.snapshot import Answers
from controller.reconcile.reader import Reader
from controller.reconcile.state import ClusterState
from controller.runtime.cache import Source

log = logging.getLogger(__name__)

T = TypeVar("T")

# A conflict with nobody's change behind it, such as one inside quota admission, may pass.
_TRIES_WITHOUT_CAUSE = 4
_MOVES_PODS = (Reason.ADOPT, Reason.CREATE, Reason.GROW, Reason.SHRINK)


class Retry(Protocol):
    def __call__(
        self, call: Callable[[], Awaitable[T]], *, on_retry: Callable[[Unanswered], object] | None = None
    ) -> Awaitable[T]: ...


class NamespaceGoing(Exception):
    """The Deployment is about to be deleted with its namespace, so nothing is worth reporting."""


@dataclass(slots=True)
class UnconfirmedWrite:
    """An unknown outcome. Until it is settled, no ReplicaSet of that Deployment may be sized."""

    action: Action | None = None  # to be repeated until it is answered
    must_read: bool = False
    moves_pods: bool = False


@dataclass(slots=True)
class Attempt:
    """One pass over one generation of a Deployment."""

    deployment: Deployment
    doubt: UnconfirmedWrite
    answers: Answers = field(default_factory=Answers)
    done: list[Action] = field(default_factory=list)
    undone: list[Action] = field(default_factory=list)  # accepted, and yet wanted again
    conflicts_without_cause: int = 0


class Executor:
    def __init__(
        self, api: ApiClient, state: ClusterState, retry: Retry, emit: Callable[[Deployment, Event], None]
    ) -> None:
        self._api = api
        self._state = state
        self._reader = Reader(api, state)
        self._retry = retry
        self.emit = emit

    async def settle_doubt(self, attempt: Attempt) -> None:
        if attempt.doubt.action:
            await self.perform(attempt, attempt.doubt.action)
        if attempt.doubt.must_read:
            await self.answer(attempt, ReadLive())
            attempt.doubt.must_read = attempt.doubt.moves_pods = False

    async def perform(self, attempt: Attempt, action: Action) -> bool:
        """Send one write. False means that the plan rested on something untrue, and must be made again."""
        write = action.write
        if any(_is_same_change(action, earlier) for earlier in attempt.done):
            attempt.undone.append(action)
        if any(_is_same_change(action, earlier) for earlier in attempt.undone):
            attempt.answers.refusals[action.identity] = (
                "the change was accepted and then undone, by admission or by another writer"
            )
            return True
        try:
            reply = await self._send(attempt, action)
        except AlreadyExists as error:
            if not await self._look_at_taken_name(attempt, write):
                attempt.answers.refusals[action.identity] = str(error)
            return False
        except (Conflict, NotFound) as error:
            await self._lose_race(attempt, action, error)
            return False
        except Refused as error:
            if _namespace_is_going(error):
                raise NamespaceGoing from None
            attempt.answers.refusals[action.identity] = str(error)
            return True
        self._take_reply(write, reply)
        if action.reason is Reason.CREATE:
            created = ReplicaSet.decode(reply)
            attempt.answers.created[created.metadata.uid] = created.template.digest
        attempt.done.append(action)
        level = logging.DEBUG if action.reason in (Reason.STATUS, Reason.NOTE, Reason.MARK) else logging.INFO
        log.log(level, "%s", action.summary, extra={"deployment": attempt.deployment.key})
        for event in action.events:
            self.emit(attempt.deployment, event)
        return True

    async def answer(self, attempt: Attempt, question: Question) -> None:
        deployment, answers = attempt.deployment, attempt.answers
        match question:
            case ReadLive():
                answers.adoptable = await self._retry(
                    lambda: self._reader.deployment_and_replica_sets(deployment)
                )
            case ReadPods():
                answers.pods = await self._retry(lambda: self._reader.pods(deployment))
            case DryRun(write):
                await self._dry_run(attempt, write)

    async def _dry_run(self, attempt: Attempt, write: Create) -> None:
        answers = attempt.answers
        try:
            reply = await self._retry(lambda: send(self._api, write))
        except AlreadyExists as error:
            if not await self._look_at_taken_name(attempt, write):
                answers.dry_run_refusal = str(error)
        except (Refused, NotFound) as error:
            if _namespace_is_going(error):
                raise NamespaceGoing from None
            answers.dry_run_refusal = str(error)
        else:
            answers.admitted = ReplicaSet.decode(reply).template.digest

    async def _look_at_taken_name(self, attempt: Attempt, write: Write) -> bool:
        """False if the name is free time after time, as when admission puts another in its place."""
        if await self._reread(write):
            # Ours after all, one to adopt, or a collision: the planner tells, from the live object.
            attempt.answers.taken_names.add(write.name)
            return True
        attempt.conflicts_without_cause += 1
        return attempt.conflicts_without_cause < _TRIES_WITHOUT_CAUSE

    async def _send(self, attempt: Attempt, action: Action) -> bytes:
        doubt, write = attempt.doubt, action.write
        if write.resource != REPLICA_SETS:
            # Its guard covers all that it affects, so landing late or twice does no harm.
            return await self._retry(lambda: send(self._api, write))

        def note_doubt(error: Unanswered) -> None:
            log.warning(
                "no answer to %s: %s", action.summary, error, extra={"deployment": attempt.deployment.key}
            )
            if error.sent:
                doubt.action, doubt.must_read = action, True
                doubt.moves_pods |= action.reason in _MOVES_PODS

        try:
            reply = await self._retry(lambda: send(self._api, write), on_retry=note_doubt)
        except Unanswered as error:
            note_doubt(error)
            raise
        except (AlreadyExists, Conflict, NotFound, Refused):
            doubt.action = None
            raise
        doubt.action = None
        return reply

    async def _lose_race(self, attempt: Attempt, action: Action, error: ApiError) -> None:
        write = action.write
        if isinstance(write, Create):
            if _namespace_is_going(error):
                raise NamespaceGoing from None
        elif await self._reread(write) != write.seen.resource_version:
            return
        attempt.conflicts_without_cause += 1
        if attempt.conflicts_without_cause >= _TRIES_WITHOUT_CAUSE:
            attempt.answers.refusals[action.identity] = str(error)

    async def _reread(self, write: Write) -> str | None:
        return await self._retry(lambda: self._reader.one(write.resource, write.namespace, write.name))

    def _take_reply(self, write: Write, reply: bytes) -> None:
        if isinstance(write, Delete):
            self._state.replica_sets.forget(write.seen, Source.WRITE)
        elif write.resource == REPLICA_SETS:
            self._state.replica_sets.remember(ReplicaSet.decode(reply), Source.WRITE)
        else:
            self._state.deployments[write.resource].remember(
                Deployment.decode(write.resource, reply), Source.WRITE
            )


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
    """Not the new ones, which may derive from what admission changes on every write."""
    return {path: patch.relies_on.get(path) for path in patch.changes}


def _namespace_is_going(error: ApiError) -> bool:
    causes = error.details.get("causes") or ()
    return error.details.get("kind") == "namespaces" or any(
        cause.get("reason") == "NamespaceTerminating" for cause in causes
    )
