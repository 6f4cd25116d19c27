"""Obtainability: the search, the command, and what the kernel rejects."""

import json
import subprocess
from copy import deepcopy
from fractions import Fraction
from itertools import product
from pathlib import Path
from time import perf_counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

import cieq
from benchmarks.obtain import random_cases
from cieq import InputError, Notice, Rejected, Relation
from cieq.kernel.obtainability import check_obtain
from cieq.kernel.statements import Independence, Not
from cieq.kernel.witnesses import Table
from cieq.search.budget import Budget, OutOfTime, OutOfWork
from cieq.search.reals import solve_reals
from cieq.search.weights import Weighting, find_weights

PAPER = Path(__file__).parents[1] / "theorems" / "paper"
FIGURE_3, STUDENY = PAPER / "figure3.csv", PAPER / "studeny.cieq"


def digits(columns, rows):
    return Relation(columns, [tuple(map(int, row)) for row in rows.split()])


SQUARE = digits("A, B", "00 01 10 11")
CORNER = digits("A, B", "00 01 10")


def budget():
    return Budget(5e6, perf_counter() + 60)


@pytest.fixture(scope="module")
def records():
    found = {
        "table": cieq.obtain(digits("A, B, C", "000 001 010 100 110"), ["A _||_ B"]),
        "missing-row": cieq.obtain(CORNER, "A _||_ B"),
        "polynomial": cieq.obtain(FIGURE_3, STUDENY),
        "consequence": cieq.obtain(FIGURE_3, STUDENY, by="consequence"),
        "forced": cieq.obtain(digits("A, B", "00 01"), ["not A _||_ B"]),
    }
    return {kind: json.loads(json.dumps(result.to_json())) for kind, result in found.items()}


def test_each_kind_of_certificate_is_found_and_accepted(records):
    for kind, record in records.items():
        assert record["certificate"]["kind"] == kind.replace("forced", "consequence")
        assert check_obtain(record) == ("obtainable" if kind == "table" else "not-obtainable")


A_B = {"independent": [["A"], ["B"]], "given": []}
A3_A4 = {"independent": [["A3"], ["A4"]], "given": []}
ALL_FOUR = [[0, 0], [0, 1], [1, 0], [1, 1]]


