"""How certificates read. They are written out here, so that no change of search moves a snapshot.

Set CIEQ_UPDATE_SNAPSHOTS=1 to rewrite tests/snapshots/, then read the difference.
"""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

import cieq
from cieq.kernel.checker import Verdict, check
from cieq.kernel.data import write_statement
from cieq.language import parse_statement, spell
from cieq.render import html, latex, markdown, text
from cieq.render.recipes import recipes
from cieq.render.results import report
from cieq.result import Answer, Result
from tests.pages import Page

SNAPSHOTS = Path(__file__).parent / "snapshots"


def as_data(value, variables):
    """A certificate whose statements are written as text, with them as data."""
    if isinstance(value, list):
        return [as_data(item, variables) for item in value]
    if not isinstance(value, dict):
        return value
    data = {key: as_data(item, variables) for key, item in value.items()}
    if "statement" in data:
        data["statement"] = write_statement(
            parse_statement(data["statement"], variables), variables
        )
    return data


def results(source, *certificates):
    problem = cieq.parse(source)
    for (goal, question), written in zip(problem.questions(), certificates, strict=True):
        answer = Answer(Verdict.UNKNOWN, None, 0.0, reason="The time limit of 10 s passed.")
        if certificate := as_data(written, problem.variables):
            answer = Answer(check(question, certificate), certificate, 0.0)
        yield Result(problem, goal, question, answer)


def proof(*steps):
    return {
        "kind": "proof",
        "steps": [{"rule": "given", "premise": s} if isinstance(s, int) else s for s in steps],
    }


def step(rule, statement, *sources, **more):
    return {"rule": rule, "statement": statement, "from": list(sources), **more}


def terms(text):
    """ "AB|C" is I(A; B | C), and "-AB|" is -I(A; B)."""
    found = ((term.startswith("-"), term.lstrip("-")) for term in text.split())
    return [
        {"times": "-1" if minus else "1", "independent": [[t[0]], [t[1]]], "given": list(t[3:])}
        for minus, t in found
    ]


def table(columns, rows, weights=None):
    data = {
        "kind": "table",
        "columns": list(columns),
        "rows": [[*map(int, r)] for r in rows.split()],
    }
    return {**data, "weights": weights.split()} if weights else data


def chase(goal, columns, sources, *moves):
    moves = [{"by": by, "rows": rows} for by, *rows in moves]
    return step("chase", goal, *sources, columns=[list(c) for c in columns.split()], moves=moves)


XOR = "000 011 101 110"
QUARTERS = "1/4 1/4 1/4 1/4"
MANY = [f"X{k}" for k in range(1, 501)]
CASES = {
    "derivation": (
        "given X _||_ Y, W | Z\ngiven Y _||_ W | Z\ngiven Z _||_ Q\nrefute X, W _||_ Y | Z",
        proof(
            0,
            step("weak union", "X _||_ Y | Z, W", 0),
            1,
            step("contraction", "Y _||_ X, W | Z", 2, 1),
        ),
    ),
    "studeny": (
        "problem studeny\ngiven A _||_ B | C, D\ngiven C _||_ D | A\ngiven C _||_ D | B\n"
        "given A _||_ B\nprove C _||_ D\nrefute D _||_ C under relational\nquery A _||_ C",
        proof(
            *range(4),
            step(
                "entropy",
                "C _||_ D",
                *range(4),
                nonnegative=terms("AB|C AB|D CD|AB"),
                zero=terms("AB|CD CD|A CD|B AB|"),
            ),
        ),
        table("ABCD", "0000 0001 0100 1000 1100 1110"),
        None,
    ),
    "ingleton": (
        "given A _||_ B\ngiven A _||_ B | C\ngiven C _||_ D | A\ngiven C _||_ D | B\n"
        "query C _||_ D",
        proof(
            *range(4),
            step(
                "entropy",
                "C _||_ D",
                *range(4),
                nonnegative=[{"times": "1", "ingleton": [[v] for v in "ABCD"], "theorem": 1}],
                zero=terms("CD|A CD|B AB|"),
            ),
        ),
    ),
    "lemmas": (
        "given A _||_ B | C\ngiven A _||_ C | B\nquery A _||_ B | C",
        proof(
            0,
            1,
            step(
                "entropy",
                "A _||_ B | C",
                0,
                1,
                auxiliary=[
                    {"lemma": "double Markov", "name": "W", "sets": [["A"], ["B"], ["C"]]},
                    {"lemma": "copy", "copies": {"D": ["A"]}, "over": ["B"]},
                ],
                nonnegative=terms("AB|W"),
                zero=[*terms("AB|C AB|W"), {"times": "0", "copy": 0, "entropy": ["D", "B"]}],
            ),
        ),
    ),
    "lossless join": (
        "given A -> B\ngiven B -> C\ngiven C, D -> A\nquery join(A, B; B, C; A, D)\nquery A -> C",
        proof(0, 1, chase("join(A, B; B, C; A, D)", "A B C D", [0, 1], (0, 0, 2), (1, 1, 2))),
        proof(0, 1, chase("A -> C", "A B C", [0, 1], (0, 0, 1), (1, 0, 1))),
    ),
    "embedded": (
        "variables A, B, C, D\ngiven A ->> B\ngiven A ->> C\nquery A ->> B, C",
        proof(0, 1, chase("A ->> B, C", "A B C D", [0, 1], (0, 0, 1), (1, 0, 2))),
    ),
    "lossy join": (
        "given A -> B\nquery B -> A\nquery join(A; B; C)",
        table("A", "0 1"),
        table("AC", "00 11"),
    ),
    "collider": (
        "given dag { X -> Z <- Y; Y <-> W }\nquery X _||_ Y\nquery X _||_ Y | Z\n"
        "query X _||_ Y | Z under positive",
        proof(0, step("separation", "X _||_ Y", 0)),
        table("XZY", XOR, QUARTERS),
        {
            "kind": "xor-network",
            "noise": "1/4",
            "nodes": [
                {"name": n, "parents": list(p)} for n, p in (("X", ""), ("Y", ""), ("Z", "XY"))
            ],
        },
    ),
    "weights": (
        "given graph { A -- B -- C }\nquery A _||_ B _||_ C under positive",
        table("AB", "00 01 10 11", "1/3 1/6 1/6 1/3"),
    ),
    "noisy table": (
        "given A _||_ C | B\nquery A _||_ C under positive",
        table("ABC", "000 001 010 011 100 101 110 111", "27/64 9/64 3/64 9/64 3/64 1/64 3/64 9/64"),
    ),
    "linear": (
        "given A _||_ B\nquery A _||_ B | C",
        {"kind": "linear", "prime": 3, "forms": {"A": [[1, 0]], "B": [[0, 1]], "C": [[1, 2]]}},
    ),
    "denials": (
        "given not A _||_ B\nquery A _||_ C or B -> C\nquery not A, C _||_ B\nquery not A _||_ C",
        {"kind": "product", "factors": [table(c, "00 11", "1/2 1/2") for c in ("AB", "AC")]},
        proof({"rule": "assumed", "alternative": 0}, step("decomposition", "A _||_ B", 0)),
        table("AB", "00 11", "1/2 1/2"),
    ),
    "contradiction": (
        "given A _||_ B, C\ngiven not A _||_ B\nquery B _||_ C",
        proof(0, step("decomposition", "A _||_ B", 0)),
    ),
    "wide": (
        f"variables {', '.join(MANY)}\ngiven X1 ->> X2\nquery X3 ->> X400",
        table(MANY[3:], f"{'0' * 497} {'1' * 497}"),
    ),
}


