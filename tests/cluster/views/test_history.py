"""`history`: what each revision changed."""

import json

import pytest

from controller.model import names
from tests.support.commands import Commands
from tests.support.replica_sets import pod_spec
from tests.support.webhook import use_mirror

pytestmark = pytest.mark.beyond_builtin

IMAGE = "spec.containers[app].image"


def told(changes):
    return [(change["field"], change["before"], change["after"]) for change in changes]


def test_it_tells_declared_changes_from_what_admission_added(sandbox, namespace, deploy, webhook):
    run = Commands(sandbox.kubeconfig, namespace)
    web = deploy(replicas=1).wait_complete()
    sidecar = {"name": "mesh", "image": "mesh:1"}
    webhook.mutate(lambda incoming: pod_spec(incoming)["containers"].append(sidecar))
    web.annotate({names.CHANGE_CAUSE: "[red]fix\x1b[2J\nRevision 9"}).roll("v2", "v3", "v1")

    second, third, fourth = json.loads(run("history", "web", "-o", "json"))["revisions"]
    assert [each["revision"] for each in (second, third, fourth)] == [2, 3, 4]
    assert told(third["changes"]) == [(IMAGE, "app:v2", "app:v3")]
    assert told(fourth["changes"]) == [(IMAGE, "app:v3", "app:v1")]
    assert [(each["field"], each["after"]["image"]) for each in second["admission"]] == [
        ("spec.containers[mesh]", "mesh:1")
    ]
    assert second["admissionIsComplete"]
    assert (fourth["admission"], fourth["formerRevisions"], fourth["current"]) == ([], [1], True)

    text = run("history", "web")
    assert "Cause: [red]fix\\x1b[2J\\nRevision 9" in text
    assert "By admission:\n    + spec.containers[mesh]: {" in text

    between = json.loads(run("history", "web", "--from", "1", "--to", "2", "-o", "json"))
    assert (between["from"], between["to"]) == (4, 2)
    assert [change["field"] for change in between["changes"]] == [IMAGE, "spec.containers[mesh]"]
    assert "The revisions that it keeps: 2, 3, 4." in run.fails(1, "history", "web", "--from", "7")


@pytest.mark.native_only
def test_a_value_that_admission_rewrote_is_no_declared_change(sandbox, namespace, deploy, webhook):
    webhook.mutate(use_mirror)
    web = deploy(replicas=1).wait_complete()
    web.update(template={"spec": {"hostname": "renamed"}}).wait_complete()

    first, second = json.loads(Commands(sandbox.kubeconfig, namespace)("history", "web", "-ojson"))[
        "revisions"
    ]
    assert (first["admissionIsComplete"], second["admissionIsComplete"]) == (False, True)
    assert told(second["changes"]) == [("spec.hostname", None, "renamed")]
    assert told(second["admission"]) == [(IMAGE, "app:v1", "mirror.example.com/app:v1")]
