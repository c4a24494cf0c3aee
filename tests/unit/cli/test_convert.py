"""`convert`, and the ways to convert from Helm and kustomize, with the real programs."""

import json
import os
import shutil
import subprocess
import sysconfig

import pytest

from controller.errors import BadInput
from controller.files.conversion import convert
from controller.files.reader import read_bytes
from controller.files.shipped import MANIFESTS
from controller.model.resources import CUSTOM, NATIVE
from controller.sandbox.binaries import program
from tests.support.cli import rollwright

# VERSION marks what a conversion changes. Every apps/v1 that is written out must stay.
APP = """\
# The web tier, apps/v1.
apiVersion: VERSION  # moved
kind: Deployment
metadata: {name: web}
spec:
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
        - name: app
          image: app:v1
          env: [{name: A, value: "on"}]
          envFrom: [{configMapRef: {name: settings}}]
        - name: proxy
          image: proxy:v1
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web, annotations: {team: a}}
spec:
  scaleTargetRef: {apiVersion: "VERSION", kind: Deployment, name: web}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  annotations:
    example: |
      apiVersion: apps/v1
      kind: Deployment
  name: web
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: database}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: StatefulSet, name: web}
"""
NATIVE_APP, CUSTOM_APP = (APP.replace("VERSION", kind.api_version) for kind in (NATIVE, CUSTOM))
SCALED_OBJECT = """\
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: web}
spec:
  scaleTargetRef:
    name: web
"""


def converted(text, to=CUSTOM):
    content, warnings = convert(read_bytes(text.encode(), "f"), to)
    return content.decode(), warnings


def test_deployments_and_their_autoscalers_change_and_nothing_else():
    assert converted(NATIVE_APP) == (CUSTOM_APP, [])
    assert converted(CUSTOM_APP) == (CUSTOM_APP, [])
    assert converted(CUSTOM_APP, NATIVE) == (NATIVE_APP, [])


def test_a_scaled_object_that_relies_on_defaults_is_told_the_api_version():
    expected = CUSTOM_APP + SCALED_OBJECT + "    apiVersion: rollwright.dev/v1alpha1\n"
    assert converted(NATIVE_APP + SCALED_OBJECT) == (expected, [])
    assert converted(NATIVE_APP + SCALED_OBJECT, NATIVE) == (NATIVE_APP + SCALED_OBJECT, [])


def test_an_autoscaler_of_a_deployment_elsewhere_is_left_with_a_warning():
    deployment = (
        "apiVersion: rollwright.dev/v1alpha1\nkind: Deployment\nmetadata: {name: web, namespace: a}\n"
    )
    for text in (SCALED_OBJECT, deployment + SCALED_OBJECT.replace("{name: web", "{namespace: b, name: web")):
        warning = "f: ScaledObject web is left as it is: its Deployment web is not in this input"
        assert converted(text) == (text, [warning])


@pytest.mark.parametrize(
    ("other", "warning"),
    [
        ("apiVersion: extensions/v1beta1\nkind: Deployment\n", "no cluster serves"),
        ("apiVersion: apps/v1\nkind: deployment\n", "no cluster serves the kind 'deployment'"),
        (
            "apiVersion: autoscaling.k8s.io/v1\nkind: VerticalPodAutoscaler\n"
            "spec: {targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}\n",
            "will no longer find the Deployment web",
        ),
    ],
)
def test_what_cannot_be_converted_is_warned_of(other, warning):
    text, (said,) = converted(f"{NATIVE_APP}---\n{other}")
    assert text == f"{CUSTOM_APP}---\n{other}"
    assert warning in said


POLICY_AS_ANNOTATIONS = """\
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web  # stays
  annotations:
    rollwright.dev/auto-rollback: " True"
    rollwright.dev/steps: |
      - {partition: 80 %, hold: 5M}
      - partition: 1
spec:
  replicas: 4  # stays
"""
POLICY = {"steps": [{"partition": "80%", "hold": "5m"}, {"partition": 1}], "autoRollback": True}


def test_the_policy_moves_between_annotations_and_its_field():
    text, warnings = converted(POLICY_AS_ANNOTATIONS)
    (custom,) = objects_in(text)
    assert (custom["metadata"], custom["spec"], warnings) == (
        {"name": "web"},
        {"replicas": 4, "rollout": POLICY},
        [],
    )

    back, _ = converted(text, NATIVE)
    (native,) = objects_in(back)
    assert native["spec"] == {"replicas": 4}
    assert native["metadata"]["annotations"]["rollwright.dev/auto-rollback"] == "true"
    assert json.loads(native["metadata"]["annotations"]["rollwright.dev/steps"]) == POLICY["steps"]
    assert back.count("# stays") == 2


@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_the_lines_of_a_policy_end_as_those_of_the_file_do(newline):
    expected, _ = converted(POLICY_AS_ANNOTATIONS)
    assert converted(POLICY_AS_ANNOTATIONS.replace("\n", newline)) == (expected.replace("\n", newline), [])


