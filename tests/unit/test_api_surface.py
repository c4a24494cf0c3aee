"""What `controller.api` exports and loads."""

import re
import subprocess
import sys

from controller import api


def test_the_reference_shows_every_export_and_method(pytestconfig):
    page = (pytestconfig.rootpath / "docs/reference/python-api.md").read_text(encoding="utf-8")
    shown = set(re.findall(r"`(\w+)", page))
    assert {name for name in shown if name[0].isupper()} - {"None", "V1ConfigMap", "V1Deployment"} == set(
        api.__all__
    )
    assert {name for name in vars(api.Client) if not name.startswith("_")} <= shown


def test_it_loads_no_terminal_library_and_kubernetes_only_on_connecting():
    program = "import controller.api, sys; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", program], text=True).split())
    assert not loaded & {"click", "controller.cli", "kubernetes", "rich"}
