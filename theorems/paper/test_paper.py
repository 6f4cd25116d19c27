"""The claims of Butz and Lingras (2005) that are about particular tables."""

from fractions import Fraction
from pathlib import Path

from sympy import expand

import cieq
from cieq import ProbabilisticRelation, Relation

HERE = Path(__file__).parent
PREMISES = ["A1 _||_ A2 | A3, A4", "A3 _||_ A4 | A1", "A3 _||_ A4 | A2", "A1 _||_ A2"]
GOAL = "A3 _||_ A4"
FIGURE_3 = Relation.read_csv(HERE / "figure3.csv")
FIGURE_4 = ProbabilisticRelation.read_csv(HERE / "figure4.csv")


def test_the_first_example_splits_without_loss():
    p = ProbabilisticRelation.read_csv(HERE / "first-example.csv")
    r = p.support()
    assert p[1, 1, 1] == Fraction(2, 5)
    assert r.satisfies("B ->> A | C")
    assert r == r.project("A, B").join(r.project("B, C"))
    assert p.satisfies("A _||_ C | B")
    assert p == p.marginalize("A, B") @ p.marginalize("B, C")


def test_figure_3_satisfies_the_premises_and_not_the_goal():
    assert all(FIGURE_3.satisfies(premise) for premise in PREMISES)
    assert [v.cell for v in FIGURE_3.satisfies(GOAL).violations] == [{"A3": 1, "A4": 1}]


def test_figure_4_is_obtainable_from_figure_3_and_violates_two_premises():
    assert FIGURE_4.is_obtainable_from(FIGURE_3)
    violated = [premise for premise in PREMISES if not FIGURE_4.satisfies(premise)]
    assert violated == ["A1 _||_ A2 | A3, A4", "A1 _||_ A2"]


def test_on_figure_3_the_equations_set_a_positive_polynomial_to_0():
    p = FIGURE_3.symbolic()
    p1, p2, _, _, p5, p6 = p.weights
    conditional, marginal = (e.lhs - e.rhs for e in p.equations(*PREMISES))
    assert expand(marginal - conditional) == p1 * p6 + p2 * p5 + p2 * p6


def test_theorem_10_certifies_figure_3_twice():
    found = cieq.theorem10(PREMISES, GOAL, relation=FIGURE_3)
    assert found.by_consequence.verdict == found.by_polynomial.verdict == "not-obtainable"
    assert found.by_consequence.certificate["statement"]["independent"] == [["A3"], ["A4"]]
    monomials = [term["monomial"] for term in found.by_polynomial.certificate["equals"]]
    assert monomials == [[0, 5], [1, 4], [1, 5]]  # rows count from 0


def test_a_distribution_that_satisfies_the_premises_has_rows_that_satisfy_the_goal():
    p = cieq.theorem10(PREMISES, GOAL).distribution
    assert len(p) >= 6
    assert all(p.satisfies(premise) for premise in PREMISES)
    assert p.support().satisfies(GOAL)


def test_theorem_10_does_not_apply_to_the_reverse_divergence():
    premises, goal = ["A _||_ C | D", "A _||_ D | B", "B _||_ C"], "A _||_ C"
    found = cieq.theorem10(premises, goal)
    assert found.outcome == "reversed"
    assert all(found.distribution.satisfies(premise) for premise in premises)
    assert not found.distribution.satisfies(goal)
    assert found.distribution.support().satisfies(goal)
