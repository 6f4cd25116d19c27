"""Non-negative solutions of linear equations: found by HiGHS in floats, then made exact."""

from collections.abc import Hashable, Iterable
from fractions import Fraction
from time import perf_counter
from typing import Any

from cieq.search.budget import OutOfTime
from cieq.search.task import Search

Column = Iterable[tuple[Hashable, int]]  # (row, coefficient), where a row may come twice
Exact = int | Fraction

_idle: list[Any] = []  # setting up a solver costs as much as solving a small program


class Program:
    """Minimise Σ cost · x over x ≥ 0, so that Σ x · column is a target. Rows are any keys."""

    def __init__(self) -> None:
        self.rows: dict[Hashable, int] = {}
        self.start, self.index = [0], list[int]()
        self.value, self.costs = list[int](), list[float]()

    def copy(self) -> "Program":
        twin = Program()
        vars(twin).update({name: part.copy() for name, part in vars(self).items()})
        return twin

    def _entries(self, column: Column) -> dict[int, int]:
        entries: dict[int, int] = {}
        for key, coefficient in column:
            row = self.rows.setdefault(key, len(self.rows))
            entries[row] = entries.get(row, 0) + coefficient
        return {row: total for row, total in entries.items() if total}

    def add(self, column: Column, cost: float) -> None:
        self._append(self._entries(column), cost)

    def add_copy(self, j: int, cost: float) -> None:
        self._append(dict(self.column(j)), cost)

    def _append(self, entries: dict[int, int], cost: float) -> None:
        self.index += entries
        self.value += entries.values()
        self.start.append(len(self.index))
        self.costs.append(cost)

    def column(self, j: int) -> Iterable[tuple[int, int]]:
        begin, end = self.start[j : j + 2]
        return zip(self.index[begin:end], self.value[begin:end], strict=True)

    def solve(self, target: Column, deadline: float) -> Search[dict[int, Exact] | None]:
        """The columns with x > 0 in an exact solution, or None if none was found."""
        wanted = self._entries(target)
        floats = yield from self.estimate(wanted, None, deadline)
        if floats is None:
            return None
        rounded = {
            j: round(x) if abs(x - round(x)) < 1e-7 else Fraction(x).limit_denominator(1000)
            for j, x in enumerate(floats)
            if x > 1e-9
        }
        rest: dict[int, Exact] = dict(wanted)
        for j, x in rounded.items():
            for row, coefficient in self.column(j):
                rest[row] = rest.get(row, 0) - x * coefficient
        exact = (
            (yield from self._eliminate(list(rounded), wanted)) if any(rest.values()) else rounded
        )
        return exact and {j: x for j, x in exact.items() if x}

    def estimate(
        self, wanted: dict[int, int], upper: list[float] | None, deadline: float
    ) -> Search[list[float] | None]:
        """An optimum in floats, which may guide a search and no more."""
        columns, rows = len(self.costs), len(self.rows)
        yield 100 + len(self.index)
        import highspy
        import numpy as np

        sides = np.zeros(rows)
        sides[list(wanted)] = list(wanted.values())
        solver = _idle.pop() if _idle else _solver()
        solver.passModel(
            columns, rows, len(self.index), 1, 1, 0.0, np.array(self.costs), np.zeros(columns),
            np.full(columns, np.inf) if upper is None else np.array(upper), sides, sides,
            np.array(self.start, np.int32), np.array(self.index, np.int32),
            np.array(self.value, float), np.zeros(columns, np.int32),
        )  # fmt: skip
        iterations, states = 300, highspy.HighsModelStatus
        while True:
            solver.setOptionValue("simplex_iteration_limit", iterations)
            left = max(deadline - perf_counter(), 0.0)
            solver.setOptionValue("time_limit", solver.getRunTime() + left)
            solver.run()
            if (status := solver.getModelStatus()) != states.kIterationLimit:
                break
            iterations = min(2 * iterations, 2000)
            yield iterations * (10 + len(self.index) / 100)
        floats = list(solver.getSolution().col_value) if status == states.kOptimal else None
        _idle.append(solver)
        if status == states.kTimeLimit:
            raise OutOfTime
        return floats

    def _eliminate(
        self, support: list[int], wanted: dict[int, int]
    ) -> Search[dict[int, Exact] | None]:
        """Solve for the chosen columns alone, by Gaussian elimination in fractions."""
        # A vector's entry ~j says how much of column j has gone into it.
        basis: list[tuple[int, dict[int, Fraction]]] = []
        vectors = [{**dict(self.column(j)), ~j: 1} for j in support]
        vector: dict[int, Fraction] = {}
        for entries in [*vectors, wanted]:
            vector = {row: Fraction(a) for row, a in entries.items()}
            for pivot, other in basis:
                if pivot in vector:
                    yield 3 * len(other)
                    factor = vector[pivot] / other[pivot]
                    vector |= {row: vector.get(row, 0) - factor * a for row, a in other.items()}
                    vector = {row: a for row, a in vector.items() if a}
            if (pivot := max(vector, default=-1)) >= 0:
                basis.append((pivot, vector))
        if any(row >= 0 or a > 0 for row, a in vector.items()):
            return None
        return {~row: -a for row, a in vector.items()}


def _solver() -> Any:
    import highspy

    solver: Any = highspy.Highs()  # type: ignore[no-untyped-call]
    for option, value in {"output_flag": False, "presolve": "off", "threads": 1}.items():
        solver.setOptionValue(option, value)
    return solver
