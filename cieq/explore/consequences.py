"""Everything that premises imply, as a short list of maximal statements."""

from collections.abc import Callable, Iterator
from itertools import combinations
from typing import Any, NamedTuple

from cieq.api import TIMEOUT
from cieq.explore.functional import Functional, fd
from cieq.explore.oracle import Oracle, sweep
from cieq.explore.theories import (
    LIMIT,
    MAX_SECONDS,
    TheoryLike,
    heading,
    read_theory,
)
from cieq.kernel.checker import Verdict
from cieq.kernel.data import Json, write_statement
from cieq.kernel.rules import follows
from cieq.kernel.separation import open_walk
from cieq.kernel.statements import Independence, Semantics, members
from cieq.language import Problem
from cieq.language.reader import SemanticsLike
from cieq.numbers import whole_number
from cieq.provers import derivation
from cieq.result import Result
from cieq.search.budget import Budget, OutOfTime, OutOfWork, time_limit
from cieq.search.proofs import Step, as_asked, weaken, write_proof

_GLANCE = 1.0  # seconds for a statement at first, so that the hard ones wait for the easy ones
_MAX_DERIVED, _DERIVATION_WORK = 300, 1_500_000  # past these, not every maximal statement is sought


class Listing(NamedTuple):
    """What follows in one semantics."""

    implied: list[Result]  # the FDs, then the independences
    undecided: list[Result]
    cut_short: str  # why more may follow
    # If they would be too many, just enough are listed to give each a ⊥ b | K by weakening.
    all_maximal: bool

    @property
    def complete(self) -> bool:
        return not self.undecided and not self.cut_short


class Closure(NamedTuple):
    problem: Problem
    listings: dict[Semantics, Listing]
    # Each listed statement, with its result in every semantics.
    statements: dict[Independence, dict[Semantics, Result]]
    results: list[Result]  # every certificate that the listings rest on

    @property
    def complete(self) -> bool:
        return all(listing.complete for listing in self.listings.values())

    @property
    def differences(self) -> list[Result]:
        """The counter-examples to statements that follow in another semantics."""
        every = (result for row in self.statements.values() for result in row.values())
        return [result for result in every if result.verdict == Verdict.NOT_IMPLIED]

    def to_json(self) -> Json:
        """The output of `cieq closure --json`, as data."""

        def written(result: Result) -> Json:
            statement: Any = result.goal.statement
            row = self.statements.get(statement, {})
            refuted = [s.value for s in row if row[s].verdict == Verdict.NOT_IMPLIED]
            data = write_statement(statement, self.problem.variables)
            return {**data, "text": result.goal.text, "not_implied_under": refuted}

        return heading(self.problem) | {
            semantics.value: {
                "complete": listing.complete,
                "cut_short": listing.cut_short or None,
                "all_maximal": listing.all_maximal,
                "implied": [*map(written, listing.implied)],
                "undecided": [*map(written, listing.undecided)],
            }
            for semantics, listing in self.listings.items()
        }

    def __repr__(self) -> str:
        return f"<Closure: {len(self.statements)} listed{', incomplete' * (not self.complete)}>"

    def __str__(self) -> str:
        from cieq.render.theories import describe

        return describe(self)


def closure(
    theory: TheoryLike,
    semantics: SemanticsLike = None,
    *,
    timeout: float = TIMEOUT,
    max_seconds: float = MAX_SECONDS,
    limit: int = LIMIT,
) -> Closure:
    """The maximal statements that follow from a problem's premises, in each of its semantics.

    `timeout` is for each question. A listing is cut short at `max_seconds` or `limit` statements.
    """
    problem = read_theory(theory, semantics)
    whole_number(limit, "the limit")
    oracles = {s: Oracle.of_consistent(problem, s, timeout) for s in problem.semantics}
    searches = {s: Consequences(oracle, limit) for s, oracle in oracles.items()}
    listings = {s: search.listing(time_limit(max_seconds)) for s, search in searches.items()}
    listed: set[Any] = {r.question.goal for listing in listings.values() for r in listing.implied}
    statements: dict[Independence, dict[Semantics, Result]] = {
        s: {} for s in sorted(listed, key=_order)
    }
    for name, search in searches.items():
        with search.oracle.stage("the comparison", max_seconds):
            for statement, row in statements.items():
                row[name] = search.result(statement)
    results = [r for oracle in oracles.values() for r in oracle.results.values() if r.certificate]
    return Closure(problem, listings, statements, results)


