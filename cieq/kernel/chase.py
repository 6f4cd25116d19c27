"""The chase: from the goal's rows, the premises force the row that the goal asks for."""

from collections.abc import Sequence
from itertools import count

from cieq.kernel.data import Json, field, item
from cieq.kernel.statements import Independence, Join, Variables, require, union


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
        self.columns, self.goal, self._fresh = columns, goal, count(len(columns))
        self._equal: dict[int, int] = {}
        components, agreed = self._split(goal)
        self.rows = [
            [c if c in agreed and c in own else next(self._fresh) for c in range(len(columns))]
            for own in components
        ]

    def _split(self, statement: Independence | Join) -> tuple[list[set[int]], set[int]]:
        components, agreed = pattern(statement)
        sets = [{c for c, m in enumerate(self.columns) if m & s} for s in (*components, agreed)]
        for columns, s in zip(sets, (*components, agreed), strict=True):
            require(union(self.columns[c] for c in columns) == s, "a statement splits a column")
        return sets[:-1], sets[-1]

    def value(self, symbol: int) -> int:
        while symbol in self._equal:
            symbol = self._equal[symbol]
        return symbol

    def apply(self, statement: Independence | Join, rows: Sequence[list[int]]) -> None:
        components, agreed = self._split(statement)
        require(len(rows) == len(components), "a move needs one row for each component")
        forced, merges = [], {}
        for c in range(len(self.columns)):
            values = {
                self.value(row[c]) for row, own in zip(rows, components, strict=True) if c in own
            }
            require(len(values) < 2 or c not in agreed, "the rows of a move do not agree")
            forced.append(min(values) if values else next(self._fresh))
            merges.update({other: forced[c] for other in values if other != forced[c]})
        self._equal.update(merges)
        self.rows.append(forced)

    def reached(self) -> int | None:
        """The first row that the goal asks for, if there is one."""
        starts = zip(self.rows, self._split(self.goal)[0], strict=False)
        wanted = {(c, self.value(row[c])) for row, own in starts for c in own}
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
