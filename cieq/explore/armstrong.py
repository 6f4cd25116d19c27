"""Armstrong tables, in which exactly the implied FDs and independences hold."""

from collections.abc import Iterator, Sequence
from math import prod
from random import Random
from typing import Any

from cieq.engine.counterexamples import counterexample, write_witness
from cieq.explore.consequences import Consequences
from cieq.explore.functional import Functional, fd
from cieq.explore.oracle import Oracle
from cieq.explore.structures import elementary
from cieq.explore.theories import LIMIT
from cieq.kernel.checker import read_factors
from cieq.kernel.statements import Dag, Independence, Or, Semantics, members
from cieq.kernel.witnesses import Table, Witness, coded
from cieq.result import Result
from cieq.search.sets import subsets

MAX_VARIABLES = 9  # unless all premises are FDs, every elementary statement is looked at
_SLACK = 2  # a table may pass the limit by this factor on the way, since it can shrink again
_ATTEMPTS = 20


def armstrong(oracle: Oracle, max_rows: int, perfect_map: Dag | None = None) -> Result | None:
    """A table as the counter-example to `S1 or S2 or …`, the statements that are not implied.

    Of those that fail for the same reason, the goal may list only the weakest.
    """
    functional, scope = Functional(oracle), oracle.problem.variables.scope
    if functional.only_fds and oracle.semantics != Semantics.POSITIVE:
        return _of_fds(functional, max_rows)
    if scope.bit_count() > MAX_VARIABLES or oracle.problem.hidden:
        return None
    consequences = Consequences(oracle, LIMIT)
    if not consequences.search():
        return None
    fds = (fd(given, 1 << v) for v in members(scope) for given in subsets(scope ^ 1 << v))
    failing = [s for s in (*elementary(scope), *fds) if not consequences.implies(s)]
    failing.sort(key=lambda s: (s.left == s.right, -s.given.bit_count()))
    table = None
    if perfect_map and 1 << scope.bit_count() <= max_rows:
        table = next(
            (t for t in _networks(perfect_map) if not any(map(t.satisfies, failing))), None
        )
    table = table or _combined(oracle, failing, max_rows)
    return _accepted(oracle, table, failing) if table else None


def _accepted(oracle: Oracle, table: Table, failing: Sequence[Independence]) -> Result:
    certificate = write_witness(table, oracle.problem.variables)
    return oracle.accept(Or(tuple(failing)), certificate, "Armstrong table")


def _table(oracle: Oracle, rows: Sequence[Sequence[object]], weights: Sequence[int]) -> Table:
    width, weighted = len(oracle.problem.variables.all), oracle.semantics != Semantics.RELATIONAL
    columns = [1 << v for v in range(width)]
    return Table.of(width, columns, coded(rows), weights if weighted else None)


def _of_fds(functional: Functional, max_rows: int) -> Result | None:
    """One row, and for each maximal set that misses an attribute, a row that agrees on it alone.

    Every other value occurs once, so no independence holds by chance.
    """
    scope, failing = functional.scope, dict[Independence, None]()
    for v in members(scope):
        for largest, determines in functional.border(1 << v, scope):
            if not determines:
                failing[fd(largest, 1 << v)] = None
                if len({s.given for s in failing}) >= max_rows:
                    return None
    agreeing = [scope, *dict.fromkeys(s.given for s in failing)]
    rows = [[0 if own >> v & 1 else k for v in members(scope)] for k, own in enumerate(agreeing)]
    oracle = functional.oracle
    return _accepted(oracle, _table(oracle, rows, [1] * len(rows)), list(failing))


def _networks(dag: Dag) -> Iterator[Table]:
    """Binary Bayesian networks with random tables, which rarely have an independence to spare."""
    random, rows = Random(0), subsets(dag.scope)
    for attempt in range(_ATTEMPTS):
        total = 5 + 5 * (attempt // 4)
        ones = {
            (v, state): random.randrange(1, total)
            for v, parents in dag.parents.items()
            for state in subsets(parents)
        }
        chances = (
            (
                ones[v, row & up] if row >> v & 1 else total - ones[v, row & up]
                for v, up in dag.parents.items()
            )
            for row in rows
        )
        yield Table(dag.scope.bit_length(), rows, [prod(each) for each in chances])


def _combined(oracle: Oracle, failing: list[Independence], max_rows: int) -> Table | None:
    """Merge in a counter-example to each statement that still holds."""
    theory, width = oracle.reasoner.theory, len(oracle.problem.variables.all)
    positive = oracle.semantics == Semantics.POSITIVE

    def shrunk(found: list[tuple[Any, Witness]]) -> Table | None:
        question = oracle.question(Or(tuple(statement for statement, _ in found)))
        first, *more = read_factors(
            question, counterexample(question, theory, found, oracle.deadline)
        )
        return first if isinstance(first, Table) and not more else None

    table, broken = _table(oracle, [[0] * width], [1]), list[Independence]()
    while statement := next(filter(table.satisfies, failing), None):
        oracle.watch_clock()
        witness = None if oracle.holds(statement) else oracle.witness(statement)
        if not witness or not (other := shrunk([(statement, witness)])):
            return None
        merged = None
        for stacked in () if positive else _stacked(oracle, table, other):
            if theory.holds_in(stacked) and not any(map(stacked.satisfies, [statement, *broken])):
                merged = stacked
                break
        merged = merged or shrunk([*((s, table) for s in broken), (statement, other)])
        if merged is None or len(merged.rows) > _SLACK * max_rows:
            return None
        table = merged
        broken.append(statement)
    return table if len(table.rows) <= max_rows else None


def _stacked(oracle: Oracle, upper: Table, lower: Table) -> Iterator[Table]:
    """One table below the other: sharing a row, or else only the values of constants.

    That keeps each statement whose condition varies, and is far smaller than the product.
    """
    columns = range(upper.width)
    above, below = ([[t.value(row, v) for v in columns] for row in t.rows] for t in (upper, lower))
    constants = sum(1 << v for v in columns if oracle.holds(fd(0, 1 << v)))
    for shared in (-1, constants):
        weights = dict(zip(map(tuple, above), upper.weights or [1] * len(above), strict=True))
        for row, weight in zip(below, lower.weights or [1] * len(below), strict=True):
            same = (shared >> v & 1 and row[v] == below[0][v] for v in columns)
            weights.setdefault(
                tuple(above[0][v] if s else ~row[v] for v, s in enumerate(same)), weight
            )
        yield _table(oracle, list(weights), list(weights.values()))
