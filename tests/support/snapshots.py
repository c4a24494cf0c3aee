"""Snapshots for the planner, built from sizes and counts alone."""

from dataclasses import dataclass, replace

import msgspec

from controller.model import names
from controller.model.actions import Report
from controller.model.deployment import Deployment
from controller.model.replica_set import ReplicaSet
from controller.model.resources import NATIVE
from controller.model.writes import Create
from controller.plan.planner import plan
from controller.plan.snapshot import Answers, Snapshot
from hashing import HASH_LABEL, template_digest
from tests.support import manifests

RECREATE = {"type": "Recreate"}
_MOST_PLANS = 20


@dataclass(frozen=True)
class Set:
    """A ReplicaSet, named after its image."""

    size: int
    available: int
    # The Deployment's replica count and ceiling when it was last sized. None: as they are now.
    sized_for: tuple[int, int] | None = None
    reported: int | None = None  # the available pods in its status, if that is behind
    observed: bool = True


def deployment(replicas, surge="25%", unavailable="25%", **spec):
    """It declares the image `new`."""
    spec.setdefault("strategy", manifests.rolling(surge, unavailable))
    body = manifests.deployment(image="new", replicas=replicas, **spec)
    body["metadata"] |= {"namespace": "test", "uid": "owner", "generation": 1}
    return Deployment.decode(NATIVE, msgspec.json.encode(body))


def snapshot(owner, sets):
    """`sets` are by image, oldest first."""
    replica_sets = [_replica_set(owner, number, *item) for number, item in enumerate(sets.items(), 1)]
    answers = Answers(adoptable=frozenset(), admitted=owner.template.digest, pods=[])
    return Snapshot(owner, replica_sets, {rs.name: rs for rs in replica_sets}, answers)


def resizes(owner, sets):
    """One pass, during which no status changes. Yields the sets before and after each change of size."""
    passed_over = {}
    for _ in range(_MOST_PLANS):
        seen = snapshot(owner, sets)
        seen.answers.refusals |= passed_over
        planned = plan(seen, 0.0)
        if isinstance(planned, Report):
            return
        for action in planned:
            if isinstance(action.write, Create):
                image, size = "new", action.write.body["spec"]["replicas"]
            else:
                image, size = (
                    action.write.name,
                    getattr(action.write, "changes", {}).get(("spec", "replicas")),
                )
            if size is None:
                passed_over[action.identity] = "bookkeeping"
                continue
            before, old = sets, sets.get(image, Set(0, 0))
            reported = old.available if old.reported is None else old.reported
            new = replace(old, size=size, available=min(size, old.available), reported=reported)
            sets = sets | {image: replace(new, sized_for=None, observed=False)}
            yield before, sets
    raise AssertionError(f"the pass does not end: {sets}")


def after_one_pass(owner, sets):
    steps = list(resizes(owner, sets))
    return steps[-1][1] if steps else sets


def _replica_set(owner, number, image, state):
    body = manifests.replica_set(image, image, state.size, namespace="test", uid=image, generation=2)
    spec, digest = body["spec"], template_digest(body["spec"]["template"])
    for labels in (
        body["metadata"]["labels"],
        spec["selector"]["matchLabels"],
        spec["template"]["metadata"]["labels"],
    ):
        labels[HASH_LABEL] = image
    body["metadata"]["labels"] |= {
        names.RECORD: digest,
        names.FIRST_SEEN: digest,
        names.ISSUED_REVISION: str(number),
    }
    replicas, ceiling = state.sized_for or (owner.replicas, owner.replicas + owner.max_surge)
    annotations = {names.REVISION: number, names.DESIRED_REPLICAS: replicas, names.MAX_REPLICAS: ceiling}
    body["metadata"] |= {
        "creationTimestamp": f"2026-01-01T00:00:{number:02}Z",
        "annotations": {key: str(value) for key, value in annotations.items()},
        "ownerReferences": [owner.owner_reference],
    }
    available = state.available if state.reported is None else state.reported
    body["status"] = {
        "observedGeneration": 2 if state.observed else 1,
        "replicas": max(state.size, available),
        "readyReplicas": available,
        "availableReplicas": available,
    }
    return ReplicaSet.decode(msgspec.json.encode(body))
