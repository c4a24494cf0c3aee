"""The part of a release that is kept in labels on its ReplicaSet, for `release_codec` alone.

Format 1 had nothing else on a ReplicaSet. Its controller and commands may run beside ours, so these
labels are still written and obeyed. They name a revision, and move with it when it is renumbered.
"""

import re

from msgspec.structs import replace

from controller.model import names
from controller.model.release import (
    ABORTED_ON_REQUEST,
    PAST_THE_DEADLINE,
    Command,
    Outcome,
    Release,
    Result,
    Verb,
)
from controller.model.replica_set import ReplicaSet
from controller.model.timestamp import Timestamp

_ON_REQUEST, _AT_DEADLINE = "on-request", "at-deadline"
_COMMAND = re.compile(rf"({'|'.join(Verb)})\.([0-9]{{1,19}})\.([0-9]{{1,9}})")
_YEAR_5000 = 10**14  # in milliseconds


def apply(release: Release, rs: ReplicaSet) -> Release:
    """`release`, with what the labels add to it."""
    labels = rs.metadata.labels
    if names.ROLLOUT_OF not in labels or not _names_its_revision(rs, rs.counter(names.ROLLOUT_OF)):
        return release.at_step_of(None)
    if (retries := rs.counter(names.RETRIES)) > release.retries:  # A format 1 controller has retried it.
        release = Release(release.template, release.attempt + 1 if release.attempt else 0, retries=retries)
    outcome = release.outcome
    if names.ABORTED in labels and not release.stopped:
        outcome = stop(on_request=labels[names.ABORTED] == _ON_REQUEST)
    milliseconds = rs.counter(names.HELD_SINCE)
    return replace(
        release,
        steps_done=rs.counter(names.STEPS_DONE),
        held_since=Timestamp(milliseconds / 1000) if 0 < milliseconds < _YEAR_5000 else None,
        fully_promoted=names.FULLY_PROMOTED in labels,
        outcome=outcome,
    )


def stop(*, on_request: bool) -> Outcome:
    """Format 1 knew two ways to stop, and kept no time."""
    if on_request:
        return Outcome(Result.ABORTED, cause=ABORTED_ON_REQUEST)
    return Outcome(Result.FAILED, by=names.MANAGER, cause=PAST_THE_DEADLINE)


def encode(release: Release, revision: int) -> dict[str, str | None]:
    held_since, how = release.held_since, _ON_REQUEST if release.result is Result.ABORTED else _AT_DEADLINE
    labels = {
        names.STEPS_DONE: str(release.steps_done) if release.steps_done else None,
        names.HELD_SINCE: None if held_since is None else str(max(1, round(held_since * 1000))),
        names.FULLY_PROMOTED: "true" if release.fully_promoted else None,
        names.ABORTED: how if release.stopped else None,
        names.RETRIES: str(release.retries) if release.retries else None,
    }
    return {names.ROLLOUT_OF: str(revision) if any(labels.values()) else None, **labels}


def decode_command(rs: ReplicaSet) -> Command | None:
    match = _COMMAND.fullmatch(rs.metadata.labels.get(names.COMMAND, ""))
    return (
        Command(Verb(match[1]), int(match[3])) if match and _names_its_revision(rs, int(match[2])) else None
    )


def encode_command(command: Command | None, revision: int) -> dict[str, str | None]:
    return {names.COMMAND: f"{command.verb}.{revision}.{command.steps_done}" if command else None}


def _names_its_revision(rs: ReplicaSet, revision: int) -> bool:
    # Our own copy of the number counts too, since anyone can change the annotation.
    return bool(revision) and revision in (rs.claimed_revision, rs.issued_revision)
