"""Which configuration the declared template is to run with. See docs/internals/configuration.md."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import msgspec

from controller.model import config_record, release_codec
from controller.model.actions import Event
from controller.model.builtin import last_scaled_by_builtin
from controller.model.config_objects import ConfigObjects
from controller.model.config_policy import (
    Tracking,
    is_secret,
)
from controller.model.config_template import (
    Effective,
    Entries,
    Entry,
    changed_keys,
    stamp_of,
    with_stamp,
    without_stamp,
)
from controller.model.deployment import Deployment
from controller.model.release import Release
from controller.model.replica_set import ReplicaSet
from controller.model.template import Template
from controller.model.text import listed
from controller.plan.identity import matching
from controller.plan.identity.wanted_config import declared_copies, find_wanted, tracked_objects
from controller.plan.snapshot import Snapshot

_MAX_NAMED = 10


@dataclass(frozen=True, slots=True)
class Change:
    """A new effective template, which must wait until it has settled, was read live, and has its copies."""

    template: Template
    entries: Entries
    objects: tuple[str, ...] = ()  # those that have changed, if nothing else has
    may_wait: bool = True  # False for a first rollout, an undo, and a return to pods that run

    @property
    def turn(self) -> str:
        """What it waits under. A copy may get another name meanwhile, and that is no further change."""
        digests = {name: Entry(entry.digest) for name, entry in self.entries.items()}
        return with_stamp(without_stamp(self.template), digests).digest


@dataclass(frozen=True, slots=True)
class Configuration:
    deployment: Deployment  # with the effective template
    tracked: Mapping[str, Tracking]
    before: Entries  # of the latest release
    missing: tuple[str, ...] = ()  # what a new pod would need, and is absent
    change: Change | None = None
    is_awaited: bool = False  # no ReplicaSet may count as current, since the configuration is yet to be known

    @property
    def entries(self) -> Entries:
        return self.deployment.effective.entries if self.deployment.effective else {}

    @property
    def events(self) -> list[Event]:
        """For the write that begins the release."""
        change = self.change
        if not (change and change.objects and change.template is self.deployment.template):
            return []
        keys = {name: changed_keys(self.before.get(name), self.entries.get(name)) for name in change.objects}
        causes = (
            name + (f" ({listed('key', each[:_MAX_NAMED])})" if each else "") for name, each in keys.items()
        )
        return [Event("ConfigChanged", f"Rolling out a change of {', '.join(causes)}")]


def resolve(deployment: Deployment, owned: Sequence[ReplicaSet], snapshot: Snapshot) -> Configuration | None:
    """None for a Deployment that has nothing to do with configuration."""
    objects = tracked_objects(deployment) if snapshot.tracks_config is not False else {}
    has_records = any(map(config_record.exists, owned))
    if not (objects or has_records or snapshot.answers.config or stamp_of(deployment.template)):
        return None
    return _Resolver(deployment, owned, snapshot, objects).resolve(has_records=has_records)


class _Resolver:
    def __init__(
        self,
        deployment: Deployment,
        owned: Sequence[ReplicaSet],
        snapshot: Snapshot,
        objects: dict[str, Tracking],
    ) -> None:
        self._deployment, self._owned, self._snapshot, self._tracked = deployment, owned, snapshot, objects
        self._base = without_stamp(deployment.template)
        self._found = snapshot.answers.config or ConfigObjects()
        self._copies = release_codec.read(deployment, owned, None)
        self._by_attempt = sorted(
            owned, key=lambda rs: (self._attempt(rs), rs.claimed_revision), reverse=True
        )
        self._before = self._record(self._by_attempt[0]) if owned else {}
        chosen = self._chosen_by_undo()
        self._is_undo = bool(chosen or declared_copies(deployment.template))
        self._wanted, self._missing = find_wanted(
            deployment, objects, self._by_attempt, snapshot.answers, before=self._before, chosen=chosen
        )

    def resolve(self, *, has_records: bool) -> Configuration:
        answers, latest = self._snapshot.answers, self._of_latest_release()
        is_unread = answers.config is None and self._snapshot.tracks_config is not False
        if latest and (is_unread or self._deployment.paused or not self._changed(latest)):
            return self._staying_with(latest)
        if is_unread:
            return self._configuration(self._wanted, is_awaited=has_records)

        # Pods that already run with this configuration stay, whether or not they are pinned.
        running = [rs for rs in self._by_attempt if rs.size]
        serving = next((rs for rs in running if self._is_declared(rs) and not self._differing(rs)), None)
        stamp = stamp_of(serving.template) if serving else self._wanted
        if running and not serving and all(rs.made_for is None for rs in running):
            # Another controller made them, and only a dry run of the declared template tells if they match.
            return self._configuration({}, self._merged({}))
        entries = self._merged(self._record(serving)) if serving else self._wanted
        change = Change(
            with_stamp(self._base, stamp),
            entries,
            objects=self._changed(latest) if latest else (),
            may_wait=bool(self._owned and not serving and not self._is_undo),
        )
        if self._may_begin(change, is_running=serving is not None):
            return self._configuration(stamp, entries, change)
        if latest and not self._was_emptied_by_recreate(latest):
            return replace(self._staying_with(latest), change=change)
        return self._configuration(stamp, entries, change, is_awaited=True)

    def _may_begin(self, change: Change, *, is_running: bool) -> bool:
        answers = self._snapshot.answers
        if not (self._tracked and self._snapshot.tracks_config):
            return True
        if is_running or self._deployment.paused:  # No ReplicaSet is made, so there is nothing to wait for.
            return answers.config_is_live
        has_settled = not change.may_wait or answers.turns.get(change.turn) == 0
        pinned = {name: entry for name, entry in change.entries.items() if entry.copy}
        has_copies = all(self._found.has_copy(name, entry) for name, entry in pinned.items())
        return has_settled and answers.config_is_live and has_copies and not self._missing

    def _chosen_by_undo(self) -> Entries:
        """The request counts until its release is recorded. That ReplicaSet then has the choice."""
        request = release_codec.read_request(self._deployment)
        if request is None or request.template != self._deployment.template.digest:
            return {}
        return request.config if all(self._attempt(rs) <= request.after_attempt for rs in self._owned) else {}

    def _of_latest_release(self) -> ReplicaSet | None:
        """Its ReplicaSet, if that release is of the declared template."""
        begun = self._copies.begun
        last = max((each.attempt for each in (*begun, self._copies.on_deployment) if each), default=0)
        # One that has not begun names no ReplicaSet, since its configuration may be a guess.
        templates = {each.template for each in begun if each.attempt == last}
        for rs in self._by_attempt:
            # The built-in controller records no release, but empties every ReplicaSet that has a stamp.
            if (
                rs.made_for in templates
                and self._is_declared(rs)
                and (rs.size or not last_scaled_by_builtin(rs))
            ):
                return rs
        return None

    def _was_emptied_by_recreate(self, rs: ReplicaSet) -> bool:
        """An earlier leader has then begun the change, and the old pods must not start again."""
        deployment, release = self._deployment, self._release(rs)
        return (
            deployment.recreates
            and rs.size < min(1, deployment.replicas)
            and not (release and release.stopped)
        )

    def _is_declared(self, rs: ReplicaSet) -> bool:
        """Whether it is of the declared template, with whatever configuration."""
        effective = with_stamp(self._base, stamp_of(rs.template))
        return matching.stands_for(replace(self._deployment, template=effective), rs)

    def _differing(self, rs: ReplicaSet) -> tuple[str, ...]:
        """An object that it has no entry for is new to us, and no reason to restart a pod."""
        record = self._record(rs)
        return tuple(
            name
            for name, wanted in self._wanted.items()
            if (name in record and record[name].digest != wanted.digest)
            or (wanted.instead_of and not (name in record and record[name].copy))
        )

    def _changed(self, latest: ReplicaSet) -> tuple[str, ...]:
        """A rotation skips no gate and lifts no stop, so during steps or a stop, a Secret alone waits."""
        differing, release = self._differing(latest), self._release(latest)
        is_stable = latest.stable_mark == max(rs.stable_mark for rs in self._owned)
        has_steps = self._deployment.policy.splits and not is_stable
        must_wait = release and (release.stopped or (has_steps and not release.fully_promoted))
        return () if must_wait and all(map(is_secret, differing)) else differing

    def _staying_with(self, rs: ReplicaSet) -> Configuration:
        return self._configuration(stamp_of(rs.template), self._merged(self._record(rs)))

    def _merged(self, record: Entries) -> Entries:
        """The record, with the objects that are new to it, and with an undo's choice brought up to date."""
        merged = dict(record)
        for name, wanted in self._wanted.items():
            known = record.get(name)
            if known is None or (known.digest == wanted.digest and (known.copy or not wanted.instead_of)):
                merged[name] = msgspec.structs.replace(wanted, copy=known.copy if known else None)
        # Data that an undo chose is not what unpinned pods have.
        return {name: each for name, each in merged.items() if each.copy or not each.instead_of}

    def _configuration(
        self,
        stamp: Entries,
        entries: Entries | None = None,
        change: Change | None = None,
        *,
        is_awaited: bool = False,
    ) -> Configuration:
        effective = Effective(self._deployment.template, self._base, stamp if entries is None else entries)
        deployment = replace(self._deployment, template=with_stamp(self._base, stamp), effective=effective)
        return Configuration(deployment, self._tracked, self._before, self._missing, change, is_awaited)

    def _record(self, rs: ReplicaSet) -> Entries:
        return config_record.read(self._deployment, rs)

    def _release(self, rs: ReplicaSet) -> Release | None:
        """Either copy alone keeps a release stopped."""
        own, reported = self._copies.on_replica_sets.get(rs), self._copies.on_deployment
        is_later = reported and reported.template == rs.made_for and reported.attempt >= self._attempt(rs)
        return reported if is_later and reported and reported.stopped else own

    def _attempt(self, rs: ReplicaSet) -> int:
        release = self._copies.on_replica_sets.get(rs)
        return release.attempt if release else 0
