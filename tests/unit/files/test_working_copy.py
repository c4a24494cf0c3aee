"""The manifest and the side file that `pull` leaves on disk."""

import errno
import json
import os

import pytest

from controller.errors import BadInput, Failure
from controller.files.source import write_atomically
from controller.files.working_copy import FORMAT_VERSION, PullState, WorkingCopy
from tests.support import manifests


@pytest.fixture
def copy(tmp_path):
    body = manifests.deployment()
    body["metadata"] |= {"namespace": "shop", "uid": "1", "resourceVersion": "7"}
    state = PullState.of("https://cluster.example", body)
    copy = WorkingCopy(tmp_path, "web")
    copy.write_manifest(state.base, None)
    copy.write_state(state)
    return copy


def test_a_side_file_of_a_newer_format_asks_for_an_upgrade(copy):
    copy.side_file.write_text(json.dumps({"formatVersion": FORMAT_VERSION + 1, "all": "different"}))
    with pytest.raises(BadInput, match=r"has format version 2, .* Upgrade rollwright"):
        copy.read_state()


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text[:100],
        lambda text: "[]",
        lambda text: text.replace('"uid"', '"id"'),
        lambda text: text.replace("apps/v1", "v1"),
        lambda text: text.replace('"spec"', '"specs"'),
    ],
)
def test_a_damaged_side_file_is_bad_input(copy, damage):
    copy.side_file.write_text(damage(copy.side_file.read_text()))
    with pytest.raises(BadInput, match=r"web\.base: is damaged"):
        copy.read_state()


@pytest.mark.parametrize(
    ("change", "error"),
    [
        (lambda text: text.replace("name: web", "name: api"), "web.yaml:4: the name is 'api'"),
        (
            lambda text: text.replace("name: web", "name: web\n  namespace: prod"),
            ":5: the namespace is 'prod'",
        ),
        (lambda text: f"{text}---\n{text}", "a second Deployment named 'web'"),
        (lambda text: text.partition("  template:")[0], "spec.template is missing"),
        (lambda text: "", "holds no Deployment"),
    ],
)
def test_a_manifest_that_is_not_this_deployment_is_bad_input(copy, change, error):
    copy.path.write_text(change(copy.path.read_text()))
    with pytest.raises(BadInput, match=error):
        copy.read_draft(copy.read_state())


def test_a_rewrite_keeps_other_objects_the_namespace_and_absent_replicas(copy):
    text = copy.path.read_text().replace("name: web", "name: web\n  namespace: shop")
    text = text.replace("  replicas: 2\n", "") + "---\n{apiVersion: v1, kind: Service}  # ours\n"
    copy.path.write_text(text)
    draft = copy.read_draft(copy.read_state())
    assert draft.warnings == [f"{copy.path}: ignoring the other objects in the file"]
    copy.write_manifest(draft.body | {"spec": manifests.deployment(image="v2", replicas=9)["spec"]}, draft)
    assert copy.path.read_text() == text.replace("app:v1", "app:v2")


def test_a_write_that_fails_leaves_the_old_file_and_no_other(tmp_path, monkeypatch):
    def disk_full(_descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    (file := tmp_path / "file").write_text("old")
    monkeypatch.setattr(os, "fsync", disk_full)
    with pytest.raises(Failure, match="cannot be written: No space left"):
        write_atomically(file, b"new")
    assert (list(tmp_path.iterdir()), file.read_text()) == ([file], "old")


def test_a_write_keeps_links_and_permissions(tmp_path):
    (real := tmp_path / "real").touch(0o600)
    (link := tmp_path / "link").symlink_to(real)
    write_atomically(link, b"new")
    assert (link.is_symlink(), real.read_text(), real.stat().st_mode & 0o777) == (True, "new", 0o600)
