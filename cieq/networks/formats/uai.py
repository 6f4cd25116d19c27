"""The UAI format, for both kinds of network. Variables and states are named by their numbers."""

import re
import warnings
from functools import partial
from itertools import islice
from math import prod

from more_itertools import sliced

from cieq.errors import InputError, Notice, Place
from cieq.networks.factor import Factor
from cieq.networks.formats.text import Text
from cieq.networks.kinds import BayesianNetwork, MarkovNetwork
from cieq.networks.network import Network
from cieq.networks.nodes import Node

_COMMENT = re.compile(r"#.*")
_PYAGRUM = re.compile(r"^\d+( \d+){3,}+   # ", re.MULTILINE)  # a named scope with several parents
_MAX_STATES = 5_000_000  # of all variables together
_MAX_SCOPE = 32


class _Words:
    def __init__(self, text: Text) -> None:
        self.text = text
        self.content = _COMMENT.sub(lambda comment: " " * len(comment[0]), text.content)
        self.words, self.at = self.content.split(), 0

    def place(self, at: int) -> Place:
        word = next(islice(re.finditer(r"\S+", self.content), at, None), None)
        if word is None:
            return self.text.place(len(self.content.rstrip()))
        return self.text.place(word.start(), len(word[0]))

    def take(self, count: int, what: str) -> list[str]:
        if self.at + count > len(self.words):
            hint = "check the counts before it, or whether the file was cut short"
            raise InputError(f"the file ends before {what}", self.place(len(self.words)), hint)
        self.at += count
        return self.words[self.at - count : self.at]

    def number(self, what: str, lowest: int, highest: int) -> int:
        (word,) = self.take(1, what)
        if not (word.isdecimal() and len(word) < 20 and lowest <= int(word) <= highest):
            allowed = f"{lowest}" if lowest == highest else f"from {lowest} to {highest:,}"
            hint = "correct it, or a count before it"
            raise InputError(f"{what} must be {allowed}", self.place(self.at - 1), hint)
        return int(word)


def read_uai(data: bytes, file: str, normalize: bool = False) -> Network:
    words = _Words(Text.of(data, file))
    kind = words.take(1, "its first word")[0].upper()
    if kind not in ("BAYES", "MARKOV"):
        raise InputError(
            "this is not a UAI model", words.place(0), "it starts with BAYES or MARKOV"
        )
    states, room = {}, _MAX_STATES
    for v in range(words.number("the number of variables", 1, _MAX_STATES)):
        size = words.number(f"the number of states of variable {v}", 1, room)
        states[str(v)], room = tuple(map(str, range(size))), room - size
    scopes = []
    for k in range(words.number("the number of tables", 0, _MAX_STATES)):
        width = words.number(f"the number of variables of table {k}", kind == "BAYES", _MAX_SCOPE)
        what = f"a variable of table {k}"
        scopes.append([str(words.number(what, 0, len(states) - 1)) for _ in range(width)])
        if len(set(scopes[-1])) < width:
            message = f"table {k} has a variable twice"
            raise InputError(message, words.place(words.at - 1), "name it once")
    tables = []
    for k, scope in enumerate(scopes):
        cells = prod(len(states[v]) for v in scope)
        words.number(f"the number of entries of table {k}", cells, cells)
        tables.append((scope, words.at, words.take(cells, f"the end of table {k}")))
    if words.at < len(words.words):
        hint = "remove it, or correct the number of tables"
        raise InputError("there is more after the last table", words.place(words.at), hint)
    if kind == "MARKOV":
        return _markov(words, states, tables)
    if _PYAGRUM.search(words.text.content):
        message = (
            f"{file} looks written by pyAgrum, whose tables vary the first parent fastest; "
            "it is read as UAI specifies, last parent fastest, so export it as BIF instead"
        )
        warnings.warn(message, Notice, stacklevel=3)
    return _bayesian(words, states, tables, normalize)


Tables = list[tuple[list[str], int, list[str]]]  # scope, position of the first entry, entries


def _markov(words: _Words, states: dict[str, tuple[str, ...]], tables: Tables) -> MarkovNetwork:
    factors = []
    for scope, start, entries in tables:
        try:
            factors.append(Factor({v: states[v] for v in scope}, entries))
        except InputError as error:
            raise InputError(error.message, words.place(start), error.hint) from None
    covered = {v for scope, _, _ in tables for v in scope}
    factors += [Factor({v: own}, [1] * len(own)) for v, own in states.items() if v not in covered]
    return MarkovNetwork(factors, variables=states)


def _bayesian(
    words: _Words, states: dict[str, tuple[str, ...]], tables: Tables, normalize: bool
) -> BayesianNetwork:
    def place(start: int, width: int, row: int | None) -> Place:
        return words.place(start + width * (row or 0))

    hint = "each variable comes last in the scope of one table"
    nodes = {}
    for (*parents, v), start, entries in tables:
        if v in nodes:
            raise InputError(f"variable {v} has a second table", words.place(start), hint)
        width = len(states[v])
        rows = list(sliced(entries, width))
        nodes[v] = Node(v, states[v], parents, rows, place=partial(place, start, width))
    for v in states:
        if v not in nodes:
            raise InputError(f"variable {v} has no table", words.place(2 + int(v)), hint)
    return BayesianNetwork([nodes[v] for v in states], normalize=normalize)
