"""The grounding table of a small query, which shows what a frequency counts."""

from collections.abc import Sequence
from typing import NamedTuple

from cieq.errors import InputError
from cieq.models.counting import size
from cieq.models.frequencies import Given, Source, open_schema
from cieq.models.terms import Condition, Query, populations
from cieq.sql.algebra import listed

MAX_GROUNDINGS = 1000


class Grounding(NamedTuple):
    keys: tuple[str, ...]  # one for each variable
    states: tuple[str, ...]  # one for each term
    given: bool  # whether the condition holds
    true: bool  # whether the event holds too


class Groundings(NamedTuple):
    query: Query
    variables: list[str]
    rows: list[Grounding]


def groundings(source: Source, query: str, given: Given = None) -> Groundings:
    """One row for each choice of an entity for every variable of the query."""
    schema = open_schema(source)
    asked = schema.signature.parse(query, given)
    terms, entities = asked.terms, populations(asked.terms)
    if (total := size(schema, terms)) > MAX_GROUNDINGS:
        message = f"the table would have {total:,} rows, and at most {MAX_GROUNDINGS:,} are shown"
        raise InputError(message, hint="ask for the frequency alone")
    alias = {variable: f"x{k}" for k, variable in enumerate(entities)}
    keys, draws = [], []
    for variable, name in entities.items():
        entity = schema.entities[name]
        parts = (f"substr({alias[variable]}.k{k}, 2)" for k in range(len(entity.key)))
        keys.append(f"concat_ws(', ', {listed(parts)})")
        draws.append(f"{entity.table} AS {alias[variable]}")
    states = [
        f"coalesce((SELECT v FROM {schema.tables[term.functor]} AS f WHERE "
        + " AND ".join(f"f.e{k} = {alias[v]}.e0" for k, v in enumerate(term.variables))
        + "), 0)"
        for term in terms
    ]

    def hold(conditions: Sequence[Condition], codes: Sequence[int]) -> bool:
        return all(c.admits(codes[terms.index(c.term)]) for c in conditions)

    rows = [
        Grounding(
            tuple(names),
            tuple(term.functor.states[code] for term, code in zip(terms, codes, strict=True)),
            hold(asked.given, codes),
            hold(asked.given + asked.event, codes),
        )
        for names, codes in schema.database.rows(
            f"SELECT [{listed(keys)}], [{listed(states)}] FROM {listed(draws)} ORDER BY 1"
        )
    ]
    return Groundings(asked, list(entities), rows)
