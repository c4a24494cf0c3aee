"""One release under one rule, window by window."""

import math
from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

from numpy.random import Generator, default_rng

from bench.gates.rules import GATE, Rule
from controller.model.measurement import Counts, Verdict
from controller.model.steps import Step

WINDOW = GATE.interval_seconds
_WARM_UP = math.ceil(GATE.warm_up_seconds / WINDOW) + 1  # The first scrape after it is only a baseline.
_TIMEOUT = math.ceil(GATE.timeout_seconds / WINDOW)
_OUTAGE = 4  # windows until it begins, and that it lasts
_DELAY = 1  # Prometheus is read one interval behind the present.


class Case(NamedTuple):
    title: str
    stable: float = 0.01  # the share of bad requests
    new: float = 0.01
    spread: float = 0.0  # each pod's rate is multiplied by a lognormal factor with this sigma
    replicas: int = 10
    requests: int = 10_000  # to all pods, in a window
    weights: Sequence[int] = (10, 25, 50)
    hold: str = "5m"
    bad_from_step: int = 1  # until then, the new revision has the stable rate
    outage: float = 0.0  # for two minutes of the first step, so many more of all requests are bad

    @property
    def is_bad(self) -> bool:
        return self.new > self.stable


class Ending(NamedTuple):
    stopped_in_step: int | None  # also by the timeout
    seconds: float  # since the first step, or since it turned bad
    bad_requests: int  # that the new revision served in that time


def play(case: Case, rule: Rule, seed: int) -> Ending:
    rng = default_rng(seed)
    new_pods, stable_pods = rng.lognormal(0, case.spread, (2, case.replicas)).tolist()
    # Each pod is scraped at its own moment, so an outage falls into its windows in its own way.
    new_lags, stable_lags = default_rng([seed, 1]).uniform(0, 1, (2, case.replicas)).tolist()
    windows: list[tuple[Counts, Counts]] = []
    warm = bad_windows = bad_requests = 0
    for number, weight in enumerate(case.weights, start=1):
        step = Step(weight=weight, hold=case.hold)
        pods, kept = step.split(case.replicas, can_surge=True)
        hold = math.ceil((step.seconds or 0) / WINDOW)
        has_begun = number >= case.bad_from_step
        for age in count(1):
            warm = pods if age > _WARM_UP else warm
            groups = new_pods[:warm], new_pods[warm:pods], stable_pods[:kept]
            rates = (case.new if has_begun else case.stable,) * 2 + (case.stable,)
            lags = new_lags[:warm], new_lags[warm:pods], stable_lags[:kept]
            surges = [case.outage and case.outage * _share_in_outage(len(windows), each) for each in lags]
            new, cold, stable = _serve(rng, case, groups, rates, surges)
            windows.append((new, stable))
            bad_windows += has_begun
            bad_requests += has_begun * (new.bad + cold.bad)
            if len(windows) > _DELAY:
                rule.add(*windows[-1 - _DELAY])
            verdict = rule.verdict
            if verdict is Verdict.FAILED or (verdict is Verdict.UNDECIDED and age >= _TIMEOUT):
                return Ending(number, bad_windows * WINDOW, bad_requests)
            if verdict is Verdict.PASSED and age >= hold + _DELAY:
                break
    return Ending(None, bad_windows * WINDOW, bad_requests)


def _share_in_outage(window: int, lags: Sequence[float]) -> float:
    overlaps = (min(window + 1 - lag, 2 * _OUTAGE) - max(window - lag, _OUTAGE) for lag in lags)
    return sum(max(0, overlap) for overlap in overlaps) / (len(lags) or 1)


def _serve(
    rng: Generator, case: Case, groups: Sequence[list[float]], rates: Sequence[float], surges: Sequence[float]
) -> list[Counts]:
    """Each request goes to a pod at random."""
    totals = rng.multinomial(case.requests, [len(pods) / case.replicas for pods in groups]).tolist()
    served = []
    for pods, rate, surge, total in zip(groups, rates, surges, totals, strict=True):
        chance = rate * sum(pods) / (len(pods) or 1) + surge
        served.append(Counts(rng.binomial(total, min(chance, 1)), total))
    return served
