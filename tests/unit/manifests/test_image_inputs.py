"""What the image is built from agrees with pyproject.toml, and with the manifests."""

import re
import tomllib

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from controller.model.installed import container_of
from controller.operations.install.objects import Choices


@pytest.fixture
def project(pytestconfig):
    return tomllib.loads((pytestconfig.rootpath / "pyproject.toml").read_text())["project"]


@pytest.fixture
def pins(pytestconfig):
    lines = (pytestconfig.rootpath / "requirements.txt").read_text().splitlines()
    pairs = (line.split("==") for line in lines if not line.startswith("#"))
    return {canonicalize_name(name): version for name, version in pairs}


def test_every_dependency_is_pinned_to_a_version_that_it_allows(project, pins):
    def is_pinned(wanted):
        version = pins.get(canonicalize_name(wanted.name))
        return version is not None and version in wanted.specifier

    wanted = project["dependencies"] + project["optional-dependencies"]["notify"]
    unpinned = [text for text in wanted if not is_pinned(Requirement(text))]
    assert unpinned == [], "run `make pins`"


def test_the_sandbox_extra_stays_out_of_the_image(project, pins):
    extra = {
        canonicalize_name(Requirement(text).name) for text in project["optional-dependencies"]["sandbox"]
    }
    assert extra - pins.keys() == extra != set()


def test_the_manifests_name_the_image_of_this_version(project):
    assert container_of(Choices().objects()[-1])["image"] == f"rollwright:{project['version']}"


def test_the_endpoints_file_comes_from_an_optional_secret_whose_changes_reach_the_pods():
    deployment = Choices(native=True).objects()[-1]
    [volume], container = deployment["spec"]["template"]["spec"]["volumes"], container_of(deployment)
    [mount] = container["volumeMounts"]
    assert volume == {
        "name": mount["name"],
        "secret": {"secretName": "rollwright-endpoints", "optional": True},
    }
    assert f"--endpoints={mount['mountPath']}/endpoints.yaml" in container["args"]
    assert "subPath" not in mount


def test_the_pods_run_as_the_user_and_the_group_of_the_image(pytestconfig):
    (user,) = re.findall(r"^USER (.+)", (pytestconfig.rootpath / "Dockerfile").read_text(), re.MULTILINE)
    security = Choices().objects()[-1]["spec"]["template"]["spec"]["securityContext"]
    assert f"{security.get('runAsUser')}:{security.get('runAsGroup')}" == user
    assert "0" not in user.split(":")
