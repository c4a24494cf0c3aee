"""Which of the API server's warnings become events."""

import asyncio
from types import SimpleNamespace

import pytest

from controller.reconcile import server_warnings
from controller.reconcile.server_warnings import MAX_PER_TEMPLATE, ServerWarnings, with_warning_events


class Controller:
    """Here a Deployment's key is its uid too."""

    def __init__(self):
        self.events, self.template = [], "v1"
        self.warnings = ServerWarnings(self._find)

    def _find(self, key):
        return SimpleNamespace(
            metadata=SimpleNamespace(uid=key), template=SimpleNamespace(digest=self.template)
        )

    async def make_pass(self, key, *texts):
        async def reconcile(_):
            for text in texts:
                await asyncio.sleep(0)
                self.warnings.note(text)

        await with_warning_events(
            reconcile, lambda it, event: self.events.append((it.metadata.uid, event.message))
        )(key)


@pytest.fixture
def controller():
    return Controller()


async def test_passes_that_overlap_each_get_their_own_warnings_once(controller):
    for controller.template in "v1", "v1", "v2":
        await asyncio.gather(controller.make_pass("a", "x", "x", "y"), controller.make_pass("b", "x"))
    assert sorted(controller.events) == [("a", "x"), ("a", "y"), ("b", "x")]


async def test_a_warning_outside_a_pass_is_only_logged_once(controller, caplog):
    await controller.make_pass("a")
    for _ in range(2):
        controller.warnings.note("deprecated")
    assert (controller.events, caplog.messages) == ([], ["deprecated"])


async def test_a_text_that_differs_each_time_gets_few_events_for_a_template(controller):
    await controller.make_pass("a", *map(str, range(100)))
    assert len(controller.events) == MAX_PER_TEMPLATE
    controller.template = "v2"
    await controller.make_pass("a", "new")
    assert controller.events[-1] == ("a", "new")


async def test_the_deployment_that_was_warned_longest_ago_is_forgotten(controller, monkeypatch):
    monkeypatch.setattr(server_warnings, "MAX_DEPLOYMENTS", 2)
    for key in "abacab":
        await controller.make_pass(key, "x")
    assert [key for key, _ in controller.events] == list("abcb")
