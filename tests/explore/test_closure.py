import json
import random
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import cieq
from cieq.explore.structures import ground_of
from cieq.kernel.rules import follows
from cieq.kernel.statements import Independence
from cieq.language import source
from tests.explore.naive import every_statement, follows_in, theories

STUDENY = Path(__file__).parents[2] / "examples" / "studeny.cieq"


def texts(closure, semantics):
    return [result.goal.text for result in closure.listings[semantics].implied]


def test_the_semantics_differ_on_studenys_example(run):
    closure = cieq.closure(STUDENY)
    assert set(texts(closure, "probabilistic")) - set(texts(closure, "relational")) == {
        "A3 _||_ A4"
    }
    assert [(r.goal.text, r.semantics) for r in closure.differences] == [
        ("A3 _||_ A4", "relational")
    ]
    assert set(cieq.verify(closure.results)) == {"implied", "not-implied"}
    marked = [line.split() for line in run("closure", STUDENY).stdout.splitlines() if "◀" in line]
    assert marked == [["A3", "⊥", "A4", "yes", "no", "◀"]]


def test_only_maximal_statements_are_listed():
    closure = cieq.closure(["A _||_ B", "A _||_ C | B", "A _||_ D | B, C"])
    assert texts(closure, "probabilistic") == ["A _||_ B, C, D"]


def test_intersection_needs_positivity():
    closure = cieq.closure(["X _||_ Y | W", "X _||_ W | Y"], "probabilistic,positive")
    assert texts(closure, "positive") == ["X _||_ Y, W"]
    assert len(texts(closure, "probabilistic")) == 2


def test_unions_of_unrelated_fds_are_left_out():
    premises = [f"K{i} -> V{i}" for i in range(30)]
    assert texts(cieq.closure(premises), "relational") == premises


def test_an_mvd_and_an_fd_give_a_new_fd():
    closure = cieq.closure("variables A, B, C\ngiven A ->> B\ngiven C -> B\n")
    assert texts(closure, "relational") == ["A -> B", "C -> B"]


def test_a_cyclic_join_and_a_hidden_cause():
    joined = cieq.closure(["join(A, B; B, C; A, C; C, D)"])
    assert texts(joined, "relational") == ["C ->> A, B | D"]
    hidden = cieq.closure(["dag { A -> B; B <-> C }"])
    assert texts(hidden, "probabilistic") == ["A _||_ C"]


def test_a_long_chain_has_a_short_closure():
    closure = cieq.closure([f"graph {{ {' -- '.join(f'X{i}' for i in range(16))} }}"])
    assert closure.complete
    assert not closure.listings["probabilistic"].all_maximal
    assert [s.given for s in closure.statements] == [1 << v for v in range(1, 15)]
    assert all(s.scope == 2**16 - 1 for s in closure.statements)


@given(theories(4, ["fd", "mvd", "ci", "ci"], most=3), st.sampled_from(list(cieq.Semantics)))
@settings(max_examples=50)
def test_the_listing_gives_exactly_what_the_engine_proves(problem, semantics):
    closure = cieq.closure(problem, semantics)
    assert closure.complete
    listed = [result.goal.statement for result in closure.listings[semantics].implied]
    by_engine = follows_in(problem, semantics)

    def determined(given):
        return given | sum(
            {1 << v for x, y, z in listed for v in range(4) if (x & y) >> v & 1 and not z & ~given}
        )

    for x, y, z in every_statement(4):
        free = ~determined(z)
        widened = [
            Independence(determined(a | c) & ~c, determined(b | c) & ~c, c) for a, b, c in listed
        ]
        rest = Independence(x & free, y & free, z)
        by_listing = not (rest.left and rest.right) or any(follows(rest, s) for s in widened)
        assert by_listing == by_engine(x, y, z), (x, y, z)
    assert not any(follows(a, b) for a in listed for b in listed if a != b)


@pytest.mark.parametrize("semantics", ["probabilistic", "relational"])
def test_closures_on_four_variables_are_the_published_ones(shared, semantics):
    ground, rng = ground_of(4), random.Random(1)
    lines = (shared / "data" / "four-variables" / f"{semantics}.txt").read_text().split()
    for _ in range(15):
        chosen = rng.sample(range(24), 5)
        models = [line for line in lines if all(line[e] == "0" for e in chosen)]
        premises = [f"given {source(ground.statements[e], ground.variables)}\n" for e in chosen]
        listed = cieq.closure("variables A, B, C, D\n" + "".join(premises), semantics).statements
        for e, statement in enumerate(ground.statements):
            assert any(follows(statement, s) for s in listed) == all(m[e] == "0" for m in models)


def test_a_listing_that_is_cut_short_says_so(run):
    text = "given " + " _||_ ".join(f"X{i}" for i in range(12))
    outcome = run("closure", "-", "--limit", 2, stdin=text)
    assert outcome.exit_code == 3
    assert "Cut short (probabilistic): the limit of 2 statements" in outcome.stdout
    data = json.loads(run("closure", "-", "--max-seconds", 1e-9, "--json", stdin=text).stdout)
    assert not data["probabilistic"]["complete"]
    assert "time limit" in data["probabilistic"]["cut_short"]


def test_undecided_statements_are_listed(run):
    outcome = run("closure", STUDENY, "--timeout", 1e-9)
    assert outcome.exit_code == 3
    assert "• A3 ⊥ A4\n" in outcome.stdout.partition("Undecided (probabilistic)")[2]
    assert "Whatever else" not in outcome.stdout


def test_certificates_can_be_saved_and_verified(run, tmp_path):
    assert run("closure", STUDENY, "--certificates", tmp_path / "c.jsonl").exit_code == 0
    assert run("verify", tmp_path / "c.jsonl").exit_code == 0


@pytest.mark.parametrize("command", ["closure", "design"])
@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("given A _||_ B, C\ngiven not A _||_ B", [], "<stdin>:2: the premises contradict"),
        ("given join(A, B; B, C)", ["--semantics", "positive"], "a join has no positive reading"),
        ("given A -> B", ["--limit", 0], "the limit is 0"),
        ("given A -> B", ["--timeout", "nan"], "the time limit is nan"),
        ("given A -> B", ["--max-seconds", -1], "the time limit is -1"),
    ],
)
def test_bad_input(run, command, text, options, message):
    outcome = run(command, "-", *options, stdin=text)
    assert outcome.exit_code == 2
    assert message in outcome.stderr
