"""Both engines against the kernel's in-memory table."""

from collections import Counter
from fractions import Fraction
from itertools import product
from math import log2

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import cieq
from cieq.kernel.statements import Dag, Graph, Independence, Join, Mutual, Variables
from cieq.kernel.witnesses import Table, coded
from cieq.language import source

VARIABLES = Variables("ABCD")
WEIGHTS = ["1", "2", "0", "0.1", "0.20", "1/3", "2/3", "1e-30", "3E2", str(2**130), str(2**130 + 1)]
values = st.sampled_from(["7", "007", None])
weights = st.sampled_from(WEIGHTS)
masks = st.integers(1, 15)
statements = st.one_of(
    st.builds(Independence, masks, masks, st.integers(0, 15)),
    st.permutations([1, 2, 4, 8]).map(lambda p: Independence(p[0], p[1], p[2])),
    st.permutations([1, 2, 4, 8]).map(lambda p: Independence(p[0], p[1] | p[3], p[2])),
    st.builds(Join, st.lists(masks, min_size=2, max_size=4).map(tuple)),
    st.sampled_from(
        [
            Independence(1, 2),
            Mutual((1, 2, 4), 8),
            Join((3, 6, 5)),
            Dag({0: 4, 1: 4, 3: 3}),
            Graph({0: 4, 1: 4, 3: 4}),
        ]
    ),
)


@st.composite
def tables(draw):
    """Random rows, after some in which A and B are independent given C, weights and all."""
    rows = []
    for c in draw(st.lists(values, max_size=2, unique=True)):
        sides = [draw(st.dictionaries(values, weights, min_size=1)).items() for _ in "AB"]
        rows += [(a, b, c, c, str(Fraction(p) * Fraction(q))) for (a, p), (b, q) in product(*sides)]
    rows += draw(st.lists(st.tuples(values, values, values, values, weights), max_size=6))
    return [*rows, ("7", "7", "x", "x", "1")]


def in_memory(rows, weighted):
    totals = Counter()
    for *row, weight in rows:
        totals[tuple(row)] += Fraction(weight) if weighted else 1
    totals = +totals
    return [Table.of(4, [1, 2, 4, 8], coded(totals), w) for w in (None, list(totals.values()))]


def entropy(table, mask):
    shares = [Fraction(w) / sum(table.weights) for w in table.marginal(mask).values()]
    return -sum(p * log2(p) for p in shares)


@settings(max_examples=35)
@given(tables(), st.lists(statements, min_size=1, max_size=3), st.booleans(), st.booleans())
def test_answers_equal_the_kernels(store, rows, claims, weighted, drop):
    found = cieq.holds(
        statements=[source(claim, VARIABLES) for claim in claims],
        **store([*"ABCD", "p"], rows),
        weight="p" if weighted else None,
        nulls="drop" if drop else "keep",
        show=100,
    )
    for claim, finding in zip(claims, found, strict=True):
        used = [v for v in range(4) if claim.scope >> v & 1]
        whole = [row for row in rows if all(row[v] is not None for v in used)]
        relation, distribution = in_memory(whole if drop else rows, weighted)
        assert finding.census.null_rows == len(rows) - len(whole)
        assert finding.relational == relation.satisfies(claim)
        expected = None if isinstance(claim, Join) else distribution.satisfies(claim)
        assert finding.probabilistic == expected
        for evidence in finding.evidence.values():
            part = evidence.part
            if evidence.kind == "invented-rows":
                if isinstance(part, Independence):
                    part = Join((part.left | part.given, part.right | part.given))
                invented = len(list(relation.invented(part)))
                assert evidence.invented == len(set(evidence.rows)) == invented
            else:
                x, y, z = part
                h = [entropy(distribution, mask) for mask in (x | z, y | z, x | y | z, z)]
                assert evidence.bits == pytest.approx(h[0] + h[1] - h[2] - h[3], abs=1e-9)
            if evidence.kind == "cell":
                joint, left, right = evidence.probabilities
                assert joint != left * right


@pytest.mark.parametrize("size", [2**31, 2**62, 2**64 + 1, 2**127 + 1, 10**200 + 7])
def test_long_counts_stay_exact(store, size):
    for error in (0, 1):
        counts = [size * size + error, size * 3, size * 5, 15]
        rows = [(*cell, str(n)) for cell, n in zip(product("01", "01"), counts, strict=True)]
        finding = cieq.holds(statements="A _||_ B", **store("ABn", rows), weight="n")
        assert (finding.relational, finding.probabilistic) == (True, not error)


@pytest.mark.parametrize(
    ("texts", "independent"),
    [
        (["0.1", "0.2", "0.3", "0.6"], True),
        (["0,125", "25 %", "1,5", "300%"], True),
        (["1/3", "1", ".1", "3e-1"], True),
        (["0.3333333333333333333333333333333333333333", "1", ".1", "3e-1"], False),
    ],
)
def test_decimals_and_fractions_stay_exact(store, texts, independent):
    rows = [(*cell, w) for cell, w in zip(product("01", "01"), texts, strict=True)]
    assert bool(cieq.holds(statements="A _||_ B", **store("ABp", rows), weight="p")) == independent


def test_names_are_only_names(store):
    columns = ["unit price", 'x"; DROP TABLE rows; --', "select", "it's 100%", "w", "W", "c0"]
    rows = [list("abcdefg"), list("abcdeXg")]
    claims = ['"unit price" -> "x\\"; DROP TABLE rows; --"', '"it\'s 100%" -> select, w', "c0 -> W"]
    found = cieq.holds(statements=claims, **store(columns, rows))
    assert list(map(bool, found)) == [True, True, False]


def test_the_cell_shown_is_uneven_even_if_the_heaviest_are_even(store):
    weights = {(a, b): 2 if a < 2 else 9 for a in range(12) for b in range(2)}
    weights |= {(0, 0): 3, (0, 1): 1, (1, 0): 1, (1, 1): 3}
    rows = [(str(a), str(b), str(w)) for (a, b), w in weights.items()]
    finding = cieq.holds(statements="A _||_ B", **store("ABn", rows), weight="n")
    assert finding.evidence["probabilistic"].rows == [("0", "0")]


@pytest.mark.parametrize("alone", [0, 400])
def test_many_small_groups(store, alone):
    rows = [(a, b, f"{c:03}") for c in range(40) for a, b in product("01", "01")]
    rows = [row for row in rows if row[:2] != ("1", "0") or int(row[2]) % 4] + [rows[5]] * 2
    rows += [("0", "0", f"x{c}") for c in range(alone)]
    evidence = cieq.holds(statements="A _||_ B | C", **store("ABC", rows), show=3).evidence
    missing, cell = evidence["relational"], evidence["probabilistic"]
    assert missing.rows == [(c, "1", "0") for c in ("000", "004", "008")]
    assert (missing.groups, missing.violating_groups, missing.invented) == (40 + alone, 10, 10)
    assert (cell.violating_groups, cell.rows) == (11, [("001", "0", "1")])
    assert cell.probabilities == (Fraction(1, 2), Fraction(2, 3), Fraction(2, 3))
