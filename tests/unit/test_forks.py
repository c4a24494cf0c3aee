"""The forked commands of the tests. If forking stopped, no other test would fail, but all would be slow."""

import os
import signal
import subprocess

import psutil
import pytest

from controller.sandbox.cluster import ROLLWRIGHT
from tests.support.forks import running


@pytest.mark.parametrize(("variable", "is_fresh"), [("KUBECONFIG", False), ("PYTHONUTF8", True)])
def test_a_command_is_forked_unless_its_start_may_depend_on_a_change(monkeypatch, variable, is_fresh):
    monkeypatch.setenv(variable, "0")
    reader, writer = os.pipe()
    with (
        os.fdopen(reader) as endless,
        os.fdopen(writer, "w"),
        running([*ROLLWRIGHT, "convert", "-f-"], endless) as process,
    ):
        assert (psutil.Process(process.pid).ppid() == os.getpid()) == is_fresh
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(0)
        process.terminate()
        assert process.wait() == -signal.SIGTERM
