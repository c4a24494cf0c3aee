"""Label selectors."""

from collections.abc import Iterable, Mapping
from functools import cached_property

import msgspec


class Requirement(msgspec.Struct, frozen=True, omit_defaults=True):
    key: str
    operator: str
    values: tuple[str, ...] = ()

    def __str__(self) -> str:
        if self.operator in ("In", "NotIn"):
            return f"{self.key} {self.operator.lower()} ({','.join(self.values)})"
        return self.key if self.operator == "Exists" else f"!{self.key}"


class _Rules:
    """Requirements merged by key. There may be thousands, and a match looks at no more than the labels."""

    def __init__(self, requirements: Iterable[Requirement]) -> None:
        self._required: set[str] = set()
        self._allowed: dict[str, set[str]] = {}
        self._forbidden: dict[str, set[str]] = {}
        for each in requirements:
            if each.operator not in ("NotIn", "DoesNotExist"):
                self._required.add(each.key)
            if each.operator == "NotIn":
                self._forbidden.setdefault(each.key, set()).update(each.values)
            elif each.operator != "Exists":
                values = set(each.values if each.operator == "In" else ())
                self._allowed[each.key] = self._allowed.get(each.key, values) & values

    def hold(self, labels: Mapping[str, str]) -> bool:
        keys = labels.keys()
        return (
            keys >= self._required
            and all(labels[key] in self._allowed[key] for key in keys & self._allowed.keys())
            and not any(labels[key] in self._forbidden[key] for key in keys & self._forbidden.keys())
        )


class Selector(msgspec.Struct, frozen=True, rename="camel", omit_defaults=True, dict=True):
    match_labels: dict[str, str] = {}
    match_expressions: tuple[Requirement, ...] = ()

    def matches(self, labels: Mapping[str, str]) -> bool:
        """An empty selector matches nothing here: no Deployment may claim a whole namespace."""
        return (
            bool(self.match_labels or self.match_expressions)
            and self.match_labels.items() <= labels.items()
            and (not self.match_expressions or self._rules.hold(labels))
        )

    @cached_property
    def _rules(self) -> _Rules:
        return _Rules(self.match_expressions)

    def with_label(self, key: str, value: str) -> "Selector":
        return Selector({**self.match_labels, key: value}, self.match_expressions)

    def __str__(self) -> str:
        """The form that `labelSelector` and the scale subresource take."""
        equalities = [f"{key}={value}" for key, value in sorted(self.match_labels.items())]
        return ",".join([*equalities, *map(str, self.match_expressions)])
