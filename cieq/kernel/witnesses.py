"""What it means for a counter-example to satisfy a statement, and tables, the plainest kind."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from math import prod
from typing import Any

from cieq.errors import Rejected
from cieq.kernel.data import field, read_numbers
from cieq.kernel.separation import component, separations
from cieq.kernel.statements import (
    Graph,
    Independence,
    Join,
    Plain,
    Variables,
    members,
    parts,
    require,
    union,
)

MAX_WORK = 2_000_000  # bounds each check whose cost can grow exponentially


class Witness:
    """A relation or a distribution. The variables outside `varying` are constant."""

    varying: int

    def satisfies(self, statement: Plain) -> bool:
        if isinstance(statement, Independence):
            live = self.varying & ~statement.given
            return not (statement.left & live and statement.right & live) or self.ci(statement)
        if isinstance(statement, Graph):
            return self.markov(statement)
        if isinstance(statement, Join) and len(statement.components) != 2:
            return self.joins(statement)
        return all(map(self.satisfies, parts(statement)))

    def violates(self, statement: Plain) -> bool:
        return not self.satisfies(statement)

    def ci(self, statement: Independence) -> bool:
        raise NotImplementedError

    def joins(self, statement: Join) -> bool:
        raise NotImplementedError

    def full_support(self) -> bool:
        raise NotImplementedError

    def markov(self, graph: Graph) -> bool:
        """The global Markov property. A constant may join any condition, so it can be ignored."""
        nodes = graph.scope & self.varying
        if self.full_support():  # then the local property implies the global one
            local = ((1 << v, near & nodes) for v, near in graph.neighbours.items())
            return all(self.satisfies(Independence(v, nodes & ~v, near)) for v, near in local)
        require(nodes.bit_count() <= 14, "too many variables to check a graph's separations")
        return all(map(self.satisfies, separations(graph, nodes)))


class Table(Witness):
    """Distinct rows, with weights that need not sum to 1, or with none for a relation.

    A row is an int that holds bit k of variable v's value at k * width + v, so that
    `row & table.spread(mask)` is its projection.
    """

    def __init__(self, width: int, rows: Sequence[int], weights: Sequence[Any] | None) -> None:
        self.width, self.rows, self.weights = width, rows, weights
        self.planes, self.varying = 0, 0
        differences, shift, top = union([row ^ rows[0] for row in rows]), 0, max(rows)
        while top >> shift:
            self.planes |= 1 << shift
            self.varying |= differences >> shift & ((1 << width) - 1)
            shift += width
        self._marginals: dict[int, dict[int, Any]] = {}

    @classmethod
    def of(
        cls,
        width: int,
        columns: Sequence[int],
        rows: Iterable[Sequence[int]],
        weights: Sequence[Any] | None,
    ) -> "Table":
        """From rows of small whole numbers. A column is a set of variables with equal values."""
        rows = list(rows)
        bits = {a: sum(1 << k * width for k in members(a)) for a in set().union(*rows)}
        packed = [sum([bits[a] * c for a, c in zip(row, columns, strict=True)]) for row in rows]
        return cls(width, packed, weights)

    def value(self, row: int, v: int) -> int:
        return sum(1 << k // self.width for k in members(row >> v & self.planes))

    def spread(self, mask: int) -> int:
        return mask * self.planes

    def marginal(self, mask: int) -> dict[int, Any]:
        """Each projected row with its weight. Without weights, with its number of rows."""
        mask &= self.varying
        totals = self._marginals.get(mask)
        if totals is None:
            totals = self._marginals[mask] = {}
            keep = mask * self.planes
            for row, weight in zip(self.rows, self.weights or [1] * len(self.rows), strict=True):
                row &= keep
                totals[row] = totals[row] + weight if row in totals else weight
        return totals

    def ci(self, statement: Independence) -> bool:
        x, y, z = (side & self.varying for side in statement)
        if len(self.rows) == 2:
            return bool(z or not x or not y)
        xyz, xz, yz = self.marginal(x | y | z), self.marginal(x | z), self.marginal(y | z)
        x, y, on_z = (x | z) * self.planes, (y | z) * self.planes, z * self.planes
        if self.weights is None:
            lefts = Counter([row & on_z for row in xz])
            return len(xyz) == sum([lefts[row & on_z] for row in yz])
        # The present cells of each z then sum to p(z)², which leaves no weight for an absent one.
        pz = self.marginal(z)
        return all(p * pz[row & on_z] == xz[row & x] * yz[row & y] for row, p in xyz.items())

    def cells(self, statement: Independence) -> Iterator[tuple[int, int, tuple[Any, ...]]]:
        """Each xz and yz that agree on z, with p(xyz), p(z), p(xz) and p(yz).

        p(xyz) is None when no row shows both.
        """
        x, y, z = (side & self.varying for side in statement)
        xyz, pz = self.marginal(x | y | z), self.marginal(z)
        on_z, shared = self.spread(z), self.spread(x & y)
        rights: dict[int, list[tuple[int, Any]]] = {}
        for b, q in self.marginal(y | z).items():
            rights.setdefault(b & on_z, []).append((b, q))
        for a, p in self.marginal(x | z).items():
            for b, q in rights[a & on_z]:
                yield a, b, (None if (a ^ b) & shared else xyz.get(a | b), pz[a & on_z], p, q)

    def invented(self, statement: Join) -> Iterator[int]:
        """The rows of the join of the components that the table lacks."""
        rest = [c & self.varying for c in statement.components]
        levels, scope = [], 0
        while rest:
            best = max(rest, key=lambda c: (c & scope).bit_count())
            rest = [c for c in rest if c != best]
            shared = self.spread(best & scope)
            index: dict[int, list[int]] = {}
            for row in self.marginal(best):
                index.setdefault(row & shared, []).append(row)
            levels.append((shared, index))
            scope |= best
        present, stack = self.marginal(scope), [(0, 0)]
        for _ in range(MAX_WORK + len(levels) * len(self.rows)):
            if not stack:
                return
            row, depth = stack.pop()
            if depth < len(levels):
                shared, index = levels[depth]
                stack += [(row | more, depth + 1) for more in index.get(row & shared, ())]
            elif row not in present:
                yield row
        raise Rejected("the join is too large to check")

    def joins(self, statement: Join) -> bool:
        return next(self.invented(statement), None) is None

    def markov(self, graph: Graph) -> bool:
        nodes = graph.scope & self.varying
        if len(self.rows) == 2:
            return component(graph, nodes) == nodes
        return super().markov(graph)

    def full_support(self) -> bool:
        return len(self.rows) == prod(len(self.marginal(1 << v)) for v in members(self.varying))


def coded(rows: Iterable[Sequence[object]]) -> list[list[int]]:
    """The rows with each column's values numbered 0, 1, … in order of appearance."""
    rows = list(rows)
    codes: list[dict[object, int]] = [{} for _ in rows[0]]
    return [[c.setdefault(a, len(c)) for c, a in zip(codes, row, strict=True)] for row in rows]


def read_table(data: object, variables: Variables, weighted: bool) -> Table:
    columns = [variables.mask([name]) for name in field(data, "columns", list)]
    require(len(set(columns)) == len(columns), "a column appears twice")
    rows = field(data, "rows", list)
    require(rows, "a table has at least one row")
    require(
        all(type(row) is list and len(row) == len(columns) for row in rows)
        and {type(a) for row in rows for a in row} <= {int, str},
        "each row has one whole number or string for each column",
    )
    weights = None
    if weighted:
        weights, total = read_numbers(field(data, "weights", list))
        require(len(weights) == len(rows), "each row has one weight")
        require(min(weights) > 0 and sum(weights) == total, "weights are above 0 and sum to 1")
    else:
        require(isinstance(data, dict) and not data.get("weights"), "a relation has no weights")
    table = Table.of(len(variables.all), columns, coded(rows), weights)
    require(len(set(table.rows)) == len(rows), "a row appears twice")
    return table
