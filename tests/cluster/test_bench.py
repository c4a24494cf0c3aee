"""The benchmark at its smallest, so that it cannot rot. No time is judged here."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from bench.contenders import CONTENDERS, OURS, SHIPPED, TUNED
from bench.report import ROWS, markdown


def run_tiny(out, *flags):
    command = [sys.executable, "-m", "bench", "--profile=tiny", f"--out={out}", *flags]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads((out / "results.json").read_text())["results"], done.stdout


@pytest.mark.timeout(600)
@pytest.mark.beyond_builtin
def test_the_tiny_profile_measures_every_row_for_every_contender(tmp_path):
    results, printed = run_tiny(tmp_path)
    for row in ROWS:
        assert all(
            row.samples(results, each.name) for each in ([OURS] if row.workload == "growth" else CONTENDERS)
        )
    assert results["growth"][TUNED.name]["takeover_seconds_gave_up"] == [1]  # It lets its Lease expire.
    assert all(results["single"][each.name]["writes"][0] >= 4 for each in CONTENDERS)
    assert results["crash-loop"][OURS.name]["seconds"]
    assert results["shared-config"][OURS.name]["writes_for_each"][0] >= 4
    assert results["unused-config"][OURS.name]["MB_without"][0] > 10
    assert results["hashes"]["Adler-32"]["collisions"] > results["hashes"]["xxh3"]["collisions"]
    assert printed.strip() == markdown(results).strip()
    assert (tmp_path / "chart.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.beyond_builtin
def test_the_first_changes_of_a_run_are_new_to_a_fleet_with_history(tmp_path):
    results, _ = run_tiny(tmp_path, "--alone", "--only=growth")
    assert results["growth"][OURS.name]["first_write_seconds"]


def test_a_ratio_is_of_medians_and_against_the_better_built_in():
    seconds = {SHIPPED.name: [4, 9, 5], TUNED.name: [2, 1, 2], OURS.name: [3, 3, 100]}
    table = markdown({"single": {who: {"seconds": samples} for who, samples in seconds.items()}})
    assert "| 5 (4 to 9) | 2 (1 to 2) | 3 (3 to 100) |  | 1.50 | 1 of the better: **missed** |" in table


def test_a_contender_that_was_left_out_is_not_named_as_the_base_of_a_ratio():
    table = markdown({"single": {TUNED.name: {"seconds": [2]}, OURS.name: {"seconds": [1]}}})
    assert "|  | 2 | 1 |  | 0.50 | 1 of tuned: met |" in table


def test_a_run_that_was_given_up_shows_as_a_lower_bound_beside_a_target_that_is_no_ratio():
    tuned = {"takeover_seconds": [40, 25, 40], "takeover_seconds_gave_up": [1, 0, 1]}
    ours = {"takeover_seconds": [1.2], "takeover_seconds_gave_up": [0], "megabytes": [200]}
    table = markdown({"growth": {TUNED.name: tuned, OURS.name: ours}})
    assert "|  | over 40 | 1.2 |  |  | 1: **missed** |" in table
    assert "| 200 |  |  | 200: met |" in table
