"""The `Warning` header, in which the API server and its admission say what they accept but dislike."""

import logging
import re
from collections.abc import Iterable

from controller.kube.errors import brief_line

log = logging.getLogger(__name__)

# A code, an agent and a quoted text. A proxy may join several with commas.
_WARNING = re.compile(r'(\d{3}) [^ ]{1,255} "((?:[^"\\]|\\.)*+)"')
_KUBERNETES_CODE = "299"  # The other codes come from caches on the way.


def warnings_in(headers: Iterable[str]) -> list[str]:
    """The text of each, as one printable line."""
    quoted = (
        text for header in headers for code, text in _WARNING.findall(header) if code == _KUBERNETES_CODE
    )
    return [line for text in quoted if (line := brief_line(re.sub(r"\\(.)", r"\1", text)))]


def log_warning(text: str) -> None:
    log.warning("%s", text)
