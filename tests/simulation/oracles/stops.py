"""Invariant 8: a stopped release stays stopped, until `retry` or another template."""

from controller.model.resources import REPLICA_SETS
from tests.simulation.objects import (
    RELEASE,
    US,
    annotations,
    at,
    condition,
    controller_uid,
    deleting,
    name,
    selected,
    size,
    template_of,
    uid,
    version,
)
from tests.simulation.oracles.evidence import Violation
from tests.simulation.oracles.policy import label, stable_mark


class Stops:
    """Follows the server's history, and knows whether the declared template has to stay stopped."""

    def __init__(self, world):
        self.stopped = False
        self.ever_stopped = set()  # templates
        self.template_changed_in = 0  # a resource version
        self._world = world
        self._declared = None
        self._digest = ""  # of the template that was stopped last
        self._reported = False  # a status has shown the stop, so the Deployment owes a copy

    def notice(self, change, basis):
        of_deployment = change.resource != REPLICA_SETS
        if of_deployment and change.new and template_of(change.new) != self._declared:
            self._declared, self.template_changed_in = template_of(change.new), change.version
            self.stopped = False
        elif change.actor != US:
            if of_deployment and (not change.new or _record(change.new) != _record(change.old)):
                self._reported = False
            # Nothing can be asked once others have destroyed both copies.
            self.stopped = self.stopped and self._has_a_copy()
        elif of_deployment:
            self._reported = self.stopped and not basis.late and _reads_as_failed(change.new)
        elif change.old and change.new:
            if (label(change.old, "order") or "").startswith("retry.") and not label(change.new, "order"):
                self.stopped = self.stopped and bool(label(change.new, "aborted"))
            elif label(change.new, "aborted") and not label(change.old, "aborted"):
                self._reported = self._reported and self.stopped
                self.ever_stopped.add(template_of(basis.deployment))
                self._digest = label(change.new, "template") or ""
                self.stopped = version(basis.deployment) >= self.template_changed_in and self._has_a_copy()

    def _has_a_copy(self):
        world = self._world
        record = str(_record(world.deployment))
        if self._reported or (self._digest in record and ("aborted" in record or "failed" in record)):
            return True
        return any(
            label(rs, "aborted") and selected(rs) and not deleting(rs) and controller_uid(rs) != "foreign"
            for rs in world.server.replica_sets.values()
            if world.oracles.lineage[uid(rs)].accepted_for == self._declared
        )


def _record(deployment):
    return deployment and (at(deployment, "status", "rollout") or annotations(deployment).get(RELEASE))


def _reads_as_failed(deployment):
    return condition(deployment, "Progressing").get("reason") == "ProgressDeadlineExceeded"


def _is_of_the_stopped_release(view, rs):
    # Under admission, the stable ReplicaSet can come to stand for the declared template too.
    is_stable = any(stable_mark(each) and view.may_match(each) for each in view.owned)
    return view.world.oracles.stops.stopped and view.surely_matches(rs) and not is_stable


def a_stopped_release_gains_no_pod(write):
    if write.growth > 0 and not write.overtaken and _is_of_the_stopped_release(write, write.new):
        raise Violation(8, f"{name(write.new)} grows to {size(write.new)}, though its release was stopped")


def a_stopped_release_reads_as_failed(view):
    is_stopped = any(_is_of_the_stopped_release(view, rs) for rs in view.owned)
    if is_stopped and not _reads_as_failed(view.deployment):
        raise Violation(8, "the release was stopped, but Progressing does not say so")
