"""How a result refers to the statements and lines of its problem."""

from collections.abc import Sequence

from cieq.kernel.statements import Statement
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
