"""The Python API. See docs/reference/python-api.md; no other module of `controller` is for callers."""

from controller.api.client import Client
from controller.errors import BadInput, Failure
from controller.kube.errors import Conflict, NotFound, Refused, Unanswered, Unauthorized
from controller.model.pod import Cause
from controller.operations.check.results import CheckResult, GateCheck
from controller.operations.diff.preview import Preview, PreviewList
from controller.operations.update import UpdateResult
from controller.views.history import Comparison, History, Revision
from controller.views.results import (
    ConfigChange,
    FieldChange,
    GateState,
    GateSummary,
    KeyChange,
    Move,
    RolloutList,
    RolloutStatus,
    RolloutSummary,
    State,
    TrafficSummary,
)
from controller.views.wait import DeploymentDeleted, RolloutFailed, WaitError, WaitTimedOut

__all__ = [
    "BadInput",
    "Cause",
    "CheckResult",
    "Client",
    "Comparison",
    "ConfigChange",
    "Conflict",
    "DeploymentDeleted",
    "Failure",
    "FieldChange",
    "GateCheck",
    "GateState",
    "GateSummary",
    "History",
    "KeyChange",
    "Move",
    "NotFound",
    "Preview",
    "PreviewList",
    "Refused",
    "Revision",
    "RolloutFailed",
    "RolloutList",
    "RolloutStatus",
    "RolloutSummary",
    "State",
    "TrafficSummary",
    "Unanswered",
    "Unauthorized",
    "UpdateResult",
    "WaitError",
    "WaitTimedOut",
]
