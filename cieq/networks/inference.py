"""Exact inference on a product of factors: pruning, evidence, and the choice of a plan."""

from collections.abc import Iterable, Sequence
from fractions import Fraction

import numpy as np

from cieq.networks.circuit import Circuit, Source, Table
from cieq.networks.elimination import eliminate
from cieq.networks.factor import Array, Factor, States
from cieq.networks.ordering import greedy_order, min_fill

Observed = dict[str, int]


class Engine:
    def __init__(self, states: States, factors: Sequence[Factor], directed: bool) -> None:
        self.directed = directed
        self.symbol = {name: chr(ord("?") + at) for at, name in enumerate(states)}
        self.sizes = {self.symbol[name]: len(own) for name, own in states.items()}
        self.sources = [Source(f.numerators, f.denominator, 0) for f in factors]
        self.tables = [
            ("".join([self.symbol[v] for v in f.states]), at, ()) for at, f in enumerate(factors)
        ]
        self.own = {t[0][-1]: at for at, t in enumerate(self.tables)} if directed else {}

    def relevant(self, variables: Iterable[str]) -> list[int]:
        if not self.directed:
            return list(range(len(self.tables)))
        found = list(dict.fromkeys(variables))
        seen = set(found)
        for v in found:
            for u in self.tables[self.own[v]][0]:
                if u not in seen:
                    seen.add(u)
                    found.append(u)
        return sorted(self.own[v] for v in found)

    def order(self, targets, observed):
        tables = [self.tables[at] for at in self.relevant([*targets, *observed])]
        scopes = [[v for v in t[0] if v not in observed] for t in tables]
        return greedy_order(scopes, self.sizes, min_fill, targets)

    def joint(self, targets: str, observed: Observed) -> tuple[Array, Fraction]:
        sources, tables = [Source(np.array(1, object), 1, 0)], [("", 0, ())]
        for at in self.relevant([*targets, *observed]):
            scope = self.tables[at][0]
            index = tuple(observed.get(v, slice(None)) for v in scope)
            source = self.sources[at]
            tables.append(("".join(v for v in scope if v not in observed), len(sources), ()))
            sources.append(source._replace(numerators=source.numerators[(*index, ...)]))
        for v in targets:
            if v in observed:
                tables.append((v, len(sources), ()))
                sources.append(Source(np.eye(self.sizes[v], dtype=object)[observed[v]], 1, 0))
        circuit = Circuit(sources, self.sizes, True)
        root = circuit.sum_out(
            eliminate(tables, self.order(targets, observed), circuit.sum_out), ""
        )
        (cells,) = circuit.run([root])
        return cells.transpose([root[0].index(v) for v in targets]), circuit.scale(root)
