"""The rights that the controller gets only on request."""

from collections.abc import Mapping

from controller.errors import BadInput

JOB_GATES, SERVICES, ROUTES = "job-gates", "services", "routes"
TRACK_CONFIG, TRACK_SECRETS = "track-config", "track-secrets"

OPTIONAL_RIGHTS: Mapping[str, str | None] = {
    JOB_GATES: None,
    SERVICES: None,
    ROUTES: SERVICES,
    TRACK_CONFIG: None,
    TRACK_SECRETS: TRACK_CONFIG,
}
"""Each names a flag of `install` and a folder of manifests. The value is another that it needs."""


def granted(given: Mapping[str, bool], before: Mapping[str, bool]) -> dict[str, bool]:
    """What is `given` wins over what was there `before`. A right brings, and goes with, the one it needs."""
    rights = {name: given.get(name, before.get(name, False)) for name in OPTIONAL_RIGHTS}
    for name, needed in OPTIONAL_RIGHTS.items():
        if needed and given.get(needed) is False:
            if given.get(name):
                raise BadInput(f"--{name} needs --{needed}; leave out --no-{needed}")
            rights[name] = False
        elif needed and rights[name]:
            rights[needed] = True
    return rights
