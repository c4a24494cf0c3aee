"""Events in a fleet: fewer writes, and nothing left out."""

import asyncio

import msgspec
import pytest

from controller.model.actions import SCALING, Event
from controller.model.deployment import Deployment
from controller.model.resources import EVENTS, NATIVE
from controller.reconcile import events
from controller.reconcile.pacing import Pacing
from tests.support import manifests
from tests.support.kube import client_for, until

UP, DOWN, DONE = Event(SCALING, "up"), Event(SCALING, "down"), Event("RolloutCompleted", "done")


@pytest.mark.parametrize(
    ("in_a_fleet", "emitted", "stored"),
    [
        pytest.param(False, [UP, DOWN, DONE], ["up", "down", "done"], id="alone each is sent"),
        pytest.param(True, [UP, DOWN, DONE], ["up; down", "done"], id="two sizes are sent as one"),
        pytest.param(True, [UP, DONE], ["up", "done"], id="another reason ends the wait"),
        pytest.param(True, [UP], ["up"], id="time ends the wait"),
    ],
)
async def test_scaling_events(sandbox, admin, namespace, monkeypatch, in_a_fleet, emitted, stored):
    monkeypatch.setattr(events, "WAIT_IN_A_FLEET", 0 if emitted == [UP] else 3600)
    monkeypatch.setattr(Pacing, "is_fleet", lambda *_: in_a_fleet)
    created = admin.create(NATIVE, namespace, manifests.deployment("web", kind=NATIVE))
    async with client_for(sandbox.kubeconfig) as api:
        recorder = events.EventRecorder(api, Pacing())
        sending = asyncio.create_task(recorder.run())
        for event in emitted:
            recorder.emit(Deployment.decode(NATIVE, msgspec.json.encode(created)), event)
        await until(lambda: len(admin.list(EVENTS, namespace)) >= len(stored), "the events")
        await recorder.flush()
        sending.cancel()
    assert [event["message"] for event in admin.list(EVENTS, namespace)] == stored
