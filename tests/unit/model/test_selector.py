"""Which labels a selector matches."""

from hypothesis import given, settings
from hypothesis import strategies as st

from controller.model.selector import Requirement, Selector

MEANINGS = {
    "In": lambda value, values: value in values,
    "NotIn": lambda value, values: value not in values,
    "Exists": lambda value, _: value is not None,
    "DoesNotExist": lambda value, _: value is None,
}
KEY, VALUE = st.sampled_from("ab"), st.sampled_from(["", "x", "y"])
REQUIREMENT = st.builds(Requirement, KEY, st.sampled_from(list(MEANINGS)), st.tuples(VALUE, VALUE))


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(REQUIREMENT, min_size=1, max_size=3), st.dictionaries(KEY, VALUE))
def test_every_requirement_must_hold_also_of_several_on_one_key(requirements, labels):
    expected = all(MEANINGS[each.operator](labels.get(each.key), each.values) for each in requirements)
    assert Selector(match_expressions=tuple(requirements)).matches(labels) == expected
