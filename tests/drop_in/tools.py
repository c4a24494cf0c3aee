"""The real kubectl and Helm 3, applying many manifests in one go."""

import json
import os
import re
import subprocess
import tempfile
from pathlib import Path

from tests.drop_in.charts import HELM_3, SERVER_SIDE
from tests.support.sandbox import program

PATIENCE = 600


def apply(sandbox, namespace, tool, files):
    """`files` has each manifest's bytes by its name. Returns the error of each that was refused."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if tool != HELM_3:
            return _kubectl(sandbox, namespace, folder, files, tool == SERVER_SIDE) if files else {}
        errors = {name: _helm(sandbox, namespace, folder, name, content) for name, content in files.items()}
        return {name: error for name, error in errors.items() if error}


def _kubectl(sandbox, namespace, folder, files, server_side):
    for name, content in files.items():
        (folder / f"{name}.yaml").write_bytes(content)
    command = [sandbox.binaries["kubectl"], "apply", "-f", folder, f"--server-side={json.dumps(server_side)}"]
    done = _run(sandbox, namespace, *command, f"--cache-dir={sandbox.folder / 'kubectl-cache'}")
    # It goes on after an error, and prints a line for each that it applied.
    applied = re.findall(r"^deployment\.\S+/(\S+) ", done.stdout, re.MULTILINE)
    errors = re.split(r"^(?=Error from|error|The |Warning)", done.stderr, flags=re.MULTILINE)
    return {
        name: "".join(error for error in errors if re.search(rf"{name}\b", error)) or done.stderr
        for name in files.keys() - applied
    }


def _helm(sandbox, namespace, folder, name, content):
    (folder / "templates").mkdir(exist_ok=True)
    (folder / "Chart.yaml").write_text("{apiVersion: v2, name: chart, version: 1.0.0}")
    (folder / "templates/deployment.yaml").write_bytes(content)
    done = _run(sandbox, namespace, program("helm", "kubernetes-helm 3.*"), "upgrade", "-i", name, folder)
    return done.stderr if done.returncode else None


def _run(sandbox, namespace, *command):
    command = [*command, f"--kubeconfig={sandbox.kubeconfig}", f"--namespace={namespace}"]
    environment = os.environ | {"HOME": str(sandbox.folder), "GOGC": "off"}  # Neither runs for long.
    return subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE, env=environment)
