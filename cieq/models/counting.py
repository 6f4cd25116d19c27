"""Groundings counted by joins of true links. No cross product is ever built."""

from collections.abc import Iterable, Sequence
from math import prod

from cieq.models.schema import Schema
from cieq.models.terms import Condition, Term, inclusion_exclusion, populations
from cieq.sql.algebra import Integers, Weighted, eliminate, listed


def size(schema: Schema, terms: Iterable[Term]) -> int:
    """The number of groundings of the terms' variables."""
    return prod(schema.entities[entity].size for entity in populations(terms).values())


def count(schema: Schema, conditions: Sequence[Condition], terms: Sequence[Term]) -> int:
    """In how many groundings of the terms' variables all the conditions hold."""
    conditions = list(dict.fromkeys(conditions))
    absent = [c for c in conditions if c.term.functor.link and c.admits(0)]
    total = 0
    for sign, stored in inclusion_exclusion([c for c in conditions if c not in absent], absent):
        found = 1
        if stored:
            with schema.database.scratch():
                [(found,)] = schema.database.rows(joined(schema, stored))
        free = size(schema, terms) // size(schema, (c.term for c in stored))
        total += sign * int(found or 0) * free
    return total


def joined(schema: Schema, conditions: Sequence[Condition], by: Sequence[Term] = ()) -> str:
    """A query for the states of the terms `by`, and the count w of each combination.

    It sees only the groundings in which every link of the conditions and the terms is true.
    """
    terms = list(dict.fromkeys([*by, *(c.term for c in conditions)]))
    column = {variable: f"x{k}" for k, variable in enumerate(populations(terms))}
    tables = []
    for k, term in enumerate(terms):
        first = {column[v]: f"e{term.variables.index(v)}" for v in term.variables}
        tests = [f"e{at} = {first[column[v]]}" for at, v in enumerate(term.variables)]
        tests += [f"v {'=' if c.equal else '<>'} {c.state}" for c in conditions if c.term == term]
        outputs = first | ({f"s{k}": "v"} if k < len(by) else {})
        query = (
            f"(SELECT {listed((f'{old} AS {new}' for new, old in outputs.items()), '1 AS w')} "
            f"FROM {schema.tables[term.functor]} WHERE {' AND '.join(tests)})"
        )
        tables.append(Weighted(query, tuple(outputs)))
    integers = Integers(schema.database, size(schema, terms))
    return eliminate(schema.database, tables, [f"s{k}" for k in range(len(by))], integers)
