"""A query on a network as an SQL script: a table per factor, and a join per elimination."""

import warnings
from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import product
from math import log2
from typing import TYPE_CHECKING

from cieq.errors import InputError, Notice
from cieq.numbers import digits
from cieq.sql.algebra import Weighted, listed, sum_product
from cieq.sql.database import identifier, literal

if TYPE_CHECKING:
    from cieq.networks import Factor, Plan
    from cieq.networks.network import Network

DIALECTS = {"postgresql": ("NUMERIC", 435_000), "duckdb": ("HUGEINT", 126)}  # a type, its bits
_FLOATS = "the exact numbers may overflow DuckDB's integers, so this script uses floats"
_RESERVED = {"w", "numerator", "denominator", "probability", "approximate_probability"}
_SYSTEM = {"tableoid", "xmin", "cmin", "xmax", "cmax", "ctid", "rowid"}


def network_sql(
    network: "Network",
    targets: str | Iterable[str],
    given: Mapping[str, object] | None = None,
    *,
    dialect: str = "postgresql",
) -> str:
    """A script whose last statement lists the targets' joint posterior."""
    from cieq.networks.errors import TooLarge
    from cieq.networks.factor import merge_states

    if dialect not in DIALECTS:
        raise InputError(f"there is no dialect '{dialect}'", hint=f"use {' or '.join(DIALECTS)}")
    plan = network.plan(targets, given)
    if not plan.targets:
        raise InputError("there is no target", hint="name a variable")
    with suppress(TooLarge):  # a server may still manage it
        network.marginals(given, targets=plan.targets[:1])  # refuses impossible evidence
    states = merge_states(plan.factors) | {v: network.states[v] for v in plan.targets}
    kind, room = DIALECTS[dialect]
    exact = _bits(plan, states) <= room
    if not exact:
        kind = "DOUBLE PRECISION"
        if dialect == "postgresql":
            message = "the exact numbers may be longer than PostgreSQL's NUMERIC allows"
            raise InputError(message, hint="use cieq infer, which has no such limit")
        warnings.warn(f"{_FLOATS}; the one for PostgreSQL is exact", Notice, stacklevel=2)

    column = _columns(states)
    create = "CREATE TEMP TABLE" if dialect == "postgresql" else "CREATE OR REPLACE TEMP TABLE"
    names: list[str] = []
    statements: list[str] = []

    def table(comment: str, stem: str, definition: str) -> str:
        names.append(f"cieq_{stem}_{len(names) + 1}")
        statements.append(f"\n-- {comment}\n{create} {names[-1]} {definition};")
        return names[-1]

    def filled(comment: str, own: Mapping[str, tuple[str, ...]], weights: Iterable[str]) -> str:
        definition = listed((f"{column[v]} TEXT" for v in own), f"w {kind}")
        name = table(comment, "factor", f"({definition})")
        cells = zip(product(*own.values()), weights, strict=True)
        rows = ",\n".join(f"  ({listed(map(literal, row), w)})" for row, w in cells)
        statements.append(f"INSERT INTO {name} VALUES\n{rows};")
        return name

    tables = []
    for factor in plan.factors:
        about = f"The factor on {listed(column[v] for v in factor.states) or 'no variable'}"
        about += f", times {digits(factor.denominator)}." if exact else "."
        name = filled(about, factor.states, _weights(factor, exact))
        seen = [v for v in factor.states if v in plan.evidence]
        if tests := [f"{column[v]} = {literal(plan.evidence[v])}" for v in seen]:
            name = f"(SELECT * FROM {name} WHERE {' AND '.join(tests)})"
        tables.append(Weighted(name, tuple(column[v] for v in factor.states if v not in seen)))
    for step in plan.steps[:-1]:
        kept = tuple(column[v] for v in step.variables)
        query = sum_product([tables[k] for k in step.inputs], kept)
        name = table(f"Sum out {column[str(step.eliminated)]}.", "message", f"AS\n{query}")
        tables.append(Weighted(name, kept))
    rest = [tables[k] for k in plan.steps[-1].inputs]
    for v in plan.targets:
        if v in plan.evidence:
            ones = (str(int(state == plan.evidence[v])) for state in states[v])
            name = filled(f"{column[v]} is observed.", {v: states[v]}, ones)
            rest.append(Weighted(name, (column[v],)))
    shown = [column[v] for v in plan.targets]
    result = table("Multiply what is left.", "result", f"AS\n{sum_product(rest, shown)}")

    header = ["-- Variable elimination, written by cieq. The last statement gives the posterior."]
    total = "sum(w) OVER ()"
    if exact:
        header.append("-- Its numerator and denominator are exact, and its probability is rounded.")
        share = f"w / nullif({total}, 0)"
        share = f"round({share}, 12)" if dialect == "postgresql" else share
        numbers = f"w AS numerator, {total} AS denominator,\n  {share} AS probability"
    else:
        header.append(f"-- Not exact: {_FLOATS}.")
        lost = "error('the floats ran out of range; use the script for PostgreSQL')"
        numbers = (
            f"CASE WHEN {total} BETWEEN 1e-280 AND 1e308 THEN w / {total}\n"
            f"  ELSE {lost} END AS approximate_probability"
        )
    if dialect == "postgresql":
        header += [
            "SET client_min_messages = warning;",
            "SET jit = off;",
            f"DROP TABLE IF EXISTS {listed(f'pg_temp.{name}' for name in names)};",
        ]
    answer = f"\nSELECT {listed(shown, numbers)}\nFROM {result}\nORDER BY {listed(shown)};\n"
    return "\n".join([*header, *statements, answer])


def _weights(factor: "Factor", exact: bool) -> list[str]:
    cells = factor.numerators.ravel()
    # In quotes, since DuckDB reads a long bare number as a float.
    texts = (digits(w) if exact else repr(w / factor.denominator) for w in cells)
    return [text if text.isdigit() and len(text) < 19 else f"'{text}'" for text in texts]


def _bits(plan: "Plan", states: Mapping[str, tuple[str, ...]]) -> float:
    """A bound on the length of every number in the script."""
    largest = sum(log2(max(1, *factor.numerators.ravel())) for factor in plan.factors)
    return largest + sum(log2(len(own)) for v, own in states.items() if v not in plan.evidence)


def _columns(variables: Iterable[str]) -> dict[str, str]:
    """A column for each variable: its own name, unless an engine would cut or confuse that."""
    taken, column = _RESERVED | _SYSTEM, dict[str, str]()
    for variable in variables:
        name = variable if variable.isprintable() and 0 < len(variable.encode()) <= 50 else "v"
        stem, k = name, len(column)
        while name.casefold() in taken:
            name, k = f"{stem}_{k}", k + 1
        taken.add(name.casefold())
        column[variable] = identifier(name)
    return column
