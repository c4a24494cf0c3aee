"""Image names, as the API server reads them to choose a default pull policy."""

import re

MAX_PATH_LENGTH = 255

_LABEL = r"[a-zA-Z0-9]++(?:-++[a-zA-Z0-9]++)*+"
_HOST = rf"(?:{_LABEL}(?:\.{_LABEL})*+|\[[a-fA-F0-9:]+\])(?::[0-9]+)?"
_PART = r"[a-z0-9]++(?:(?:__|[._]|-++)[a-z0-9]++)*+"
_DIGEST = r"sha256:[a-f0-9]{64}|sha384:[a-f0-9]{96}|sha512:[a-f0-9]{128}"
# With a digest and no tag, a name does not mean `latest`.
_LATEST = re.compile(rf"(?:{_HOST}/)?(?P<path>{_PART}(?:/{_PART})*+)(?::latest(?:@(?:{_DIGEST}))?)?")
_IMAGE_ID = re.compile(r"[a-f0-9]{64}")


def default_pull_policy(image: str) -> str:
    """`Always` for a valid name that means the tag `latest`. An invalid name gets `IfNotPresent`."""
    match = _LATEST.fullmatch(_with_registry(image))
    is_latest = match and len(match["path"]) <= MAX_PATH_LENGTH and not _IMAGE_ID.fullmatch(image)
    return "Always" if is_latest else "IfNotPresent"


def _with_registry(image: str) -> str:
    """The full name: `nginx` is `docker.io/library/nginx`."""
    host, slash, path = image.partition("/")
    if not (slash and (host == "localhost" or re.search("[.:A-Z]", host))):
        host, path = "docker.io", image
    in_library = host in ("docker.io", "index.docker.io") and "/" not in path
    return f"{host}/library/{path}" if in_library else f"{host}/{path}"
