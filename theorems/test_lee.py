"""Lee's lemma: if weighted rows satisfy a CI, then the rows alone satisfy the EMVD."""

from itertools import permutations, product

from hypothesis import given, settings
from hypothesis import strategies as st
from more_itertools import powerset

from cieq import ProbabilisticRelation, Relation, lee_equation

STATEMENTS = [
    form.format(*order)
    for order in permutations("ABC")
    for form in ("{} _||_ {}", "{} _||_ {} | {}", "{} _||_ {}, {}", "{} -> {}", "{}, {} -> {}")
]


def check_lemma(relation, statement):
    """Rows that violate the EMVD give an equation that no positive weights satisfy."""
    equation = lee_equation(relation, statement)
    if relation.satisfies(statement):
        assert equation is None
    else:
        assert equation.lhs.is_positive
        assert equation.rhs == 0


def test_every_binary_relation_on_three_attributes():
    relations = [Relation("A, B, C", rows) for rows in powerset(product((0, 1), repeat=3)) if rows]
    assert len(relations) == 255
    for relation, statement in product(relations, STATEMENTS):
        check_lemma(relation, statement)


@settings(derandomize=True, deadline=None, database=None)
@given(
    st.dictionaries(st.tuples(*[st.integers(0, 2)] * 5), st.integers(1, 3), min_size=1),
    st.sampled_from([*STATEMENTS, "A, B _||_ C | D, E", "A, B _||_ B, C | D", "A _||_ D _||_ E"]),
)
def test_larger_relations(weights, statement):
    distribution = ProbabilisticRelation("A, B, C, D, E", weights, normalize=True)
    check_lemma(distribution.support(), statement)
    if distribution.satisfies(statement):
        assert distribution.support().satisfies(statement)


def test_the_converse_fails():
    """All four combinations occur, but the two coins agree more often than not."""
    coins = ProbabilisticRelation("A, B", product((0, 1), repeat=2), ["0.4", "0.1", "0.1", "0.4"])
    assert coins.support().satisfies("A _||_ B")
    assert not coins.satisfies("A _||_ B")
