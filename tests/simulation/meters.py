"""What the gates measure. The real runner drives these meters, and each look is noted for the oracles."""

import asyncio
from typing import NamedTuple

import msgspec

from controller.gates.meter import GateMeter, NoData
from controller.model.endpoints import Endpoint, Endpoints, EndpointType
from controller.model.measurement import Measurement, Verdict
from controller.model.timestamp import Timestamp
from tests.simulation.objects import NAMESPACE

PASS, FAIL, UNSURE, ERROR, SILENCE, UNUSABLE = "pass", "fail", "unsure", "error", "silence", "unusable"
_VERDICTS = {PASS: Verdict.PASSED, FAIL: Verdict.FAILED, UNSURE: Verdict.UNDECIDED}
_GIVES_UP_AFTER = 5.0

# The planner checks their names. Nothing is sent to them.
ENDPOINTS = Endpoints(
    Endpoint(name, type_, f"http://{name}.invalid", [NAMESPACE])
    for name, type_ in (("metrics", EndpointType.PROMETHEUS), ("tests", EndpointType.WEBHOOK))
)


class Answer(NamedTuple):
    says: str = PASS
    takes: float = 0.1  # A slow answer may outlive its step, its attempt or its leader.


class Look(NamedTuple):
    process: object
    gate: str
    check: dict  # what was asked, as the policy spells it
    replica_set: str  # the uid of the new one
    began: float  # its data reaches this far
    ended: float
    says: str


class ScriptedMeter(GateMeter):
    def __init__(self, world, process, _run):
        self._world, self._process, self._samples = world, process, 0

    async def look(self, run, now):
        world, gate = self._world, run.gate
        says, takes = world.answers[gate.name]
        await asyncio.sleep(_GIVES_UP_AFTER if says == SILENCE else takes)
        check, new = msgspec.to_builtins(gate.check), run.new.metadata.uid
        world.looks.append(Look(self._process, gate.name, check, new, now, world.loop.wall(), says))
        world.tally["look", says] += 1
        world.say(f"gate {gate.name} on {run.new.name}: {says}")
        if says not in _VERDICTS:
            raise NoData(says, needs_mending=says == UNUSABLE)
        self._samples += 1
        return Measurement(_VERDICTS[says], says, until=Timestamp(now), samples=self._samples)
