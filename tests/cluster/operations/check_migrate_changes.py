"""A long run: each change, to each side, after each write of a move. `test_migrate.py` has a sample."""

from itertools import product

import pytest

from controller.model.resources import CUSTOM, NATIVE
from tests.support.migration import side_by_side, workload
from tests.support.migration_changes import WRITES, Case, assert_change_survives

CASES = product((CUSTOM, NATIVE), WRITES, ("source", "target"), ("scale", "image"), ("on", "finish", "back"))

_controllers = pytest.fixture(side_by_side, scope="module", autouse=True)
web = pytest.fixture(workload, name="web")


@pytest.mark.parametrize("case", list(map(Case._make, CASES)), ids=str)
def test_no_change_is_lost(web, case):
    refusals = assert_change_survives(web, case)
    if case.after not in ("copy", "ping", "resume"):  # Both sides are paused.
        assert refusals == []
