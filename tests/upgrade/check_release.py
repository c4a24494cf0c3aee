"""The release's real controller and command line, beside these. `make upgrade-test` runs this."""

import json
import signal
import time
from contextlib import contextmanager

import pytest

from controller.model.resources import CRDS, CUSTOM, EVENTS, LEASES
from controller.sandbox.cluster import ROLLWRIGHT
from tests.support import waiting
from tests.support.rollouts import wait_failed, wait_held
from tests.support.waiting import wait_for
from tests.upgrade import cases
from tests.upgrade.observations import (
    assert_clocks_end_on_time,
    clock_end,
    failures,
    settle,
    summaries,
    summary,
    undisturbed,
)
from tests.upgrade.versions import CommandLine, released_program

pytestmark = pytest.mark.timeout(900)

RELEASED, NEW = "released", "new"
OTHER = {RELEASED: NEW, NEW: RELEASED}


class Upgrade:
    """Both versions in one namespace. One controller holds the Lease, and the other stands by."""

    def __init__(self, sandbox, api, namespace, controllers, release):
        self.api = api
        self.namespace = namespace
        self.leader = None
        self._sandbox = sandbox
        self._controllers = controllers
        self._programs = {RELEASED: release, NEW: ROLLWRIGHT}
        self._running = {}
        self.cli = {
            version: CommandLine(each, sandbox, namespace) for version, each in self._programs.items()
        }

    def begin(self, leader, crd):
        self.cli[crd].install_crd()
        self.leader = leader
        self._start(leader)
        wait_for(self._holder, "a leader")
        self._start(OTHER[leader])

    def create(self, *chosen, **options):
        """By the leader and its own command line."""
        deployments = cases.create(self.api, self.namespace, self.cli[self.leader], chosen, **options)
        self.settle()
        return deployments

    def hand_over(self):
        with self.no_leader():
            pass

    @contextmanager
    def no_leader(self):
        """The leader stops before the block. After it the other version leads, and this one stands by."""
        self.check_policies()
        former, successor, holder = self.leader, self._running[OTHER[self.leader]], self._holder()
        successor.send_signal(signal.SIGSTOP)
        assert self._running[former].stop() == 0
        yield
        successor.send_signal(signal.SIGCONT)
        wait_for(lambda: self._holder() not in (None, holder), "the standby to lead")
        self.leader = OTHER[former]
        self._start(former)
        self.settle()

    def settle(self):
        settle(self.api, self.namespace)

    def check_policies(self):
        """The release takes an annotation that it does not know, under its prefix, for a malformed policy."""
        assert failures(self.api, self.namespace) == {}
        reasons = {event["reason"] for event in self.api.list(EVENTS, self.namespace)}
        assert "InvalidRolloutPolicy" not in reasons
        assert not any("InvalidRolloutPolicy" in each.log() for each in self._controllers.processes)

    def _start(self, version):
        user = {RELEASED: "rollwright", NEW: "rollwright-2"}[version]
        self._running[version] = self._controllers.run(
            *("--native", "--builtin-is-off", "-n", self.namespace, "--system-namespace", self.namespace),
            "--lease-duration=40",
            program=self._programs[version],
            kubeconfig=self._sandbox.kubeconfig_for(user),
        )
        waiting.alarms.append(self._running[version].check)

    def _holder(self):
        leases = self.api.list(LEASES, self.namespace)
        assert len(leases) <= 1, "the two versions must share a Lease"
        return next((lease["spec"].get("holderIdentity") or None for lease in leases), None)


@pytest.fixture(scope="session")
def release():
    return released_program()


@pytest.fixture
def _no_crd(admin):
    """Each test installs the version of its choice."""
    admin.delete(CRDS, None, str(CUSTOM))
    wait_for(lambda: not admin.find(CRDS, None, str(CUSTOM)), "the CRD to go")


@pytest.fixture
def upgrade(_no_crd, sandbox, admin, namespace, own_controllers, release):
    alarms = list(waiting.alarms)
    both = Upgrade(sandbox, admin, namespace, own_controllers, release)
    yield both
    waiting.alarms[:] = alarms
    both.check_policies()


def test_the_lead_goes_back_and_forth_and_no_pod_step_clock_or_abort_is_lost(upgrade, admin, namespace):
    upgrade.begin(RELEASED, crd=RELEASED)
    deployments = upgrade.create(*cases.SETTLED, *cases.WITH_CLOCK)
    before = summaries(upgrade.cli[RELEASED])

    def check(moment):
        for version, cli in upgrade.cli.items():
            listed = summaries(cli)
            for web in deployments:
                assert listed[web.name] == before[web.name], f"{web.name}, by the {version} `list`, {moment}"

    def hand_over(crd):
        with undisturbed(admin, namespace):
            upgrade.hand_over()
        check(f"under the {upgrade.leader} controller and the {crd} CRD")

    for _ in range(3):
        hand_over(RELEASED)
    assert upgrade.leader == NEW
    with undisturbed(admin, namespace):
        upgrade.cli[NEW].install_crd()
    check("after the CRD is upgraded")
    for _ in range(2):
        hand_over(NEW)


def test_the_released_crd_causes_no_writes_at_rest(upgrade, audit):
    """It prunes the fields of the status that it does not know."""
    upgrade.begin(NEW, crd=RELEASED)
    deployments = upgrade.create("at-rest", "timed-step", "aborted", "deadline")
    audit.reset()
    for web in deployments:
        web.patch({"metadata": {"labels": {"team": "blue"}}})
    upgrade.settle()
    assert [write for write in audit.writes() if write.resource != LEASES.plural] == []


