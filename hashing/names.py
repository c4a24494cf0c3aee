"""The hash that names a ReplicaSet, and the digest that identifies a template."""

import hashlib
from collections.abc import Mapping
from typing import Any

import xxhash

from hashing.canonical import canonical_bytes

# No vowels and no look-alikes, so that a name spells no word.
_ALPHABET = "bcdfghjklmnpqrstvwxz2456789"
_HASH_LENGTH = 10
_LONGEST_NAME = 253


def template_hash(template: Mapping[str, Any], collision_count: int = 0) -> str:
    """Ten characters, about 47 bits. It picks a name, and is never evidence of a match."""
    return hash_of_canonical(canonical_bytes(template), collision_count)


def hash_of_canonical(canonical: bytes, collision_count: int) -> str:
    number = xxhash.xxh3_64_intdigest(b"%b\n%d" % (canonical, collision_count))
    characters = []
    for _ in range(_HASH_LENGTH):
        number, digit = divmod(number, len(_ALPHABET))
        characters.append(_ALPHABET[digit])
    return "".join(characters)


def name_with_hash(deployment_name: str, hash_: str) -> str:
    # A cut may land after a dot, and no part of a DNS name may start with a hyphen.
    prefix = deployment_name[: _LONGEST_NAME - len(hash_) - 1].rstrip(".")
    return f"{prefix}-{hash_}"


def replica_set_name(deployment_name: str, template: Mapping[str, Any], collision_count: int = 0) -> str:
    return name_with_hash(deployment_name, template_hash(template, collision_count))


def template_digest(template: Mapping[str, Any]) -> str:
    """160 bits of SHA-256: enough to stand for the template, and short enough for a label."""
    return digest_of_canonical(canonical_bytes(template))


def digest_of_canonical(canonical: bytes) -> str:
    return hashlib.sha256(canonical).hexdigest()[:40]
