"""What conditional independences ask of the weights on given rows."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from cieq.kernel.statements import Graph, Independence, Plain, members
from cieq.kernel.witnesses import Table, Witness


class Equation(NamedTuple):
    """a·d = b·c, which is p(xyz)·p(z) = p(xz)·p(yz) with the common terms cancelled.

    Each letter is the weight of a set of rows, with bit i for row i. Among the rows that show z,
    a shows both x and y, b only x, c only y, and d neither.
    """

    a: int
    b: int
    c: int
    d: int
    statement: Independence

    @property
    def rows(self) -> list[int]:
        """A row that shows xz, and one that shows yz."""
        return [next(members(self.a or self.b)), next(members(self.a or self.c))]


class _Recorder(Witness):
    """Agrees to every independence that the kernel asks about, and notes it."""

    def __init__(self, table: Table) -> None:
        self.table, self.varying = table, table.varying
        self.asked: list[Independence] = []

    def ci(self, statement: Independence) -> bool:
        self.asked.append(statement)
        return True

    def full_support(self) -> bool:
        return self.table.full_support()


def independences(table: Table, statement: Plain) -> list[Independence]:
    """Consequences of the statement that, on these rows, together say as much as it does."""
    recorder = _Recorder(table)
    recorder.satisfies(statement)
    constants = statement.scope & ~table.varying if isinstance(statement, Graph) else 0
    return [s._replace(given=s.given | constants) for s in recorder.asked]


def cell_equations(table: Table, statement: Independence) -> Iterator[Equation]:
    """One equation for each cell, but none that all weights satisfy, or that the others give."""
    sets = Table(table.width, table.rows, [1 << i for i in range(len(table.rows))])
    for _, _, (xyz, z, xz, yz) in sets.cells(statement):
        # Within a z, the equations of one x sum to 0, and so do those of one y.
        if (xz | yz) >> z.bit_length() - 1:
            continue
        a = xyz or 0
        equation = Equation(a, xz & ~a, yz & ~a, z & ~(xz | yz), statement)
        if (equation.a and equation.d) or (equation.b and equation.c):
            yield equation


def equations(table: Table, statements: Iterable[Plain]) -> list[Equation]:
    """The distinct equations of the statements."""
    distinct: dict[object, Equation] = {}
    for statement in statements:
        for part in independences(table, statement):
            for e in cell_equations(table, part):
                distinct.setdefault(frozenset(map(frozenset, [(e.a, e.d), (e.b, e.c)])), e)
    return list(distinct.values())
