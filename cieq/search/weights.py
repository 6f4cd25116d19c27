"""Exact positive weights on given rows, under which given statements hold."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from math import gcd, lcm
from random import Random

from cieq.kernel.obtainability import forces
from cieq.kernel.statements import Not, Plain, members
from cieq.kernel.witnesses import Table
from cieq.numbers import over_common_denominator
from cieq.search.budget import Budget, OutOfWork
from cieq.search.equations import Equation, equations, independences

MAX_ROWS = 512  # for the methods that write the equations out
_MAX_BITS = 2000


def find_weights(
    width: int,
    rows: Sequence[int],
    premises: Iterable[Plain | Not],
    budget: Budget,
    *,
    violate: Plain | None = None,
) -> list[int] | None:
    """Whole weights above 0, one for each packed row, under which the premises hold and `violate`
    fails. None when there are none; OutOfWork when the search cannot tell.
    """
    search = Weighting(width, rows, [*premises, *([] if violate is None else [Not(violate)])])
    if not search.possible():
        return None
    return search.fit(budget) or search.approximate(budget) or search.solve(budget)


class Weighting:
    """The methods of `find_weights`, cheapest first. Each needs `possible()` to be true."""

    def __init__(self, width: int, rows: Sequence[int], premises: Sequence[Plain | Not]) -> None:
        self.relation, self.size = Table(width, rows, None), len(rows)
        self.premises = [s for s in premises if not isinstance(s, Not)]
        # By Lee's lemma, what the rows violate is violated under any weights.
        denied = (s.statement for s in premises if isinstance(s, Not))
        self.denied = list(filter(self.relation.satisfies, denied))
        self.random = Random(0)

    @cached_property
    def _equations(self) -> tuple[list[Equation], list[list[Equation]]]:
        """Those that must all hold, and groups of which one each must fail."""
        if self.size > MAX_ROWS:
            raise OutOfWork(f"the equations are solved for at most {MAX_ROWS} rows")
        groups = [equations(self.relation, [statement]) for statement in self.denied]
        return equations(self.relation, self.premises), groups

    def possible(self) -> bool:
        """False when the rows alone break a premise, or force what is denied."""
        rows = self.relation
        forced = (all(forces(rows, part) for part in independences(rows, s)) for s in self.denied)
        return all(map(rows.satisfies, self.premises)) and not any(forced)

    def _table(self, weights: Sequence[int]) -> Table:
        return Table(self.relation.width, self.relation.rows, weights)

    def _first(self, candidates: Iterable[list[int] | None], budget: Budget) -> list[int] | None:
        for weights in filter(None, candidates):
            budget.spend(10 + self.size * (1 + len(self.premises)))
            table = self._table(weights)
            fits = all(map(table.violates, self.denied)) and min(weights) > 0
            if fits and all(map(table.satisfies, self.premises)):
                return weights
        return None

    def fit(self, budget: Budget) -> list[int] | None:
        """Uniform weights, then a few sweeps of iterative fitting in exact arithmetic."""
        tops = (1, 2, 2, 3, 9) if self.denied else (1,)
        starts = ([self.random.randint(1, top) for _ in range(self.size)] for top in tops)
        return self._first((w for start in starts for w in self._sweeps(start, budget)), budget)

    def _sweeps(self, weights: list[int], budget: Budget) -> Iterator[list[int]]:
        yield weights
        parts = [part for s in self.premises for part in independences(self.relation, s)]
        longest = min(_MAX_BITS, 8 + self.size)
        for _ in range(2):
            table = self._table(weights)
            for part in parts:
                budget.spend(10 + self.size)
                if table.satisfies(part):
                    continue
                budget.spend(6 * self.size)
                cells = table.cells(part)
                scale = {x | y: Fraction(px * py, p * pz) for x, y, (p, pz, px, py) in cells}
                keep = table.spread(part.scope & table.varying)
                pairs = zip(table.rows, weights, strict=True)
                # Fitting that does not settle at once makes ever longer numbers.
                if common_denominator(scale.values(), longest) is None:
                    return
                weights = whole([weight * scale[row & keep] for row, weight in pairs])
                if max(weights).bit_length() > longest:
                    return
                table = self._table(weights)
            yield weights

    def approximate(self, budget: Budget, attempts: int = 8) -> list[int] | None:
        """Small whole numbers, then Newton's method from random starts, made exact."""
        from cieq.search.pinning import Pinning, small_integers

        wanted, denied = self._equations
        if weights := small_integers(self.size, wanted, denied, budget):
            return weights
        pinning, random = Pinning(self.size, wanted, denied, budget), self.random
        spreads = (0.5 + k % 4 / 2 for k in range(attempts))
        starts = ([random.lognormvariate(0, s) for _ in range(self.size)] for s in spreads)
        return self._first((pinning.attempt(start, random) for start in starts), budget)

    def solve(self, budget: Budget) -> list[int] | None:
        """Z3's non-linear arithmetic. None when it reports that there are no weights."""
        from cieq.search.pinning import Pinning
        from cieq.search.reals import solve_reals

        wanted, denied = self._equations
        lines = [f"(declare-const p{i} Real) (assert (> p{i} 0))" for i in range(self.size)]
        lines.append("(assert (= p0 1))")
        lines += [f"(assert {_smt(equation)})" for equation in wanted]
        lines += [f"(assert (not (and {' '.join(map(_smt, group))})))" for group in denied]
        model = solve_reals("\n".join(lines), budget)
        if model is None:
            return None
        near = [model[f"p{i}"] for i in range(self.size)]
        if weights := self._first([whole(near)], budget):
            return weights
        pinning, start = Pinning(self.size, wanted, denied, budget), list(map(float, near))
        if weights := self._first((pinning.attempt(start, self.random) for _ in range(8)), budget):
            return weights
        raise OutOfWork("sat, but with irrational weights only")


def common_denominator(weights: Iterable[Fraction], bits: int) -> int | None:
    """The least one, or None as soon as it is longer than this."""
    common = 1
    for denominator in {weight.denominator for weight in weights}:
        if (common := lcm(common, denominator)).bit_length() > bits:
            return None
    return common


def whole(weights: Sequence[Fraction]) -> list[int]:
    """The smallest whole numbers in the same proportions."""
    numbers, _ = over_common_denominator(weight.as_integer_ratio() for weight in weights)
    divisor = gcd(*numbers)
    return [number // divisor for number in numbers]


def _smt(equation: Equation) -> str:
    a, b, c, d = (f"(+ 0 {' '.join(f'p{i}' for i in members(rows))})" for rows in equation[:4])
    return f"(= (* {a} {d}) (* {b} {c}))"
