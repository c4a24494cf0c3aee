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
    outage: range = range(0)  # the windows in which 20% more of all requests are bad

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
            new, cold, stable = _serve(rng, case, groups, rates, len(windows) in case.outage)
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


def _serve(
    rng: Generator, case: Case, groups: Sequence[list[float]], rates: Sequence[float], in_outage: bool
) -> list[Counts]:
    """Each request goes to a pod at random."""
    totals = rng.multinomial(case.requests, [len(pods) / case.replicas for pods in groups]).tolist()
    served = []
    for pods, rate, total in zip(groups, rates, totals, strict=True):
        chance = rate * sum(pods) / (len(pods) or 1) + 0.2 * in_outage
        served.append(Counts(rng.binomial(total, min(chance, 1)), total))
    return served
