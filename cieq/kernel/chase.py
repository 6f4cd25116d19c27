"""The chase: from the goal's rows, the premises force the row that the goal asks for."""

from collections.abc import Sequence

from cieq.kernel.data import Json, field, item
from cieq.kernel.statements import Independence, Join, Variables, require, union

MAX_CELLS = 10_000_000


def pattern(statement: Independence | Join) -> tuple[tuple[int, ...], int]:
    """Components and a set: rows that agree on the set wherever their components meet force a
    row that agrees with each of them on all of its component."""
    if isinstance(statement, Join):
        return statement.components, statement.scope
    x, y, z = statement
    return (x | z, y | z), z


class Tableau:
    """Rows of symbols, some of which have been found equal. A column is a set of variables."""

    def __init__(self, columns: list[int], goal: Independence | Join) -> None:
        self.columns, self.goal = columns, goal
        self.rows: list[list[int]] = []
        self._equal: dict[int, int] = {}
        self._column = {column & -column: c for c, column in enumerate(columns)}
        components, agreed = pattern(goal)
        for own in components:
            self._add({c: c for c in self._split(own & agreed)})
        self._wanted = [(r, c) for r, own in enumerate(components) for c in self._split(own)]

    def _split(self, mask: int) -> list[int]:
        columns = []
        while mask:
            c = self._column.get(mask & -mask, -1)
            require(c >= 0 and not self.columns[c] & ~mask, "a statement splits a column")
            columns.append(c)
            mask ^= self.columns[c]
        return columns

    def _add(self, symbols: dict[int, int]) -> None:
        """A row with these symbols, and with new ones in its other columns."""
        first = (len(self.rows) + 1) * len(self.columns)
        require(first <= MAX_CELLS, "the chase is too large to check")
        self.rows.append(list(range(first, first + len(self.columns))))
        for c, symbol in symbols.items():
            self.rows[-1][c] = symbol

    def value(self, symbol: int) -> int:
        while symbol in self._equal:
            symbol = self._equal[symbol]
        return symbol

    def apply(self, statement: Independence | Join, rows: Sequence[list[int]]) -> None:
        components, agreed = pattern(statement)
        require(len(rows) == len(components), "a move needs one row for each component")
        forced: dict[int, int] = {}
        for row, own in zip(rows, components, strict=True):
            for c in self._split(own):
                old, new = sorted(map(self.value, (forced.setdefault(c, row[c]), row[c])))
                if old != new:
                    require(not self.columns[c] & agreed, "the rows of a move do not agree")
                    self._equal[new] = old
        self._add({c: self.value(symbol) for c, symbol in forced.items()})

    def reached(self) -> int | None:
        """The first row that the goal asks for, if there is one."""
        wanted = {(c, self.value(self.rows[r][c])) for r, c in self._wanted}
        fits = (all(self.value(row[c]) == a for c, a in wanted) for row in self.rows)
        return next((i for i, fit in enumerate(fits) if fit), None)


def check_chase(
    step: Json, goal: Independence | Join, sources: list[Independence | Join], variables: Variables
) -> None:
    columns = [variables.mask(names) for names in field(step, "columns", list)]
    require(all(columns) and sum(columns) == union(columns), "the columns overlap or are empty")
    tableau = Tableau(columns, goal)
    for move in field(step, "moves", list):
        rows = [item(tableau.rows, i) for i in field(move, "rows", list)]
        tableau.apply(item(sources, move.get("by")), rows)
    require(tableau.reached() is not None, "the chase does not reach the goal")
