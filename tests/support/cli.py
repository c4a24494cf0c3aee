"""The `rollwright` command, run as a user runs it."""

from subprocess import CompletedProcess
from tempfile import TemporaryFile

from controller.sandbox.cluster import ROLLWRIGHT
from tests.support import forks
from tests.support.waiting import PATIENCE


def rollwright(*arguments, stdin=""):
    """The finished process. Its output is bytes if `stdin` is, and text otherwise."""
    command = [*ROLLWRIGHT, *map(str, arguments)]
    mode = "w+" if isinstance(stdin, str) else "w+b"
    with TemporaryFile(mode) as given, TemporaryFile(mode) as output, TemporaryFile(mode) as errors:
        given.write(stdin)
        given.seek(0)
        process = forks.popen(command, given, output, errors)
        try:
            process.wait(2 * PATIENCE)
        finally:
            process.kill()
        output.seek(0)
        errors.seek(0)
        return CompletedProcess(command, process.returncode, output.read(), errors.read())
