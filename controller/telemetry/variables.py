"""Checks the OTEL_* variables. One that cannot be followed gets a warning, and counts as not set.

The specification asks for that, since a platform may inject them into every pod. The SDK raises for some,
even on import, so this runs first and imports none of it.
"""

import logging
import os
import re
from collections.abc import Callable
from importlib.metadata import entry_points
from urllib.parse import unquote

log = logging.getLogger(__name__)

_MAX_NUMBER = 2**31 - 1
_DEFAULT_BATCH_SIZE = 512
_DEFAULT_QUEUE_SIZE = 2048


def _number(kind: Callable[[str], float], least: float) -> Callable[[str], bool]:
    def is_valid(value: str) -> bool:
        try:
            return least <= kind(value) <= _MAX_NUMBER
        except ValueError:
            return False

    return is_valid


def _installed(group: str, *others: str) -> Callable[[str], bool]:
    return lambda value: (
        {name.strip() for name in value.split(",")} <= {*entry_points(group=group).names, *others}
    )


def _can_be_sent(headers: str) -> bool:
    """The HTTP library quotes a header that it refuses, and most of them are tokens."""
    return all(re.fullmatch("[ -~]*", unquote(part).strip()) for part in re.split("[,=]", headers))


# The end of a variable's name, the test of its value, and what that must be. The first row that fits decides.
# The SDK itself warns of an unknown sampler, compression or temporality, and export.py of where to send.
_RULES: list[tuple[str, Callable[[str], bool], str]] = [
    ("_LIMIT|_SCHEDULE_DELAY", _number(int, 0), "a whole number, 0 or more"),
    ("_SIZE|_BSP_EXPORT_TIMEOUT", _number(int, 1), "a whole number above 0"),
    ("_TIMEOUT|_INTERVAL", _number(float, 0.001), "a number above 0"),
    ("_DISABLED|_ENABLED", lambda value: value.lower() in ("true", "false"), "true or false"),
    ("_HEADERS", _can_be_sent, "printable ASCII"),
    (
        "_SERVICE_NAME|_RESOURCE_ATTRIBUTES",
        lambda value: not re.search("[\ud800-\udfff]", value),
        "UTF-8 text",
    ),
    ("_RESOURCE_DETECTORS", _installed("opentelemetry_resource_detector", "*", ""), "installed detectors"),
    ("_PYTHON_CONTEXT", _installed("opentelemetry_context"), "an installed context"),
    ("_METER_PROVIDER", _installed("opentelemetry_meter_provider"), "an installed provider"),
    ("_CREDENTIAL_PROVIDER", _installed("opentelemetry_otlp_credential_provider"), "an installed provider"),
    ("_LOGS_EXPORTER", lambda value: value.lower() == "none", "none, since logs go to standard error"),
    ("_CONFIG_FILE", lambda _value: False, "empty, since only variables are read"),
]


def ignore_unusable_variables() -> None:
    """Remove them from the environment. No value is logged, since some are secret."""
    for name in sorted(name for name in os.environ if name.startswith("OTEL_")):
        value = os.environ.pop(name).strip()
        rule = next((rule for rule in _RULES if re.search(f"(?:{rule[0]})$", name)), None)
        if value and rule and not rule[1](value):
            log.warning("ignoring %s: it must be %s", name, rule[2])
        elif value:
            os.environ[name] = value
    queue, batch = "OTEL_BSP_MAX_QUEUE_SIZE", "OTEL_BSP_MAX_EXPORT_BATCH_SIZE"
    queue_size = int(os.environ.get(queue, _DEFAULT_QUEUE_SIZE))
    if int(os.environ.get(batch, _DEFAULT_BATCH_SIZE)) > queue_size:
        log.warning("lowering %s to %d: it must not be above %s", batch, queue_size, queue)
        os.environ[batch] = str(queue_size)
