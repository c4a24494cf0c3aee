"""The beginnings of a few sequences, on both kinds."""

from pathlib import Path

import pytest

from controller.model.resources import CUSTOM, NATIVE
from tests.differential.explanations import EXPLANATIONS
from tests.differential.play import play
from tests.differential.sequences import sequence
from tests.differential.verdict import compare


@pytest.mark.beyond_builtin
@pytest.mark.usefixtures("_custom_kind", "own_controllers")
def test_rollwright_differs_from_the_builtin_only_on_purpose(sandbox, admin, namespace):
    sequences = [sequence(seed)[:5] for seed in range(8)]
    theirs = play(sandbox, admin, NATIVE, f"{namespace}-builtin", sequences, builtin=True)
    for name, kind in (("native", NATIVE), ("custom", CUSTOM)):
        ours = play(sandbox, admin, kind, f"{namespace}-{name}", sequences, builtin=False)
        verdict = compare(sequences, theirs, ours)
        assert not verdict.unexplained, "\n".join(verdict.unexplained)
        assert "Only the new RS grows" in verdict.explained

    # The comparison can fail.
    ours[1][0] = ours[1][0]._replace(sizes={"v1": 99})
    assert "seed-1, step 0 (create): sizes" in compare(sequences, theirs, ours).unexplained[0]


def test_each_explanation_is_a_row_of_the_documented_list():
    page = (Path(__file__).parents[2] / "docs/reference/differences.md").read_text()
    names = {name for explanations in EXPLANATIONS.values() for name, _ in explanations}
    assert {name for name in names if f"\n| {name} |" not in page} == set()
