"""Corners of a canary that take too long, or too rare a moment, to reach on a cluster."""

import msgspec
import pytest

from controller.model import names
from controller.model.actions import Obstacle, Phase, Reason, Severity
from controller.model.meta import format_time
from controller.model.release import AT_DEADLINE, RolloutRecord
from controller.model.template import Template
from controller.plan.context import RolloutContext
from controller.plan.identity import creation
from controller.plan.identity import labels as records
from controller.plan.policy import progress
from controller.plan.policy import steps as canary
from controller.plan.strategy import scale_only
from tests.support import manifests, snapshots
from tests.support.snapshots import Set

BEGUN = 1_000_000
LATE = BEGUN + 700  # The deadline is 600 s.
AUTO_ROLLBACK = {names.AUTO_ROLLBACK: "true"}


def context_of(annotations, status=None, replicas=10, **sets):
    """Pods move one at a time. The ReplicaSet `old` is stable."""
    owner = snapshots.deployment(replicas, 1, 0, annotations=annotations)
    owner.status = status or {}
    seen = snapshots.snapshot(owner, sets)
    seen.by_name["old"].metadata.labels[names.STABLE] = "1"
    return RolloutContext.of(seen)


def status_saying(message, **counts):
    said = {"type": "Progressing", "status": "True", "reason": "ReplicaSetUpdated", "message": message}
    return {"observedGeneration": 1, "conditions": [said | {"lastUpdateTime": format_time(BEGUN)}], **counts}


@pytest.mark.parametrize(("left", "rolls_back"), [(5, False), (6, True)])
def test_replacing_the_pods_of_an_earlier_canary_is_progress(left, rolls_back):
    policy = AUTO_ROLLBACK | {names.PARTITION: "9"}
    before = context_of(policy, old=Set(4, 3), earlier=Set(6, 6), new=Set(1, 1))
    status = status_saying(progress.assess(before, None, BEGUN).message)
    after = context_of(policy, status, old=Set(10 - left, 9 - left), earlier=Set(left, left), new=Set(1, 1))
    assert canary.is_due_for_rollback(after, LATE) is rolls_back


@pytest.mark.parametrize(("available", "rolls_back"), [(3, False), (2, True)])
def test_a_pod_that_became_available_between_two_controllers_is_progress(available, rolls_back):
    status = status_saying('ReplicaSet "new" is progressing.', readyReplicas=10, availableReplicas=10)
    context = context_of(AUTO_ROLLBACK, status, old=Set(8, 8), new=Set(3, available))
    assert canary.is_due_for_rollback(context, LATE) is rolls_back


@pytest.mark.parametrize(("steps", "finishes"), [("[{partition: 0, hodl: 1h}]", False), ("[]", True)])
def test_a_mistake_in_the_policy_does_not_end_a_last_step_with_every_pod_new(steps, finishes):
    context = context_of({names.STEPS: steps}, old=Set(0, 0), new=Set(10, 10))
    marked = [
        a.write.name for step in records.bring_up_to_date(context) for a in step if a.reason is Reason.MARK
    ]
    assert marked == ["new"] * finishes
    assert (progress.assess(context, None, BEGUN).phase is Phase.COMPLETE) is finishes


def test_a_rollback_says_which_pod_it_is_waiting_for():
    context = context_of({}, old=Set(0, 0), new=Set(0, 0))
    context.record = RolloutRecord(aborted=AT_DEADLINE)
    waiting = Obstacle("OldPodsRunning", "waiting for old pod web-1 to end", Severity.ROUTINE)
    assert waiting.message in progress.assess(context, waiting, BEGUN).message


@pytest.mark.parametrize(
    ("generation", "image", "cause"), [(1, "new", AT_DEADLINE), (2, "new", AT_DEADLINE), (2, "mended", None)]
)
def test_an_abort_outlasts_its_replica_set_but_not_its_template(generation, image, cause):
    aborted = context_of({}, old=Set(10, 10), new=Set(0, 0))
    aborted.record = RolloutRecord(aborted=AT_DEADLINE)
    name = creation.name_for(aborted.deployment, aborted.deployment.template)
    message = progress.assess(aborted, None, BEGUN).message.replace("(new)", f"({name})")

    seen = context_of({}, status_saying(message, revision="2"), old=Set(10, 10)).snapshot
    seen.deployment.metadata.generation = generation
    seen.deployment.template = Template.of(msgspec.json.encode(manifests.template("web", image)))
    assert progress.abort_without_record(RolloutContext.of(seen)) == cause


@pytest.mark.parametrize(("partition", "stable_pods_go"), [("50%", False), ("half", False), ("0", True)])
def test_scaling_down_to_the_size_of_a_canary_that_stands_still_does_not_finish_it(partition, stable_pods_go):
    context = context_of({names.PARTITION: partition}, replicas=1, old=Set(1, 1), new=Set(1, 1))
    writes = [action.write.name for step in scale_only.hold(context, start_with=None) for action in step]
    assert writes == ["old"] * stable_pods_go
