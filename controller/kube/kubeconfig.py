"""The search for the cluster, user and namespace, by kubectl's rules. Slow to import."""

import os
import re
from contextlib import suppress
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import yaml
from kubernetes.client import Configuration
from kubernetes.config import ConfigException
from kubernetes.config.incluster_config import SERVICE_TOKEN_FILENAME, InClusterConfigLoader
from kubernetes.config.kube_config import ConfigNode, KubeConfigMerger

from controller.errors import BadInput
from controller.kube import oidc
from controller.kube.context import Cluster, KubeContext, Section, User
from controller.kube.options import ConnectionOptions
from controller.model.resources import without_nulls

SERVICE_ACCOUNT = Path(SERVICE_TOKEN_FILENAME).parent
MAX_ALIASED_NODES = 100_000
MAX_ALIASED_CHARACTERS = 32 * 1024 * 1024
_LISTS = ("clusters", "users", "contexts")

T = TypeVar("T")


class _ContextFields(Section):
    cluster: str = ""
    user: str = ""
    namespace: str = ""


class _ListEntry(Section):
    name: str = ""


class _Kubeconfig(Section):
    current_context: str = ""
    clusters: tuple[_ListEntry, ...] = ()
    users: tuple[_ListEntry, ...] = ()
    contexts: tuple[_ListEntry, ...] = ()


class _Kubeconfigs(KubeConfigMerger):
    current_context = ""

    def load_config(self, path: str) -> None:
        """As in kubectl, a file may be empty or JSON with tabs, and the first current-context wins."""
        document = self.config_files[path] = _read(path)
        checked = _convert(document, _Kubeconfig, f"the kubeconfig {path}")
        self.current_context = self.current_context or checked.current_context
        self.config_merged = self.config_merged or ConfigNode(path, {name: [] for name in _LISTS})
        for name in _LISTS:
            self._merge(name, [{"name": ""} | entry for entry in document.get(name, ())], path)

    def entries(self, kind: str) -> dict[str, ConfigNode]:
        return {node.value["name"]: node for node in self.config.value[f"{kind}s"]} if self.config else {}

    def look_up(self, kind: str, name: str, shape: type[T]) -> tuple[T, Path]:
        """An entry, and the file that defines it."""
        if not (node := self.entries(kind).get(name)):
            raise BadInput(f"the kubeconfig has no {kind} {name!r} ({self.choices(kind)})")
        entry = _convert(node.value.get(kind, {}), shape, f"{kind} {name!r} in {node.path}")
        return entry, Path(node.path).absolute()

    def choices(self, kind: str) -> str:
        return f"it has {', '.join(map(repr, sorted(self.entries(kind)))) or 'none'}"


def find_context(options: ConnectionOptions) -> KubeContext:
    paths = options.kubeconfig or os.environ.get("KUBECONFIG", "").strip(os.pathsep) or "~/.kube/config"
    files = _only(paths) if options.kubeconfig else _Kubeconfigs(paths)
    if name := options.context or files.current_context:
        return _named_context(files, name, options.namespace)
    if files.entries("context"):
        raise BadInput(f"the kubeconfig has no current context; pass --context ({files.choices('context')})")
    if not options.kubeconfig and all(os.environ.get(f"KUBERNETES_SERVICE_{v}") for v in ("HOST", "PORT")):
        return _in_cluster(options.namespace)
    raise BadInput(
        f"{'no context is defined in' if files.config else 'no kubeconfig at'} {_expanded(paths)}; "
        "pass --kubeconfig, set KUBECONFIG, or start a local cluster with `rollwright sandbox`"
    )


def _only(path: str) -> _Kubeconfigs:
    """One file, which must exist. In a search path, a missing file is skipped."""
    files = _Kubeconfigs("")
    files.load_config(_expanded(path))
    return files


def _expanded(path: str) -> str:
    # Unlike Path's, this expanduser copes with a user who has no home, as in a container.
    return os.path.expanduser(path)  # noqa: PTH111


