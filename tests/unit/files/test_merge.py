"""Carrying edits from a file over to a live object."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from controller.files.merge import Versions, advance_base, merge


def three_way(base, mine, theirs):
    return merge(Versions(base, mine, base, theirs))


def env(text):
    """`a b=2` is two variables."""
    pairs = (word.partition("=") for word in text.split())
    return {"env": [{"name": name, "value": value or "1"} for name, _, value in pairs]} if text else {}


@pytest.mark.parametrize(
    ("base", "mine", "theirs", "merged"),
    [
        ("a b", "a=2 b", "a b=3", "a=2 b=3"),
        ("", "a", "b", "b a"),
        ("a b", "a x b", "y a b z", "y a x b z"),
        ("a b", "b", "a b c", "b c"),
        ("a", "", "a b", "b"),
        ("a", "a b", "", "b"),
        ("a b", "b a", "a=2 b", "b a=2"),
        ("a b", "a=2 b", "b a", "b a=2"),
        ("a b", "a=2", "a=2", "a=2"),
    ],
)
def test_keyed_lists_merge_by_key_and_keep_both_sides_order(base, mine, theirs, merged):
    result = three_way(env(base), env(mine), env(theirs))
    assert (result.result, result.conflicts) == (env(merged), [])


@pytest.mark.parametrize(
    ("base", "mine", "theirs", "field"),
    [
        (env("a"), env("a=2"), env("a=3"), "env[a].value"),
        (env(""), env("a=2"), env("a=3"), "env[a].value"),
        (env("a b"), env("b"), env("a=2 b"), "env[a]"),
        (env("a b"), env("a=2 b"), env("b"), "env[a]"),
        (env("a b c"), env("b a c"), env("a c b"), "env (order)"),
        (env("a a"), env("a a b"), env("a a c"), "env"),
        ({"args": ["a"]}, {"args": ["a", "b"]}, {"args": ["c", "a"]}, "args"),
        ({"probe": {"a": 1}}, {}, {"probe": {"a": 1, "b": 1}}, "probe"),
        ({"probe": {"a": 1}}, {"probe": {"a": 1, "b": 1}}, {}, "probe"),
        ({"flag": 1}, {"flag": 2}, {"flag": True}, "flag"),
    ],
)
def test_changes_that_cannot_both_hold_conflict(base, mine, theirs, field):
    assert [edit.field for edit in three_way(base, mine, theirs).conflicts] == [field]


def test_removing_the_last_label_keeps_one_that_was_added_meanwhile():
    result = three_way({"labels": {"a": "1"}}, {}, {"labels": {"a": "1", "b": "1"}})
    assert (result.result, result.conflicts) == ({"labels": {"b": "1"}}, [])


def test_a_port_is_known_by_number_and_protocol_which_defaults_to_tcp():
    tcp, udp = ({"containerPort": 53, "protocol": protocol} for protocol in ("TCP", "UDP"))
    mine = {"containerPort": 53, "name": "dns"}
    result = three_way({"ports": [tcp]}, {"ports": [mine]}, {"ports": [udp, tcp]})
    assert (result.result, result.conflicts) == ({"ports": [udp, mine]}, [])


def test_one_quantity_in_two_spellings_is_no_conflict():
    assert not three_way(*({"limits": {"cpu": cpu}} for cpu in ("1", 0.5, "500m"))).conflicts


def test_a_default_that_the_file_left_out_is_replaced_whole():
    stored = {"strategy": {"type": "RollingUpdate", "rollingUpdate": {"maxSurge": "25%"}}}
    mine = {"strategy": {"type": "Recreate"}}
    assert merge(Versions({}, mine, stored, stored)).result == mine


def test_the_base_takes_the_stored_form_of_edits_and_nobody_elses_change():
    base, stored = env("a b"), env("a=stored b=theirs c")
    assert advance_base(Versions(base, env("a=mine b"), base, stored)) == env("a=stored b")


variables = st.lists(
    st.tuples(st.sampled_from("abcd"), st.sampled_from("12")), unique_by=lambda pair: pair[0]
)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(variables, variables, variables)
def test_without_a_conflict_nobodys_change_is_lost(base, mine, theirs):
    objects = [env(" ".join(map("=".join, pairs))) for pairs in (base, mine, theirs)]
    assert three_way(objects[0], objects[1], objects[0]).result == objects[1]
    result = three_way(*objects)
    merged = {each["name"]: each["value"] for each in result.result.get("env", ())}
    clashes = False
    for name in "abcd":
        was, ours, other = (dict(pairs).get(name) for pairs in (base, mine, theirs))
        assert merged.get(name) == (other if ours == was else ours)
        clashes |= len({was, ours, other}) == 3
    assert clashes == any(not edit.of_order for edit in result.conflicts)
