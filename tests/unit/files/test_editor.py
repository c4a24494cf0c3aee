import codecs
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from controller.errors import BadInput
from controller.files.editor import rewrite
from controller.files.reader import read_bytes
from controller.files.writer import to_flow, to_yaml

HEAD = "# é😀\napiVersion: v1\nkind: Thing\n"
THING = {"apiVersion": "v1", "kind": "Thing"}


def edited(data, fields):
    file = read_bytes(data, "f")
    return rewrite(file, {file.manifests[-1]: THING | fields})


CASES = {
    "a value keeps its comment": ("a:   1  # why\n", {"a": 2}, "a:   2  # why\n"),
    "quotes stay": ("a: 'x'\nb: \"x\"\nc: x\n", dict.fromkeys("abc", "z"), "a: 'z'\nb: \"z\"\nc: z\n"),
    "text that needs quotes gets them": ("a: x\n", {"a": "on"}, 'a: "on"\n'),
    "true is not 1": ("a: 1\n", {"a": True}, "a: true\n"),
    "other spellings stay": (
        "a: 0644\nb: on\nc: 1\n",
        {"a": 420, "b": True, "c": 2},
        "a: 0644\nb: on\nc: 2\n",
    ),
    "an empty value is filled": ("a: # why\nb: 1\n", {"a": 5, "b": 1}, "a: 5 # why\nb: 1\n"),
    "a key is added": (
        "a:\n    b: 1 # b\n# c\nc: 1\n",
        {"a": {"b": 1, "d": {"e": 2}}, "c": 1},
        "a:\n    b: 1 # b\n    d:\n      e: 2\n# c\nc: 1\n",
    ),
    "a key is added after block text": ("a: |\n  x\n", {"a": "x\n", "b": 1}, "a: |\n  x\nb: 1\n"),
    "a key is added with no final newline": ("a: 1", {"a": 1, "b": 2}, "a: 1\nb: 2\n"),
    "a key is removed": ("a:\n  b: 1\n# c\nc: 1\n", {"c": 1}, "# c\nc: 1\n"),
    "a repeated key is removed everywhere": ("a: 1\nb: 1\na: 2\n", {"b": 1}, "b: 1\n"),
    "items are found by name": (
        "a:\n- name: p # p\n- name: q # q\n  v: 1\n",
        {"a": [{"name": "o"}, {"name": "p"}, {"name": "q", "v": 2}]},
        "a:\n- name: o\n- name: p # p\n- name: q # q\n  v: 2\n",
    ),
    "an item is removed": (
        "a:\n  - 1 # a-b\n  - 2\n  - 3 # c\n",
        {"a": [1, 3]},
        "a:\n  - 1 # a-b\n  - 3 # c\n",
    ),
    "flow stays flow": ("a: {b: 1,  c: 2}\n", {"a": {"c": 2, "d": 3}}, 'a: {c: 2, "d": 3}\n'),
    "an alias keeps its old value": ("a: &v 1\nb: *v\n", {"a": 2, "b": 1}, "a: &v 2\nb: 1\n"),
    "an alias stays if it is still right": ("a: &v 1\nb: *v\n", {"a": 2, "b": 2}, "a: &v 2\nb: *v\n"),
    "a merged key is overridden": (
        "a: &a {p: 1}\nb:\n  <<: *a\n",
        {"a": {"p": 1}, "b": {"p": 2}},
        "a: &a {p: 1}\nb:\n  <<: *a\n  p: 2\n",
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_only_what_changes_is_touched(case):
    before, fields, after = CASES[case]
    assert edited((HEAD + before).encode(), fields).decode() == HEAD + after


def test_encoding_line_ends_and_other_documents_stay():
    def saved(text):
        return codecs.BOM_UTF16_LE + f"{HEAD}--- # two\n{HEAD}{text}".replace("\n", "\r\n").encode(
            "utf-16-le"
        )

    assert edited(saved("a: 1\n"), {"a": 2, "b": [3]}) == saved("a: 2\nb:\n- 3\n")


def test_json_stays_json_with_its_indentation():
    before, after = {"a": "😀", "b": 1, "c": 2}, {"a": "😀", "b": "x", "d": 4}
    saved = json.dumps(THING | before, indent=4).encode()
    assert edited(saved, after).decode() == json.dumps(THING | after, indent=4)


def test_removing_an_anchor_that_is_in_use_is_refused():
    with pytest.raises(BadInput, match="write out its aliases"):
        edited(f"{HEAD}a: &v 1\nb: *v\n".encode(), {"b": 1})


keys = st.sampled_from(["a", "b", "name", "on", "x y"])
values = st.recursive(
    st.sampled_from([None, True, 1, 0.5, "", "a", "1e3", "a, b", "it's", "two\nlines\n", "- #", "é\x85"]),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(keys, inner, max_size=4),
    max_leaves=10,
)
fields = st.dictionaries(keys, values, min_size=2)
styles = [
    to_yaml,
    to_flow,
    lambda value: json.dumps(value, indent=2),
    lambda value: to_yaml(value).replace("\n", "\r\n"),
    lambda value: to_yaml(value).replace(" null", "").rstrip(),
    lambda value: to_yaml(value, block_text=False).replace("\n", " # a - b: c\n"),
]


@settings(derandomize=True, deadline=None, database=None, max_examples=200)
@given(fields, fields)
def test_any_object_can_be_edited_into_any_other(before, after):
    for write in styles:
        (manifest,) = read_bytes(edited(write(THING | before).encode(), after), "f").manifests
        assert json.dumps(manifest.body, sort_keys=True) == json.dumps(THING | after, sort_keys=True)
