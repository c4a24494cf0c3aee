"""What is measured, and the targets."""

from statistics import median
from typing import NamedTuple

from bench.gates.release import Case, play
from bench.gates.rules import RULES

MOST_FALSE_ALARMS = 0.05
FEWEST_CAUGHT = 0.95  # in the first step

PODS_DIFFER = Case("Pods differ: 1 new pod of 10 at first", spread=0.3)
OUTAGE = Case("Both 1%, and a shared outage", outage=0.9)
TRIPLED = Case("1% becomes 3%", new=0.03)

CASES = (
    Case("Both 1%"),
    Case("Both 30%", stable=0.3, new=0.3),
    OUTAGE,
    OUTAGE._replace(title="Both 1%, and a shared outage: 1 of 2", replicas=2, weights=(50,)),
    Case("Both 1%, quiet", requests=300),
    Case("No errors, quiet", stable=0, new=0, requests=300),
    PODS_DIFFER,
    PODS_DIFFER._replace(title="Pods differ: 5 of 50 at first", replicas=50),
    PODS_DIFFER._replace(title="Pods differ: 1 of 10, one step of 10m", weights=(10,), hold="10m"),
    PODS_DIFFER._replace(title="Pods differ: 1 of 10, holds of 1h", hold="1h"),
    PODS_DIFFER._replace(title="Pods differ: 1 of 10, a fourth step of 90%", weights=(10, 25, 50, 90)),
    PODS_DIFFER._replace(title="Pods differ: 1 of 2, one step", replicas=2, weights=(50,)),
    TRIPLED,
    TRIPLED._replace(title="1% becomes 3%, quiet", requests=300),
    TRIPLED._replace(title="1% becomes 3%, pods differ: 1 of 10", spread=0.3),
    TRIPLED._replace(title="1% becomes 3%, pods differ: 5 of 50", spread=0.3, replicas=50),
    TRIPLED._replace(title="1% becomes 3% in step 3, after 2h", hold="1h", bad_from_step=3),
    Case("1% becomes 2%", new=0.02),
    Case("1% becomes 2%, one step of 10m", new=0.02, weights=(10,), hold="10m"),
    Case("1% becomes 10%", new=0.1),
    Case("0.01% becomes 0.5%", stable=0.0001, new=0.005),
    Case("0.01% becomes 0.5%, quiet", stable=0.0001, new=0.005, requests=300),
)


class Figures(NamedTuple):
    stopped: float  # a share of the runs
    in_first_step: float
    seconds: float | None  # medians of the runs that were stopped
    bad_requests: float | None


Results = dict[Case, dict[str, Figures]]  # by rule


def measure(case: Case, rule: str, runs: int) -> Figures:
    endings = (play(case, RULES[rule](), seed) for seed in range(runs))
    stopped = [ending for ending in endings if ending.stopped_in_step]
    # To stop a release that has not yet turned bad is no catch.
    caught = [ending for ending in stopped if (ending.stopped_in_step or 0) >= case.bad_from_step]
    return Figures(
        len(caught) / runs,
        sum(ending.stopped_in_step == 1 for ending in caught) / runs,
        median(ending.seconds for ending in caught) if caught else None,
        median(ending.bad_requests for ending in caught) if caught else None,
    )
