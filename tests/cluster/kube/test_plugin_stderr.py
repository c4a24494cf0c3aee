"""What a credential plugin writes to standard error, such as a code to log in with."""

import json
import os
import subprocess
import sys
from types import SimpleNamespace

import pytest

from controller.api import Client
from controller.cli import options
from controller.errors import Failure
from controller.kube import exec_plugin, plugin_stderr
from controller.sandbox.cluster import ROLLWRIGHT
from tests.support.kube import client_for
from tests.support.proxy import write_kubeconfig
from tests.support.waiting import PATIENCE, wait_for

VERSION = "client.authentication.k8s.io/v1"
PROMPT = "Enter the code ABCD-1234:"


@pytest.fixture
def plugin(sandbox, tmp_path):
    """Gives a kubeconfig whose plugin runs these commands, and then gives the token in $TOKEN."""

    def kubeconfig(commands, mode="IfAvailable"):
        token = sandbox.token_for("admin")
        answer = json.dumps({"apiVersion": VERSION, "status": {"token": token}})
        script = f"cd {tmp_path}; TOKEN={token}\n{commands}\necho '{answer}'"
        user = {"apiVersion": VERSION, "command": "sh", "args": ["-c", script], "interactiveMode": mode}
        cluster = {"server": sandbox.server, "certificate-authority": str(sandbox.ca_file)}
        return write_kubeconfig(tmp_path / "config", cluster, {"exec": user})

    return kubeconfig


@pytest.fixture
def device_login(plugin, tmp_path):
    """Its plugin prints a prompt with no line end, and waits for a write to the pipe `login`."""
    os.mkfifo(tmp_path / "login")
    return plugin(rf"printf '\033[1m{PROMPT}\033[0m ' >&2; cat login")


@pytest.mark.parametrize("watch", [False, True])
def test_a_command_shows_the_code_while_the_plugin_waits(device_login, namespace, tmp_path, watch):
    command = [*ROLLWRIGHT, "list", "--kubeconfig", device_login, "-n", namespace, "-o", "json"]
    errors, pipe = tmp_path / "errors", subprocess.PIPE
    with (
        errors.open("w") as file,
        subprocess.Popen(command + ["--watch"] * watch, stdin=pipe, stdout=pipe, stderr=file) as process,
    ):
        try:
            assert wait_for(errors.read_text, "the code") == f"{PROMPT}\n"
            (tmp_path / "login").write_text("")
            if not watch:
                assert json.loads(process.communicate(timeout=PATIENCE)[0]) == []
        finally:
            process.terminate()


def test_the_controller_logs_the_code_as_json(device_login, own_controllers, tmp_path):
    process = own_controllers.start(kubeconfig=device_login)
    wait_for(lambda: PROMPT in process.log(), "the code")
    (tmp_path / "login").write_text("")
    wait_for(lambda: '"started"' in process.log(), "the controller to start")
    assert json.loads(process.log().splitlines()[0])["message"] == PROMPT


def test_the_python_api_logs_it_without_the_token(plugin, caplog, monkeypatch):
    monkeypatch.setattr(plugin_stderr, "DELAY", PATIENCE)
    Client(plugin(r'printf "got $TOKEN\n\n  in\a the cache\n" >&2')).close()
    assert caplog.messages == ["got (hidden)", "  in  the cache"]


def test_a_flood_is_cut_off_and_a_child_that_keeps_the_pipe_open_is_not_waited_for(plugin, caplog, tmp_path):
    os.mkfifo(tmp_path / "browser")
    try:
        Client(plugin("cat browser > /dev/null & yes 123456789 | head -c 1000000 >&2")).close()
    finally:
        (tmp_path / "browser").write_text("")
    assert 0 < len("".join(caplog.messages)) <= plugin_stderr.MAX_BYTES


async def test_a_plugin_that_has_written_a_message_gets_the_time_that_a_person_needs(plugin, monkeypatch):
    monkeypatch.setattr(plugin_stderr, "DELAY", 0)
    monkeypatch.setattr(exec_plugin, "TIMEOUT", 1.0)
    monkeypatch.setattr(exec_plugin, "INTERACTIVE_TIMEOUT", 1.1)
    with pytest.raises(Failure, match=r"did not finish within 1\.1 s"):
        async with client_for(plugin("echo code >&2; sleep 120", "Never")):
            pass


def test_completion_neither_prints_nor_gives_the_plugin_the_terminal(plugin, tmp_path):
    kubeconfig = plugin('echo "$KUBERNETES_EXEC_INFO" > info; echo code >&2')
    program = "from controller.cli.kubectl_completion import main; main()"
    command = [sys.executable, "-c", program, "status", "--kubeconfig", kubeconfig, "absent"]
    ours, theirs = os.openpty()
    try:
        result = subprocess.run(command, stdin=theirs, capture_output=True, text=True, timeout=PATIENCE)
    finally:
        os.close(ours)
        os.close(theirs)
    assert (result.stdout, result.stderr) == (":0\n", "")
    assert json.loads((tmp_path / "info").read_text())["spec"] == {"interactive": False}


def test_completion_gives_up_on_a_login_that_waits(device_login, monkeypatch):
    monkeypatch.setattr(options, "_COMPLETION_SECONDS_WITH_LOGIN", 0.5)
    context = SimpleNamespace(params={"kubeconfig": str(device_login)})
    assert options.complete_name(context, None, "") == []
