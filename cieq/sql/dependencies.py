"""Dependencies on a weighted table, decided in SQL. Only totals and evidence are fetched."""

import warnings
from collections.abc import Callable, Sequence
from fractions import Fraction
from math import log
from typing import Any
from unicodedata import normalize

from cieq.errors import Notice
from cieq.kernel.statements import Independence, Join, Semantics, Variables, members
from cieq.sql.algebra import (
    Integers,
    Weighted,
    agree,
    eliminate,
    group_by,
    listed,
    natural_join,
    of,
)
from cieq.sql.database import Database
from cieq.sql.evidence import Evidence, Values
from cieq.sql.tables import unmarked

Failures = dict[Semantics, Evidence]

_MAX_SORTED = 5_000_000  # of a larger join, any invented rows are shown, and not the first
_LIKELY_CELLS = 16  # one of a failing group's heaviest cells nearly always shows the failure


def columns(mask: int) -> list[str]:
    return [f"v{v}" for v in members(mask)]


def _x_log_x(number: str) -> str:
    return f"{number} * ln({number})"


def _summed(table: str, on: list[str]) -> str:
    return f"SELECT {listed(on, 'sum(w) AS w')} FROM {table} {group_by(on)}"


def _among(table: str, chosen: str, on: list[str]) -> str:
    """The query for the table's rows, called c, that agree with a chosen one."""
    match = f"SELECT 1 FROM {chosen} s WHERE {agree('c', 's', on)}"
    return f"SELECT * FROM {table} c WHERE EXISTS ({match})"


def _values(row: Sequence[Any]) -> Values:
    return tuple(map(unmarked, row))


def _notice_lookalikes(first: Values, second: Values) -> None:
    for a, b in zip(first, second, strict=True):
        folded = {v and normalize("NFKC", v).casefold().rstrip(". ") for v in (a, b)}
        if a != b and len(folded) == 1:
            text = f"{a!r:.60} and {b!r:.60} look alike, but values are compared as they are typed"
            warnings.warn(text, Notice, stacklevel=2)


