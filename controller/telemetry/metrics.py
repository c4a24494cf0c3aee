"""Every metric. Names and labels are public.

Only the `release_*` and `gate_*` gauges name Deployments: those that are releasing, held or failed, up to
a cap. No other label may grow with the number of Deployments.
"""

from importlib.metadata import version

from controller.telemetry.meter import Meter, Readings

# Floats, since the text of the `le` label is public too.
_SHORT = (0.001, 0.005, 0.025, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 30.0)
_LONG = tuple(map(float, (1, 2.5, 5, 10, 30, 60, 120, 300, 600, 1200, 1800, 3600, 7200, 21600, 86400)))
# Not `namespace`: Prometheus gives that label to the scraped pod, and would rename ours.
_DEPLOYMENT = ("deployment_namespace", "deployment", "kind")
_GATE = (*_DEPLOYMENT, "gate")


class Metrics(Meter):
    def __init__(self) -> None:
        super().__init__()
        build: Readings = {(version("rollwright"),): 1}
        self._gauge("build_info", "Always 1.", "version").read = lambda: build

        self.leader = self._gauge("leader", "1 while this instance is in charge.", "lease")
        self.native_standing_by = self._gauge(
            "native_standing_by", "1 while the leader leaves apps/v1 Deployments to the built-in controller."
        )
        self.deployments = self._gauge("deployments", "Deployments that are served.", "kind", "phase")
        self.rollout_duration = self._histogram(
            "rollout_duration_seconds", "Rollouts that have ended.", _LONG, "kind", "outcome"
        )
        self.release_phase = self._transient_gauge(
            "release_phase", "1 while it is releasing, held or failed.", *_DEPLOYMENT, "phase", "awaits"
        )
        self.release_phase_start = self._transient_gauge(
            "release_phase_start_time_seconds", "When the release entered its phase.", *_DEPLOYMENT
        )
        self.release_start = self._transient_gauge(
            "release_start_time_seconds", "When the release began.", *_DEPLOYMENT
        )
        self.releases_omitted = self._gauge(
            "releases_omitted", "Deployments that the cap leaves out of the release gauges.", "kind", "phase"
        )
        self.gate_verdict = self._transient_gauge(
            "gate_verdict",
            "1 for the verdict of a gate that runs.",
            *_GATE,
            "gate_kind",
            "verdict",
            "dry_run",
        )
        self.gate_no_data = self._transient_gauge(
            "gate_no_data", "1 while it cannot measure, else 0.", *_GATE, "dry_run"
        )
        self.gate_evidence = self._transient_gauge(
            "gate_evidence_ratio", "How near each verdict is, from 0 to 1.", *_GATE, "toward"
        )
        self.gate_requests = self._transient_gauge(
            "gate_requests", "Requests that a compare gate has counted.", *_GATE, "revision"
        )
        self.gate_bad_requests = self._transient_gauge(
            "gate_bad_requests", "The bad ones among them.", *_GATE, "revision"
        )
        self.gate_bad_ratio = self._transient_gauge(
            "gate_bad_ratio", "The share of bad requests, from 0 to 1.", *_GATE, "revision"
        )
        self.gate_value = self._transient_gauge("gate_value", "The last value of a threshold gate.", *_GATE)
        self.gates_omitted = self._gauge("gates_omitted", "Gates that the cap leaves out of the gate gauges.")
        self.gate_looks = self._counter(
            "gate_looks", "Times that a gate has measured.", "gate_kind", "result"
        )
        self.gate_verdicts = self._counter(
            "gate_verdicts", "Verdicts of gates.", "gate_kind", "verdict", "dry_run"
        )
        self.actions = self._counter("actions", "Writes that were decided on.", "action", "result")
        self.collisions = self._counter("collisions", "Names of new ReplicaSets that were taken.")
        self.adoptions = self._counter("adoptions", "ReplicaSets that were adopted.")
        self.create_retries = self._counter(
            "create_retries",
            "Creates of a ReplicaSet that had no definite answer, and so are repeated.",
        )
        self.api_requests = self._counter(
            "api_requests", "Requests to the API server; code 0 is none.", "verb", "resource", "code"
        )
        self.api_request_duration = self._histogram(
            "api_request_duration_seconds", "Time until the API server answers.", _SHORT, "verb"
        )
        self.queue_depth = self._gauge("queue_depth", "Deployments that wait for a worker.")
        self.queue_wait = self._histogram("queue_wait_seconds", "Time spent waiting for a worker.", _SHORT)
        self.reconcile_duration = self._histogram(
            "reconcile_duration_seconds", "Time for one pass over one Deployment.", _SHORT
        )
