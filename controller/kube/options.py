"""The user's choice of cluster and namespace. Cheap to import."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from kubernetes.client import Configuration


@dataclass(frozen=True)
class ConnectionOptions:
    kubeconfig: str | None = None
    context: str | None = None
    namespace: str | None = None
    # A caller's own connection settings, used in place of any kubeconfig.
    configuration: "Configuration | None" = field(default=None, repr=False)
    may_prompt: bool = True  # Whether a credential plugin may be given the terminal.