def _read(path: str) -> Any:
    try:
        return without_nulls(_parse(Path(path).read_bytes(), path) or {})
    except OSError as error:
        raise BadInput(f"cannot read the kubeconfig {path}: {error.strerror}") from None
    except (yaml.YAMLError, ValueError, AttributeError, LookupError, RecursionError) as error:
        # The parser's own message quotes the text, which may be a token.
        mark = getattr(error, "problem_mark", None)
        place = f" (line {mark.line + 1}, column {mark.column + 1})" if mark else ""
        raise BadInput(f"the kubeconfig {path} is not valid YAML{place}") from None


def _parse(text: bytes, path: str) -> Any:
    try:
        return msgspec.json.decode(text)  # PyYAML rejects JSON that is indented with tabs.
    except msgspec.DecodeError:
        loader = yaml.SafeLoader(text)
    if (root := loader.get_single_node()) is None:
        return None
    _check_aliases(root, path)
    return loader.construct_document(root)


def _check_aliases(root: yaml.Node, path: str) -> None:
    """Count what aliases add before any value is built, since building copies what a merge key brings in."""
    pending, seen, nodes, characters = [root], set(), 0, 0
    while pending:
        node = pending.pop()
        is_text = isinstance(node, yaml.ScalarNode)
        if node in seen:
            nodes += 0 if is_text else len(node.value)
            characters += len(node.value) if is_text else 0
        if nodes > MAX_ALIASED_NODES or characters > MAX_ALIASED_CHARACTERS:
            raise BadInput(
                f"the aliases in the kubeconfig {path} expand to more than {MAX_ALIASED_NODES:,} values "
                f"or {MAX_ALIASED_CHARACTERS >> 20} MiB; use fewer"
            )
        seen.add(node)
        if not is_text:
            pending += chain(*node.value) if isinstance(node, yaml.MappingNode) else node.value


def _convert(value: Any, shape: type[T], what: str) -> T:
    try:
        return msgspec.convert(value, shape)
    except msgspec.ValidationError as error:
        problem = re.sub(r"Invalid enum value .*(?= - at )", "Unsupported value", str(error))
        raise BadInput(f"{what} is malformed: {problem.replace('$.', '')}") from None


def _named_context(files: _Kubeconfigs, name: str, namespace: str | None) -> KubeContext:
    fields, _ = files.look_up("context", name, _ContextFields)
    cluster, path = files.look_up("cluster", fields.cluster, Cluster)
    if not cluster.server:
        raise BadInput(f"cluster {fields.cluster!r} in the kubeconfig has no server")
    _make_absolute(cluster, path, "certificate_authority")
    user, path = files.look_up("user", fields.user, User) if fields.user else (User(), path)
    _make_absolute(user, path, "client_certificate", "client_key", "token_file")
    if user.exec and os.sep in user.exec.command:  # A bare name is looked for on PATH.
        _make_absolute(user.exec, path, "command")
    source = (
        partial(oidc.authorization, lambda: _only(str(path)), fields.user) if user.auth_provider else None
    )
    return KubeContext(cluster, user, namespace or fields.namespace or _pod_namespace(), source)


def _make_absolute(section: Section, kubeconfig: Path, *fields: str) -> None:
    for name in fields:
        if value := getattr(section, name):
            setattr(section, name, str(kubeconfig.parent / value))


def _in_cluster(namespace: str | None) -> KubeContext:
    token, authority, found = str(SERVICE_ACCOUNT / "token"), str(SERVICE_ACCOUNT / "ca.crt"), Configuration()
    try:
        InClusterConfigLoader(token, authority).load_and_set(found)
    except (ConfigException, OSError, UnicodeDecodeError):
        raise BadInput(
            f"no kubeconfig, and this pod cannot read a token and a ca.crt in {SERVICE_ACCOUNT}; "
            "set automountServiceAccountToken: true"
        ) from None
    # The token goes by its file, so that it is also read again when the server rejects it.
    cluster = Cluster(server=found.host, certificate_authority=authority)
    return KubeContext(cluster, User(token_file=token), namespace or _pod_namespace())


def _pod_namespace() -> str:
    """Outside a pod, the namespace is "default"."""
    name = ""
    if os.environ.get("KUBERNETES_SERVICE_HOST"):
        with suppress(OSError):
            name = os.environ.get("POD_NAMESPACE") or (SERVICE_ACCOUNT / "namespace").read_text().strip()
    return name or "default"
