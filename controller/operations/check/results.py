"""What `check` has found. The fields are also the keys of `-o json`, so they keep their names for ever."""

from dataclasses import dataclass, field
from typing import Literal

from controller.views.results import DeploymentResult, Requests

Role = Literal["stable", "new"]


@dataclass(frozen=True)
class QueryCheck:
    field: str  # total, bad or query
    query: str  # with its variables filled in
    series: int | None  # None if there was no answer
    pods: int | None  # how many of the revision's pods those series name


@dataclass(frozen=True)
class RevisionCheck:
    revision: int | None
    role: Role
    ready_pods: int
    message: str
    queries: tuple[QueryCheck, ...] = ()
    requests: Requests | None = None  # of `compare`
    value: float | None = None  # of `threshold`


@dataclass(frozen=True)
class GateCheck:
    name: str
    kind: Literal["compare", "threshold", "job", "webhook"]
    dry_run: bool
    ok: bool
    problems: tuple[str, ...]  # why it could not work
    warnings: tuple[str, ...]
    notes: tuple[str, ...]
    revisions: tuple[RevisionCheck, ...]


@dataclass(frozen=True)
class CheckResult(DeploymentResult):
    policy: str | None  # the name of the RolloutPolicy in force
    ok: bool
    message: str
    gates: tuple[GateCheck, ...]


@dataclass
class Remarks:
    """What is to be said of one gate, while it is being checked."""

    problems: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
