from controller.model.deployment import Key
from controller.model.resources import NATIVE
from controller.reconcile.turns import SETTLE, SPACING, Turns

SHARED = ["configmap/shared"]


def key(name="web", namespace="shop"):
    return Key(NATIVE, namespace, str(name))


def test_each_further_change_settles_anew():
    turns = Turns()
    assert [turns.wait(key(), template, [], now) for template, now in (("a", 0), ("b", 1), ("b", 3))] == [
        2,
        2,
        0,
    ]


def test_something_that_keeps_changing_holds_up_a_release_for_ten_seconds():
    turns = Turns()
    assert [turns.wait(key(), str(now), [], now) for now in range(11)][-3:] == [2, 1, 0]


def test_a_change_long_after_a_turn_has_one_of_its_own():
    turns = Turns()
    turns.wait(key(), "a", [], 0)
    assert turns.wait(key(), "b", [], 60) == SETTLE


def test_a_shared_object_spreads_its_releases_and_delays_no_other():
    turns = Turns()
    waits = [turns.wait(key(number), "a", SHARED, 0) for number in range(200)]
    assert waits == [SETTLE + number * SPACING for number in range(200)]
    assert turns.wait(key(199), "changed again", SHARED, 1) == waits[-1] - 1
    others = (key(), ["configmap/own"]), (key(namespace="other"), SHARED), (key(198), [])
    assert [turns.wait(each, "b", objects, 1) for each, objects in others] == [SETTLE] * 3
