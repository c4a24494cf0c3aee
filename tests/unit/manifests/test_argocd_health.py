"""The health check, run by Lua 5.1 with only the libraries that Argo CD opens."""

import pytest
from lupa.lua51 import LuaRuntime

from controller.files.shipped import shipped_objects
from controller.model.resources import CUSTOM

DONE = {"observedGeneration": 2, "replicas": 3, "updatedReplicas": 3, "availableReplicas": 3}


def health(status, **spec):
    (config_map,) = shipped_objects("argocd/health.yaml")
    script = config_map["data"][f"resource.customizations.health.{CUSTOM.group}_{CUSTOM.kind}"]
    lua = LuaRuntime()
    lua.execute("getmetatable('').__index = nil; string, math, io, os = nil")
    deployment = {"metadata": {"generation": 2}, "spec": {"replicas": 3, **spec}, "status": status}
    lua.globals().obj = lua.table_from(deployment, recursive=True)
    result = lua.execute(script)
    return f"{result.status}: {result.message}"


def done_but(type_, status="True", **fields):
    return DONE | {"conditions": [{"type": type_, "status": status, **fields}]}


@pytest.mark.parametrize(
    ("status", "spec", "expected"),
    [
        (DONE, {}, "Healthy"),
        ({"observedGeneration": 2}, {"replicas": 0}, "Healthy"),
        (done_but("Stalled", "False"), {}, "Healthy"),
        (None, {}, "Progressing: Waiting for rollwright"),
        ({"observedGeneration": -1}, {"replicas": 0}, "Progressing: Waiting for rollwright"),
        (done_but("Stalled") | {"observedGeneration": 1}, {}, "Progressing: Waiting for rollwright"),
        (done_but("Stalled", message="unknown field"), {}, "Degraded: unknown field"),
        (done_but("Stalled"), {"paused": True}, "Degraded: Stalled"),
        (done_but("Progressing", "False", reason="ProgressDeadlineExceeded"), {}, "Degraded: ProgressDead"),
        (done_but("Reconciling"), {"paused": True}, "Suspended"),
        (
            done_but("Progressing", "Unknown", reason="RolloutHeld", message="at step 1"),
            {},
            "Suspended: at step 1",
        ),
        (done_but("Reconciling", message="holding"), {}, "Progressing: holding"),
        (DONE | {"updatedReplicas": 1}, {}, "Progressing: 1 of 3 pods are up to date"),
        (DONE | {"replicas": 4}, {}, "Progressing: Old pods left to stop: 1"),
        (DONE | {"availableReplicas": 2}, {}, "Progressing: 2 of 3 pods are available"),
    ],
)
def test_only_a_finished_rollout_is_healthy(status, spec, expected):
    assert health(status, **spec).startswith(expected)
