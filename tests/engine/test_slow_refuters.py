"""Each slow method alone in the engine, where the kernel checks whatever it finds."""

import subprocess
import sys
from contextlib import contextmanager
from fractions import Fraction

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import cieq
from cieq.engine import Reasoner
from cieq.engine.methods import DISTRIBUTION, METHODS, RELATION
from cieq.kernel.codes import Linear
from cieq.kernel.statements import Semantics
from cieq.provers.cone import elementary
from cieq.refuters.catalogue import witnesses
from tests import oracles

BY_NAME = {method.name: method for method in METHODS}
CODE, MAPPING = BY_NAME["linear code"], BY_NAME["mapped catalogue"]
FEW_VARIABLES, LEMMAS = BY_NAME["few variables"], BY_NAME["lemmas"]
STUDENY = "AB|CD CD|A CD|B AB| CD|"  # the last statement is the goal
ONLY_FOR_RELATIONS = "AC|D AD|B BC| AC|"
NEEDS_THREE_VALUES = "AB| AC|D AD|BC BC|D AC|"  # under `positive`
HARD_ON_FIVE = "AB|CE AD| AD|BCE BE|A BE|CD CD|BE DE|C AD|E"


@contextmanager
def alone(method):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("cieq.engine.METHODS", [method])
        yield


def spelled(short):
    *premises, goal = (
        f"{s[0]} _||_ {s[1]} | {', '.join(s[3:])}".rstrip("| ") for s in short.split()
    )
    return premises, goal


def ask(method, premises, goal, semantics):
    with alone(method):
        return cieq.implies(premises, goal, semantics=semantics, timeout=60)


def refutes(method, size, holds, statements, semantics):
    """The statements that hold in a planted witness do not imply the first that fails."""
    premises = list(filter(holds, statements))
    goals = [s for s in statements if s not in premises]
    assume(goals)
    with alone(method):
        reasoner = Reasoner(oracles.variables(size), premises)
        answer = reasoner.decide(goals[0], Semantics(semantics), timeout=60)
    return answer.verdict == "not-implied"


def pools(statements):
    return st.lists(statements, min_size=12, max_size=12)


@given(table=oracles.tables(4), pool=pools(oracles.independences(4, True) | oracles.joins(4)))
@settings(max_examples=40)
def test_a_planted_relation_is_never_missed(table, pool):
    assert refutes(RELATION, 4, lambda s: oracles.holds(table, s, False), pool, "relational")


@given(data=st.data(), prime=st.sampled_from([2, 3]), pool=pools(oracles.independences(6, True)))
@settings(max_examples=25)
def test_a_planted_code_is_never_missed(data, prime, pool):
    form = st.dictionaries(st.integers(0, 2), st.integers(1, prime - 1))
    forms = {v: data.draw(st.lists(form, min_size=1, max_size=2)) for v in range(6)}
    assert refutes(CODE, 6, Linear(6, prime, forms).satisfies, pool, "probabilistic")


@pytest.mark.parametrize("semantics", ["probabilistic", "relational"])
@given(data=st.data(), pool=pools(oracles.independences(7, True)))
@settings(max_examples=15)
def test_a_planted_mapping_is_never_missed(semantics, data, pool):
    table = data.draw(st.sampled_from([t for t in witnesses(semantics) if len(t.rows) > 2]))
    columns = data.draw(st.lists(st.integers(0, 15), min_size=7, max_size=7))
    image = {}
    for row, weight in zip(table.rows, table.weights or [1] * len(table.rows), strict=True):
        values = tuple(row & table.spread(own) for own in columns)
        image[values] = image.get(values, 0) + weight
    weighted = semantics == "probabilistic"
    assert refutes(MAPPING, 7, lambda s: oracles.holds(image, s, weighted), pool, semantics)


@given(table=oracles.tables(4), pool=pools(oracles.independences(4, True)))
@settings(max_examples=25)
def test_the_numerical_search_refutes_what_a_planted_table_does(table, pool):
    assert refutes(DISTRIBUTION, 4, lambda s: oracles.holds(table, s, True), pool, "probabilistic")


