"""`cieq check` and its Python calls."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import cieq
from cieq import api
from cieq.render import html, latex, markdown, text
from cieq.render.results import report
from cieq.result import Answer

STUDENY = Path(__file__).parents[1] / "examples" / "studeny.cieq"
COMMAND = [sys.executable, "-m", "cieq", "check"]
# `cieq check`, with an engine that never comes back from its second goal.
STUCK = """
import time
from cieq.cli import main
from cieq.engine import Reasoner

decide = Reasoner.decide
def once(*arguments, **options):
    Reasoner.decide = lambda *_, **__: time.sleep(60)
    return decide(*arguments, **options)
Reasoner.decide = once
main()
"""


def records(outcome):
    return [json.loads(line) for line in outcome.stdout.splitlines()]


@pytest.fixture
def unsure(monkeypatch):
    """An engine that decides nothing under `positive`."""
    from cieq.engine import Reasoner

    def decide(self, goal, semantics, timeout, decide=Reasoner.decide):
        if semantics == "positive":
            return Answer(cieq.Verdict.UNKNOWN, None, 0.0, reason="Too hard.")
        return decide(self, goal, semantics, timeout)

    monkeypatch.setattr(Reasoner, "decide", decide)


def test_studenys_example(run):
    outcome = run("check", STUDENY)
    assert outcome.exit_code == 0
    assert f"{STUDENY}:12  A3 ⊥ A4   probabilistic: IMPLIED" in outcome.stdout
    assert f"{STUDENY}:13  A3 ⊥ A4   relational: NOT IMPLIED" in outcome.stdout
    assert "follows for distributions, but not for relations" in outcome.stdout
    assert outcome.stderr == ""


def test_the_json_record(run):
    problem = "problem p\ngiven A -> B\nrefute B -> A"
    (record,) = records(run("check", "-", "--json", stdin=problem))
    assert record.pop("seconds") > 0 and record.pop("method")
    assert record == {
        "format": 1,
        "file": "<stdin>",
        "line": 3,
        "problem": "p",
        "variables": ["A", "B"],
        "premises": [{"independent": [["B"], ["B"]], "given": ["A"], "text": "A -> B", "line": 2}],
        "goal": {"independent": [["A"], ["A"]], "given": ["B"], "text": "B -> A", "line": 3},
        "semantics": "relational",
        "verdict": "not-implied",
        "expected": "not-implied",
        "certificate": {"kind": "table", "columns": ["A"], "rows": [[0], [1]]},
        "reason": None,
    }


@pytest.mark.parametrize(
    ("problem", "code"),
    [
        ("prove A -> A\nrefute A -> B\nquery B -> A", 0),
        ("prove A -> B", 1),
        ("prove A -> B under positive", 3),
        ("query A -> B under positive\nrefute A -> A", 1),
        ("refute A -> A\nquery A ->", 2),
        ("given A -> B", 2),
        ("", 2),
        (b"\x89PNG\r\n", 2),
        ("query A -> B".encode("utf-16"), 2),
    ],
)
def test_exit_codes(run, unsure, problem, code):
    outcome = run("check", "-", stdin=problem)
    assert outcome.exit_code == code
    assert outcome.stderr.startswith("error: <stdin>:") == (code == 2) == (not outcome.stdout)


@pytest.mark.parametrize(
    "options",
    ["--timeout 0", "--timeout nan", "--jobs 0", "--semantics fuzzy", "--json --format html"],
)
def test_bad_options(run, options):
    outcome = run("check", STUDENY, *options.split())
    assert (outcome.exit_code, outcome.stdout) == (2, "")


def test_a_folder_is_read_in_order_and_wholly_before_any_search(run, tmp_path):
    (tmp_path / "inner").mkdir()
    assert run("check", tmp_path).exit_code == 2
    for name in ("b.cieq", "a.CIEQ", "inner/c.cieq", "notes.txt", ".draft.cieq"):
        (tmp_path / name).write_text("query A -> A")
    names = [Path(record["file"]).name for record in records(run("check", tmp_path, "--json"))]
    assert names == ["a.CIEQ", "b.cieq", "c.cieq"]
    (tmp_path / "z.cieq").write_text("query A")
    outcome = run("check", tmp_path)
    assert (outcome.exit_code, outcome.stdout) == (2, "")


def test_jobs_change_nothing_in_the_output(tmp_path):
    path = tmp_path / "p.cieq"
    goals = ["A _||_ C | B", "A _||_ C", "not A _||_ B", "dag { C -> B -> A }"]
    path.write_text("".join(f"problem p\ngiven dag {{ A -> B -> C }}\nquery {g}\n" for g in goals))
    one, two = (subprocess.check_output([*COMMAND, path, "--jobs", jobs]) for jobs in "12")
    assert one == two and b"4 results" in one


@pytest.mark.parametrize(
    ("form", "first", "last"),
    [
        ("markdown", "## Problem studeny", "met."),
        ("latex", r"\documentclass", r"\end{document}"),
        ("html", "<!DOCTYPE html>", "</html>"),
    ],
)
def test_formats_are_whole_files(run, form, first, last):
    page = run("check", STUDENY, "--format", form).stdout.strip()
    assert page.startswith(first) and page.endswith(last) and "://" not in page


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal and signals")
def test_progress_shows_on_a_terminal_and_ctrl_c_keeps_what_was_printed():
    screen, terminal = os.openpty()
    command = [sys.executable, "-c", STUCK, "check", STUDENY, "--json"]
    buffered = {**os.environ, "PYTHONUNBUFFERED": ""}
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=terminal, env=buffered) as child:
        os.close(terminal)
        shown = b""
        while b"1 of 4 done" not in shown:
            shown += os.read(screen, 1000)
        child.send_signal(signal.SIGINT)
        (line,) = child.communicate()[0].splitlines()
    os.close(screen)
    assert child.returncode == -signal.SIGINT
    assert cieq.verify(json.loads(line)) == "implied"


def test_an_easy_check_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], "-"]
    problem = "given A _||_ B, C\nprove A _||_ B | C"
    done = subprocess.run(command, input=problem, capture_output=True, encoding="utf-8", check=True)
    loaded = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert not loaded & {"z3", "highspy", "numpy", "sympy", "rich", "lark", "networkx"}


def test_implies():
    result = cieq.implies(["A _||_ B, C", "C _||_ D"], "A _||_ B | C", semantics="probabilistic")
    assert result and result.verdict == "implied"
    assert "given, premise 1" in str(result) and "Not needed: C ⊥ D (premise 2)" in str(result)
    assert not cieq.implies("A ->> B", "AB -> C", variables="A, B, C")


def test_unknown_is_not_false(unsure):
    with pytest.raises(cieq.Undecided, match="Too hard"):
        bool(cieq.implies([], "A _||_ B", "positive"))


@pytest.mark.parametrize(
    "call",
    [
        lambda: cieq.implies([1], "A -> B"),
        lambda: cieq.implies(None, "A -> B"),
        lambda: cieq.implies([], "A -> B", "relational, positive"),
        lambda: cieq.implies([], "A -> B", variables=["A", "B", "A"]),
        lambda: cieq.check("problem 1.cieq"),
        lambda: cieq.check(7),
        lambda: cieq.parse("problem a\nproblem b"),
        lambda: cieq.verify(7),
    ],
)
def test_misuse_from_python_is_an_input_error(call):
    with pytest.raises(cieq.InputError):
        call()


def test_a_parsed_problem_can_be_asked_under_other_semantics():
    problem = cieq.parse("query A -> B\nquery A -> B under relational")
    assert [r.semantics for r in cieq.check(problem, "positive")] == ["positive", "relational"]


@pytest.mark.parametrize("name", ["asked", "graphs", "schemas"])
def test_real_results_can_be_shown(shared, name):
    problems = api.problems(shared / "problems" / f"{name}.cieq")[:25]
    for result in cieq.check([p for p in problems if len(p.variables.all) <= 30]):
        assert ("fails" in str(result)) == (not result)


SETS = st.lists(st.sampled_from("ABCD"), max_size=2).map(lambda names: "".join(names) or "{}")
FORMS = [
    *["{} _||_ {} | {}"] * 4,
    *["{} -> {}", "{} ->> {}", "{} _||_ {} _||_ {}", "not {} _||_ {}", "not {} -> {}"],
    *["dag {{ A -> B <- C; B -> D }}", "not dag {{ A -> B -> C }}", "join({}; {}; {})"],
]
STATEMENTS = st.builds(str.format, st.sampled_from(FORMS), SETS, SETS, SETS)
GRAPHS = st.sampled_from(["graph { A -- B -- C -- D -- A }", "dag { A <-> B <-> C; D }"])


@settings(max_examples=200)
@given(
    st.lists(STATEMENTS | GRAPHS, max_size=4),
    st.lists(STATEMENTS, min_size=1, max_size=2).map(" or ".join),
    st.sampled_from(list(cieq.Semantics)),
)
def test_every_result_can_be_written_in_every_format(premises, goal, semantics):
    semantics = "relational" if "join" in str([premises, goal]) else semantics
    result = cieq.implies(premises, goal, semantics, variables="A B C D", timeout=0.2)
    blocks = list(report([result]))
    verdict = result.verdict.upper().replace("-", " ")
    assert all(verdict in writer.write(blocks) for writer in (text, markdown, latex, html))
    assert ("contradict each other" in str(result)) == result.contradictory
