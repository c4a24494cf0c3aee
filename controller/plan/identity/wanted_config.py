"""Which objects a Deployment tracks, and what a ReplicaSet that is made now would get of each."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from controller.model.config_objects import ConfigObjects
from controller.model.config_policy import CONFIG_MAP, Tracking, locate, reloader_annotations, tracked
from controller.model.config_template import Entries, Entry, stamp_of, used_objects, without_stamp
from controller.model.deployment import Deployment
from controller.model.replica_set import ReplicaSet
from controller.model.resources import CUSTOM
from controller.model.template import Template
from controller.plan.snapshot import Answers
from hashing import name_with_hash
from hashing.names import hash_of_canonical


class Wanted(NamedTuple):
    entries: Entries
    missing: tuple[str, ...]  # what a new pod would need, and is absent or cannot be copied


def tracked_objects(deployment: Deployment) -> dict[str, Tracking]:
    """Reloader's annotations count only on the custom kind. It sees apps/v1 itself."""
    declared = deployment.declared
    layers = (deployment.metadata.annotations, declared.annotations) if deployment.resource == CUSTOM else ()
    reloader, config = reloader_annotations(*layers), deployment.policy.config
    return tracked(config, reloader, used_objects(without_stamp(declared))) if config or reloader else {}


def declared_copies(declared: Template) -> Entries:
    """The copies that the Deployment itself names, as it does after `kubectl rollout undo`."""
    stamp = stamp_of(declared)
    return {
        name: each for name, each in stamp.items() if f"{CONFIG_MAP}/{each.copy}" in used_objects(declared)
    }


def copy_name(deployment: Deployment, name: str, digest: str) -> str:
    hash_ = hash_of_canonical(f"{deployment.name}/{name}/{digest}".encode(), deployment.collision_count)
    return name_with_hash(f"{deployment.name}-{locate(name)[1]}", hash_)


def find_wanted(
    deployment: Deployment,
    objects: Mapping[str, Tracking],
    latest_first: Sequence[ReplicaSet],
    answers: Answers,
    *,
    before: Entries,
    chosen: Entries,
) -> Wanted:
    """`before` is what the latest release has, and `chosen` what an undo has asked for since."""
    found, wanted, missing = answers.config or ConfigObjects(), {}, []

    def pinned(name: str, entry: Entry) -> Entry:
        """A copy keeps its name when the collision count grows, and when it has to be made again."""
        if existing := found.copy_of(name, entry.digest):
            return replace(entry, copy=existing.name)
        stamps = (stamp_of(rs.template).get(name) for rs in latest_first)
        names = (each.copy for each in stamps if each and each.copy and each.digest == entry.digest)
        free = (each for each in names if each not in answers.taken_names)
        return replace(entry, copy=next(free, copy_name(deployment, name, entry.digest)))

    for name, tracking in objects.items():
        source, choice = found.sources.get(name), chosen.get(name) or before.get(name)
        if source is None:  # A pod needs no digest to start, so only what is to be copied must be readable.
            missing += [name] * (name in found.refused and tracking is Tracking.PIN)
        elif not source.exists and used_objects(without_stamp(deployment.template)).get(name):
            missing.append(name)
        elif choice and choice.instead_of == source.digest and tracking is Tracking.PIN:
            wanted[name] = pinned(name, choice)
        elif tracking.applies_to(source.annotations) and not source.is_copy:
            entry = Entry(source.digest, keys=dict(source.keys))
            wanted[name] = pinned(name, entry) if tracking is Tracking.PIN else entry
    for name, entry in declared_copies(deployment.template).items():
        wanted[name] = _as_declared(name, entry, before.get(name), found)
    return Wanted(wanted, tuple(name for name in missing if name not in wanted))


def _as_declared(name: str, entry: Entry, before: Entry | None, found: ConfigObjects) -> Entry:
    """It stays the choice when the Deployment names the source again, until that has changed."""
    source, copy = found.sources.get(name), found.copy_of(name, entry.digest)
    known = before.instead_of if before and before.digest == entry.digest else None
    passed_over = source.digest if source and source.digest != entry.digest else None
    return Entry(entry.digest, entry.copy, known or passed_over, dict(copy.content.keys) if copy else None)
