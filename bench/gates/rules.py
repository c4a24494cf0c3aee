"""The rules that judge a canary. Each is given the same disjoint windows."""

import math
from collections.abc import Callable
from statistics import NormalDist
from typing import Protocol

from controller.gates.judge import Judge
from controller.model.gates import FALSE_ALARMS, IN_A_ROW, Compare, Gate
from controller.model.measurement import Counts, Verdict

_COMPARE = Compare(endpoint="prometheus", bad='errors{pod=~"$pods"}', total='requests{pod=~"$pods"}')
GATE = Gate(name="errors", compare=_COMPARE)  # every setting is the default


class Rule(Protocol):
    def add(self, new: Counts, stable: Counts) -> None: ...

    @property
    def verdict(self) -> Verdict: ...


def compare() -> Judge:
    return Judge(
        tolerance=_COMPARE.tolerance, negligible=_COMPARE.negligible_share, false_alarms=FALSE_ALARMS
    )


class FixedLimit:
    """Fails when the new revision is above 5% in three windows in a row, like a `threshold` gate."""

    def __init__(self) -> None:
        self._in_a_row = 0

    def add(self, new: Counts, stable: Counts) -> None:
        if new.rate is not None:
            self._in_a_row = self._in_a_row + 1 if new.rate > 0.05 else 0

    @property
    def verdict(self) -> Verdict:
        return Verdict.FAILED if self._in_a_row >= IN_A_ROW else Verdict.PASSED


class ZTest:
    """Fails when a one-sided test of two proportions, on all counts so far, is significant."""

    _CRITICAL = NormalDist().inv_cdf(1 - FALSE_ALARMS)

    def __init__(self) -> None:
        self._new = self._stable = Counts()

    def add(self, new: Counts, stable: Counts) -> None:
        self._new, self._stable = self._new.plus(new), self._stable.plus(stable)

    @property
    def verdict(self) -> Verdict:
        new, stable = self._new, self._stable
        if not (new.total and stable.total):
            return Verdict.PASSED
        pooled = (new.bad + stable.bad) / (new.total + stable.total)
        error = math.sqrt(pooled * (1 - pooled) * (1 / new.total + 1 / stable.total))
        excess = new.bad / new.total - stable.bad / stable.total
        return Verdict.FAILED if excess > self._CRITICAL * error else Verdict.PASSED


OURS = "compare"
RULES: dict[str, Callable[[], Rule]] = {OURS: compare, "fixed limit": FixedLimit, "z-test": ZTest}