@pytest.mark.parametrize(
    ("method", "short", "semantics"),
    [
        (RELATION, STUDENY, "relational"),
        (MAPPING, STUDENY, "relational"),
        (MAPPING, ONLY_FOR_RELATIONS, "probabilistic"),
        (DISTRIBUTION, ONLY_FOR_RELATIONS, "probabilistic"),
        (DISTRIBUTION, NEEDS_THREE_VALUES, "positive"),
        (DISTRIBUTION, HARD_ON_FIVE, "probabilistic"),
        # Its first solution in floats has no rational point nearby.
        (DISTRIBUTION, "BE|D AB|E CD|AB BE|A BE| DE|AC BD|C DE|A", "probabilistic"),
    ],
)
def test_a_hard_goal_is_refuted_the_same_way_each_time(method, short, semantics):
    first, second = (ask(method, *spelled(short), semantics) for _ in range(2))
    assert first.verdict == "not-implied"
    assert first.certificate == second.certificate


def test_descent_reaches_a_witness_with_many_values():
    short = "AC|B AC|DE AD| BC| BC|E BD|ACE BD|AE BD|E BE|C CD|ABE CE|AD DE|AB CE|BD"
    assert ask(DISTRIBUTION, *spelled(short), "probabilistic").verdict == "not-implied"


def test_numerical_weights_become_simple_fractions():
    result = ask(DISTRIBUTION, *spelled(HARD_ON_FIVE), "probabilistic")
    assert max(Fraction(weight).denominator for weight in result.certificate["weights"]) <= 1000


def test_the_mapped_catalogue_ends_on_a_true_goal():
    result = ask(MAPPING, *spelled(STUDENY), "probabilistic")
    assert result.verdict == "unknown"
    assert "Every method ended" in result.reason


def test_a_relation_breaks_a_cyclic_join():
    premises = ["A _||_ B", "B _||_ C", "A _||_ C"]
    result = ask(RELATION, premises, "join(A, B; B, C; A, C)", "relational")
    assert result.verdict == "not-implied"


def test_with_full_support_an_fd_makes_a_constant():
    premises, goal = spelled(NEEDS_THREE_VALUES.replace("AB|", "AB|E"))
    result = ask(DISTRIBUTION, [*premises, "A -> E"], goal, "positive")
    assert "E" not in result.certificate["columns"]


@pytest.mark.parametrize(
    ("short", "semantics"),
    [(NEEDS_THREE_VALUES, "positive"), (HARD_ON_FIVE, "probabilistic"), (STUDENY, "relational")],
)
def test_a_core_is_found_among_many_variables(short, semantics):
    premises, goal = spelled(short)
    others = [f"{'ABCD'[i % 4]} _||_ X{i} | X{(i + 1) % 30}, X{(i + 7) % 30}" for i in range(30)]
    result = ask(FEW_VARIABLES, [*others, *premises], goal, semantics)
    assert set(result.certificate["columns"]) <= set("ABCDE")


def test_a_large_graph_is_restricted_to_few_variables():
    path = " -- ".join(f"X{i}" for i in range(20))
    premises = [f"graph {{ {path} }}", "join(X1, Y; Y, X3; X1, X3)"]
    result = ask(FEW_VARIABLES, premises, "join(X1; X2, Y; X3)", "relational")
    assert result.verdict == "not-implied"


def test_lemmas_reach_a_goal_that_one_chase_does_not():
    short = "AB| AB|CD AC|B AD|BE AE|C BD| BE|AD CD|AE CE|ABD CE|BD DE|AB DE|A"
    result = ask(LEMMAS, *spelled(short), "relational")
    assert result.verdict == "implied"


def test_each_stored_positive_witness_has_full_support_and_a_structure_of_its_own():
    tables = witnesses("positive")
    assert all(table.full_support() for table in tables)
    assert len({tuple(map(t.satisfies, elementary(4))) for t in tables}) == len(tables)


def test_easy_goals_load_no_slow_method():
    script = (
        "import sys, cieq; cieq.implies(['A _||_ B, C'], 'A _||_ B | C');"
        "cieq.implies(['A _||_ B'], 'A _||_ B | C'); print({'z3', 'numpy'} & set(sys.modules))"
    )
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert printed.stdout == "set()\n"
