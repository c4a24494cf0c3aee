"""The sequential test of a `compare` gate: is the new revision worse than the stable one?

Each test bets on some alternatives against one hypothesis, and its evidence is the mean of their likelihood
ratios. While the hypothesis holds, the chance that the evidence ever reaches 1/a is at most a (Ville's
inequality), however often one looks.

    verdict   rejects                                in favour of
    failed    new rate <= tolerance * stable rate    that ratio times each of FACTORS
    passed    new rate >= 2 * tolerance * stable     that ratio over each of FACTORS
    passed    new rate >= negligible                 that rate times each of FRACTIONS

The first two ask only how a window's bad requests divide between the revisions, so a rate that both share
may drift. But pods are scraped at different moments, so a sudden change reaches the two revisions in
different windows. A window therefore fails a release only once the next shows what the stable rate did.

docs/reference/benchmarks.md has the measured error rates.
"""

import math
from collections import deque
from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

from controller.model.measurement import Counts, Verdict

FACTORS = (1.25, 1.5, 2, 3, 5, 10)
FRACTIONS = (0, 0.1, 0.25, 0.5)

# Scrapes that are out of phase put the two revisions' requests into different windows, so this many windows
# wait for the other revision. Older ones are not compared, since the shared rate may have moved.
CARRIED = 4

_NONE = Counts()
_MOST = 2**53  # requests in a window; sums of these stay far below what a float holds
_CLEARLY = 4  # standard deviations


class _Window(NamedTuple):
    new: Counts = _NONE
    stable: Counts = _NONE

    def plus(self, other: "_Window") -> "_Window":
        return _Window(self.new.plus(other.new), self.stable.plus(other.stable))


class _Suspicion(NamedTuple):
    """The evidence that the new revision has had `ratio` times the stable rate, from some window on."""

    ratio: float
    log_evidence: float = -math.inf
    since: _Window = _Window()  # the counts since about that window
    bets: int = 0


