"""Problem files and stored witnesses as tests, here and in other projects."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

import cieq
from cieq import api
from cieq.kernel.data import read_question
from cieq.language import source

ROOT = Path(__file__).parents[1]


def run_pytest(folder, *arguments, **files):
    for name, text in files.items():
        (folder / name.replace("_dot_", ".")).write_text(text, encoding="utf-8")
    command = [sys.executable, "-m", "pytest", "-v", "-p", "no:cacheprovider", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")


def test_each_goal_and_semantics_is_a_test_and_failures_explain(tmp_path):
    text = """semantics probabilistic, relational
        given A _||_ B, C
        prove A _||_ B
        prove A _||_ B
        query A _||_ C under positive
        prove B _||_ C under relational
        refute A _||_ C | B under probabilistic"""
    good = cieq.implies([], "A _||_ B").to_json()
    saved = [good, {**good, "verdict": "implied"}, {**good, "verdict": "unknown"}]
    lines = "\n".join(map(json.dumps, saved))
    out = run_pytest(tmp_path, t_dot_cieq=text, t_dot_jsonl=lines, log_dot_jsonl="{}").stdout
    assert "4 failed, 6 passed" in out
    assert "t.cieq::A _||_ B[relational]2 PASSED" in out
    for shown in ("never together", "weak union", "kernel rejects", "saved verdict is unknown"):
        assert shown in out
    assert "Traceback" not in out


def test_an_unknown_fails(tmp_path):
    text = (ROOT / "theorems" / "paper" / "studeny.cieq").read_text(encoding="utf-8")
    outcome = run_pytest(tmp_path, "--cieq-timeout=1e-9", t_dot_cieq=text)
    assert outcome.returncode == 1
    assert "UNKNOWN" in outcome.stdout


def test_a_bad_file_is_an_error_with_its_place(tmp_path):
    outcome = run_pytest(tmp_path, t_dot_cieq="given A _||_ B\nprove A -> B -> C")
    assert outcome.returncode == 2
    assert "t.cieq:2:" in outcome.stdout


def test_other_projects_load_nothing_but_the_plugin(tmp_path):
    test = """import sys
def test():
    loaded = {m for m in sys.modules if m.startswith("cieq")}
    assert loaded == {"cieq", "cieq.lazy", "cieq.pytest_plugin"}"""
    assert run_pytest(tmp_path, test_other_dot_py=test).returncode == 0


@pytest.mark.parametrize("path", sorted(ROOT.glob("counterexamples/*.cieq")), ids=lambda p: p.name)
def test_the_stored_witnesses_answer_the_questions_of_their_file(path):
    def text(question):
        statements = [source(s, question.variables) for s in (*question.premises, question.goal)]
        return statements, question.semantics

    records = [*map(json.loads, path.with_suffix(".jsonl").read_text().splitlines())]
    asked = [question for problem in api.problems(path) for _, question in problem.questions()]
    assert [text(read_question(record)) for record in records] == [*map(text, asked)]
    assert set(cieq.verify(records)) == {"not-implied"}


def test_the_pre_commit_hooks_pass_on_our_own_files(run):
    hooks = (ROOT / ".pre-commit-hooks.yaml").read_text()
    entries = re.findall(r"entry: cieq (\w+)\n.*\n  files: (.*)", hooks)
    assert len(entries) == 2
    for command, pattern in entries:
        files = [p for p in ROOT.glob("counterexamples/*") if re.search(pattern, p.as_posix())]
        assert run(command, *files).exit_code == 0
