"""What `check` makes of samples that the sandbox's pods never give, and how it takes a selector apart."""

import asyncio
import io
from types import SimpleNamespace

import msgspec
from rich.console import Console

from controller.cli.render.check import check_text
from controller.gates.prometheus import Series
from controller.model import queries
from controller.model.gates import Gate
from controller.model.meta import format_time
from controller.model.pod import Pod
from controller.operations.check.metrics import MetricCheck, Subject
from controller.operations.check.results import CheckResult, GateCheck, QueryCheck, Remarks, RevisionCheck
from tests.support.snapshots import START, Scene, Set, table

COMPARE = {"endpoint": "metrics", "bad": 'bad{hash="$hash"}', "total": 'total{hash="$hash"}'}
THRESHOLD = {"endpoint": "metrics", "query": 'max(total{hash="$hash"})', "max": 5}


class Recorded:
    """Stands in for a Prometheus that has one series of `total` and `bad` for each of these pods."""

    endpoint = SimpleNamespace(delay_seconds=None)

    def __init__(self, pods, scrape, requests):
        self._pods, self._scrape, self._requests = pods, scrape, requests

    async def samples(self, selector, start, end):
        rate = self._requests * (10 if selector.startswith("total") else 1)
        values = [(at, rate * (at - start)) for at in range(int(start), int(end), self._scrape)]
        return [Series({"pod": pod}, values) for pod in self._pods if f'"{pod.split("-")[1]}"' in selector]

    async def values(self, query, at):
        return [({}, 1.0)] if "total" in query and '"old"' in query else []


def remarks_on(check, *, pods=("web-old-a",), scrape=15, requests=1, ready=None):
    """`ready` gives the seconds for which each pod has been ready."""
    snapshot = Scene({key: Set(1, 1, image=key) for key in ("old", "new")}).snapshot()
    subjects = []
    for rs, role in zip(snapshot.candidates, ("stable", "new"), strict=True):
        own = {name: age for name, age in (ready or {"web-old-a": 999}).items() if name.startswith(rs.name)}
        subjects.append(Subject(rs, role, [ready_pod(*each) for each in own.items()]))
    gate = msgspec.convert({"name": "gate", "compare" if "bad" in check else "threshold": check}, Gate)
    metric = MetricCheck(Recorded(pods, scrape, requests), snapshot.deployment, gate, START, Remarks())
    asyncio.run(metric.run(subjects))
    return metric.remarks


def ready_pod(name, age):
    condition = {"type": "Ready", "status": "True", "lastTransitionTime": format_time(START - age)}
    body = {"metadata": {"name": name}, "status": {"phase": "Running", "conditions": [condition]}}
    return Pod.decode(msgspec.json.encode(body))


@table(
    "check, given, warning",
    {
        "scrapes as often as looks": (COMPARE, {"scrape": 30}, None),
        "rarer scrapes": (COMPARE, {"scrape": 60}, "interval of 30s is shorter than the 1m00s between"),
        "rarer scrapes, for a threshold": (THRESHOLD, {"scrape": 60}, "interval of 30s is shorter"),
        "a pod that has gone": (COMPARE, {"pods": ("web-old-a", "web-old-gone")}, None),
        "a series of no pod": (COMPARE, {"pods": ("web-old-a", "proxy-old")}, "1 of the 2 series of `total`"),
        "a pod with no series": (
            COMPARE,
            {"ready": {"web-old-a": 999, "web-old-b": 999}},
            "no series for 1 ready pod of revision 1",
        ),
        "no traffic": (COMPARE, {"requests": 0}, "revision 1 has had no requests"),
        "new pods that are not scraped yet": (
            COMPARE,
            {"ready": {"web-old-a": 999, "web-new-a": 5}},
            "Its pods have only just started",
        ),
    },
)
def test_it_warns_of(check, given, warning):
    remarks = remarks_on(check, **given)
    assert remarks.problems == []
    assert [warning in each for each in remarks.warnings] == [True] * bool(warning)


def test_new_pods_that_stay_without_data_are_a_problem():
    (problem,) = remarks_on(COMPARE, ready={"web-old-a": 999, "web-new-a": 200}).problems
    assert problem.startswith("`total` gave nothing for revision 2")


@table(
    "query, expected",
    {
        "commas and braces in a string": ('m{a=~"x{1,2}", b!="y",}', [("m", ["a", "b"])]),
        "a comment": ('m { # one, {two}\n a="#" }', [("m", ["a"])]),
        "names in quotes": ('{"http.total", "k8s.pod"=~"$pods"}', [("", ["", '"k8s.pod"'])]),
        "several": ('sum(rate(a{x="1"}[1m])) / sum(b:c{})', [("a", ["x"]), ("b:c", [])]),
    },
)
def test_selectors_are_taken_apart_with(query, expected):
    found = queries.selectors(query)
    assert [(each.metric, [matcher.label for matcher in each.matchers]) for each in found] == expected


def test_foreign_text_stays_text_and_a_query_stays_on_its_line():
    query = QueryCheck("query", 'm{pod=~"' + "web-a|" * 30 + '"}\n> 1', None, None)
    revision = RevisionCheck(1, "stable", 1, "refused", (query,))
    gate = GateCheck("gate", "threshold", False, False, ("[red]\x1b[2J" + " word" * 30,), (), (), (revision,))
    result = CheckResult("apps/v1", "shop", "web", None, False, "", (gate,))
    lines = check_text(result, Console(width=80, file=io.StringIO())).plain.splitlines()
    assert [line for line in lines if len(line) > 80] == ["    query  -  " + query.query.replace("\n", " ")]
    assert lines[5].startswith("  Problem  [red]\\x1b[2J word")
