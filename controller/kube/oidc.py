"""The `oidc` auth-provider of a kubeconfig, renewed by the `kubernetes` package."""

import logging
from collections.abc import Callable

from kubernetes.client import Configuration
from kubernetes.config.kube_config import KubeConfigLoader, KubeConfigMerger

from controller.errors import BadInput, Failure
from controller.model.resources import Json

_WAY_OUT = "use an exec credential plugin (for OIDC: kubelogin)"


def authorization(read_kubeconfig: Callable[[], KubeConfigMerger], user: str) -> str:
    """The header for the user's ID token. The file is read each time, since kubectl renews it too."""
    file = read_kubeconfig()
    entry: Json = next((node.value for node in file.config.value["users"] if node.value["name"] == user), {})
    provider = entry.get("user", {}).get("auth-provider", {})
    stored = provider.get("config", {})
    if provider.get("name") != "oidc":
        raise BadInput(f"the auth-provider {provider.get('name')!r} is not supported; {_WAY_OUT}")
    # Without a CA, the package would send the refresh token to an issuer that it has not verified.
    has_authority = stored.get("idp-certificate-authority") or stored.get("idp-certificate-authority-data")
    if not has_authority or not stored.get("idp-issuer-url", "").startswith("https://"):
        raise BadInput(
            "the oidc auth-provider needs an https idp-issuer-url and an idp-certificate-authority; "
            f"set both, or {_WAY_OUT}"
        )
    # The package insists on a client secret, which a public client lacks.
    settings = {"client-secret": ""} | {name: value for name, value in stored.items() if value}
    header = _load(settings)
    if settings["id-token"] != stored["id-token"]:
        # Save the new tokens, as kubectl does. An issuer may accept each refresh token only once.
        stored |= {name: settings[name] for name in ("id-token", "refresh-token")}
        [path] = file.config_files
        try:
            file.save_config(path)
        except OSError as error:
            raise Failure(f"cannot save the renewed OIDC token in {path}: {error.strerror}") from None
    return header


def _load(settings: dict[str, str]) -> str:
    logging.getLogger("requests_oauthlib").setLevel(logging.INFO)  # Its debug lines hold the tokens.
    kubeconfig = {
        "contexts": [{"name": "oidc", "context": {"cluster": "oidc", "user": "oidc"}}],
        "clusters": [{"name": "oidc", "cluster": {}}],
        "users": [{"name": "oidc", "user": {"auth-provider": {"name": "oidc", "config": settings}}}],
    }
    loaded = Configuration()
    try:
        KubeConfigLoader(kubeconfig, "oidc").load_and_set(loaded)
        return loaded.api_key["BearerToken"]
    except Exception as error:  # Four libraries raise here, and their messages may quote a token.
        raise Failure(
            f"cannot get an OIDC token from {settings['idp-issuer-url']} ({type(error).__name__}); "
            "check the auth-provider's config, or log in again"
        ) from None
