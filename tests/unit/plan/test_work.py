"""The work of decoding and planning is at most linear in the input. It is counted in lines of Python."""

import sys
from contextlib import contextmanager

import msgspec
import pytest

from controller.model import names
from controller.model.actions import Reason, Report
from controller.model.deployment import Deployment
from controller.model.nesting import no_deeper_than
from controller.model.pod import Pod
from controller.model.policy import Policy
from controller.model.replica_set import ReplicaSet
from controller.model.resources import NATIVE
from controller.plan.planner import plan
from controller.plan.snapshot import Answers
from tests.support import manifests
from tests.support.snapshots import BUILTIN, START, USER, Scene, Set, table


@contextmanager
def counting_lines():
    lines, former = [], sys.gettrace()

    def trace(_frame, event, _argument):
        lines.append(event)
        return trace

    sys.settrace(trace)
    try:
        yield lines
    finally:
        sys.settrace(former)


def history(count, **fields):
    return {f"v{number}": Set(**fields) for number in range(count)}


def unnumbered(count):
    return Scene(history(count, made_by=BUILTIN, annotations={names.REVISION: None}))


def stand_ins_that_still_overlap(count):
    sets = history(count, made_by=USER, labels={names.SWAPS: "gone"})
    return Scene(sets, revisionHistoryLimit=count).settle()


def one_attempt_everywhere(count):
    web = Scene().roll("v1")
    for number in range(count):
        web.add(f"copy{number}", Set(image="v1", annotations=web.sets["v1"].annotations))
    return web.update("v2")


def rescaled_with_no_noted_limit(count):
    sets = history(count, size=1, available=1, annotations={names.MAX_REPLICAS: None})
    return Scene(sets, image="v0", replicas=count - 1, paused=True).settle().update(replicas=1000)


def orphans_and_a_long_selector(count):
    requirements = [{"key": f"key{number}", "operator": "DoesNotExist"} for number in range(count)]
    selector = {"matchLabels": {"app": "web"}, "matchExpressions": requirements}
    return Scene(history(count, made_by=USER), selector=selector)


def annotations_and_history(count):
    web = Scene(history(count), revisionHistoryLimit=count)
    return web.annotate({f"key{number}": "" for number in range(count)}).settle()


def annotations_of_many_managers(count):
    web = Scene().settle()
    for number in range(count):
        web.edit("new", {"metadata": {"annotations": {f"key{number}": ""}}}, manager=f"tool{number}")
    return web


def edits_of_many_managers(count):
    selected = {f"key{number}": "declared" for number in range(count)}
    web = Scene().update(template={"spec": {"nodeSelector": selected}}).settle()
    for key in selected:
        web.edit("new", {"spec": {"template": {"spec": {"nodeSelector": {key: "edited"}}}}}, manager=key)
    return web


def pods_with_no_image(count):
    web = Scene(replicas=count, annotations={names.FAIL_FAST: "true"}).update("bad")
    web.reconcile()
    waiting = {"name": "app", "state": {"waiting": {"reason": "ContainerCannotStart"}}}
    return web.show_pods("bad", *[{"metadata": {}, "status": {"containerStatuses": [waiting]}}] * count)


def evicted_pods(count):
    web = Scene(progressDeadlineSeconds=1).update("bad")
    web.reconcile()
    web.now = 100
    return web.show_pods("bad", *[{"metadata": {}, "status": {"phase": "Failed"}}] * count)


@pytest.mark.parametrize(
    "make",
    [
        unnumbered,
        stand_ins_that_still_overlap,
        one_attempt_everywhere,
        rescaled_with_no_noted_limit,
        orphans_and_a_long_selector,
        annotations_and_history,
        annotations_of_many_managers,
        edits_of_many_managers,
        pods_with_no_image,
        evicted_pods,
    ],
)
def test_each_item_adds_the_same_work_to_a_plan(make):
    def work(count):
        web = make(count)
        pods = [msgspec.convert(pod, Pod) for pod in web.pods]
        snapshot = web.snapshot(Answers(admitted="none of them", pods=pods))
        plan(snapshot, START + web.now)  # so that the count does not depend on what is cached
        snapshot = web.snapshot(snapshot.answers)
        with counting_lines() as lines:
            plan(snapshot, START + web.now)
        return len(lines)

    few, more, most = map(work, (12, 24, 36))
    assert 0 < most - more <= 1.02 * (more - few)


def test_a_thousand_replica_sets_with_no_revision_are_numbered_in_ten_plans_after_the_pods():
    web, sizes = unnumbered(1000).update(revisionHistoryLimit=1000), []
    answers = Answers(admitted="none of them")
    while not isinstance(actions := plan(web.snapshot(answers), START), Report):
        sizes.append((actions[0].reason, len(actions)))
        web.perform(actions, answers)
        assert len(sizes) < 40
    assert sizes[0] == (Reason.CREATE, 1)
    assert [size for reason, size in sizes if reason is Reason.RENUMBER] == [100] * 10
    numbers = list(web.revisions().values())
    assert numbers == sorted(set(numbers))


NO_STEPS = {
    "nested brackets": "[" * 100 + "a," * 4000,
    "nested dashes": "- " * 4000,
    "nested keys": "? " * 4000,
    "a long list of words": f"[{'a,' * 4000}]",
    "a list in a step": f"[{{weight: [{'a,' * 4000}]}}]",
    "aliases of aliases": "- &a0 [x]\n" + "".join(f"- &a{n + 1} [*a{n}, *a{n}]\n" for n in range(90)),
}


@table("text", NO_STEPS)
def test_reading_steps_ends_at_the_start_of(text):
    with counting_lines() as lines:
        policy = Policy.read(None, {names.STEPS: text}, recreates=False)
    assert "malformed" in policy.problem
    assert len(lines) < 500


def test_finding_the_depth_of_a_template_takes_no_line_for_each_bracket():
    raw = b"[" * 70 + b'["a"],' * 10_000 + b"0" + b"]" * 70
    with counting_lines() as lines:
        assert (no_deeper_than(71, raw), no_deeper_than(1, raw)) == (raw, b"[null]")
    assert len(lines) < 100


@table(
    "percentage, surge", {"leading zeros": ("0" * 5000 + "50%", 1), "nines": ("9" * 5000 + "%", 2 * 10**18)}
)
def test_a_surge_may_have_thousands_of(percentage, surge):
    raw = msgspec.json.encode(manifests.deployment(strategy=manifests.rolling(percentage, 0)))
    assert Deployment.decode(NATIVE, raw).max_surge == surge


def test_managed_fields_may_be_nested_deeper_than_python_can_follow():
    fields = msgspec.Raw(b'{"f:a":' * 5000 + b"{}" + b"}" * 5000)
    raw = msgspec.json.encode(manifests.replica_set("web", managedFields=[{"fieldsV1": fields}]))
    assert ReplicaSet.decode(raw).own_annotations == set()
