"""`migrate` with Reloader's annotations, and with pinned pods."""

import pytest

from controller.model.resources import CUSTOM, NATIVE
from tests.support.configured import Configured, wait_replaced
from tests.support.migration import Workload, advised
from tests.support.waiting import eventually

pytestmark = pytest.mark.beyond_builtin


@pytest.fixture
def web(sandbox, admin, namespace, _custom_kind):
    return Workload(sandbox, admin, namespace)


def configured(web, kind):
    return Configured(web.api, web.namespace, lambda _, **options: web.create(kind, **options))


@pytest.fixture
def side_by_side(own_controllers, namespace):
    own_controllers.start_builtin(tuned=True)
    own_controllers.run("--no-leader-elect", "--track-config", "-n", namespace)


def test_reloaders_annotations_go_on_working_after_a_move(web, side_by_side):
    config = configured(web, NATIVE)
    config.deploy(annotations={"reloader.stakater.com/auto": "true"}).wait_complete()

    with web.undisturbed():
        assert "rollwright takes over from Reloader" in web.migrate()

    for change in (lambda: config.put("b"), lambda: config.rotate("second")):
        pods = web.custom.pod_uids()
        change()
        wait_replaced(web.custom, pods)
    assert config.copies() == []


def test_they_are_refused_if_the_controller_tracks_no_configuration(web, own_controllers):
    own_controllers.start()
    web.create(annotations={"secret.reloader.stakater.com/reload": "tls"}).wait_complete()
    assert "Reloader would stop restarting it for secret/tls; start the controller with" in web.refusal()
    assert "--track-secrets" in web.migrate(CUSTOM, "--force")


def test_pinned_pods_are_not_left_to_the_builtin_and_the_advice_works(web, side_by_side, cli):
    config = configured(web, CUSTOM)
    pods = config.deploy(rollout={"config": {"configMaps": "pin"}}).wait_complete().pod_uids()

    refusal = web.refusal(NATIVE)

    assert "the built-in controller would restart its pods" in refusal
    web.custom.update(rollout=None)
    cli(*advised(refusal, "rollwright"))
    wait_replaced(web.custom, pods).settle()
    with web.undisturbed():
        web.migrate(NATIVE)


def test_where_rollwright_serves_both_kinds_pinned_pods_move_with_their_copies(web, shared_controller):
    config = configured(web, NATIVE)
    config.policy().deploy().wait_complete()
    config.put("b").wait_modes(web.native, "bb").settle()

    for to, flags in ((CUSTOM, ()), (NATIVE, ("--builtin-is-off",))):
        with web.undisturbed():
            web.migrate(to, *flags)
        owner = web[to].get().uid
        eventually(lambda: [[each["uid"] for each in copy.owners] for copy in config.copies()], [[owner]] * 2)
        web[to].settle()
