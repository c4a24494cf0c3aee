"""Asking Prometheus for raw samples, or for the value of a query."""

import asyncio
from contextlib import suppress
from typing import NamedTuple, TypeVar

import msgspec

from controller.gates.http import EndpointClient
from controller.gates.meter import NoData
from controller.model.endpoints import Endpoint

T = TypeVar("T")
Sample = tuple[float, float]  # Unix time, and the value

_LARGE_REPLY = 64 * 1024  # bytes; a larger one is decoded off the event loop
_NOT_A_QUERY = (400, 422)
_NOT_FOR_US = (401, 403, 404)


class Series(msgspec.Struct):
    metric: dict[str, str]  # its labels
    values: list[Sample] = []  # of a range
    value: Sample | None = None  # of an instant


class QueryRefused(NoData):
    """`explanation` is Prometheus's own text. It is for someone who may ask Prometheus directly."""

    def __init__(self, words: str, explanation: str) -> None:
        super().__init__(words, needs_mending=True)
        self.explanation = explanation


class _Data(msgspec.Struct):
    result: list[Series | float]  # a scalar is a time and a value


class _Success(msgspec.Struct):
    data: _Data


class _Refusal(msgspec.Struct):
    error: str


class Prometheus(NamedTuple):
    http: EndpointClient
    endpoint: Endpoint

    async def samples(self, selector: str, start: float, end: float) -> list[Series]:
        """Counters as they were scraped. `rate()` and `increase()` would extrapolate."""
        result = await self._query(f"{selector}[{max(1, round((end - start) * 1000))}ms]", end)
        return [each for each in result if isinstance(each, Series)]

    async def values(self, query: str, at: float) -> list[tuple[dict[str, str], float]]:
        """The labels and the value of each series."""
        result = await self._query(query, at)
        if result and isinstance(scalar := result[-1], float):
            return [({}, scalar)]
        series = [(each.metric, each.value[1]) for each in result if isinstance(each, Series) and each.value]
        if len(series) < len(result):
            raise NoData("the query gives a range, where one value is needed", needs_mending=True)
        return series

    async def _query(self, query: str, at: float) -> list[Series | float]:
        form, name = {"query": query, "time": f"{at:.3f}"}, f"endpoint {self.endpoint.name}"
        status, body = await self.http.post(self.endpoint, "/api/v1/query", form=form, read_body=True)
        if status in _NOT_A_QUERY:
            refusal = _decode(body, _Refusal)
            words = f"{name} refused the query (HTTP {status}); `rollwright check` shows why"
            raise QueryRefused(words, refusal.error if refusal else "")
        if status != 200:
            raise NoData(f"{name} answered HTTP {status}", needs_mending=status in _NOT_FOR_US)
        is_large = len(body) > _LARGE_REPLY
        reply = await asyncio.to_thread(_decode, body, _Success) if is_large else _decode(body, _Success)
        if reply is None:
            raise NoData(f"{name} did not answer as Prometheus does")
        return reply.data.result


def _decode(body: bytes, type_: type[T]) -> T | None:
    with suppress(msgspec.DecodeError, RecursionError):
        return msgspec.json.decode(body, type=type_, strict=False)  # Values come as text, such as "NaN".
    return None
