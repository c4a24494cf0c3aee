"""The release `shop` of a chart whose only template is given with each upgrade."""

import os
import subprocess

from tests.support.sandbox import program
from tests.support.waiting import PATIENCE


def upgrader(major, kubeconfig, namespace, home):
    helm = program("helm", f"kubernetes-helm {major}.*")
    chart = home / "chart"
    (chart / "templates").mkdir(parents=True)
    (chart / "Chart.yaml").write_text("apiVersion: v2\nname: web\nversion: 1.0.0\n")

    def upgrade(manifest):
        (chart / "templates/app.yaml").write_text(manifest)
        command = [helm, "upgrade", "--install", "shop", chart, "--kubeconfig", kubeconfig, "-n", namespace]
        environment = {"HOME": str(home), "PATH": os.defpath}
        result = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=PATIENCE)
        assert result.returncode == 0, result.stderr

    return upgrade
