"""No plan rests on what a restore undid, or on less than an earlier leader knew."""

from controller.model.resources import REPLICA_SETS
from tests.simulation.objects import controller_uid, name, uid, version
from tests.simulation.oracles.evidence import RESTORE, TAKEOVER, Violation


class Freshness:
    BACKED_UP = ("_acted_on", "inherited")

    def __init__(self, world):
        self._world = world
        # By uid, the last version of a ReplicaSet that was written, or of a Deployment that was planned for.
        self._acted_on = {}
        self.inherited = {}  # the same, when the present leader took over
        self.brought_back = set()  # uids of ReplicaSets

    def notice(self, write, change):
        known = {uid(write.deployment): version(write.deployment)}
        if change.resource == REPLICA_SETS and not write.overtaken:
            known[uid(change.new or change.old)] = change.version
        if not self._world.server.was_undone(write.deployment):
            self._acted_on |= {key: max(known[key], self._acted_on.get(key, 0)) for key in known}

    def took_over(self):
        self.inherited = dict(self._acted_on)

    def restored(self, before):
        self.brought_back = set(map(uid, self._world.server.replica_sets.values())) - set(map(uid, before))


def _planned_from(write):
    """Orphans are left out, since they are read live before they are adopted."""
    return [write.deployment, *(rs for rs in write.basis.replica_sets if controller_uid(rs))]


def _missed(write):
    seen = set(map(uid, write.basis.replica_sets))
    owned = (rs for rs in write.others if uid(rs) not in seen)
    return [] if write.blind or write.basis.late else owned


def nothing_rests_on_what_was_undone(write):
    for obj in filter(write.world.server.was_undone, _planned_from(write)):
        raise Violation(RESTORE, f"a write rests on version {version(obj)} of {name(obj)}, which was undone")
    for rs in _missed(write):
        if uid(rs) in write.world.oracles.freshness.brought_back:
            raise Violation(RESTORE, f"a write rests on the deletion of {name(rs)}, which was undone")


def a_leader_knows_what_the_last_one_did(write):
    inherited = write.world.oracles.freshness.inherited
    for obj in _planned_from(write):
        if version(obj) < inherited.get(uid(obj), 0):
            raise Violation(TAKEOVER, f"a write rests on an older {name(obj)} than the last leader's")
    for rs in _missed(write):
        if uid(rs) in inherited and not write.lineage[uid(rs)].tampered:
            raise Violation(TAKEOVER, f"a write is planned without {name(rs)}, which the last leader wrote")
