"""Configuration is part of the revision: which data a release may have, and what becomes of the copies.

The controller's digests serve only as names for data. What the sources held, and when, is the server's word.
"""

import json
from base64 import b64encode
from datetime import datetime
from typing import NamedTuple

import msgspec

from controller.model.config_objects import ABSENT, Content
from controller.model.resources import CONFIG_MAPS, REPLICA_SETS, SECRETS
from tests.simulation.clock import EPOCH
from tests.simulation.objects import (
    CONFIG,
    CONFIG_RECORD,
    COPY_FOR,
    COPY_OF,
    MADE_FOR,
    PASSWORD,
    RELEASE,
    REQUEST,
    US,
    annotations,
    condition,
    labels,
    name,
    references,
    size,
    stamp_of,
    template_of,
    uid,
    unstamped,
    without_config,
)
from tests.simulation.oracles.counters import revision
from tests.simulation.oracles.evidence import CONFIGURATION, PARTITION, Violation
from tests.simulation.oracles.policy import label, read_record, stable_mark

_SOURCES = {"configmap/app": CONFIG_MAPS, "configmap/extra": CONFIG_MAPS, "secret/db": SECRETS}
_NOT_BEGUN = frozenset({(("config", "not begun"), None)})  # No ReplicaSet matches this.


class Begun(NamedTuple):
    """The release that began last."""

    rs: dict
    template: frozenset  # the declared one, without configuration
    read_since: float


