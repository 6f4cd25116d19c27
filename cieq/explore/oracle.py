"""Many questions about one set of premises, with every certificate put to further use."""

from bisect import insort
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from time import perf_counter
from typing import NamedTuple, TypeVar

from cieq.engine import Reasoner
from cieq.errors import InputError, InternalError, Rejected
from cieq.explore.theories import as_goals, as_premise, first_join, place_of
from cieq.kernel.checker import Verdict, check, conclusions, read_factors
from cieq.kernel.data import Json
from cieq.kernel.separation import separates
from cieq.kernel.statements import (
    Dag,
    Graph,
    Independence,
    Not,
    Question,
    Semantics,
    Statement,
    members,
)
from cieq.kernel.witnesses import Witness
from cieq.language import Goal, Problem
from cieq.result import Answer, Result
from cieq.search.budget import OutOfTime, time_limit
from cieq.search.proofs import Step

T = TypeVar("T")


class _Known(NamedTuple):
    varying: int
    witness: Witness
    violates: dict[tuple[int, int, int], bool]  # statements, without the constant variables


class Oracle:
    def __init__(self, problem: Problem, semantics: Semantics, timeout: float) -> None:
        if semantics != Semantics.RELATIONAL and (join := first_join(problem)):
            message, hint = f"a join has no {semantics} reading", "use `semantics relational`"
            raise InputError(message, place_of(problem, join.line), hint)
        self.problem, self.semantics, self.timeout = problem, semantics, time_limit(timeout)
        self.reasoner = Reasoner(problem.variables, [p.statement for p in problem.premises])
        self.results: dict[Statement, Result] = {}
        self.cut_short: list[str] = []  # the stages that ran out of time
        self.deadline = float("inf")
        # The fewer variables a counter-example needs, the more questions it answers at once.
        self._witnesses: list[_Known] = []

    @classmethod
    def of_consistent(cls, problem: Problem, semantics: Semantics, timeout: float) -> "Oracle":
        """Without the `not` premises, which add nothing unless the others contradict them."""
        plain = tuple(p for p in problem.premises if not isinstance(p.statement, Not))
        oracle = cls(problem._replace(premises=plain), semantics, timeout)
        for statement, text, line in problem.premises:
            if isinstance(statement, Not) and all(map(oracle.holds, as_goals(statement.statement))):
                message = f"the premises contradict each other: the others rule out `{text}`"
                hint = "`cieq check` shows the proof, for any goal"
                raise InputError(f"{message} ({semantics})", place_of(problem, line), hint)
        return oracle

    @property
    def graph(self) -> Dag | Graph | None:
        """The only premise, if it is a graph."""
        match self.reasoner.premises:
            case [Dag() | Graph() as graph]:
                return graph
        return None

    @property
    def undecided(self) -> list[Result]:
        unknown = (r for r in self.results.values() if r.verdict == Verdict.UNKNOWN)
        return [r for r in unknown if not self.witness(r.goal.statement)]

    @contextmanager
    def stage(self, name: str, seconds: float) -> Iterator[None]:
        """A piece of work that is given up, and noted as such, when its time has passed."""
        self.deadline = perf_counter() + seconds
        try:
            yield
        except OutOfTime:
            self.cut_short.append(name)
        finally:
            self.deadline = float("inf")

    def watch_clock(self) -> None:
        if perf_counter() > self.deadline:
            raise OutOfTime

    def ask(self, statement: Statement) -> Result:
        if statement not in self.results:
            self.watch_clock()
            timeout = min(self.timeout, self.deadline - perf_counter())
            result = self._result(
                statement, self.reasoner.decide(statement, self.semantics, timeout)
            )
            if result.verdict == Verdict.NOT_IMPLIED:
                for factor in read_factors(result.question, result.certificate):
                    known = _Known(factor.varying, factor, {})
                    insort(self._witnesses, known, key=lambda k: k.varying.bit_count())
        return self.results[statement]

    def accept(self, statement: Statement, certificate: Json, method: str) -> Result:
        """The result of a certificate that was put together outside the engine."""
        start = perf_counter()
        try:
            verdict = check(self.question(statement), certificate)
        except Rejected as error:
            raise InternalError(f"the kernel rejects what '{method}' found: {error}") from None
        return self._result(statement, Answer(verdict, certificate, perf_counter() - start, method))

    def question(self, statement: Statement) -> Question:
        return Question(self.problem.variables, self.reasoner.premises, statement, self.semantics)

    def _result(self, statement: Statement, answer: Answer) -> Result:
        goal = Goal(statement, (self.semantics,), text=as_premise(statement, self.problem).text)
        result = Result(self.problem, goal, self.question(statement), answer)
        self.results[statement] = result
        return result

    def witness(self, statement: Statement) -> Witness | None:
        """A counter-example that an earlier question brought."""
        if not isinstance(statement, Independence):
            return None
        x, y, z = statement
        for varying, witness, violates in self._witnesses:
            if varying & x and varying & y:
                seen = x & varying, y & varying, z & varying
                if seen not in violates:
                    violates[seen] = witness.violates(Independence(*seen))
                if violates[seen]:
                    return witness
        return None

    def holds(self, statement: Statement) -> bool:
        """Whether it is proved. If it is not refuted either, `undecided` lists it."""
        self.watch_clock()
        return not self.witness(statement) and self.ask(statement).verdict == Verdict.IMPLIED

    def widened(self, statement: Independence, within: int) -> Independence:
        """A maximal statement that holds, of which a given one that holds is a weakening."""
        # The steps on the way need no certificates.
        holds = self.holds if self.graph is None else partial(separates, self.graph)
        for v in (1 << v for v in members(within & ~statement.left & ~statement.right)):
            x, y, z = statement
            wider = Independence(x | v, y, z & ~v), Independence(x, y | v, z & ~v)
            statement = next(filter(holds, wider), statement)
        return statement

    def retry_undecided(self) -> None:
        """Forget the undecided questions, so that they are asked again."""
        self.results = {goal: r for goal, r in self.results.items() if r.certificate}

    def step(self, statement: Independence) -> Step:
        """The proof of a statement that holds, as a lemma for other proofs."""
        result = self.ask(statement)
        written = (result.certificate or {})["steps"]
        steps: list[Step] = []
        for data, proved in zip(written, conclusions(result.question, written), strict=True):
            detail = {k: v for k, v in data.items() if k not in ("rule", "statement", "from")}
            sources = (steps[i] for i in data.get("from", ()))
            steps.append(Step(data["rule"], proved, *sources, detail=_constant(detail)))
        return steps[-1]


def _constant(detail: Json) -> Callable[[object], Json]:
    return lambda _: detail


def sweep(within: int, probe: Callable[[int, int], tuple[T, int]]) -> Iterator[tuple[int, T]]:
    """Answer a question for every subset, smallest first, while asking about only a few.

    `probe(chosen, free)` gives the answer for `chosen`, and those free variables that could
    change it. The answer then stands for each set that adds only other free variables.
    """
    queue = deque([(0, within)])
    while queue:
        chosen, free = queue.popleft()
        answer, deciding = probe(chosen, free)
        yield chosen, answer
        for v in members(deciding & free):
            free ^= 1 << v
            queue.append((chosen | 1 << v, free))
