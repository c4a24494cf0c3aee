"""Resource quantities by value: `1Gi`, `1024Mi` and `1073741824` are one quantity."""

import re
from decimal import Context, Decimal

_SCALE = {
    **{suffix: Decimal(1024**power) for power, suffix in enumerate(("Ki", "Mi", "Gi", "Ti", "Pi", "Ei"), 1)},
    **{suffix: Decimal(1000) ** power for power, suffix in enumerate(("n", "u", "m", "", *"kMGTPE"), -3)},
}
# Digits and exponent are bounded, so that `1e999999999` costs no more than any other text.
_QUANTITY = re.compile(
    r"([+-]?(?:\d{1,40}(?:\.\d{0,40})?|\.\d{1,40})(?:[eE][+-]?\d{1,2}$)?)([KMGTPE]i|[numkMGTPE]?)", re.ASCII
)
_EXACT = Context(prec=120)


def canonical_quantity(value: object) -> object:
    """The value as a plain decimal string. Anything that is not a quantity is returned unchanged."""
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        return value
    match = _QUANTITY.fullmatch(str(value).strip())
    if not match:
        return value
    amount = _EXACT.multiply(Decimal(match[1]), _SCALE[match[2]])
    return format(amount.normalize(_EXACT), "f") if amount else "0"
