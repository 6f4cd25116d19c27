"""Slow and plain twins of the clever algorithms, and random theories to try them on."""

from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import product

from hypothesis import strategies as st

from cieq.engine import Reasoner
from cieq.kernel.statements import Independence, Semantics
from cieq.language import make_problem

NAMES = "ABCDEF"


def subsets(mask):
    return [s for s in range(mask + 1) if not s & ~mask]


def every_statement(size):
    """Each FD with one variable on the right, and each statement with disjoint sides."""
    for roles in product(range(4), repeat=size):
        x, y, z = (sum(1 << v for v in range(size) if roles[v] == k) for k in range(3))
        if 0 < x < y:
            yield Independence(x, y, z)
        elif x.bit_count() == 1 and not y:
            yield Independence(x, x, z)


def follows_in(problem, semantics):
    """The engine, asked about one statement at a time."""
    reasoner = Reasoner(problem.variables, [p.statement for p in problem.premises])

    @cache
    def follows(x, y, z):
        verdict = reasoner.decide(Independence(x, y, z), Semantics(semantics)).verdict
        assert verdict != "unknown"
        return verdict == "implied"

    return follows


def holds_in_table(table, names, statement):
    """By the definitions, for a certificate of the kind "table"."""
    rows = [dict(zip(table["columns"], row, strict=True)) for row in table["rows"]]
    weights = [Fraction(w) for w in table.get("weights", [1] * len(rows))]

    def part(row, mask):
        return tuple(row.get(name) for v, name in enumerate(names) if mask >> v & 1)

    def marginal(*masks):
        totals = Counter()
        for row, weight in zip(rows, weights, strict=True):
            totals[tuple(part(row, mask) for mask in masks)] += weight
        return totals

    x, y, z = statement
    xyz, pz = marginal(x, y, z), marginal(z)
    for ((a, c), p), ((b, d), q) in product(marginal(x, z).items(), marginal(y, z).items()):
        if c == d and not (xyz[a, b, c] * pz[c,] == p * q if "weights" in table else xyz[a, b, c]):
            return False
    return True


@st.composite
def theories(draw, size, kinds, most=4):
    """A problem whose premises are of the kinds "fd", "mvd" and "ci"."""
    premises = []
    for _ in range(draw(st.integers(1, most))):
        kind, order = draw(st.sampled_from(kinds)), draw(st.permutations(NAMES[:size]))
        given = draw(st.sampled_from([1, 1, 2, 2, 0]))
        left = given + draw(st.integers(1, min(2, size - given - 1)))
        right = size if kind == "mvd" else draw(st.integers(left + 1, size))
        z, x, y = (", ".join(order[a:b]) for a, b in ((0, given), (given, left), (left, right)))
        premises.append(f"{z or '{}'} -> {x}" if kind == "fd" else f"{z or '{}'} ->> {x} | {y}")
    return make_problem(premises, variables=list(NAMES[:size]))
