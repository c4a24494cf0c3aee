"""Where a release is stored, and in what form. See docs/internals/release-record.md.

It has two copies. The Deployment's rides in each status write, and has the progress. The ReplicaSet's
is written only at milestones, and outlives the release. Tools copy annotations from one object to
another, so each copy names its Deployment and template, and is void anywhere else.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Literal, NamedTuple, TypeVar

import msgspec
from msgspec.structs import replace

from controller.model import names, release_labels, release_message
from controller.model.deployment import Deployment
from controller.model.meta import annotations_fit
from controller.model.release import Command, Release, Request, Verb
from controller.model.replica_set import ReplicaSet
from controller.model.resources import Json
from controller.model.timestamp import Timestamp
from controller.model.writes import Patch

T = TypeVar("T")

_STATUS_FIELD = "rollout"
_LONGEST_RECORD = 32 * 1024  # above what we write with ten gates; it bounds the memory of the caches below


class Copies(NamedTuple):
    on_deployment: Release | None
    on_replica_sets: Mapping[ReplicaSet, Release]

    @property
    def begun(self) -> list[Release]:
        """Those of releases that have had a ReplicaSet."""
        reported = self.on_deployment
        return [*self.on_replica_sets.values(), *([reported] if reported and reported.begun else [])]


def read(deployment: Deployment, owned: Sequence[ReplicaSet], current: ReplicaSet | None) -> Copies:
    subject = _subject(deployment)
    copies = {}
    for rs in owned:
        # Admission may remove our labels. The current ReplicaSet stands for the declared template anyway.
        template = rs.made_for or (deployment.template.digest if rs is current else None)
        if release := _read_replica_set(rs, subject, template):
            copies[rs] = release
    if deployment.has_extended_status:
        on_deployment = _decode(msgspec.json.encode(deployment.status.get(_STATUS_FIELD)), subject)
    else:
        on_deployment = _decode(deployment.metadata.annotations.get(names.RELEASE), subject)

    # A format 1 controller leaves our copy as it was, so its message is the later of the two.
    if in_message := release_message.decode(deployment, owned, ours_too=on_deployment is None):
        # With no current ReplicaSet, no other can carry a later release of the declared template.
        later = [] if current else [copy.attempt + 1 for copy in copies.values()]
        on_deployment = replace(in_message, attempt=max([_attempt_after(on_deployment, in_message), *later]))
    if current and current in copies and not copies[current].attempt:
        attempt = _attempt_in_format_1(deployment, current, Copies(on_deployment, copies))
        copies[current] = replace(copies[current], attempt=attempt)
    return Copies(on_deployment, copies)


def _read_replica_set(rs: ReplicaSet, subject: str, template: str | None) -> Release | None:
    """The last release that used it. The attempt is 0 if format 1 stored it."""
    stored = _decode(rs.metadata.annotations.get(names.RELEASE), subject)
    # One with counts is the Deployment's. Another controller copied it here, and did not keep it current.
    if (
        stored is None
        or stored.best
        or (stored.template != template and stored.template != rs.template.digest)
    ):
        stored = Release(rs.made_for, attempt=0) if rs.made_for else None
    return release_labels.apply(stored, rs) if stored else None


def read_command(rs: ReplicaSet) -> Command | None:
    command = release_labels.decode_command(rs)
    note = command and _decode_as(_CommandNote, rs.metadata.annotations.get(names.COMMAND_NOTE))
    if command and note and note.verb is command.verb:
        return command._replace(by=note.by, reason=note.reason)
    return command


def read_request(deployment: Deployment) -> Request | None:
    request = _decode_as(Request, deployment.metadata.annotations.get(names.REQUEST))
    return request if request and request.uid == deployment.metadata.uid else None


stop_message = release_message.encode_stop


def write_deployment(patch: Patch, deployment: Deployment, release: Release, columns: Json) -> None:
    """Add it last to a status write. Through /status, an annotation does not raise the generation.

    `columns` are for `kubectl get`, and are never read back. Every definition with a record keeps them.
    """
    if is_dropped(deployment) and not patch.changes:
        return  # Under an older CRD, this write would be repeated in every pass.
    stored = _encode(release, _subject(deployment))
    if deployment.has_extended_status:
        patch.change(("status", _STATUS_FIELD), deployment.status.get(_STATUS_FIELD), stored | columns)
        return
    _annotate_if_it_fits(patch, names.RELEASE, stored)


def write_replica_set(
    patch: Patch, deployment: Deployment, release: Release, revision: int, command: Command | None = None
) -> None:
    """Add it last to a write, which then holds only while nobody has given another command."""
    patch.label(release_labels.encode(release, revision) | release_labels.encode_command(command, revision))
    # A missing annotation is not worth a write of its own: admission may be removing it.
    if patch.changes or names.RELEASE in patch.seen.annotations:
        patch.annotate(_annotation(deployment, release))
    if command is None:
        patch.annotate({names.COMMAND_NOTE: None})
    patch.rely_on_labels(*names.RELEASE_LABELS, names.ISSUED_REVISION)


def write_command(patch: Patch, rs: ReplicaSet, command: Command) -> None:
    patch.label(release_labels.encode_command(command, rs.claimed_revision))
    if patch.changes or command.reason:
        _annotate_if_it_fits(
            patch, names.COMMAND_NOTE, _CommandNote(command.verb, command.by, command.reason)
        )
    # The clock may start or stop meanwhile. Any other change would alter what the command means.
    patch.rely_on_labels(*names.RELEASE_LABELS - {names.HELD_SINCE}, names.ISSUED_REVISION, names.STABLE)


def write_request(patch: Patch, request: Request) -> None:
    """Add it to the write that changes the template, so that neither is stored without the other."""
    _annotate_if_it_fits(patch, names.REQUEST, request)


def for_create(
    deployment: Deployment, release: Release, revision: int
) -> tuple[dict[str, str], dict[str, str]]:
    """The labels and the annotations of a new ReplicaSet."""
    labels = {key: value for key, value in release_labels.encode(release, revision).items() if value}
    return labels, _annotation(deployment, release)


def is_dropped(deployment: Deployment) -> bool:
    """Whether the status lacks its copy. An older CRD drops it from every write."""
    return deployment.has_extended_status and _STATUS_FIELD not in deployment.status


def was_last_reported_by_format_1(deployment: Deployment) -> bool:
    """For the custom kind. Under an older CRD, a later controller's report looks the same."""
    return is_dropped(deployment) and deployment.status.get("observedGeneration", 0) > 0