def everything():
    return [block for case in CASES.values() for block in report(results(*case))]


@pytest.mark.parametrize("name", CASES)
def test_snapshot(name):
    page = text.write(report(results(*CASES[name]))) + "\n"
    snapshot = SNAPSHOTS / f"{name.replace(' ', '-')}.txt"
    if os.environ.get("CIEQ_UPDATE_SNAPSHOTS"):
        snapshot.write_text(page, encoding="utf-8")
    assert page == snapshot.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("000 010 100 111", {"Z": "X and Y"}),
        ("000 001 010 111", {"X": "Y and Z"}),
        ("001 010 100 111", {"Z": "not (X xor Y)"}),
        ("000 011 101 112", {"Z": "X + Y"}),
        ("001 110", {"Y": "X", "Z": "not X"}),
        ("000 001 010 100", {}),
    ],
)
def test_recipes(rows, expected):
    columns = zip(*([*map(int, row)] for row in rows.split()), strict=True)
    assert recipes(dict(zip("XYZ", columns, strict=True))) == expected


HOSTILE = [
    "<b>", "a_b & c%", '"; DROP', "=1+1", r"\input{x}", "$`*[a](b)*`", "größe", "重さ", "θ_1",
    "Y^{a=1}", "X_a_b", "X''", "a|b",
    "\x1b[2J", "]", "Y^{%}", "X₁", "~#^", "Y_{a^b^c}", r"\beta", "Α",
]  # fmt: skip


def hostile():
    blocks = []
    for name in HOSTILE:
        word = spell(name)
        source = f"problem <b>_&%\\x $\nvariables {word}, P, Q\n"
        source += f"given {word} _||_ P, Q\nquery {word} _||_ P\nquery {word}, P _||_ Q"
        blocks += report(
            results(
                source,
                proof(0, step("decomposition", f"{word} _||_ P", 0)),
                table([name, "P", "Q"], "000 011 100 111", QUARTERS),
            )
        )
    return blocks


def test_names_stay_text_in_html():
    page = Page(html.write(hostile()))
    assert page.tags <= {
        "section",
        "h2",
        "span",
        "i",
        "sub",
        "sup",
        "div",
        "p",
        "table",
        "tr",
        "th",
        "td",
    }
    assert all(spell(name) in page.text for name in HOSTILE[:8])


def test_names_stay_text_in_markdown():
    page = Page(MarkdownIt().enable("table").render(markdown.write(hostile())))
    assert not page.tags & {"b", "a", "code"}
    assert all(page.text.count(spell(name)) >= 8 for name in HOSTILE)


def test_names_cannot_steer_a_terminal():
    assert "\x1b" not in text.write(hostile())


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_latex_compiles(tmp_path):
    source = "\n".join([latex.OPENING, latex.write(everything() + hostile()), latex.CLOSING])
    (tmp_path / "results.tex").write_text(source, encoding="ascii")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "results.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-1000:]
