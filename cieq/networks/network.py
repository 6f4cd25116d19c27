"""Bayesian and Markov networks, and their queries."""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cached_property

from cieq.errors import InputError
from cieq.networks.elimination import Plan
from cieq.networks.factor import Factor, merge_states, require_variables, state_index
from cieq.networks.inference import Engine
from cieq.networks.nodes import Node, conditional_tables

Evidence = Mapping[str, object] | None


class ImpossibleEvidence(InputError):
    """The evidence has probability 0."""


class Network:
    """A distribution as a product of factors.

    `states` holds the user's variables. `factors` may also mention auxiliary ones.
    """

    def __init__(self, factors, visible, name, directed) -> None:
        self.name, self.factors = name, tuple(factors)
        self.all_states = merge_states(factors)
        self.states = {v: self.all_states[v] for v in visible}
        self._engine = Engine(self.all_states, factors, directed)

    @property
    def variables(self) -> tuple[str, ...]:
        return tuple(self.states)

    def _query(self, targets, given):
        require_variables(targets, self.states)
        symbol = self._engine.symbol
        indexes = {v: state_index(v, s, self.states) for v, s in (given or {}).items()}
        return "".join(symbol[v] for v in targets), {symbol[v]: i for v, i in indexes.items()}

    def joint_posterior(self, targets: Sequence[str], given: Evidence = None) -> Factor:
        cells, _ = self._engine.joint(*self._query(targets, given))
        if not cells.any():
            raise ImpossibleEvidence("the evidence is impossible")
        return Factor.scaled({v: self.states[v] for v in targets}, cells).normalized()

    def posterior(self, target: str, given: Evidence = None) -> dict[str, Fraction]:
        return {state: p for (state,), p in self.joint_posterior([target], given).items()}

    def marginals(self, given: Evidence = None, *, targets=None):
        return {v: self.posterior(v, given) for v in targets or self.states}

    def probability(self, evidence: Evidence) -> Fraction:
        (a, x), (b, y) = (self._engine.joint(*self._query([], e)) for e in (evidence, None))
        return a.item() * x / (b.item() * y)

    def plan(self, targets: Sequence[str], given: Evidence = None) -> Plan:
        symbols, observed = self._query(targets, given)
        engine = self._engine
        names = dict(zip(engine.symbol.values(), engine.symbol, strict=True))
        factors = [self.factors[at] for at in engine.relevant([*symbols, *observed])]
        order = [names[v] for v in engine.order(symbols, observed)]
        return Plan.of(targets, {v: str(s) for v, s in (given or {}).items()}, factors, order)


class BayesianNetwork(Network):
    """Nodes, each with a table of its probabilities given its parents."""

    def __init__(self, nodes: Iterable[Node], *, name: str = "", normalize: bool = False) -> None:
        nodes = [Node(*node) for node in nodes]
        factors = conditional_tables(nodes, normalize)
        super().__init__(factors, [node.name for node in nodes if not node.hidden], name, True)
        self.tables = {factor.variables[-1]: factor for factor in factors}

    @cached_property
    def parents(self) -> dict[str, tuple[str, ...]]:
        def above(name):
            for p in self.tables[name].variables[:-1]:
                yield from [p] if p in self.states else above(p)

        return {v: tuple(dict.fromkeys(above(v))) for v in self.states}


class MarkovNetwork(Network):
    """The normalised product of factors."""

    def __init__(self, factors: Iterable[Factor], *, name: str = "") -> None:
        factors = list(factors)
        super().__init__(factors, merge_states(factors), name, False)
