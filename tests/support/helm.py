"""The real Helm, pointed at a sandbox."""

import os
import subprocess
import sysconfig

from controller.files.shipped import MANIFESTS
from tests.support.sandbox import program
from tests.support.waiting import PATIENCE

PLUGIN = MANIFESTS / "helm-plugin"


class Helm:
    """`version` is a prefix, such as 4 or "3.15.1". Its plugins and caches are kept in `home`."""

    def __init__(self, version, sandbox, home):
        self._chart = home / "one-file-chart"
        self.major = int(str(version)[0])
        self.program = program("helm", f"kubernetes-helm {version}.*")
        folders = (self.program.parent, sandbox.kubectl.parent, sysconfig.get_path("scripts"), os.defpath)
        self.environment = {
            "GOGC": "off",  # It ends too soon to need its memory back.
            "HOME": str(home),
            "KUBECONFIG": str(sandbox.kubeconfig),
            "PATH": os.pathsep.join(map(str, folders)),
            "PYTHONPATH": os.environ.get("PYTHONPATH", ""),
        }

    @property
    def post_renderer(self):
        """The flags. Helm 4 needs PLUGIN installed."""
        arguments = ("convert", "--filename=-") if self.major == 3 else ()
        return ["--post-renderer=rollwright", *(f"--post-renderer-args={each}" for each in arguments)]

    def __call__(self, *arguments):
        """Its output. It must succeed."""
        result = self.attempt(*arguments)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def attempt(self, *arguments):
        command = [self.program, *arguments]
        return subprocess.run(
            command, env=self.environment, capture_output=True, text=True, timeout=5 * PATIENCE
        )

    def upgrade_to(self, manifest, namespace, release="shop"):
        """The arguments that install or upgrade a chart whose only template is this text."""
        (self._chart / "templates").mkdir(parents=True, exist_ok=True)
        (self._chart / "Chart.yaml").write_text("apiVersion: v2\nname: web\nversion: 1.0.0\n")
        (self._chart / "templates/app.yaml").write_text(manifest)
        return ["upgrade", "--install", release, self._chart, "-n", namespace]

    def upgrader(self, namespace, release="shop"):
        return lambda manifest: self(*self.upgrade_to(manifest, namespace, release))
