"""A network's junction tree as plain data, to show and to teach with."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from cieq.networks.factor import Factor, multiply
from cieq.networks.junction import Clique, clique_tree, collect, distribute
from cieq.networks.ordering import adjacency


class Edge(NamedTuple):
    """Two cliques, by their positions, and the variables that they share."""

    child: int
    parent: int
    separator: tuple[str, ...]


class Message(NamedTuple):
    sender: int
    receiver: int
    table: Factor


class JunctionTree:
    """The maximal cliques of the moral graph, as an elimination order triangulates it.

    `cliques` lists their variables, each before its parent. `assigned` lists each one's positions
    in `factors`, and `fill_ins` the edges that the triangulation adds.
    """

    def __init__(self, factors: Sequence[Factor], order: Sequence[str]) -> None:
        self.factors, self.order = tuple(factors), tuple(order)
        scopes = [factor.variables for factor in factors]
        sizes = {v: len(states) for factor in factors for v, states in factor.states.items()}
        self._cliques = clique_tree(dict(enumerate(scopes)), order, sizes)
        self._position = {clique: at for at, clique in enumerate(self._cliques)}
        rank = {v: at for at, v in enumerate(sizes)}.__getitem__
        self.cliques = [tuple(sorted(clique.variables, key=rank)) for clique in self._cliques]
        self.assigned = [tuple(sorted(clique.tables)) for clique in self._cliques]
        self.edges = [
            Edge(at, self._position[clique.parent], tuple(sorted(clique.separator, key=rank)))
            for at, clique in enumerate(self._cliques)
            if clique.parent
        ]
        moral = adjacency(scopes)
        pairs = (pair for clique in self.cliques for pair in combinations(clique, 2))
        self.fill_ins = list(dict.fromkeys((a, b) for a, b in pairs if b not in moral[a]))

    def messages(self, given: Mapping[str, object] | None = None) -> list[Message]:
        """Shafer–Shenoy's messages: those towards the root, then those away from it."""
        tables = dict(enumerate(factor.given(given or {}) for factor in self.factors))
        inward: dict[Clique, list[Factor]] = {}
        collect(self._cliques, tables, _project, inward)
        outward = distribute(self._cliques, tables, _project, inward)
        return [Message(c, p, inward[self._cliques[c]][0]) for c, p, _ in self.edges] + [
            Message(p, c, outward[self._cliques[c]][0]) for c, p, _ in reversed(self.edges)
        ]

    def beliefs(self, given: Mapping[str, object] | None = None) -> list[Factor]:
        """For each clique, the weight of its unobserved variables together with the evidence."""
        held = [[self.factors[at].given(given or {}) for at in own] for own in self.assigned]
        for _, receiver, table in self.messages(given):
            held[receiver].append(table)
        return list(map(multiply, held))


def _project(factors: list[Factor], keep: Sequence[str]) -> list[Factor]:
    product = multiply(factors)
    return [product.marginal(*(v for v in keep if v in product.states))]
