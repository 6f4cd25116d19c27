"""Terms such as gender(Actor), and conjunctions of conditions on them."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple, TypeVar

from cieq.errors import InputError, Place, suggestion

MAX_CHARACTERS = 10_000
MAX_CONDITIONS = 50
MAX_NEGATIONS = 10  # each doubles the work

TRUTH = ("F", "T")
_TRUTH_WORDS = {"f": "F", "false": "F", "no": "F", "t": "T", "true": "T", "yes": "T"}
_QUOTED = r"""(?:"(?:[^"]|"")*"|'(?:[^']|'')*')"""
_NAME = rf"{_QUOTED}|\w[\w.'-]*"
_AND = r",|&&?|∧|and\b"
_VALUE = rf"""{_QUOTED}|[^\s,|&∧="'](?:(?!\s+and\s+(?:not\s+|¬)?(?:{_NAME})\s*\()[^,|&∧=])*"""

T = TypeVar("T")


class Functor(NamedTuple):
    """A link or an attribute. A link's state 0, and that of its attributes, means "not linked"."""

    name: str
    entities: tuple[str, ...]
    states: tuple[str, ...]
    link: str = ""  # the link that it is, or belongs to


class Term(NamedTuple):
    functor: Functor
    variables: tuple[str, ...]

    def __str__(self) -> str:
        return term_text(self.functor.name, self.variables)


class Condition(NamedTuple):
    term: Term
    state: int
    equal: bool = True

    def __str__(self) -> str:
        state = _spelled(self.term.functor.states[self.state], _VALUE)
        return f"{self.term} {'=' if self.equal else '≠'} {state}"

    def __invert__(self) -> "Condition":
        return self._replace(equal=not self.equal)

    def admits(self, state: int) -> bool:
        return (state == self.state) == self.equal


class Query(NamedTuple):
    event: tuple[Condition, ...]
    given: tuple[Condition, ...]

    def __str__(self) -> str:
        return f"P({' | '.join(', '.join(map(str, side)) for side in self if side)})"

    @property
    def terms(self) -> list[Term]:
        return list(dict.fromkeys(c.term for c in self.event + self.given))


def populations(terms: Iterable[Term]) -> dict[str, str]:
    """The entity over which each variable ranges."""
    return {v: e for t in terms for v, e in zip(t.variables, t.functor.entities, strict=True)}


def term_text(functor: str, variables: Iterable[str]) -> str:
    return f"{_spelled(functor, _NAME)}({', '.join(_spelled(v, _NAME) for v in variables)})"


def _spelled(text: str, bare: str) -> str:
    if re.fullmatch(bare, text) and text == text.strip() and text[0] not in "\"'":
        return text
    return '"' + text.replace('"', '""') + '"'


def subsets(items: Sequence[T]) -> Iterator[tuple[T, ...]]:
    return (chosen for size in range(len(items) + 1) for chosen in combinations(items, size))


def inclusion_exclusion(
    kept: Sequence[Condition], negated: Sequence[Condition]
) -> Iterator[tuple[int, list[Condition]]]:
    """Signed conjunctions, by count(not R) = count(R unspecified) − count(R)."""
    if len(negated) > MAX_NEGATIONS:
        raise InputError(f"the query has more than {MAX_NEGATIONS} negations", hint="drop some")
    for chosen in subsets(negated):
        yield (-1) ** len(chosen), [*kept, *(~condition for condition in chosen)]


class _Word(NamedTuple):
    text: str
    place: Place


class _Written(NamedTuple):
    functor: _Word
    variables: list[_Word]
    value: _Word | None
    equal: bool


class _Scanner:
    def __init__(self, text: str) -> None:
        self.text, self.at = text, 0

    def take(self, pattern: str) -> _Word | None:
        match = re.compile(rf"\s*({pattern})", re.IGNORECASE).match(self.text, self.at)
        if not match:
            return None
        self.at, word = match.end(), match[1].rstrip()
        place = Place("query", 1, match.start(1) + 1, self.text, len(word))
        if word[:1] in ("'", '"'):
            word = word[1:-1].replace(2 * word[0], word[0])
        return _Word(word, place)

    def need(self, pattern: str, what: str) -> _Word:
        if word := self.take(pattern):
            return word
        hint = "write it like gender(Actor) = W, ActsIn(Actor, Movie) = T, and quote odd values"
        raise InputError(f"expected {what}", self.need("", "").place, hint)

    def term(self) -> tuple[_Word, list[_Word]]:
        functor = self.need(_NAME, "an attribute or a link")
        self.need(r"\(", "its variables, in brackets")
        variables = [self.need(_NAME, "a variable")]
        while self.take(","):
            variables.append(self.need(_NAME, "a variable"))
        self.need(r"\)", "a comma or a closing bracket")
        return functor, variables

    def conjunction(self) -> list[_Written]:
        conditions: list[_Written] = []
        while not conditions or self.take(_AND):
            equal = not self.take(r"not\s|[¬!~]")
            functor, variables = self.term()
            sign = self.take("==?|!=|≠|<>")
            value = self.need(_VALUE, "a value") if sign else None
            equal ^= sign is not None and sign.text[0] != "="
            conditions.append(_Written(functor, variables, value, equal))
        return conditions