class Config:
    BACKED_UP = ("begun", "_choices", "_undo", "_taken_by_others", "_stopped")

    def __init__(self, world):
        self.begun = None
        self._world = world
        self._held = {source: [(0.0, ABSENT.digest)] for source in _SOURCES}  # each digest, and since when
        self._data = {ABSENT.digest: {}}  # of ConfigMaps, by digest
        self._choices = set()  # of every undo: the source, the digest that it chose, and the one passed over
        self._undo = {}  # the digests that the last one chose, until the user changes anything else
        self._taken_by_others = set()  # the names of copies
        self._stopped = []  # the data of each release that was stopped

    def digest_now(self, source):
        return self._held[source][-1][1]

    def has_copy(self, source, digest):
        return any(_content(each) == (source, self._data[digest]) for each in self._copies())

    def is_held_by_another(self, object_name):
        stored = self._world.server.objects[CONFIG_MAPS].get(object_name)
        return bool(stored) and not stored.get("immutable")

    def declared(self, deployment, begun):
        """A change of configuration counts as declared once its release has begun."""
        template = without_config(template_of(deployment))
        if not self._world.setup.configured:
            return template
        return template | (_config_of(begun.rs) if begun and begun.template == template else _NOT_BEGUN)

    def begins_a_release(self, change):
        old, new = change.old, change.new
        if not (self._world.setup.configured and change.resource == REPLICA_SETS and new):
            return False
        is_another = not self.begun or uid(self.begun.rs) != uid(new)
        return (
            old is None
            or labels(old).get(MADE_FOR) != labels(new).get(MADE_FOR)
            or (
                is_another
                and (read_record(new).attempt, revision(new)) > (read_record(old).attempt, revision(old))
            )
        )

    def readings(self, write):
        """What may count as declared for this write. Until a change has begun, that is not one thing."""
        template, begun = without_config(template_of(write.deployment)), write.basis.begun
        if write.begins:
            return [template | _config_of(write.new)]
        readings = [self.declared(write.deployment, begun)]
        if write.growth <= 0 and self._world.setup.configured and self._may_be_changing(write):
            readings += [template | each for each in (_NOT_BEGUN, *map(_config_of, write.owned))]
        return list(dict.fromkeys(readings))

    def _may_be_changing(self, write):
        begun = write.basis.begun
        rs = begun and next((each for each in write.owned if uid(each) == uid(begun.rs)), None)
        if not rs or begun.template != without_config(template_of(write.deployment)):
            return True
        return any(
            self._may_have(write.deployment, source, begun.read_since) != {digest}
            for source, digest in _data_of(rs).items()
        )

    def _held_since(self, source, since):
        held = self._held[source]
        return {digest for at, digest in held if at >= since} | {
            next((digest for at, digest in reversed(held) if at < since), held[0][1])
        }

    def _may_have(self, deployment, source, since):
        if named := _named_copies(deployment).get(source):
            return {named["digest"]}
        held = self._held_since(source, since)
        return held | {chosen for of, chosen, passed in self._choices if of == source and passed in held}

    def _copies(self):
        return [each for each in self._world.server.objects[CONFIG_MAPS].values() if COPY_FOR in labels(each)]

    def note_sources(self):
        for source, resource in _SOURCES.items():
            stored = self._world.server.objects[resource].get(source.partition("/")[2])
            decode = Content.of_secret if resource == SECRETS else Content.of_config_map
            digest = (decode(msgspec.json.encode(stored)) if stored else ABSENT).digest
            if digest != self.digest_now(source):
                self._held[source].append((self._world.loop.time(), digest))
                self._data[digest] = stored["data"] if stored else {}

    def notice(self, change):
        if change.actor == US and change.resource == CONFIG_MAPS:
            self._judge_copy(change)
        elif change.resource in CONFIG:
            self.note_sources()
            self._taken_by_others.add(name(change.new or change.old))
            self._undo = {}
        elif change.resource == REPLICA_SETS:
            if change.new and self.begun and uid(change.new) == uid(self.begun.rs):
                self.begun = self.begun._replace(rs=change.new)
            if change.new and (label(change.new, "aborted") or label(change.new, "order")):
                self._stopped.append(_config_maps_of(change.new))
            if not change.new and change.actor != US:
                self._undo = {}
        elif change.actor != US:
            self._notice_declaration(change)

    def _notice_declaration(self, change):
        request = annotations(change.new).get(REQUEST)
        if request and request != annotations(change.old).get(REQUEST):
            chosen = json.loads(request).get("config", {})
            self._undo = {source: each["digest"] for source, each in chosen.items()}
            self._choices |= {
                (source, each["digest"], each.get("insteadOf")) for source, each in chosen.items()
            }
        elif change.old and any(
            change.old["spec"].get(key) != change.new["spec"].get(key)
            for key in ("template", "rollout", "config")
        ):
            self._undo = {}

    def judge(self, write):
        """For a write to a ReplicaSet or to the Deployment, before the other oracles see it."""
        for source, named in _named_copies(write.deployment).items():
            self._choices |= {(source, named["digest"], each) for each in self._held_since(source, 0)}
        if write.new and (write.old is None or write.growth > 0):
            self._its_copies_exist(write.new)
        if write.begins and not (write.old is None and write.basis.late and self._is_outrun(write)):
            self._has_the_data_of_its_sources(write)
            self._restarts_no_pod_without_cause(write)
            self._skips_no_step(write)
            data, before = _config_maps_of(write.new), self.begun
            if read_record(write.new).aborted and not any(_agree(data, each) for each in self._stopped):
                raise Violation(PARTITION, f"{name(write.new)} begins stopped, though its data never was")
            self.begun = Begun(write.new, without_config(write.declared), write.basis.pass_began)
            is_the_same = bool(before) and _agree(data, _config_maps_of(before.rs))
            self._world.oracles.stops.began(write, has_the_same_data=is_the_same)

    def _is_outrun(self, write):
        """A create has no guard, so it may land after its fence was answered, or a later release began."""
        is_earlier = self.begun and read_record(write.new).attempt < read_record(self.begun.rs).attempt
        return write.overtaken or is_earlier

    def _its_copies_exist(self, rs):
        for source, entry in stamp_of(rs["spec"]["template"]).items():
            if (copy := entry.get("copy")) and copy not in self._taken_by_others:
                stored = self._world.server.objects[CONFIG_MAPS].get(copy)
                if not stored or _content(stored) != (source, self._data[entry["digest"]]):
                    raise Violation(CONFIGURATION, f"{name(rs)} asks for pods without its copy {copy}")

    def _has_the_data_of_its_sources(self, write):
        """As they were during this pass, since the watch may be behind."""
        rs, data = write.new, _data_of(write.new)
        stamp, since = stamp_of(rs["spec"]["template"]), write.basis.pass_began
        if write.old:  # The status may have told of this release before this write could be stored.
            started = datetime.fromisoformat(json.loads(annotations(rs)[RELEASE])["started"])
            since = min(since, started.timestamp() - EPOCH)
        for source in references(rs["spec"]["template"]):
            tracking = _tracking(write.policy, source)
            if source in _named_copies(write.deployment):
                tracking = "pin"
            if not write.old and (source in stamp, "copy" in stamp.get(source, ())) != (
                bool(tracking),
                tracking == "pin",
            ):
                raise Violation(CONFIGURATION, f"{name(rs)} does not have {source} as the policy says")
            is_new = not write.old or read_record(rs).attempt > read_record(write.old).attempt
            may_have = self._may_have(write.deployment, source, since)
            is_absent = ABSENT.digest in may_have and size(write.old)  # A return to pods that run needs none.
            if is_new and tracking and source in data and data[source] not in may_have and not is_absent:
                raise Violation(CONFIGURATION, f"a release begins on {name(rs)} with outdated {source}")

    def _restarts_no_pod_without_cause(self, write):
        """So opting in or out, another mode, a restart and a takeover start no release."""
        data, template = _data_of(write.new), without_config(write.declared)
        for rs in write.others if not size(write.old) and not write.blind else ():
            accepted = without_config(write.lineage[uid(rs)].accepted_for or frozenset())
            # Only a copy can give pods data that the source no longer has.
            pinned = references(rs["spec"]["template"])
            lacks_a_copy = any(
                {digest} != self._held_since(source, write.basis.pass_began) and pinned.get(source) == source
                for source, digest in data.items()
            )
            if size(rs) and accepted == template and _agree(data, _data_of(rs)) and not lacks_a_copy:
                raise Violation(1, f"a release begins on {name(write.new)}, though {name(rs)} has that data")

    def _skips_no_step(self, write):
        """Only data that was stable or promoted before may skip them, or data that an undo chose."""
        if not (read_record(write.new).promoted and write.stable and write.has_bounds):
            return
        data = _config_maps_of(write.new)
        request = json.loads(annotations(write.deployment).get(REQUEST, "null"))
        if request and _agree(data, {of: each["digest"] for of, each in request.get("config", {}).items()}):
            return
        essence = self._world.server.admission.essence
        for rs in filter(None, (write.old, *write.others)):
            had_worked = stable_mark(rs) or label(rs, "stable") or read_record(rs).promoted
            is_alike = unstamped(essence(template_of(rs))) == unstamped(essence(write.declared))
            if had_worked and is_alike and data.items() <= _config_maps_of(rs).items():
                return
        raise Violation(PARTITION, f"{name(write.new)} skips the steps with data that never took them")

    def _judge_copy(self, change):
        copy = change.new or change.old
        if COPY_FOR not in labels(change.old or copy):
            raise Violation(5, f"ConfigMap {name(copy)} is written to, though it is no copy")
        if change.old is None:
            self._taken_by_others.discard(name(copy))
            source, data = _content(copy)
            if data not in (self._data[digest] for _, digest in self._held[source]):
                raise Violation(CONFIGURATION, f"{name(copy)} has data that {source} never had")
            if not copy.get("immutable") or len(labels(copy)) + len(annotations(copy)) > 2:
                raise Violation(CONFIGURATION, f"{name(copy)} can be changed, or has its source's metadata")
        elif change.new is None and copy.get("immutable") and (user := self._user_of(copy)):
            raise Violation(CONFIGURATION, f"{name(copy)} is deleted, though {user} needs it")

    def _user_of(self, copy):
        world = self._world
        users = [(name(rs), rs["spec"]["template"]) for rs in world.server.replica_sets.values()]
        users += [(pod.name, pod.template) for pod in world.workloads.everything() if not pod.terminating]
        wanted = f"configmap/{name(copy)}"
        return next((user for user, template in users if wanted in references(template).values()), None)

    def note_a_silent_return(self):
        """Once the last release's ReplicaSet is deleted, the one before it goes on with no write."""
        stored, template = (
            self._world.server.replica_sets,
            without_config(template_of(self._world.deployment)),
        )
        if self.begun and self.begun.template != template and name(self.begun.rs) not in stored:
            rs = max(stored.values(), key=lambda each: read_record(each).attempt, default=None)
            if (
                rs
                and without_config(self._world.oracles.lineage[uid(rs)].accepted_for or frozenset())
                == template
            ):
                self.begun = self.begun._replace(rs=rs, template=template)

    def is_lacking(self, view):
        """Whether a source that pods cannot do without is absent, or a copy that is still wanted."""
        required = ("configmap/app", "secret/db")
        if any(_tracking(view.policy, each) and self.digest_now(each) == ABSENT.digest for each in required):
            return True
        if any(
            not self.has_copy(of, chosen)
            for of, chosen, passed in self._choices
            if passed == self.digest_now(of)
        ):
            return True
        stored = self._world.server.objects[CONFIG_MAPS]
        in_use = [rs for rs in view.owned if stable_mark(rs) or view.may_match(rs)]
        return any(
            not stored.get(entry["copy"], {}).get("immutable")
            for each in (view.deployment, *in_use)
            for entry in stamp_of(each["spec"]["template"]).values()
            if "copy" in entry
        )

    def at_rest(self, view):
        if not self._world.setup.configured or condition(view.deployment, "ReplicaFailure"):
            return  # Another oracle asks whether that condition is true.
        tracks = any(_tracking(view.policy, source) for source in references(view.spec["template"]))
        if not (tracks or any(map(_data_of, view.owned))):
            return  # Nothing leads to the copies any more. They go with the Deployment.
        # Pods that are not pinned have a copy too, for an undo.
        kept = [(of, self._data[digest]) for rs in view.owned for of, digest in _data_of(rs).items()]
        if view.paused:  # Its release begins with the resume.
            now = self._world.loop.time()
            kept += [
                (of, self._data[each]) for of in _SOURCES for each in self._may_have(view.deployment, of, now)
            ]
        named = {
            used
            for each in (view.deployment, *view.owned)
            for used in references(each["spec"]["template"]).values()
        }
        for copy in self._copies():
            if _content(copy) not in kept and f"configmap/{name(copy)}" not in named:
                raise Violation(CONFIGURATION, f"{name(copy)} is left over")
        if not view.paused:
            self._is_up_to_date(view)

    def _is_up_to_date(self, view):
        rs, warning = self.begun.rs, condition(view.deployment, "ConfigWarning").get("message", "")
        record = read_record(rs)
        waits = (
            record.aborted or condition(view.deployment, "Progressing")["reason"] != "NewReplicaSetAvailable"
        )
        for source in references(rs["spec"]["template"]):
            has, now = _data_of(rs).get(source), self.digest_now(source)
            if not _tracking(view.policy, source):
                continue
            if has != self._undo.get(source, has):
                raise Violation(CONFIGURATION, f"an undo never brings back the data of {source}")
            may_differ = (
                waits
                if _SOURCES[source] == SECRETS
                else has in self._may_have(view.deployment, source, self._world.loop.time())
            )
            is_told = source in warning or not (size(rs) or _SOURCES[source] == CONFIG_MAPS)
            if has != now and not (may_differ and is_told):
                raise Violation(CONFIGURATION, f"{name(rs)} never gets what {source} has, nor says why")


def no_secret_in(text):
    if PASSWORD in text or b64encode(PASSWORD) in text:
        raise Violation(CONFIGURATION, "the value of a Secret is written")


def _tracking(policy, source):
    config = policy.config or {}
    field = "secrets" if _SOURCES[source] == SECRETS else "configMaps"
    return None if source in config.get("ignore", ()) else config.get(field)


def _named_copies(deployment):
    template = deployment["spec"]["template"]
    used = references(template)
    return {of: entry for of, entry in stamp_of(template).items() if used.get(of, of) != of}


def _config_of(rs):
    return template_of(rs) - without_config(template_of(rs))


def _data_of(rs):
    """The digest of each source that its pods started with, as far as that was tracked."""
    noted = json.loads(annotations(rs).get(CONFIG_RECORD, "{}")).get("objects", {})
    return {source: entry["digest"] for source, entry in (noted | stamp_of(rs["spec"]["template"])).items()}


def _config_maps_of(rs):
    return {source: digest for source, digest in _data_of(rs).items() if _SOURCES[source] == CONFIG_MAPS}


def _agree(one, other):
    return all(one[source] == other[source] for source in one.keys() & other.keys())


def _content(copy):
    return annotations(copy).get(COPY_OF), copy.get("data", {})
