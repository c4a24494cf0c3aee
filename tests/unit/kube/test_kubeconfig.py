"""Kubeconfigs are read by kubectl's rules, and a bad one gets one line that gives no secret away."""

import json
import os

import pytest
from yarl import URL

from controller.errors import BadInput
from controller.kube import kubeconfig
from controller.kube.client import connect
from controller.kube.context import Cluster
from controller.kube.kubeconfig import find_context
from controller.kube.options import ConnectionOptions
from controller.kube.route import proxy_url
from tests.support.proxy import write_kubeconfig

SECRET = "s3cr3t-value"
SERVER = {"server": "https://cluster.invalid"}


@pytest.fixture(autouse=True)
def bare_environment(monkeypatch, tmp_path):
    for name in list(os.environ):
        if name.upper().endswith("_PROXY") or name.startswith("KUBE") or name == "POD_NAMESPACE":
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setattr(kubeconfig, "SERVICE_ACCOUNT", tmp_path / "serviceaccount")


@pytest.fixture
def pod(monkeypatch):
    monkeypatch.setenv("KUBERNETES_SERVICE_HOST", "::1")
    monkeypatch.setenv("KUBERNETES_SERVICE_PORT", "6443")
    kubeconfig.SERVICE_ACCOUNT.mkdir()
    (kubeconfig.SERVICE_ACCOUNT / "token").write_text(SECRET)
    (kubeconfig.SERVICE_ACCOUNT / "ca.crt").write_text("authority")
    (kubeconfig.SERVICE_ACCOUNT / "namespace").write_text("of-the-pod\n")


@pytest.fixture
def two_files(tmp_path, monkeypatch):
    first, second = tmp_path / "a" / "config", tmp_path / "b" / "config"
    for path in first, second:
        path.parent.mkdir()
    first.write_text("""
        current-context: one
        contexts: [{name: one, context: {cluster: shared, user: me, namespace: ns-one}}]
        clusters: [{name: shared, cluster: {server: "https://first.invalid", certificate-authority: ca.crt}}]
        users: null
    """)
    second.write_text("""
        current-context: two
        contexts: [{name: two, context: {cluster: shared}}]
        clusters: [{name: shared, cluster: {server: "https://second.invalid", tls-server-name: second}}]
        users:
        - name: me
          user:
            tokenFile: secrets/token
            exec: {apiVersion: client.authentication.k8s.io/v1, command: bin/login, args: null, env: null}
    """)
    monkeypatch.setenv("KUBECONFIG", os.pathsep.join([str(tmp_path / "absent"), str(first), "", str(second)]))


async def complaint(path):
    with pytest.raises(BadInput) as caught:
        async with connect(ConnectionOptions(kubeconfig=str(path))):
            pass
    assert "\n" not in str(caught.value)
    assert SECRET not in str(caught.value)
    assert caught.value.__cause__ is None
    return str(caught.value)


def test_the_first_file_to_define_something_wins_whole(two_files):
    context = find_context(ConnectionOptions())
    assert (context.namespace, context.cluster.server) == ("ns-one", "https://first.invalid")
    assert context.cluster.tls_server_name == ""


def test_a_relative_path_is_relative_to_the_file_that_holds_it(two_files, tmp_path):
    context = find_context(ConnectionOptions())
    assert context.cluster.certificate_authority == str(tmp_path / "a/ca.crt")
    assert context.user.token_file == str(tmp_path / "b/secrets/token")
    assert context.user.exec.command == str(tmp_path / "b/bin/login")


def test_flags_choose_the_context_and_the_namespace(two_files):
    assert find_context(ConnectionOptions(context="two")).namespace == "default"
    assert find_context(ConnectionOptions(namespace="mine")).namespace == "mine"


def test_a_named_kubeconfig_is_not_merged_with_the_environments(two_files, tmp_path):
    with pytest.raises(BadInput, match=r"no user 'me' \(it has none\)"):
        find_context(ConnectionOptions(kubeconfig=str(tmp_path / "a/config")))


def test_an_unknown_context_is_answered_with_the_known_ones(two_files, pod):
    with pytest.raises(BadInput, match=r"no context 'three' \(it has 'one', 'two'\)"):
        find_context(ConnectionOptions(context="three"))


