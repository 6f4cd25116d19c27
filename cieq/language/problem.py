"""What a problem file says, once it has been read."""

from collections.abc import Iterator
from typing import NamedTuple

from cieq.kernel.checker import Verdict
from cieq.kernel.statements import Not, Plain, Question, Semantics, Statement, Variables


class Premise(NamedTuple):
    statement: Plain | Not
    text: str = ""  # as the user wrote it
    line: int = 0


class Goal(NamedTuple):
    statement: Statement
    semantics: tuple[Semantics, ...]  # never empty: the reader has applied every default
    expected: Verdict | None = None
    text: str = ""
    line: int = 0
    under: bool = False  # it names its own semantics


class Problem(NamedTuple):
    variables: Variables
    premises: tuple[Premise, ...]
    goals: tuple[Goal, ...]
    semantics: tuple[Semantics, ...]  # what a goal without `under` gets
    name: str | None = None
    file: str | None = None
    arrows: bool = False  # written with arrows and joins only, so it is shown that way
    hidden: int = 0  # the common causes that stand for a dag's bidirected edges

    def under(self, semantics: tuple[Semantics, ...]) -> "Problem":
        """The problem with these semantics, if any, for the goals that name none of their own."""
        if not semantics:
            return self
        goals = tuple(g if g.under else g._replace(semantics=semantics) for g in self.goals)
        return self._replace(goals=goals, semantics=semantics)

    def questions(self) -> Iterator[tuple[Goal, Question]]:
        premises = tuple(premise.statement for premise in self.premises)
        for goal in self.goals:
            for semantics in goal.semantics:
                yield goal, Question(self.variables, premises, goal.statement, semantics)