class Judge:
    def __init__(
        self,
        *,
        tolerance: float,
        negligible: float,
        false_alarms: float,
        passed_against: Counts | None = None,
    ) -> None:
        """`passed_against` are the stable counts of an earlier leader's comparison, which has passed."""
        self._tolerance = tolerance
        self._negligible = negligible
        self._bound = -math.log(false_alarms)
        self._passed_against = passed_against or _NONE
        self._sums = _Window()
        self._waiting: deque[_Window] = deque(maxlen=CARRIED + 1)
        self._compared: deque[_Window] = deque(maxlen=3)  # the last few
        self._suspicions = [_Suspicion(tolerance * factor) for factor in FACTORS]  # but for the last window
        self._log_no_worse = [0.0] * len(FACTORS)
        # Each is 1 when its test rejects.
        self._toward_worse = self._toward_negligible = 0.0
        self._toward_no_worse = 1.0 if passed_against else 0.0
        self._has_failed = False

    def add(self, new: Counts, stable: Counts) -> None:
        """Take in one window, which overlaps no other. Nothing changes once the verdict is a failure."""
        window = _Window(_clamped(new), _clamped(stable))
        if self._has_failed or window == _Window():
            return
        self._sums = self._sums.plus(window)
        if self._negligible and (self._toward_negligible < 1 or (self.new.rate or 0) > self._negligible):
            self._toward_negligible = self._toward([self._log_rarer(fraction) for fraction in FRACTIONS])
        self._waiting.append(window)
        window = self._uncompared
        if window.new.total and window.stable.total:
            self._waiting.clear()
            self._compared.append(window)
            self._test_worse()
            self._test_no_worse()

    @property
    def verdict(self) -> Verdict:
        if self._has_failed:
            return Verdict.FAILED
        is_in_doubt = self._toward_worse == 1 or self.unexplained
        return Verdict.PASSED if self.toward_pass == 1 and not is_in_doubt else Verdict.UNDECIDED

    @property
    def toward_fail(self) -> float:
        """From 0 to 1: the log of the evidence, over the log of what is enough."""
        return 1.0 if self._has_failed else min(self._toward_worse, 0.99)

    @property
    def toward_pass(self) -> float:
        return 0.0 if self._has_failed else max(self._toward_no_worse, self._toward_negligible)

    @property
    def is_negligible(self) -> bool:
        """Whether it has passed only because bad requests are rare, and not by the comparison."""
        return self.verdict is Verdict.PASSED and self._toward_no_worse < 1

    @property
    def new(self) -> Counts:
        return self._sums.new

    @property
    def stable(self) -> Counts:
        return self._sums.stable if self._sums.stable.total else self._passed_against

    @property
    def suspect(self) -> tuple[Counts, Counts]:
        """The new and the stable counts since the new revision most likely turned bad.

        These explain a failure. After hours of good windows, the sums hardly differ.
        """
        strongest = max(self._suspicions, key=lambda suspicion: suspicion.log_evidence)
        return strongest.since.plus(self._compared[-1])

    @property
    def unexplained(self) -> Counts | None:
        """The new revision's last counts, if they are high and the stable one has had no request meanwhile.

        They may be of an outage, so they fail nothing. But no earlier pass stands against them.
        """
        limit = max(self._negligible, 2 * self._tolerance * (self.stable.rate or 0))
        new = self._uncompared.new
        return new if _is_clearly_above(new, limit) else None

    @property
    def _uncompared(self) -> _Window:
        return reduce(_Window.plus, self._waiting, _Window())

    def _test_worse(self) -> None:
        *earlier, last = self._compared
        if earlier:
            self._suspicions = self._bet(earlier[-1], neighbours=[*earlier[:-1], last])
            self._has_failed = self._toward([each.log_evidence for each in self._suspicions]) == 1
        self._toward_worse = self._toward([each.log_evidence for each in self._bet(last, earlier[-1:])])

    def _bet(self, window: _Window, neighbours: Sequence[_Window]) -> list[_Suspicion]:
        """Bet anew in every window, or good hours would hide a release that turns bad at a later step.

        Bet t gets the stake 1/(t(t+1)). The stakes sum to 1, which keeps the bound on false alarms.
        """
        if not (window.new.bad or window.stable.bad):
            return [each._replace(since=each.since.plus(window)) for each in self._suspicions]
        stable, result = _with_surges(window.stable, [each.stable for each in neighbours]), []
        for ratio, log_evidence, since, bets in self._suspicions:
            log_stake = -math.log((bets + 1) * (bets + 2))
            since = window if log_stake > log_evidence else since.plus(window)
            gain = _log_ratio(window.new, stable, ratio, self._tolerance)
            result.append(_Suspicion(ratio, _log_sum([log_evidence, log_stake]) + gain, since, bets + 1))
        return result

    def _test_no_worse(self) -> None:
        *earlier, (new, stable) = self._compared
        # A surge that has reached only the stable revision's counts would flatter the new one.
        if self._toward_no_worse < 1 and not (
            earlier and _is_clearly_above(stable, earlier[-1].stable.rate or 0)
        ):
            limit = 2 * self._tolerance
            for index, factor in enumerate(FACTORS):
                self._log_no_worse[index] += _log_ratio(new, stable, limit / factor, limit)
            self._toward_no_worse = self._toward(self._log_no_worse)

    def _log_rarer(self, fraction: float) -> float:
        """The log likelihood ratio of the new revision's rate being this fraction of `negligible`."""
        bad, total = self.new
        good = (total - bad) * (math.log1p(-fraction * self._negligible) - math.log1p(-self._negligible))
        if not bad:
            return good
        return good + bad * math.log(fraction) if fraction else -math.inf

    def _toward(self, log_ratios: Sequence[float]) -> float:
        log_mean = _log_sum(log_ratios) - math.log(len(log_ratios))
        return min(max(log_mean / self._bound, 0.0), 1.0)


def _with_surges(stable: Counts, neighbours: Sequence[Counts]) -> Counts:
    """Any surge in a window next to this one may have fallen into the new revision's part of this one.

    Between windows of 1% and 21%, a rate of 6% counts as 26%. That only ever lowers the evidence for failing.
    """
    calm = min(each.rate or 0 for each in (stable, *neighbours))
    surges = sum((each.rate or 0) - calm for each in neighbours if _is_clearly_above(each, calm))
    return stable._replace(bad=stable.bad + round(surges * stable.total))


def _is_clearly_above(counts: Counts, rate: float) -> bool:
    expected = rate * counts.total
    return counts.bad > expected + _CLEARLY * math.sqrt(expected + 1)


def _log_ratio(new: Counts, stable: Counts, ratio: float, against: float) -> float:
    """The log likelihood ratio of the new rate being `ratio` times the stable rate, not `against` times.

    With 30 of 1,000 and 90 of 9,000 bad, 3 against 1.5 gives 30 ln(2) - 120 ln(12,000 / 10,500) = 4.77.
    """
    exposure = math.log1p((ratio - against) * new.total / (against * new.total + stable.total))
    return new.bad * math.log(ratio / against) - (new.bad + stable.bad) * exposure


def _log_sum(logs: Sequence[float]) -> float:
    if (top := max(logs)) == -math.inf:
        return top
    return top + math.log(sum(math.exp(each - top) for each in logs))


def _clamped(counts: Counts) -> Counts:
    total = max(counts.total, 0)
    bad = min(max(counts.bad, 0), total)
    return Counts(bad, total) if total <= _MOST else Counts(bad * _MOST // total, _MOST)
