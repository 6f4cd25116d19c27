"""A row's weight: a Fraction, or a SymPy expression in symbols."""

import sys
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any

from cieq.errors import InputError, Place
from cieq.numbers import fraction_text, ratio
from cieq.search.weights import common_denominator, whole

Weight = Any
MAX_BITS = 13_000  # of the weights' common denominator, which the kernel reads up to 4,000 digits


def read_weight(given: object, place: Place | None = None) -> Weight:
    if given is None or given == "":
        raise InputError("this row has no weight", place, "give it one, or leave the row out")
    try:
        weight = read_exact(given)
    except InputError as error:
        raise InputError(f"the weight {error.message}", place, error.hint) from None
    if weight <= 0 if isinstance(weight, Fraction) else weight.is_positive is False:
        message = f"the weight {given!s:.40} is {'zero' if weight == 0 else 'negative'}"
        raise InputError(message, place, "weights are above 0; leave out a row that never occurs")
    return weight


def read_exact(given: Any) -> Weight:
    """The exact value of a number, a text such as 0.1, 0,1, 10% or 1/10, or an expression."""
    sympy = sys.modules.get("sympy")  # a caller with symbols has imported it
    if sympy and isinstance(given, sympy.Expr):
        return exact(sympy.nsimplify(given, rational=True) if given.has(sympy.Float) else given)
    if not isinstance(given, str):
        return Fraction(*ratio(given))
    text = given.strip().replace("−", "-")
    # A comma cannot group thousands after a lone 0. Elsewhere it does only before three digits.
    whole, _, decimals = text.partition(",")
    if whole.lstrip("+-") == "0" or len(decimals.rstrip("% ")) != 3:
        text = text.replace(",", ".", 1)
    return Fraction(*ratio(text.removesuffix("%"))) / (100 if text.endswith("%") else 1)


def exact(weight: Weight) -> Weight:
    """A Fraction where there is no symbol."""
    rational = getattr(weight, "is_Rational", False)
    return Fraction(int(weight.p), int(weight.q)) if rational else weight


def tidy(weight: Weight) -> Weight:
    """One form for equal weights."""
    return weight if isinstance(weight, Fraction) else exact(weight.cancel())


def normalized(weights: Sequence[Weight], scale: bool, place: Place | None) -> list[Weight]:
    """Weights that sum to 1, where their sum is a number. Only with `scale` are they made to."""
    if common_denominator((w for w in weights if isinstance(w, Fraction)), MAX_BITS) is None:
        message = f"the weights' common denominator is longer than {MAX_BITS:,} bits"
        raise InputError(message, place, "round the weights")
    total = tidy(sum(weights))
    if scale:
        return [exact(weight / total) for weight in weights]
    if total != 1 and (isinstance(total, Fraction) or total.is_number):
        hint = "write exact values such as 1/3; in Python, normalize=True scales counts"
        raise InputError(f"the weights sum to {weight_text(total):.60}, not 1", place, hint)
    return list(weights)


def comparable(weights: Sequence[Weight]) -> list[Any]:
    """Proportional values on whose sums and products `==` is exact."""
    if all(isinstance(weight, Fraction) for weight in weights):
        return whole(weights)
    from sympy import sfield, sympify

    return list(sfield([sympify(weight, strict=True) for weight in weights], extension=True)[1])


def weight_text(weight: Weight) -> str:
    """A decimal where that is exact and short, since a spreadsheet takes 1/10 for a date."""
    if not isinstance(weight, Fraction):
        return str(weight)
    if 10**12 % weight.denominator or weight > 10**12:
        return fraction_text(weight)
    return f"{Decimal(weight.numerator) / weight.denominator:f}"
