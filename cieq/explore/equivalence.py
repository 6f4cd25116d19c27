"""Sets of premises that say the same: covers and comparisons."""

import warnings
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from cieq.api import TIMEOUT
from cieq.errors import InputError, Notice, Undecided
from cieq.explore.functional import fd
from cieq.explore.oracle import Oracle
from cieq.explore.theories import (
    TheoryLike,
    as_goals,
    as_premise,
    first_join,
    heading,
    place_of,
    read_theory,
)
from cieq.kernel.checker import Verdict
from cieq.kernel.data import FORMAT, Json, read_statement, write_statement
from cieq.kernel.statements import Independence, Not, Semantics, Variables, members
from cieq.language import Premise, Problem, parse_semantics, show_set, source, spell
from cieq.language.reader import SemanticsLike
from cieq.result import Result

Outcome = Literal[
    "equivalent", "first-stronger", "second-stronger", "incomparable", "different", "unknown"
]


class Check(NamedTuple):
    """Whether some premises imply one more, in one semantics."""

    premise: Premise
    semantics: Semantics
    # A proof of each of its parts, or else the one counter-example or undecided part.
    results: list[Result]

    @property
    def verdict(self) -> Verdict:
        return self.results[0].verdict if self.results else Verdict.IMPLIED

    def to_json(self) -> Json:
        return {
            "text": self.premise.text,
            "line": self.premise.line,
            "semantics": self.semantics.value,
            "verdict": self.verdict.value,
            "certificates": [result.certificate for result in self.results],
        }


def _check(oracle: Oracle, premise: Premise) -> Check:
    results = []
    for goal in as_goals(premise.statement):
        results.append(oracle.ask(goal))
        if results[-1].verdict == Verdict.NOT_IMPLIED:
            return Check(premise, oracle.semantics, results[-1:])
    unknown = [result for result in results if result.verdict == Verdict.UNKNOWN]
    return Check(premise, oracle.semantics, unknown[:1] or results)


def _certified(checks: list[Check]) -> list[Result]:
    return [result for check in checks for result in check.results if result.certificate]


class Cover(NamedTuple):
    problem: Problem  # with only the premises that are kept
    # For each premise and semantics: the proof from the kept ones, or why the others fall short.
    dropped: list[list[Check]]
    kept: list[list[Check]]

    @property
    def premises(self) -> list[str]:
        return [premise.text for premise in self.problem.premises]

    @property
    def complete(self) -> bool:
        """Whether each kept premise is shown to be needed."""
        return all(any(c.verdict == Verdict.NOT_IMPLIED for c in checks) for checks in self.kept)

    @property
    def results(self) -> list[Result]:
        return _certified([check for checks in self.dropped + self.kept for check in checks])

    def source(self) -> str:
        """The cover as a problem file, with the goals of the original."""
        problem, keywords = self.problem, {Verdict.IMPLIED: "prove", Verdict.NOT_IMPLIED: "refute"}
        variables = problem.variables

        def written(statement: Any, text: str) -> str:
            # A graph may have come from a file beside the original. Hidden causes have no names.
            return text if problem.hidden else source(statement, variables, arrows=problem.arrows)

        names = variables.names(variables.scope & ~problem.hidden)
        lines = [f"problem {problem.name}"] * bool(problem.name)
        lines += [f"variables {', '.join(map(spell, names))}"] * bool(names)
        lines.append(f"semantics {', '.join(problem.semantics)}")
        lines += [f"given {written(p.statement, p.text)}" for p in problem.premises]
        for goal in problem.goals:
            under = f" under {', '.join(goal.semantics)}" * goal.under
            keyword = keywords[goal.expected] if goal.expected else "query"
            lines.append(f"{keyword} {written(goal.statement, goal.text)}{under}")
        return "\n".join(lines) + "\n"

    def to_json(self) -> Json:
        """The output of `cieq cover --json`, as data."""
        return heading(self.problem) | {
            "semantics": [semantics.value for semantics in self.problem.semantics],
            "complete": self.complete,
            "cover": self.premises,
            "dropped": [check.to_json() for checks in self.dropped for check in checks],
            "kept": [check.to_json() for checks in self.kept for check in checks],
        }

    def __repr__(self) -> str:
        return f"<Cover: {len(self.kept)} kept, {len(self.dropped)} dropped>"

    def __str__(self) -> str:
        from cieq.render.theories import describe

        return describe(self)


def cover(
    theory: TheoryLike,
    semantics: SemanticsLike = None,
    *,
    canonical: bool = False,
    timeout: float = TIMEOUT,
) -> Cover:
    """Equivalent premises, none of which follows from the others in all the problem's semantics.

    Later premises are dropped first. `canonical` first gives each FD a single variable on the
    right, and no variable to spare on the left.
    """
    problem = read_theory(theory, semantics)
    # The goals must keep their answers, so a premise stays if any of them needs it.
    readings = [*problem.semantics, *(s for goal in problem.goals for s in goal.semantics)]
    readings = list(dict.fromkeys(readings))

    def checks(premise: Premise, others: list[Premise]) -> list[Check]:
        rest = problem._replace(premises=tuple(others))
        return [_check(Oracle(rest, s, timeout), premise) for s in readings]

    def implied(found: list[Check]) -> bool:
        return all(check.verdict == Verdict.IMPLIED for check in found)

    kept = list(problem.premises)
    replaced: list[Premise] = []
    if canonical:
        oracles = [Oracle(problem, s, timeout) for s in readings]
        pieces = [list(_canonical(premise, oracles)) for premise in kept]
        replaced = [premise for premise, own in zip(kept, pieces, strict=True) if own != [premise]]
        kept = [piece for own in pieces for piece in own]
    needed, dropped = [], [checks(premise, kept) for premise in replaced]
    for i in reversed(range(len(kept))):
        found = checks(kept[i], kept[:i] + kept[i + 1 :])
        if implied(found):
            dropped.append(found)
            del kept[i]
        else:
            needed.append(found)
    # A proof may rest on a premise that went later. One from the cover alone is easier to trust.
    final = [Oracle(problem._replace(premises=tuple(kept)), s, timeout) for s in readings]
    for k, found in enumerate(dropped):
        if implied(direct := [_check(oracle, found[0].premise) for oracle in final]):
            dropped[k] = direct
    dropped.sort(key=lambda found: found[0].premise.line)
    _notice_contradiction(final)
    return Cover(final[0].problem, dropped, needed[::-1])