def split_term(text: str) -> tuple[str, tuple[str, ...]]:
    scanner = _Scanner(text)
    functor, variables = scanner.term()
    scanner.need(r"\Z", "the end")
    return functor.text, tuple(variable.text for variable in variables)


class Signature(NamedTuple):
    """What a query may mention. Variables other than these range over what their use demands."""

    variables: Mapping[str, str]  # each one's entity
    functors: Sequence[Functor]

    def parse(self, query: str, given: str | Iterable[str] | None = None) -> Query:
        texts = [query, *([given] if isinstance(given, str) else given or ())]
        if not all(isinstance(text, str) for text in texts):
            raise InputError("a query is text", hint='write it like "gender(Actor) = W"')
        if sum(map(len, texts)) > MAX_CHARACTERS:
            raise InputError(f"the query has more than {MAX_CHARACTERS:,} characters")
        sides = []
        for text in texts:
            scanner = _Scanner(text)
            sides.append(scanner.conjunction())
            if len(sides) == 1 and scanner.take(r"\|"):
                sides.append(scanner.conjunction())
            scanner.need(r"\Z", "a comma or the end")
        written = [condition for side in sides for condition in side]
        if len(written) > MAX_CONDITIONS:
            raise InputError(f"the query has more than {MAX_CONDITIONS} conditions")
        conditions = self._resolve(written)
        return Query(conditions[: len(sides[0])], conditions[len(sides[0]) :])

    def _resolve(self, written: Sequence[_Written]) -> tuple[Condition, ...]:
        entities = {v.text: e for w in written for v in w.variables if (e := self._entity(v.text))}
        terms = {}
        # A name that several entities use waits until the other terms have settled its variable.
        for at in sorted(range(len(written)), key=lambda at: len(self._named(written[at].functor))):
            terms[at] = self._term(written[at], entities)
            entities |= populations([terms[at]])
        return tuple(_condition(terms[at], each) for at, each in enumerate(written))

    def _entity(self, variable: str) -> str | None:
        stems = (variable, variable.rstrip("0123456789'"))
        named = next((stem for stem in stems if stem in self.variables.values()), None)
        return self.variables.get(variable, named)

    def _named(self, name: _Word) -> list[Functor]:
        if functors := [f for f in self.functors if f.name == name.text]:
            return functors
        known = list(dict.fromkeys(f.name for f in self.functors))
        hint = suggestion(name.text, known) or f"there are {', '.join(known[:30]) or 'none'}"
        raise InputError(f"there is no attribute or link '{name.text}'", name.place, hint)

    def _term(self, written: _Written, entities: Mapping[str, str]) -> Term:
        name, variables = written.functor, tuple(v.text for v in written.variables)

        def fits(functor: Functor) -> bool:
            known = dict(entities)
            return len(functor.entities) == len(variables) and all(
                known.setdefault(v, e) == e
                for v, e in zip(variables, functor.entities, strict=True)
            )

        functors = self._named(name)
        if len(fitting := list(filter(fits, functors))) == 1:
            return Term(fitting[0], variables)
        if fitting:
            message = f"several tables have an attribute '{name.text}'"
        else:
            ranges = (f"{v}, over {entities[v]}" if v in entities else v for v in variables)
            message = f"'{name.text}' does not apply to {', and '.join(ranges)}"
        forms = " or ".join(term_text(f.name, f.entities) for f in functors)
        raise InputError(message, name.place, f"it is used as {forms}")


def _condition(term: Term, written: _Written) -> Condition:
    states, word = term.functor.states, written.value or written.functor
    value = word.text if written.value else "T"
    if value not in states:
        value = unicodedata.normalize("NFC", value)  # as the tables' values are
    if value not in states and (truth := _TRUTH_WORDS.get(value.casefold())):
        meanings = [_TRUTH_WORDS.get(state.casefold()) for state in states]
        if sorted(filter(None, meanings)) == list(TRUTH):
            value = states[meanings.index(truth)]
    if value in states:
        return Condition(term, states.index(value), written.equal)
    message = f"{term} is never '{value}'" if written.value else f"{term} needs a value"
    hint = f"its values are {', '.join(states[:20])}{', …' * (len(states) > 20)}"
    nearest = written.value and len(states) > 20 and suggestion(value, states[:10_000])
    raise InputError(message, word.place, nearest or hint)
