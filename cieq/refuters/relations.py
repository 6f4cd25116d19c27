"""Finite relations by SAT: one Boolean for each possible row, and for each projected row."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import combinations, product
from math import prod
from random import Random

from cieq.kernel.codes import Linear
from cieq.kernel.statements import Independence, Join, members, union
from cieq.kernel.witnesses import Table
from cieq.refuters.clauses import Encoding, Formula, first_model
from cieq.search.cores import Core
from cieq.search.task import Search, Task

_MAX_ROWS, _MAX_VALUES, _LOPSIDED = 8_000, 6, 12


class Grid(Formula):
    """Some relation whose column v has values below shape[v]. Rows are packed as in a Table."""

    def __init__(self, shape: Sequence[int]) -> None:
        super().__init__()
        self.width, self.everything = len(shape), (1 << len(shape)) - 1
        self._values = [
            Table.of(self.width, [1 << v], [[a] for a in range(size)], None).rows
            for v, size in enumerate(shape)
        ]
        self._planes = sum(1 << k * self.width for k in range(max(shape).bit_length()))
        self._shown = {self.everything: {r: self.variable() for r in self.rows(self.everything)}}

    def rows(self, mask: int) -> list[int]:
        return [*map(sum, product(*[self._values[v] for v in members(mask)]))]

    def shown(self, mask: int) -> dict[int, int]:
        """For each projected row, the literal that says that it occurs."""
        if mask not in self._shown:
            wider = [mask | 1 << v for v in members(self.everything & ~mask)]
            parent = next((m for m in wider if m in self._shown), wider[0])
            above, extensions = self.shown(parent), self.rows(parent ^ mask)
            self._shown[mask] = {
                row: self.any([above[row | more] for more in extensions]) for row in self.rows(mask)
            }
        return self._shown[mask]

    def satisfy(self, statement: Independence | Join) -> None:
        if isinstance(statement, Independence) and statement.left == statement.right:
            shown, values = self.shown(statement.scope), self.rows(statement.left)
            for row, (a, b) in product(self.rows(statement.given), combinations(values, 2)):
                self.require(-shown[row | a], -shown[row | b])
            return
        pieces = [(self.shown(c), c * self._planes) for c in _components(statement)]
        for row, present in self.shown(statement.scope).items():
            self.require(present, *[-shown[row & keep] for shown, keep in pieces])

    def violate(self, statement: Independence | Join) -> None:
        """Values can be renamed, so the row that the join invents may as well be all zeros."""
        components = _components(statement)
        for component in components:
            self.require(self.shown(component)[0])
        ways = [-self.shown(union(components))[0]]
        if isinstance(statement, Independence) and (both := statement.left & statement.right):
            ways += [self.shown(both | statement.given)[row] for row in self.rows(both)[1:]]
        self.require(*ways)

    def relation(self, model: set[int]) -> Table:
        rows = self.shown(self.everything)
        return Table(self.width, [row for row in rows if rows[row] in model], None)


def _components(statement: Independence | Join) -> Sequence[int]:
    if isinstance(statement, Join):
        return statement.components
    return statement.left | statement.given, statement.right | statement.given


def _encoding(core: Core, shape: Sequence[int]) -> Search[Encoding]:
    yield 10 * prod(shape) * core.size
    grid = Grid(shape)
    grid.violate(core.goal)
    yield from grid.each(core.facts, grid.satisfy)
    yield from grid.each(core.joins, grid.satisfy)
    return Encoding(grid, grid.relation)


def _shapes(core: Core) -> Iterator[list[int]]:
    """Ever more values for each variable, and after each even shape some lopsided ones.

    A variable in no condition needs only two values, since pooling them keeps the premises.
    """
    statements = (core.goal, *core.facts, *core.joins)
    conditions = [s.given if isinstance(s, Independence) else s.scope for s in statements]
    growing, random = list(members(union(conditions))), Random(0)
    for values in range(2, _MAX_VALUES + 1 if growing else 3):
        even = [values if v in growing else 2 for v in range(core.size)]
        if prod(even) > _MAX_ROWS:
            return
        yield even
        for _ in range(_LOPSIDED if values > 3 and len(growing) > 4 else 0):
            shape = even.copy()
            for v, change in zip(
                random.sample(growing, 4), (1, random.randint(0, 1), -1, -2), strict=True
            ):
                shape[v] += change
            yield shape


def finite_relation(task: Task) -> Search[Table | Linear | None]:
    yield 5 * len(task.theory.facts)
    core = task.core
    return (yield from first_model(task, (partial(_encoding, core, s) for s in _shapes(core))))
