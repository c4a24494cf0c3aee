"""Spans, in traces whose ids are derived from a name.

A trace can therefore continue in another process. The process that sees it end sends the root span.
"""

import hashlib
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from opentelemetry import trace
from opentelemetry.context import Context
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from opentelemetry.sdk.trace.id_generator import RandomIdGenerator
from opentelemetry.sdk.trace.sampling import Decision
from opentelemetry.trace import Link, NonRecordingSpan, Span, SpanContext, SpanKind, StatusCode, TraceFlags

from controller.telemetry import logs

Attributes = Mapping[str, str | int | float]


class Tracer:
    def __init__(self, resource: Resource) -> None:
        self._ids = _Ids()
        self._provider = TracerProvider(resource=resource, id_generator=self._ids, shutdown_on_exit=False)
        self._provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
        self._tracer = self._provider.get_tracer("rollwright")

    def shutdown(self) -> None:
        self._provider.shutdown()

    @contextmanager
    def span(self, name: str, attributes: Attributes, *, trace_name: str, inside: bool) -> Iterator[Span]:
        """A child of the named trace's root or, if not `inside`, a trace of its own that links to it."""
        root = self._root(trace_name)
        with self._tracer.start_as_current_span(
            name,
            trace.set_span_in_context(NonRecordingSpan(root)) if inside else Context(),
            attributes=attributes,
            links=() if inside else [Link(root)],
            record_exception=False,
        ) as span:
            ids = span.get_span_context()
            # Not reset: what the task logs next follows from this span.
            logs.span_ids.set((f"{ids.trace_id:032x}", f"{ids.span_id:016x}"))
            yield span

    def request(self, name: str, attributes: Attributes, seconds: float, *, error: str | None) -> None:
        """A request that has just ended, if it was made within a span."""
        if trace.get_current_span().is_recording():
            began = time.time_ns() - int(seconds * 1e9)
            _end(self._tracer.start_span(name, None, SpanKind.CLIENT, attributes, start_time=began), error)

    def add_span(
        self, trace_name: str, name: str, attributes: Attributes, began: float, *, error: str | None
    ) -> None:
        """A child of the named trace's root, which has just ended."""
        root = trace.set_span_in_context(NonRecordingSpan(self._root(trace_name)))
        _end(self._tracer.start_span(name, root, attributes=attributes, start_time=int(began * 1e9)), error)

    def end_trace(
        self, trace_name: str, name: str, attributes: Attributes, began: float, *, error: str | None
    ) -> None:
        self._ids.fixed = _ids_of(trace_name)
        try:
            span = self._tracer.start_span(
                name, Context(), attributes=attributes, start_time=int(began * 1e9)
            )
        finally:
            self._ids.fixed = None
        _end(span, error)

    @staticmethod
    def fail(span: Span, error: str) -> None:
        span.set_status(StatusCode.ERROR, error)

    def _root(self, trace_name: str) -> SpanContext:
        trace_id, span_id = _ids_of(trace_name)
        # A ratio sampler decides by the id, and so the same in every process.
        decision = self._provider.sampler.should_sample(Context(), trace_id, "").decision
        flags = TraceFlags(
            TraceFlags.SAMPLED if decision is Decision.RECORD_AND_SAMPLE else TraceFlags.DEFAULT
        )
        return SpanContext(trace_id, span_id, is_remote=False, trace_flags=flags)


class _Ids(RandomIdGenerator):
    """The SDK has no other way to give a span its ids."""

    fixed: tuple[int, int] | None = None

    def generate_trace_id(self) -> int:
        return self.fixed[0] if self.fixed else super().generate_trace_id()

    def generate_span_id(self) -> int:
        return self.fixed[1] if self.fixed else super().generate_span_id()


def _ids_of(trace_name: str) -> tuple[int, int]:
    digest = hashlib.sha256(trace_name.encode()).digest()
    return int.from_bytes(digest[:16]), int.from_bytes(digest[16:24])


def _end(span: Span, error: str | None) -> None:
    if error:
        Tracer.fail(span, error)
    span.end()
