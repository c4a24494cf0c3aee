"""The judge's two targets, on seeded traffic, and the benchmark that measures them."""

from click.testing import CliRunner

from bench.gates.__main__ import main
from bench.gates.cases import CASES, FEWEST_CAUGHT, MOST_FALSE_ALARMS, PODS_DIFFER, TRIPLED, Figures, measure
from bench.gates.release import Case, Ending, play
from bench.gates.report import markdown
from bench.gates.rules import OURS, RULES


def test_few_good_releases_are_stopped_though_their_pods_differ():
    assert measure(PODS_DIFFER, OURS, 300).stopped <= MOST_FALSE_ALARMS
    assert measure(PODS_DIFFER, "z-test", 50).stopped > 0.3


def test_three_times_the_errors_are_stopped_in_the_first_step():
    assert measure(TRIPLED, OURS, 300).in_first_step >= FEWEST_CAUGHT
    assert measure(TRIPLED, "fixed limit", 50).stopped == 0


def test_the_warm_up_and_the_delay_cost_time_and_requests():
    # Two windows are left out, the third waits for the fourth, and that is read one late.
    ending = play(Case("every request fails", new=1), RULES[OURS](), seed=0)
    assert (ending.stopped_in_step, ending.seconds) == (1, 150)
    assert 4800 < ending.bad_requests < 5200


def test_a_release_with_no_verdict_counts_as_stopped():
    assert play(Case("no traffic", requests=0), RULES[OURS](), seed=0) == Ending(1, 1800, 0)


def test_a_missed_target_is_marked():
    figures = dict.fromkeys(RULES, Figures(0.96, 0.94, 120, 1500))
    table = markdown({PODS_DIFFER: figures, TRIPLED: figures})
    assert "| 96% | **missed** |" in table
    assert "| 96% (94%); 1,500 in 120 s | **missed** |" in table


def test_the_command_prints_every_case_and_draws_the_chart(tmp_path):
    done = CliRunner().invoke(main, ["--runs=1", f"--out={tmp_path}"])
    assert done.exit_code == 0, done.output
    assert all(f"| {case.title} |" in done.output for case in CASES)
    assert (tmp_path / "gates.png").read_bytes().startswith(b"\x89PNG")
