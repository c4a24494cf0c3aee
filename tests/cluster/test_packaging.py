"""Installed outside the checkout, with only the dependencies that it declares."""

import re
import shutil
import subprocess
import sys
import venv

import pytest

pytestmark = [pytest.mark.native_only, pytest.mark.beyond_builtin, pytest.mark.xdist_group("packaging")]


def run(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def source(tmp_path_factory, pytestconfig):
    """A git repository of the work tree as it is now, committed or not."""
    folder = tmp_path_factory.mktemp("source") / "rollwright"
    shutil.copytree(
        pytestconfig.rootpath, folder, ignore=shutil.ignore_patterns(".*", "__pycache__", "build")
    )
    shutil.copy(pytestconfig.rootpath / ".gitignore", folder)
    author = {"GIT_AUTHOR_NAME": "tests", "GIT_COMMITTER_NAME": "tests", "EMAIL": "tests@example.com"}
    for step in (["init"], ["add", "."], ["commit", "--message=Snapshot"]):
        run(shutil.which("git"), *step, cwd=folder, env=author)
    return folder


@pytest.fixture(scope="module")
def install(tmp_path_factory):
    """Replaces rollwright in one environment, so that its dependencies are installed only once."""
    folder = tmp_path_factory.mktemp("environment")
    venv.create(folder, symlinks=True)
    pip = (sys.executable, "-m", "pip", "--python", folder / "bin" / "python")

    def replace_with(requirement):
        run(*pip, "uninstall", "--yes", "rollwright")
        run(*pip, "install", "--no-compile", requirement)
        return folder / "bin" / "rollwright"

    return replace_with


@pytest.fixture(params=["wheel", "git"])
def requirement(request, source, tmp_path):
    if request.param == "git":
        return f"git+{source.as_uri()}"
    run(sys.executable, "-m", "build", "--wheel", "--outdir", tmp_path, source)
    return next(tmp_path.glob("*.whl"))


@pytest.fixture
def guide_script(source, tmp_path):
    """The first script of the Python guide, as a file outside the checkout."""
    page = (source / "docs/guides/python.md").read_text(encoding="utf-8")
    script = re.search(r"```python\n(.*?)```", page, re.DOTALL)[1]
    assert len(script.splitlines()) <= 10
    (tmp_path / "roll.py").write_text(script)
    return tmp_path / "roll.py"


def test_an_installed_rollwright_does_a_rollout(
    install, requirement, own_controllers, deploy, guide_script, sandbox, namespace, tmp_path
):
    program = install(requirement)
    own_controllers.start(program=[program], env={"PYTHONPATH": ""})
    web = deploy().wait_complete().roll("v2")
    assert web.sizes() == {"v1": 0, "v2": 2}

    kubeconfig = shutil.copy(sandbox.kubeconfig, tmp_path / "kubeconfig")
    run(
        sandbox.kubectl,
        "config",
        "set-context",
        "--current",
        f"--namespace={namespace}",
        f"--kubeconfig={kubeconfig}",
    )
    printed = run(
        program.with_name("python"), guide_script, cwd=tmp_path, env={"KUBECONFIG": kubeconfig}, timeout=120
    )
    assert printed == "revision 3 is complete\n"
    assert [rs.size for rs in web.replica_sets()] == [0, 0, 2]

    # Only the download needs the extra, so the cache must be empty.
    without_extra = subprocess.run(
        [program, "sandbox"],
        env={"XDG_CACHE_HOME": str(tmp_path)},
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert without_extra.returncode == 1
    assert "pip install 'rollwright[sandbox]'" in without_extra.stderr
