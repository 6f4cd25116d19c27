"""A network's factors as a graph, and the part of it that a query needs."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from math import inf, prod

import numpy as np

from cieq.networks.circuit import Circuit, Source, Table
from cieq.networks.errors import ImpossibleEvidence
from cieq.networks.factor import ALL, Array, Factor, States
from cieq.networks.restriction import Restriction, widen

Observed = dict[str, int]  # the position of each observed variable's state
ONE: Table = ("", 0, None)


class FactorGraph:
    """In a directed one, each factor is the distribution of its last variable given the others."""

    def __init__(
        self, states: States, factors: Sequence[Factor], directed: bool, share: bool
    ) -> None:
        self.directed, self._factors = directed, factors
        self.symbol = {name: chr(ord("?") + at) for at, name in enumerate(states)}  # past ",->"
        self.sizes: Mapping[str, int] = {
            self.symbol[name]: len(own) for name, own in states.items()
        }
        self.circuit = Circuit(self.sizes, share)
        self.circuit.load(Source(np.ones((), object)))
        self.tables: dict[int, Table] = {}
        self.holders: dict[str, list[int]] = {v: [] for v in self.sizes}
        self.bits = 0  # no number of any query is longer
        slots: dict[Hashable, int] = {}  # by identity, and failing that by content
        for at, factor in enumerate(factors):
            cells, denominator = factor.numerators, factor.denominator
            if (id(cells), denominator) not in slots:
                content = cells.shape, denominator, tuple(cells.ravel().tolist())
                if content not in slots:
                    source = Source(cells, denominator if directed else None)
                    slots[content] = self.circuit.load(source)
                slots[id(cells), denominator] = slots[content]
            slot = slots[id(cells), denominator]
            scope = "".join([self.symbol[name] for name in factor.states])
            self.tables[at] = scope, slot, scope[-1] if directed else None
            self.bits += self.circuit.sources[slot].bits
            for v in scope:
                self.holders[v].append(at)
        self.own = {head: at for at, (_, _, head) in self.tables.items() if head}
        self._parents = {head: scope[:-1] for scope, _, head in self.tables.values()}
        self.roots = [v for v, parents in self._parents.items() if v and not parents]
        self._domains: dict[str, list[int]] = {}
        self._all_sizes = self.sizes

    def drop_impossible_states(self) -> None:
        """Cut out states that never occur. `narrow` and `widen` translate to and from the rest."""
        restriction = Restriction(self.circuit, self.tables)
        with suppress(ImpossibleEvidence):  # a query will report it
            restriction.drop_impossible_states()
        self.sizes, self._domains = self.circuit.sizes, restriction.domains

    def narrow(self, observed: Observed) -> Observed:
        if not (domains := self._domains):
            return observed
        try:
            return {v: domains[v].index(at) if v in domains else at for v, at in observed.items()}
        except ValueError:
            raise ImpossibleEvidence from None

    def widen(self, cells: Array, variables: str) -> Array:
        if not self._domains:
            return cells
        return widen(cells, variables, variables, self._domains, self._all_sizes)

    def denominator(self, positions: Iterable[int]) -> int:
        """Of the product of these tables."""
        uses = Counter([self._factors[at].denominator for at in positions])
        return prod(map(pow, uses, uses.values()))

    def _ancestors(self, variables: Iterable[str], enough: float = inf) -> set[str]:
        found = list(variables)
        seen, parents = set(found), self._parents
        for v in found:
            if len(found) > enough:
                break
            for u in parents[v]:
                if u not in seen:
                    seen.add(u)
                    found.append(u)
        return seen

    def needs_more(self, variables: Iterable[str], count: int) -> bool:
        """Whether more than this many tables are relevant."""
        return not self.directed or len(self._ancestors(variables, count)) > count

    def relevant(self, variables: Iterable[str]) -> dict[int, Table]:
        """The tables that the distribution of these variables depends on."""
        if not self.directed:
            return self.tables.copy()
        return {
            at: self.tables[at]
            for at in sorted(map(self.own.__getitem__, self._ancestors(variables)))
        }

    def lineages(self, targets: str, observed: Observed) -> Iterator[str]:
        """The targets in groups, each of which needs no more tables than one of its members."""
        if not self.directed:
            yield from targets
            return
        left = set(targets)
        inner = self._ancestors({u for v in targets for u in self._parents[v]})
        for v in targets:
            if v in left and v not in inner:
                group = left & self._ancestors([v, *observed])
                left -= group
                yield "".join(sorted(group))

    def requisite(self, targets: str, observed: Observed) -> dict[int, Table]:
        """The tables that a posterior depends on, and those that might refute the evidence."""
        if not self.directed:
            return self.tables.copy()
        ancestors, tables = self._ancestors([*targets, *observed]), self.tables
        found = [v for v in targets if v not in observed]
        seen, near = {*found, *observed}, {}
        for v in found:  # Bayes-ball
            for at in self.holders[v]:
                if at not in near and tables[at][2] in ancestors:
                    near[at] = tables[at]
                    for u in tables[at][0]:
                        if u not in seen:
                            seen.add(u)
                            found.append(u)
        return near

    def doubtful(self, observed: Observed, near: Collection[int]) -> dict[int, Table]:
        """The tables outside `near` whose product may be 0 everywhere, given the evidence."""
        far = [v for v in observed if self.own[v] not in near] if self.directed else []
        if not far or self._witnessed(far.copy(), dict(observed)):
            return {}
        return {at: table for at, table in self.relevant(far).items() if at not in near}

    def _witnessed(self, pending: list[str], chosen: dict[str, int]) -> bool:
        """Whether greedily chosen states of their ancestors make these variables possible."""
        for v in pending:
            scope, slot, _ = self.tables[self.own[v]]
            if (support := self.circuit.sources[slot].support) is None:
                continue
            index = (*[chosen.get(u, ALL) for u in scope], ...)
            possible = support[index].ravel().tolist()
            if True not in possible:
                return False
            if False in possible:
                at = possible.index(True)
                for u in reversed(scope):
                    if u not in chosen:
                        at, chosen[u] = divmod(at, self.sizes[u])
                        pending.append(u)
        return True
