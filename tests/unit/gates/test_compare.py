"""The `compare` meter at its defaults, with scrapes that are slow and out of phase. Time is virtual."""

import math
import random
import re
from contextlib import nullcontext, suppress
from dataclasses import replace

import msgspec
import pytest

from controller.gates.compare import CompareMeter
from controller.gates.meter import NoData, Reach
from controller.model.endpoints import Endpoint, Endpoints, EndpointType
from controller.model.measurement import Verdict
from controller.model.pod import Pod
from controller.model.resources import CUSTOM
from tests.support.canaries import stable
from tests.support.gates import compare
from tests.support.pods import pod
from tests.support.snapshots import START, table

REQUESTS = 100  # a second, for each pod
ENDPOINTS = Endpoints([Endpoint("prometheus", EndpointType.PROMETHEUS, "", ["*"])])


@pytest.fixture(scope="module")
def run():
    gate = compare(interval=None, warmUp=None)
    return stable(CUSTOM, steps=[{"weight": 50}], gates=[gate]).roll("v2").passes[-1].report.gate_runs[0]


class TwoPods:
    """The API server and Prometheus, for the pods `new` and `stable`. `rate` takes a pod and a second."""

    def __init__(self, run, rate, *, every=30, phases=(0, 0)):
        self.run, self.rate, self.every, self.now = run, rate, every, 0
        self.phases = dict(zip(("new", "stable"), phases, strict=True))
        self.new_leader()

    def new_leader(self):
        self.meter = CompareMeter(Reach(self, self, lambda: ENDPOINTS), self.run, self.run.gate.compare)

    async def look_until(self, second):
        while self.now < second and self.run.recorded.verdict is not Verdict.FAILED:
            self.now += 30
            with suppress(NoData):
                self.run = replace(self.run, recorded=await self.meter.look(self.run, START + self.now))
        return self.run.recorded

    async def list_as(self, *_, **__):
        owners = {
            name: [{"uid": getattr(self.run, name).metadata.uid, "controller": True}] for name in self.phases
        }
        bodies = (
            pod(ready=True) | {"metadata": {"name": name, "ownerReferences": owners[name]}} for name in owners
        )
        return [msgspec.convert(body, Pod) for body in bodies]

    def turn(self, *_):
        return nullcontext()

    async def post(self, *_, form, **__):
        name, milliseconds = re.search(r"\(\?:(.*?)\).*\[(\d+)ms", form["query"]).groups()
        end = round(float(form["time"]) - START)
        seconds = range(end - int(milliseconds) // 1000, end + 1)
        scrapes = [at for at in seconds if at % self.every == self.phases.get(name)]
        rate = self.rate if "5.." in form["query"] else lambda *_: 1
        values = [
            [START + at, math.floor(REQUESTS * sum(rate(name, t) for t in range(at)))] for at in scrapes
        ]
        result = [{"metric": {"pod": name}, "values": values}] * bool(values)
        return 200, msgspec.json.encode({"data": {"result": result}})


def rates(new, old):
    return lambda name, _second: new if name == "new" else old


@table("phases", {"in the same windows": (10, 20), "in alternate windows": (10, 40)})
@table(
    ("rate", "verdict"), {"equal": (rates(0.02, 0.02), "passed"), "worse": (rates(0.005, 0.0001), "failed")}
)
async def test_scrapes_may_be_slower_than_the_interval(run, phases, rate, verdict):
    assert (await TwoPods(run, rate, every=60, phases=phases).look_until(400)).verdict == verdict


@table("every", {f"every {seconds}s": seconds for seconds in (15, 30, 60)})
async def test_an_outage_that_both_share_fails_nothing_whenever_they_are_scraped(run, every):
    chance = random.Random(every)
    for _ in range(15):
        phases = chance.randrange(every), chance.randrange(every)
        outage = range(began := chance.randrange(200, 260), began + chance.choice([5, 40, 120]))
        pods = TwoPods(
            run, lambda _, second, bad=outage: 0.9 if second in bad else 0.01, every=every, phases=phases
        )
        assert (await pods.look_until(600)).verdict == "passed", (phases, outage)


async def test_a_pass_outlives_the_stable_pods_and_any_number_of_leaders(run):
    pods = TwoPods(run, rates(0.02, 0.02))
    compared = await pods.look_until(300)
    del pods.phases["stable"]
    for second in (400, 500):
        pods.new_leader()
        found = await pods.look_until(second)
        assert (found.verdict, found.stable) == ("passed", compared.stable)


async def test_no_pass_stands_against_errors_that_cannot_be_compared(run):
    pods = TwoPods(run, lambda _, second: 0.5 if second > 400 else 0.001)
    assert (await pods.look_until(300)).verdict == "passed"
    del pods.phases["stable"]
    found = await pods.look_until(700)
    assert found.verdict == "undecided"
    assert re.match(
        r"lately 50% bad on revision 2 .*no requests on revision 1 to compare with", found.summary
    )
