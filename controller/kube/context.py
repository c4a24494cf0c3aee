"""The cluster, user and namespace to connect with, in a kubeconfig's terms."""

from collections.abc import Callable
from typing import Any, Literal

from msgspec import Struct, field


class Section(Struct, rename="kebab"):
    def __repr__(self) -> str:
        return f"<{type(self).__name__}>"  # The fields may be secret.


class NamedValue(Section):
    name: str = ""
    value: str = ""
    extension: Any = None


class Cluster(Section):
    server: str = ""
    certificate_authority: str = ""
    certificate_authority_data: str = ""
    insecure_skip_tls_verify: bool = False
    tls_server_name: str = ""
    proxy_url: str = ""
    disable_compression: bool = False
    extensions: list[NamedValue] = []


class ExecPlugin(Section, rename="camel"):
    command: str
    api_version: Literal["client.authentication.k8s.io/v1", "client.authentication.k8s.io/v1beta1"]
    args: list[str] = []
    env: list[NamedValue] = []
    install_hint: str = ""
    provide_cluster_info: bool = False
    interactive_mode: Literal["Never", "IfAvailable", "Always"] = "IfAvailable"


class AuthProvider(Section):
    name: str = ""
    config: dict[str, str] = {}


class User(Section):
    client_certificate: str = ""
    client_certificate_data: str = ""
    client_key: str = ""
    client_key_data: str = ""
    token: str = ""
    token_file: str = field(default="", name="tokenFile")
    username: str = ""
    password: str = ""
    as_user: str = field(default="", name="as")
    as_uid: str = ""
    as_groups: list[str] = []
    as_user_extra: dict[str, list[str]] = {}
    auth_provider: AuthProvider | None = None
    exec: ExecPlugin | None = None


class KubeContext(Section):
    """Every path in it is absolute."""

    cluster: Cluster
    user: User
    namespace: str
    # Gives the Authorization header, if the user has no token. It may block.
    token_source: Callable[[], str] | None = None
    # Whether it is a Python caller's Configuration, which settles the proxy and when to renew its token.
    from_caller: bool = False
