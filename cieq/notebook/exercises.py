"""Checks of a student's answer. cieq works out what is right, so any right answer passes.

An answer of `...` has not been given yet.
"""

from fractions import Fraction
from typing import Any, NamedTuple

from cieq import api
from cieq.errors import InputError
from cieq.kernel.checker import Verdict
from cieq.kernel.statements import Independence
from cieq.language.objects import Statements, statement_texts
from cieq.numbers import ratio
from cieq.relations import ProbabilisticRelation, Relation
from cieq.render.document import Tone


class Feedback(NamedTuple):
    right: bool | None  # None when there is no answer, or cieq cannot tell
    remark: str
    evidence: list[Any]  # results that show why

    @property
    def outcome(self) -> tuple[str, Tone]:
        if self.right is None:
            return "OPEN", "open"
        return ("CORRECT", "yes") if self.right else ("NOT YET", "no")

    def __bool__(self) -> bool:
        return bool(self.right)

    def __repr__(self) -> str:
        return f"{self.outcome[0]}: {self.remark}"


_BLANK = Feedback(None, "Put your answer in the place of the three dots, and run the cell.", [])
_UNDECIDED = "cieq could not decide this in time."


def predict(answer: Any, premises: Statements, goal: str, semantics: str | None = None) -> Feedback:
    """The answer is True if the premises imply the goal, and False if they do not."""
    if answer is ...:
        return _BLANK
    if not isinstance(answer, bool):
        return Feedback(False, "Answer with True or False.", [])
    result = api.implies(premises, goal, semantics)
    if result.verdict == Verdict.UNKNOWN:
        return Feedback(None, _UNDECIDED, [])
    remark = "The goal follows." if result else "The goal does not follow."
    return Feedback(answer == bool(result), remark, [result])


def complete(
    answer: Any, premises: Statements, goal: str, semantics: str | None = None
) -> Feedback:
    """The answer is one more premise, with which the goal follows. Alone, it must not suffice."""
    if answer is ...:
        return _BLANK
    result = api.implies([*statement_texts(premises), answer], goal, semantics)
    alone = api.implies([answer], goal, result.semantics, variables=result.problem.variables.all)
    if Verdict.UNKNOWN in (result.verdict, alone.verdict):
        return Feedback(None, _UNDECIDED, [])
    if alone:
        return Feedback(False, "That gives the goal by itself. Assume less.", [alone])
    if result.contradictory:
        return Feedback(False, "That contradicts the other premises.", [result])
    remark = "With it, the goal follows." if result else "The goal still does not follow."
    return Feedback(bool(result), remark, [result])


def separate(answer: Any, graph: Statements, left: str, right: str) -> Feedback:
    """The answer is a condition, such as "A, B", that separates two sides in a graph."""
    if answer is ...:
        return _BLANK
    condition = answer if isinstance(answer, str) else ", ".join(map(str, answer))
    result = api.implies(graph, f"{left} _||_ {right} | {{{condition}}}")
    goal = result.question.goal
    if isinstance(goal, Independence) and (goal.left | goal.right) & goal.given:
        return Feedback(False, f"Leave {left} and {right} out of the condition.", [])
    return Feedback(bool(result), "No path is open." if result else "A path is open.", [result])


def example(
    answer: Any, holds: Statements = (), fails: Statements = (), rows: Relation | None = None
) -> Feedback:
    """The answer is a relation, weighted or not, in which some statements hold and others fail.

    With `rows`, it must put weights on exactly those.
    """
    if answer is ...:
        return _BLANK
    if not isinstance(answer, Relation | ProbabilisticRelation):
        return Feedback(False, "Answer with a Relation or a ProbabilisticRelation.", [])
    if rows and not (isinstance(answer, ProbabilisticRelation) and answer.support() == rows):
        return Feedback(False, "Put a weight on each of these rows, and on no other.", [rows])
    shown = []
    for statements, wanted in ((holds, True), (fails, False)):
        for found in map(answer.satisfies, statement_texts(statements)):
            if bool(found) != wanted:
                return Feedback(False, f"This must {'hold' if wanted else 'fail'}:", [found])
            shown += [found] * (not wanted)
    return Feedback(True, "Your table has all that was asked for.", shown)


def equal(answer: Any, expected: Any, hint: str = "") -> Feedback:
    """The answer is this value. A number may be written like 0.25, "1/4" or Fraction(1, 4)."""
    if answer is ...:
        return _BLANK
    if isinstance(expected, Fraction):
        try:
            answer = Fraction(*ratio(answer))
        except InputError:
            return Feedback(False, 'Answer with a number, such as 0.25 or "1/4".', [])
        if answer != expected and abs(answer - expected) < expected / 100:
            return Feedback(False, 'That is close. Give it exactly, in quotes, like "2/3".', [])
    right = bool(answer == expected)
    return Feedback(right, "That is it." if right else hint or "Try again.", [])
