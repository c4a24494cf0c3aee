"""The `rollwright` command, run as a user runs it."""

from subprocess import CompletedProcess
from tempfile import TemporaryFile

from controller.sandbox.cluster import ROLLWRIGHT
from tests.support import forks
from tests.support.waiting import PATIENCE


def rollwright(*arguments, stdin=""):
    return finished([*ROLLWRIGHT, *map(str, arguments)], stdin)


def finished(command, stdin="", cwd=None):
    """The finished process. Its output is bytes if `stdin` is, and text otherwise."""
    mode = "w+" if isinstance(stdin, str) else "w+b"
    with TemporaryFile(mode) as given, TemporaryFile(mode) as output, TemporaryFile(mode) as errors:
        given.write(stdin)
        given.seek(0)
        with forks.running(command, given, output, errors, cwd) as process:
            process.wait(2 * PATIENCE)
        output.seek(0)
        errors.seek(0)
        return CompletedProcess(command, process.returncode, output.read(), errors.read())


def install_kind(sandbox):
    done = rollwright("install", "--crds-only", "--kubeconfig", sandbox.kubeconfig)
    assert done.returncode == 0, done.stderr
