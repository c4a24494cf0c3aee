"""Long image references, shortened. The name and the tag always stay whole."""

from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

_LONGEST = 64  # One of this length fits on a line of its own at 80 columns, under any heading.
_DIGITS = 12  # of a digest, as docker shows it


class _Image(NamedTuple):
    path: list[str]  # the registry, then the folders
    name: str  # with the tag
    digest: str

    @staticmethod
    def parse(text: str) -> "_Image":
        repository, _, digest = text.partition("@")
        *path, name = repository.split("/")
        return _Image(path, name, digest)

    def short(self, keep: int | None = None, first_digit: int = 0) -> str:
        """Of the path it shows only the part at `keep`."""
        parts = [part if index == keep else "..." for index, part in enumerate(self.path)]
        path = [part for index, part in enumerate(parts) if not index or part != parts[index - 1]]
        algorithm, colon, digits = self.digest.rpartition(":")
        end = first_digit + _DIGITS
        digits = "..." * bool(first_digit) + digits[first_digit:end] + "..." * (len(digits) > end)
        return "/".join([*path, self.name]) + (f"@{algorithm}{colon}{digits}" if self.digest else "")


def short_image(image: str) -> str:
    return min(image, _Image.parse(image).short(), key=len)


def short_change(sides: Sequence[str]) -> list[str]:
    """The image before and after. Where the paths or the digests differ, the first difference stays."""
    if max(map(len, sides)) <= _LONGEST:
        return list(sides)
    images = [_Image.parse(side) for side in sides]
    one, other = images[0], images[-1]
    keep = None if one.path == other.path else _shared(one.path, other.path)
    same_digits = _shared(one.digest.rpartition(":")[2], other.digest.rpartition(":")[2])
    first_digit = same_digits if one.digest != other.digest and same_digits >= _DIGITS else 0
    return [image.short(keep, first_digit) for image in images]


def _shared(one: Sequence[str], other: Sequence[str]) -> int:
    return len(list(takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False))))
