"""The arguments that the functions of this package share."""

import os
from collections.abc import Iterable

from cieq import api
from cieq.errors import InputError, Place
from cieq.files import PathLike
from cieq.language import Problem, make_problem, parse_semantics
from cieq.language.reader import SemanticsLike

# One problem, its file or its text, or a list of premises. Goals are ignored.
TheoryLike = Problem | PathLike | Iterable[str]
_FOREVER = 1e6


def read_theory(source: TheoryLike, semantics: SemanticsLike) -> Problem:
    if isinstance(source, Problem):
        return source._replace(semantics=parse_semantics(semantics) or source.semantics)
    if isinstance(source, str | os.PathLike) or not isinstance(source, Iterable):
        return api.parse(source, semantics)
    return make_problem(source, semantics=semantics)


def place_of(problem: Problem, line: int = 0) -> Place | None:
    return Place(problem.file, line) if problem.file else None


def time_limit(seconds: float) -> float:
    if not isinstance(seconds, int | float) or not seconds > 0:
        raise InputError(f"the time limit is {seconds!r}", None, "give a number of seconds above 0")
    return min(seconds, _FOREVER)


def whole_number(value: int, what: str, least: int = 1, most: int | None = None) -> int:
    if type(value) is not int or value < least or (most is not None and value > most):
        hint = f"give a whole number from {least}" + (f" to {most:,}" if most else "")
        raise InputError(f"{what} is {value!r}", None, hint)
    return value
