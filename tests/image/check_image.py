"""The image, built and run with buildah. It needs root, so only `make image-test` collects this file."""

import os
import signal
import subprocess
from pathlib import Path

import pytest

from controller.kube.kubeconfig import SERVICE_ACCOUNT
from controller.model.installed import NAME, NAMESPACE, container_of
from controller.model.resources import LEASES, NATIVE
from tests.support.cli import rollwright
from tests.support.controllers import review
from tests.support.nodes import free_port, passes_probes
from tests.support.service_accounts import token_of

pytestmark = pytest.mark.timeout(1200)

IMAGE = "rollwright-under-test"
HOST_AUTHORITIES = "/etc/ssl/certs/ca-certificates.crt"


def buildah(*arguments):
    return subprocess.run(
        ["buildah", *arguments], check=True, stdout=subprocess.PIPE, text=True
    ).stdout.strip()


@pytest.fixture(scope="module")
def container(pytestconfig):
    base = os.environ.get("BASE")
    if not base:
        base = "localhost/rollwright-base"
        subprocess.run([Path(__file__).with_name("debian-base.sh"), base], check=True)
    # The host's authorities, for a package index behind a private one. They stay out of the image.
    trust = (f"--volume={HOST_AUTHORITIES}:/run/host.crt:ro", "--build-arg=PIP_CERT=/run/host.crt")
    build = ["buildah", "build", f"--build-arg=BASE={base}", *trust, f"--tag={IMAGE}", pytestconfig.rootpath]
    subprocess.run(build, check=True)
    name = buildah("from", "--pull-never", IMAGE)
    yield name
    buildah("rm", name)
    buildah("rmi", IMAGE)


@pytest.fixture(scope="module")
def in_container(container):
    """The command that runs a program in the image, as its user, with nothing writable."""
    root = Path(buildah("mount", container))
    for scratch in ("tmp", "var/tmp", "run/lock"):
        (root / scratch).chmod(0o555)

    def command(*program, options=()):
        return ["buildah", "run", *options, container, "--", *program]

    return command


def test_the_image_has_the_manifests_and_no_root_compiler_or_sandbox(in_container):
    def run(*program):
        return subprocess.run(in_container(*program), capture_output=True, text=True)

    assert run("id", "-u").stdout == "65532\n"
    assert run("find", "/", "-xdev", "-type", "d,f", "-writable", "-not", "-path", "/dev*").stdout == ""
    assert run("sh", "-c", "command -v cc || command -v gcc || echo none").stdout == "none\n"
    assert run("rollwright", "install", "--dry-run").stdout == rollwright("install", "--dry-run").stdout
    assert "No module named 'rattler'" in run("python", "-c", "import rattler").stderr


@pytest.mark.usefixtures("own_controllers")
def test_the_image_does_a_rollout_with_a_service_account_token_and_the_shipped_rbac(
    in_container, sandbox, admin, deploy, audit, tmp_path
):
    installed = rollwright("install", "--native", "--guards", "--kubeconfig", sandbox.kubeconfig)
    assert installed.returncode == 0, installed.stderr
    spec = container_of(admin.get(NATIVE, NAMESPACE, NAME))

    mounted = {"token": token_of(admin, NAMESPACE, NAME), "ca.crt": sandbox.ca_file.read_text()}
    for name, content in (mounted | {"namespace": NAMESPACE}).items():
        (tmp_path / name).write_text(content)
    tmp_path.chmod(0o755)
    options = (
        # /var/run links to /run, which chroot isolation would follow on the host.
        f"--volume={tmp_path}:/{SERVICE_ACCOUNT.relative_to('/var')}:ro",
        "--env=KUBERNETES_SERVICE_HOST=127.0.0.1",
        f"--env=KUBERNETES_SERVICE_PORT={sandbox.port}",
    )
    port = free_port()
    arguments = (each.replace("=:8080", f"=127.0.0.1:{port}") for each in spec["args"])
    process = sandbox.spawn("image", in_container("rollwright", *arguments, options=options))
    try:
        process.wait_until(lambda: passes_probes(spec, port))
        assert deploy().wait_complete().roll("v2").sizes() == {"v1": 0, "v2": 2}
        assert {request.user for request in audit.writes()} == {NAME}
        assert [request for request in audit.requests() if request.code == 403] == []
        os.kill(innermost(process.pid), signal.SIGTERM)  # buildah does not pass the signal on.
        assert process.wait(60) == 0
    finally:
        review(process)
    assert "holderIdentity" not in admin.get(LEASES, "kube-system", NAME)["spec"]


def innermost(pid):
    children = [
        child
        for task in Path(f"/proc/{pid}/task").iterdir()
        for child in (task / "children").read_text().split()
    ]
    return innermost(int(children[0])) if children else pid
