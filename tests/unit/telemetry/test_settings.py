"""What `run` makes of --listen and of the OTEL_* variables."""

import os
import socket
from unittest.mock import patch

import pytest

from controller.telemetry.endpoints import Address
from controller.telemetry.export import exporting
from controller.telemetry.metrics import Metrics
from controller.telemetry.variables import ignore_unusable_variables


@pytest.fixture
def otel(monkeypatch):
    """Sets OTEL_* variables, on top of an endpoint of our own at which nothing listens."""
    for name in [name for name in os.environ if name.startswith("OTEL_")]:
        monkeypatch.delenv(name)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", f"http://127.0.0.1:{reserved.getsockname()[1]}")
        monkeypatch.setenv("OTEL_METRICS_EXPORTER", "prometheus")
        with patch.dict(os.environ):  # The code under test changes variables too.
            yield lambda name, value: monkeypatch.setenv(f"OTEL_{name}", value)


@pytest.mark.parametrize("text", [":8080", "127.0.0.1:0", "[::1]:80", "localhost:65535"])
def test_an_address_reads_back_as_it_was_written(text):
    assert str(Address.parse(text)) == text


@pytest.mark.parametrize("text", ["", "8080", "host", ":65536", "::1:80", "a..b:80", "http://a:80", ":8\n"])
def test_anything_else_is_no_address(text):
    with pytest.raises(ValueError, match="write it like"):
        Address.parse(text)


@pytest.mark.parametrize(
    ("name", "value"),
    [("SDK_DISABLED", "TRUE"), ("TRACES_EXPORTER", "none"), ("EXPORTER_OTLP_ENDPOINT", "")],
)
def test_tracing_can_be_turned_off(otel, name, value):
    otel(name, value)
    with exporting(Metrics()) as tracer:
        assert tracer is None


@pytest.mark.parametrize(
    ("name", "value", "traces"),
    [
        ("TRACES_EXPORTER", "zipkin", True),
        ("TRACES_EXPORTER", "console,otlp", True),
        ("TRACES_EXPORTER", "console,none", False),
        ("METRICS_EXPORTER", "console,prometheus", True),
        ("LOGS_EXPORTER", "otlp", True),
        ("EXPORTER_OTLP_PROTOCOL", "grpc", False),
        ("EXPORTER_OTLP_TRACES_PROTOCOL", "http/json", True),
        ("EXPORTER_OTLP_TRACES_ENDPOINT", "no url, hunter2", False),
        ("EXPORTER_OTLP_HEADERS", "key=hunter2%0Amore", True),
        ("EXPORTER_OTLP_TIMEOUT", "nan", True),
        ("BSP_MAX_QUEUE_SIZE", "-1", True),
        ("BSP_MAX_QUEUE_SIZE", "100", True),
        ("BSP_MAX_EXPORT_BATCH_SIZE", "5000", True),
        ("BSP_SCHEDULE_DELAY", "9" * 30, True),
        ("METRIC_EXPORT_INTERVAL", "0", True),
        ("ATTRIBUTE_COUNT_LIMIT", "many", True),
        ("SDK_DISABLED", "yes", True),
        ("SERVICE_NAME", "caf\udce9", True),
        ("EXPERIMENTAL_RESOURCE_DETECTORS", "absent", True),
        ("PYTHON_EXPORTER_OTLP_HTTP_CREDENTIAL_PROVIDER", "absent", True),
        ("PYTHON_METER_PROVIDER", "absent", True),
        ("CONFIG_FILE", "otel.yaml", True),
    ],
    ids=ascii,
)
def test_a_setting_that_cannot_be_followed_gets_one_warning(otel, caplog, name, value, traces):
    otel(name, value)
    ignore_unusable_variables()
    with exporting(Metrics()) as tracer:
        assert bool(tracer) == traces
    [warning] = caplog.messages
    assert f"OTEL_{name}" in warning
    assert "hunter2" not in warning


def test_valid_and_empty_settings_get_no_warning(otel, caplog):
    valid = {
        "OTEL_ATTRIBUTE_COUNT_LIMIT": "0",
        "OTEL_EXPORTER_OTLP_TIMEOUT": "0.5",
        "OTEL_EXPORTER_OTLP_HEADERS": "a=b%20c,d=e==",
        "OTEL_EXPERIMENTAL_RESOURCE_DETECTORS": "host, process",
        "OTEL_SERVICE_NAME": "café",
        "OTEL_LOGS_EXPORTER": "none",
    }
    for name, value in (valid | {"OTEL_BSP_MAX_QUEUE_SIZE": " "}).items():
        otel(name.removeprefix("OTEL_"), value)
    ignore_unusable_variables()
    with exporting(Metrics()) as tracer:
        assert tracer
    assert (caplog.messages, {name: os.environ[name] for name in valid}) == ([], valid)


def test_a_failure_that_no_check_foresees_only_turns_the_export_off(otel, caplog):
    otel("BSP_MAX_QUEUE_SIZE", "-1")
    with exporting(Metrics()) as tracer:
        assert tracer is None
    assert "not exporting traces" in caplog.text


def test_a_ratio_sampler_keeps_or_drops_a_trace_as_a_whole(otel):
    otel("TRACES_SAMPLER", "parentbased_traceidratio")
    otel("TRACES_SAMPLER_ARG", "0.5")
    otel("EXPORTER_OTLP_TIMEOUT", "0.01")

    def kept():
        with exporting(Metrics()) as tracer:
            for number in range(40):
                with tracer.span("step", {}, trace_name=str(number), inside=True) as span:
                    yield span.is_recording()

    by_one_process = list(kept())
    assert 10 < sum(by_one_process) < 30
    assert list(kept()) == by_one_process
