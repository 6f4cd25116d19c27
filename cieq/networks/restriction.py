"""A query's tables, cut down to the states that are still possible."""

from collections.abc import Hashable, Iterable, Mapping, Sequence

import numpy as np

from cieq.networks.circuit import Circuit, Source, Table
from cieq.networks.errors import ImpossibleEvidence
from cieq.networks.factor import ALL, Array


class Restriction:
    """Tables, by their positions."""

    __slots__ = ("circuit", "domains", "tables")

    def __init__(self, circuit: Circuit, tables: dict[int, Table]) -> None:
        self.circuit, self.tables = circuit, tables
        self.domains: dict[str, list[int]] = {}  # the states left, of the variables that lost some

    def _holders(self, variables: Iterable[str]) -> list[int]:
        lacks = set(variables).isdisjoint
        return [at for at, table in self.tables.items() if not lacks(table[0])]

    def observe(self, observed: Mapping[str, int]) -> list[int]:
        """Fix variables in the tables that hold them. Gives the positions of those tables."""
        tables, circuit, holders = self.tables, self.circuit, self._holders(observed)
        slots: dict[Hashable, int] = {}
        for at in holders:
            scope, slot, heads = tables[at]
            states = tuple(map(observed.get, scope))
            if (slot, states) not in slots:
                index = *[ALL if state is None else state for state in states], ...
                source = circuit.sources[slot]
                slots[slot, states] = circuit.load(Source(source.numerators[index], source.total))
            free = "".join([v for v in scope if v not in observed])
            tables[at] = free, slots[slot, states], None if heads in observed else heads
        for v, state in observed.items():
            self.domains.setdefault(v, [state])
        return holders

    def drop_impossible_states(self) -> bool:
        """Cut out the states that `_possible_states` rules out. Tells whether there were any."""
        tables, circuit = self.tables, self.circuit
        alive = self._possible_states()
        slots: dict[Hashable, int] = {}
        for at in self._holders(alive):
            scope, slot, heads = tables[at]
            key = slot, *[tuple(alive.get(v, ())) for v in scope]
            if key not in slots:
                source = circuit.sources[slot]
                slots[key] = circuit.load(
                    Source(_take(scope, alive, source.numerators), source.total)
                )
            tables[at] = scope, slots[key], heads
        circuit.sizes = {**circuit.sizes, **{v: len(states) for v, states in alive.items()}}
        self.domains |= alive
        return bool(alive)

    def fix_constants(self) -> None:
        """Take the variables with one state left out of the scopes."""
        self.observe({v: 0 for v, states in self.domains.items() if len(states) == 1})

    def _possible_states(self) -> dict[str, list[int]]:
        """Arc consistency: a state goes when one table is 0 wherever it occurs."""
        tables, sources = self.tables, self.circuit.sources
        sparse = [at for at in sorted(tables) if sources[tables[at][1]].support is not None]
        pending = dict.fromkeys(reversed(sparse))
        holders: dict[str, dict[int, None]] = {}
        for at in sparse:
            for v in tables[at][0]:
                holders.setdefault(v, {})[at] = None
        alive: dict[str, list[int]] = {}
        while pending:
            at, _ = pending.popitem()
            scope, slot, _ = tables[at]
            support = _take(scope, alive, sources[slot].support)
            if not np.count_nonzero(support):
                raise ImpossibleEvidence
            for axis, occurring in enumerate(support.nonzero() if scope else ()):
                v, states = scope[axis], np.bincount(occurring).nonzero()[0].tolist()
                if len(states) < support.shape[axis]:
                    alive[v] = [alive[v][i] for i in states] if v in alive else states
                    pending |= holders[v]
                    del pending[at]
        return alive


def widen(
    cells: Array,
    scope: str,
    variables: str,
    domains: Mapping[str, list[int]],
    sizes: Mapping[str, int],
) -> Array:
    """A result with an axis for each of these variables, and with all their states."""
    if scope != variables:
        cells = cells.transpose([scope.index(v) for v in variables if v in scope])
    if domains.keys().isdisjoint(variables):
        return cells
    states: list[Sequence[int]] = [domains.get(v, range(sizes[v])) for v in variables]
    whole = np.zeros([sizes[v] for v in variables], object)
    whole[np.ix_(*states)] = cells.reshape([*map(len, states)])
    return whole


def _take(scope: str, alive: Mapping[str, list[int]], array: Array) -> Array:
    for axis, v in enumerate(scope):
        if v in alive:
            array = array.take(alive[v], axis)
    return array
