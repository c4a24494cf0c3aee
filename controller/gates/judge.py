"""The sequential test of a `compare` gate: is the new revision worse than the stable one?

Each test bets on some alternatives against one hypothesis, and its evidence is the mean of their likelihood
ratios. While the hypothesis holds, the chance that the evidence ever reaches 1/a is at most a (Ville's
inequality), however often one looks.

    verdict   rejects                                in favour of
    failed    new rate <= tolerance * stable rate    that ratio times each of FACTORS
    passed    new rate >= 2 * tolerance * stable     that ratio over each of FACTORS
    passed    new rate >= negligible                 that rate times each of FRACTIONS

The first two ask only how a window's bad requests divide between the revisions, so a rate that both share
may drift. docs/reference/benchmarks.md has the measured error rates.
"""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

from controller.model.measurement import Counts, Verdict

FACTORS = (1.25, 1.5, 2, 3, 5, 10)
FRACTIONS = (0, 0.1, 0.25, 0.5)

# Scrapes that are out of phase put the two revisions' requests into different windows, so this many windows
# wait for the other revision. Older ones are not compared, since the shared rate may have moved.
CARRIED = 4

_NONE = Counts()
_MOST = 2**53  # requests in a window; sums of these stay far below what a float holds


@dataclass(slots=True)
class _Suspicion:
    """The evidence that the new revision has had `ratio` times the stable rate, from some window on."""

    ratio: float
    log_evidence: float = -math.inf
    new: Counts = _NONE  # since about that window
    stable: Counts = _NONE


class Judge:
    def __init__(self, *, tolerance: float, negligible: float, false_alarms: float) -> None:
        self._tolerance = tolerance
        self._negligible = negligible
        self._bound = -math.log(false_alarms)
        self._new = self._stable = _NONE
        self._waiting: deque[tuple[Counts, Counts]] = deque(maxlen=CARRIED + 1)
        self._compared = 0  # windows that had a bad request
        self._suspicions = [_Suspicion(tolerance * factor) for factor in FACTORS]
        self._log_no_worse = [0.0] * len(FACTORS)
        # Each is 1 from the time that its test rejects.
        self._toward_worse = self._toward_no_worse = self._toward_negligible = 0.0

    def add(self, new: Counts, stable: Counts) -> None:
        """Take in one window, which overlaps no other. Nothing changes once the verdict is a failure."""
        new, stable = _clamped(new), _clamped(stable)
        if self.verdict is Verdict.FAILED or not (new.total or stable.total):
            return
        self._new, self._stable = self._new.plus(new), self._stable.plus(stable)
        if self._negligible and self._toward_negligible < 1:
            self._toward_negligible = self._toward([self._log_rarer(fraction) for fraction in FRACTIONS])
        self._waiting.append((new, stable))
        new, stable = (reduce(Counts.plus, side) for side in zip(*self._waiting, strict=True))
        if new.total and stable.total:
            self._waiting.clear()
            if new.bad or stable.bad:
                self._test_worse(new, stable)
                self._test_no_worse(new, stable)
            else:
                self._extend_suspicions(new, stable)

    @property
    def verdict(self) -> Verdict:
        if self.toward_fail == 1:
            return Verdict.FAILED
        return Verdict.PASSED if self.toward_pass == 1 else Verdict.UNDECIDED

    @property
    def toward_fail(self) -> float:
        """From 0 to 1: the log of the evidence, over the log of what is enough."""
        return self._toward_worse

    @property
    def toward_pass(self) -> float:
        return 0.0 if self.toward_fail == 1 else max(self._toward_no_worse, self._toward_negligible)

    @property
    def is_negligible(self) -> bool:
        """Whether it has passed only because bad requests are rare, and not by the comparison."""
        return self.verdict is Verdict.PASSED and self._toward_no_worse < 1

    @property
    def new(self) -> Counts:
        return self._new

    @property
    def stable(self) -> Counts:
        return self._stable

    @property
    def suspect(self) -> tuple[Counts, Counts]:
        """The new and the stable counts since the new revision most likely turned bad.

        These explain a failure. After hours of good windows, the sums hardly differ.
        """
        strongest = max(self._suspicions, key=lambda suspicion: suspicion.log_evidence)
        return strongest.new, strongest.stable

    def _test_worse(self, new: Counts, stable: Counts) -> None:
        """Bet anew in every window, or good hours would hide a release that turns bad at a later step.

        Window t gets the stake 1/(t(t+1)). The stakes sum to 1, which keeps the bound on false alarms.
        """
        self._compared += 1
        log_stake = -math.log(self._compared * (self._compared + 1))
        for suspicion in self._suspicions:
            if log_stake > suspicion.log_evidence:
                suspicion.new = suspicion.stable = _NONE
            staked = _log_sum([suspicion.log_evidence, log_stake])
            suspicion.log_evidence = staked + _log_ratio(new, stable, suspicion.ratio, self._tolerance)
        self._extend_suspicions(new, stable)
        self._toward_worse = self._toward([suspicion.log_evidence for suspicion in self._suspicions])

    def _extend_suspicions(self, new: Counts, stable: Counts) -> None:
        for suspicion in self._suspicions:
            suspicion.new, suspicion.stable = suspicion.new.plus(new), suspicion.stable.plus(stable)

    def _test_no_worse(self, new: Counts, stable: Counts) -> None:
        if self._toward_no_worse < 1:
            limit = 2 * self._tolerance
            for index, factor in enumerate(FACTORS):
                self._log_no_worse[index] += _log_ratio(new, stable, limit / factor, limit)
            self._toward_no_worse = self._toward(self._log_no_worse)

    def _log_rarer(self, fraction: float) -> float:
        """The log likelihood ratio of the new revision's rate being this fraction of `negligible`."""
        bad, total = self._new
        good = (total - bad) * (math.log1p(-fraction * self._negligible) - math.log1p(-self._negligible))
        if not bad:
            return good
        return good + bad * math.log(fraction) if fraction else -math.inf

    def _toward(self, log_ratios: Sequence[float]) -> float:
        log_mean = _log_sum(log_ratios) - math.log(len(log_ratios))
        return min(max(log_mean / self._bound, 0.0), 1.0)


def _log_ratio(new: Counts, stable: Counts, ratio: float, against: float) -> float:
    """The log likelihood ratio of the new rate being `ratio` times the stable rate, not `against` times.

    With 30 of 1,000 and 90 of 9,000 bad, 3 against 1.5 gives 30 ln(2) - 120 ln(12,000 / 10,500) = 4.77.
    """
    exposure = math.log1p((ratio - against) * new.total / (against * new.total + stable.total))
    return new.bad * math.log(ratio / against) - (new.bad + stable.bad) * exposure


def _log_sum(logs: Sequence[float]) -> float:
    top = max(logs)
    return top + math.log(sum(math.exp(each - top) for each in logs))


def _clamped(counts: Counts) -> Counts:
    total = max(counts.total, 0)
    bad = min(max(counts.bad, 0), total)
    return Counts(bad, total) if total <= _MOST else Counts(bad * _MOST // total, _MOST)