def test_the_home_kubeconfig_comes_before_the_service_account(tmp_path, pod):
    (tmp_path / ".kube").mkdir()
    write_kubeconfig(tmp_path / ".kube/config", SERVER, {})
    context = find_context(ConnectionOptions())
    assert (context.cluster.server, context.namespace) == (SERVER["server"], "of-the-pod")


def test_a_pod_without_a_kubeconfig_uses_its_service_account(pod):
    context = find_context(ConnectionOptions())
    assert (context.cluster.server, context.namespace) == ("https://[::1]:6443", "of-the-pod")


def test_a_pod_without_a_token_is_told_how_to_get_one(pod):
    (kubeconfig.SERVICE_ACCOUNT / "token").unlink()
    with pytest.raises(BadInput, match="automountServiceAccountToken"):
        find_context(ConnectionOptions())


def test_no_kubeconfig_at_all_names_where_it_was_looked_for():
    with pytest.raises(BadInput, match=r"no kubeconfig at .*/\.kube/config; pass --kubeconfig"):
        find_context(ConnectionOptions())


async def test_a_named_kubeconfig_that_is_missing_never_falls_back_to_another_cluster(tmp_path, pod):
    assert "No such file" in await complaint(tmp_path / "typo")


def test_json_indented_with_tabs_is_a_kubeconfig_too(tmp_path):
    path = write_kubeconfig(tmp_path / "config", SERVER, {})
    path.write_text(json.dumps(json.loads(path.read_text()), indent="\t"))
    assert find_context(ConnectionOptions(kubeconfig=str(path))).cluster.server == SERVER["server"]


def test_printing_a_context_shows_no_secret(tmp_path):
    path = write_kubeconfig(tmp_path / "config", SERVER, {"token": SECRET})
    assert SECRET not in repr(find_context(ConnectionOptions(kubeconfig=str(path))))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"users:\n- user:\n    token: {SECRET}: x\n", "not valid YAML (line 3"),
        (f"kind: Config\n\ttoken: {SECRET}\n", "not valid YAML (line 2"),
        (f"token: !!int {SECRET}", "not valid YAML"),
        (f"token: *{SECRET}", "not valid YAML"),
        ("a: &a [*a]", "expand to more than"),
        (f"\0{SECRET}", "not valid YAML"),
        (SECRET, "Expected `object`, got `str`"),
        (f"users: {SECRET}", "at `users`"),
        (f"users: [{SECRET}]", "at `users[0]`"),
        ("users: [{}, {}]", "no context is defined"),
        ("", "no context is defined"),
        (json.dumps({"contexts": [{"name": "a"}]}), "no current context; pass --context (it has 'a')"),
    ],
)
async def test_a_broken_file_is_reported_without_quoting_it(tmp_path, text, cause):
    (tmp_path / "config").write_text(text)
    assert cause in await complaint(tmp_path / "config")


@pytest.mark.parametrize(
    ("cluster", "user", "cause"),
    [
        ({"server": ""}, {}, "has no server"),
        ({"server": f"https://me:{SECRET}@host:port"}, {}, "server is not a URL"),
        ({"proxy-url": f"ftp://me:{SECRET}@proxy.invalid"}, {}, "proxy-url is not a URL"),
        ({"proxy-url": "socks5://proxy.invalid:1080"}, {}, "SOCKS proxy, which is not supported"),
        ({"certificate-authority": "absent.crt"}, {}, "cannot read the certificate-authority"),
        ({"certificate-authority-data": "AAAA"}, {}, "not a PEM certificate"),
        ({"certificate-authority-data": "AAAA", "insecure-skip-tls-verify": True}, {}, "remove one"),
        ({}, {"client-key-data": SECRET}, "client-key-data is not base64"),
        ({}, {"client-key-data": "AAAA", "client-key": "key"}, "remove one"),
        ({}, {"client-certificate-data": "AAAA"}, "not a matching, unencrypted PEM pair"),
        ({}, {"token": [SECRET]}, "at `token`"),
        ({}, {"token": f"{SECRET}\nmore"}, "line break"),
        ({}, {"tokenFile": "absent"}, "cannot read the token file"),
        ({}, {"as-groups": ["admins"]}, "without `as`"),
        ({}, {"auth-provider": {"name": "oidc", "config": {"id-token": SECRET}}}, "kubelogin"),
        ({}, {"auth-provider": {"name": "gcp"}}, "'gcp' is not supported"),
        ({}, {"auth-provider": {"name": "oidc", "config": [SECRET]}}, "at `auth-provider.config`"),
        (
            {},
            {"exec": {"command": "login", "apiVersion": SECRET}},
            "Unsupported value - at `exec.apiVersion`",
        ),
    ],
)
async def test_an_unusable_entry_is_reported_before_any_request(tmp_path, cluster, user, cause):
    assert cause in await complaint(write_kubeconfig(tmp_path / "config", SERVER | cluster, user))