def _order(statement: Independence) -> tuple[object, ...]:
    x, y, z = statement
    return x != y, z.bit_count(), [*members(z)], [*members(x)], [*members(y)]


class _Derivations(derivation.Closure):
    """Leaves out what the FDs give alone: their unions would be exponentially many."""

    def __init__(self, oracle: Oracle, determined: Callable[[int], int]) -> None:
        self._determined, self._given = determined, True
        theory, positive = oracle.reasoner.theory, oracle.semantics == Semantics.POSITIVE
        super().__init__(theory.facts, oracle.problem.variables.scope, positive)

    def add(self, statement: Independence, step: Step, size: int = 1) -> None:
        self._given = size == 1
        super().add(statement, step, size)
        self._given = False

    def _offer(self, statement: Independence, size: int, recipe: Any) -> None:
        if statement not in self._seen:
            free = ~self._determined(statement.given)
            if self._given or (statement.left & free and statement.right & free):
                super()._offer(statement, size, recipe)


class Consequences:
    """Derivations find most of what follows. The oracle then settles each a ⊥ b | K left over."""

    def __init__(self, oracle: Oracle, limit: int) -> None:
        self.oracle, self.limit, self.functional = oracle, limit, Functional(oracle)
        self.visible = oracle.problem.variables.scope & ~oracle.problem.hidden
        self._determinants: dict[int, int] = {}  # with what each is a minimal one of
        self._derived: _Derivations | None = None
        self._work = Budget(_DERIVATION_WORK, float("inf"))
        self._maximal: list[Independence] = []
        self._too_long, self._all_maximal = False, True

    def search(self) -> bool:
        """Returns whether every statement is decided. Raises OutOfTime at a limit."""
        self._find_fds()
        if not self.functional.only_fds:
            try:
                self._derive()
                self._settle_pairs()
            except OutOfWork:
                self._derived, self._maximal, self._all_maximal = None, [], False
                self._settle_pairs()
        return not self._undecided()

    def listing(self, seconds: float) -> Listing:
        oracle, closure = self.oracle, self.functional.closure
        with oracle.stage("the closure", seconds):
            self.search()
        fds = [fd(given, closure(given) & self.visible) for given in self._determinants]
        statements = sorted(fds, key=_order) + self._independences()
        cut_short = f"the time limit of {seconds:g} s passed" * bool(oracle.cut_short)
        if self._too_long or len(statements) > self.limit:
            cut_short = f"the limit of {self.limit:,} statements was reached"
        results = [self.result(statement) for statement in statements[: self.limit]]
        implied, unproved = (
            [r for r in results if bool(r.certificate) == k] for k in (True, False)
        )
        return Listing(implied, unproved + self._undecided(), cut_short, self._all_maximal)

    def _undecided(self) -> list[Result]:
        """Those about single variables. The others were only attempts at a stronger statement."""
        goals: Iterator[tuple[Any, Result]] = ((r.goal.statement, r) for r in self.oracle.undecided)
        single = (pair for pair in goals if isinstance(pair[0], Independence))
        return [
            r
            for s, r in single
            if s.left.bit_count() == s.right.bit_count() == 1 and not self.implies(s)
        ]

    def implies(self, statement: Independence) -> bool:
        """Whether a statement about single variables follows from what has been found."""
        return self._determined(statement) or any(follows(statement, s) for s in self._maximal)

    def _determined(self, statement: Independence) -> bool:
        free = ~self.functional.closure(statement.given)
        return not (statement.left & free and statement.right & free)

    def result(self, statement: Independence) -> Result:
        known = self.oracle.results.get(statement)
        if known is not None and known.certificate:
            return known
        derived = self._derived if statement.left != statement.right else None
        if derived and (step := derived.step_for(statement)):
            proof = write_proof([as_asked(step, statement)], self.oracle.problem.variables)
            return self.oracle.accept(statement, proof, "closure")
        return self.oracle.ask(statement)

    def _watch_length(self) -> None:
        if len(self._determinants) + len(self._maximal) > self.limit:
            self._too_long = True
            raise OutOfTime

    def _find_fds(self) -> None:
        for v in members(self.functional.dependent & self.visible):
            for given in self.functional.discover(1 << v, self.visible):
                self._determinants[given] = self._determinants.get(given, 0) | 1 << v
                self._watch_length()

    def _derive(self) -> None:
        self._derived = _Derivations(self.oracle, self.functional.closure)
        pairs = self._determinants.items()
        fds = (fd(given, 1 << v) for given, determined in pairs for v in members(determined))
        self._saturate(self._derived, list(filter(self.oracle.holds, fds)))

    def _saturate(self, derived: _Derivations, proved: list[Independence]) -> None:
        for statement in proved:
            derived.add(statement, weaken(self.oracle.step(statement), statement))
        for work in derived.derive():
            self.oracle.watch_clock()
            self._work.spend(work)
            if len(derived.maximal) > min(self.limit, _MAX_DERIVED):
                raise OutOfWork
        self._maximal = list(derived.maximal)

    def _add(self, statement: Independence) -> None:
        if self._derived:
            self._saturate(self._derived, [statement])
        else:
            self._maximal.append(self.oracle.widened(statement, self.visible))
            self._watch_length()

    def _settle_pairs(self) -> None:
        oracle, timeout = self.oracle, self.oracle.timeout
        pairs = list(combinations([1 << v for v in members(self.visible)], 2))
        if (graph := oracle.graph) is not None:  # near pairs bring the smallest counter-examples
            pairs.sort(key=lambda pair: len(open_walk(graph, Independence(*pair)) or ()))
        try:
            oracle.timeout = min(timeout, _GLANCE)
            pairs = [pair for pair in pairs if not self._settle(*pair)]
        finally:
            oracle.timeout = timeout
        oracle.retry_undecided()
        for pair in pairs:
            self._settle(*pair, thorough=True)

    def _settle(self, a: int, b: int, thorough: bool = False) -> bool:
        """Decide a ⊥ b | K for every K. Unless thorough, pass over what lies above an open one."""
        oracle = self.oracle

        def separating() -> list[Independence]:
            return [s for s in self._maximal if (s[0] & a and s[1] & b) or (s[0] & b and s[1] & a)]

        candidates = separating()

        def probe(given: int, free: int) -> tuple[bool, int]:
            statement = Independence(a, b, given)
            oracle.watch_clock()
            if self._determined(statement):
                return True, 0
            if outside := [free & ~s.scope for s in candidates if follows(statement, s)]:
                return True, min(outside, key=int.bit_count)
            if oracle.holds(statement):
                self._add(statement)
                candidates[:] = [statement, *separating()]
                return probe(given, free)
            witness = oracle.witness(statement)
            return (True, witness.varying) if witness else (False, free * thorough)

        return False not in {decided for _, decided in sweep(self.visible & ~(a | b), probe)}

    def _independences(self) -> list[Independence]:
        """The maximal ones, without hidden variables and those that the condition determines."""

        def stripped() -> Iterator[tuple[Independence, Independence]]:
            for s in self._maximal:
                kept = self.visible & ~self.functional.closure(s.given)
                x, y = sorted((s.left & kept, s.right & kept), key=lambda side: side & -side)
                if x and y and not x & y and not s.given & ~self.visible:
                    yield Independence(x, y, s.given), s

        listed: dict[Independence, Independence] = {}
        widest = sorted(stripped(), key=lambda p: (p[0].given.bit_count(), -p[0].scope.bit_count()))
        for short, whole in widest:
            if not any(follows(short, other) for other in listed.values()):
                listed[short] = whole
        return sorted(listed, key=_order)
