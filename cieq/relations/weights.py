"""A row's weight: a Fraction, or a SymPy expression in symbols."""

import sys
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from math import lcm
from typing import Any

from cieq.errors import InputError, Place
from cieq.networks.numbers import fraction_text, ratio

Weight = Any
MAX_BITS = 13_000  # of the weights' common denominator, which the kernel reads up to 4,000 digits


def read_weight(given: object, place: Place | None = None) -> Weight:
    """The exact value of a number, a text such as 0.1, 0,1, 10% or 1/10, or an expression."""
    sympy = sys.modules.get("sympy")  # a caller with symbols has imported it
    if sympy and isinstance(given, sympy.Expr):
        weight = tidy(sympy.nsimplify(given, rational=True) if given.has(sympy.Float) else given)
    elif given is None or given == "":
        raise InputError("this row has no weight", place, "give it one, or leave the row out")
    else:
        try:
            weight = _number(given)
        except InputError as error:
            raise InputError(f"the weight {error.message}", place, error.hint) from None
    if weight <= 0 if isinstance(weight, Fraction) else weight.is_positive is False:
        message = f"the weight {given!s:.40} is {'zero' if weight == 0 else 'negative'}"
        raise InputError(message, place, "weights are above 0; leave out a row that never occurs")
    return weight


def _number(given: Any) -> Fraction:
    if not isinstance(given, str):
        return Fraction(*ratio(given))
    text = given.strip().replace("−", "-")
    # A comma cannot group thousands after a lone 0. Elsewhere it does only before three digits.
    whole, _, decimals = text.partition(",")
    if whole.lstrip("+-") == "0" or len(decimals.rstrip("% ")) != 3:
        text = text.replace(",", ".", 1)
    return Fraction(*ratio(text.removesuffix("%"))) / (100 if text.endswith("%") else 1)


def tidy(weight: Weight) -> Weight:
    """One form for equal weights: a Fraction where there is no symbol, else a cancelled ratio."""
    if isinstance(weight, Fraction):
        return weight
    weight = weight.cancel()
    return Fraction(int(weight.p), int(weight.q)) if weight.is_Rational else weight


def normalized(weights: Sequence[Weight], scale: bool, place: Place | None) -> list[Weight]:
    """Weights that sum to 1, where their sum is a number. Only with `scale` are they made to."""
    _denominator([w for w in weights if isinstance(w, Fraction)], place)
    total = tidy(sum(weights))
    if scale:
        return [tidy(weight / total) for weight in weights]
    if total != 1 and (isinstance(total, Fraction) or total.is_number):
        hint = "write exact values such as 1/3, or pass normalize=True to scale counts"
        raise InputError(f"the weights sum to {weight_text(total):.60}, not 1", place, hint)
    return list(weights)


def _denominator(weights: Sequence[Fraction], place: Place | None = None) -> int:
    common = 1
    for denominator in {weight.denominator for weight in weights}:
        common = lcm(common, denominator)
        if common.bit_length() > MAX_BITS:
            message = f"the weights' common denominator is longer than {MAX_BITS:,} bits"
            raise InputError(message, place, "round the weights")
    return common


def comparable(weights: Sequence[Weight]) -> list[Any]:
    """Proportional values on whose sums and products `==` is exact."""
    if all(isinstance(weight, Fraction) for weight in weights):
        common = lcm(*{weight.denominator for weight in weights})
        return [weight.numerator * (common // weight.denominator) for weight in weights]
    from sympy import sfield, sympify

    return list(sfield([sympify(weight, strict=True) for weight in weights], extension=True)[1])


def weight_text(weight: Weight) -> str:
    """A decimal where that is exact and short, since a spreadsheet takes 1/10 for a date."""
    if not isinstance(weight, Fraction):
        return str(weight)
    if 10**12 % weight.denominator or weight > 10**12:
        return fraction_text(weight)
    return f"{Decimal(weight.numerator) / weight.denominator:f}"
