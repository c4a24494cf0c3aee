"""This controller and command line, on objects and files that the release stored. See capture.py."""

import time

import pytest

from controller.sandbox.cluster import ROLLWRIGHT
from tests.support.rollouts import wait_failed, wait_held
from tests.upgrade import cases, stored
from tests.upgrade.observations import (
    assert_clocks_end_on_time,
    clock_end,
    failures,
    settle,
    summaries,
    undisturbed,
)
from tests.upgrade.versions import CommandLine

pytestmark = [pytest.mark.beyond_builtin, pytest.mark.usefixtures("_custom_kind", "own_controllers")]


@pytest.fixture
def cli(sandbox, namespace):
    return CommandLine(ROLLWRIGHT, sandbox, namespace)


@pytest.fixture
def load(admin, namespace):
    """Loads these cases on both kinds. Returns the Deployments, and what the release said of each."""

    def load(*chosen, seconds_left=900):
        def load_one(name):
            return stored.load(admin, namespace, name, clock_ends_at=time.time() + seconds_left)

        loaded = cases.in_parallel(load_one, cases.names_of(*chosen))
        return [each.web for each in loaded], {each.web.name: each.summary for each in loaded}

    return load


def test_no_pod_moves_no_step_clock_or_abort_is_lost_and_a_restart_writes_nothing(
    load, cli, own_controllers, admin, namespace, audit
):
    deployments, released = load(*cases.SETTLED, *cases.WITH_CLOCK, cases.DELETED)
    listed = summaries(cli)
    for name in cases.names_of(*cases.SETTLED, *cases.WITH_CLOCK):
        assert listed[name] == released[name], f"{name}, before any controller has seen it"

    with undisturbed(admin, namespace):
        first = own_controllers.start()
    listed = summaries(cli)
    for name in cases.names_of(*cases.SETTLED, *cases.WITH_CLOCK):
        assert listed[name] == released[name], name
    for web in cases.only(deployments, cases.DELETED):
        assert (listed[web.name]["state"], listed[web.name]["aborted"]) == ("failed", True), web.name
    for web in cases.only(deployments, "aborted", "rolled-back", cases.DELETED):
        assert web.condition("Progressing") == ("False", "ProgressDeadlineExceeded"), web.name
    assert failures(admin, namespace) == {}

    first.kill()
    audit.reset()
    own_controllers.start()
    settle(admin, namespace)
    assert audit.writes() == []


def test_a_hold_and_a_deadline_end_when_they_would_have(load, own_controllers, admin, namespace):
    deployments, released = load(*cases.WITH_CLOCK, seconds_left=7)
    own_controllers.start()
    settle(admin, namespace)
    assert_clocks_end_on_time(deployments, {name: clock_end(each) for name, each in released.items()})


def test_stored_orders_are_carried_out_once_and_new_ones_work(load, cli, own_controllers, admin, namespace):
    outcomes = {
        "order-promote": lambda web: wait_held(web, v1=2, v2=2),
        "order-promote-full": lambda web: web.wait_sizes(v1=0, v2=4).wait_complete(),
        "order-abort": lambda web: wait_failed(web, v1=4, v2=0),
        "order-retry": lambda web: wait_held(web, v1=3, v2=1),
        "manual-step": lambda web: wait_held(web, v1=1, v2=3),
        "aborted": lambda web: wait_held(web, v1=3, v2=1),
        cases.DELETED: lambda web: wait_held(web, v1=3, v2=1),
        "retried": lambda web: wait_failed(web, v1=4, v2=0),
    }
    commands = {"manual-step": "promote", "aborted": "retry", cases.DELETED: "retry", "retried": "abort"}
    deployments, _ = load(*outcomes)
    own_controllers.start()
    settle(admin, namespace)
    steered = cases.only(deployments, *commands)
    cases.in_parallel(lambda web: cli(commands[cases.case_of(web)], web.name), steered)
    settle(admin, namespace)
    for web in deployments:
        outcomes[cases.case_of(web)](web)
        assert "rollwright.dev/order" not in web.replica_set("v2").labels, web.name


def test_a_pulled_folder_is_pushed_and_updated(load, cli, sandbox, tmp_path):
    deployments, _ = load("manual-step")
    folder = tmp_path / "pulled"
    stored.load_pulled(sandbox, deployments, folder)
    for web in deployments:
        file = folder / f"{web.name}.yaml"
        file.write_text(file.read_text().replace("app:v2", "app:v3"))
        web.update(minReadySeconds=7)

    cli("push", folder)
    for web in deployments:
        assert (web.get().image, web.get()["spec"]["minReadySeconds"]) == ("v3", 7)

    stored.load_pulled(sandbox, deployments, untouched := tmp_path / "untouched")
    for web in deployments:
        cli("pull", web.name, untouched, "--update")
        text = (untouched / f"{web.name}.yaml").read_text()
        assert "app:v3" in text
        assert "minReadySeconds: 7" in text
