"""Typed views of ConfigMaps and Secrets, and of our copies of ConfigMaps. A Secret's values end here."""

import hashlib
import hmac
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import msgspec

from controller.model import names
from controller.model.config_policy import RELOADER
from controller.model.config_template import Entry
from controller.model.meta import Metadata

_encode_sorted = msgspec.json.Encoder(order="sorted").encode
_DIGEST_LENGTH, _KEY_DIGEST_LENGTH = 24, 8


class Data(msgspec.Struct, frozen=True, omit_defaults=True, rename="camel"):
    data: dict[str, str] = {}
    binary_data: dict[str, str] = {}  # in base64

    @property
    def by_key(self) -> dict[str, tuple[str | None, str | None]]:
        keys = sorted(self.data.keys() | self.binary_data.keys())
        return {key: (self.data.get(key), self.binary_data.get(key)) for key in keys}


class _Body(Data, frozen=True, kw_only=True):
    metadata: Metadata


_decode = msgspec.json.Decoder(_Body).decode


@dataclass(frozen=True, slots=True)
class Content:
    """The content of a ConfigMap or Secret. To a pod, an absent optional one is the same as an empty one."""

    digest: str
    keys: Mapping[str, str]  # a shorter digest for each key, to tell which have changed
    exists: bool = True
    is_copy: bool = False
    annotations: Mapping[str, str] = field(default_factory=dict)  # only Reloader's
    data: Data | None = field(default=None, repr=False)  # never a Secret's, and not kept in a cache

    @staticmethod
    def of_config_map(raw: bytes | msgspec.Raw) -> "Content":
        return _of_config_map(_decode(raw))

    @staticmethod
    def of_secret(raw: bytes | msgspec.Raw) -> "Content":
        """The digests are keyed with the uid, so a value cannot be guessed without reading the Secret."""
        body = _decode(raw)
        digests = _digests(body, body.metadata.uid.encode())
        return Content(*digests, annotations=_for_reloader(body.metadata))


@dataclass(frozen=True, slots=True)
class Copy:
    """An immutable ConfigMap, which holds what another one held when a revision was made."""

    metadata: Metadata
    of: str  # such as `configmap/app`
    content: Content

    @staticmethod
    def decode(raw: bytes | msgspec.Raw) -> "Copy":
        body = _decode(raw)
        return Copy(body.metadata, body.metadata.annotations.get(names.COPY_SOURCE, ""), _of_config_map(body))

    @property
    def name(self) -> str:
        return self.metadata.name


class ConfigObjects(NamedTuple):
    """What was read for one Deployment."""

    sources: Mapping[str, Content] = {}
    refused: Mapping[str, str] = {}  # the server's words, for each object that may not be read
    copies: Sequence[Copy] | None = None  # None if they may not be listed

    def copy_of(self, name: str, digest: str) -> Copy | None:
        """By content. A name is no evidence."""
        found = (each for each in self.copies or () if (each.of, each.content.digest) == (name, digest))
        return min(found, key=lambda each: each.name, default=None)

    def has_copy(self, name: str, entry: Entry) -> bool:
        """Whether the copy that the entry names exists, with its data."""
        wanted = entry.copy, name, entry.digest
        return any((each.name, each.of, each.content.digest) == wanted for each in self.copies or ())


def _of_config_map(body: _Body) -> Content:
    return Content(
        *_digests(body, b""),
        is_copy=names.COPY_FOR in body.metadata.labels,
        annotations=_for_reloader(body.metadata),
        data=Data(body.data, body.binary_data),
    )


def _digests(data: Data, key: bytes) -> tuple[str, dict[str, str]]:
    def digest(value: object) -> str:
        return hmac.new(key, _encode_sorted(value), hashlib.sha256).hexdigest()

    by_key = {name: digest((name, *values)) for name, values in data.by_key.items()}
    return digest(by_key)[:_DIGEST_LENGTH], {name: each[:_KEY_DIGEST_LENGTH] for name, each in by_key.items()}


def _for_reloader(metadata: Metadata) -> dict[str, str]:
    """No other is kept, since `kubectl apply` puts a Secret's values into an annotation."""
    return {key: text for key, text in metadata.annotations.items() if key.startswith(RELOADER)}


ABSENT = Content(*_digests(Data(), b""), exists=False, data=Data())