@pytest.mark.parametrize(
    ("kind", "path", "value", "complaint"),
    [
        ("table", "format", 2, "format"),
        ("table", "certificate", None, "certificate"),
        ("table", "certificate kind", "linear", "no certificate here"),
        ("table", "certificate kind", "proof", "no certificate here"),
        ("table", "certificate weights", ["1/5"] * 5, "a premise fails"),
        ("table", "certificate weights", ["1/4", "0", "1/4", "1/4", "1/4"], "above 0"),
        ("table", "certificate rows 1 2", 7, "exactly the relation's rows"),
        ("table", "certificate columns", ["B", "A", "C"], "exactly the relation's rows"),
        ("table", "relation rows 1 2", "1", "exactly the relation's rows"),
        ("table", "relation rows 1", [0, 0, 0], "twice"),
        ("table", "relation rows", [], "at least one row"),
        ("table", "variables", ["A", "B", "C", "D"], "no column"),
        ("table", "premises 0", {"not": A_B}, "does not break"),
        ("table", "premises 0", {"join": [["A"], ["B"]]}, "join"),
        ("missing-row", "certificate rows", [0, 0], "not missing"),
        ("missing-row", "certificate rows", [2, -2], "refers to nothing"),
        ("missing-row", "certificate rows", [2], "malformed"),
        ("missing-row", "certificate premise", 1, "refers to nothing"),
        ("missing-row", "certificate statement given", ["A"], "differ on the condition"),
        ("missing-row", "certificate statement independent", [["A"], ["A"]], "no part"),
        ("missing-row", "relation rows", ALL_FOUR, "not missing"),
        ("missing-row", "premises 0", {"not": A_B}, "no part"),
        ("missing-row", "premises 0", {"dag": {"A": [], "B": ["A"]}}, "no part"),
        ("missing-row", "premises 0", {"graph": {"A": ["B"]}}, "no part"),
        ("polynomial", "certificate terms 0 times", "2", "does not equal"),
        ("polynomial", "certificate terms 0 times", "1/2", "whole number"),
        ("polynomial", "certificate terms 0 monomial", [6], "weights of rows"),
        ("polynomial", "certificate terms 0 statement", A3_A4, "no part"),
        ("polynomial", "certificate terms 0 monomial", [0] * 6_000_000, "too large"),
        ("polynomial", "certificate equals 0 times", "-1", "not positive"),
        ("polynomial", "certificate equals 0 times", "0", "not positive"),
        ("polynomial", "certificate terms", [], "does not equal"),
        ("polynomial", "certificate", {"kind": "polynomial", "terms": [], "equals": []}, "not pos"),
        ("consequence", "certificate statement independent", [["A1"], ["A2"]], "rows satisfy"),
        ("consequence", "certificate statement independent", [["A1"], ["A3"]], "does not reach"),
        ("consequence", "certificate statement", None, "does not reach"),
        ("consequence", "certificate forced", [A3_A4], "do not force"),
        ("consequence", "certificate proof", None, "kind"),
        ("consequence", "premises", [], "refers to nothing"),
        ("forced", "relation rows", ALL_FOUR, "do not force"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_the_kernel_rejects(records, kind, path, value, complaint):
    record = inner = deepcopy(records[kind])
    *keys, last = (int(key) if key.isdigit() else key for key in path.split())
    for key in keys:
        inner = inner[key]
    inner[last] = value
    with pytest.raises(Rejected, match=complaint):
        check_obtain(record)


def test_a_counter_example_is_no_proof_of_a_consequence(records):
    record = deepcopy(records["consequence"])
    record["premises"] = []
    record["certificate"]["proof"] = {"kind": "table", **record["relation"], "weights": ["1/6"] * 6}
    with pytest.raises(Rejected, match="no proof"):
        check_obtain(record)


def test_a_positive_proof_says_nothing_of_obtainability():
    premises, one_coin = ["A _||_ B | C", "A _||_ C | B"], digits("A, B, C", "000 111")
    record = cieq.obtain(one_coin, premises).to_json()
    assert record["verdict"] == "obtainable"
    proof = cieq.implies(premises, "A _||_ B", "positive").certificate
    record["certificate"] = {"kind": "consequence", "statement": A_B, "forced": [], "proof": proof}
    with pytest.raises(Rejected, match="intersection is not sound"):
        check_obtain(record)


def places(data):
    for key in data if isinstance(data, dict) else range(len(data)):
        yield data, key
        if isinstance(data[key], dict | list):
            yield from places(data[key])


def test_damage_anywhere_is_harmless_or_rejected(records):
    for record in deepcopy(records).values():
        verdict = record["verdict"]
        for holder, key in list(places(record)):
            kept = holder[key]
            for holder[key] in (None, [[]], {}, -1, "x", True):
                try:
                    assert check_obtain(record) == verdict
                except Rejected:
                    continue
            holder[key] = kept


@pytest.mark.parametrize("values", [2, 3])
def test_random_relations_with_their_emvds_are_decided(values):
    for relation, premises in random_cases(60, values, seed=7):
        result = cieq.obtain(relation, premises)
        if result:  # raises when unknown
            assert result.distribution.is_obtainable_from(relation)
            assert all(result.distribution.satisfies(premise) for premise in premises)
        assert str(result)


@pytest.mark.parametrize(
    ("relation", "premises", "kind"),
    [
        (SQUARE, [], "table"),
        (SQUARE, ["not A _||_ B"], "table"),
        (CORNER, ["not A _||_ B"], "table"),
        (SQUARE, ["A -> B"], "missing-row"),
        (SQUARE, ["A _||_ B", "not B _||_ A"], "consequence"),
        (digits("A, B", "00 11"), ["not A -> B"], "consequence"),
        (digits("A, B, C", "000 011 101 110"), ["A _||_ B _||_ C"], "missing-row"),
        (digits("A, B, C", "000 011 101 111 001"), ["dag { A -> C; B -> C }"], "table"),
        (digits("A, B, C", "000 101"), ["graph { A -- B -- C }"], "missing-row"),
        (digits("A, B, C, D", "0000 1111"), ["graph { A -- B; C -- D }"], "missing-row"),
        (digits("A, B, C, D", "0000 1111"), ["graph { A -- B -- C -- D }"], "table"),
    ],
)
def test_every_kind_of_premise(relation, premises, kind):
    result = cieq.obtain(relation, premises)
    assert result.certificate["kind"] == kind
    assert ("NOT OBTAINABLE" in str(result)) == (kind != "table")


def test_a_large_relation_is_fitted():
    rows = [(a, b, c) for a, b in product(range(30), repeat=2) for c in range(1 + (a * b) % 5)]
    result = cieq.obtain(Relation("A, B, C", rows), ["A _||_ B"])
    p = result.distribution.marginalize("A, B")
    assert p == p.marginalize("A") @ p.marginalize("B")


@pytest.mark.filterwarnings("ignore::cieq.Notice")
def test_the_certificate_keeps_the_values_as_typed(tmp_path):
    (tmp_path / "r.csv").write_text("B,A\n007,red\n7,red\n7.0,=1+1\n")
    certificate = cieq.obtain(tmp_path / "r.csv", "variables A, B\ngiven B -> A").certificate
    assert certificate["columns"] == ["B", "A"]
    assert certificate["rows"] == [["007", "red"], [7, "red"], ["7.0", "=1+1"]]


def test_values_that_print_alike_stay_apart():
    relation = Relation("A", [(None,), ("None",), (0.5,)])
    assert len(cieq.obtain(relation, []).distribution) == 3


def test_unknown_says_what_z3_reported(run):
    outcome = run("obtain", FIGURE_3, STUDENY, "--by", "weights", "--json")
    record = json.loads(outcome.stdout)
    assert (outcome.exit_code, record["verdict"], record["certificate"]) == (3, "unknown", None)
    assert "Z3 reported: unsat" in record["reason"]
    with pytest.raises(cieq.Undecided):
        bool(cieq.obtain(SQUARE, ["A _||_ B"], by="polynomial"))


def test_verify_accepts_the_output_and_notices_a_changed_verdict(run):
    outcome = run("obtain", FIGURE_3, STUDENY, "--json")
    assert outcome.exit_code == run("verify", "-", stdin=outcome.stdout).exit_code == 0
    changed = outcome.stdout.replace('"not-obtainable"', '"obtainable"')
    assert run("verify", "-", stdin=changed).exit_code == 1


@pytest.mark.parametrize(
    ("table", "problem", "message"),
    [
        ("A,B,C\n0,0,0\n", "given A _||_ B", "the column 'C' is not a variable"),
        ("a,B\n0,0\n", "given A _||_ B", "did you mean 'A'"),
        ("A,B\n0,0\n", "given A _||_ B | C", "no column for the variable 'C'"),
        ("A,B\n", "given A _||_ B", "no rows"),
        ("", "given A _||_ B", "empty"),
        ("A,B,p\n0,0,1.5\n1,1,-0.5\n", "given A _||_ B", "r.csv:3: the weight -0.5 is negative"),
        ("A,B,weight\n0,0,0.5\n1,1,0.4\n", "given A _||_ B", "sum to 0.9"),
        ("A,B,weight\n0,0,0.5\n0,0,0.5\n", "given A _||_ B", "r.csv:3: this row repeats line 2"),
        ("A,B\n0,0\n", "given join(A; B)", "p.cieq:1: a join dependency says nothing of weights"),
        ("A,B\n0,0\n", "given dag { A <-> B }", "hidden variable"),
        ("A,B\n0,0\n", "problem x\ngiven A -> B\nproblem y\ngiven B -> A", "--problem: x, y"),
    ],
)
def test_bad_input(run, tmp_path, table, problem, message):
    (tmp_path / "r.csv").write_text(table)
    (tmp_path / "p.cieq").write_text(problem)
    outcome = run("obtain", tmp_path / "r.csv", tmp_path / "p.cieq")
    assert outcome.exit_code == 2
    assert message in outcome.stderr


def test_a_column_of_weights_is_set_aside():
    with pytest.warns(Notice, match="only the rows matter"):
        assert not cieq.obtain(PAPER / "figure4.csv", STUDENY)


STATEMENTS = st.builds(Independence, st.integers(1, 7), st.integers(1, 7), st.integers(0, 7))


@given(
    st.dictionaries(st.integers(0, 7), st.integers(1, 4), min_size=1),
    st.lists(STATEMENTS, max_size=6),
)
def test_planted_weights_are_never_denied(planted, statements):
    rows, table = list(planted), Table(3, list(planted), list(planted.values()))
    premises = [s if table.satisfies(s) else Not(s) for s in statements]
    found = Table(3, rows, find_weights(3, rows, premises, budget()))
    assert min(found.weights) > 0
    assert [*map(found.satisfies, statements)] == [*map(table.satisfies, statements)]


def test_weights_with_full_support_that_break_a_goal():
    premises = [Independence(1, 4, 8), Independence(1, 8, 2), Independence(2, 4)]
    weights = find_weights(4, range(16), premises, budget(), violate=Independence(1, 2, 4))
    table = Table(4, range(16), weights)
    assert all(map(table.satisfies, premises))
    assert table.violates(Independence(1, 2, 4))


def test_z3_finds_weights_and_reports_when_there_are_none():
    wanted = Independence(1, 2)
    weights = Weighting(3, [0, 1, 2, 3, 4], [wanted]).solve(budget())
    assert Table(3, [0, 1, 2, 3, 4], weights).satisfies(wanted)
    assert find_weights(2, range(4), [wanted], budget(), violate=wanted) is None


def test_a_rounded_irrational_is_not_taken_for_weights(monkeypatch):
    root = solve_reals("(declare-const x Real) (assert (= (* x x) 2)) (assert (> x 0))", budget())
    assert 0 < abs(root["x"] ** 2 - 2) < 1e-15
    model = {f"p{i}": root["x"] + i for i in range(4)}
    monkeypatch.setattr("cieq.search.reals.solve_reals", lambda *_: model)
    with pytest.raises(OutOfWork, match="irrational"):
        Weighting(2, range(4), [Independence(1, 2), Not(Independence(2, 1))]).solve(budget())


def test_z3_is_stopped_at_the_deadline(monkeypatch):
    def stuck(command, timeout, **_):
        assert timeout <= 60
        raise subprocess.TimeoutExpired(command, timeout)

    monkeypatch.setattr(subprocess, "run", stuck)
    with pytest.raises(OutOfTime):
        solve_reals("", budget())


def test_theorem_10_on_other_names_and_larger_sides():
    premises = ["P, Q _||_ R | S, T", "S _||_ T | P, Q", "S _||_ T | R", "P, Q _||_ R"]
    found = cieq.theorem10(premises, "S _||_ T")
    assert found.applies
    assert all(found.relation.satisfies(premise) for premise in premises)
    assert not found.relation.satisfies("S _||_ T")
    assert found.by_consequence.verdict == found.by_polynomial.verdict == "not-obtainable"


def test_theorem_10_builds_a_distribution_where_random_rows_fail():
    premises = ["A _||_ B | C, D", "C _||_ D | A", "C _||_ D | B", "A _||_ B", "-> E"]
    distribution = cieq.theorem10(premises, "C _||_ D").distribution
    assert len(distribution) >= 6
    assert all(distribution.satisfies(premise) for premise in premises)


def test_theorem_10_needs_a_divergence_and_a_true_counter_example():
    assert "semantics agree" in str(cieq.theorem10(["A _||_ B, C"], "A _||_ B"))
    for rows, message in [("0000", "satisfies the goal"), ("0000 1111", "violates the premise")]:
        with pytest.raises(InputError, match=message):
            cieq.theorem10(STUDENY, "A3 _||_ A4", relation=digits("A1, A2, A3, A4", rows))


def test_the_theorem_10_command(run):
    outcome = run("theorem10", STUDENY, "--relation", FIGURE_3)
    assert outcome.exit_code == 0
    assert outcome.stdout.count("NOT OBTAINABLE") == 2
    assert run("theorem10", STUDENY, "--timeout", "0").exit_code == 2


def test_theorem10_as_json(run, tmp_path):
    saved = tmp_path / "saved.jsonl"
    lines = run("theorem10", STUDENY, "--json", "--certificates", saved).stdout.splitlines()
    record = json.loads(lines[-1])
    assert (record["outcome"], record["relational"]["verdict"]) == ("applies", "not-implied")
    assert cieq.verify(record["by_polynomial"]) == "not-obtainable"
    assert sum(map(Fraction, record["distribution"]["weights"])) == 1
    assert cieq.verify(saved)[-4:] == ["implied", "not-implied", *["not-obtainable"] * 2]
