"""Exact numbers, from and to text."""

import re
from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from math import lcm
from numbers import Rational

from cieq.errors import InputError

Number = int | Fraction | Decimal | float | str

MAX_DECIMALS = 2000  # on each side of the point

_DIGITS = rf"(\d{{0,{MAX_DECIMALS}}})"
_DECIMAL = re.compile(
    rf"([-+]?)(?=\.?\d){_DIGITS}(?:\.{_DIGITS})?(?:[eE]([-+]?\d{{1,3}}))?", re.ASCII
)
_FRACTION = re.compile(r"([-+]?\d{1,4000}) */ *(?=0*[1-9])(\d{1,4000})", re.ASCII)


def ratio(number: Number) -> tuple[int, int]:
    """A numerator and a denominator. A float stands for the decimal that it prints as."""
    if not isinstance(number, str) and isinstance(number, Rational):
        return int(number.numerator), int(number.denominator)
    text = str(number).strip()
    if match := _DECIMAL.fullmatch(text):
        sign, whole, decimals, exponent = match.groups("")
        numerator, places = int(sign + whole + decimals), len(decimals) - int(exponent or 0)
        return (numerator, 10**places) if places >= 0 else (numerator * 10**-places, 1)
    if match := _FRACTION.fullmatch(text):
        return int(match[1]), int(match[2])
    raise InputError(f"'{text[:40]}' is not a number", hint="write it like 0.25, 2.5e-3 or 1/3")


def over_common_denominator(ratios: Iterable[tuple[int, int]]) -> tuple[list[int], int]:
    ratios = list(ratios)
    common = lcm(*{denominator for _, denominator in ratios})
    return [numerator * (common // denominator) for numerator, denominator in ratios], common


@lru_cache(256)  # equal instances repeat long numbers
def digits(number: int) -> str:
    """Like str, which refuses more than 4,300 digits."""
    return str(Decimal(number))


def fraction_text(value: Fraction) -> str:
    """The fraction as "n/d", or as "n" when it is whole, however long it is."""
    numerator = digits(value.numerator)
    return numerator if value.denominator == 1 else f"{numerator}/{digits(value.denominator)}"


def whole_number(value: int, what: str, least: int = 1, most: int | None = None) -> int:
    if type(value) is not int or value < least or (most is not None and value > most):
        hint = f"give a whole number from {least}" + (f" to {most:,}" if most else "")
        raise InputError(f"{what} is {value!r}", None, hint)
    return value


def byte_count(size: str) -> int:
    """The bytes of an amount of memory such as 500MB or 4GiB."""
    match = re.fullmatch(r"([0-9]{1,6}(?:\.[0-9]+)?) ?([MGT])(i?)B", size, re.IGNORECASE)
    if not match or not float(match[1]):
        raise InputError(f"'{size}' is not an amount of memory", hint="write 500MB or 4GB")
    unit: int = (1024 if match[3] else 1000) ** ("MGT".index(match[2].upper()) + 2)
    return int(Fraction(match[1]) * unit)
