"""From a question to an answer: run the methods, and let the kernel judge what they find."""

from collections.abc import Sequence
from contextlib import nullcontext
from functools import cached_property
from time import perf_counter

from cieq.engine.backstop import backstop
from cieq.engine.contest import Contest
from cieq.engine.counterexamples import counterexample
from cieq.engine.methods import METHODS
from cieq.errors import InputError, InternalError, Rejected
from cieq.kernel.checker import Verdict, check
from cieq.kernel.data import Json
from cieq.kernel.statements import Join, Not, Plain, Question, Semantics, Statement, Variables
from cieq.result import Answer
from cieq.search.budget import OutOfTime
from cieq.search.proofs import Step, write_proof
from cieq.search.theory import Theory

__all__ = ["Reasoner", "decide"]

_CONTRADICTION_ROUNDS = 9
_SMALL = 12  # variables


def decide(question: Question, timeout: float = 10.0) -> Answer:
    reasoner = Reasoner(question.variables, question.premises)
    return reasoner.decide(question.goal, question.semantics, timeout)


def _cited(rule: str, key: str, number: int, statement: Plain) -> Step:
    return Step(rule, statement, detail=lambda _: {key: number})


class Reasoner:
    """Answers goals from one set of premises, and shares work between them."""

    def __init__(
        self, variables: Variables, premises: Sequence[Plain | Not], *, catalogue: bool = True
    ) -> None:
        self.variables, self.premises = variables, tuple(premises)
        self._methods = METHODS if catalogue else [m for m in METHODS if not m.stored]
        self._denied = [s.statement for s in premises if isinstance(s, Not)]
        self._consistency: dict[Semantics, Contest] = {}

    @cached_property
    def theory(self) -> Theory:
        given = [(i, s) for i, s in enumerate(self.premises) if not isinstance(s, Not)]
        return Theory(
            len(self.variables.all), [_cited("given", "premise", *pair) for pair in given]
        )

    def decide(self, goal: Statement, semantics: Semantics, timeout: float = 10.0) -> Answer:
        start = perf_counter()
        deadline = start + timeout
        question = Question(self.variables, self.premises, goal, semantics)
        large = len(self.variables.all) > _SMALL or len(self.premises) > 10 * _SMALL
        try:
            with backstop(deadline) if large else nullcontext():
                contest, certificate = self._search(question, deadline)
                verdict = Verdict.UNKNOWN if certificate is None else check(question, certificate)
        except OutOfTime:
            reason = f"The time limit of {timeout:g} s passed in one step on a very large question."
            return Answer(Verdict.UNKNOWN, None, perf_counter() - start, reason=reason)
        except Rejected as error:
            raise InternalError(f"the kernel rejects what the search found: {error}") from None
        if certificate is None:
            return Answer(verdict, None, perf_counter() - start, reason=contest.reason(timeout))
        contradictory = contest.proved in range(len(self._denied)) and all(
            step["rule"] != "assumed" for step in certificate["steps"]
        )
        method = contest.method()
        return Answer(verdict, certificate, perf_counter() - start, method, None, contradictory)

    def _search(self, question: Question, deadline: float) -> tuple[Contest, Json | None]:
        semantics, targets, theory = question.semantics, question.targets, self.theory
        if semantics != Semantics.RELATIONAL and Join in map(type, question.assumptions + targets):
            raise InputError("a join has only the relational reading", hint="ask under relational")
        contest = self._contradiction(semantics, deadline)
        if contest is None:
            assumed = [(i, s) for i, s in enumerate(question.alternatives) if isinstance(s, Not)]
            if assumed:
                more = [_cited("assumed", "alternative", i, s.statement) for i, s in assumed]
                theory = Theory(theory.width, [*theory.premises, *more])
            contest = Contest(theory, targets, semantics, self._methods, deadline)
            contest.run()
        if contest.proved is not None:
            return contest, write_proof(contest.proof(), self.variables)
        if len(contest.refuted) == len(targets):
            return contest, counterexample(question, theory, contest.witnesses(), deadline)
        return contest, None

    def _contradiction(self, semantics: Semantics, deadline: float) -> Contest | None:
        """A proof of a denied premise from the others, which users must hear of first."""
        if not self._denied:
            return None
        if semantics not in self._consistency:
            contest = Contest(self.theory, self._denied, semantics, self._methods, deadline)
            contest.run(_CONTRADICTION_ROUNDS)
            self._consistency[semantics] = contest
        contest = self._consistency[semantics]
        return None if contest.proved is None else contest
