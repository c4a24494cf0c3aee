"""What the runner asks of each kind of gate."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple

from controller.errors import Failure
from controller.gates.http import EndpointClient
from controller.kube.client import ApiClient
from controller.model.endpoints import Endpoints
from controller.model.measurement import GateRun, Measurement


class NoData(Failure):
    """A look found nothing. Its words go into the status, so they quote no reply."""

    def __init__(self, words: str, *, needs_mending: bool = False) -> None:
        super().__init__(words)
        self.needs_mending = needs_mending


class Reach(NamedTuple):
    """All that a gate can reach."""

    api: ApiClient
    http: EndpointClient
    endpoints: Callable[[], Endpoints]  # as the file is now


class GateMeter(ABC):
    """Measures one run, and keeps what it needs from one look to the next."""

    @abstractmethod
    async def look(self, run: GateRun, now: float) -> Measurement:
        """All that was found so far. A Failure says why this look adds nothing."""

    def wait(self, run: GateRun, now: float) -> float:
        """Seconds until the next look."""
        return run.gate.interval_seconds

    async def clean_up(self, run: GateRun) -> None:
        """Called when the run is over, but not when another leader is to go on with it."""
        return
