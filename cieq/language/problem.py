"""What a problem file says, once it has been read."""

import reprlib
from collections.abc import Callable, Iterator
from typing import NamedTuple

from cieq.kernel.checker import Verdict
from cieq.kernel.statements import Dag, Not, Plain, Question, Semantics, Statement, Variables
from cieq.language.names import spell
from cieq.language.printing import source

GOAL_KEYWORDS = {None: "query", Verdict.IMPLIED: "prove", Verdict.NOT_IMPLIED: "refute"}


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

    def __repr__(self) -> str:
        name = f" {self.name!r}" if self.name else ""
        given, goals = ([item.text for item in items] for items in (self.premises, self.goals))
        return f"<Problem{name}: given {reprlib.repr(given)}, goals {reprlib.repr(goals)}>"

    def __str__(self) -> str:
        """The text of a problem file that says the same."""
        declared = self.variables.names(self.variables.scope & ~self.hidden)
        lines = [f"problem {self.name}"] * bool(self.name)
        lines += [f"variables {', '.join(map(spell, declared))}"] * bool(declared)
        lines.append(f"semantics {', '.join(self.semantics)}")
        lines += (f"given {self.text_of(premise)}" for premise in self.premises)
        for goal in self.goals:
            under = f" under {', '.join(goal.semantics)}" * goal.under
            lines.append(f"{GOAL_KEYWORDS[goal.expected]} {self.text_of(goal)}{under}")
        return "\n".join(lines)

    def text_of(self, item: Premise | Goal, write: Callable[..., str] = source) -> str:
        if isinstance(item.statement, Dag) and item.statement.scope & self.hidden:
            return item.text  # a hidden cause has no name to write
        return write(item.statement, self.variables, arrows=self.arrows)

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
