"""How many pods a partition keeps on the stable revision."""

from controller.model import names
from controller.model.release import Verb
from controller.model.resources import CUSTOM
from tests.support.canaries import FINISHED, HELD, pods, stable, steer, with_policy
from tests.support.snapshots import RECREATE, Scene, Set, both_kinds, table


@both_kinds
@table(
    ("partition", "replicas", "expected"),
    {
        "a count is kept": (3, 10, {"v1": 3, "v2": 7}),
        "never more than the replicas": (30, 10, {"v1": 10}),
        "a percentage rounds up": ("75%", 10, {"v1": 8, "v2": 2}),
        "below 100% one new pod is left": ("95%", 10, {"v1": 9, "v2": 1}),
        "except with a single replica": ("50%", 1, {"v1": 1}),
        "100% tries no pod": ("100%", 4, {"v1": 4}),
    },
)
def test_the_split(kind, partition, replicas, expected):
    web = stable(kind, replicas, partition=partition).roll("v2")
    assert (pods(web), web.condition("Progressing")) == (expected, HELD)


@table(
    ("change", "expected", "condition"),
    {
        "lowering it goes on": (lambda web: with_policy(web, partition=2), {"v1": 2, "v2": 8}, HELD),
        "raising it moves pods back": (lambda web: with_policy(web, partition=9), {"v1": 9, "v2": 1}, HELD),
        "removing it finishes": (lambda web: with_policy(web, partition=None), {"v2": 10}, FINISHED),
        "a full promotion finishes": (lambda web: steer(web, Verb.PROMOTE_FULLY), {"v2": 10}, FINISHED),
        "scaling keeps the shares": (lambda web: web.update(replicas=20), {"v1": 14, "v2": 6}, HELD),
        "so does scaling to zero and back": (
            lambda web: web.update(replicas=0).settle().update(replicas=10),
            {"v1": 7, "v2": 3},
            HELD,
        ),
        "a newer template replaces the canary": (lambda web: web.update("v3"), {"v1": 7, "v3": 3}, HELD),
        "a return to the stable template is not held": (lambda web: web.update("v1"), {"v1": 10}, FINISHED),
        "without a stable ReplicaSet nothing is held": (lambda web: web.delete("v1"), {"v2": 10}, FINISHED),
    },
)
def test_a_held_split_of_70_percent(change, expected, condition):
    web = change(stable(replicas=10, partition="70%").roll("v2")).settle()
    assert (pods(web), web.condition("Progressing")) == (expected, condition)


def test_a_first_rollout_is_not_held():
    assert pods(with_policy(Scene(image="v1", replicas=4), partition=3).settle()) == {"v1": 4}


@table(
    "mistake",
    {
        "a malformed value": lambda web: web.annotate({names.STEPS: "half"}),
        "an unknown annotation": lambda web: web.annotate({names.PREFIX + "partiton": "1"}),
        "an annotation that disagrees with its field": lambda web: web.annotate({names.PARTITION: "0"}),
        "Recreate": lambda web: web.update(strategy=RECREATE),
        "a field of a later version": lambda web: web.update(rollout={"partition": None, "gates": [{}]}),
    },
)
def test_a_mistake_in_the_policy_holds_the_split(mistake):
    web = mistake(stable(CUSTOM, partition=3).roll("v2")).settle()
    assert pods(web) == {"v1": 3, "v2": 1}
    assert web.condition("ReplicaFailure") == ("True", "InvalidRolloutPolicy")
    assert pods(web.roll("v3")) == {"v1": 3, "v2": 1}


@table(
    ("steps", "finishes"),
    {
        "a misspelt hold may be a step": ("[{partition: 0, hodl: 1h}]", False),
        "no steps are left": ("[]", True),
    },
)
def test_a_mistake_in_the_policy_does_not_end_a_step_with_every_pod_new(steps, finishes):
    web = stable(steps=[{"partition": 0}]).roll("v2").annotate({names.STEPS: steps}).settle()
    assert (names.STABLE in web.sets["v2"].labels) is finishes
    assert (web.condition("Progressing") == FINISHED) is finishes


@table(
    ("partition", "expected"),
    {
        "under a partition": ("50%", {"old": 1, "new": 1}),
        "under a mistake": ("half", {"old": 1, "new": 1}),
        "but with no pod held back it does": ("0", {"new": 1}),
    },
)
def test_scaling_a_paused_canary_down_to_its_size_does_not_finish_it(partition, expected):
    web = Scene({"old": Set(1, 1, labels={names.STABLE: "1"}), "new": Set(1, 1)}, replicas=1, paused=True)
    with_policy(web, partition=partition).reconcile()
    assert pods(web) == expected
