"""The sandbox's downloader, on the smallest program that the tests need anyway."""

import subprocess
import sys

import pytest

from controller.errors import BadInput, Failure
from controller.sandbox.binaries import FOLDER_VARIABLE, find_binaries
from tests.support.sandbox import program

FETCH = [sys.executable, "-c", "from tests.support.sandbox import program; print(program('kustomize'))"]


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    return tmp_path / "rollwright"


def test_runs_at_once_share_one_download_which_replaces_an_interrupted_one(cache):
    binary = cache / "kustomize" / "bin" / "kustomize"
    binary.parent.mkdir(parents=True)
    binary.write_text("half a file")

    runs = [
        subprocess.Popen(FETCH, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) for _ in range(2)
    ]
    paths, messages = zip(*(run.communicate() for run in runs), strict=True)

    assert [run.returncode for run in runs] == [0, 0], messages
    assert set(paths) == {f"{binary}\n"}
    assert "".join(messages).count("Downloading kustomize") == 1
    assert "build" in subprocess.check_output([binary, "--help"], text=True)


def test_a_version_that_does_not_exist_is_bad_input(cache):
    with pytest.raises(BadInput, match=r"conda-forge has no kubernetes-0\.1 "):
        find_binaries("0.1")


def test_a_cache_that_cannot_be_written_is_explained(cache):
    cache.write_text("a file in the way")
    with pytest.raises(Failure, match="XDG_CACHE_HOME"):
        program("kustomize")


def test_a_folder_in_the_environment_is_used_with_no_download(sandbox, cache, monkeypatch):
    monkeypatch.setenv(FOLDER_VARIABLE, str(sandbox.binaries.folder))
    assert find_binaries() == sandbox.binaries
    assert not cache.exists()
