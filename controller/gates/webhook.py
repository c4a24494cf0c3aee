"""The `webhook` gate. Only the status code decides, and the body of the reply is never read."""

from controller.gates.meter import GateMeter, Reach
from controller.model.endpoints import EndpointType
from controller.model.gates import Webhook
from controller.model.measurement import GateRun, Measurement, Verdict
from controller.model.timestamp import Timestamp

_VERDICTS = dict.fromkeys((200, 201, 202), Verdict.PASSED) | {422: Verdict.FAILED}


class WebhookMeter(GateMeter):
    def __init__(self, reach: Reach, check: Webhook) -> None:
        self._reach, self._check = reach, check
        self._calls = 0

    async def look(self, run: GateRun, now: float) -> Measurement:
        deployment, http = run.deployment, self._reach.http
        namespace = deployment.metadata.namespace
        endpoint = self._reach.endpoints().find(self._check.endpoint, namespace, EndpointType.WEBHOOK)
        question = {
            # Flagger sends these five, so its load tester and its users' hooks work unchanged.
            "name": deployment.name,
            "namespace": namespace,
            "phase": "Progressing",
            "checksum": run.new.hash_label,
            "metadata": self._check.metadata,
            "apiVersion": deployment.resource.api_version,
            "revision": run.new.revision,
            "attempt": run.attempt,
            "step": run.step,
            "gate": run.gate.name,
        }
        async with http.turn(endpoint, namespace):
            status, _ = await http.post(endpoint, json=question)
        self._calls += 1
        verdict = _VERDICTS.get(status, Verdict.UNDECIDED)
        again = "; only 200 to 202 passes" if verdict is Verdict.UNDECIDED else ""
        summary = f"endpoint {endpoint.name} answered HTTP {status}{again}"
        return Measurement(verdict, summary, until=Timestamp(now), samples=self._calls)
