"""What the image is built from agrees with pyproject.toml."""

import tomllib

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from controller.operations.install.objects import Choices, container_of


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

    unpinned = [text for text in project["dependencies"] if not is_pinned(Requirement(text))]
    assert unpinned == [], "run `make pins`"


def test_the_sandbox_extra_stays_out_of_the_image(project, pins):
    extra = {
        canonicalize_name(Requirement(text).name) for text in project["optional-dependencies"]["sandbox"]
    }
    assert extra - pins.keys() == extra != set()


def test_the_manifests_name_the_image_of_this_version(project):
    assert container_of(Choices().objects()[-1])["image"] == f"rollwright:{project['version']}"
