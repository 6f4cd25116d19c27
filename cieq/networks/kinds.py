"""Bayesian and Markov networks, and the way from each to the other."""

import os
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Generic, NamedTuple, TypeVar

from cieq.errors import InputError, Place
from cieq.files import PathLike, write
from cieq.kernel.statements import Dag, Graph
from cieq.networks import structure
from cieq.networks.elimination import Plan
from cieq.networks.factor import Factor, merge_states, multiply, require_small, require_variables
from cieq.networks.network import Network
from cieq.networks.nodes import Node, conditional_tables
from cieq.networks.ordering import adjacency

N = TypeVar("N", bound=Network)


class Conversion(NamedTuple, Generic[N]):
    """A network with the same distribution.

    `lost` has, for each edge that its graph gains, an independence that only the old graph shows.
    """

    network: N
    lost: list[str]


class BayesianNetwork(Network):
    """Nodes, each with its probabilities given its parents.

    A row that sums to 1 within 1/1000, or with `normalize` any row, is divided by its sum.
    `tables` has the factor of every node, auxiliary ones too, with the node on its last axis.
    """

    _directed = True

    def __init__(
        self,
        nodes: Iterable[Node],
        *,
        name: str = "",
        normalize: bool = False,
        structured: bool = True,
    ) -> None:
        nodes = list(nodes)
        factors = conditional_tables(nodes, normalize)
        super().__init__(factors, [n.name for n in nodes if not n.hidden], name, structured)
        self.tables = {factor.variables[-1]: factor for factor in factors}

    @cached_property
    def parents(self) -> dict[str, tuple[str, ...]]:
        """The user's arcs, which pass through auxiliary nodes."""
        parents = {}
        served: dict[str, str] = {}
        for v in self.states:
            parents[v], hidden = self._family(v)
            for u in hidden:
                table = self.tables[u]
                if served.setdefault(u, v) != v and table.denominator != 1:
                    message = f"the hidden node '{u}' is a common cause of '{served[u]}' and '{v}'"
                    raise InputError(message, hint="make it visible, or the graph would mislead")
        return parents

    @cached_property
    def graph(self) -> Dag:
        return Dag(_masks(self, self.parents))

    def conditional(self, name: str) -> Factor:
        """A node's full table given its parents, with any local structure multiplied out."""
        require_variables([name], self.states)
        parents, hidden = self._family(name)
        if not hidden:
            return self.tables[name]
        factors, family = [self.tables[v] for v in (name, *hidden)], (*parents, name)
        require_small(self.states[v] for v in family)
        order = self._order([factor.variables for factor in factors], (), family)
        return Plan.of(family, {}, factors, order).tables()[-1]

    def moral_graph(self) -> dict[str, tuple[str, ...]]:
        """Each node's parents, children, and its children's other parents."""
        names, moral = self.vocabulary.names, structure.moral_graph(self.graph).neighbours
        return {v: tuple(names(moral[at])) for at, v in enumerate(self.states)}

    def to_markov(self) -> "Conversion[MarkovNetwork]":
        markov = MarkovNetwork(self.factors, name=self.name, variables=self.states)
        return Conversion(markov, _lost(self, markov.neighbours))

    def save(self, path: PathLike) -> None:
        """Write a BIF or XMLBIF file, by its suffix. It is gzipped if its name ends in .gz."""
        import gzip

        from cieq.networks.formats.writers import WRITERS

        name = os.fspath(path).lower()
        writer = WRITERS.get(os.path.splitext(name.removesuffix(".gz"))[1])
        if not writer:
            message, hint = "networks are saved as BIF or XMLBIF", "end it in .bif or .bifxml"
            raise InputError(message, Place(os.fspath(path)), hint)
        data = writer(self).encode()
        write(path, gzip.compress(data, mtime=0) if name.endswith(".gz") else data)

    def _family(self, name: str) -> tuple[tuple[str, ...], list[str]]:
        """A node's visible parents, and the auxiliary nodes on the way to them."""
        found: dict[str, None] = {}
        stack = list(self.tables[name].variables[-2::-1])
        while stack:
            if (v := stack.pop()) not in found:
                found[v] = None
                if v not in self.states:
                    stack += self.tables[v].variables[-2::-1]
        return tuple(v for v in found if v in self.states), [
            v for v in found if v not in self.states
        ]


class MarkovNetwork(Network):
    """The product of factors, divided by its sum. Queries see only `variables`, if given."""

    _directed = False

    def __init__(
        self,
        factors: Iterable[Factor],
        *,
        name: str = "",
        variables: Iterable[str] | None = None,
        structured: bool = True,
    ) -> None:
        factors = list(factors)
        if not all(isinstance(factor, Factor) for factor in factors):
            raise InputError("a Markov network is made of Factor objects")
        states = merge_states(factors)
        visible = list(states if variables is None else variables)
        require_variables(visible, states)
        super().__init__(factors, visible, name, structured)

    @property
    def partition_function(self) -> Fraction:
        return self._total

    @cached_property
    def neighbours(self) -> dict[str, tuple[str, ...]]:
        """The variables that share a factor with each, or are joined to it by hidden ones."""
        near = adjacency(factor.variables for factor in self.factors)
        for v in self.all_states.keys() - self.states:
            for u in (clique := near.pop(v) - {v}):
                near[u] = (near[u] | clique) - {v}
        position = self.vocabulary.index.__getitem__
        return {v: tuple(sorted(near[v] - {v}, key=position)) for v in self.states}

    @cached_property
    def graph(self) -> Graph:
        return Graph(_masks(self, self.neighbours))

    def to_bayesian(self, order: Sequence[str] = ()) -> Conversion[BayesianNetwork]:
        """Triangulate, and read the conditionals off an elimination. `order` has parents first."""
        self.probability(None)  # raises unless there is a distribution
        hidden = [v for v in self.all_states if v not in self.states]
        plan = self.plan((), order=[*hidden, *reversed(order)])
        tables, nodes = plan.tables(), {}
        for inputs, v, parents in plan.steps:
            if v is not None and v in self.states:
                bucket = multiply(tables[at] for at in inputs).marginal(*parents, v)
                weights = bucket.numerators.reshape(-1, len(self.states[v])).tolist()
                rows = [row if any(row) else [1] * len(row) for row in weights]  # 0: any row does
                table = [[Fraction(weight, sum(row)) for weight in row] for row in rows]
                nodes[v] = Node(v, self.states[v], parents, table)
        bayesian = BayesianNetwork([nodes[v] for v in self.states], name=self.name)
        return Conversion(bayesian, _lost(self, bayesian.parents))


def _masks(network: Network, adjacent: Mapping[str, Sequence[str]]) -> dict[int, int]:
    vocabulary = network.vocabulary
    return {vocabulary.index[v]: vocabulary.mask(near) for v, near in adjacent.items()}


def _lost(old: Network, adjacent: Mapping[str, Sequence[str]]) -> list[str]:
    from cieq.language import source

    lost = structure.lost_independences(old.graph, Graph(_masks(old, adjacent)))
    return [source(statement, old.vocabulary) for statement in lost]
