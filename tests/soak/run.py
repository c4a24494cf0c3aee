"""One soak, from an empty cluster to a judged rest."""

import subprocess
import time
from collections import Counter
from contextlib import ExitStack, closing
from dataclasses import dataclass
from random import Random
from statistics import median

from controller.model.resources import CUSTOM, NATIVE
from controller.sandbox.cluster import ROLLWRIGHT
from tests.soak.faults import Faults, Seat
from tests.soak.history import MARKER, History
from tests.soak.observer import Broken, Observer, require
from tests.soak.rest import is_at_rest
from tests.soak.users import Users
from tests.support.api import Api
from tests.support.deployments import BARRIER, barrier
from tests.support.proxy import FaultProxy
from tests.support.sandbox import ExtendedSandbox
from tests.support.service_accounts import confine_rollwright
from tests.support.waiting import wait_for

NAMESPACE = "default"
_TIME_TO_REST = 180


@dataclass(frozen=True)
class Pace:
    """Seconds between one and the next, and the length of the Lease."""

    change: float = 0.5
    fault: float = 0.25
    new_leader: float = 45
    api_restart: float = 280
    rest: float = 400
    lease: int = 10


@dataclass
class Outcome:
    faults: Counter
    changes: Counter
    writes: Counter
    megabytes: list

    def memory_by_quarter(self):
        size = len(self.megabytes) / 4
        return [median(self.megabytes[int(size * part) : int(size * (part + 1))]) for part in range(4)]


def soak(seconds, seed, pace, tell=lambda news: None):
    """Raises Broken at the first write that breaks an invariant."""
    with ExitStack() as stack:
        sandbox = stack.enter_context(ExtendedSandbox(api_server_flags=["--watch-cache=false"]))
        confine_rollwright(sandbox)
        subprocess.run(
            [*ROLLWRIGHT, "install", "--crds-only", "--kubeconfig", sandbox.kubeconfig], check=True
        )
        api = stack.enter_context(closing(Api(sandbox)))
        history = stack.enter_context(closing(History(api, NAMESPACE)))
        users = Users(api, NAMESPACE, Random(f"users {seed}"))
        proxies = [FaultProxy(sandbox.kubeconfig_for(user)) for user in ("rollwright", "rollwright-2")]
        seats = [Seat(sandbox, stack.enter_context(proxy), pace.lease) for proxy in proxies]
        run = _Run(api, history, users, Faults(sandbox, *seats, Random(f"faults {seed}")), tell)
        try:
            return run.go(seconds, pace)
        except BaseException:
            for seat in seats:
                print(f"--- {seat.process.log_file.name}\n{seat.process.log()[-10_000:]}")
            raise


class _Run:
    def __init__(self, api, history, users, faults, tell):
        self._api = api
        self._history = history
        self._users = users
        self._faults = faults
        self._tell = tell
        self._observer = Observer()
        self._megabytes = []

    def go(self, seconds, pace):
        faults = self._faults
        self._come_to_rest()
        chores = {
            self._users.act: pace.change,
            faults.disturb: pace.fault,
            faults.depose_leader: pace.new_leader,
            faults.restart_api_server: pace.api_restart,
            self._come_to_rest: pace.rest,
            self._measure: 1,
            self._report: 60,
        }
        began = time.monotonic()
        due = {chore: began + every for chore, every in chores.items()}
        while due[chore := min(due, key=due.get)] < began + seconds:
            time.sleep(max(0, due[chore] - time.monotonic()))
            faults.tend()
            chore()
            due[chore] = time.monotonic() + chores[chore]
            self._judge()
        self._come_to_rest()
        self._expect_silence_after_a_kill()
        assert not faults.forbidden(), f"a right is missing from manifests/: {faults.forbidden()[0]}"
        return Outcome(faults.happened, self._users.changes, self._observer.judged, self._megabytes)

    def _judge(self):
        for write in self._history.take():
            self._observer.see(write)

    def _measure(self):
        self._megabytes.append(self._faults.veteran.megabytes())

    def _report(self):
        faults, writes = self._faults.happened.total(), self._observer.judged.total()
        self._tell(f"{faults} faults, {writes} writes judged, {self._megabytes[-1]:.1f} MB")

    def _restless(self):
        self._faults.tend(calm=True)
        self._history.catch_up()
        self._judge()
        families = self._observer.families.values()
        return [each for each in families if each.deployment.name != MARKER and not is_at_rest(each)]

    def _come_to_rest(self):
        deadline = time.monotonic() + _TIME_TO_REST
        while restless := self._restless():
            if time.monotonic() > deadline:
                raise Broken(6, f"not at rest {_TIME_TO_REST} s after the last fault: {restless[0]}")
            time.sleep(0.5)

    def _expect_silence_after_a_kill(self):
        """A new process, which knows only what is stored, finds nothing to do."""
        seats = self._faults.seats
        wait_for(lambda: not self._writes_during_a_barrier(), "the last writes", _TIME_TO_REST)
        leader = max(seats, key=Seat.last_held_lease)
        for seat in seats:
            seat.kill()
        leader.start()
        writes = self._writes_during_a_barrier()
        require(not writes, 7, f"at rest, a new leader wrote {writes}")
        leader.kill()
        self._history.catch_up()
        self._judge()

    def _writes_during_a_barrier(self):
        began = time.monotonic()
        for kind in (NATIVE, CUSTOM):
            barrier(self._api, kind, NAMESPACE)
        return [
            write
            for seat in self._faults.seats
            for write in seat.proxy.writes(f"/namespaces/{NAMESPACE}/")
            if write.at > began and BARRIER not in write.path and BARRIER.encode() not in write.body
        ]
