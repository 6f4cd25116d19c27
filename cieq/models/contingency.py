"""Count tables of a few terms at a time, false links included."""

from collections.abc import Iterable, Sequence
from functools import cache
from math import prod
from typing import Any, NamedTuple

import numpy as np

from cieq.models.counting import count, joined, size
from cieq.models.schema import Schema
from cieq.models.terms import Condition, Term, populations, subsets

Array = np.ndarray[Any, Any]

_KEPT_ROWS = 2_000_000  # a longer count table stays in SQL, which is asked for each margin


class Chain(NamedTuple):
    """Links that hang together by their variables, or one variable alone."""

    variables: frozenset[str]
    links: frozenset[Term]


def chains(links: Iterable[Term], variables: Iterable[str] = ()) -> list[Chain]:
    found = [Chain(frozenset([variable]), frozenset()) for variable in variables]
    for link in links:
        met = [chain for chain in found if not chain.variables.isdisjoint(link.variables)]
        found = [chain for chain in found if chain not in met]
        variables = frozenset(link.variables).union(*(chain.variables for chain in met))
        found.append(Chain(variables, frozenset([link]).union(*(chain.links for chain in met))))
    return found


def shape(terms: Iterable[Term]) -> list[int]:
    return [len(term.functor.states) for term in terms]


class Contingency:
    """`link` has every node of a schema's network, with its link, or None on an entity."""

    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        functors = schema.signature.functors
        self.link: dict[Term, Term | None] = {
            Term(functor, link.variables): link
            for link in schema.links
            for functor in functors
            if functor.link == link.functor.name
        }
        for variable, entity in schema.signature.variables.items():
            own = (f for f in functors if f.entities == (entity,) and not f.link)
            self.link |= dict.fromkeys(Term(functor, (variable,)) for functor in own)
        self._whole, self._margin = cache(self._whole_table), cache(self._true_counts)

    def nodes(self, chain: Chain, among: Iterable[Term] | None = None) -> tuple[Term, ...]:
        return tuple(
            term
            for term in (self.link if among is None else among)
            if self.link[term] in chain.links
            or (not self.link[term] and term.variables[0] in chain.variables)
        )

    def counts(self, terms: Sequence[Term]) -> Array:
        """How many groundings of the terms' variables have each combination of their states."""
        links = list(dict.fromkeys(link for term in terms if (link := self.link[term])))
        kind = object if size(self.schema, terms) >> 62 else np.int64
        table = np.zeros(shape(terms), kind)

        def false(absent: Sequence[Term]) -> tuple[slice, ...]:
            return tuple(slice(1 if self.link[term] in absent else None) for term in terms)

        # At first, state 0 counts the groundings in which its link is unspecified.
        for true in subsets(links):
            part = np.ones([1] * len(terms), kind)
            for chain in chains(true, populations(terms)):
                own = self.nodes(chain, terms)
                lengths = [len(t.functor.states) if t in own else 1 for t in terms]
                if own:
                    part = part * self._margin(chain, own).astype(kind).reshape(lengths)
                else:
                    part = part * self.size(chain)
            table[false([link for link in links if link not in true])] += part
        for link in links:
            axes = tuple(at for at, term in enumerate(terms) if self.link[term] == link)
            absent = table[false([link])]
            absent -= table.sum(axis=axes, keepdims=True) - absent
        return table

    def size(self, chain: Chain) -> int:
        """The groundings in which all its links are true."""
        if chain.links:
            return count(self.schema, _true(chain), list(chain.links))
        (variable,) = chain.variables
        return self.schema.entities[self.schema.signature.variables[variable]].size

    def _true_counts(self, chain: Chain, terms: tuple[Term, ...]) -> Array:
        states, weights = self._whole(chain) or self._grouped(chain, terms)
        cells = np.zeros(prod(shape(terms)), weights.dtype)
        at = np.zeros(len(weights), np.intp)
        for term in terms:
            at *= len(term.functor.states)
            at += states[term]
        np.add.at(cells, at, weights)
        return cells

    def _whole_table(self, chain: Chain) -> tuple[dict[Term, Array], Array] | None:
        terms = self.nodes(chain)
        if chain.links and min(prod(shape(terms)), self.size(chain)) > _KEPT_ROWS:
            return None
        return self._grouped(chain, terms)

    def _grouped(self, chain: Chain, terms: Sequence[Term]) -> tuple[dict[Term, Array], Array]:
        """The combinations of states that occur when the chain's links are true, and how often."""
        database, long = self.schema.database, size(self.schema, [*chain.links, *terms]) >> 62
        with database.scratch():
            query = joined(self.schema, _true(chain), terms)
            kind = "TEXT" if long else "BIGINT"  # numpy would get any longer integer as a float
            name = database.let(f"SELECT * REPLACE (CAST(w AS {kind}) AS w) FROM ({query})")
            *states, weights = database.connection.table(name).fetchnumpy().values()
        exact = np.array([int(w) for w in weights], object) if long else np.asarray(weights)
        return dict(zip(terms, map(np.asarray, states), strict=True)), exact


def _true(chain: Chain) -> list[Condition]:
    return [Condition(link, 1) for link in sorted(chain.links)]
