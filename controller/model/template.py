"""A pod template as the server sent it: kept as bytes, decoded and digested on demand."""

import re
from functools import cached_property, lru_cache
from weakref import WeakValueDictionary

import msgspec

import hashing
from controller.model import names
from controller.model.nesting import DEEPEST_TEMPLATE, no_deeper_than
from controller.model.resources import Json, without_nulls
from controller.model.sharing import SharedText, shared
from hashing.names import digest_of_canonical, hash_of_canonical

# kubectl, Argo CD, OpenShift and others all call their stamp restartedAt, each under its own prefix. The
# rotation of a Secret is a restart too.
_RESTART_STAMP = re.compile(
    rf"(.*/)?restarted-?at|cattle\.io/timestamp|{re.escape(names.SECRETS_STAMP)}", re.IGNORECASE
)


class Template:
    def __init__(self, text: SharedText) -> None:
        self._text = text
        self._last_hash: tuple[int, str] | None = None
        # Not `cached_property`, whose lock in Python 3.11 would make the loop wait for a planning thread.
        self._digest = self._unstamped_digest = ""

    @staticmethod
    def of(raw: bytes) -> "Template":
        """Shared by every version of an object, so that a status update computes no digest."""
        text = _split(raw)
        template = _in_use.get(text)
        if template is None:
            cut = no_deeper_than(DEEPEST_TEMPLATE, raw)
            template = _in_use[text] = Template(text if cut == raw else _split(cut))
        return template

    def decode(self) -> Json:
        """A fresh copy, with every field, known to us or not."""
        return msgspec.json.decode(bytes(self._text), type=Json)

    def declared_form(self) -> Json:
        """What a Deployment declares in order to return to this ReplicaSet's template."""
        template = self.decode()
        template.get("metadata", {}).get("labels", {}).pop(hashing.HASH_LABEL, None)
        return template

    @property
    def digest(self) -> str:
        if not self._digest:
            self._digest = digest_of_canonical(_canonical(self))
        return self._digest

    @property
    def unstamped_digest(self) -> str:
        """The digest without the annotations that tools set only to restart the pods."""
        if not self._unstamped_digest:
            self._unstamped_digest = self._digest_without_stamps()
        return self._unstamped_digest

    def _digest_without_stamps(self) -> str:
        others = {key: text for key, text in self.annotations.items() if not _RESTART_STAMP.fullmatch(key)}
        if others == self.annotations:
            return self.digest
        template = self.decode()
        template["metadata"]["annotations"] = others
        return hashing.template_digest(template)

    @cached_property
    def format_1_digest(self) -> str:
        """Format 1 took a null in a map, such as `nodeSelector: {pool: null}`, for an absent key."""
        return hashing.template_digest(without_nulls(self.decode()))

    @cached_property
    def annotations(self) -> dict[str, str]:
        return shared(dict((self.decode().get("metadata") or {}).get("annotations") or {}))

    @cached_property
    def labels(self) -> dict[str, str]:
        return dict((self.decode().get("metadata") or {}).get("labels") or {})

    def hash(self, collision_count: int) -> str:
        if self._last_hash is None or self._last_hash[0] != collision_count:
            self._last_hash = collision_count, hash_of_canonical(_canonical(self), collision_count)
        return self._last_hash[1]


@lru_cache(maxsize=1)  # One plan may want the digest and several hashes.
def _canonical(template: Template) -> bytes:
    return hashing.canonical_bytes(template.decode())


def _split(raw: bytes) -> SharedText:
    """At each list, so that revisions with other labels and images still share variables and volumes."""
    return SharedText.split(raw, b":[", unique_start=True)


_in_use: WeakValueDictionary[SharedText, Template] = WeakValueDictionary()
