"""One soak, from an empty cluster to a judged rest."""

import math
import subprocess
import time
from collections import Counter
from contextlib import ExitStack, closing
from copy import deepcopy
from dataclasses import dataclass
from random import Random
from statistics import median

from controller.model.resources import CUSTOM, NAMESPACES, NATIVE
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
from tests.support.webhook import Webhook

NAMESPACE = "default"
NEIGHBOUR = "neighbour"
"""The namespace whose webhook hangs at times."""

_TIME_TO_REST = 180
# A rollout that waited for a worker would see each write that hangs time out again and again.
_MAX_TIMEOUTS_DURING_A_ROLLOUT = 2


@dataclass(frozen=True)
class Pace:
    """Seconds between one and the next."""

    change: float = 0.5
    fault: float = 0.25
    new_leader: float = 45
    api_restart: float = 280
    restore: float = 130
    hang: float = 70
    rest: float = 400

    # Seconds that each lasts: the work that a restore undoes, a hang, and the Lease.
    undone: float = 15
    hung: float = 20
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
        sandbox = stack.enter_context(ExtendedSandbox(api_server_flags=["--watch-cache=false"], forked=False))
        confine_rollwright(sandbox)
        subprocess.run(
            [*ROLLWRIGHT, "install", "--crds-only", "--kubeconfig", sandbox.kubeconfig], check=True
        )
        api = stack.enter_context(closing(Api(sandbox)))
        history = stack.enter_context(closing(History(api, NAMESPACE)))
        api.create(NAMESPACES, None, {"metadata": {"name": NEIGHBOUR}})
        webhook = stack.enter_context(closing(Webhook(sandbox, api, NEIGHBOUR)))
        users = {name: Users(api, name, Random(f"{name} {seed}")) for name in (NAMESPACE, NEIGHBOUR)}
        proxies = [FaultProxy(sandbox.kubeconfig_for(user)) for user in ("rollwright", "rollwright-2")]
        seats = [Seat(sandbox, stack.enter_context(proxy), pace.lease) for proxy in proxies]
        run = _Run(api, history, users, Faults(sandbox, api, webhook, *seats, Random(f"faults {seed}")), tell)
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
        self._at_backup = None

    def go(self, seconds, pace):
        faults = self._faults
        self._come_to_rest()
        chores = {
            **{users.act: pace.change * len(self._users) for users in self._users.values()},
            faults.disturb: pace.fault,
            faults.depose_leader: pace.new_leader,
            faults.restart_api_server: pace.api_restart,
            self._back_up: pace.restore,
            self._hang_webhook: pace.hang,
            self._come_to_rest: pace.rest,
            self._measure: 1,
            self._report: 60,
        }
        sequels = {
            self._back_up: (self._restore, pace.undone),
            self._hang_webhook: (faults.mend_webhook, pace.hung),
        }
        # Time spent waiting for the cluster is not counted, so that a slow machine leaves out no fault.
        blocking = self._restore, self._back_up, self._hang_webhook
        began, due = time.monotonic(), dict(chores)
        while due[chore := min(due, key=due.get)] < seconds:
            time.sleep(max(0, began + due[chore] - time.monotonic()))
            faults.tend()
            started = time.monotonic()
            chore()
            if chore in blocking:
                began += time.monotonic() - started
            if chore in sequels:
                sequel, after = sequels[chore]
                due[sequel] = due[chore] + after
            due[chore] = time.monotonic() - began + chores.get(chore, math.inf)
            self._judge()
        self._come_to_rest()
        self._expect_silence_after_a_kill()
        assert not faults.forbidden(), f"a right is missing from manifests/: {faults.forbidden()[0]}"
        changes = sum((users.changes for users in self._users.values()), Counter())
        return Outcome(faults.happened, changes, self._observer.judged, self._megabytes)

    def _judge(self, up_to=math.inf):
        for write in self._history.take(up_to):
            self._observer.see(write)

    def _back_up(self):
        backup = self._faults.back_up()
        self._history.catch_up()
        self._judge(up_to=backup.revision)
        styles = {users: dict(users.styles) for users in self._users.values()}
        self._at_backup = backup, deepcopy(self._observer), styles

    def _restore(self):
        """The observer and the users go back with the cluster. No oracle makes an exception for it."""
        self._history.catch_up()
        self._judge()
        backup, observer, styles = self._at_backup
        self._history.start_from(self._faults.restore(backup))
        observer.judged, self._observer = self._observer.judged, observer
        for users, then in styles.items():
            users.styles = then

    def _hang_webhook(self):
        """The other faults pause until a rollout in the other namespace has shown that it goes on."""
        self._faults.tend(calm=True)
        barrier(self._api, NATIVE, NAMESPACE)  # So a leader is at work.
        hang = self._faults.hang_webhook()
        self._users[NEIGHBOUR].roll_all()
        hang.wait()
        for kind in (NATIVE, CUSTOM):
            before = len(hang.ended)
            barrier(self._api, kind, NAMESPACE)
            timeouts = max(Counter(rs.name for rs in hang.ended[before:]).values(), default=0)
            complaint = f"a rollout waited while a write in another namespace timed out {timeouts} times"
            require(timeouts <= _MAX_TIMEOUTS_DURING_A_ROLLOUT, 11, complaint)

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
            for write in seat.proxy.writes(f"/namespaces/({NAMESPACE}|{NEIGHBOUR})/")
            if write.at > began and BARRIER not in write.path and BARRIER.encode() not in write.body
        ]
