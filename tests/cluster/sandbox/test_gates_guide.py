"""The commands of the guide to gates, typed into a shell."""

import json
import os
import re
import shlex
import subprocess
import sysconfig
from pathlib import Path

import pytest
import yaml

from tests.support.waiting import PATIENCE, wait_for

ROOT = Path(__file__).parents[3]
GUIDE = (ROOT / "docs/guides/gates.md").read_text()
POLICY, LATENCY_GATE = re.findall(r"(?ms)^```yaml\n(.*?)^```", GUIDE)


class Reader:
    """Runs the guide's first command, and the others in a second terminal, set up as that one says."""

    def __init__(self, home):
        self.unread = re.findall(r"(?ms)^```sh\n(.*?)^```", GUIDE)
        path = os.pathsep.join((sysconfig.get_path("scripts"), os.defpath))
        self._environment = os.environ | {"PATH": path, "KUBECACHEDIR": str(home)}
        command = [*shlex.split(self.unread.pop(0)), "--ready-after=0"]
        self.sandbox = subprocess.Popen(command, env=self._environment, stdout=subprocess.PIPE, text=True)
        self.told = ""

    def set_up(self):
        while "alias kubectl" not in self.told:
            self.told += self.sandbox.stdout.readline() or pytest.fail("the sandbox ended")

    def type(self, script, code=0):
        lines = ["shopt -s expand_aliases", *re.findall(r"(?m)^  ((?:export|alias) .*)", self.told), script]
        result = subprocess.run(
            ["bash", "-e"],
            input="\n".join(lines),
            cwd=ROOT,
            env=self._environment,
            capture_output=True,
            text=True,
            timeout=2 * PATIENCE,
        )
        assert result.returncode == code, result.stdout + result.stderr
        return result.stdout

    def go_on(self, code=0):
        """The next block. It stays the next until it ends with this exit code."""
        output = self.type(self.unread[0], code)
        del self.unread[0]
        return output

    def pods(self):
        pods = json.loads(self.type("kubectl get pods -o json"))["items"]
        return {pod["metadata"]["name"]: pod["spec"]["containers"][0]["image"] for pod in pods}


@pytest.fixture
def reader(tmp_path):
    reader = Reader(tmp_path)
    with reader.sandbox:
        try:
            reader.set_up()
            yield reader
        finally:
            reader.sandbox.terminate()


def test_the_guide_shows_the_policy_that_it_applies():
    assert (ROOT / "manifests/examples/shop-policy.yaml").read_text().endswith(POLICY)


@pytest.mark.beyond_builtin
def test_the_guide_lets_a_good_release_through_and_rolls_a_bad_one_back(reader):
    assert re.search(r"Prometheus +http://127\.0\.0\.1:\d+\n", reader.told)
    reader.go_on()
    plain = reader.pods()
    reader.go_on()
    assert "errors  compare  OK" in wait_for(reader.go_on, "`check` to find data")
    assert reader.pods() == plain

    assert "gate errors: passed" in reader.go_on()
    assert list(reader.pods().values()) == ["shop:1.1-errors1"] * 8

    reader.go_on(code=1)
    numbers = re.search(r"([\d.]+)% bad on revision 3 .*?([\d.]+)% bad", " ".join(reader.go_on().split()))
    assert float(numbers[1]) > 1.5 * float(numbers[2]) > 0
    reader.go_on()
    assert list(reader.pods().values()) == ["shop:1.1-errors1"] * 8
    assert reader.unread == []

    patch = [{"op": "add", "path": "/spec/gates/-", "value": yaml.safe_load(LATENCY_GATE)[0]}]
    reader.type(f"kubectl patch rolloutpolicy shop --type=json -p {shlex.quote(json.dumps(patch))}")
    checked = wait_for(lambda: reader.type("rollwright check shop"), "`check` to find data")
    assert float(re.search(r"latency .*dry run\n.*: ([\d.]+)% bad", checked)[1]) == pytest.approx(8, abs=2)