class Cells:
    """The distinct rows on a scope, with variable k in column vk and a whole weight w above 0."""

    def __init__(
        self, database: Database, name: str, variables: Variables, scope: int, total: int, show: int
    ) -> None:
        self.database, self.name, self.variables, self.scope = database, name, variables, scope
        self.show, self.integers = show, Integers(database, total * total)
        # Information is only reported, so floats do, on the leading digits of long weights.
        self._cut = max(0, len(str(total)) - 100)
        self._total = total // 10**self._cut

    def marginal(self, mask: int) -> str:
        if mask == self.scope:
            return self.name
        return self.database.let(_summed(self.name, columns(mask)))

    def count(self, mask: int) -> int:
        return int(self.database.rows(f"SELECT count(*) FROM {self.marginal(mask)}")[0][0])

    def _names(self, *masks: int) -> list[str]:
        return [name for mask in masks for name in self.variables.names(mask)]

    def _float(self, weight: str) -> str:
        if self._cut:
            weight = f"coalesce(nullif(left(CAST({weight} AS TEXT), -{self._cut}), ''), '1')"
        return f"CAST({weight} AS DOUBLE PRECISION)"

    def _bits(self, nats: float) -> float:
        """Rounded, since the order in which an engine adds floats varies from run to run."""
        return round(max(0.0, nats / self._total / log(2)), 12)

    def independence(self, statement: Independence) -> Failures:
        """The condition must determine what the sides share, and separate the rest."""
        x, y, z = (
            statement.left & ~statement.given,
            statement.right & ~statement.given,
            statement.given,
        )
        shared = x & y
        with self.database.scratch():
            if shared and (clash := self._function(z, shared)):
                return dict.fromkeys((Semantics.RELATIONAL, Semantics.PROBABILISTIC), clash)
            if x == shared or y == shared:
                return {}
            return self._product(Independence(x & ~shared, y & ~shared, z | shared))

    def _groups(self, cells: str, z: list[str]) -> str:
        """Each group's number of cells k, its weight w, and its cells' sum h of w·ln(w)."""
        sums = f"count(*) AS k, sum(w) AS w, sum({_x_log_x(self._float('w'))}) AS h"
        return self.database.let(f"SELECT {listed(z, sums)} FROM {cells} {group_by(z)}")

    def _function(self, given: int, dependent: int) -> Evidence | None:
        z, x, cells = columns(given), columns(dependent), self.marginal(given | dependent)
        groups = self._groups(cells, z)
        heaviest = f"SELECT * FROM {groups} WHERE k > 1 ORDER BY {listed('w DESC', z)} LIMIT 1"
        [(total, violating, nats)], rows = self.database.batch(
            f"SELECT count(*), count(*) FILTER (WHERE k > 1), "
            f"sum({_x_log_x(self._float('w'))} - h) FILTER (WHERE k > 1) FROM {groups}",
            f"SELECT {listed(of('c', z + x))} FROM {cells} c JOIN ({heaviest}) g "
            f"ON {agree('c', 'g', z)} ORDER BY {listed('c.w DESC', of('c', x))} LIMIT 2",
        )
        if not violating:
            return None
        part, names = Independence(dependent, dependent, given), self._names(given, dependent)
        shown = list(map(_values, rows))
        _notice_lookalikes(*shown)
        return Evidence("two-rows", part, names, shown, total, violating, bits=self._bits(nats))

    def _product(self, part: Independence) -> Failures:
        """An independence with disjoint sides. All cells are grouped once for each side."""
        database, let = self.database, self.database.let
        z, cells = columns(part.given), self.marginal(part.scope)
        sizes = self._groups(cells, z)
        mostly_alone, large = self._shape(sizes)
        if z and mostly_alone:  # a cell that is alone in its group breaks nothing
            cells = let(_among(cells, f"(SELECT * FROM {sizes} WHERE k > 1)", z))
        # Evidence needs the sides of a few groups again. Only large ones are worth storing.
        sides = self._sides(cells, part, let if large else database.view)
        groups = self._suspects(sizes, sides, z)
        # A group that lacks a row fails both readings, so only the full ones need arithmetic.
        lacking = f"(SELECT * FROM {groups} WHERE invented > 0)"
        full = let(f"SELECT * FROM {groups} WHERE invented = 0")
        own = let(_among(cells, full, z))
        uneven = f"(SELECT {listed(of('c', z), '1')} {self._uneven(part, full, own, own, own)})"
        violating = let(f"{lacking} UNION ALL {_among(full, uneven, z)}")
        heaviest = let(f"SELECT * FROM {violating} ORDER BY {listed('w DESC', z)} LIMIT 1")
        [(total,)], [(failing, short, invented, nats)], cell, rows = database.batch(
            f"SELECT count(*) FROM {sizes}",
            "SELECT count(*), count(*) FILTER (WHERE invented > 0), sum(invented), sum(nats) "
            f"FROM {violating}",
            self._first_uneven(part, cells, heaviest, _LIKELY_CELLS),
            self._first_invented(part, cells, lacking, sides if large else None),
        )
        if not failing:
            return {}
        cell = cell or database.rows(self._first_uneven(part, cells, heaviest, "ALL"))
        [(*values, whole, joint, x, y)] = cell
        shares = tuple(Fraction(int(weight), int(whole)) for weight in (joint, x, y))
        names, bits = self._names(part.given, part.left, part.right), self._bits(nats)
        failures = {
            Semantics.PROBABILISTIC: Evidence(
                "cell", part, names, [_values(values)], total, failing, None, bits, shares
            )
        }
        if short:
            failures[Semantics.RELATIONAL] = Evidence(
                "invented-rows", part, names, list(map(_values, rows)), total, short, int(invented)
            )
        return failures

    def _suspects(self, sizes: str, sides: list[str], z: list[str]) -> str:
        """The groups that can fail, with their number of invented rows and their information.

        A group cannot if a side is constant in it, or if it has every row with the weight 1.
        """
        # A value of weight 1 is no repeat and adds nothing to h, so most can be passed over.
        sums = f"CAST(sum(n - 1) AS BIGINT) AS repeats, sum({_x_log_x('f')}) AS h"
        left, right = (
            self.database.let(f"SELECT {listed(z, sums)} FROM {side} WHERE f > 1 {group_by(z)}")
            for side in sides
        )
        lefts, rights = (f"(g.k - coalesce({side}.repeats, 0))" for side in "lr")
        missing = f"CAST({lefts} AS {self.database.integer}) * {rights} - g.k"
        return self.database.let(
            f"SELECT {listed(of('g', z), 'g.w')}, {rights} AS rights, {missing} AS invented, "
            f"g.h + {_x_log_x(self._float('g.w'))} - coalesce(l.h, 0) - coalesce(r.h, 0) AS nats "
            f"FROM {sizes} g LEFT JOIN {left} l ON {agree('g', 'l', z)} "
            f"LEFT JOIN {right} r ON {agree('g', 'r', z)} "
            f"WHERE {lefts} > 1 AND {rights} > 1 "
            f"AND ({missing} > 0 OR g.w <> {self.integers.cast('g.k')})"
        )

    def _shape(self, sizes: str) -> tuple[bool, bool]:
        """Whether most cells are alone in their group, and whether a group holds many of them.

        The answers only choose between equivalent queries, so a server is spared the question.
        """
        if not self.database.stores:
            return True, True
        [(alone, largest, count)] = self.database.rows(
            f"SELECT count(*) FILTER (WHERE k = 1), max(k), sum(k) FROM {sizes}"
        )
        return 2 * alone > count, 16 * largest > count

    def _sides(self, cells: str, part: Independence, name: Callable[[str], str]) -> list[str]:
        """Each side's values within each group, with their number of cells n and weight f."""
        x, y, z = map(columns, part)
        sums = f"count(*) AS n, sum({self._float('w')}) AS f"
        return [
            name(f"SELECT {listed(on, sums)} FROM {cells} {group_by(on)}") for on in (z + x, z + y)
        ]

    def _uneven(self, part: Independence, groups: str, cells: str, rows: str, others: str) -> str:
        """The FROM clause of the cells where p(xyz)·p(z) and p(xz)·p(yz) differ.

        `rows` has all cells that share a left side with one of them, and `others` a right side.
        """
        x, y, z = map(columns, part)
        left, right = (
            self.database.let(_summed(table, z + side)) for table, side in ((rows, x), (others, y))
        )
        times = self.integers.product
        return (
            f"FROM {groups} g JOIN {cells} c ON {agree('c', 'g', z)} "
            f"JOIN {left} l ON {agree('c', 'l', z + x)} "
            f"JOIN {right} r ON {agree('c', 'r', z + y)} "
            f"WHERE {times(['c.w', 'g.w'])} <> {times(['l.w', 'r.w'])}"
        )

    def _first_uneven(self, part: Independence, cells: str, group: str, tried: int | str) -> str:
        """The query for a group's heaviest uneven cell, if it is among the heaviest `tried`."""
        x, y, z = map(columns, part)
        cell = of("c", z + x + y)
        order = f"ORDER BY {listed('c.w DESC', cell)}"
        own = self.database.let(f"{_among(cells, group, z)} {order} LIMIT {tried}")
        rows, others = (f"({_among(cells, own, z + side)}) AS near" for side in (x, y))
        return (
            f"SELECT {listed(cell, (f'CAST({t}.w AS TEXT)' for t in 'gclr'))} "
            f"{self._uneven(part, group, own, rows, others)} {order} LIMIT 1"
        )

    def _first_invented(
        self, part: Independence, cells: str, lacking: str, sides: list[str] | None
    ) -> str:
        """The query for the first rows that the lacking groups lack."""
        let, limit = self.database.let, f"LIMIT {self.show}"
        x, y, z = map(columns, part)
        first = let(f"SELECT * FROM {lacking} g ORDER BY {listed(z, 'w')} {limit}")
        if not sides:
            cells = let(_among(cells, first, z))
        lefts, rights = sides or self._sides(cells, part, let)
        left = of("l", z + x)
        short = let(
            f"SELECT {listed(left)}, g.rights - l.n AS lacks FROM {lefts} l JOIN {first} g "
            f"ON {agree('l', 'g', z)} WHERE l.n < g.rights ORDER BY {listed(left)} {limit}"
        )
        needed = let(
            f"SELECT * FROM (SELECT *, sum(lacks) OVER (ORDER BY {listed(z, x)}) - lacks "
            f"AS earlier FROM {short}) AS l WHERE earlier < {self.show}"
        )
        pairs = f"FROM {needed} l JOIN {rights} r ON {agree('l', 'r', z)}"
        return self._absent(left + of("r", y), pairs, let(_among(cells, needed, z + x)), z + x + y)

    def _absent(
        self, row: list[str], source: str, cells: str, on: list[str], ordered: bool = True
    ) -> str:
        same = " AND ".join(f"c.{column} = {value}" for column, value in zip(on, row, strict=True))
        return (
            f"SELECT {listed(row)} {source} "
            f"WHERE NOT EXISTS (SELECT 1 FROM {cells} c WHERE {same}) "
            f"{f'ORDER BY {listed(row)} ' * ordered}LIMIT {self.show}"
        )

    def join(self, part: Join) -> Failures:
        """The join is counted, and only listed as far as the evidence needs."""
        database, on = self.database, columns(part.scope)
        if part.scope in part.components:
            return {}
        with database.scratch():
            present = self.count(part.scope)
            tables = [
                Weighted(
                    database.let(f"SELECT DISTINCT {listed(own, '1 AS w')} FROM {self.name}"), own
                )
                for own in dict.fromkeys(tuple(columns(c)) for c in part.components if c)
            ]
            integers = Integers(database, present ** len(tables))
            size = eliminate(database, tables, (), integers)
            joined = int(database.rows(f"SELECT CAST(w AS TEXT) FROM ({size}) AS size")[0][0])
            if joined == present:
                return {}
            lines, home = natural_join(tables)
            row = [home[column] for column in on]
            absent = self._absent(row, " ".join(lines), self.name, on, joined <= _MAX_SORTED)
            rows = list(map(_values, database.rows(absent)))
        names = self._names(part.scope)
        evidence = Evidence("invented-rows", part, names, rows, invented=joined - present)
        return {Semantics.RELATIONAL: evidence}
