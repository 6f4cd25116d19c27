"""Writes the BIF and XMLBIF that cieq, pgmpy and pyAgrum all read."""

import re
import warnings
from collections.abc import Iterable, Iterator
from html import escape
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
    hint = "save it as .bifxml, which holds any name, or use ASCII letters, digits and _"
    title = network.name if _WORD.fullmatch(network.name) else "unknown"
    if re.search(rf"\.|{_KEYWORDS}", title):
        title = "unknown"
    lines = [f"network {title} {{", "}"]
    for name, states in network.states.items():
        if not _WORD.fullmatch(name) or _MISREAD.search(name):
            raise InputError(f"BIF cannot hold the name '{name}' for other programs", hint=hint)
        if len(states) < 2:
            raise InputError(f"BIF cannot hold '{name}', which has one state", hint="leave it out")
        for state in states:
            if not (_WORD.fullmatch(state) or _WHOLE.fullmatch(state)):
                message = f"BIF cannot hold the state '{state}' of '{name}' for other programs"
                raise InputError(message, hint=hint)
        declaration = f"  type discrete [ {len(states)} ] {{ {', '.join(states)} }};"
        lines += [f"variable {name} {{", declaration, "}"]
    for name, parents, rows in _tables(network, "BIF"):
        lines.append(f"probability ( {name}{' | ' if parents else ''}{', '.join(parents)} ) {{")
        for given, row in zip(product(*(network.states[p] for p in parents)), rows, strict=True):
            lines.append(
                f"  {'(' + ', '.join(given) + ')' if parents else 'table'} {', '.join(row)};"
            )
        lines.append("}")
    return "\n".join(lines) + "\n"


def xmlbif_text(network: "BayesianNetwork") -> str:
    def elements(tag: str, texts: Iterable[str]) -> Iterator[str]:
        for text in texts:
            if not (text.isprintable() and text and text == " ".join(text.split())):
                hint = "use printable characters, with single spaces between words"
                raise InputError(f"XMLBIF cannot hold the name {text!r}", hint=hint)
            yield f"  <{tag}>{escape(text, quote=False)}</{tag}>"

    lines = ['<?xml version="1.0" encoding="UTF-8"?>', '<BIF VERSION="0.3">', "<NETWORK>"]
    lines += elements("NAME", [" ".join(network.name.split()) or "unknown"])
    for name, states in network.states.items():
        lines += ['<VARIABLE TYPE="nature">', *elements("NAME", [name])]
        lines += [*elements("OUTCOME", states), "</VARIABLE>"]
    for name, parents, rows in _tables(network, "XMLBIF"):
        lines += ["<DEFINITION>", *elements("FOR", [name]), *elements("GIVEN", parents)]
        lines += [f"  <TABLE>{' '.join(map(' '.join, rows))}</TABLE>", "</DEFINITION>"]
    return "\n".join([*lines, "</NETWORK>", "</BIF>", ""])


WRITERS = {".bif": bif_text, ".bifxml": xmlbif_text, ".xmlbif": xmlbif_text, ".xml": xmlbif_text}


def _tables(
    network: "BayesianNetwork", form: str
) -> Iterator[tuple[str, tuple[str, ...], list[list[str]]]]:
    """Each node with its parents and its rows of decimals."""
    inexact = []
    for name, states in network.states.items():
        try:
            table = network.conditional(name)
        except TooLarge:
            message = f"{form} holds only full tables, and that of '{name}' is too large"
            raise InputError(message, hint="keep the model in Python or in O3PRM") from None
        rows = [_decimals(row) for row in table.numerators.reshape(-1, len(states)).tolist()]
        if any(len(number) > MAX_DECIMALS for numbers, _ in rows for number in numbers):
            message = f"{form} cannot hold '{name}', whose numbers have over {MAX_DECIMALS} digits"
            raise InputError(message)
        inexact += [name for _, exact in rows if not exact]
        yield name, table.variables[:-1], [numbers for numbers, _ in rows]
    if inexact:
        count = "1 row, in" if len(inexact) == 1 else f"{len(inexact)} rows, the first in"
        message = (
            f"{form} holds no fractions, so decimals in the same proportions stand for "
            f"{count} '{inexact[0]}'; cieq reads them back exactly"
        )
        warnings.warn(message, Notice, stacklevel=4)


def _decimals(weights: list[int]) -> tuple[list[str], bool]:
    """Decimals in exactly these proportions, and whether they sum to exactly 1."""
    common = gcd(*weights)
    total = sum(weights) // common
    places = total.bit_length()
    if not (exact := 10**places % total == 0):
        places = len(digits(total * _CLOSE))
    unit = 10**places // total
    scaled = [digits(weight // common * unit).zfill(places + 1) for weight in weights]
    return [f"{text[:-places]}.{text[-places:].rstrip('0') or 0}" for text in scaled], exact
