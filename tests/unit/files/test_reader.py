"""Reading and writing manifests."""

import json
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from controller.errors import BadInput
from controller.files.reader import read_bytes, read_file
from controller.files.source import MAX_BYTES
from controller.files.writer import to_yaml
from tests.support.documents import ACCENTED, HEAD, THING, bodies, line_of


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_the_byte_order_mark_chooses_the_encoding(encoding):
    assert bodies(f"\ufeff{ACCENTED}".encode(encoding)) == bodies(ACCENTED)


@pytest.mark.parametrize("text", [HEAD, ACCENTED, json.dumps(THING)])
@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_no_encoding_is_guessed_without_a_mark(encoding, text):
    with pytest.raises(BadInput, match=r"app\.yaml:1: .* no byte-order mark; save it as UTF-8"):
        bodies(text.encode(encoding))


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        (HEAD + "spec:\n\ta: 1\n", 5, "not tabs"),
        (HEAD + "a: 'open\nb: 1\nc: 2\n", 4, "quoted scalar"),
        (HEAD + "no colon\nb: 1\n", 4, "expected ':'"),
        (f"{HEAD}---\n{HEAD}a:\n    b: 1\n  c: 2\n", 10, "expected key"),
        (HEAD + "a: {{ .Values.a }}\n", 4, "fill in the {{ }}"),
        (HEAD + "{{- if .Values.a }}\n", 4, "render it first"),
        (f"```yaml\n{HEAD}```\n", 1, "Markdown fence"),
        (HEAD + "a:\xa01\nb: 2\n", 4, "no-break space"),
        ('{\n// why\n"kind": "A"}', 2, "not valid JSON"),
        (HEAD + "a: *gone\n", 4, "no anchor &gone"),
        (f"{HEAD}a: &a 1\n---\n{HEAD}b: *a\n", 9, "no anchor &a"),
        (HEAD + "a: &a [*a]\n", 4, "contains itself"),
        (HEAD + "a: {<<: 5}\n", 4, "<< takes a mapping"),
        (HEAD + "a: .inf\n", 4, "no infinity"),
        (HEAD + "a: !!int five\n", 4, "not a !!int"),
        (HEAD + "null: 1\n", 4, "a key must be text"),
        (HEAD + "a: éééééééé\nb: \x1b\nc: 1\n", 5, "U+001B"),
        (f"{HEAD}...\n---x\n", 5, "only a comment may follow"),
        (f"{HEAD}...\n{HEAD}", 5, "document start"),
        (f"%YAML 1.1\n---\n{HEAD}", 1, "directive"),
        (HEAD.encode() + b"a: caf\xe9\n", 4, "save it as UTF-8"),
        (f"{HEAD}---\njust words\n", 5, "but found text"),
        (f"[{json.dumps(THING)}]", 1, "but found a list"),
        ("# note\napiVersion: v1\n", 2, "kind is missing"),
        ("kind: Thing\napiVersion: 1\n", 2, "apiVersion must be text"),
        (
            f"apiVersion: v1\nkind: List\nitems:\n- {json.dumps(THING)}\n- kind: A\n",
            5,
            "apiVersion is missing",
        ),
        ('{\n"kind": "A"\n"apiVersion": "v1"}', 3, "not valid JSON"),
        (json.dumps(THING) + '\n{"kind":\n', 3, "not valid JSON"),
    ],
)
def test_a_broken_file_gets_its_name_line_and_cause(content, line, cause):
    with pytest.raises(BadInput) as raised:
        bodies(content)
    assert str(raised.value).startswith(f"app.yaml:{line}: ")
    assert cause in str(raised.value)


def test_a_missing_file_or_a_folder_is_named(tmp_path):
    with pytest.raises(BadInput, match=r"gone\.yaml: cannot be read: No such file"):
        read_file(tmp_path / "gone.yaml")
    with pytest.raises(BadInput, match="is a directory"):
        read_file(tmp_path)


def test_a_repeated_key_is_warned_of_only_if_a_value_is_lost():
    text = HEAD + "base: &b {m: 1}\nspec:\n  <<: *b\n  m: 2\n  a: 1\n  a: 1\n  b: 1\n  b: 2\n"
    assert read_bytes(text.encode(), "f").warnings == ["f:11: 'b' is repeated; the last one counts"]


