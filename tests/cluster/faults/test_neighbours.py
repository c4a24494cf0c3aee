"""Invariant 11: Deployments whose requests hang hold up no other.

A request hangs for 30 s. The others must be done before the first of those has ended.
"""

from contextlib import closing
from itertools import cycle

import pytest

from controller.manager.settings import Settings
from controller.model.resources import KINDS, NAMESPACES, PODS, REPLICA_SETS
from tests.support import manifests
from tests.support.deployments import Deployment
from tests.support.webhook import Webhook

pytestmark = [pytest.mark.beyond_builtin, pytest.mark.usefixtures("_custom_kind")]

MORE_THAN_THE_WORKERS = Settings.workers + 4
# A pool of connections would hold this many at most, by aiohttp's default.
MORE_THAN_A_POOL = 110


@pytest.fixture
def next_door(admin, namespace):
    """A second namespace."""
    name = f"{namespace}-b"
    admin.create(NAMESPACES, None, {"metadata": {"name": name}})
    yield name
    for resource in (*KINDS.values(), REPLICA_SETS, PODS):
        admin.delete(resource, name, gracePeriodSeconds=0)


def create(admin, namespace, prefix, count, replicas):
    """Of both kinds in turn."""
    return [
        Deployment.create(
            admin, kind, namespace, manifests.deployment(f"{prefix}-{number}", replicas=replicas, kind=kind)
        )
        for number, kind in zip(range(count), cycle(KINDS.values()))
    ]


def roll_out_healthy_ones(admin, namespace):
    healthy = create(admin, namespace, "healthy", len(KINDS), replicas=2)
    return [each.wait_complete().roll("v2") for each in healthy]


def is_stuck(incoming):
    return incoming.name.startswith("stuck")


@pytest.mark.parametrize(
    ("hangs", "count"), [("ReplicaSet", MORE_THAN_A_POOL), ("Deployment", MORE_THAN_THE_WORKERS)]
)
def test_a_webhook_that_hangs_in_one_namespace_holds_up_no_other(
    sandbox, admin, own_controllers, namespace, next_door, hangs, count
):
    with closing(Webhook(sandbox, admin, namespace, also=["deployments/status"])) as webhook:
        hang = webhook.hang(kind=hangs)
        create(admin, namespace, "stuck", count, replicas=0)
        own_controllers.start("-n", next_door)
        hang.wait()
        roll_out_healthy_ones(admin, next_door)
        assert len(hang.ended) == 0


def test_deployments_that_hang_hold_up_no_other_in_their_namespace_and_recover(
    admin, own_controllers, namespace, webhook
):
    hang = webhook.hang(when=is_stuck)
    stuck = create(admin, namespace, "stuck", MORE_THAN_THE_WORKERS, replicas=1)
    own_controllers.start()
    hang.wait()
    roll_out_healthy_ones(admin, namespace)
    assert len(hang.ended) == 0

    hang.mend(let_through=True)
    for each in stuck:
        assert each.wait_complete().sizes() == {"v1": 1}


def test_a_webhook_that_hangs_events_holds_up_no_rollout_and_no_event_elsewhere(
    sandbox, admin, own_controllers, namespace, next_door
):
    own_controllers.start("-n", next_door)
    with closing(Webhook(sandbox, admin, namespace, also=["events"])) as webhook:
        hang = webhook.hang(kind="Event")
        for each in create(admin, namespace, "silent", MORE_THAN_THE_WORKERS, replicas=1):
            each.wait_complete()
        hang.wait()
        for each in roll_out_healthy_ones(admin, next_door):
            each.wait_event("ScalingReplicaSet")
        assert len(hang.ended) == 0
