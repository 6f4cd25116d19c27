"""Entropy identities as linear programs, and their solutions as proof steps."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from cieq.kernel.data import Json, write_statement
from cieq.kernel.entropy import Expression, information
from cieq.kernel.statements import Independence, Variables
from cieq.search.lp import Program
from cieq.search.proofs import Step
from cieq.search.task import Search


class Term(NamedTuple):
    side: str  # "zero" or "nonnegative"
    write: Callable[["Identities", Variables], Json]
    needs: Sequence[Independence] = ()  # the statements that make it so
    sign: int = 1  # an equality comes once with each sign


def _term(side: str, s: Independence, needs: Sequence[Independence]) -> Term:
    return Term(side, lambda ids, names: write_statement(ids.lift(s), names), needs)


class Identities:
    """The ways to write: the goal + terms that are never negative = terms that are 0.

    The terms may speak of a core's blocks. `lift` gives a statement in the question's variables.
    """

    def __init__(self, lift: Callable[[Independence], Independence] = lambda s: s) -> None:
        self.program, self.terms, self.lift = Program(), list[Term](), lift

    def copy(self, lift: Callable[[Independence], Independence]) -> "Identities":
        twin = Identities(lift)
        twin.program, twin.terms = self.program.copy(), list(self.terms)
        return twin

    def add(self, term: Term, expression: Expression, cost: float = 1) -> None:
        self.terms.append(term)
        sign = 1 if term.side == "zero" else -1
        self.program.add([(s, sign * factor) for s, factor in expression], cost)

    def add_nonnegative(self, statement: Independence) -> None:
        self.add(_term("nonnegative", statement, ()), information(*statement))

    def add_zero(self, statement: Independence, cost: float = 1) -> None:
        self.add(_term("zero", statement, [statement]), information(*statement), cost)

    def prove(
        self,
        goal: Independence,
        cite: Callable[[Independence], Step | None],
        deadline: float,
        auxiliary: Callable[[Variables], tuple[Variables, list[Json]]] | None = None,
        needs: Iterable[Independence] = (),
    ) -> Search[Step | None]:
        """`cite` gives the step for what a term needs, or None where an auxiliary variable does."""
        solution = yield from self.program.solve(information(*goal), deadline)
        if solution is None:
            return None
        used = [(self.terms[j], times) for j, times in solution.items()]
        needed = dict.fromkeys([*needs, *(s for term, _ in used for s in term.needs)])
        sources = {step.statement: step for step in map(cite, needed) if step}

        def detail(variables: Variables) -> Json:
            data: Json = {}
            if auxiliary:
                variables, data["auxiliary"] = auxiliary(variables)
            data |= {"nonnegative": [], "zero": []}
            for term, times in used:
                data[term.side].append(
                    {"times": str(term.sign * times), **term.write(self, variables)}
                )
            return data

        return Step("entropy", self.lift(goal), *sources.values(), detail=detail)
