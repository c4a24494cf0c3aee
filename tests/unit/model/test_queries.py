import re

import pytest

from controller.model.queries import Variables, counters, fill, variables_in
from tests.support.snapshots import table

WEB = Variables("shop", "web.eu", "abc", ["web.eu-abc-2", "web.eu-abc-1"])


@table(
    ("query", "filled"),
    {
        "an exact match": ('m{a="$name",b!="$namespace"}', 'm{a="web.eu",b!="shop"}'),
        "a regular expression": ('m{a=~"$name",b !~ "x-$name"}', r'm{a=~"web\\.eu",b !~ "x-web\\.eu"}'),
        "pods": ('m{pod=~"$pods"}', r'm{pod=~"(?:web\\.eu-abc-1|web\\.eu-abc-2)"}'),
        "a raw string": ("m{a=~`$name`}", r"m{a=~`web\.eu`}"),
        "single quotes": ("m{a=~'$name'}", r"m{a=~'web\\.eu'}"),
        "braces": ('m{a="${hash}_x"}', 'm{a="abc_x"}'),
        "a group of label_replace, and an anchor": ('f(m, "$1", "a$")', 'f(m, "$1", "a$")'),
        "an escaped quote": (r'm{a="\"$hash"}', r'm{a="\"abc"}'),
        "a comment, which would swallow a range": ("m{} # it's $5", "m{}"),
    },
)
def test_a_variable_is_escaped_for_where_it_stands(query, filled):
    variables_in(query)
    assert fill(query, WEB) == filled


def test_a_value_cannot_end_its_string():
    assert fill('m{a="$name"}', WEB._replace(name='x"} or y{z="\\')) == r'm{a="x\"} or y{z=\"\\"}'


def test_no_pods_match_nothing():
    pattern = fill('=~"$pods"', WEB._replace(pods=[]))[3:-1]
    assert not any(re.fullmatch(pattern, text) for text in ("", "web"))


@table(
    ("query", "words"),
    {
        "unknown": ('m{a="$pod"}', r"unknown variable \$pod; expected \$namespace"),
        "outside quotes": ("m{a=$name}", "outside quotes"),
        "pods in an exact match": ('m{pod="$pods"}', "needs =~"),
        "an open quote": ('m{a="$hash}', "never closed"),
        "a rate": ('rate(m{a="$hash"}[1m])', "no rate"),
        "a sum of two": ('m{a="$hash"} + n{a="$hash"}', "must be a counter"),
        "both revisions at once": ('m{a="$name"}', "cannot tell the two revisions apart"),
        "the same in the bucket": ('m{a="$hash"} - n{le="1"}', "cannot tell the two revisions apart"),
    },
)
def test_what_is_no_counter_is_refused(query, words):
    with pytest.raises(ValueError, match=words):
        counters(query)


def test_a_difference_is_split_outside_its_strings():
    one, other = 'a{p=~"$pods",x="} - {"}', '{__name__="b",h="$hash"}'
    assert counters(f" {one}\n  - {other}\n") == (one, other)
