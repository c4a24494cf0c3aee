"""The settings of `rollwright run`, and their defaults. `--help` imports this, so keep it light."""

from dataclasses import dataclass

DEFAULT_LISTEN = "127.0.0.1:8080"


@dataclass(frozen=True)
class Settings:
    namespaces: tuple[str, ...] = ()  # none means all
    native: bool = False
    builtin_is_off: bool = False
    # A busy or restarting built-in controller can leave the probe unanswered for 20 s and more.
    builtin_silence: float = 60.0
    observe: bool = False
    leader_elect: bool = True
    lease_duration: int = 15
    system_namespace: str | None = None  # None means the installed controller's
    workers: int = 16
    track_config: bool = False
    endpoints: str | None = None  # the path of the endpoints file
