"""Long images, the table of a watch, and a watch's warnings."""

import io
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from rich.console import Console

from controller.cli.render.changes import change_line
from controller.cli.render.status import StatusScreen
from controller.cli.render.table import RowPrinter, fitted_table
from controller.cli.render.watch import watch_output
from controller.model.pod import Cause
from controller.views.live_list import ListedRollout
from controller.views.results import FieldChange, State, StepStatus
from controller.views.rollout import NO_PODS, RolloutView
from tests.support.snapshots import Scene

PATH = "europe-west4-docker.pkg.dev/a-company-production-project/images/of/the/payments/team/and/its/friends"
OLD, NEW = "@sha256:" + "0a" * 32, "@sha256:" + "1b" * 32
IMAGE = "spec.containers[app].image"


def status(**fields):
    snapshot = Scene(image="v1").settle().snapshot()
    return replace(RolloutView(snapshot.deployment, snapshot.candidates, []).status(), **fields)


def listed(status):
    fields = {
        k: v
        for k, v in vars(status).items()
        if k not in ("replica_sets", "canary", "changes", "config_changes")
    }
    return ListedRollout(**fields, gone=None)


@pytest.mark.parametrize(
    ("before", "after", "shown"),
    [
        ("r.example/shop/web:1", "r.example/shop/web:2", "r.example/shop/web:1 -> r.example/shop/web:2"),
        (f"{PATH}/web:1", f"{PATH}/web:2", ".../web:1 -> .../web:2"),
        ("web:1", f"{PATH}/web:1", "web:1 -> europe-west4-docker.pkg.dev/.../web:1"),
        (f"{PATH}/a/web:1", f"{PATH}/b/web:1", ".../a/web:1 -> .../b/web:1"),
        (
            f"{PATH}/web:1{OLD}",
            f"{PATH}/web:1{NEW}",
            ".../web:1@sha256:0a0a0a0a0a0a... -> .../web:1@sha256:1b1b1b1b1b1b...",
        ),
        (f"web{OLD}", f"web{OLD[:-2]}ff", "web@sha256:...0a -> web@sha256:...ff"),
    ],
)
def test_a_changed_image_keeps_its_name_its_tag_and_what_differs(before, after, shown):
    change = FieldChange(IMAGE, before, after, reordered=False)
    assert change_line(change) == f"~ {IMAGE}: {shown}"
    assert change_line(change, whole=True).endswith(f"{before} -> {after}")


def test_added_containers_keep_their_images():
    containers = [{"args": ["x" * 100], "name": name, "image": f"{PATH}/{name}:3"} for name in ("one", "two")]
    line = change_line(FieldChange("spec.initContainers", None, containers, reordered=False))
    assert line.endswith('[{"image": ".../one:3", ...}, {"image": ".../two:3", ...}]')


def test_status_shows_every_name_and_tag_at_80_columns():
    names = ["checkout:2024.11.3", "envoy-sidecar:v1.31.2", "log-shipper:0.9"]
    [rs] = status().replica_sets
    rs = replace(rs, images=tuple(f"{PATH}/{name}{NEW}" for name in names))
    change = FieldChange(IMAGE, f"{PATH}/checkout:2024.11.2{OLD}", rs.images[0], reordered=False)
    screen = Console(width=80, file=io.StringIO())
    text = StatusScreen(status(replica_sets=(rs,), changes=(change,)), screen).draw().plain
    head, tree = text.split("Revision 1")
    assert max(map(len, text.splitlines())) <= 80
    assert all(f"/checkout:2024.11.{n}@sha256:" in head for n in (2, 3))
    assert all(f"/{name}@sha256:1b1b" in tree for name in names)


def test_a_table_that_does_not_fit_keeps_the_trouble_and_its_cause():
    stuck = status(name="the-checkout-service", state=State.FAILED, causes=(Cause("ImagePullBackOff", ""),))
    rollouts = [*(status(name=f"app-{n}") for n in range(30)), stuck]
    lines = fitted_table(rollouts, 80, 10, namespaces=False).plain.splitlines()
    assert (len(lines), lines[-1]) == (10, "and 23 complete")
    assert lines[1].endswith("ImagePullBackOff")
    assert max(map(len, lines)) <= 80


def test_a_pipe_gets_a_row_for_a_change_but_not_for_the_clocks():
    def at(seconds, **fields):
        moment = datetime.now(UTC) + timedelta(seconds=seconds)
        return status(created=moment, step=StepStatus(1, 2, 1, None, moment, all_steps=()), **fields)

    printer = RowPrinter(namespaces=False)
    assert len(printer.lines([(at(-100), None)])) == 2
    assert printer.lines([(at(100), None)]) == []
    assert [line.split()[1] for line in printer.lines([(at(0, state=State.FAILED), None)])] == ["failed"]


@pytest.mark.parametrize("as_json", [False, True])
@pytest.mark.parametrize("mode", ["status", "statuses", "listed"])
def test_every_watch_prints_each_distinct_warning_once_on_stderr(capsys, mode, as_json):
    with watch_output(as_json=as_json) as output:
        for warnings in (("first",), ("first", NO_PODS), ("second", "first"), ()):
            web, api = status(warnings=warnings), status(name="api", warnings=(NO_PODS,))
            getattr(output, mode)(
                {"status": web, "statuses": [web, api]}.get(mode, [listed(web), listed(api)])
            )
    out, err = capsys.readouterr()
    about = "" if mode == "status" else "deploy/web: "
    assert err.splitlines() == [f"warning: {each}" for each in (f"{about}first", NO_PODS, f"{about}second")]
    assert "first" not in out


def test_a_live_screen_leaves_warnings_on_stderr(capsys, monkeypatch):
    terminal = io.StringIO()
    terminal.isatty = lambda: True
    screen = Console(file=terminal, force_terminal=True, force_interactive=True, width=80, height=24)
    monkeypatch.setattr("controller.cli.render.watch.console", lambda: screen)
    with watch_output(as_json=False) as output:
        output.status(status())
        output.status(status(warnings=("late",)))
    assert (capsys.readouterr().err, "late" in terminal.getvalue()) == ("warning: late\n", False)
