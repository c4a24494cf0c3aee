"""The benchmark at its smallest, so that it cannot rot. No time is judged here."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from bench.contenders import CONTENDERS, OURS, SHIPPED, TUNED
from bench.report import ROWS, markdown


@pytest.mark.timeout(600)
@pytest.mark.beyond_builtin
def test_the_tiny_profile_measures_every_row_for_every_contender(tmp_path):
    command = [sys.executable, "-m", "bench", "--profile=tiny", f"--out={tmp_path}"]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    results = json.loads((tmp_path / "results.json").read_text())["results"]
    assert all(row.samples(results, each.name) for row in ROWS for each in CONTENDERS)
    assert all(results["single"][each.name]["writes"][0] >= 4 for each in CONTENDERS)
    assert results["crash-loop"][OURS.name]["seconds"]
    assert results["hashes"]["Adler-32"]["collisions"] > results["hashes"]["xxh3"]["collisions"]
    assert done.stdout.strip() == markdown(results).strip()
    assert (tmp_path / "chart.png").read_bytes().startswith(b"\x89PNG")


def test_a_ratio_is_of_medians_and_against_the_better_built_in():
    seconds = {SHIPPED.name: [4, 9, 5], TUNED.name: [2, 1, 2], OURS.name: [3, 3, 100]}
    table = markdown({"single": {who: {"seconds": samples} for who, samples in seconds.items()}})
    assert "| 5 (4 to 9) | 2 (1 to 2) | 3 (3 to 100) |  | 1.50 | 1 of the better: **missed** |" in table
