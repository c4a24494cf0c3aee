"""A write that got no answer is settled without doing what is no longer wanted."""

from controller.model.writes import Create, Patch
from tests.simulation.objects import (
    FENCE,
    FIRST_SEEN,
    OUR_PREFIX,
    annotations,
    name,
    put,
    size,
    uid,
    version,
)
from tests.simulation.oracles.evidence import UNANSWERED, Violation
from tests.simulation.oracles.ownership import changes
from tests.simulation.oracles.policy import label


class Unanswered:
    """Follows the writes to ReplicaSets of one leader."""

    def __init__(self, world):
        self._world = world
        self.in_doubt = None  # the basis of the last write that got no answer, other than a fence
        self._freed = set()  # the names that it has deleted since a write to them last got no answer
        self.forget_the_specs()

    def forget_the_specs(self):
        self._wanted = None  # every spec since the last write went unanswered
        self._aborted = {}  # by uid, the version of each ReplicaSet that had an abort waiting then

    def went_unanswered(self, basis):
        world = self._world
        if not basis.is_fence:
            self.in_doubt = basis
        self._freed.discard(basis.write.name)
        self._wanted = [_wish(world.deployment)]
        replica_sets = world.server.replica_sets.values()
        self._aborted = {uid(rs): version(rs) for rs in replica_sets if _has_an_abort_waiting(rs)}

    def declared(self, deployment):
        if self._wanted is not None and _wish(deployment) != self._wanted[-1]:
            self._wanted.append(_wish(deployment))

    def check_stored(self, write):
        if write.new is None:
            self._freed.add(name(write.old))
        elif write.old is None and write.basis.late and name(write.new) in self._freed:
            raise Violation(
                UNANSWERED, f"a late create of {name(write.new)} lands, since its fence was deleted"
            )

    def check_sent(self, basis):
        write = basis.write
        if self._wanted is None or not _moves_pods(write):
            return
        if _wish(basis.deployment) not in self._wanted:
            raise Violation(UNANSWERED, f"a size of {write.name} is sent for a spec that was withdrawn")
        for rs in basis.replica_sets if isinstance(write, Patch) else ():
            if version(rs) < self._aborted.get(uid(rs), 0) and not _has_an_abort_waiting(rs):
                raise Violation(UNANSWERED, f"a size of {write.name} is sent as if {name(rs)} had no abort")


def _wish(deployment):
    if deployment is None:
        return None
    policy = {key: text for key, text in annotations(deployment).items() if key.startswith(OUR_PREFIX)}
    return uid(deployment), deployment["spec"], policy


def _has_an_abort_waiting(rs):
    return (label(rs, "order") or "").startswith("abort.")


def _moves_pods(write):
    if isinstance(write, Create):
        return size(write.body) > 0
    return isinstance(write, Patch) and ("spec", "replicas") in write.changes


def a_fence_does_nothing_else(write):
    fenced, sent = write.basis.fences, write.basis.write
    if fenced is None or fenced.write.name != sent.name:
        raise Violation(UNANSWERED, f"{sent.name} is fenced, though no write to it is in doubt")
    if write.old is None:
        if not isinstance(fenced.write, Create) or sent.body != put(
            fenced.write.body, ("spec", "replicas"), 0
        ):
            raise Violation(UNANSWERED, f"a fence creates {sent.name} with pods, or unlike the one in doubt")
    elif write.new is None:
        raise Violation(UNANSWERED, f"a fence deletes {sent.name}")
    else:
        for path in changes(write):
            if path not in (("metadata", "labels", FENCE), ("metadata", "labels", FIRST_SEEN)):
                raise Violation(UNANSWERED, f"a fence changes {'.'.join(path)} of {sent.name}")
