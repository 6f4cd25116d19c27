"""Sums of products as SQL: a join multiplies weights, and GROUP BY adds them."""

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple

from cieq.sql.database import Database, DuckDB


def listed(*groups: str | Iterable[str]) -> str:
    """A comma-separated list of single items and groups of them, which may be empty."""
    return ", ".join(item for g in groups for item in ([g] if isinstance(g, str) else g))


def of(table: str, columns: Iterable[str]) -> list[str]:
    return [f"{table}.{column}" for column in columns]


def agree(a: str, b: str, columns: Iterable[str]) -> str:
    return " AND ".join(f"{a}.{column} = {b}.{column}" for column in columns) or "TRUE"


def group_by(columns: Iterable[str]) -> str:
    return f"GROUP BY {listed(columns) or '()'}"


class Integers:
    """Exact arithmetic on whole numbers up to a known bound."""

    def __init__(self, database: Database, bound: int) -> None:
        self._long = database if isinstance(database, DuckDB) and bound >> 126 else None
        self.type = "BIGNUM" if self._long else database.integer

    def cast(self, value: str) -> str:
        return f"CAST({value} AS {self.type})"

    def product(self, factors: Sequence[str]) -> str:
        if self._long and len(factors) > 1:
            return self._long.long_product(list(factors))
        return " * ".join(map(self.cast, factors))


class Weighted(NamedTuple):
    """A table of distinct rows, with their weights in column w."""

    name: str
    columns: tuple[str, ...]


def natural_join(tables: Sequence[Weighted]) -> tuple[list[str], dict[str, str]]:
    """The lines of a FROM clause that calls the tables t0, t1, …, and where each column is."""
    lines, home = list[str](), dict[str, str]()
    rest = dict(enumerate(tables))
    while rest:  # a table that shares no column waits, so that no cross product comes early
        k = max(rest, key=lambda k: len(home.keys() & rest[k].columns))
        name, columns = rest.pop(k)
        shared = " AND ".join(f"t{k}.{c} = {home[c]}" for c in columns if c in home)
        verb = "JOIN" if shared else "CROSS JOIN" if lines else "FROM"
        lines.append(f"{verb} {name} AS t{k}" + (f" ON {shared}" if shared else ""))
        home = {column: f"t{k}.{column}" for column in columns} | home
    return lines, home


def sum_product(
    tables: Sequence[Weighted],
    keep: Sequence[str],
    product: Callable[[Sequence[str]], str] = " * ".join,
) -> str:
    """The query that multiplies the tables, and sums out all columns but those to keep."""
    lines, home = natural_join(tables)
    kept = [home[column] for column in keep]
    weight = f"sum({product([f't{k}.w' for k in range(len(tables))])}) AS w"
    grouping = [group_by(kept)] if kept else []
    return "\n".join([f"SELECT {listed(kept, weight)}", *lines, *grouping])


def eliminate(
    database: Database, tables: Sequence[Weighted], keep: Sequence[str], integers: Integers
) -> str:
    """The same as `sum_product`, a column at a time, so that a large join is never listed."""
    tables = list(tables)

    def neighbours(column: str) -> Collection[str]:
        return dict.fromkeys(
            c for table in tables if column in table.columns for c in table.columns
        )

    while doomed := [c for table in tables for c in table.columns if c not in keep]:
        column = min(doomed, key=lambda c: sum(other not in keep for other in neighbours(c)))
        near = neighbours(column)
        bucket = [table for table in tables if all(c in near for c in table.columns)]
        tables = [table for table in tables if table not in bucket]
        if not tables:
            return sum_product(bucket, keep, integers.product)
        needed = {*keep, *(c for table in tables for c in table.columns)}
        columns = tuple(c for c in near if c in needed)
        query = sum_product(bucket, columns, integers.product)
        tables.append(Weighted(database.let(query), columns))
    return sum_product(tables, keep, integers.product)
