"""The four-variable catalogue under all mappings: each variable becomes any set of its columns.

There are 16^n mappings, so SAT chooses, with one Boolean for each variable and column.
"""

from functools import cache, partial
from itertools import product

from cieq.kernel.codes import Linear
from cieq.kernel.statements import Independence, members, union
from cieq.kernel.witnesses import Table
from cieq.refuters.catalogue import witnesses
from cieq.refuters.clauses import Encoding, Formula, first_model
from cieq.search.cores import Core, moved
from cieq.search.sets import subsets
from cieq.search.task import Search, Task

_MAX_WORK = 1e7


@cache
def _failures(table: Table) -> list[Independence]:
    """The statements that fail in the table, and hold once either side loses a column."""
    columns = (1 << table.width) - 1
    failing = {
        statement: None
        for z in subsets(columns)
        for x, y in product(subsets(columns & ~z), repeat=2)
        if table.violates(statement := Independence(x, y, z))
    }
    return [
        s
        for s in failing
        if not any(s._replace(left=s.left ^ 1 << c) in failing for c in members(s.left))
        and not any(s._replace(right=s.right ^ 1 << c) in failing for c in members(s.right))
    ]


class Mapping(Formula):
    def __init__(self, size: int, table: Table) -> None:
        super().__init__()
        self.table = table
        self.takes = [[self.variable() for _ in range(size)] for _ in range(table.width)]

    def _avoided(self, statement: Independence) -> list[list[int]]:
        """For each failure, a clause: the statement's image does not lead to it."""
        xs, ys, zs = (
            [self.any([takes[v] for v in members(side)]) for takes in self.takes]
            for side in statement
        )
        return [
            [-xs[c] for c in members(x)]
            + [-ys[c] for c in members(y)]
            + [-has if z >> c & 1 else has for c, has in enumerate(zs)]
            for x, y, z in _failures(self.table)
        ]

    def satisfy(self, statement: Independence) -> None:
        for clause in self._avoided(statement):
            self.require(*clause)

    def violate(self, statement: Independence) -> None:
        self.require(*[-self.any(clause) for clause in self._avoided(statement)])

    def image(self, model: set[int]) -> Table:
        """Each variable's value has the bits of its columns side by side."""
        table, size = self.table, len(self.takes[0])
        depth = table.planes.bit_count()
        places = [
            union(1 << v for v, taken in enumerate(takes) if taken in model) << c * depth * size
            for c, takes in enumerate(self.takes)
        ]
        return moved(table, places, size)


def _encoding(core: Core, goal: Independence, table: Table) -> Search[Encoding]:
    yield 5000 + core.size
    mapping = Mapping(core.size, table)
    mapping.violate(goal)
    yield from mapping.each(core.facts, mapping.satisfy)
    return Encoding(mapping, mapping.image)


def mapped_catalogue(task: Task) -> Search[Table | Linear | None]:
    yield 5 * len(task.theory.facts)
    core = task.core
    if not isinstance(goal := core.goal, Independence):
        return None
    tables = [table for table in witnesses(task.semantics.value) if len(table.rows) > 2]
    builders = (partial(_encoding, core, goal, table) for table in tables)
    return (yield from first_model(task, builders, _MAX_WORK))
