"""rollwright as a copy of a process that has already imported it, since imports are most of a command's cost.

A copy has its own process id, streams, signals and exit code. Python and some libraries read variables as
they start, so a test that changes the environment gets a fresh interpreter.
"""

import json
import os
import select
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from controller.sandbox.processes import Process

_READ_LATER = ("KUBECONFIG", "PYTEST_", "GOGC")


def _relevant(environment):
    """Without the variables that no import depends on."""
    return {name: value for name, value in environment.items() if not name.startswith(_READ_LATER)}


_ENVIRONMENT = _relevant(os.environ)
_one_request_at_a_time = threading.Lock()


def start(name, command, log_file, *, cwd, env, process_group):
    """In place of `Process`."""
    kind = _LoggedCopy if _can_copy(command, env) else Process
    return kind(name, command, log_file, cwd=cwd, env=env, process_group=process_group)


@contextmanager
def running(command, stdin=None, stdout=None, stderr=sys.__stderr__, cwd=None):
    """In place of `Popen`, for streams that are open files, or None. It is killed at the end of the block."""
    with Path(os.devnull).open("r+b") as nothing:
        streams = {"stdin": stdin or nothing, "stdout": stdout or nothing, "stderr": stderr or nothing}
        if _can_copy(command, os.environ):
            process = _Copy(command, streams.values(), cwd or Path.cwd(), os.environ, os.getpgrp())
        else:
            process = subprocess.Popen(command, cwd=cwd, **streams)
    try:
        yield process
    finally:
        process.kill()
        process.wait()


def _can_copy(command, environment):
    is_ours = tuple(command[:2]) == (sys.executable, "-m") and command[2].split(".")[0] == "controller"
    return is_ours and _relevant(environment) == _ENVIRONMENT


@cache
def _server():
    ours, theirs = socket.socketpair()
    with theirs:
        process = subprocess.Popen(
            [sys.executable, "-m", "tests.support.fork_server"],
            stdin=theirs,
            stdout=subprocess.DEVNULL,
            cwd=Path(__file__).parents[2],
            env=_ENVIRONMENT,
        )
    return ours, process


class _Copy(subprocess.Popen):
    """Popen sends the signals. The rest is replaced, since the process is not our child."""

    def __init__(self, command, streams, cwd, env, process_group):
        self.args, self.returncode = command, None
        self._reading = threading.Lock()
        self._channel, theirs = socket.socketpair()
        with theirs, _one_request_at_a_time:
            socket.send_fds(_server()[0], [b"."], [each.fileno() for each in (theirs, *streams)])
        request = {"arguments": command[2:], "cwd": cwd, "env": dict(env), "group": process_group}
        self._channel.sendall(json.dumps(request, default=str).encode() + b"\n")
        self.pid = self._read_number()

    def poll(self):
        with self._reading:
            if self.returncode is None and _is_readable(self._channel, 0):
                self.returncode = self._read_number()
                self._channel.close()
        return self.returncode

    def wait(self, timeout=None):
        if self.poll() is None:
            _is_readable(self._channel, timeout)
        if self.poll() is None:
            raise subprocess.TimeoutExpired(self.args, timeout)
        return self.returncode

    def _read_number(self):
        with self._channel.makefile("rb", buffering=0) as lines:
            line = lines.readline()
        assert line, "the fork server failed: run `python -m tests.support.fork_server` to see why"
        return int(line)


class _LoggedCopy(_Copy, Process):
    def __init__(self, name, command, log_file, *, cwd, env, process_group):
        self.name, self.log_file, self.stopped = name, log_file, False
        with Path(os.devnull).open("rb") as nothing, log_file.open("wb") as log:
            super().__init__(command, (nothing, log, log), cwd, env, process_group)


def _is_readable(channel, timeout):
    poller = select.poll()
    poller.register(channel, select.POLLIN)
    return bool(poller.poll(None if timeout is None else timeout * 1000))
