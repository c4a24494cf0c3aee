"""A Deployment's revisions, and what each one changed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from controller.kube.client import ApiClient
from controller.kube.errors import NotFound
from controller.model import config_record, names
from controller.model.config_objects import Content
from controller.model.replica_set import ReplicaSet
from controller.plan.identity import undo
from controller.plan.identity.context import RolloutContext
from controller.views.config import read_copies
from controller.views.config_changes import config_changes
from controller.views.lookup import LiveDeployment, Reference, resolve
from controller.views.moves import follow
from controller.views.outcomes import commands_of, outcome_of
from controller.views.results import (
    CommandSummary,
    ConfigChange,
    DeploymentResult,
    FieldChange,
    ReleaseOutcome,
    identity,
)
from controller.views.rollout import created, read_context
from controller.views.templates import declared_template, field_changes, images, plain


@dataclass(frozen=True)
class Revision:
    revision: int | None
    former_revisions: tuple[int, ...]
    replica_set: str
    current: bool
    stable: bool
    desired: int
    created: datetime | None
    images: tuple[str, ...]
    cause: str | None
    compared_with: int | None  # the previous revision that is kept
    changes: tuple[FieldChange, ...]  # to the declared template
    admission: tuple[FieldChange, ...]
    admission_is_complete: bool
    outcome: ReleaseOutcome | None  # of its last release
    commands: tuple[CommandSummary, ...]
    config_changes: tuple[ConfigChange, ...] = ()


@dataclass(frozen=True)
class History(DeploymentResult):
    revisions: tuple[Revision, ...]  # the oldest first


@dataclass(frozen=True)
class Comparison(DeploymentResult):
    from_: int | None
    to: int | None
    changes: tuple[FieldChange, ...]
    config_changes: tuple[ConfigChange, ...] = ()


async def read_history(api: ApiClient, reference: Reference) -> History:
    target, warnings = await follow(api, await resolve(api, reference))
    context = await read_context(api, target)
    revisions = _revisions(context, await _copied_data(api, context))
    return History(*identity(context.deployment), tuple(revisions), warnings=warnings)


async def compare(api: ApiClient, reference: Reference, first: int, second: int | None) -> Comparison:
    """Compare the templates as stored, with what admission added. `second` defaults to the latest."""
    target, warnings = await follow(api, await resolve(api, reference))
    context = await read_context(api, target)
    before = find_revision(target, context, first)
    after = find_revision(target, context, second) if second else _by_revision(context)[-1]
    changes = field_changes(plain(before.template), plain(after.template))
    config = _config_changes(context, before, after, await _copied_data(api, context))
    return Comparison(
        *identity(context.deployment), before.revision, after.revision, changes, config, warnings=warnings
    )


def find_revision(target: LiveDeployment, context: RolloutContext, revision: int) -> ReplicaSet:
    """0 is the previous revision. A number from before a rollback is found too."""
    replica_sets = _by_revision(context)
    if found := undo.choose_revision(context, replica_sets, revision, renumbered=True):
        return found
    if not revision:
        raise NotFound(f"{target} has no earlier revision to return to")
    kept = ", ".join(dict.fromkeys(str(rs.revision) for rs in replica_sets if rs.revision)) or "none"
    raise NotFound(f"{target} has no revision {revision}. The revisions that it keeps: {kept}.")


def _by_revision(context: RolloutContext) -> list[ReplicaSet]:
    return sorted([*context.owned, *context.deleting], key=lambda rs: (rs.revision or 0, rs.age_order))


async def _copied_data(api: ApiClient, context: RolloutContext) -> list[Content]:
    copies = await read_copies(api, context.deployment) if context.config else None
    return [each.content for each in copies or ()]


def _config_changes(
    context: RolloutContext, before: ReplicaSet, after: ReplicaSet, data: Sequence[Content]
) -> tuple[ConfigChange, ...]:
    old, new = (config_record.read(context.deployment, rs) for rs in (before, after))
    return config_changes(old, new, data)


def _revisions(context: RolloutContext, data: Sequence[Content] = ()) -> Iterator[Revision]:
    declared = {rs: declared_template(context.deployment, rs) for rs in _by_revision(context)}
    for previous, rs in zip([None, *declared], declared, strict=False):
        changes = field_changes(declared[previous].template, declared[rs].template) if previous else ()
        if previous and not (declared[previous].exact and declared[rs].exact):
            # Count only fields that also differ as stored. A value that admission rewrote in both would
            # look changed if only one of the originals is known.
            stored = {each.field for each in field_changes(plain(previous.template), plain(rs.template))}
            changes = tuple(change for change in changes if change.field in stored)
        release = context.stored.on_replica_sets.get(rs)
        yield Revision(
            revision=rs.revision,
            former_revisions=undo.former_revisions(rs),
            replica_set=rs.name,
            current=rs is context.current,
            stable=rs is context.stable,
            desired=rs.size,
            created=created(rs.metadata),
            images=images(rs),
            cause=rs.metadata.annotations.get(names.CHANGE_CAUSE),
            compared_with=previous.revision if previous else None,
            changes=changes,
            admission=field_changes(declared[rs].template, plain(rs.template)),
            admission_is_complete=declared[rs].exact,
            outcome=outcome_of(release),
            commands=commands_of(release),
            config_changes=_config_changes(context, previous, rs, data) if previous else (),
        )
