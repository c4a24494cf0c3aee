"""Invariant 8: a stopped release stays stopped, until `retry` or another template.

A restart stamp does not make another template.
"""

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
    unstamped,
    version,
)
from tests.simulation.oracles.evidence import View, Violation
from tests.simulation.oracles.policy import label, stable_mark


class Stops:
    """Follows the server's history, and knows whether the declared template has to stay stopped."""

    BACKED_UP = ("stopped", "ever_stopped", "template_changed_in", "_declared", "_digest", "_reported")

    def __init__(self, world):
        self.stopped = False
        self.ever_stopped = set()  # templates, without their restart stamps
        self.template_changed_in = 0  # a resource version
        self._world = world
        self._declared = None
        self._digest = ""  # of the template that was stopped last
        self._reported = False  # a status has shown the stop, so the Deployment owes a copy

    def notice(self, change, basis):
        of_deployment = change.resource != REPLICA_SETS
        if (
            of_deployment
            and change.actor != US
            and (not change.new or _record(change.new) != _record(change.old))
        ):
            self._reported = False
        if change.new and not of_deployment and (label(change.new, "order") or "").startswith("abort."):
            self.ever_stopped.add(unstamped(self._declared))
        if of_deployment and change.new and template_of(change.new) != self._declared:
            is_a_restart = unstamped(template_of(change.new)) == unstamped(self._declared)
            self._declared, self.template_changed_in = template_of(change.new), change.version
            view = View(self._world, self._world.oracles.lineage, change.new)
            self.stopped = self.stopped and is_a_restart and self._has_a_copy() and not _is_stable(view)
        elif change.actor != US:
            # Nothing can be asked once others have destroyed both copies.
            self.stopped = self.stopped and self._has_a_copy()
        elif of_deployment:
            self._reported = self.stopped and not basis.late and _reads_as_failed(change.new)
        elif change.old and change.new:
            # Under admission, the ReplicaSet of a stopped release can come to stand for another template.
            if label(change.new, "aborted") and label(change.old, "template") != label(
                change.new, "template"
            ):
                self.ever_stopped.add(unstamped(template_of(basis.deployment)))
            if (label(change.old, "order") or "").startswith("retry.") and not label(change.new, "order"):
                self.stopped = self.stopped and bool(label(change.new, "aborted"))
            elif label(change.new, "aborted") and not label(change.old, "aborted"):
                self._reported = self._reported and self.stopped
                self.ever_stopped.add(unstamped(template_of(basis.deployment)))
                self._digest = label(change.new, "template") or ""
                self.stopped = version(basis.deployment) >= self.template_changed_in and self._has_a_copy()

    def began(self, view, *, has_the_same_data):
        """Other data in a ConfigMap is another template, once its release has begun."""
        self.stopped = self.stopped and has_the_same_data and not _is_stable(view)

    def _has_a_copy(self):
        world = self._world
        record = str(_record(world.deployment))
        if self._reported or (self._digest in record and ("aborted" in record or "failed" in record)):
            return True
        return any(
            label(rs, "aborted") and selected(rs) and not deleting(rs) and controller_uid(rs) != "foreign"
            for rs in world.server.replica_sets.values()
            if unstamped(world.oracles.lineage[uid(rs)].accepted_for) == unstamped(self._declared)
        )


def _record(deployment):
    return deployment and (at(deployment, "status", "rollout") or annotations(deployment).get(RELEASE))


def _reads_as_failed(deployment):
    return condition(deployment, "Progressing").get("reason") == "ProgressDeadlineExceeded"


def _is_stable(view):
    """Under admission too, the stable ReplicaSet can come to stand for the declared template."""
    return any(stable_mark(each) and view.may_match(each) for each in view.owned)


def _is_of_the_stopped_release(view, rs):
    return view.world.oracles.stops.stopped and view.surely_matches(rs) and not _is_stable(view)


def a_stopped_release_gains_no_pod(write):
    if write.growth > 0 and not write.overtaken and _is_of_the_stopped_release(write, write.new):
        raise Violation(8, f"{name(write.new)} grows to {size(write.new)}, though its release was stopped")


def a_stopped_release_reads_as_failed(view):
    is_stopped = any(_is_of_the_stopped_release(view, rs) for rs in view.owned)
    if is_stopped and not _reads_as_failed(view.deployment):
        raise Violation(8, "the release was stopped, but Progressing does not say so")
