"""A gate, as a policy declares it. See docs/reference/gates.md."""

import math
import re
from collections.abc import Callable
from enum import StrEnum
from typing import Annotated

import msgspec

from controller.model import queries
from controller.model.duration import parse_duration
from controller.model.name_rules import DNS_LABEL, OBJECT_NAME

MAX_GATES = 10
IN_A_ROW = 3  # the measurements that decide a `threshold` gate
FALSE_ALARMS = 0.05  # the share of good releases that all the `compare` gates of a policy may fail

# Names go into messages, labels and URLs.
Name = Annotated[str, msgspec.Meta(pattern=rf"^{DNS_LABEL}\Z")]
ObjectName = Annotated[str, msgspec.Meta(pattern=rf"^{OBJECT_NAME}\Z")]
_Query = Annotated[str, msgspec.Meta(min_length=1, max_length=4096)]


class GateKind(StrEnum):
    COMPARE = "compare"
    THRESHOLD = "threshold"
    JOB = "job"
    WEBHOOK = "webhook"

    @property
    def is_metric(self) -> bool:
        """A metric gate watches until the release ends. The others run once in each step."""
        return self in (GateKind.COMPARE, GateKind.THRESHOLD)


class Declared(msgspec.Struct, frozen=True, omit_defaults=True, rename="camel", forbid_unknown_fields=True):
    """An unknown field is refused, since ignoring it could let a bad release pass."""


class Compare(Declared, frozen=True):
    endpoint: Name
    bad: _Query
    total: _Query
    tolerance: Annotated[float, msgspec.Meta(ge=1, le=100)] = 1.5
    negligible: str = "1%"

    def __post_init__(self) -> None:
        check_field("bad", queries.counters, self.bad)
        check_field("total", queries.counters, self.total)
        if not re.fullmatch(r"[0-9]{1,2}(\.[0-9]{1,6})?%", self.negligible):
            raise ValueError("negligible must be a percentage below 100%, such as 0.5%")

    @property
    def negligible_share(self) -> float:
        return float(self.negligible[:-1]) / 100


class Threshold(Declared, frozen=True):
    endpoint: Name
    query: _Query
    min: float | None = None
    max: float | None = None

    def __post_init__(self) -> None:
        check_field("query", queries.variables_in, self.query)
        if self.min is None and self.max is None:
            raise ValueError("it needs min, max or both")
        if not self.limits[0] <= self.limits[1]:
            raise ValueError("min is above max")

    @property
    def limits(self) -> tuple[float, float]:
        return -math.inf if self.min is None else self.min, math.inf if self.max is None else self.max


class Job(Declared, frozen=True):
    from_cron_job: ObjectName


class Webhook(Declared, frozen=True):
    endpoint: Name
    metadata: dict[str, str] = {}


Check = Compare | Threshold | Job | Webhook


class Gate(Declared, frozen=True):
    name: Name
    interval: str = "30s"
    warm_up: str | None = None
    timeout: str = "30m"
    dry_run: bool = False
    compare: Compare | None = None
    threshold: Threshold | None = None
    job: Job | None = None
    webhook: Webhook | None = None

    def __post_init__(self) -> None:
        if sum(getattr(self, kind) is not None for kind in GateKind) != 1:
            raise ValueError(f"it needs exactly one of {', '.join(GateKind)}")
        check_field("interval", parse_duration, self.interval)
        check_field("warmUp", parse_duration, self.warm_up or "0s")
        check_field("timeout", parse_duration, self.timeout)
        if self.interval_seconds < 1:
            raise ValueError("interval must be at least 1s")
        if self.timeout_seconds <= self.warm_up_seconds:
            raise ValueError(f"timeout must be longer than warmUp, which is {self.warm_up_seconds:g}s")

    @property
    def kind(self) -> GateKind:
        return next(kind for kind in GateKind if getattr(self, kind) is not None)

    @property
    def check(self) -> Check:
        check: Check = getattr(self, self.kind)
        return check

    @property
    def variables(self) -> frozenset[str]:
        """Those that its queries use."""
        if self.compare:
            return queries.variables_in(self.compare.bad) | queries.variables_in(self.compare.total)
        return queries.variables_in(self.threshold.query) if self.threshold else frozenset()

    @property
    def interval_seconds(self) -> float:
        return parse_duration(self.interval)

    @property
    def warm_up_seconds(self) -> float:
        return parse_duration(self.warm_up or ("30s" if self.kind.is_metric else "0s"))

    @property
    def timeout_seconds(self) -> float:
        return parse_duration(self.timeout)


def check_field(field: str, parse: Callable[[str], object], text: str) -> None:
    try:
        parse(text)
    except ValueError as error:
        raise ValueError(f"{field} {error}") from None