@pytest.mark.parametrize(
    ("cluster", "server"),
    [
        ({"server": "https://host.invalid/k8s/clusters/c-1/"}, "https://host.invalid/k8s/clusters/c-1"),
        ({"server": "host.invalid:8080"}, "http://host.invalid:8080"),
        ({"server": "host.invalid:6443", "insecure-skip-tls-verify": True}, "https://host.invalid:6443"),
        ({"server": f"https://me:{SECRET}@host.invalid"}, "https://host.invalid"),
    ],
)
async def test_the_server_address_is_normalised(tmp_path, cluster, server):
    path = write_kubeconfig(tmp_path / "config", cluster, {})
    async with connect(ConnectionOptions(kubeconfig=str(path))) as api:
        assert api.server == server


@pytest.mark.parametrize(
    ("server", "no_proxy", "proxied"),
    [
        ("api.example", "", True),
        ("127.0.0.1:6443", "", False),
        ("localhost", "", False),
        ("[::1]", "", False),
        ("api.example", "*", False),
        ("api.example", "other, EXAMPLE", False),
        ("api.example", ".example", False),
        ("example", ".example", True),
        ("badexample", "example", True),
        ("192.0.2.1", "192.0.2.0/24", False),
        ("192.0.2.1", "198.51.100.0/24", True),
        ("api.example:6443", "api.example:6443", False),
        ("api.example:6443", "api.example:443", True),
    ],
)
def test_the_environments_proxy_is_used_unless_the_server_is_exempt(monkeypatch, server, no_proxy, proxied):
    monkeypatch.setenv("https_proxy", "proxy.invalid:3128")
    monkeypatch.setenv("NO_PROXY", no_proxy)
    expected = URL("http://proxy.invalid:3128") if proxied else None
    assert proxy_url(Cluster(), URL(f"https://{server}")) == expected


CONTEXT = "current-context: a\ncontexts: [{name: a, context: {cluster: a}}]\n"


def test_a_kubeconfig_may_use_anchors_and_merge_keys(tmp_path):
    (tmp_path / "config").write_text(
        f"{CONTEXT}clusters:\n"
        "- {name: b, cluster: &shared {server: 'https://b.invalid', tls-server-name: shared}}\n"
        "- {name: a, cluster: {<<: *shared, server: 'https://a.invalid'}}\n"
    )
    cluster = find_context(ConnectionOptions(str(tmp_path / "config"))).cluster
    assert (cluster.server, cluster.tls_server_name) == ("https://a.invalid", "shared")


@pytest.mark.parametrize(
    "extra",
    [
        f"a: &a [{'{},' * 1000}]\nb: [{'*a,' * 200}]",
        "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(18)),
        "a0: &a0 {k: v}\n" + "".join(f"a{n + 1}: &a{n + 1} {{<<: [*a{n}, *a{n}]}}\n" for n in range(18)),
        f"a: &a {'x' * 40_000}\nb: [{'*a,' * 1000}]",
    ],
    ids=["many small values", "nested", "merged merges", "one long text"],
)
def test_a_kubeconfig_whose_aliases_expand_too_far_is_refused(tmp_path, extra):
    (tmp_path / "config").write_text(CONTEXT + extra)
    with pytest.raises(
        BadInput, match=r"aliases in the kubeconfig .*config expand to more than 100,000 values"
    ):
        find_context(ConnectionOptions(str(tmp_path / "config")))
