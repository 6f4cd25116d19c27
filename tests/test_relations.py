"""Relations and probabilistic relations."""

import csv
from fractions import Fraction
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sympy import Rational, symbols

import cieq
from cieq import InputError, Notice, ProbabilisticRelation, Relation

COINS = list(product((0, 1), repeat=2))
SIDE = st.lists(st.sampled_from("ABCD"), unique=True, min_size=1, max_size=2)
CONDITION = st.lists(st.sampled_from("ABCD"), unique=True, max_size=2)
DISTRIBUTIONS = st.builds(
    lambda weights: ProbabilisticRelation("A, B, C, D", weights, normalize=True),
    st.dictionaries(st.tuples(*[st.integers(0, 1)] * 4), st.integers(1, 2), min_size=1),
)


def statement(x, y, z):
    return f"{', '.join(x)} _||_ {', '.join(y)}" + f" | {', '.join(z)}" * bool(z)


@given(DISTRIBUTIONS, SIDE, SIDE, CONDITION)
def test_satisfies_is_the_definition(p, x, y, z):
    def chance(*events):
        places = [("ABCD".index(c), row) for side, row in events for c in side]
        return sum(w for r, w in p.items() if all(r[k] == row[k] for k, row in places))

    cells = [
        (chance((x + z, r), (y + z, s)) * chance((z, r)), chance((x + z, r)) * chance((y + z, s)))
        for r, s in product(p, repeat=2)
        if chance((z, r), (z, s))
    ]
    for found, holds in [
        (p.satisfies(statement(x, y, z)), all(a == b for a, b in cells)),
        (p.support().satisfies(statement(x, y, z)), all(a for a, _ in cells)),
    ]:
        assert bool(found) == holds == (not found.violations)
        assert set(found.rows) <= set(p)
        assert ("HOLDS" in str(found)) == holds


@given(DISTRIBUTIONS)
def test_independence_is_a_lossless_join(p):
    r = p.support()
    assert bool(p.satisfies("A _||_ C | B")) == (
        p.marginalize("A, B") @ p.marginalize("C", "B") == p.marginalize(["A", "B", "C"])
    )
    assert bool(r.satisfies("B ->> A")) == (r.project("A, B").join(r.project("B, C, D")) == r)


@given(DISTRIBUTIONS, DISTRIBUTIONS, SIDE, SIDE, CONDITION)
def test_a_product_satisfies_what_both_factors_do(p, q, x, y, z):
    s = statement(x, y, z)
    assert bool(p.product(q).satisfies(s)) == bool(p.satisfies(s) and q.satisfies(s))
    assert p.product(q).support() == p.support().product(q.support())


def test_violations_name_their_rows_and_cells():
    xor = Relation("A, B, C", [(a, b, a ^ b) for a, b in COINS])
    (first,) = xor.satisfies("join(A, B; B, C; A, C)", limit=1).violations
    assert tuple(first.cell.values()) not in xor
    assert len(first.rows) == 3
    assert [v.rows for v in xor.satisfies("A -> B").violations] == [xor.rows[:2], xor.rows[2:]]
    skewed = ProbabilisticRelation("A, B", COINS, [0.4, 0.1, 0.1, 0.4]).satisfies("A _||_ B")
    assert skewed.violations[0][2:] == ({"A": 0, "B": 0}, Fraction(2, 5), Fraction(1, 4))
    assert xor.satisfies("not A -> B")
    assert xor.satisfies("A -> B or A _||_ B")
    assert not xor.weighted().satisfies("dag { A -> B -> C }")


def test_symbolic_weights():
    a, b = symbols("a b", positive=True)
    weights = [a * b, a * (1 - b), (1 - a) * b, (1 - a) * (1 - b)]
    p = ProbabilisticRelation("A, B", COINS, weights)
    assert p.satisfies("A _||_ B")
    assert p.equations("A _||_ B") == []
    assert p.marginalize("A")[0] == a
    assert p.marginalize("A") @ p.marginalize("B") == p
    assert p.subs({a: 0.5, "b": "1/3"})[0, 0] == Fraction(1, 6)
    free = p.support().symbolic()
    assert not free.satisfies("A _||_ B")
    assert str(free.equations("A _||_ B")) == "[Eq(p1*p4, p2*p3)]"
    mixed = ProbabilisticRelation("A, B", COINS, [a / 2, a / 2, (1 - a) / 2, 0.5 - 0.5 * a])
    assert mixed.satisfies("A _||_ B")
    assert ProbabilisticRelation("A", {(0,): Rational(1, 3), (1,): "2/3"})[0] == Fraction(1, 3)


