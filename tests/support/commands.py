"""The `rollwright` command, pointed at one namespace of a cluster."""

from subprocess import CompletedProcess

from click.testing import CliRunner

from controller.cli import main
from tests.support.cli import rollwright


class Commands:
    def __init__(self, kubeconfig, namespace):
        self._flags = ["--kubeconfig", kubeconfig, "-n", namespace]

    def __call__(self, *arguments):
        """Its output. It must succeed."""
        result = self.attempt(*arguments)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def fails(self, code, *arguments):
        """Its errors. It must end with this exit code."""
        result = self.attempt(*arguments)
        assert result.returncode == code, result.stdout + result.stderr
        return result.stderr

    def attempt(self, *arguments):
        result = rollwright(*arguments, *self._flags)
        assert "Traceback" not in result.stderr, result.stderr
        return result


class InProcess(Commands):
    """For a test of many commands, since starting a process takes longer than any of them."""

    def attempt(self, *arguments):
        words = [str(word) for word in (*arguments, *self._flags)]
        result = CliRunner().invoke(main.rollwright, words, catch_exceptions=False)
        return CompletedProcess(words, result.exit_code, result.stdout, result.stderr)


def every_command():
    """As typed, such as `set image`."""
    find = main.rollwright.get_command
    parts = {name: getattr(find(None, name), "commands", [""]) for name in main.COMMANDS}
    return [f"{name} {part}".strip() for name in parts for part in parts[name]]