def _canonical(premise: Premise, oracles: list[Oracle]) -> Iterator[Premise]:
    statement, problem = premise.statement, oracles[0].problem
    if not isinstance(statement, Independence) or statement.left != statement.right:
        yield premise
        return
    for target in members(statement.left & ~statement.given):
        given = statement.given
        for v in reversed(list(members(given))):
            if all(oracle.holds(fd(given ^ 1 << v, 1 << target)) for oracle in oracles):
                given ^= 1 << v
        piece = fd(given, 1 << target)
        yield premise if piece == statement else as_premise(piece, problem, premise.line)


def _notice_contradiction(oracles: list[Oracle]) -> None:
    for oracle in oracles:
        denials = [p.statement for p in oracle.problem.premises if isinstance(p.statement, Not)]
        if denials and oracle.ask(denials[0].statement).contradictory:
            name = oracle.problem.file or "the theory"
            says = "the premises contradict each other, and so imply anything"
            warnings.warn(f"{name}: {says} ({oracle.semantics})", Notice, 3)


class Comparison(NamedTuple):
    first: Problem  # both with the variables of both
    second: Problem
    forward: list[Check]  # of the second's premises, from the first's
    backward: list[Check]

    def outcome(self, semantics: str) -> Outcome:
        forward, backward = (
            {check.verdict for check in checks if check.semantics == semantics} - {Verdict.IMPLIED}
            for checks in (self.forward, self.backward)
        )
        if Verdict.NOT_IMPLIED not in forward | backward:
            return "unknown" if forward | backward else "equivalent"
        if Verdict.NOT_IMPLIED in forward & backward:
            return "incomparable"
        if forward and backward:
            return "different"
        return "first-stronger" if backward else "second-stronger"

    @property
    def equivalent(self) -> bool | None:
        """Whether they say the same in every semantics, or None if that is undecided."""
        outcomes = {self.outcome(semantics) for semantics in self.first.semantics} - {"equivalent"}
        return None if outcomes == {"unknown"} else not outcomes

    @property
    def results(self) -> list[Result]:
        return _certified(self.forward + self.backward)

    def __bool__(self) -> bool:
        if self.equivalent is None:
            raise Undecided("it is unknown whether they say the same")
        return self.equivalent

    def to_json(self) -> Json:
        """The output of `cieq compare --json`, as data."""
        return {
            "format": FORMAT,
            "files": [self.first.file, self.second.file],
            "variables": list(self.first.variables.all),
            "equivalent": self.equivalent,
            **{s.value: self.outcome(s) for s in self.first.semantics},
            "first_implies": [check.to_json() for check in self.forward],
            "second_implies": [check.to_json() for check in self.backward],
        }

    def __repr__(self) -> str:
        return f"<Comparison: {', '.join(f'{s} {self.outcome(s)}' for s in self.first.semantics)}>"

    def __str__(self) -> str:
        from cieq.render.theories import describe

        return describe(self)


def compare(
    first: TheoryLike,
    second: TheoryLike,
    semantics: SemanticsLike = None,
    *,
    timeout: float = TIMEOUT,
) -> Comparison:
    """Whether two sets of premises imply each other, by default in the semantics of both."""
    a, b = _side_by_side(read_theory(first, semantics), read_theory(second, semantics))
    if not parse_semantics(semantics) and (first_join(a) or first_join(b)):
        a, b = (problem._replace(semantics=(Semantics.RELATIONAL,)) for problem in (a, b))

    def checks(given: Problem, wanted: Problem) -> list[Check]:
        oracles = [Oracle(given, s, timeout) for s in given.semantics]
        _notice_contradiction(oracles)
        return [_check(oracle, premise) for oracle in oracles for premise in wanted.premises]

    return Comparison(a, b, checks(a, b), checks(b, a))


def _side_by_side(*problems: Problem) -> Iterator[Problem]:
    """The problems with the variables and the semantics of all."""
    variables = Variables(dict.fromkeys(name for p in problems for name in p.variables.all))
    semantics = tuple(dict.fromkeys(s for problem in problems for s in problem.semantics))
    for problem in problems:
        if problem.hidden:
            message = "a `<->` edge stands for a hidden variable, which the other file cannot name"
            raise InputError(message, place_of(problem), "name the common cause as a node in both")
    for problem, other in zip(problems, problems[::-1], strict=True):
        if own := variables.mask(problem.variables.all) & ~variables.mask(other.variables.all):
            name = problem.file or "one of the theories"
            warnings.warn(f"only {name} has {show_set(own, variables)}", Notice, 3)

        def renumbered(premise: Premise, old: Variables = problem.variables) -> Premise:
            statement: Any = read_statement(write_statement(premise.statement, old), variables)
            return premise._replace(statement=statement)

        premises = tuple(map(renumbered, problem.premises))
        yield problem._replace(
            variables=variables, premises=premises, goals=(), semantics=semantics
        )
