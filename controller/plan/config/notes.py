"""Where the pods' configuration is not what the policy leads one to expect. These hold up no release."""

from collections.abc import Iterator
from typing import NamedTuple

from controller.model import conditions, config_record
from controller.model.config_objects import ConfigObjects
from controller.model.config_policy import Tracking, is_secret
from controller.model.replica_set import ReplicaSet
from controller.model.text import listed
from controller.plan.config.changes import unreadable
from controller.plan.identity.config import Configuration
from controller.plan.identity.context import RolloutContext
from controller.plan.identity.wanted_config import declared_copies, tracked_objects

_NOT_TRACKED = "a change of its configuration starts no release; start the controller with --track-config"


class Note(NamedTuple):
    reason: str
    message: str


def config_notes(context: RolloutContext) -> Iterator[Note]:
    """The most urgent comes first."""
    config, found = context.config, context.answers.config
    if context.snapshot.tracks_config is False and tracked_objects(context.deployment):
        yield Note(conditions.CONFIG_NOT_TRACKED, _NOT_TRACKED)
    if config and found:
        for name in sorted(found.refused.keys() & config.tracked.keys() - set(config.missing)):
            yield Note(conditions.CONFIG_UNREADABLE, unreadable(name, found.refused[name]))
        yield from _of_secrets(context, config, found)
        yield from _of_a_stop(context, config)
    if config and not config.is_awaited:
        yield from _of_pins(context, config)


def changed_since(context: RolloutContext, rs: ReplicaSet) -> list[str]:
    """The objects of which the effective template has other data than this ReplicaSet."""
    entries = context.config.entries if context.config else {}
    record = config_record.read(context.deployment, rs) if entries else {}
    return [name for name, entry in entries.items() if record.get(name, entry).digest != entry.digest]


def _of_secrets(context: RolloutContext, config: Configuration, found: ConfigObjects) -> Iterator[Note]:
    """Unless the release under way is about to replace those pods anyway."""
    has_steps = context.baseline and context.deployment.policy.splits and not context.release.fully_promoted
    if not (has_steps or context.stopped):
        return
    records = {rs: config_record.read(context.deployment, rs) for rs in context.active}
    for name in filter(is_secret, config.tracked):
        source = found.sources.get(name)
        if source is None or name in config.missing:
            continue
        behind = [
            rs for rs, record in records.items() if name in record and record[name].digest != source.digest
        ]
        if revisions := [str(each) for each in sorted(rs.revision or 0 for rs in behind)]:
            when = "after `rollwright undo`" if context.stopped else "when this release ends"
            yield Note(
                "SecretOutdated",
                f"{name} has changed, and the pods of {listed('revision', revisions)} that started before "
                f"that have the old value; they are replaced {when}",
            )


def _of_a_stop(context: RolloutContext, config: Configuration) -> Iterator[Note]:
    if not (context.stopped and context.baseline):
        return
    for name in changed_since(context, context.baseline):
        if name in config.tracked and not is_secret(name):
            way = ", or run `rollwright undo`" if config.tracked[name] is Tracking.PIN else ""
            yield Note(
                "ConfigStillStopped",
                f"{name} still has the data of the stopped release, and the next image would inherit it; "
                f"change it back{way}",
            )


def _of_pins(context: RolloutContext, config: Configuration) -> Iterator[Note]:
    declared = declared_copies(context.deployment.declared)
    for name, entry in config.entries.items():
        if name in declared:
            message = f"the template names a copy of {name}, so changes to that start no release"
            yield Note("CopyDeclared", f"{message}; apply your manifest again")
        elif entry.copy and name not in config.tracked:
            message = f"the pods use a copy of {name}, which is no longer tracked"
            yield Note("ConfigStillPinned", f"{message}; `rollwright restart` gives them the original")
        elif entry.instead_of:
            message = f"since an undo, the pods use earlier data than {name} has"
            yield Note("ConfigRolledBack", f"{message}; its next change starts a release")
    for rs in context.active:
        record = config_record.read(context.deployment, rs)
        pinned = [name for name, tracking in config.tracked.items() if tracking is Tracking.PIN]
        if unpinned := [name for name in pinned if name in record and not record[name].copy]:
            way = "; the next release, or `rollwright restart`, pins them" if not context.baseline else ""
            yield Note(
                "ConfigNotPinned",
                f"the pods of revision {rs.revision} are not pinned yet, and see any change to "
                f"{', '.join(unpinned)}{way}",
            )
