"""Reading and writing manifests. The real kubectl is the judge of what a file means."""

import codecs
import json
import subprocess
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from controller.errors import BadInput
from controller.files.reader import read_bytes, read_file
from controller.files.source import MAX_BYTES
from controller.files.writer import to_yaml, to_yaml_stream
from controller.sandbox.binaries import find_binaries

HEAD = "apiVersion: example.com/v1\nkind: Thing\nmetadata: {name: a}\n"
THING = {"apiVersion": "example.com/v1", "kind": "Thing", "metadata": {"name": "a"}}
ACCENTED = HEAD + "spec:\n  text: |\n    naïve 😀\n    two\n"

SCALARS = """
    y Y n N yes Yes YES yEs no on On ON oN off true True TRUE tRue false ~ null Null NULL nULL
    0 -0 +1 007 0644 -0644 0o644 0O17 08 089 0x1F 0X1f -0x1f 0xg 0b101 -0b101 0b2 1_000 1__0 1_ _1 0_7
    1e3 1E3 1e+3 1e-3 1.e3 .5 -.5 +.5 5. 1.0 1.10 1_0.5 .5_5 ._5 1e 1e400 1.2.3 . + -x 0.1e1 -0.0
    1e18 1e19 1e21 1.2345678901234567e18 9223372036854775807 9223372036854775808 -9223372036854775809
    18446744073709551616 0xFFFFFFFFFFFFFFFF 0xFFFFFFFFFFFFFFFFF 0777777777777777777777777
    1:30 190:20:30 2001-12-14 2001-12-14T21:59:43Z 100m 1Gi 25% = << inf NaN .Nan ١٢
""".split()  # noqa: SIM905
TAGGED = ["!!str 5", "!!int '5'", "!!float 1", "!!bool 'on'", "!!null ''", "!!binary aGk=", "!other 5", "! 5"]
KEYS = ["on", "N", "0x10", "0644", "1.50", "1e3", "1e6", "0.00001", "3.14159265358979", ".inf", "2001-12-14"]


def read_by_kubectl(data):
    command = [find_binaries()["kubectl"], "patch", "--local", "-f-", "--type=merge", "-p={}", "-ojson"]
    result = subprocess.run([*command, "--kubeconfig=/dev/null"], input=data, capture_output=True, timeout=60)
    assert result.returncode == 0, result.stderr
    objects, text = [], result.stdout.decode()
    while text := text.lstrip():
        value, end = json.JSONDecoder(parse_int=as_go_holds_it).raw_decode(text)
        objects.append(value)
        text = text[end:]
    return objects


def as_go_holds_it(digits):
    return int(digits) if -(2**63) <= int(digits) < 2**63 else float(digits)


def bodies(data):
    data = data if isinstance(data, bytes) else data.encode()
    return [manifest.body for manifest in read_bytes(data, "app.yaml").manifests]


def spelled(value):
    """Tells true from 1 and 1 from 1.0, as == does not."""
    return json.dumps(value, indent=1, sort_keys=True).splitlines()


def listed(items):
    return HEAD + "spec:\n" + "".join(f"- {item}\n" for item in items)


READABLE = {
    "scalars": listed(f"{{text: '{scalar}', value: {scalar} }}" for scalar in SCALARS),
    "tags": listed(TAGGED),
    "keys that are not text": listed(f"{key}: x" for key in KEYS),
    "empty documents": f"---\n# nothing\n---\n{HEAD}--- # next\n\n---\nnull\n---\n{HEAD}...\n---",
    "a list": "apiVersion: v1\nkind: List\nitems:\n" + f"- {json.dumps(THING)}\n" * 2,
    "a typed list": "apiVersion: example.com/v1\nkind: ThingList\nitems:\n- metadata: {name: a}\n",
    "merges": HEAD + "a: &a {p: 1, q: 1}\nb: &b {q: 2, r: 2}\nc: {p: 0, <<: [*a, *b], r: 3}\nd: {'<<': *a}\n",
    "an anchor defined again": HEAD + "a: &x [&x 1, *x]\nb: *x\nc: &x 2\nd: *x\n",
    "a repeated key": HEAD + "spec: {a: 1}\nspec: {b: 2}\n",
    "no final newline": ACCENTED.rstrip(),
    "crlf": f"{ACCENTED}---\n{ACCENTED}".replace("\n", "\r\n"),
    "utf-8 with a mark": codecs.BOM_UTF8 + ACCENTED.encode(),
    "utf-16 from powershell": codecs.BOM_UTF16_LE + ACCENTED.replace("\n", "\r\n").encode("utf-16-le"),
    "utf-16 big-endian": codecs.BOM_UTF16_BE + ACCENTED.encode("utf-16-be"),
    "files with marks, joined": f"\ufeff{HEAD}---\n\ufeff{HEAD}",
    "json": json.dumps(THING | {"spec": ["😀", "\ud83d", "a/b", 1.0, 1e3, 2**70, 0.5]}, indent="\t"),
    "a repeated key in json": json.dumps(THING)[:-1] + ', "a": {"b": 1}, "a": {"c": 2}}',
    "carriage returns alone": f"# note\n{HEAD}".replace("\n", "\r"),
    "json objects in a row": json.dumps(THING) * 3,
    "json between separators": f"{json.dumps(THING)}\n---\n{json.dumps(THING)}\n",
    "yaml that begins like json": "{apiVersion: example.com/v1, kind: Thing, metadata: {name: a}, a: on}",
}


@pytest.mark.parametrize("case", READABLE)
def test_a_file_means_what_it_means_to_kubectl(case):
    data = READABLE[case] if isinstance(READABLE[case], bytes) else READABLE[case].encode()
    expected = read_by_kubectl(data)
    assert expected
    assert spelled(bodies(data)) == spelled(expected)


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32"])
def test_encodings_that_kubectl_lacks_are_read_too(encoding):
    assert bodies(ACCENTED.encode(encoding)) == bodies(ACCENTED)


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
    assert "wanted" in text.split("\n")[manifest.line("spec", 1, "wanted") - 1]
    assert manifest.line("spec", 7, "absent") == manifest.line("spec")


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


@pytest.mark.parametrize("text", [multiplied(12), f"{multiplied(5)}---\n" * 40], ids=["one", "spread out"])
def test_aliases_that_expand_too_far_are_refused_without_expanding_them(text):
    tracemalloc.start()
    try:
        with pytest.raises(BadInput, match="aliases expand to more than 32 MiB"):
            bodies(text)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 2**20


def test_kubectl_reads_back_what_is_written():
    texts = [
        *SCALARS,
        "",
        " a ",
        "a: b",
        "a #b",
        "---",
        "a\n---\nb\n",
        "a\n\n",
        "\n",
        " a\nb",
        "a\r\nb",
        "a \nb",
    ]
    texts += ["\x00\x1b\x7f\x85\u2028\ufeff", "é😀", "*a", "long " * 300]
    spec = {
        "texts": texts,
        "keys": dict.fromkeys(texts, 1),
        "other": [1, 0.5, 1e-7, 1e30, True, None, {}, []],
    }
    objects = [THING | {"spec": spec}, THING | {"last": "a\n\n"}, THING | {"last": "a\nb"}]
    assert spelled(read_by_kubectl(to_yaml_stream(objects).encode())) == spelled(objects)


@settings(derandomize=True, deadline=None, database=None, max_examples=150)
@given(st.text() | st.text("0123456789+-._exob:\n #yn"))
def test_any_text_survives_writing_and_reading(text):
    body = THING | {"spec": {text: text}}
    assert bodies(to_yaml(body)) == [body]
