"""`hash -f` gives the name that the controller derives from what the real server stores."""

import pytest

from controller.files.reader import read_bytes
from controller.files.writer import to_yaml
from controller.operations.hash import hash_deployments
from hashing import replica_set_name
from tests.support import manifests
from tests.support.deployments import Deployment

pytestmark = pytest.mark.beyond_builtin

HEX = "0123456789abcdef" * 4
NAMES = [
    *(
        "app",
        "App",
        "r.io/project/app",
        "r.io/PROJECT/app",
        "R.IO/app",
        "Team/app",
        "Team/App",
        "localhost/app",
    ),
    *(
        "r.io:5000/app",
        "r.io:port/app",
        "r.io:/app",
        "[::1]:5000/app",
        "[::1/app",
        "10.0.0.1/app",
        "-r.io/app",
    ),
    *("r_x.io/app", "R_x.io/app", "r_x.io:1/app", "r..io/app", "https://r.io/app", "/app", "app/", "a//b"),
    *("a_b", "a__b", "a___b", "a--b", "a-", "a.b", "a..b", "a._b", "a b", "café", "${IMAGE}", "{{.Image}}"),
    *(
        HEX,
        HEX[1:],
        f"r.io/{HEX}",
        "a" * 247,
        "a" * 248,
        f"docker.io/{'a' * 248}",
        f"index.docker.io/{'a' * 248}",
    ),
    *(f"r.io/{'a' * 255}", f"r.io/{'a' * 256}", f"a/{'a' * 253}", f"a/{'a' * 254}", f"localhost/{'a' * 255}"),
]
ENDINGS = [
    *("", ":", ":v1", ":latest", ":Latest", ":latest:latest", "@", f"@sha256:{HEX}", f":latest@sha256:{HEX}"),
    *(f":latest@{digest}" for digest in ("", "sha256:abc", f"sha256:{HEX.upper()}", f"md5:{HEX[:32]}")),
    *(f":latest@sha384:{HEX}{HEX[:32]}", f":latest@sha512:{HEX}{HEX}"),
]


def hashed(manifest):
    [result] = hash_deployments(read_bytes(to_yaml(manifest).encode(), "web.yaml"), None)
    return result


def with_pod(kind, **pod):
    return manifests.deployment(kind=kind, template=manifests.template("web", **pod))


@pytest.mark.native_only
def test_any_image_name_gets_the_servers_pull_policy(admin, kind, namespace):
    for name in NAMES:
        containers = [{"name": f"c{number}", "image": name + end} for number, end in enumerate(ENDINGS)]
        manifest = with_pod(kind, containers=containers[1:], initContainers=containers[:1])
        stored = admin.create(kind, namespace, manifest, dryRun="All")["spec"]["template"]
        assert hashed(manifest).replica_set == replica_set_name("web", stored), name


@pytest.mark.native_only
@pytest.mark.parametrize(
    "volume",
    [
        {"azureDisk": {"diskName": "a", "diskURI": "https://disks.invalid/a.vhd"}},
        {"iscsi": {"targetPortal": "disks.invalid:3260", "iqn": "iqn.2001-04.invalid.disks:a", "lun": 0}},
        {"rbd": {"monitors": ["disks.invalid:6789"], "image": "a"}},
        {
            "scaleIO": {
                "gateway": "disks.invalid",
                "system": "a",
                "volumeName": "a",
                "secretRef": {"name": "a"},
            }
        },
    ],
    ids=min,
)
def test_a_default_that_the_hash_lacks_is_warned_of_until_the_file_sets_it(admin, kind, namespace, volume):
    manifest = with_pod(kind, volumes=[{"name": "data", **volume}])
    stored = admin.create(kind, namespace, manifest, dryRun="All")["spec"]["template"]
    [warning], [(source, given)] = hashed(manifest).warnings, volume.items()
    filled = sorted(stored["spec"]["volumes"][0][source].keys() - given.keys())
    assert f"fills in {', '.join(f'{source}.{field}' for field in filled)};" in warning
    result = hashed(with_pod(kind, volumes=stored["spec"]["volumes"]))
    assert (result.replica_set, result.warnings) == (replica_set_name("web", stored), ())


def test_an_invalid_image_name_gets_the_name_that_was_printed(admin, kind, namespace, shared_controller):
    manifest = with_pod(kind, containers=[{"name": "app", "image": "r.io/PROJECT/app"}])
    web = Deployment.create(admin, kind, namespace, manifest)
    web.wait(lambda _: web.replica_sets(), "a ReplicaSet")
    assert [each.name for each in web.replica_sets()] == [hashed(manifest).replica_set]
