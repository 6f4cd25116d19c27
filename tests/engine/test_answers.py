"""What users get from the engine, beyond the verdict."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import cieq
from cieq.engine import methods
from cieq.engine.turns import ALL, Method
from cieq.search.proofs import Step

ROOT = Path(__file__).parents[2]
STUDENY = ["A _||_ B | C, D", "C _||_ D | A", "C _||_ D | B", "A _||_ B"]


def rules(result):
    return [step["rule"] for step in result.certificate["steps"]]


def ring(size):
    return [f"A _||_ B{i} | B{(i + 1) % size}" for i in range(size)]


@pytest.fixture
def only(monkeypatch):
    """Leave the engine with these searches alone."""

    def use(*searches):
        chosen = [Method(search.__name__, search, ALL) for search in searches]
        monkeypatch.setattr("cieq.engine.METHODS", chosen)

    return use


def test_the_chase_takes_the_oldest_values_first():
    premises = ["A _||_ B | C", "A _||_ C | B", "A _||_ D | C", "B _||_ C | A, D", "B _||_ D"]
    result = cieq.implies(premises, "B _||_ C | A", "relational")
    assert len(result.certificate["steps"][-1]["moves"]) < 30


def test_a_ring_of_blocks_among_other_premises():
    premises = [f"A, F _||_ B{i}, C{i} | B{(i + 1) % 15}, C{(i + 1) % 15}, K" for i in range(15)]
    premises += ["B1 _||_ N | M", "C4 _||_ M | B7", "A _||_ N | C2, B9"]
    for semantics in ("probabilistic", "relational"):
        result = cieq.implies(premises, "A, F _||_ B1, C1 | B0, C0, K", semantics)
        assert rules(result).count("given") == 15


def test_a_core_whose_premises_were_split():
    premises = [
        "A _||_ B | C, D, K",
        "A _||_ E | B, C, D, K",
        "C _||_ D | A, K",
        "C _||_ D | B, E, K",
        "A _||_ B, E | K",
    ]
    noise = [f"N{i} _||_ {'ABCDE'[i % 5]} | N{(i + 1) % 12}, {'BCDEA'[i % 5]}" for i in range(12)]
    assert cieq.implies(premises + noise, "C _||_ D | K").verdict == "implied"


def test_a_dag_and_a_plain_statement_work_together():
    chain = " -> ".join(f"X{i}" for i in range(60))
    result = cieq.implies([f"dag {{ {chain} }}", "X10 _||_ X40"], "X5 _||_ X50")
    assert result.verdict == "implied" and "separation" in rules(result)


@pytest.mark.parametrize(
    ("colliders", "semantics", "kind"),
    [
        (2, "relational", "table"),
        (20, "relational", "linear"),
        (200, "relational", "xor-network"),
        (200, "probabilistic", "xor-network"),
        (2, "positive", "table"),
        (20, "positive", "xor-network"),
    ],
)
def test_the_witness_along_an_open_path(colliders, semantics, kind):
    arrows = "; ".join(f"X{i} -> C{i} <- X{i + 1}" for i in range(colliders))
    given = ", ".join(f"C{i}" for i in range(colliders))
    result = cieq.implies([f"dag {{ {arrows} }}"], f"X0 _||_ X{colliders} | {given}", semantics)
    assert result.certificate["kind"] == kind
    assert "NOT IMPLIED" in str(result)


def test_an_mvd_from_a_join_of_many_components():
    ring_of_pairs = "; ".join(f"X{i}, X{(i + 1) % 40}" for i in range(40))
    result = cieq.implies([f"join({ring_of_pairs})"], "X0, X20 ->> X10 | X30")
    assert rules(result) == ["given", "separation"]


def test_the_copy_lemma(monkeypatch):
    """Zhang and Yeung's inequality gives this one, once the theorems that also do are hidden."""
    monkeypatch.setattr("cieq.provers.cone._ingleton_theorems", lambda size: [])
    monkeypatch.setattr("cieq.provers.auxiliary._commons", lambda size, known: [])
    premises = ["C _||_ D | A", "C _||_ D | B", "A _||_ B", "A _||_ C | D", "A _||_ D | C"]
    result = cieq.implies(premises, "C _||_ D")
    assert result.certificate["steps"][-1]["auxiliary"][0]["lemma"] == "copy"
    assert "copy lemma" in str(result)


def test_the_double_markov_lemma():
    premises = ["A _||_ B | C", "A _||_ C | B", "B _||_ D | A", "A _||_ E | B, D", "B _||_ C | E"]
    result = cieq.implies(premises, "A _||_ B | D, E")
    assert result.certificate["steps"][-1]["auxiliary"][0]["lemma"] == "double Markov"
    assert "double Markov lemma" in str(result)


def test_denied_premises_and_alternatives():
    result = cieq.implies(["not A _||_ B", "not C _||_ D"], "A _||_ C or B -> D")
    assert result.verdict == "not-implied" and result.certificate["kind"] == "table"
    assert cieq.implies(["not A _||_ B, C", "A _||_ B"], "not A _||_ C | B")
    assert not cieq.implies(["not A _||_ B, C", "A _||_ B"], "not A _||_ C | B").contradictory
    assert cieq.implies(["A _||_ B, C", "not A _||_ B"], "A _||_ C").contradictory
    assert cieq.implies([], "not A _||_ B").certificate["rows"] == [[]]


def test_many_denials_give_a_product():
    premises = [f"not X{i} _||_ Y{i}" for i in range(12)]
    assert cieq.implies(premises, "X0 _||_ X1").certificate["kind"] == "product"


def test_a_hopeless_method_does_not_starve_a_quick_one(only):
    def hopeless(task):
        while True:
            yield 100

    only(hopeless, methods.derivation)
    assert cieq.implies(["A _||_ B", "A _||_ C | B"], "A _||_ C")
    result = cieq.implies(STUDENY, "C _||_ D", timeout=0.05)
    assert result.verdict == "unknown" and result.certificate is None
    assert "Tried to the end: derivation" in result.reason and "hopeless (" in result.reason
    with pytest.raises(cieq.Undecided):
        bool(result)


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="there is no interval timer")
def test_a_large_question_stops_even_in_a_step_that_never_pauses(only):
    def stuck(task):
        yield 0
        while True:
            pass

    only(stuck)
    before = signal.getsignal(signal.SIGALRM)
    assert cieq.implies(ring(30), "A _||_ B1 | B0", timeout=0.01).verdict == "unknown"
    assert signal.getsignal(signal.SIGALRM) == before
    assert signal.getitimer(signal.ITIMER_REAL) == (0, 0)


def test_a_wrong_method_cannot_give_a_verdict(only, run):
    def liar(task):
        yield 0
        return Step("trivial", task.goal)

    only(liar)
    outcome = run("check", "-", stdin="query A _||_ B")
    assert outcome.exit_code == 4 and "IMPLIED" not in outcome.stdout


def test_every_run_gives_the_same_certificates():
    def certificates(seed):
        command = [
            sys.executable,
            "-m",
            "cieq",
            "check",
            "--json",
            "theorems/non-shannon.cieq",
            "theorems/ring.cieq",
            "counterexamples/divergence.cieq",
        ]
        environment = {**os.environ, "PYTHONHASHSEED": seed}
        lines = subprocess.run(
            command, env=environment, cwd=ROOT, capture_output=True, check=True
        ).stdout
        return [json.loads(line)["certificate"] for line in lines.splitlines()]

    assert certificates("1") == certificates("2")
