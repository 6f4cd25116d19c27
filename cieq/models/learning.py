"""Learn-and-join (Schulte): a network for each entity table, then for each chain of links.

A chain decides only the arcs that no shorter one could, and keeps all that those decided.
Floats guide the search for arcs. The tables are exact.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import combinations, permutations
from math import inf, log2, prod
from typing import Any

import numpy as np

from cieq.errors import InputError
from cieq.models.contingency import Array, Chain, Contingency, chains, shape
from cieq.models.counting import size
from cieq.models.first_order import FirstOrderNetwork
from cieq.models.frequencies import Source, open_schema

TOLERANCE = 0.001
CHAIN = 2
MAX_NODES = 200
MAX_STATES = 1000  # of one attribute
MAX_CELLS = 20_000  # of one node's table
MAX_LINKS = 3  # in one node's table; each doubles the counting
_NOISE = 1e-13  # entropies that differ by less may differ by rounding alone

Parents = dict[int, frozenset[int]]  # nodes are their positions in `Contingency.link`


def learn(schema: Source, *, tolerance: float = TOLERANCE, chain: int = CHAIN) -> FirstOrderNetwork:
    """A network over a schema's terms, whose tables are their exact conditional frequencies.

    An arc must pay for its parameters: under BIC, or with `tolerance` bits per entity or link for
    each, whichever asks less. `chain` is the largest number of links that are searched together.
    """
    if not tolerance > 0 or chain < 0:
        raise InputError("the tolerance must be above 0, and the chain's length 0 or more")
    data = Contingency(open_schema(schema))
    _require_learnable(data)
    search, terms = _Search(data, tolerance), list(data.link)
    search.learn_and_join(chain)
    variables = {}
    for node, term in enumerate(terms):
        # The term's own link comes first, so that an unseen row still agrees with it.
        above = (terms[parent] for parent in sorted(search.parents[node]))
        parents = sorted(above, key=lambda parent: parent != data.link[term])
        counts = data.counts([*parents, term])
        variables[str(term)] = {
            "states": term.functor.states,
            "parents": list(map(str, parents)),
            "table": _table([parent.functor.states for parent in parents], counts),
        }
    symmetric = (t.functor.name for t in terms if t.functor.link in data.schema.symmetric)
    return FirstOrderNetwork(
        {
            "variables": variables,
            "populations": data.schema.signature.variables,
            "symmetric": list(symmetric),
        }
    )


def _require_learnable(data: Contingency) -> None:
    if not 0 < len(data.link) <= MAX_NODES:
        message = f"a network is learned over 1 to {MAX_NODES} terms, not {len(data.link)}"
        raise InputError(message, hint="list the columns that matter as the schema's attributes")
    for term in data.link:
        if (states := len(term.functor.states)) > MAX_STATES:
            message = f"{term} has {states:,} values, and a learned node at most {MAX_STATES:,}"
            raise InputError(message, hint="give it bins in the schema, or leave it out")


def _table(parents: Sequence[Sequence[str]], counts: Array) -> Any:
    """Conditional frequencies. A context that never occurs takes the row of a wider one."""
    totals = counts.reshape(-1, counts.shape[-1]).sum(axis=0).tolist()
    total = sum(totals)
    row = [Fraction(count, total) for count in totals]
    if not parents:
        return row
    parts = zip(parents[0], counts, strict=True)
    return {state: _table(parents[1:], part) if part.any() else row for state, part in parts}


def _entropy(counts: Array) -> float:
    shares = (counts[counts > 0] / counts.sum()).astype(float)
    return -float(shares @ np.log2(shares))


class _Search:
    def __init__(self, data: Contingency, tolerance: float) -> None:
        self.data, self.tolerance, self.terms = data, tolerance, list(data.link)
        self.index = {term: node for node, term in enumerate(self.terms)}
        self.link = [self.index[link] if link else None for link in data.link.values()]
        self.widths = shape(self.terms)
        # A link's attribute is n/a exactly when the link is false, so that arc is always there.
        self.parents: Parents = {
            node: frozenset([] if link is None else [link]) - {node}
            for node, link in enumerate(self.link)
        }
        self.decided = {frozenset([a, b]) for a, above in self.parents.items() for b in above}
        self.entropy = cache(self._joint_entropy)

    def learn_and_join(self, longest: int) -> None:
        schema = self.data.schema
        ranges = schema.signature.variables
        for name, entity in schema.entities.items():
            first, *others = map(self._nodes, chains((), (v for v in ranges if ranges[v] == name)))
            self._climb(first, entity.size, entity.size)
            for nodes in others:  # the same table gives the same network
                twin = dict(zip(first, nodes, strict=True))
                self.parents |= {twin[v]: frozenset(twin[u] for u in self.parents[v]) for v in twin}
                self.decided.update(map(frozenset, combinations(nodes, 2)))
        for length in range(1, min(longest, len(schema.links)) + 1):
            for links in combinations(schema.links, length):
                chain, *apart = chains(links)
                if not apart:
                    self._climb(self._nodes(chain), size(schema, links), self.data.size(chain))

    def _nodes(self, chain: Chain) -> list[int]:
        return [self.index[term] for term in self.data.nodes(chain)]

    def _joint_entropy(self, nodes: frozenset[int]) -> float:
        return _entropy(self.data.counts([self.terms[v] for v in sorted(nodes)])) if nodes else 0

    def _climb(self, nodes: list[int], groundings: int, rows: int) -> None:
        """Make the best change to the undecided arcs, until none is better.

        `rows` counts the groundings with every link true, which are few and tell the most.
        """
        bits = min(self.tolerance * max(rows, 1), log2(groundings + 1) / 2)
        price = max(bits / groundings, _NOISE)
        free = [(a, b) for a, b in permutations(nodes, 2) if frozenset([a, b]) not in self.decided]
        self.decided.update(map(frozenset, free))

        @cache
        def cost(node: int, parents: frozenset[int]) -> float:
            family, width = parents | {node}, self.widths[node]
            contexts = prod(self.widths[parent] for parent in parents)
            if (
                contexts * width > MAX_CELLS
                or len({self.link[v] for v in family} - {None}) > MAX_LINKS
            ):
                return inf
            return (self.entropy(family) - self.entropy(parents)) / price + contexts * (width - 1)

        def gain(move: Parents) -> float:
            # Rounding keeps the order of equal moves the same on every machine.
            return round(sum(cost(v, self.parents[v]) - cost(v, new) for v, new in move.items()), 3)

        while True:
            ranked = sorted((m for m in self._moves(free) if gain(m) > 0), key=gain, reverse=True)
            if not (best := next(filter(self._acyclic, ranked), None)):
                return
            self.parents |= best

    def _moves(self, free: list[tuple[int, int]]) -> Iterator[Parents]:
        parents, link = self.parents, self.link
        open_to: dict[int, list[int]] = {}
        for a, b in free:
            if a in parents[b]:
                yield {b: parents[b] - {a}}
                yield {b: parents[b] - {a}, a: parents[a] | {b}}
            elif b not in parents[a]:
                yield {b: parents[b] | {a}}
                open_to.setdefault(b, []).append(a)
        # Attributes of two entities are independent until a link joins them, so one arc by itself
        # may show nothing.
        for child, candidates in open_to.items():
            for a, b in combinations(candidates, 2):
                ends = {self.terms[v].variables for v in (child, a, b) if link[v] is None}
                if len(ends) == 2 and sum(link[v] is not None for v in (child, a, b)) == 1:
                    yield {child: parents[child] | {a, b}}

    def _acyclic(self, move: Parents) -> bool:
        parents = self.parents | move
        for start in move:
            seen, pending = set[int](), list(parents[start])
            while pending:
                if (node := pending.pop()) == start:
                    return False
                if node not in seen:
                    seen.add(node)
                    pending += parents[node]
        return True
