"""`rollwright demo`."""

import io
import json
import re
import subprocess
from types import SimpleNamespace

import pytest
from rich.console import Console

from controller.cli.render.demo import Screen
from controller.errors import Failure
from controller.model.conditions import HELD
from controller.model.replica_set import ReplicaSet
from controller.operations.demo.scenes import SCENES, play
from controller.operations.demo.session import DemoState
from controller.sandbox.cluster import ROLLWRIGHT


@pytest.mark.beyond_builtin
def test_piped_it_plays_every_scene_in_plain_lines():
    result = subprocess.run([*ROLLWRIGHT, "demo", "--ready-after=0.05"], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    output = result.stdout

    assert re.findall(r"^\d/\d (.*)", output, re.MULTILINE) == list(SCENES)
    assert output.count("OK: ") == len(SCENES)
    assert all(line.isprintable() and line == line.rstrip() for line in output.splitlines())
    updated = re.search(r"(web-\w+) +2 +nginx:1.28 +8/8", output)[1]
    assert re.search(rf"{updated} +4 +nginx:1.28 +8/8", output)
    assert re.search(r"web-\w+ +not ours +redis", output)
    new, stable = re.search(r"Gate errors, failed: ([\d.]+)% bad .* against\s+([\d.]+)%", output).groups()
    assert float(new) > 1.5 * float(stable) > 0
    assert re.search(r"shop:1.0-errors1 +8/8.*\n.*shop:1.1-errors3 +0/0", output)
    events = set(re.findall(r"Event (\w+):", output))
    assert events == {"ReplicaSetCollision", HELD, "RolledBackAutomatically"}


async def test_a_scene_that_goes_wrong_is_a_failure(sandbox, own_controllers, namespace):
    # The built-in hashes differently, so the collision that the demo stages never happens.
    own_controllers.start_builtin()
    with pytest.raises(Failure, match='"A name collision" went wrong: collisionCount is 0'):
        await play(sandbox, Screen(Console()), namespace, gates=False)


def test_on_a_terminal_the_table_is_redrawn_in_place():
    template = {"spec": {"containers": [{"name": "nginx", "image": "nginx:1.27"}]}}
    spec = {"replicas": 3, "selector": {}, "template": template}
    terminal = io.StringIO()
    screen = Screen(Console(file=terminal, force_terminal=True, force_interactive=True, _environ={}))
    with screen.following() as show:
        for available in (1, 3):
            body = {"metadata": {"name": "web-abc"}, "spec": spec, "status": {"availableReplicas": available}}
            rs = ReplicaSet.decode(json.dumps(body).encode())
            show(DemoState(None, SimpleNamespace(gates=()), [rs], []))
    first, *_, last = re.split(r"(?:\x1b\[1A\x1b\[2K)+", terminal.getvalue())
    assert (first.count("●"), first.count("○")) == (1, 2)
    assert (last.count("●"), last.count("○")) == (3, 0)
