"""Notifications from real controllers, to receivers on loopback."""

import shlex

import pytest

from tests.support.candidates import NEVER_RUNS_OUT
from tests.support.cli import rollwright
from tests.support.commands import InProcess
from tests.support.receivers import HANG, Receiver, entry, write_endpoints
from tests.support.waiting import eventually, wait_for

pytestmark = pytest.mark.beyond_builtin


@pytest.mark.parametrize("kind", ["custom"], indirect=True)
def test_each_message_is_sent_once_across_a_change_of_leader(
    sandbox, own_controllers, namespace, deploy, tmp_path
):
    path, cli = tmp_path / "endpoints.yaml", InProcess(sandbox.kubeconfig, namespace)

    def start(says):
        process = own_controllers.run(
            *("-n", namespace, "--system-namespace", namespace, "--endpoints", path),
            *("--lease-duration", str(NEVER_RUNS_OUT), "--log-level", "debug"),
            kubeconfig=sandbox.kubeconfig_for("rollwright"),
        )
        process.wait_until(lambda: says in process.log(), timeout=60)
        return process

    def told():
        return [f"{body['event']} {body['revision']}" for body in hook.bodies()]

    def paste(index):
        cli(*shlex.split(hook.bodies()[-1]["commands"][index])[1:])

    with Receiver() as hook, Receiver() as chat, Receiver(HANG) as dead, Receiver() as theirs:
        # The Secret comes after the controller and the policy.
        leader, standby = start("started"), start("standing by")
        notify = ["dead", "dead-chat", "hook", "chat", "theirs", "unknown"]
        web = deploy(rollout={"steps": [{"weight": 50}, {"weight": 100}], "notify": notify}).wait_complete()
        web.wait_condition("PolicyWarning", "True", "EndpointUnavailable")
        write_endpoints(
            path,
            entry("dead", "webhook", f"{dead.url}/hunter2"),
            entry("dead-chat", "notify", f"json://{dead.address}/hunter2?rto=600"),
            entry("hook", "webhook", hook.url, namespace),
            entry("chat", "notify", f"json://{chat.address}/hunter2"),
            entry("theirs", "webhook", theirs.url, "another"),
        )
        wait_for(lambda: "theirs is not for namespace" in web.get().condition("PolicyWarning")["message"])
        wait_for(lambda: "endpoints in" in standby.log())
        status = cli.attempt("status", "web")
        assert "endpoint unknown is unknown" in status.stdout + status.stderr

        web.update("v2")
        eventually(told, ["started 2", "waiting 2"])
        wait_for(lambda: len(chat.requests) == len(dead.requests) == 2)
        assert leader.stop() == 0  # although both of its calls to `dead` still hang

        web.scale(4).wait_sizes(v1=2, v2=2).wait_condition("Progressing", "Unknown", "RolloutHeld")
        paste(0)
        wait_for(lambda: hook.bodies()[-1]["step"] == 2)
        paste(1)
        wait_for(lambda: told()[-1] == "failed 2")
        paste(2)
        wait_for(lambda: told()[-1] == "waiting 2")
        cli("promote", "--full", "web")
        web.wait_complete().settle()

        events = ["started", "waiting", "waiting", "failed", "started", "waiting", "succeeded"]
        eventually(told, [f"{event} 2" for event in events])
        eventually(lambda: [body["title"] for body in chat.bodies()], [b["title"] for b in hook.bodies()])
    assert theirs.requests == []
    assert (web.condition("Stalled"), web.condition("ReplicaFailure")) == (None, None)
    assert "hunter2" not in f"{leader.log()} {standby.log()} {web.get()} {web.events()}"


def test_a_broken_endpoints_file_keeps_the_controller_from_starting(sandbox, tmp_path):
    path = tmp_path / "endpoints.yaml"
    path.write_text("endpoints:\n  - url: 'https://hunter2\n")
    result = rollwright("run", "--endpoints", path, "--kubeconfig", sandbox.kubeconfig)
    [line] = result.stderr.splitlines()
    assert (result.returncode, f"{path}:3: not valid YAML" in line, "hunter2" in line) == (2, True, False)
