"""Dependencies on a weighted table, decided in SQL. Only totals and evidence are fetched."""

import warnings
from collections.abc import Sequence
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


def columns(mask: int) -> list[str]:
    return [f"v{v}" for v in members(mask)]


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
        on = columns(mask)
        return self.database.let(
            f"SELECT {listed(on, 'sum(w) AS w')} FROM {self.name} {group_by(on)}"
        )

    def count(self, mask: int) -> int:
        return int(self.database.rows(f"SELECT count(*) FROM {self.marginal(mask)}")[0][0])

    def _names(self, *masks: int) -> list[str]:
        return [name for mask in masks for name in self.variables.names(mask)]

    def _w_log_w(self, weight: str) -> str:
        if self._cut:
            weight = f"coalesce(nullif(left(CAST({weight} AS TEXT), -{self._cut}), ''), '1')"
        number = f"CAST({weight} AS DOUBLE PRECISION)"
        return f"{number} * ln({number})"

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

    def _function(self, given: int, dependent: int) -> Evidence | None:
        database, h = self.database, self._w_log_w
        z, x, cells = columns(given), columns(dependent), self.marginal(given | dependent)
        groups = database.let(
            f"SELECT {listed(z, 'count(*) AS n', 'sum(w) AS w')}, sum({h('w')}) AS h "
            f"FROM {cells} {group_by(z)}"
        )
        [(total, violating, nats)] = database.rows(
            f"SELECT count(*), count(*) FILTER (WHERE n > 1), "
            f"sum({h('w')} - h) FILTER (WHERE n > 1) FROM {groups}"
        )
        if not violating:
            return None
        heaviest = f"SELECT * FROM {groups} WHERE n > 1 ORDER BY {listed('w DESC', z)} LIMIT 1"
        rows = database.rows(
            f"SELECT {listed(of('c', z + x))} FROM {cells} c JOIN ({heaviest}) g "
            f"ON {agree('c', 'g', z)} ORDER BY {listed('c.w DESC', of('c', x))} LIMIT 2"
        )
        part, names = Independence(dependent, dependent, given), self._names(given, dependent)
        shown = list(map(_values, rows))
        _notice_lookalikes(*shown)
        return Evidence("two-rows", part, names, shown, total, violating, bits=self._bits(nats))

    def _product(self, part: Independence) -> Failures:
        """An independence with disjoint sides."""
        database, h, times = self.database, self._w_log_w, self.integers.product
        x, y, z = map(columns, part)
        cells, total = self._crowded(self.marginal(part.scope), z)
        lefts = database.let(
            f"SELECT {listed(z, x)}, sum(w) AS w, count(*) AS n, sum({h('w')}) AS h "
            f"FROM {cells} {group_by(z + x)}"
        )
        rights = database.let(f"SELECT {listed(z, y)}, sum(w) AS w FROM {cells} {group_by(z + y)}")
        groups = database.let(
            f"SELECT {listed(of('l', z), 'l.w')}, l.k AS lefts, r.k AS rights, "
            f"CAST(l.k AS {database.integer}) * r.k - l.n AS invented, "
            f"l.h + {h('l.w')} - r.h AS nats "
            f"FROM (SELECT {listed(z, 'count(*) AS k')}, sum(n) AS n, sum(w) AS w, "
            f"sum(h - {h('w')}) AS h FROM {lefts} {group_by(z)}) l "
            f"JOIN (SELECT {listed(z, 'count(*) AS k')}, sum({h('w')}) AS h "
            f"FROM {rights} {group_by(z)}) r ON {agree('l', 'r', z)}"
        )

        def uneven(chosen: str) -> str:
            """The cells of the chosen groups where p(xyz)·p(z) and p(xz)·p(yz) differ."""
            chosen = database.let(chosen)
            # Each table is cut down first, since a planner may join the large ones first.
            own, left, right = (
                database.let(f"SELECT t.* FROM {table} t JOIN {chosen} g ON {agree('t', 'g', z)}")
                for table in (cells, lefts, rights)
            )
            return (
                f"FROM {chosen} g JOIN {own} c ON {agree('c', 'g', z)} "
                f"JOIN {left} l ON {agree('c', 'l', z + x)} "
                f"JOIN {right} r ON {agree('c', 'r', z + y)} "
                f"WHERE {times(['c.w', 'g.w'])} <> {times(['l.w', 'r.w'])}"
            )

        # A group that lacks a row fails both readings, so only the full ones need arithmetic.
        full = f"SELECT * FROM {groups} WHERE invented = 0 AND lefts > 1 AND rights > 1"
        violating = database.let(
            f"SELECT * FROM {groups} WHERE invented > 0 UNION ALL SELECT o.* FROM {groups} o "
            f"JOIN (SELECT DISTINCT {listed(of('g', z), '1 AS one')} {uneven(full)}) u "
            f"ON {agree('o', 'u', z)}"
        )
        [(failing, lacking, invented, nats)] = database.rows(
            f"SELECT count(*), "
            f"count(*) FILTER (WHERE invented > 0), sum(invented), sum(nats) FROM {violating}"
        )
        if not failing:
            return {}
        names, cell = self._names(part.given, part.left, part.right), of("c", z + x + y)
        heaviest = f"SELECT * FROM {violating} ORDER BY {listed('w DESC', z)} LIMIT 1"
        [(*values, whole, joint, left, right)] = database.rows(
            f"SELECT {listed(cell, (f'CAST({t}.w AS TEXT)' for t in 'gclr'))} {uneven(heaviest)} "
            f"ORDER BY {listed('c.w DESC', cell)} LIMIT 1"
        )
        shares = tuple(Fraction(int(weight), int(whole)) for weight in (joint, left, right))
        failures = {
            Semantics.PROBABILISTIC: Evidence(
                "cell",
                part,
                names,
                [_values(values)],
                total,
                failing,
                None,
                self._bits(nats),
                shares,
            )
        }
        if lacking:
            short = database.let(
                f"SELECT {listed(of('l', z + x))} FROM {lefts} l JOIN {violating} g "
                f"ON {agree('l', 'g', z)} WHERE l.n < g.rights "
                f"ORDER BY {listed(of('l', z + x))} LIMIT {self.show}"
            )
            near = database.let(
                f"SELECT c.* FROM {cells} c JOIN {short} l ON {agree('c', 'l', z + x)}"
            )
            pairs = f"FROM {short} l JOIN {rights} r ON {agree('l', 'r', z)}"
            rows = self._absent(of("l", z + x) + of("r", y), pairs, near, z + x + y)
            failures[Semantics.RELATIONAL] = Evidence(
                "invented-rows", part, names, rows, total, lacking, int(invented)
            )
        return failures

    def _crowded(self, cells: str, z: list[str]) -> tuple[str, int]:
        """The cells, less those alone in their group if they are many, and the group count."""
        sizes = self.database.let(f"SELECT {listed(z, 'count(*) AS n')} FROM {cells} {group_by(z)}")
        [(groups, alone, count)] = self.database.rows(
            f"SELECT count(*), count(*) FILTER (WHERE n = 1), sum(n) FROM {sizes}"
        )
        if 2 * alone > count:
            cells = self.database.let(
                f"SELECT c.* FROM {cells} c JOIN {sizes} s ON {agree('c', 's', z)} WHERE s.n > 1"
            )
        return cells, groups

    def _absent(
        self, row: list[str], source: str, cells: str, on: list[str], ordered: bool = True
    ) -> list[Values]:
        same = " AND ".join(f"c.{column} = {value}" for column, value in zip(on, row, strict=True))
        rows = self.database.rows(
            f"SELECT {listed(row)} {source} "
            f"WHERE NOT EXISTS (SELECT 1 FROM {cells} c WHERE {same}) "
            f"{f'ORDER BY {listed(row)} ' * ordered}LIMIT {self.show}"
        )
        return list(map(_values, rows))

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
            rows = self._absent(row, " ".join(lines), self.name, on, joined <= _MAX_SORTED)
        names = self._names(part.scope)
        evidence = Evidence("invented-rows", part, names, rows, invented=joined - present)
        return {Semantics.RELATIONAL: evidence}
