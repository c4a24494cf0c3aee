"""A few sequences, and the proof that the comparison can fail."""

from pathlib import Path

import pytest

from tests.drop_in.charts import TOOLS, Chart
from tests.drop_in.play import play
from tests.drop_in.verdict import WARNINGS, judge
from tests.support.migration import side_by_side

_controllers = pytest.fixture(side_by_side, name="_controllers")


@pytest.mark.beyond_builtin
@pytest.mark.usefixtures("_controllers")
def test_the_custom_kind_differs_only_as_documented_and_after_a_warning(sandbox, admin, namespace):
    stories = play(sandbox, admin, namespace, [Chart(seed) for seed in range(20)])
    verdict = judge(stories)
    assert not verdict.unexplained, "\n".join(verdict.unexplained)
    assert {story.tool for story in stories} == set(TOOLS)
    assert verdict.releases["rolled"] > 10

    def judged_with(change):
        changed = [story._replace(releases=list(map(change, story.releases))) for story in stories]
        return "\n".join(judge(changed).unexplained)

    assert "with no warning" in judged_with(lambda each: each._replace(warnings=""))
    assert "only the custom kind refuses" in judged_with(lambda each: ours(each, refusal="no"))
    assert "only apps/v1 rolls" in judged_with(lambda each: ours(each, replica_set=None))
    assert "'containers') is None, not" in judged_with(
        lambda each: ours(each, template={"metadata": {}, "spec": {}})
    )


def ours(release, **changes):
    return release._replace(ours=release.ours._replace(**changes))


def test_each_explanation_is_a_row_of_the_documented_table():
    folder = Path(__file__).parents[2] / "docs/reference"
    page = (folder / "custom-kind.md").read_text() + (folder / "differences.md").read_text()
    assert {row for row in WARNINGS if f"\n| {row} |" not in page} == set()
