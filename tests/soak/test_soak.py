"""A short soak."""

import pytest

from tests.soak.run import Pace, soak


@pytest.mark.beyond_builtin
@pytest.mark.timeout(600)
def test_no_invariant_breaks_under_faults():
    pace = Pace(change=0.15, fault=0.1, hang=5.1, hung=3, new_leader=5.5, restore=7, undone=2.5, lease=4)
    outcome = soak(10, seed=1, pace=pace)
    assert outcome.faults["webhook hung"]
    assert any(fault.startswith("etcd restored") for fault in outcome.faults)
    assert outcome.faults["leader killed"] + outcome.faults["leader frozen past its Lease"]
    assert len(outcome.faults) > 3, "no fault met a request"
