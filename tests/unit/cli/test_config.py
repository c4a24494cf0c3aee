"""What the commands make of tracked configuration. A second ReplicaSet of `v1` has the key `v1#2`."""

import asyncio
import json
from copy import deepcopy

import msgspec
import pytest

from controller.cli.render.config import config_lines
from controller.errors import BadInput
from controller.files.reader import read_bytes
from controller.kube.errors import Refused
from controller.model import names
from controller.model.config_objects import Content
from controller.model.config_template import Entry
from controller.model.release import Verb
from controller.operations.diff.config import as_applied
from controller.operations.diff.dry_apply import ApplyOptions
from controller.operations.restart import restart
from controller.operations.set_image import set_image
from controller.operations.undo import undo
from controller.views.config_changes import config_changes
from controller.views.lookup import Reference
from controller.views.rollout import RolloutView
from tests.support.canaries import steer
from tests.support.config_store import PIN, change, configured, running
from tests.support.scene_api import SceneApi
from tests.support.snapshots import table

CANARY = [{"weight": 25}]
RESTART = {"configMaps": "restart"}


def run(operation, web, *arguments):
    return asyncio.run(operation(SceneApi(web), Reference(web.kind, "web"), *arguments, dry_run=False))


def without_copy_of(web, mode):
    (name,) = (name for name, body in web.config.copies.items() if body["data"] == {"mode": mode})
    del web.config.config_maps[name]
    return web


@table(
    "make",
    {
        "at rest": lambda: change(configured(), mode="b"),
        "during the steps": lambda: change(configured(steps=CANARY), mode="b"),
        "after an abort": lambda: steer(change(configured(steps=CANARY), mode="b"), Verb.ABORT),
        "before the controller has acted": lambda: unseen(configured()),
        "to before the opt-in": lambda: change(
            configured(None).update(rollout={"config": PIN}).settle(), mode="b"
        ),
    },
)
def test_undo_returns_to_the_data_until_the_source_changes_again(make):
    web = make()
    declared = deepcopy(web.deployment["spec"])
    assert run(undo, web, 0).message == "rwd/web rolled back to revision 1: configmap/app (key mode)"
    assert (running(web.settle()), web.deployment["spec"]) == ({"a": 4}, declared)
    assert "already has the template" in run(undo, web, 1).message
    assert running(change(web.update(rollout={"steps": None}), mode="c")) == {"c": 4}


def unseen(web):
    web.config.put("configmap/app", mode="b")
    return web


def test_undo_leaves_out_what_admission_added_if_only_configuration_differs():
    web = configured()
    web.admit = lambda rs: rs["spec"]["template"]["spec"].update(hostname="added")
    run(undo, change(change(web, mode="b"), mode="c"), 0)
    assert "hostname" not in web.deployment["spec"]["template"]["spec"]
    assert running(web.settle()) == {"b": 4}


@table("operation, arguments", {"restart": (restart, ()), "set image": (set_image, ({"app": "app:v2"},))})
def test_the_next_command_keeps_a_choice_that_no_controller_has_seen(operation, arguments):
    run(undo, web := change(configured(), mode="b"), 0)
    run(operation, web, *arguments)
    assert running(web.settle()) == {"a": 4}


LOSSES = {
    "restart mode": (lambda: change(configured(RESTART), mode="b"), "it is not pinned"),
    "a Secret": (lambda: change(configured(), "secret/db", password="dHdv"), "never copied"),
    "no copy": (lambda: without_copy_of(change(configured(), mode="b"), "a"), "copy of that data is gone"),
}


@table("make, cause", LOSSES)
def test_what_undo_cannot_return_is_refused_or_beside_a_template_warned_of(make, cause):
    with pytest.raises(Refused, match=cause):
        run(undo, web := make(), 1)
    (warning,) = run(undo, web.roll("v2"), 1).warnings
    assert cause in warning
    assert {rs.image for rs in web.settle().sets.values() if rs.size} == {"v1"}


def status(web):
    snapshot = web.snapshot()
    view = RolloutView(snapshot.deployment, snapshot.candidates, [])
    asyncio.run(view.check_config(SceneApi(web)))
    return view.status()


def undone(web):
    run(undo, web, 0)
    return web


def forbidden(web):
    web.config.forbidden.add("configmap/app")
    return web


def not_tracked(web):
    store, web.config = web.config, None
    web.settle().config = store
    return web


