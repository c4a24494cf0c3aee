"""Orders of commands that may change a release's kind, and what each does to its pods."""

import itertools
import os
import re
from typing import NamedTuple

from click.testing import CliRunner

from controller.cli.main import rollwright
from controller.model.resources import Resource
from tests.helm.release import NAME, Release
from tests.support.helm import PLUGIN, Helm
from tests.support.migration import HPAS

SECRETS = Resource("", "v1", "secrets", "Secret")
STARTS = ("plain", "rendered")
COMMANDS = ("upgrade", "upgrade-rendered", "rollback", "migrate-in", "migrate-out")
OK, GUARDED = "ok", "refused by a guard"

# Each upgrade changes `api`, and none changes `web`. A `worker` would stop by its strategy, Recreate.
_TWO_SERVICES = "--set=worker=null"
_QUICK = "--disable-openapi-validation"  # It reads the schema of every kind, to check the same chart again.

# The real post-renderer takes a second to start, and its input is always one of a few.
_REMEMBERING = """\
#!/bin/sh
set -e
cat > "$0.$$"
known="$0.$(sha256sum < "$0.$$" | cut -c-32)"
if [ ! -e "$known" ]; then
  PATH="${PATH#*:}" rollwright "$@" < "$0.$$" > "$0.$$.out"
  mv "$0.$$.out" "$known"
fi
rm "$0.$$"
cat "$known"
"""


class Order(NamedTuple):
    helm: int
    start: str
    commands: tuple[str, ...]

    def __str__(self):
        return f"helm{self.helm}:{self.start}:{','.join(self.commands)}"


class Outcome(NamedTuple):
    endings: list[str]
    """Of each command: OK, GUARDED, or its error."""
    outages: list[str]
    """The services that at some moment had no ready pod."""


def every_order():
    triples = itertools.product(COMMANDS, repeat=3)
    return [Order(helm, start, commands) for commands in triples for helm in (3, 4) for start in STARTS]


def prepared_helm(major, sandbox, home):
    helm = Helm(major, sandbox, home)
    script = home / "bin" / "rollwright"
    script.parent.mkdir(parents=True)
    script.write_text(_REMEMBERING)
    script.chmod(0o755)
    helm.environment["PATH"] = f"{script.parent}{os.pathsep}{helm.environment['PATH']}"
    if major == 4:
        helm("plugin", "install", PLUGIN)
    return helm


def play(order, api, helm):
    """Each command runs once the one before has had all its effects."""
    release = Release(api, helm)
    release.install(_TWO_SERVICES, _QUICK, *(helm.post_renderer if order.start == "rendered" else ()))
    endings = []
    with release.record() as services:
        for number, command in enumerate(order.commands, 2):
            endings.append(_ending(*_run(command, release, f"--set=api.tag=v{number}"), release.namespace))
            release.settle()
    api.delete(HPAS, release.namespace)  # Nothing else of it costs anything at rest.
    return Outcome(endings, sorted(name for name, seen in services.items() if seen.min_ready == 0))


def migrate(release, *flags):
    """In this process, since starting another takes longer than the move."""
    connection = ["-n", release.namespace, "--kubeconfig", release.helm.environment["KUBECONFIG"]]
    arguments = ["migrate", "--release", NAME, "--yes", "--timeout=180", *flags, *connection]
    return CliRunner().invoke(rollwright, arguments, catch_exceptions=False)


def _run(command, release, change):
    if command.startswith("migrate"):
        moved = migrate(release, "--to=custom" if command == "migrate-in" else "--to=native")
        return moved.exit_code, moved.stderr
    if command == "rollback":  # To the revision before, or to the only one. Each is a Secret.
        result = release.rollback(max(1, len(release.list(SECRETS)) - 1))
    else:
        flags = release.helm.post_renderer if command == "upgrade-rendered" else ()
        result = release.upgrade(_TWO_SERVICES, _QUICK, change, *flags)
    return result.returncode, result.stderr


def _ending(code, errors, namespace):
    if code == 0:
        return OK
    if "ValidatingAdmissionPolicy" in errors:
        return GUARDED
    error = re.search(r"(?im)^error: (.*)", errors)
    return (error[1] if error else errors).replace(namespace, "NAMESPACE")
