"""The real kubectl is the judge of what a file means."""

import codecs
import json
import subprocess

import pytest

from controller.files.writer import to_yaml_stream
from controller.sandbox.binaries import find_binaries
from tests.support.documents import ACCENTED, HEAD, THING, bodies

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
