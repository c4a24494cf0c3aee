"""Each target takes any bytes, and raises only if it has found a fault."""

import json
import re
from contextlib import suppress
from fractions import Fraction
from functools import partial

import msgspec

from controller.errors import BadInput, Failure
from controller.files.conversion import convert
from controller.files.reader import read_bytes
from controller.kube.watch import Watch, _lines
from controller.model.deployment import Deployment
from controller.model.policy import ANNOTATIONS, Policy
from controller.model.policy_forms import MAX_STEPS
from controller.model.resources import CUSTOM, NATIVE
from controller.model.selector import Selector
from hashing import canonical, same_meaning, template_hash
from hashing.quantity import canonical_quantity
from tests.support.documents import line_of


def watch(data):
    """The first byte is the size of the chunks in which the rest arrives."""
    size, stream = (data or b"\0")[0] + 1, data[1:]

    async def chunks():
        for start in range(0, len(stream), size):
            yield stream[start : start + size]

    async def read():
        return [line async for line in _lines(chunks())]

    try:
        read().send(None)  # Nothing in it waits, so it needs no event loop.
    except StopIteration as done:
        lines = done.value
    assert lines == [line for line in stream.split(b"\n")[:-1] if line]

    follower = Watch(None, CUSTOM, None, partial(Deployment.decode, CUSTOM), _Discard())
    for line in lines:
        with suppress(Failure):  # The watch recovers from these.
            follower._handle(line)


class _Discard:
    def upsert(self, _):
        pass

    remove = upsert


_UNITS = {"n": Fraction(1, 10**9), "u": Fraction(1, 10**6), "m": Fraction(1, 1000), "": 1}
_UNITS |= {letter: 1000**power for power, letter in enumerate("kMGTPE", 1)}
_UNITS |= {f"{letter}i": 1024**power for power, letter in enumerate("KMGTPE", 1)}


def quantities(data):
    """Against exact arithmetic: the value is kept, and has one spelling."""
    text = data.decode(errors="replace")
    form = canonical_quantity(text)
    assert canonical_quantity(form) == form
    value = _value_of(text)
    if form != text:
        assert Fraction(form) == value
    elif value is not None and len(text) <= 40 and not re.search(r"[eE][+-]?[0-9]{3}", text):
        assert re.fullmatch(r"0|-?(0|[1-9][0-9]*)(\.[0-9]*[1-9])?", form)
        assert form != "-0"


def _value_of(text):
    parts = re.fullmatch(r"([+-]?[0-9]*\.?[0-9]*)(?:[eE]([+-]?[0-9]{1,3})|([a-zA-Z]*))", text.strip())
    with suppress(ValueError, KeyError):
        return parts and Fraction(parts[1]) * Fraction(10) ** int(parts[2] or 0) * _UNITS[parts[3] or ""]
    return None


_TERM = re.compile(r"(!?)([\w./-]+)(?:=([\w.-]*)| (in|notin) \(([\w.,-]*)\))?(?:,|$)")


def selectors(data):
    """A selector, and labels. The server, given its text, must pick what the controller picks."""
    try:
        selector, labels = msgspec.json.decode(data, type=tuple[Selector, dict[str, str]])
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return
    matches, text = selector.matches(labels), str(selector)
    assert msgspec.convert(msgspec.to_builtins(selector), Selector) == selector
    if _server_would_accept(selector):
        terms = list(_TERM.finditer(text))
        assert "".join(term[0] for term in terms) == text
        assert matches == (bool(terms) and all(_term_holds(labels, *term.groups()) for term in terms))


def _server_would_accept(selector):
    wants_values = {"In": True, "NotIn": True, "Exists": False, "DoesNotExist": False}
    expressions = selector.match_expressions
    keys = [*selector.match_labels, *(each.key for each in expressions)]
    values = [*selector.match_labels.values(), *(value for each in expressions for value in each.values)]
    return (
        all(wants_values.get(each.operator) == bool(each.values) for each in expressions)
        and all(re.fullmatch(r"[\w./-]+", key, re.ASCII) for key in keys)
        and all(re.fullmatch(r"[\w.-]*", value, re.ASCII) for value in values)
    )


def _term_holds(labels, negated, key, equal_to, operator, values):
    if operator:
        return (key in labels and labels[key] in values.split(",")) == (operator == "in")
    return (key in labels) != bool(negated) if equal_to is None else labels.get(key) == equal_to


def manifests(data):
    """A file is refused in words, or else it can be sent, hashed, and converted without loss."""
    try:
        file = read_bytes(data, "input")
    except BadInput:
        return
    for manifest in file.manifests:
        json.dumps(manifest.body, allow_nan=False, ensure_ascii=False).encode()
        assert line_of(manifest, "spec", "template") >= 1
        if isinstance(template := manifest.get("spec", "template"), dict):
            assert len(template_hash(template, 0)) == 10
            assert same_meaning(canonical(template), template)
    for kind in (CUSTOM, NATIVE):
        try:
            content = convert(file, kind).content
        except BadInput:
            continue
        for before, after in zip(file.manifests, read_bytes(content, "output").manifests, strict=True):
            assert after.deployment_kind == (before.deployment_kind and kind)
            assert after.get("spec", "template") == before.get("spec", "template")


def policies(data):
    """The three annotations, parted by NUL. They give a problem, or a policy that `spec.rollout` can say."""
    texts = data.decode(errors="replace").split("\0")
    annotations = {key: text for key, text in zip(ANNOTATIONS.values(), texts, strict=False) if text}
    policy = Policy.read(None, annotations, recreates=False)
    if policy.problem:
        assert policy == Policy(problem=policy.problem)
        assert any(key in policy.problem for key in annotations)
    else:
        assert len(policy.steps) <= MAX_STEPS
        assert all(step.hold is None or step.seconds >= 0 for step in policy.steps)
        assert Policy.read(policy.as_field(), annotations, recreates=False) == policy
        assert Policy.read(policy.as_field(), {}, recreates=False) == policy


TARGETS = {target.__name__: target for target in (watch, quantities, selectors, manifests, policies)}
