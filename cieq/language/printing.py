"""Statements as text: for people with `show`, and for problem files with `source`."""

import re
from itertools import groupby
from typing import NamedTuple

from cieq.kernel.statements import (
    Dag,
    Graph,
    Independence,
    Join,
    Mutual,
    Not,
    Or,
    Statement,
    Variables,
    members,
)
from cieq.language.names import quoted, spell

_LONG = 8  # more names than this are abbreviated for people
_MAX_SHOWN_EDGES = 24


class _Signs(NamedTuple):
    independent: str
    arrow: str
    multi: str
    empty: str
    brief: bool
    portable: bool = False

    def spell(self, name: str) -> str:
        return quoted(name) if self.portable else spell(name)


_PEOPLE = _Signs("⊥", "→", "↠", "∅", brief=True)
_FILES = _Signs("_||_", "->", "->>", "{}", brief=False)


def show(
    statement: Statement, variables: Variables, *, arrows: bool = False, whole: bool = False
) -> str:
    """The statement for people to read. With `arrows`, in the notation of databases.

    Long lists and large graphs are abbreviated, unless the `whole` is asked for.
    """
    return _write(statement, variables, arrows, _PEOPLE._replace(brief=False) if whole else _PEOPLE)


def source(statement: Statement, variables: Variables, *, arrows: bool = False) -> str:
    """The statement as a problem file with these variables would have it."""
    return _write(statement, variables, arrows, _FILES)


def portable(statement: Statement, variables: Variables, *, arrows: bool = False) -> str:
    """The statement as a text that means the same whatever the other variables are."""
    return _write(statement, variables, arrows, _FILES._replace(portable=True))


def show_set(mask: int, variables: Variables) -> str:
    """A set of variables for people to read, with a long run as `X1, …, X20`."""
    return _list(mask, variables, _PEOPLE)


def _list(mask: int, variables: Variables, signs: _Signs) -> str:
    names = [signs.spell(name) for name in variables.names(mask)]
    if signs.brief and len(names) > _LONG:
        runs = ([name for _, name in run] for _, run in groupby(enumerate(names), _run))
        names = [name for run in runs for name in (run if len(run) < 4 else (run[0], "…", run[-1]))]
    return ", ".join(names) or signs.empty


def _run(numbered: tuple[int, str]) -> tuple[str, int]:
    """A key that X7, X8 and X9 share when they stand in a row."""
    position, name = numbered
    match = re.fullmatch(r"(\D+)([0-9]{1,9})", name)
    return (match[1], int(match[2]) - position) if match else ("", position)


def _write(statement: Statement, variables: Variables, arrows: bool, signs: _Signs) -> str:
    def names(mask: int) -> str:
        return _list(mask, variables, signs)

    match statement:
        case Independence(left, right, given) if left == right:
            return f"{names(given)} {signs.arrow} {names(left)}"
        case Independence(left, right, given):
            if signs.brief and arrows and left.bit_count() > max(_LONG, right.bit_count()):
                left, right = right, left
            rest = right == variables.scope & ~left & ~given
            if arrows and rest and not signs.portable and not 0 < right.bit_count() <= _LONG:
                return f"{names(given)} {signs.multi} {names(left)}"
            return _write(Mutual((left, right), given), variables, arrows, signs)
        case Mutual(sides, given) if arrows:
            return f"{names(given)} {signs.multi} {' | '.join(map(names, sides))}"
        case Mutual(sides, given):
            condition = f" | {names(given)}" if given else ""
            return f" {signs.independent} ".join(map(names, sides)) + condition
        case Join(components):
            return f"join({'; '.join(map(names, components))}{';' * (len(components) == 1)})"
        case Dag():
            return _graph("dag", statement.parents, signs.arrow, variables, signs)
        case Graph():
            earlier = {v: near & ((1 << v) - 1) for v, near in statement.neighbours.items()}
            return _graph("graph", earlier, "--", variables, signs)
        case Not(denied):
            return f"not {_write(denied, variables, arrows, signs)}"
        case Or(alternatives):
            return " or ".join(_write(s, variables, arrows, signs) for s in alternatives)


def _graph(kind: str, tails: dict[int, int], edge: str, variables: Variables, signs: _Signs) -> str:
    count = sum(mask.bit_count() for mask in tails.values())
    if signs.brief and max(count, len(tails)) > _MAX_SHOWN_EDGES:
        return f"{kind} {{ {len(tails)} nodes, {count} edges }}"
    name = {v: signs.spell(variables.all[v]) for v in tails}
    edges = [(u, v) for v in sorted(tails) for u in members(tails[v])]
    isolated = sorted(set(tails).difference(*edges))
    items = [f"{name[u]} {edge} {name[v]}" for u, v in edges] + [name[v] for v in isolated]
    return f"{kind} {{ {'; '.join(items)} }}"
