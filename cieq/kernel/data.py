"""Statements, questions and numbers as JSON data."""

import re
from fractions import Fraction
from math import lcm
from typing import Any, TypeVar

from cieq.errors import Rejected
from cieq.kernel.statements import (
    Dag,
    Graph,
    Independence,
    Join,
    Mutual,
    Not,
    Or,
    Plain,
    Question,
    Semantics,
    Statement,
    Variables,
    require,
)

Json = dict[str, Any]
T = TypeVar("T")

FORMAT = 1
MAX_VARIABLES = 20_000
_FORMS = frozenset({"independent", "join", "dag", "graph", "not", "or"})
_NUMBER = re.compile(r"-?[0-9]{1,4000}(/(?=0*[1-9])[0-9]{1,4000})?")


def field(data: object, key: str, kind: type[T]) -> T:
    value = data.get(key) if isinstance(data, dict) else None
    if type(value) is not kind:
        raise Rejected(f"'{key}' is missing or is not of type {kind.__name__}")
    return value


def item(items: list[T] | tuple[T, ...], index: object) -> T:
    if type(index) is not int or not 0 <= index < len(items):
        raise Rejected(f"{index!r} refers to nothing that comes before it")
    return items[index]


def read_number(text: object) -> int | Fraction:
    if not isinstance(text, str) or not _NUMBER.fullmatch(text):
        raise Rejected(f'{text!r} is not an exact number such as "1/6"')
    numerator, _, denominator = text.partition("/")
    return Fraction(int(numerator), int(denominator)) if denominator else int(numerator)


def read_numbers(texts: list[Any]) -> tuple[list[int], int]:
    """The numerators over a common denominator, and that denominator."""
    exact, common = {text: read_number(text) for text in set(texts)}, 1
    for number in exact.values():
        common = lcm(common, number.denominator)
        require(common.bit_length() < 50_000, "the numbers are too long to check")
    return [exact[t].numerator * (common // exact[t].denominator) for t in texts], common


def read_independence(data: object, variables: Variables) -> Independence:
    statement = read_plain(data, variables)
    if not isinstance(statement, Independence):
        raise Rejected("an independence with two sides is needed here")
    return statement


def read_plain(data: Any, variables: Variables) -> Plain:
    forms = _FORMS.intersection(data) if isinstance(data, dict) else frozenset()
    require(
        len(forms) == 1, "a statement has one of the keys independent, join, dag, graph, not, or"
    )
    mask = variables.mask
    if "independent" in forms:
        sides = tuple(map(mask, field(data, "independent", list)))
        given = mask(data.get("given", ()))
        require(len(sides) > 1, "an independence has at least two sides")
        return Independence(sides[0], sides[1], given) if len(sides) == 2 else Mutual(sides, given)
    require("given" not in data, "only an independence has a condition")
    if "join" in forms:
        require(field(data, "join", list), "a join has at least one component")
        return Join(tuple(map(mask, data["join"])))
    (form,) = forms
    require(form in ("dag", "graph"), f"'{form}' cannot stand here")
    arrows = {mask([v]).bit_length() - 1: mask(ws) for v, ws in field(data, form, dict).items()}
    return Dag(arrows) if form == "dag" else Graph(arrows)


def _read_literal(data: object, variables: Variables) -> Plain | Not:
    if isinstance(data, dict) and _FORMS.intersection(data) == {"not"}:
        return Not(read_plain(data["not"], variables))
    return read_plain(data, variables)


def read_statement(data: object, variables: Variables) -> Statement:
    if isinstance(data, dict) and _FORMS.intersection(data) == {"or"}:
        return Or(tuple(_read_literal(s, variables) for s in field(data, "or", list)))
    return _read_literal(data, variables)


def read_premises(record: object) -> tuple[Variables, tuple[Plain | Not, ...]]:
    require(field(record, "format", int) == FORMAT, f"only format {FORMAT} is known")
    names = field(record, "variables", list)
    require(all(type(name) is str for name in names), "a variable's name is a string")
    require(len(names) <= MAX_VARIABLES, f"there are more than {MAX_VARIABLES} variables")
    variables = Variables(names)
    return variables, tuple(_read_literal(s, variables) for s in field(record, "premises", list))


def read_question(record: object) -> Question:
    try:
        variables, premises = read_premises(record)
        goal = read_statement(field(record, "goal", dict), variables)
    except TypeError:
        raise Rejected("a variable's name is a string") from None
    semantics = field(record, "semantics", str)
    require(semantics in tuple(Semantics), f"{semantics!r} is not a semantics")
    return Question(variables, premises, goal, Semantics(semantics))


def write_statement(statement: Statement, variables: Variables) -> Json:
    names = variables.names
    match statement:
        case Independence(left, right, given):
            return {"independent": [names(left), names(right)], "given": names(given)}
        case Mutual(sides, given):
            return {"independent": [names(side) for side in sides], "given": names(given)}
        case Join(components):
            return {"join": [names(component) for component in components]}
        case Dag():
            return {"dag": {variables.all[v]: names(m) for v, m in statement.parents.items()}}
        case Graph():
            return {"graph": {variables.all[v]: names(m) for v, m in statement.neighbours.items()}}
        case Not(denied):
            return {"not": write_statement(denied, variables)}
        case Or(alternatives):
            return {"or": [write_statement(s, variables) for s in alternatives]}
