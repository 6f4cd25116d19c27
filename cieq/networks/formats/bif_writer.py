"""Writes the BIF that cieq, pgmpy and pyAgrum all read."""

import re
import warnings
from collections.abc import Iterator
from itertools import product
from math import gcd
from typing import TYPE_CHECKING

from cieq.errors import InputError, Notice
from cieq.networks.errors import TooLarge
from cieq.numbers import MAX_DECIMALS, digits

if TYPE_CHECKING:
    from cieq.networks.kinds import BayesianNetwork

_KEYWORDS = "network|variable|probability|property|type|discrete|table|default"
_WORD = re.compile(rf"(?!({_KEYWORDS})$)([A-Za-z_]|\d+[A-DF-Za-df-z_])[-.\w]*", re.ASCII)
_WHOLE = re.compile(r"0|[1-9]\d{0,8}", re.ASCII)
_MISREAD = re.compile(r"(table|default)[-.\deE]")  # pgmpy takes this for the start of a table
_CLOSE = 10**17  # a row that no decimals can hold sums to 1 as closely as floats can tell


def bif_text(network: "BayesianNetwork") -> str:
    for name, states in network.states.items():
        _check_names(name, states)
    title = network.name if _WORD.fullmatch(network.name) else "unknown"
    if re.search(rf"\.|{_KEYWORDS}", title):
        title = "unknown"
    lines = [f"network {title} {{", "}"]
    for name, states in network.states.items():
        declaration = f"  type discrete [ {len(states)} ] {{ {', '.join(states)} }};"
        lines += [f"variable {name} {{", declaration, "}"]
    inexact: list[str] = []
    for name in network.states:
        lines += _block(network, name, inexact)
    if inexact:
        message = (
            f"BIF holds no fractions, so {len(inexact)} rows, the first in '{inexact[0]}', are "
            "written as decimals in the same proportions; cieq reads them back exactly"
        )
        warnings.warn(message, Notice, stacklevel=3)
    return "\n".join(lines) + "\n"


def _check_names(name: str, states: tuple[str, ...]) -> None:
    hint = "rename it: BIF names are ASCII letters, digits, _, - and ., and start with a letter"
    if not _WORD.fullmatch(name) or _MISREAD.search(name):
        raise InputError(f"BIF cannot hold the name '{name}' for other programs", hint=hint)
    if len(states) < 2:
        raise InputError(f"BIF cannot hold '{name}', which has one state", hint="leave it out")
    for state in states:
        if not (_WORD.fullmatch(state) or _WHOLE.fullmatch(state)):
            message = f"BIF cannot hold the state '{state}' of '{name}' for other programs"
            raise InputError(message, hint=hint)


def _block(network: "BayesianNetwork", name: str, inexact: list[str]) -> Iterator[str]:
    try:
        table = network.conditional(name)
    except TooLarge:
        message = f"BIF holds only full tables, and that of '{name}' is too large"
        raise InputError(message, hint="keep the model in Python or in O3PRM") from None
    *parents, _ = table.variables
    yield f"probability ( {name}{' | ' if parents else ''}{', '.join(parents)} ) {{"
    rows = table.numerators.reshape(-1, len(network.states[name])).tolist()
    for given, weights in zip(product(*(table.states[p] for p in parents)), rows, strict=True):
        numbers, exact = _decimals(weights, name)
        inexact += [] if exact else [name]
        yield f"  {'(' + ', '.join(given) + ')' if parents else 'table'} {', '.join(numbers)};"
    yield "}"


def _decimals(weights: list[int], name: str) -> tuple[list[str], bool]:
    """Decimals in exactly these proportions, and whether they sum to exactly 1."""
    common = gcd(*weights)
    total = sum(weights) // common
    places = total.bit_length()
    if not (exact := 10**places % total == 0):
        places = len(digits(total * _CLOSE))
    unit = 10**places // total
    scaled = [digits(weight // common * unit).zfill(places + 1) for weight in weights]
    numbers = [f"{text[:-places]}.{text[-places:].rstrip('0') or 0}" for text in scaled]
    if max(map(len, numbers)) > MAX_DECIMALS:
        raise InputError(f"BIF cannot hold '{name}', whose numbers have over {MAX_DECIMALS} digits")
    return numbers, exact
