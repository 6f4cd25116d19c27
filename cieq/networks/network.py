"""What Bayesian and Markov networks share: queries, plans and independences."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property

from cieq.errors import InputError
from cieq.kernel.statements import Dag, Graph, Independence, Statement, Variables
from cieq.networks import independence, structure
from cieq.networks.elimination import Plan
from cieq.networks.errors import ImpossibleEvidence, TooLarge
from cieq.networks.factor import (
    Array,
    Factor,
    listing,
    merge_states,
    require_small,
    require_variables,
    state_index,
)
from cieq.networks.inference import Engine
from cieq.networks.ordering import greedy_order, min_weighted_fill
from cieq.networks.pruning import FactorGraph, Observed
from cieq.networks.trees import JunctionTree

Evidence = Mapping[str, object] | None

MAX_VARIABLES = 1_000_000  # with the auxiliary ones
MAX_PERFECT_MAP = 12  # variables; each one more doubles the statements to try
_ZERO, _ONE = Fraction(0), Fraction(1)


class Network:
    """A distribution as a product of factors.

    `states` has the user's variables. `factors` and `all_states` have auxiliary ones too.
    Unless `structured` is false, equal parts of the network are eliminated once.
    """

    _directed: bool

    def __init__(
        self, factors: Sequence[Factor], visible: Iterable[str], name: str, structured: bool
    ) -> None:
        self.name, self.factors = name, tuple(factors)
        self.all_states = merge_states(factors)
        self.states = {v: self.all_states[v] for v in visible}
        if len(self.all_states) > MAX_VARIABLES:
            raise InputError(f"the network has more than {MAX_VARIABLES:,} variables")
        self._engine = Engine(FactorGraph(self.all_states, factors, self._directed, structured))
        self._symbol = {v: self._engine.graph.symbol[v] for v in self.states}

    def __repr__(self) -> str:
        title = f" {self.name}" if self.name else ""
        return f"<{type(self).__name__}{title}: {listing(self.states)}>"

    @property
    def variables(self) -> tuple[str, ...]:
        return tuple(self.states)

    @property
    def memory_limit(self) -> int:
        """The bytes that a query may take."""
        return self._engine.memory

    @memory_limit.setter
    def memory_limit(self, limit: int) -> None:
        self._engine.memory = limit

    def posterior(self, target: str, given: Evidence = None) -> dict[str, Fraction]:
        """The probability of each state of the target, given the evidence."""
        if not isinstance(target, str):
            raise InputError("posterior takes one name", hint="use marginals or joint_posterior")
        cells = self._joint([target], given)
        return dict(zip(self.states[target], _normalized(cells.tolist()), strict=True))

    def joint_posterior(self, targets: Iterable[str], given: Evidence = None) -> Factor:
        """The probability of each combination of the targets' states, given the evidence."""
        targets = _distinct(targets)
        cells = self._joint(targets, given)
        return Factor.scaled({v: self.states[v] for v in targets}, cells).normalized()

    def marginals(
        self, given: Evidence = None, *, targets: Iterable[str] | None = None
    ) -> dict[str, dict[str, Fraction]]:
        """The posterior of each variable, or of each target."""
        names = self.states if targets is None else _distinct(targets)
        symbols, observed = self._symbols(names), self._observed(given)
        try:
            found = self._engine.marginals(
                "".join([v for v in symbols if v not in observed]), observed
            )
        except ImpossibleEvidence:
            raise self._impossible(given) from None
        result = {}
        # Reducing long fractions is slow, and even comparing them takes time.
        known: dict[int | tuple[int, ...], list[Fraction]] = {}
        for name, v in zip(names, symbols, strict=True):
            states = self.states[name]
            if v in observed:
                shares = [_ONE if at == observed[v] else _ZERO for at in range(len(states))]
            elif not (shares := known.get(id(found[v]), [])):
                weights = tuple(found[v].tolist())
                shares = known.get(weights) or known.setdefault(weights, _normalized(weights))
                known[id(found[v])] = shares
            result[name] = dict(zip(states, shares, strict=True))
        return result

    def probability(self, evidence: Evidence) -> Fraction:
        """The probability that the variables are in these states. It may be 0."""
        return self._engine.weight(self._observed(evidence)) / self._total

    def plan(
        self, targets: Iterable[str], given: Evidence = None, order: Iterable[str] = ()
    ) -> Plan:
        """The steps of variable elimination for the targets' joint posterior.

        It begins with the variables in `order`, and leaves out the factors that just sum to 1.
        """
        targets = _distinct(targets)
        relevant = self._engine.graph.relevant([*self._symbols(targets), *self._observed(given)])
        factors = [self.factors[at] for at in relevant]
        evidence = {v: str(state) for v, state in (given or {}).items()}
        scopes = [[v for v in factor.states if v not in evidence] for factor in factors]
        return Plan.of(targets, evidence, factors, self._order(scopes, order, targets))

    def junction_tree(self, order: Iterable[str] = ()) -> JunctionTree:
        """The tree of an elimination that begins with the variables in `order`."""
        scopes = [factor.variables for factor in self.factors]
        return JunctionTree(self.factors, self._order(scopes, order))

    @cached_property
    def vocabulary(self) -> Variables:
        """The translation between names and the sets of `graph`."""
        return Variables(self.states)

    @cached_property
    def graph(self) -> Dag | Graph:
        """The network's graph, as a premise of the kernel."""
        raise NotImplementedError

    def independent(self, statement: Independence) -> bool:
        """The oracle of this distribution, for `cieq.networks.structure`."""
        return independence.holds(self, statement)

    def holds(self, statement: str) -> bool:
        """Whether a statement, such as "A _||_ B | C", is true of the actual numbers."""
        return independence.holds(self, self._parse(statement))

    def separated(self, statement: str) -> bool:
        """Whether the graph alone guarantees an independence."""
        return independence.separated(self.graph, self._parse(statement))

    def is_imap(self, graph: str | None = None) -> bool:
        """Whether every separation holds, in this graph or in one like "dag { A -> B }"."""
        return structure.is_imap(self._parse_graph(graph), self.independent)

    def is_perfect_map(self, graph: str | None = None) -> bool:
        """Whether the graph's separations are exactly the independences of its variables."""
        parsed = self._parse_graph(graph)
        if parsed.scope.bit_count() > MAX_PERFECT_MAP:
            message = f"a perfect map is decided on at most {MAX_PERFECT_MAP} variables"
            raise InputError(message, hint="give a graph on some of them, or use is_imap")
        return structure.is_perfect_map(parsed, self.independent)

    def minimal_imap(self, order: Iterable[str]) -> dict[str, tuple[str, ...]]:
        """The parents in an I-map that follows the order, and from which no arc can be removed."""
        order = _distinct(order)
        require_variables(order, self.states)
        index, names = self.vocabulary.index, self.vocabulary.names
        dag = structure.minimal_imap([index[v] for v in order], self.independent)
        return {v: tuple(names(dag.parents[index[v]])) for v in order}

    def _parse(self, text: str) -> Statement:
        from cieq.language import parse_statement

        return parse_statement(text, self.vocabulary)

    def _parse_graph(self, text: str | None) -> Dag | Graph:
        graph = self.graph if text is None else self._parse(text)
        if not isinstance(graph, Dag | Graph):
            hint = "write it like dag { A -> B } or graph { A -- B }"
            raise InputError("this is not a graph", hint=hint)
        return graph

    @cached_property
    def _total(self) -> Fraction:
        total = self._engine.weight({})
        if not total:
            hint = "every combination of states is 0 in some factor"
            raise InputError("the factors define no distribution", hint=hint)
        return total

    def _symbols(self, names: Iterable[str]) -> str:
        try:
            return "".join([self._symbol[v] for v in names])
        except KeyError:
            require_variables(names, self.states)
            raise

    def _observed(self, given: Evidence) -> Observed:
        if given is None:
            return {}
        if not isinstance(given, (dict, Mapping)):  # the first is quicker to check
            raise InputError(
                "the evidence must be a mapping", hint='write it like {"Alarm": "yes"}'
            )
        observed = {}
        for v, state in given.items():
            observed[self._symbol[v]] = state_index(v, state, self.states)
        return observed

    def _joint(self, targets: Sequence[str], given: Evidence) -> Array:
        symbols = self._symbols(targets)
        if len(symbols) > 1:
            require_small(self.states[v] for v in targets)
        try:
            return self._engine.joint(symbols, self._observed(given))
        except ImpossibleEvidence:
            raise self._impossible(given) from None

    def _impossible(self, given: Evidence) -> ImpossibleEvidence:
        """The error, which names a part of the evidence that is impossible by itself."""
        culprits = dict(given or {})
        with suppress(TooLarge):
            self.probability(None)  # raises if the factors are to blame
            for v in list(culprits)[:20]:
                rest = {u: state for u, state in culprits.items() if u != v}
                if not self.probability(rest):
                    culprits = rest
        claims = listing((f"{v} = {state}" for v, state in culprits.items()), 20)
        hint = "change or drop " + ("one of these" if len(culprits) > 1 else "it")
        return ImpossibleEvidence(f"the evidence is impossible: P({claims}) = 0", None, hint)

    def _order(
        self, scopes: Sequence[Sequence[str]], first: Iterable[str], keep: Sequence[str] = ()
    ) -> list[str]:
        first = _distinct(first)
        require_variables(first, self.all_states)
        sizes = {v: len(states) for v, states in self.all_states.items()}
        return list(greedy_order(scopes, sizes, min_weighted_fill, keep, first))


def _distinct(names: Iterable[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(dict.fromkeys(names))


def _normalized(weights: Sequence[int]) -> list[Fraction]:
    total = sum(weights)
    return [Fraction(weight, total) for weight in weights]
