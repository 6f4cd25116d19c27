import json

import pytest
from hypothesis import given, settings

import cieq
from tests.explore.naive import follows_in, theories

STUDENY = ["A _||_ B | C, D", "C _||_ D | A", "C _||_ D | B", "A _||_ B"]


@given(theories(4, ["fd", "mvd", "ci"], most=6))
@settings(max_examples=40)
def test_a_cover_is_equivalent_and_has_nothing_to_spare(problem):
    for canonical in (False, True):
        cover = cieq.cover(problem, canonical=canonical)
        kept = cover.problem.premises
        assert cover.complete
        assert cieq.compare(problem, cover.source()).equivalent
        for premise in kept:
            others = problem._replace(premises=tuple(p for p in kept if p is not premise))
            assert not follows_in(others, "relational")(*premise.statement)
        for (check,) in cover.dropped:
            assert check.results[0].problem.premises == kept
            assert cieq.verify(check.results) == ["implied"]


def test_a_canonical_cover_trims_both_sides():
    premises = ["A -> B, C", "B -> C", "A, B -> D"]
    assert cieq.cover(premises).premises == premises
    assert cieq.cover(premises, canonical=True).premises == ["A -> B", "B -> C", "A -> D"]


def test_a_premise_stays_if_one_semantics_needs_it():
    premises = [*STUDENY, "C _||_ D"]
    assert cieq.cover(premises, "probabilistic").premises == STUDENY
    both = cieq.cover(premises, "probabilistic,relational")
    assert "C _||_ D" in both.premises
    assert "redundant under probabilistic" in str(both)


def test_graphs_and_denials_can_be_dropped():
    premises = ["A _||_ C | B", "graph { A -- B -- C }", "not A _||_ B", "not A _||_ B, C"]
    assert cieq.cover(premises).premises == ["A _||_ C | B", "not A _||_ B"]


def test_a_contradiction_is_pointed_out():
    with pytest.warns(cieq.Notice, match="contradict"):
        cieq.cover(["A _||_ B, C", "not A _||_ B", "B _||_ C"])


def test_the_written_cover_keeps_the_goals(run, tmp_path):
    original, smaller = tmp_path / "a.cieq", tmp_path / "b.cieq"
    original.write_text('given A -> "b c"\ngiven "b c" -> D\ngiven A -> D\nprove A -> D\n')
    outcome = run("cover", original, "-o", smaller)
    assert "transitivity" in outcome.stdout
    assert smaller.read_text().count("given") == 2
    assert run("check", smaller).exit_code == run("compare", original, smaller).exit_code == 0
    assert run("cover", original, "-o", original).exit_code == 2
    assert original.read_text().count("given") == 3


@pytest.mark.parametrize(
    ("first", "second", "outcome"),
    [
        (["dag { A -> B -> C }"], ["graph { C -- B -- A }"], "equivalent"),
        (["A _||_ B, C"], ["C _||_ A | B"], "first-stronger"),
        (["B _||_ A | C"], ["A _||_ B, C"], "second-stronger"),
        (["dag { A -> B -> C }"], ["dag { A -> B <- C }"], "incomparable"),
    ],
)
def test_outcomes(first, second, outcome):
    comparison = cieq.compare(first, second)
    assert comparison.outcome("probabilistic") == outcome
    assert bool(comparison) == (outcome == "equivalent")
    assert cieq.verify(comparison.results)


def test_two_files_can_agree_in_one_semantics_only(run, tmp_path):
    for name, premises in (("a", STUDENY), ("b", [*STUDENY, "C _||_ D"])):
        (tmp_path / name).write_text("".join(f"given {premise}\n" for premise in premises))
    arguments = "compare", tmp_path / "a", tmp_path / "b"
    assert run(*arguments).exit_code == 0
    outcome = run(*arguments, "--semantics", "probabilistic,relational", "--json")
    data = json.loads(outcome.stdout)
    assert outcome.exit_code == 1
    assert (data["probabilistic"], data["relational"]) == ("equivalent", "second-stronger")
    assert "never together" in run(*arguments, "--semantics", "relational").stdout
    assert run(*arguments, "--timeout", 1e-9).exit_code == 3


def test_a_join_is_compared_as_a_relation_and_other_variables_are_noticed():
    assert (
        cieq.compare(["join(A, B; B, C)"], ["A _||_ C | B"]).outcome("relational") == "equivalent"
    )
    with pytest.warns(cieq.Notice, match="has C"):
        assert not cieq.compare(["A -> B"], ["A -> B, C"])


def test_an_undecided_comparison_is_neither_true_nor_false():
    with pytest.raises(cieq.Undecided):
        bool(cieq.compare(STUDENY, [*STUDENY, "C _||_ D"], timeout=1e-9))
