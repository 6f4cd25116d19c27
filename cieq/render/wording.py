"""How a result refers to the statements and lines of its problem."""

from collections.abc import Sequence

from cieq.kernel.statements import Not, Plain, Question, Statement
from cieq.language import Problem, show, show_set
from cieq.render.document import Math, numbered


def stated(statement: Statement, problem: Problem) -> Math:
    return Math(show(statement, problem.variables, arrows=problem.arrows))


def named(mask: int, problem: Problem) -> Math:
    return Math(show_set(mask, problem.variables))


def cited(indices: Sequence[int], problem: Problem) -> str:
    """Where these premises stand: "lines 2 and 3", or "premise 1" when they came in a list."""
    lines = [problem.premises[i].line for i in indices]
    return numbered(lines, "line") if all(lines) else numbered([i + 1 for i in indices], "premise")


def deniers(question: Question, target: Plain) -> list[int]:
    """The premise that one of the question's targets comes from. A goal's has none."""
    premises = enumerate(question.premises)
    return [i for i, s in premises if isinstance(s, Not) and s.statement is target]
