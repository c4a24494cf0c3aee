"""The ways to convert from Helm and kustomize, with the real programs."""

import os
import shutil
import subprocess
import sysconfig

import pytest

from controller.files.shipped import MANIFESTS
from controller.model.resources import CUSTOM
from tests.support.conversions import CUSTOM_APP, NATIVE_APP, SCALED_OBJECT, converted, objects_in
from tests.support.sandbox import program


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
