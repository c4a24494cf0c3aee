"""The Deployments that one command is aimed at: one name, several, or a label selector."""

import asyncio
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from controller.errors import BadInput, Failure
from controller.kube.client import ApiClient
from controller.kube.errors import NotFound
from controller.kube.retry import retrying
from controller.model.resources import Resource
from controller.views.lookup import KIND_SPELLINGS, LiveDeployment, Reference, in_charge, resolve, select_each
from controller.views.results import DeploymentResult
from controller.views.rollout import NO_PODS

AT_ONCE = 16  # Deployments that a command works on at the same time


class Targets(NamedTuple):
    """Without references: all that have the labels and are of the kind, where those are given."""

    references: tuple[Reference, ...] = ()
    labels: str | None = None
    kind: Resource | None = None

    @staticmethod
    def parse(words: Sequence[str], labels: str | None) -> "Targets":
        """Each word is `NAME` or `KIND/NAME`, unless they are `KIND NAME...`."""
        if labels is not None and words:
            raise BadInput(f"give names or -l, not both: leave out {' '.join(words)!r}, or the selector")
        if labels is not None and not labels.strip():  # To the server, an empty selector matches everything.
            raise BadInput("the selector is empty: write one such as -l app=web")
        if labels is None and not words:
            raise BadInput("name a Deployment, or select some with -l, such as -l app=web")
        if len(words) > 1 and words[0].lower() in KIND_SPELLINGS:
            return Targets(tuple(Reference.parse(words[0], name) for name in words[1:]))
        return Targets(tuple(map(Reference.parse, words)), labels)

    @property
    def only(self) -> Reference | None:
        """The name, if just one was typed. A selector counts as several, whatever it matches."""
        return self.references[0] if len(self.references) == 1 else None

    def __str__(self) -> str:
        return ", ".join(map(str, self.references)) or f"-l {self.labels}"


async def find_targets(api: ApiClient, targets: Targets) -> tuple[list[LiveDeployment | Failure], list[str]]:
    """Each Deployment once and in order, or why it cannot be had; and warnings."""
    if not targets.references:
        return await _selected(api, targets)
    turns = asyncio.Semaphore(AT_ONCE)

    async def find(reference: Reference) -> LiveDeployment | Failure:
        try:
            async with turns:
                return await retrying(lambda: resolve(api, reference), attempts=3)
        except Failure as failure:
            return failure_of(reference, failure)

    # Compare what was found, not what was typed. `web` and `deploy/web` may be the same Deployment.
    found = await asyncio.gather(*map(find, targets.references))
    return list({str(each): each for each in found}.values()), []


async def _selected(api: ApiClient, targets: Targets) -> tuple[list[LiveDeployment | Failure], list[str]]:
    found, warnings = await retrying(
        lambda: select_each(api, api.namespace, targets.labels, targets.kind), attempts=3
    )
    if not found:
        what = f"matches {targets.labels!r}" if targets.labels else "is selected"
        cause = f"no Deployment in namespace {api.namespace!r} {what}"
        raise NotFound("; ".join([cause, *warnings, "`rollwright list -A` shows all Deployments"]))
    return in_charge(found), warnings


def failure_of(reference: Reference, failure: Failure) -> Failure:
    """As one of several: it names its Deployment, and its exit code is 1, since the others were tried."""
    return Failure(_about(str(reference), str(failure)))


def warnings_of(results: Iterable[DeploymentResult], *, namespaces: bool = False) -> list[str]:
    """Each distinct warning, with the Deployment that it is about."""
    warnings = []
    for result in results:
        where = f"in {result.namespace}, " if namespaces else ""
        warnings += [
            each if each == NO_PODS else where + _about(result.title, each) for each in result.warnings
        ]
    return list(dict.fromkeys(warnings))


def _about(title: str, message: str) -> str:
    named = re.search(rf"(deploy/|rwd/|'){re.escape(title.rpartition('/')[2])}(?![\w-])", message)
    return message if named else f"{title}: {message}"
