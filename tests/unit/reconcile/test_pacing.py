"""What waits in a fleet, and for whom."""

from controller.model.deployment import Key
from controller.model.resources import NATIVE
from controller.reconcile.pacing import FLEET, WAIT_IN_A_FLEET, Pacing


def key(namespace, name="web"):
    return Key(NATIVE, namespace, name)


def with_a_fleet_in(namespace):
    pacing = Pacing()
    waits = [pacing.wait_to_begin(key(namespace, str(number)), 0, age=0) for number in range(FLEET)]
    assert waits == [0] * (FLEET - 1) + [WAIT_IN_A_FLEET]
    return pacing


def test_a_fleet_delays_neither_the_pods_nor_the_first_status_of_another_namespace():
    pacing = with_a_fleet_in("busy")
    assert pacing.settle("busy", 1, burst_is_over=True) > 0
    assert pacing.settle("shop", 1, burst_is_over=True) == 0
    assert pacing.wait_to_begin(key("shop"), 1, age=0) == 0


def test_the_first_status_is_due_by_the_age_of_the_rollout_however_often_it_is_asked_for():
    pacing = with_a_fleet_in("busy")
    waits = [pacing.wait_to_begin(key("busy"), age, age=age) for age in (0, 4, WAIT_IN_A_FLEET)]
    assert waits == [WAIT_IN_A_FLEET, WAIT_IN_A_FLEET - 4, 0]


def test_a_start_in_the_future_by_another_clock_is_not_waited_for():
    assert with_a_fleet_in("busy").wait_to_begin(key("busy"), 0, age=-3600) == 0


def test_a_fleet_ends_when_its_rollouts_finish_or_stand_still():
    finished, still = with_a_fleet_in("busy"), with_a_fleet_in("busy")
    finished.note_status(key("busy", "0"), 1, at_rest=True)
    assert not finished.is_fleet("busy")
    assert still.wait_to_begin(key("busy"), 60, age=0) == 0
