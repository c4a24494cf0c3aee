"""Cutting off JSON at a depth."""

import json

from hypothesis import given, settings
from hypothesis import strategies as st

from controller.model.nesting import no_deeper_than

TEXT = st.text('[]{}"\\a', max_size=4)
VALUES = st.recursive(TEXT, lambda inner: st.lists(inner) | st.dictionaries(TEXT, inner), max_leaves=8)


def cut(value, levels):
    if isinstance(value, str):
        return value
    if not levels:
        return None
    if isinstance(value, list):
        return [cut(item, levels - 1) for item in value]
    return {key: cut(item, levels - 1) for key, item in value.items()}


@settings(derandomize=True, deadline=None)
@given(VALUES, st.integers(0, 3))
def test_only_what_is_too_deep_is_lost_whatever_the_strings_hold(value, limit):
    assert json.loads(no_deeper_than(limit, json.dumps(value).encode())) == cut(value, limit)
