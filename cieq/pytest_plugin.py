"""Problem files as tests. pytest loads this in every project, so it imports cieq only on use."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from cieq.kernel.statements import Question
    from cieq.language import Goal, Problem


def pytest_addoption(parser: pytest.Parser) -> None:
    text = "seconds for each goal and semantics of a .cieq file (default: 10)"
    parser.addoption("--cieq-timeout", type=float, metavar="SECONDS", help=text)
    parser.addini("cieq_timeout", text, default="10")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.File | None:
    suffix = file_path.suffix.lower()
    if suffix == ".cieq":
        return ProblemFile.from_parent(parent, path=file_path)
    if suffix == ".jsonl" and file_path.with_suffix(".cieq").is_file():
        return ResultsFile.from_parent(parent, path=file_path)
    return None


# A test's name, its line, and a call that returns what is wrong, or "".
_Case = tuple[str, int, Callable[[], str]]


class Claim(pytest.Item):
    def __init__(self, *, line: int, complaint: Callable[[], str], **options: Any) -> None:
        super().__init__(**options)
        self.line, self.complaint = line, complaint

    def runtest(self) -> None:
        if complaint := self.complaint():
            pytest.fail(complaint, pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self.line - 1, self.name


class _File(pytest.File):
    def cases(self) -> Iterator[_Case]:
        raise NotImplementedError

    def collect(self) -> Iterator[Claim]:
        from cieq.errors import InputError

        seen = Counter[str]()
        try:
            for name, line, complaint in self.cases():
                seen[name] += 1
                unique = name if seen[name] == 1 else f"{name}{seen[name]}"
                yield Claim.from_parent(self, name=unique, line=line, complaint=complaint)
        except InputError as error:
            raise self.CollectError(str(error)) from None


class ProblemFile(_File):
    """One test for each goal and semantics. An unknown verdict fails."""

    def cases(self) -> Iterator[_Case]:
        from cieq import api
        from cieq.engine import Reasoner
        from cieq.result import Result

        timeout = self._timeout()

        def complaint(
            reasoner: Callable[[], Reasoner], problem: Problem, goal: Goal, question: Question
        ) -> str:
            answer = reasoner().decide(question.goal, question.semantics, timeout=timeout)
            result = Result(problem, goal, question, answer)
            return str(result) if result.unexpected or result.certificate is None else ""

        for problem in api.problems(self.path):
            premises = tuple(premise.statement for premise in problem.premises)
            reasoner = cache(partial(Reasoner, problem.variables, premises))
            for goal, question in problem.questions():
                title = " ".join([*[f"{problem.name}:"] * bool(problem.name), *goal.text.split()])
                call = partial(complaint, reasoner, problem, goal, question)
                yield f"{title}[{question.semantics}]", goal.line, call

    def _timeout(self) -> float:
        given = self.config.getoption("cieq_timeout")
        try:
            seconds = float(self.config.getini("cieq_timeout") if given is None else given)
        except ValueError:
            seconds = 0
        if not seconds > 0:
            raise self.CollectError("cieq's time limit must be a number of seconds above 0")
        return seconds


class ResultsFile(_File):
    """Saved results beside their problem file. Each line is a test for the kernel alone."""

    def cases(self) -> Iterator[_Case]:
        from cieq.errors import CieqError
        from cieq.language.records import read_records
        from cieq.verification import verify

        def complaint(record: dict[str, Any]) -> str:
            try:
                return "the saved verdict is unknown" * (verify(record) == "unknown")
            except CieqError as error:
                return f"the kernel rejects the saved result: {error}"

        for place, record in read_records(self.path):
            yield f"line {place.line}", place.line, partial(complaint, record)