@table(
    "make, state",
    {
        "at rest": (configured, "complete"),
        "changed": (lambda: unseen(configured()), "pending"),
        "changed after an abort": (
            lambda: unseen(steer(configured(steps=CANARY).roll("v2"), Verb.ABORT)),
            "pending",
        ),
        "undone": (lambda: undone(change(configured(), mode="b")), "pending"),
        "undone and carried out": (lambda: undone(change(configured(), mode="b")).settle(), "complete"),
        "paused": (lambda: unseen(configured().update(paused=True).settle()), "complete"),
        "it may not be read": (lambda: forbidden(unseen(configured())), "complete"),
        "the controller lacks the flag": (lambda: unseen(not_tracked(configured())), "complete"),
    },
)
def test_status_knows_of_a_release_that_is_due(make, state):
    found = status(make())
    assert found.state == state
    assert found.message.endswith("a change of configmap/app (key mode)") == (state == "pending")


def source(**body):
    return Content.of_config_map(msgspec.json.encode({"metadata": {"name": "app"}, **body}))


def shown(before, after, rest_in=None, name="configmap/app"):
    sides = ({name: Entry(each.digest, keys=dict(each.keys))} for each in (before, after))
    return [line.strip() for line in config_lines(config_changes(*sides, [before, after]), rest_in)]


@table(
    "before, after, lines",
    {
        "a value": ({"k": "a"}, {"k": "b"}, ["~ configmap/app, key k", "-a", "+b"]),
        "added": ({}, {"k": "a\nb\n"}, ["+ configmap/app, key k", "+a", "+b"]),
        "removed": ({"k": "a"}, {}, ["- configmap/app, key k", "-a"]),
        "a line break": ({"k": "a"}, {"k": "a\n"}, ["~ configmap/app, key k", "@@ -1,0 +2 @@", "+"]),
        "controls": ({}, {"k": "\x1b[2J\r"}, ["+ configmap/app, key k", r"+\x1b[2J\r"]),
        "too long to compare": ({"k": "a"}, {"k": "a\n" * 6000}, ["~ configmap/app, key k"]),
    },
)
def test_lines(before, after, lines):
    assert shown(source(data=before), source(data=after)) == lines


def test_binary_data_and_secrets_are_shown_by_key():
    assert shown(source(), source(binaryData={"k": "YQ=="})) == ["+ configmap/app, key k"]
    assert shown(source(), source(data={"k": "a"}), name="secret/db") == ["+ secret/db, key k"]


def test_the_short_view_is_bounded():
    large = source(data={str(key): f"{'x' * 999}\n" * 50 for key in range(50)})
    assert sum(map(len, shown(source(), large, "-o json"))) < 25_000
    assert len(shown(source(), large)) == 50 * 51


def applied(body, *, server_side=False, **live):
    owned = {"mine": "kubectl-client-side-apply", "theirs": "other"}
    metadata = {
        "name": "app",
        "annotations": {names.LAST_APPLIED: json.dumps({"data": {"mine": "1"}})},
        "managedFields": [{"manager": m, "fieldsV1": {"f:data": {f"f:{k}": {}}}} for k, m in owned.items()],
    }
    text = json.dumps({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "app"}, **body})
    (manifest,) = read_bytes(text.encode(), "file").manifests
    live |= {"metadata": metadata, "data": {"mine": "1", "theirs": "2"}}
    return as_applied(manifest, live, ApplyOptions(None, server_side, "kubectl", force_conflicts=False)).data


@pytest.mark.parametrize("server_side", [False, True])
def test_an_apply_removes_only_its_own_keys(server_side):
    stored = applied({"data": {"new": ""}, "binaryData": {"b": "YQ\n==\n"}}, server_side=server_side)
    assert (stored.data, stored.binary_data) == ({"theirs": "2", "new": ""}, {"b": "YQ=="})


@table(
    "body, live, message",
    {
        "a number": ({"data": {"port": 80}}, {}, "data.port must be text, not a number; put it in quotes"),
        "a list": ({"data": ["a"]}, {}, "data must be a mapping"),
        "not base64": ({"binaryData": {"b": "é"}}, {}, "binaryData.b must be in base64"),
        "immutable": ({}, {"immutable": True}, "is immutable"),
    },
)
def test_a_config_map_that_the_server_would_refuse(body, live, message):
    with pytest.raises(BadInput, match=message):
        applied(body, **live)
