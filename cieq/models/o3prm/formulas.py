"""Exact values of the numbers and formulas in tables."""

from collections.abc import Mapping
from fractions import Fraction

from cieq.errors import InputError, suggestion
from cieq.models.o3prm.syntax import Word, parse
from cieq.numbers import ratio

_MAX_LENGTH = 2000
_MAX_BITS = 100_000


def number(word: Word) -> Fraction:
    try:
        return Fraction(*ratio(word))
    except InputError as error:
        raise word.error(error.message, error.hint) from None


def evaluate(word: Word, parameters: Mapping[str, Fraction]) -> Fraction:
    """A number, or a formula in quotes."""
    if word[0] not in "\"'":
        return number(word)
    if len(word) > _MAX_LENGTH:
        raise word.error(f"the formula is longer than {_MAX_LENGTH} characters")
    tree = parse(word[1:-1], "formula", word.text, word.offset + 1)
    values: dict[int, Fraction] = {}
    for node in tree.iter_subtrees():  # children first
        operands = [values.get(id(child), child) for child in node.children]
        try:
            value = values[id(node)] = _apply(node.data, operands, parameters, word)
        except ZeroDivisionError:
            raise word.error("the formula divides by 0") from None
        _require_short(_bits(value), word)
    return values[id(tree)]


def _apply(
    operation: str, operands: list[object], parameters: Mapping[str, Fraction], formula: Word
) -> Fraction:
    match operation, *operands:
        case "number", Word() as digits:
            return number(digits)
        case "name", Word() as name:
            if name not in parameters:
                hint = suggestion(name, parameters) or f"declare it: param real {name} default 0.5;"
                raise name.error(f"there is no parameter '{name}'", hint)
            return parameters[name]
        case "negate", Fraction() as a:
            return -a
        case "add", Fraction() as a, Fraction() as b:
            return a + b
        case "subtract", Fraction() as a, Fraction() as b:
            return a - b
        case "multiply", Fraction() as a, Fraction() as b:
            return a * b
        case "divide", Fraction() as a, Fraction() as b:
            return a / b
        case ("power", Fraction() as a, Fraction() as b) | (
            "call",
            "pow",
            Fraction() as a,
            Fraction() as b,
        ):
            if b.denominator != 1:
                raise formula.error("a power that is not whole has no exact value", _ROUND)
            _require_short(_bits(a) * abs(b.numerator), formula)
            return a**b.numerator
    function = operands[0] if isinstance(operands[0], Word) else formula
    raise function.error(f"the function '{function}' has no exact value", _ROUND)


_ROUND = "use + - * / ^ and pow(a, b), or write the value as a decimal"


def _bits(value: Fraction) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())


def _require_short(bits: int, formula: Word) -> None:
    if bits > _MAX_BITS:
        raise formula.error(f"the formula makes a number of more than {_MAX_BITS:,} bits", _ROUND)
