"""The answer to one question."""

from typing import NamedTuple

from cieq.errors import Undecided
from cieq.kernel.checker import Verdict
from cieq.kernel.data import FORMAT, Json, write_statement
from cieq.kernel.statements import Question, Semantics, Statement
from cieq.language.problem import Goal, Premise, Problem


class Answer(NamedTuple):
    """A verdict, with the certificate that the kernel accepted or the reason that there is none."""

    verdict: Verdict
    certificate: Json | None
    seconds: float
    method: str = ""
    reason: str | None = None
    contradictory: bool = False  # the premises alone imply a statement that they deny


class Result:
    """An answer, with the question and the place where it was asked."""

    def __init__(self, problem: Problem, goal: Goal, question: Question, answer: Answer) -> None:
        self.problem, self.goal, self.question = problem, goal, question
        self.verdict, self.certificate, self.seconds = answer[:3]
        self.method, self.reason, self.contradictory = answer[3:]

    @property
    def semantics(self) -> Semantics:
        return self.question.semantics

    @property
    def expected(self) -> Verdict | None:
        return self.goal.expected

    @property
    def unexpected(self) -> bool:
        """Whether the verdict contradicts a `prove` or `refute`."""
        return self.expected is not None and self.verdict not in (self.expected, Verdict.UNKNOWN)

    def __bool__(self) -> bool:
        if self.verdict == Verdict.UNKNOWN:
            raise Undecided(
                f"the verdict is unknown, which is neither true nor false: {self.reason}"
            )
        return self.verdict == Verdict.IMPLIED

    def to_json(self) -> Json:
        """One line of `cieq check --json`, as data."""
        problem = self.problem

        def written(source: Premise | Goal, statement: Statement) -> Json:
            data = write_statement(statement, problem.variables)
            return {**data, "text": source.text, "line": source.line}

        record = {
            "format": FORMAT,
            "file": problem.file,
            "line": self.goal.line,
            "problem": problem.name,
            "variables": list(problem.variables.all),
            "premises": [written(premise, premise.statement) for premise in problem.premises],
            "goal": written(self.goal, self.goal.statement),
            "semantics": self.semantics.value,
            "verdict": self.verdict.value,
            "expected": self.expected and self.expected.value,
            "seconds": self.seconds,
            "method": self.method or None,
            "certificate": self.certificate,
            "reason": self.reason,
        }
        return {**record, "contradictory": True} if self.contradictory else record

    def __repr__(self) -> str:
        return f"<Result {self.goal.text!r} {self.semantics}: {self.verdict}>"

    def __str__(self) -> str:
        from cieq.render.text import describe

        return describe(self)
