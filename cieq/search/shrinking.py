"""Simpler tables: fewer rows, then fewer values, then smaller weights."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from math import gcd
from time import perf_counter

from cieq.kernel.statements import Independence, Plain, members
from cieq.kernel.witnesses import Table
from cieq.search.theory import Theory, holds

_MAX_WORK = 1_000_000  # rows looked at, in all


class Shrunk(Table):
    """A table that no single move simplifies."""


def _merged(table: Table, rows: Sequence[int]) -> Table:
    """The table with each row replaced. Rows that have become equal pool their weights."""
    if table.weights is None:
        return Table(table.width, list(dict.fromkeys(rows)), None)
    weights = dict.fromkeys(rows, 0)
    for row, weight in zip(rows, table.weights, strict=True):
        weights[row] += weight
    return Table(table.width, list(weights), list(weights.values()))


def _kept(table: Table, indices: Sequence[int]) -> Table:
    weights = table.weights and [table.weights[i] for i in indices]
    return Table(table.width, [table.rows[i] for i in indices], weights)


def simpler(table: Table, positive: bool) -> Iterator[Table]:
    """Tables one move away, the boldest moves first. Under `positive` they keep full support."""
    rows, count = table.rows, len(table.rows)
    fields = [table.spread(1 << v) for v in members(table.varying)]
    for field in fields:
        yield _merged(table, [row & ~field for row in rows])
    for field in fields:
        values = sorted({row & field for row in rows})
        for value in values if len(values) > 2 or count > 8 else ():
            yield _kept(table, [i for i in range(count) if rows[i] & field != value])
        for a, b in combinations(values, 2) if len(values) > 2 else ():
            yield _merged(table, [row ^ a ^ b if row & field == b else row for row in rows])
    for dropped in () if positive else range(count):
        yield _kept(table, [i for i in range(count) if i != dropped])
    if weights := table.weights:
        top = max(weights) // gcd(*weights)
        for scale in range(1, min(top, 7)):
            yield Table(table.width, rows, [-(-w * scale // max(weights)) for w in weights])


def shrink(
    table: Table, theory: Theory, targets: Sequence[Plain], positive: bool, deadline: float
) -> Table:
    """A table that no single move simplifies, unless the work allowed runs out first."""
    # The methods that find two rows keep the set of variables small themselves.
    if len(table.rows) <= 2 or isinstance(table, Shrunk):
        return table
    live = table.varying
    restricted = (Independence(x & live, y & live, z & live) for x, y, z in theory.facts)
    premises: list[Plain] = list({s: None for s in restricted if s.left and s.right})
    premises += [*theory.joins, *theory.unlisted]
    work = _MAX_WORK
    while True:
        for candidate in simpler(table, positive):
            if work < 0 or perf_counter() > deadline:
                return table
            work -= len(table.rows) + 20
            if len(candidate.rows) < 2 or any(map(candidate.satisfies, targets)):
                continue
            broken = next((i for i, s in enumerate(premises) if not holds(candidate, [s])), None)
            work -= (len(premises) if broken is None else broken) * (len(table.rows) + 20)
            if broken is None:
                table = candidate
                break
            premises.insert(0, premises.pop(broken))  # it is likely to fail the next one too
        else:
            return table