@pytest.mark.parametrize("crd", [RELEASED, NEW], ids="{}-crd".format)
@pytest.mark.parametrize("first", [RELEASED, NEW], ids="{}-first".format)
def test_an_abort_outlives_its_replica_set_at_each_handover(upgrade, admin, namespace, first, crd):
    upgrade.begin(first, crd)
    deployments = upgrade.create(cases.DELETED)
    for _ in range(2):
        with undisturbed(admin, namespace), upgrade.no_leader():
            for web in deployments:
                cases.delete_aborted_replica_set(web)
        listed = summaries(upgrade.cli[upgrade.leader])
        for web in deployments:
            assert listed[web.name]["aborted"], f"{web.name}, under the {upgrade.leader} controller"
    for web in deployments:
        upgrade.cli[first]("retry", web.name)
        wait_held(web, v1=3, v2=1)


@pytest.mark.parametrize(("first", "crd"), [(RELEASED, RELEASED), (NEW, NEW)], ids=["upgrade", "downgrade"])
def test_a_hold_and_a_deadline_end_on_time_after_a_late_handover(upgrade, first, crd):
    upgrade.begin(first, crd)
    deployments = upgrade.create(*cases.WITH_CLOCK, seconds=25)
    listed = summaries(upgrade.cli[first])
    ends = {web.name: clock_end(listed[web.name]) for web in deployments}
    # So late that a clock which started again would miss its end by more than a busy machine does.
    wait_for(lambda: time.time() > min(ends.values()) - 7, "the clocks to near their end")
    upgrade.hand_over()
    assert_clocks_end_on_time(deployments, ends)


@pytest.mark.parametrize(("first", "crd"), [(RELEASED, RELEASED), (NEW, RELEASED), (NEW, NEW)])
def test_what_was_ordered_under_one_controller_holds_under_the_other(upgrade, admin, namespace, first, crd):
    """When the first leads again, whatever it had recorded is out of date."""
    upgrade.begin(first, crd)
    deployments = upgrade.create("aborted", "retried", "first-step", "aborted-and-replaced")

    def hand_over():
        before = summaries(upgrade.cli[upgrade.leader])
        with undisturbed(admin, namespace):
            upgrade.hand_over()
        after = summaries(upgrade.cli[upgrade.leader])
        for web in deployments:
            assert after[web.name] == before[web.name], f"{web.name}, under the {upgrade.leader} controller"

    def move_on(web):
        cli = upgrade.cli[upgrade.leader]
        match cases.case_of(web):
            case "aborted":
                cli("retry", web.name)
                wait_held(web, v1=3, v2=1)
            case "retried":
                cli("abort", web.name)
                wait_failed(web, v1=4, v2=0)
            case "first-step":
                cli("promote", web.name)
                wait_held(web, v1=2, v2=2)
            case "aborted-and-replaced":
                wait_held(web.roll("v1").update("v2"), v1=3, v2=1)

    hand_over()
    cases.in_parallel(move_on, deployments)
    upgrade.settle()
    hand_over()


@pytest.mark.parametrize(("controller", "crd"), [(NEW, NEW), (NEW, RELEASED), (RELEASED, RELEASED)])
def test_the_command_line_of_the_other_version_works(upgrade, controller, crd, tmp_path):
    upgrade.begin(controller, crd)
    cli, own_cli = upgrade.cli[OTHER[controller]], upgrade.cli[controller]

    def status(web):
        """Both versions tell the same."""
        web.settle()
        told = summary(json.loads(cli("status", web.name, "-o", "json")))
        assert told == summaries(cli)[web.name] == summaries(own_cli)[web.name]
        return told["state"], told["aborted"], told["step"] and told["step"]["number"]

    def history(web):
        revisions = json.loads(cli("history", web.name, "-o", "json"))["revisions"]
        return [(each["revision"], each["images"], each["stable"]) for each in revisions]

    def steer(web):
        assert status(web) == ("holding", False, 1)
        cli("promote", web.name)
        assert status(wait_held(web, v1=2, v2=2)) == ("holding", False, 2)
        cli("abort", web.name)
        assert status(wait_failed(web, v1=4, v2=0)) == ("failed", True, None)
        cli("promote", web.name, exit_code=1)
        cli("retry", web.name)
        assert status(wait_held(web, v1=3, v2=1)) == ("holding", False, 1)
        assert history(web) == [(1, ["app:v1"], True), (2, ["app:v2"], False)]
        cli("undo", web.name)
        cli("status", web.name, "--timeout=50s")
        assert web.sizes() == {"v1": 4, "v2": 0}

        folder = tmp_path / web.name
        own_cli("pull", web.name, folder)
        cli("pull", web.name, folder, "--update")
        file = folder / f"{web.name}.yaml"
        file.write_text(file.read_text().replace("app:v1", "app:v3"))
        cli("push", folder)
        wait_held(web, v1=3, v2=0, v3=1)
        own_cli("pull", web.name, folder, "--update")
        cli("promote", web.name, "--full")
        cli("status", web.name, "--timeout=50s")
        assert history(web) == [(2, ["app:v2"], False), (3, ["app:v1"], False), (4, ["app:v3"], True)]

    deployments = upgrade.create("first-step")
    cases.in_parallel(steer, deployments)
