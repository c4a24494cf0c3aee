"""Gates whose Prometheus hangs hold up no other rollout. bench/hanging_gates.py does this with 500."""

import pytest

from controller.gates.http import TURNS_OF_A_NAMESPACE
from tests.support.gates import compare, webhook
from tests.support.receivers import HANG, Receiver
from tests.support.waiting import wait_for

pytestmark = pytest.mark.beyond_builtin


def test_a_prometheus_that_hangs_holds_up_no_rollout_and_no_other_endpoint(start, gated):
    with Receiver(HANG) as prometheus, Receiver() as board:
        start("--workers", "2", prometheus=prometheus.url, board=board.url)
        stuck = [gated(f"stuck-{number}", "v1", compare(), replicas=1) for number in range(8)]
        other = gated("other", "v1", webhook("board"), steps=[{"weight": 50, "hold": "0s"}]).wait_complete()
        for each in stuck:
            each.wait_complete().update("v2")
        wait_for(lambda: len(prometheus.requests) >= TURNS_OF_A_NAMESPACE, "queries to hang")
        assert other.roll("v2").sizes() == {"v1": 0, "v2": 2}
        assert all(each.condition("Progressing") == ("Unknown", "RolloutHeld") for each in stuck)
        # That is told after three queries have hung for 10 s each.
        assert not any(each.events("GateHasNoData") for each in stuck)
