"""How large each workload is, and how often it is run."""

from typing import NamedTuple


class Profile(NamedTuple):
    repeats: int
    replicas: int  # of each Deployment, but for the wide fleet
    ready_after: float
    scattered_over: float
    fleet: int
    wide_fleet: int  # of one replica each
    large_cluster: int
    start_window: float  # seconds after a cold start in which CPU and memory are measured
    growth: tuple[int, int]
    neighbours: int  # Deployments under a hanging webhook, and that share a ConfigMap
    unused_config_maps: int
    give_up_after: float  # seconds to wait for the built-in controller, where it may take minutes
    changes: int  # samples for each latency
    templates: int
    quiet: float  # seconds with no write, after which a controller counts as done
    one_cluster: bool = False  # for all workloads. That is quicker, but each then slows the next.


FULL = Profile(3, 10, 0.5, 10, 50, 300, 2000, 30, (1000, 10_000), 200, 10_000, 40, 100, 10_000_000, 1.5)
PROFILES = {
    "full": FULL,
    "quick": Profile(1, 10, 0.5, 2, 6, 20, 30, 3, (30, 300), 60, 200, 20, 10, 200_000, 1.2),
    "tiny": Profile(1, 2, 0, 0.1, 2, 2, 2, 0, (1, 2), 2, 2, 2, 2, 2000, 0.1, one_cluster=True),
}