@pytest.mark.parametrize("write", [to_yaml, lambda value: json.dumps(value, indent=1)], ids=["yaml", "json"])
def test_a_field_knows_its_line(write):
    item = THING | {"note": "é😀", "spec": [1, {"wanted": 2}]}
    text = "\n\n" + write({"apiVersion": "v1", "kind": "List", "items": [THING, item]})
    manifest = read_bytes(text.encode(), "f").manifests[1]
    assert "wanted" in text.split("\n")[line_of(manifest, "spec", 1, "wanted") - 1]
    assert line_of(manifest, "spec", 7, "absent") == line_of(manifest, "spec")


def test_aliases_become_separate_copies():
    (body,) = bodies(HEAD + "a: &a {list: [1]}\nb: *a\n")
    body["a"]["list"].append(2)
    assert body["b"] == {"list": [1]}


def nested(levels, inner=""):
    return "[" * levels + inner + "]" * levels


@pytest.mark.parametrize(
    "with_depth",
    [
        lambda depth: f"{HEAD}a: {nested(depth - 1)}",
        lambda depth: f'{json.dumps(THING)[:-1]}, "a": {nested(depth - 1)}}}',
        lambda depth: f"{HEAD}a: &a {nested(30)}\nb: &b {nested(30, '*a')}\nc: {nested(depth - 61, '*b')}",
    ],
    ids=["yaml", "json", "aliases"],
)
def test_a_hundred_levels_are_the_limit(with_depth):
    assert bodies(with_depth(100))
    for depth in (101, 100_000):
        with pytest.raises(BadInput, match="more than 100 levels"):
            bodies(with_depth(depth))


def test_32_mib_are_the_limit(tmp_path):
    path = tmp_path / "big.yaml"
    path.write_text(HEAD.ljust(MAX_BYTES, "#"))
    assert read_file(path).manifests[0].body == THING
    path.write_text(HEAD.ljust(MAX_BYTES + 1, "#"))
    with pytest.raises(BadInput, match="larger than 32 MiB"):
        read_file(path)


def multiplied(levels):
    rows = (f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 10}]\n" for n in range(levels))
    return f"{HEAD}a0: &a0 [ha]\n{''.join(rows)}"


def repeated(anchored, times):
    return f"{HEAD}a: &a {anchored}\nb: [{'*a,' * times}]\n"


KEYS = "{" + ",".join(f"k{number}" for number in range(200)) + "}"
BOMBS = {
    "nested": (multiplied(12), "400,000 values"),
    "spread out": (f"{multiplied(4)}---\n" * 40, "400,000 values"),
    "many small values": (repeated(f"[{'{},' * 1000}]", 10_000), "400,000 values"),
    "a merged list": (f"{HEAD}a: &a {KEYS}\nb: {{<<: [{'*a,' * 10_000}]}}", "400,000 values"),
    "merged merges": (
        f"{HEAD}a0: &a0 {{k: v}}\n"
        + "".join(f"a{n + 1}: &a{n + 1} {{<<: [*a{n}, *a{n}]}}\n" for n in range(18)),
        "400,000 values",
    ),
    "one long text": (repeated("x" * 10_000, 10_000), "32 MiB"),
}


@pytest.mark.parametrize(("text", "limit"), BOMBS.values(), ids=BOMBS)
def test_aliases_that_expand_too_far_are_refused_without_expanding_them(text, limit):
    tracemalloc.start()
    try:
        with pytest.raises(BadInput, match=rf"app\.yaml:\d+: aliases expand to more than {limit}; "):
            bodies(text)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 2**20


def test_aliases_may_add_400_000_values_and_more_in_a_large_file():
    thousand = f"[{'0,' * 999}]"
    assert len(bodies(repeated(thousand, 400))[0]["b"]) == 400
    with pytest.raises(BadInput, match="400,000 values"):
        bodies(repeated(thousand, 401))
    assert len(bodies(repeated(thousand, 401).ljust(2_000_000, "#"))[0]["b"]) == 401


@settings(derandomize=True, deadline=None, database=None, max_examples=150)
@given(st.text() | st.text("0123456789+-._exob:\n #yn"))
def test_any_text_survives_writing_and_reading(text):
    body = THING | {"spec": {text: text}}
    assert bodies(to_yaml(body)) == [body]
