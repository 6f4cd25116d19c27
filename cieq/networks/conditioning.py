"""Chooses a variable by whose states a dear query is split into cases.

Where tables have many zeros, a state rules out states of other variables, so the cases together
can cost far less than the whole, and each needs less memory.
"""

from contextlib import suppress
from math import prod

from cieq.networks.circuit import Table
from cieq.networks.errors import ImpossibleEvidence
from cieq.networks.ordering import greedy_order, min_weighted_fill
from cieq.networks.pruning import FactorGraph, Observed
from cieq.networks.restriction import Restriction

_HOPELESS = 10**11  # cells, past which a query is refused without that search
_MAX_CASES = 32


def split_variable(graph: FactorGraph, tables: dict[int, Table], observed: Observed) -> str | None:
    """The variable of the largest clique whose cases are smallest, if they save a third."""
    if all(graph.circuit.sources[table[1]].support is None for table in tables.values()):
        return None
    cliques = _cliques(graph, tables, observed)
    whole = sum(cliques.values())
    if not 0 < whole < _HOPELESS:
        return None
    best, least = None, 2 * whole // 3
    for v in max(cliques, key=cliques.__getitem__):
        if graph.sizes[v] <= _MAX_CASES:
            cells = 0
            for state in range(graph.sizes[v]):
                if cells < least:
                    cells += sum(_cliques(graph, tables, observed | {v: state}).values())
            if cells < least:
                best, least = v, cells
    return best


def _cliques(graph: FactorGraph, tables: dict[int, Table], observed: Observed) -> dict[str, int]:
    """The variables and the cells of each elimination. Impossible evidence has none."""
    restriction = Restriction(graph.circuit.fork(), tables.copy())
    restriction.observe(observed)
    with suppress(ImpossibleEvidence):
        restriction.drop_impossible_states()
        restriction.fix_constants()
        sizes, scopes = restriction.circuit.sizes, [t[0] for t in restriction.tables.values()]
        order = greedy_order(scopes, sizes, min_weighted_fill)
        cliques = ["".join(sorted([v, *neighbours])) for v, neighbours in order.items()]
        return {clique: prod(map(sizes.__getitem__, clique)) for clique in cliques}
    return {}
