import pytest

from tests.support.api import Refused
from tests.support.commands import InProcess
from tests.support.gates import record, wait_measured, wait_stopped, webhook
from tests.support.receivers import Receiver
from tests.support.rollouts import wait_held
from tests.support.waiting import wait_for

pytestmark = pytest.mark.beyond_builtin

TWICE = [{"weight": 50, "hold": "0s"}] * 2


def reply(status, body, header="X: y"):
    return f"HTTP/1.0 {status} Leak\r\n{header}\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()


def test_only_the_status_code_decides_and_no_reply_reaches_the_status(start, gated, sandbox, namespace):
    with (
        Receiver() as elsewhere,
        Receiver(403, reply(200, "Leak"), 202) as yes,
        Receiver(reply(422, '{"passed": true, "Leak": 1}')) as no,
        Receiver(reply(307, "", f"Location: {elsewhere.url}"), reply(500, "Leak"), b"Leak", 204) as vague,
    ):
        stable = [
            gated("yes", "v1", webhook("yes", metadata={"cmd": "hey -z 1m"}), steps=TWICE),
            gated("no", "v1", webhook("no"), steps=TWICE),
            gated("vague", "v1", webhook("vague"), steps=TWICE),
        ]
        controller = start(yes=yes.url, no=no.url, vague=vague.url)
        passes, fails, waits = (each.wait_complete().update("v2") for each in stable)

        assert passes.wait_complete().sizes() == {"v1": 0, "v2": 2}
        assert [body["step"] for body in yes.bodies()] == [1, 1, 2]
        flaggers = {
            "name": "yes",
            "namespace": namespace,
            "phase": "Progressing",
            "checksum": passes.replica_set("v2").labels["pod-template-hash"],
            "metadata": {"cmd": "hey -z 1m"},
        }
        assert yes.bodies()[0].items() >= flaggers.items()

        assert wait_stopped(fails)["cause"] == "gate no: endpoint no answered HTTP 422"
        assert len(no.requests) == 1

        wait_measured(
            waits, "vague", lambda found: "HTTP 204" in found.get("summary", ""), "to be asked again"
        )
        wait_held(waits, "at step 1 of 2", v1=1, v2=1)
        assert elsewhere.requests == []
        assert "Leak" not in str([(each.get(), each.events()) for each in stable]) + controller.log()

        assert (
            "vague" in InProcess(sandbox.kubeconfig, namespace)("promote", "vague").rpartition("overrid")[2]
        )
        assert "overriding the undecided gate vague" in waits.wait_event("RolloutPromoted")["message"]
        wait_for(lambda: vague.bodies()[-1]["step"] == 2, "the next step to ask")
        assert record(waits.get())["commands"][-1]["overrode"] == "vague"


def test_a_workload_cannot_name_an_address(gated):
    gate = webhook() | {"webhook": {"endpoint": "http://127.0.0.1:1"}}
    with pytest.raises(Refused, match=r"gates\[0\].webhook.endpoint"):
        gated("web", "v1", gate)
