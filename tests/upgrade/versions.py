"""The two versions that an upgrade involves, each as the words that run it."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from tests.support.cli import finished

RELEASE = "726fe1e"
CHECKOUT = "ROLLWRIGHT_TEST_RELEASE"
"""This variable may name a checkout of the release that has a .venv, which is then used as it is."""

_ROOT = Path(__file__).parents[2]


def released_program():
    folder = Path(os.environ.get(CHECKOUT) or _build_release()).absolute()
    # Without -I, the working folder or PYTHONPATH would supply this checkout's code.
    return (str(folder / ".venv/bin/python"), "-I", "-m", "controller")


def _build_release():
    folder = _ROOT / "build" / f"release-{RELEASE}"
    installed = folder / ".venv/installed"
    if not installed.exists():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        archive = subprocess.run(["git", "archive", RELEASE], cwd=_ROOT, stdout=subprocess.PIPE, check=True)
        subprocess.run(["tar", "-x"], cwd=folder, input=archive.stdout, check=True)
        subprocess.run([sys.executable, "-I", "-m", "venv", ".venv"], cwd=folder, check=True)
        pip = [folder / ".venv/bin/python", "-I", "-m", "pip", "install", "--quiet"]
        subprocess.run([*pip, "--constraint", "requirements.txt", "."], cwd=folder, check=True)
        installed.touch()
    return folder


class CommandLine:
    """One version's `rollwright`, pointed at one namespace."""

    def __init__(self, program, sandbox, namespace):
        self._program = program
        self._kubeconfig = sandbox.kubeconfig
        self._namespace = namespace

    def __call__(self, *arguments, exit_code=0):
        """Its standard output."""
        return self._run(*arguments, "-n", self._namespace, exit_code=exit_code)

    def install_crd(self):
        self._run("install", "--crds-only")

    def _run(self, *arguments, exit_code=0):
        command = [*self._program, *arguments, "--kubeconfig", self._kubeconfig]
        done = finished(command, cwd=_ROOT)
        assert done.returncode == exit_code, f"{arguments}: {done.stdout}{done.stderr}"
        assert "Traceback" not in done.stderr, done.stderr
        return done.stdout
