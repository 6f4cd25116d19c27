"""Weights, from their text to whole numbers in the same ratios. No cast may round."""

import re
from fractions import Fraction
from math import lcm

from cieq.errors import InputError
from cieq.sql.algebra import Integers, listed
from cieq.sql.database import literal
from cieq.sql.tables import NULL, DataTable, unmarked

MAX_DIGITS = 2000  # of the total weight, over the common denominator
_MANTISSA = "([0-9]+[.]?[0-9]*|[0-9]*[.,][0-9]+)"
_SCALE = "( ?%|([eE][+-]?[0-9]{1,3})?(/0*[1-9][0-9]{0,250})?)"
_WEIGHT = f"^= *([+]?{_MANTISSA}{_SCALE}|-0[.]?0*) *$"
_THOUSANDS = "^= *[+]?0*[1-9][0-9]*,[0-9]{3}([^0-9].*)?$"  # or else a decimal comma


def scaled(table: DataTable, used: list[int], weight: int, drop: bool) -> str:
    """The name of the rows with their count n and total weight w, which may be NULL."""
    database, text = table.database, f"c{weight}"
    counted, columns = table.observations([*used, weight]), [f"c{k}" for k in used]
    present = f"{text} <> {NULL}"
    faults = f"(NOT ({text} ~ '{_WEIGHT}') OR {text} ~ '{_THOUSANDS}')"
    faults += f" AND {present}" if drop else ""
    for (stored,) in database.rows(
        f"SELECT {text} FROM {counted} WHERE {faults} ORDER BY 1 LIMIT 1"
    ):
        value, name = unmarked(stored), table.columns[weight]
        place = table.locate({weight: value})
        if value is None:
            hint = "fill it in, or leave such rows out with --nulls drop"
            raise InputError(f"a row has no weight in '{name}'", place, hint)
        hint = "a weight is 0 or more, and is written like 3, 0.25, 25%, 1e-6 or 1/3"
        if re.fullmatch(_THOUSANDS, stored):
            hint = "its comma could mark thousands or decimals; leave it out, or write a point"
        raise InputError(f"{value[:60]!r} in '{name}' is not a weight", place, hint)

    # A weight is its digits times a unit: 1.25e3/7 is 125 times the unit "2 3 7".
    number = f"replace(lower(translate(substr({text}, 2), ', ', '.')), '%', 'e-2')"
    above = f"split_part({number}, '/', 1)"
    mantissa = f"split_part({above}, 'e', 1)"
    digits = f"'0' || ltrim(replace({mantissa}, '.', ''), '+-0')"
    unit = (
        f"length(split_part({mantissa}, '.', 2)) || ' ' || split_part({above}, 'e', 2) "
        f"|| ' ' || split_part({number}, '/', 2)"
    )
    split = database.let(
        f"SELECT {text}, sum(n) AS copies, {digits} AS digits, "
        f"CASE WHEN {present} THEN {unit} ELSE '' END AS unit FROM {counted} GROUP BY {text}"
    )
    too_long = InputError(
        f"over their common denominator, the weights need more than {MAX_DIGITS} digits",
        table.place,
        "round them, or give them fewer different denominators",
    )
    units, total, denominator = {}, Fraction(0), 1
    for key, rows, length in database.rows(
        f"SELECT unit, sum(copies), max(length(digits)) - 1 FROM {split} "
        "WHERE unit <> '' GROUP BY unit"
    ):
        places, exponent, below = key.split(" ")
        units[key] = Fraction(10) ** (int(exponent or 0) - int(places)) / int(below or 1)
        denominator = lcm(denominator, units[key].denominator)
        total += int(rows) * 10**length * units[key]
        if max(total, 1) * denominator > 10**MAX_DIGITS:
            raise too_long
    integers = Integers(database, int(total * denominator))
    factors = [f"({literal(key)}, '{unit * denominator}')" for key, unit in units.items()]
    factors.append("('', '0')")
    return database.let(
        f"SELECT {listed(columns, 'n')}, "
        f"CASE WHEN unit <> '' THEN {integers.product(['n', 'digits', 'factor'])} END AS w "
        f"FROM {counted} JOIN {split} USING ({text}) "
        f"JOIN (VALUES {listed(factors)}) AS units(unit, factor) USING (unit)"
    )