def _attempt_after(known: Release | None, release: Release) -> int:
    """Number a release of format 1: as `known`, unless it is of another template or a later retry."""
    if known is None:
        return 1
    is_same = known.template == release.template and known.retries >= release.retries
    return known.attempt if is_same else known.attempt + 1


def _attempt_in_format_1(deployment: Deployment, current: ReplicaSet, copies: Copies) -> int:
    """Format 1 tells the latest release by its revision. Any earlier one keeps attempt 0."""
    on_deployment, release = copies.on_deployment, copies.on_replica_sets[current]
    if on_deployment and on_deployment.template == release.template:
        return _attempt_after(on_deployment, release)
    issued = [rs.issued_revision for rs in copies.on_replica_sets]
    if current.issued_revision < max(deployment.revision, *issued):
        return 0
    return 1 + max(each.attempt for each in (on_deployment, *copies.on_replica_sets.values()) if each)


class _Header(msgspec.Struct):
    """What is stored beside the fields of `Release`. A new field needs no new version."""

    version: Literal[2]
    deployment: str


class _CommandNote(msgspec.Struct, omit_defaults=True):
    verb: Verb
    by: str | None = None
    reason: str | None = None


def _annotate_if_it_fits(patch: Patch, key: str, value: object) -> None:
    annotation = {key: msgspec.json.encode(value).decode()}
    if annotations_fit(patch.seen.annotations | annotation):
        patch.annotate(annotation)


def _decode_as(type_: type[T], text: str | None) -> T | None:
    with suppress(msgspec.DecodeError, RecursionError):
        return msgspec.json.decode(text, type=type_) if text else None
    return None


def _subject(deployment: Deployment) -> str:
    # Not the uid, which a restore from a backup changes.
    return f"{deployment.metadata.namespace}/{deployment.name}"


def _annotation(deployment: Deployment, release: Release) -> dict[str, str]:
    return {names.RELEASE: _encode_for_replica_set(release, _subject(deployment))}


@lru_cache(maxsize=1024)  # Every plan compares this with what is stored.
def _encode_for_replica_set(release: Release, subject: str) -> str:
    # The step and its clock are in the labels.
    return msgspec.json.encode(_encode(release.at_step_of(None).without_counts(), subject)).decode()


def _encode(release: Release, subject: str) -> Json:
    # Through JSON, so that it compares equal to a stored copy, which has lists and no tuples.
    fields = msgspec.json.decode(msgspec.json.encode(release, enc_hook=str), type=Json)
    return {"version": 2, "deployment": subject, **fields}


def _decode(text: str | bytes | None, subject: str) -> Release | None:
    """None if it is absent, damaged, of a later version, or about another Deployment."""
    return _decode_cached(text, subject) if text and len(text) <= _LONGEST_RECORD else None


@lru_cache(maxsize=1024)  # Every plan reads every copy.
def _decode_cached(text: str | bytes, subject: str) -> Release | None:
    with suppress(msgspec.DecodeError, RecursionError):
        if _decode_header(text).deployment == subject:
            return _decode_release(text)
    return None


_decode_header = msgspec.json.Decoder(_Header).decode
_decode_release = msgspec.json.Decoder(Release, dec_hook=lambda _, text: Timestamp.parse(text)).decode