@pytest.mark.parametrize(
    "text",
    [
        "A,weight\nx,0.1\ny,9/10\n",
        "\ufeffA;P\r\nx;0,1\r\n\r\ny;0,900\r\n",
        "probability\tA\n10%\tx\n9e-1\ty\n",
        'A, p\n"x", .1\ny , 0.90\n',
    ],
)
def test_weights_are_read_exactly(tmp_path, text):
    (tmp_path / "p.csv").write_text(text, encoding="utf-8", newline="")
    p = ProbabilisticRelation.read_csv(tmp_path / "p.csv")
    assert dict(p.items()) == {("x",): Fraction(1, 10), ("y",): Fraction(9, 10)}


def test_two_columns_that_could_be_the_weights_need_a_choice(tmp_path):
    (tmp_path / "p.csv").write_text("weight,p\n70,0.5\n80,0.5\n")
    with pytest.raises(InputError, match="'weight' or 'p'"):
        ProbabilisticRelation.read_csv(tmp_path / "p.csv")
    assert ProbabilisticRelation.read_csv(tmp_path / "p.csv", "p").rows == ((70,), (80,))


TEXTS = st.text("a'=+-@ ,;|#\"\t\n\r.é", min_size=1, max_size=4)


@given(st.data(), st.integers(1, 3))
def test_csv_reads_back_unchanged_and_holds_no_formula(tmp_path, data, width):
    row = st.tuples(*[TEXTS | st.integers(-9, 9)] * width)
    relation = Relation(["=A", "B b", "C"][:width], data.draw(st.lists(row, min_size=1)))
    for table in (relation, relation.weighted()):
        table.write_csv(tmp_path / "r.csv")
        assert type(table).read_csv(tmp_path / "r.csv") == table
        with open(tmp_path / "r.csv", newline="", encoding="utf-8") as file:
            for text in (text for row in csv.reader(file) for text in row):
                assert text[0] not in "=+-@\t\r" or float(text)


def test_repeats_gaps_and_lookalikes_are_noticed(tmp_path):
    (tmp_path / "r.csv").write_text("A,B\n0,\n0,\n0.0,x\n")
    with pytest.warns(Notice) as notices:
        assert Relation.read_csv(tmp_path / "r.csv").rows == ((0, ""), ("0.0", "x"))
    assert len(notices) == 3


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_frames(library):
    data = {"A": [1, 2, 3], "B": [0.5, float("nan"), None], "p": [0.1, 0.2, 0.7]}
    frame = pytest.importorskip(library).DataFrame(data)
    p = ProbabilisticRelation.from_frame(frame)
    assert p == ProbabilisticRelation("A, B", {(1, 0.5): "0.1", (2, None): "0.2", (3, None): "0.7"})
    assert len(Relation.from_frame(frame).project("B")) == 2
    assert cieq.obtain(frame, ["A -> B"])


HALVES = Relation("A", [(0,), (1,)]).weighted()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Relation("A", []), "no rows"),
        (lambda: Relation("A, A", [(0, 0)]), "distinct"),
        (lambda: Relation("A, B", [(0, 0), (1,)]), "row 2"),
        (lambda: Relation("A, B", ["01"]), "one value for each column"),
        (lambda: Relation("A", [([],)]), "hashable"),
        (lambda: HALVES.support().weighted([1, 0]), "zero"),
        (lambda: HALVES.support().weighted([2, -1]), "negative"),
        (lambda: HALVES.support().weighted([1 / 3, 2 / 3]), "sum to"),
        (lambda: HALVES.support().weighted(["1/0", 1]), "not a number"),
        (lambda: HALVES.support().weighted(["1,000", 1], normalize=True), "not a number"),
        (lambda: HALVES.support().weighted([float("nan"), 1]), "not a number"),
        (lambda: HALVES.support().weighted([1]), "2 rows and 1 weights"),
        (lambda: HALVES.marginalize("a"), "did you mean 'A'"),
        (lambda: HALVES.satisfies("join(A; A)"), "nothing of weights"),
        (lambda: HALVES @ HALVES.support().weighted([0.1, 0.9]), "different marginals"),
        (lambda: HALVES @ HALVES.support(), "cannot be combined"),
        (lambda: HALVES.support().join(Relation("A", [(2,)])), "join is empty"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(InputError, match=message):
        call()
