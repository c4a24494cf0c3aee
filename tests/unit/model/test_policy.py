"""Reading a rollout policy, and the arithmetic of a partition."""

import pytest

from controller.model import names
from controller.model.policy import NO_POLICY, Policy
from controller.model.steps import Step, pods_kept

TWO_STEPS = Policy(steps=(Step("80%", "1h30m"), Step(2)))


def read(rollout=None, recreates=False, **annotations):
    named = {names.PREFIX + key.replace("_", "-"): text for key, text in annotations.items()}
    return Policy.read(rollout, named, recreates=recreates)


@pytest.mark.parametrize(
    ("annotations", "policy"),
    [
        ({}, NO_POLICY),
        ({"partition": " 3\n"}, Policy(partition=3)),
        ({"partition": "080 %"}, Policy(partition="80%")),
        ({"auto_rollback": " True "}, Policy(auto_rollback=True)),
        ({"fail_fast": "true", "rollback_window": " 2"}, Policy(fail_fast=True, rollback_window=2)),
        ({"steps": "[{weight: 20}, {Weight: 50 %}]"}, Policy(steps=(Step(weight=20), Step(weight=50)))),
        ({"auto_rollback": "FALSE", "steps": "[]"}, NO_POLICY),
        ({"steps": "[{partition: 80%, hold: 1h30m}, {partition: 2}]"}, TWO_STEPS),
        ({"steps": '[{"partition":"80%","hold":"1h30m"},{"partition":2,"hold":null}]'}, TWO_STEPS),
        ({"steps": "[&a {weight: &b 5}, *a, {weight: *b}]"}, Policy(steps=(Step(weight=5),) * 3)),
        ({"steps": "%YAML 1.1\n---\n- weight: 5 # few\n...\n"}, Policy(steps=(Step(weight=5),))),
        ({"steps": "- weight: 5\n" * 100}, Policy(steps=(Step(weight=5),) * 100)),
        ({"steps": "- Partition: 80 %\n  HOLD: 1H 30M\n- partition: 2\n"}, TWO_STEPS),
    ],
)
def test_spaces_and_letter_case_are_tolerated(annotations, policy):
    assert read(**annotations) == policy


@pytest.mark.parametrize(
    ("key", "text"),
    [
        *(
            ("partition", text)
            for text in ("", "half", "-1", "1.5", "101%", "1 0", "%", "\u0663", "9" * 5000, f"1{' ' * 8000}0")
        ),
        *(("rollback_window", text) for text in ("", "-1", "50%", "true")),
        *(("auto_rollback", text) for text in ("", "yes", "1", "ture")),
        *(
            ("steps", text)
            for text in (
                "",
                "80%, 50%",
                "{partition: 1}",
                "[3]",
                "[{hold: 5m}]",
                "[{weight: 101}]",
                "[{weight: 0.5}]",
                "[{weight: 10, partition: 1}]",
                "[{partition: 1, hodl: 5m}]",
                "[{partition: 1, hold: 5}]",
                "[{partition: 1, hold: -5m}]",
                "[{partition: [1]}]",
                "[{partition: 8, partition: 0}]",
                "[{[a]: 1}]",
                "[{partition: 1}",
                "&a [*a]",
                "[{weight: &a 1}, *a]",
                "[&a {weight: 1}, {weight: *a}]",
                "[{weight: *a}]",
                "[{weight: 1}]\n---\n[]",
                "[" * 5000,
                "- " * 3000 + "x",
                "- partition: 1\n" * 101,
                "\x00",
            )
        ),
    ],
    ids=lambda value: ascii(value[:30]),
)
def test_a_malformed_value_names_the_annotation_and_the_form(key, text):
    policy = read(**{key: text})
    assert policy.problem.startswith(
        f"annotation rollwright.dev/{key.replace('_', '-')} is malformed; expected"
    )
    assert policy.as_field() == {}


def test_a_misspelt_name_gets_the_nearest_or_all():
    assert read(autoRollback="true").problem.endswith("expected rollwright.dev/auto-rollback")
    assert read(canary="1").problem.count(" or ") == 4


def test_the_field_and_the_annotations_add_up_but_may_not_disagree():
    assert read({"partition": "5%"}, partition="5 %", auto_rollback="true") == Policy("5%", (), True)
    assert "disagree" in read({"partition": 1}, partition="2").problem
    assert "together" in read({"partition": 1}, steps="[{partition: 1}]").problem


def test_recreate_allows_only_automatic_rollback():
    assert "RollingUpdate" in read(recreates=True, partition="0").problem
    assert "RollingUpdate" in read(recreates=True, steps="[{partition: 1}]").problem
    assert read(recreates=True, auto_rollback="true") == Policy(auto_rollback=True)


def test_a_policy_reads_back_from_its_field():
    assert read(TWO_STEPS.as_field()) == TWO_STEPS
    assert [step.seconds for step in (*TWO_STEPS.steps, Step(0, "1.5s250ms"))] == [5400, None, 1.75]


@pytest.mark.parametrize(
    ("partition", "replicas", "kept"),
    [
        (3, 10, 3),
        (30, 10, 10),
        ("75%", 10, 8),
        ("95%", 10, 9),
        ("100%", 10, 10),
        ("1%", 2, 1),
        ("1%", 1, 1),
        ("0%", 5, 0),
        ("50%", 0, 0),
    ],
)
def test_a_percentage_rounds_up_but_leaves_a_canary(partition, replicas, kept):
    assert pods_kept(partition, replicas) == kept
