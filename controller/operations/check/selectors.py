"""Finds out why a query gives nothing, by asking Prometheus for less and less of each selector."""

from collections.abc import Sequence
from difflib import get_close_matches
from typing import NamedTuple

from controller.gates.prometheus import Prometheus, QueryRefused
from controller.model import queries
from controller.model.queries import Matcher, SeriesSelector, Variables

_EXAMPLES = 20  # enough for the buckets of a histogram


class Elsewhere(NamedTuple):
    exists: bool
    missing_label: str | None = None  # it is to tell the revisions apart, and none of these series has it


class SelectorProbe(NamedTuple):
    prometheus: Prometheus
    variables: Variables
    at: float

    async def why_empty(self, query: str) -> str:
        selectors = queries.selectors(query)
        for selector in selectors:
            if not await self._exists(selector):
                return await self._find_fault(selector)
        if selectors:
            return "its selectors have series; perhaps a range holds too few samples, or a filter drops them"
        return "Prometheus has no such series"

    async def has_any_series(self, query: str) -> bool:
        """Whether the query's way of picking the revision finds any metric at all."""
        own = [each for found in queries.selectors(query) for each in found.matchers if each.picks_revision]
        return await self._exists(SeriesSelector("", own[:1]))

    async def on_other_pods(self, counter: str) -> Elsewhere:
        """What the selector finds without the matchers that pick a revision."""
        (selector,) = queries.selectors(counter)
        rest = [each for each in selector.matchers if not each.picks_revision]
        if not await self._exists(SeriesSelector(selector.metric, rest)):
            return Elsewhere(exists=False)
        for matcher in selector.matchers:
            if matcher.picks_revision and not await self._values(
                SeriesSelector(selector.metric, rest), matcher
            ):
                return Elsewhere(exists=True, missing_label=matcher.label)
        return Elsewhere(exists=True)

    async def _find_fault(self, selector: SeriesSelector) -> str:
        """The revision's matcher is tried first, so that the others are judged by its own series."""
        kept = [each for each in selector.matchers if each.names_metric]
        others = sorted(set(selector.matchers) - set(kept), key=lambda each: (not each.picks_revision, each))
        if (selector.metric or kept) and not await self._exists(SeriesSelector(selector.metric, kept)):
            name = selector.metric or ", ".join(each.text for each in kept)
            return f"Prometheus has no metric {name}{await self._similar(name, others)}"
        for matcher in others:
            if not await self._exists(SeriesSelector(selector.metric, [*kept, matcher])):
                return await self._blame(matcher, SeriesSelector(selector.metric, kept))
            kept.append(matcher)
        return f"{selector} has had series only for a moment"

    async def _blame(self, matcher: Matcher, so_far: SeriesSelector) -> str:
        fault = f"{matcher.text} matches nothing"
        where = f"{so_far if so_far.matchers else so_far.metric}"
        if values := await self._values(so_far, matcher):
            more = ", and more" if len(values) > _EXAMPLES else ""
            return f"{fault}; in {where}, {matcher.label} is {', '.join(values[:_EXAMPLES])}{more}"
        if example := await self._ask(f"topk(1, {so_far})"):
            labels = ", ".join(sorted(example[0].keys() - {"__name__"})) or "none"
            return f"{fault}; {where} has no label {matcher.label}, but has {labels}"
        return fault

    async def _similar(self, name: str, matchers: Sequence[Matcher]) -> str:
        own = SeriesSelector("", [each for each in matchers if each.picks_revision])
        names = [each.get("__name__", "") for each in await self._ask(f"count by (__name__) ({own})")]
        near = get_close_matches(name, names, n=3)
        return f"; these pods have {', '.join(near)}" if near else ""

    async def _values(self, selector: SeriesSelector, matcher: Matcher) -> list[str]:
        """Some values that the matcher's label has."""
        labelled = SeriesSelector(selector.metric, [*selector.matchers, Matcher(f'{matcher.label}!=""')])
        found = await self._ask(f"topk({_EXAMPLES + 1}, count by ({matcher.label}) ({labelled}))")
        return sorted(f'"{value}"' for labels in found for value in labels.values())

    async def _exists(self, selector: SeriesSelector) -> bool:
        return bool(await self._ask(f"count({selector})"))

    async def _ask(self, query: str) -> list[dict[str, str]]:
        try:
            found = await self.prometheus.values(queries.fill(query, self.variables), self.at)
        except QueryRefused:  # A part of a selector, such as `{}`, need not be a selector itself.
            return []
        return [labels for labels, _ in found]
