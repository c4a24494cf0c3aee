"""One gated release, as the commands, the Python API, the metrics and its trace show it."""

import hashlib
from contextlib import closing

import pytest

from controller import api
from controller.cli.options import with_client
from controller.kube.options import ConnectionOptions
from controller.model.release import Verb
from controller.operations.promote import _wait_for_controller
from controller.views.lookup import Reference, resolve
from tests.support.commands import InProcess
from tests.support.gates import compare, endpoints_file, wait_measured, wait_stopped, webhook
from tests.support.receivers import Receiver
from tests.support.telemetry import ANY_PORT, Collector, reading
from tests.support.waiting import eventually, wait_for

pytestmark = pytest.mark.beyond_builtin


async def confirm_a_late_promotion(client):
    """What `promote` does after its write, if the gate fails before the controller sees the command."""
    await _wait_for_controller(client, await resolve(client, Reference.parse("web")), Verb.PROMOTE)


def test_a_gate_shows_its_numbers_and_its_failure_is_no_deadline(
    own_controllers, gated, prometheus, sandbox, namespace, tmp_path
):
    cli = InProcess(sandbox.kubeconfig, namespace)
    with (
        Receiver(503) as desk,
        closing(Collector()) as collector,
        api.Client(sandbox.kubeconfig, namespace=namespace) as client,
    ):
        file = endpoints_file(tmp_path, prometheus=prometheus.url, approval=desk.url)
        process = own_controllers.start("--endpoints", file, *ANY_PORT, env=collector.env)
        steps = [{"weight": 50, "hold": "0s"}]
        web = gated("web", "v1-errors1-rps1000", compare(dryRun=True), webhook(), steps=steps)
        web.wait_complete().update("v2-errors30-rps1000")
        wait_measured(web, "errors", lambda found: found.get("verdict") == "failed", "to fail its dry run")

        status = client.wait("web", until="hold")
        errors, approval = status.gates
        assert (status.awaits, errors.state, approval.state) == ("gates", "failed", "undecided")
        assert errors.new.rate > 5 * errors.stable.rate
        assert client.status("web").causes == ()  # The hold is long over, yet the controller is not late.
        screen = cli("status", "web")
        assert f"{errors.new.bad:,} of " in screen
        assert "Failed; dry run" in screen
        assert client.promote("web", full=True, dry_run=True).overrode == ("approval",)
        assert "overriding the undecided gate approval (dry run)" in cli("promote", "web", "--dry-run")

        named = {"deployment_namespace": namespace, "deployment": "web", "kind": "custom"}
        assert reading(process, "release_phase", **named, awaits="gates") == 1
        assert reading(process, "gate_requests", **named, gate="errors", revision="new") == errors.new.total
        assert reading(process, "gate_verdict", **named, gate="approval", verdict="undecided") == 1
        assert reading(process, "gate_looks_total", gate_kind="webhook", result="data") > 0

        web.update(rollout={"gates": [compare(), webhook()]})
        wait_stopped(web)
        with pytest.raises(
            api.RolloutFailed, match=r"did not pass gate errors.*GateFailed: .* bad on revision 2"
        ):
            client.wait("web")
        told = [cli("status", "web"), cli("history", "web"), cli("list")]
        assert all("GateFailed: " in each and "deadline" not in each.replace(namespace, "") for each in told)
        assert web.events("ProgressDeadlineExceeded") == []
        with pytest.raises(api.Refused, match="cannot promote rwd/web: it did not pass gate errors"):
            with_client(ConnectionOptions(str(sandbox.kubeconfig), None, namespace), confirm_a_late_promotion)
        eventually(lambda: reading(process, "gate_verdict"), 0)
        assert reading(process, "gate_verdicts_total", verdict="failed", dry_run="false") == 1

        def spans(name):
            trace = hashlib.sha256(f"{web.get().uid}/2".encode()).hexdigest()[:32]
            return [span for span in collector.spans if (span.trace, span.name) == (trace, name)]

        (root,) = wait_for(lambda: spans("rollout"), "the trace to end")
        assert root.error == "it did not pass gate errors"
        eventually(lambda: len(spans("gate-verdict")), 2)  # as a dry run, and then for good
        verdict = spans("gate-verdict")[-1]
        assert (verdict.parent, verdict.error) == (root.id, errors.message)
        assert verdict.attributes["rollwright.gate.new.rate"] == errors.new.rate
        assert {span.attributes["rollwright.gate.name"] for span in spans("gate-look")} == {
            "errors",
            "approval",
        }