def test_a_malformed_policy_is_never_dropped():
    misspelt = POLICY_AS_ANNOTATIONS.replace("/steps", "/step")
    text, (warning,) = converted(misspelt)
    assert text == misspelt.replace(NATIVE.api_version, CUSTOM.api_version)
    assert "annotation rollwright.dev/step is unknown" in warning

    for rollout in ("{partiton: 1}", "{partition: half}", "[1]"):
        custom = f"apiVersion: {CUSTOM.api_version}\nkind: Deployment\nspec:\n  rollout: {rollout}\n"
        with pytest.raises(BadInput, match=r"f:4: spec\.rollout\S* is malformed"):
            converted(custom, NATIVE)


def test_a_version_shared_by_an_anchor_changes_only_for_the_deployment():
    def listed(first, second):
        items = f"- {{kind: Deployment, apiVersion: {first}}}\n- {{kind: DaemonSet, apiVersion: {second}}}\n"
        return f"apiVersion: v1\nkind: List\nitems:\n{items}"

    assert converted(listed("&v apps/v1", "*v")) == (listed("&v rollwright.dev/v1alpha1", "apps/v1"), [])


def test_the_items_of_a_deployment_list_are_given_their_own_type():
    text = json.dumps({"apiVersion": "apps/v1", "kind": "DeploymentList", "items": [{"spec": {}}]})
    (item,) = json.loads(converted(text)[0])["items"]
    assert item == {"apiVersion": CUSTOM.api_version, "kind": "Deployment", "spec": {}}


def test_the_command_answers_in_the_encoding_of_its_input():
    before, after = (text.replace("\n", "\r\n").encode("utf-16") for text in (CUSTOM_APP, NATIVE_APP))
    assert rollwright("convert", "-f", "-", "--to", "native", stdin=before).stdout == after


def test_a_broken_last_document_means_no_output_at_all():
    result = rollwright("convert", "-f", "-", stdin=NATIVE_APP + "---\na: [\n")
    assert (result.returncode, result.stdout) == (2, "")
    assert result.stderr.startswith(f"error: <stdin>:{APP.count(chr(10)) + 2}: not valid YAML")


def output_of(*command, home):
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.defpath])
    environment = {"HOME": str(home), "PATH": path}
    result = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=120)
    assert result.returncode == 0, result.stderr
    return result.stdout


def write_files(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def objects_in(text):
    return [manifest.body for manifest in read_bytes(text.encode(), "output").manifests]


@pytest.mark.parametrize("major", [3, 4])
def test_helm_converts_a_chart_with_the_post_renderer(tmp_path, major):
    helm = program("helm", f"kubernetes-helm {major}.*")
    chart = "apiVersion: v2\nname: web\nversion: 1.0.0\n"
    for name, app in {"native": NATIVE_APP, "custom": CUSTOM_APP}.items():
        write_files(tmp_path / name, {"Chart.yaml": chart, "templates/app.yaml": app})
    flags = ["--post-renderer=rollwright"]
    if major == 3:
        flags += ["--post-renderer-args=convert", "--post-renderer-args=--filename=-"]
    else:
        output_of(helm, "plugin", "install", MANIFESTS / "helm-plugin", home=tmp_path)

    rendered = output_of(helm, "template", tmp_path / "native", *flags, home=tmp_path)

    assert objects_in(rendered) == objects_in(output_of(helm, "template", tmp_path / "custom", home=tmp_path))


OVERLAY = """\
resources: [../base]
namePrefix: prod-
namespace: prod
labels: [{pairs: {stage: prod}, includeSelectors: true}]
images: [{name: proxy, newTag: v2}]
replicas: [{name: web, count: 3}]
configMapGenerator: [{name: settings, literals: [A=1]}]
patches:
  - patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec: {template: {spec: {containers: [{name: app, env: [{name: B, value: b}]}]}}}
  - target: {group: apps, kind: Deployment}
    patch: '[{"op": "add", "path": "/spec/minReadySeconds", "value": 5}]'
"""


@pytest.mark.parametrize(
    "kustomization",
    [
        "resources: [../overlay]\ncomponents: [../rollwright]\n",
        OVERLAY + "transformers: [../rollwright/transformer]\n",
    ],
    ids=["component", "transformer"],
)
def test_kustomize_gives_the_same_output_but_for_the_api_versions(tmp_path, kustomization):
    shutil.copytree(MANIFESTS / "kustomize", tmp_path / "rollwright")
    files = {
        "base/app.yaml": NATIVE_APP + SCALED_OBJECT,
        "base/kustomization.yaml": "resources: [app.yaml]\n",
        "overlay/kustomization.yaml": OVERLAY,
        "converted/kustomization.yaml": kustomization,
    }
    write_files(tmp_path, files)

    plain, custom = (
        output_of(program("kustomize"), "build", tmp_path / name, home=tmp_path)
        for name in ("overlay", "converted")
    )

    def other_lines(text):
        return [line for line in text.splitlines() if "apiVersion:" not in line]

    assert all(sign in plain for sign in ("proxy:v2", "name: A", "name: B", "name: prod-settings-"))
    assert other_lines(custom) == other_lines(plain)
    # kustomize does not know that a ScaledObject names its target, so it leaves the prefix off.
    assert objects_in(custom) == objects_in(converted(f"{plain}---\n{NATIVE_APP}")[0])[:-4]
    assert custom.count(CUSTOM.api_version) == 3
