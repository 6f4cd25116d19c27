"""Statements as they stand in papers and homework, and the places that they may come from."""

from pathlib import Path

import pytest

import cieq
from cieq.render import html, latex
from cieq.render.document import Math, Paragraph

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.mark.parametrize(
    "text",
    [
        r"X \mathrel{\perp\!\!\!\perp} Y \mid Z",
        r"X {\perp\mspace{-10mu}\perp} Y \given Z",
        r"X \perp\mkern-10mu\perp Y \bigm| Z \label{eq:one}",
        r"\left( X \amalg Y \;\middle|\; Z \right)",
        r"X &\indep Y \mid Z, \\",
        r"\[ \text{X} \perp \mathrm{Y} \mid Z. \]",
        r"$X \perp Y \mid Z,$",
        r"\neg X \nperp Y \mid Z \tag{A1}",
    ],
)
def test_latex_layout_changes_nothing(text):
    assert cieq.statement(text) == cieq.statement("X _||_ Y | Z")


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        (r"\theta", "θ", True),
        ("X₁", "X_{1}", True),
        ("𝑋", "X", True),
        (r"\bar L_k", r"\bar{L}_{k}", True),
        (r"\text{unit price}", '"unit price"', True),
        (r"\text{Age}_i", "Age_i", True),
        (r"\bar L", "L", False),
        ("𝐗", "X", False),
    ],
)
def test_names_that_print_alike_are_one_variable(one, other, same):
    assert bool(cieq.implies(f"{one} -> W", f"{other} -> W")) == same


def test_ranges():
    problem = cieq.parse("variables X1, ..., X12\ngiven X2, …, X4 --> X12")
    assert problem.variables.all == tuple(f"X{k}" for k in range(1, 13))
    assert str(problem).endswith("given X2, X3, X4 -> X12")
    assert cieq.implies(r"X_{8}, \ldots, X_{11} \perp Y", "X_9, X_10 _||_ Y")


def test_decorated_names_are_typeset():
    blocks = [Paragraph(Math(r"\bar{A}_k ⊥ Y^{\bar a} | \bm X"))]
    assert latex.write(blocks).startswith(r"$\bar{A}_{k} ")
    assert latex.write(blocks).endswith(r"Y^{\bar{a}} \mid  \boldsymbol{X}$")
    assert "\\" not in html.write(blocks) and "<b>X</b>" in html.write(blocks)


def test_each_line_of_a_text_is_a_statement():
    premises = "\n  A _||_ B  # first\n\n  A _||_ C |\tB\n"
    assert cieq.implies(premises, "A _||_ B, C", variables="A, B, C")
    assert len(cieq.parse(premises).premises) == 2
    with pytest.raises(cieq.InputError, match="one statement is needed"):
        cieq.implies([], "A -> B\nB -> C")


def test_premises_come_from_the_same_places_everywhere():
    path = EXAMPLES / "studeny.cieq"
    for source in (path, str(path), path.read_text(encoding="utf-8")):
        assert cieq.implies(source, "A3 _||_ A4", "probabilistic")
    assert cieq.implies("problem -> fix", "problem, A -> fix")
    assert cieq.parse("given ->> A | B").variables.all == ("A", "B")
    assert cieq.cover("A -> B").premises == ["A -> B"]


def test_a_graph_file_is_a_theory(tmp_path):
    (tmp_path / "chain.txt").write_text("dag {\nA -> B\nB -> C\n}")
    assert cieq.compare(tmp_path / "chain.txt", "A _||_ C | B").equivalent
    assert cieq.implies(EXAMPLES / "burglary.bif", "Burglary _||_ Earthquake")


def test_a_problem_prints_as_its_file():
    problem = cieq.parse('problem p\ngiven dag { A <-> "b c" }\nrefute A _||_ "b c" under positive')
    again = cieq.parse(str(problem))
    assert str(again) == str(problem) and again.goals[0].expected == "not-implied"
    assert repr(cieq.parse("given A -> B")) == "<Problem: given ['A -> B'], goals []>"


def test_verify_takes_any_answer():
    assert cieq.verify(cieq.obtain(cieq.Relation(["A"], [(0,), (1,)]), "-> A")) == "not-obtainable"
    assert "implied" in cieq.verify(cieq.closure("A _||_ B, C"))
