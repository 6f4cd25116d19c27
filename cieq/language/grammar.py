"""Statements, read by recursive descent.

statement    literal { "or" literal }
literal      { "not" } ( "(" statement ")" | dependency | information | join | graph )
dependency   set "_||_" set { "_||_" set } [ "|" set ]
             [ set ] "->>" set { "|" set }
             [ set ] "->" set
information  "I(" set ";" set [ "|" set ] ") = 0"   or   "H(" set [ "|" set ] ") = 0"
set          item { "," item },   where an item is a name, "∅" or a set in brackets
"""

import re
from pathlib import Path

from cieq.errors import InputError
from cieq.kernel.statements import (
    Graph,
    Independence,
    Join,
    Mutual,
    Not,
    Or,
    Plain,
    Statement,
    union,
)
from cieq.language.graphs import LoadDag, read_graph
from cieq.language.names import DECLARE, Names
from cieq.language.pasted import ONE_A_LINE
from cieq.language.tokens import Cursor, Token

_STARTS_SET = frozenset({"name", "quoted", "empty", "open"})
_ARROWS = ("arrow", "multi", "probabilistic multi")
_PROBABILISTIC = frozenset(
    {"independent", "dependent", "probabilistic multi", "information", "entropy", "graph"}
)
SIGNS = _PROBABILISTIC | {*_ARROWS, "join", "bowtie"}  # every statement has one
_SUBSCRIPT = re.compile(r"_(?:[{\\]|\w +[\w\\])")  # as in ⊥_G Y
_FORMS = "statements look like `A _||_ B | C`, `A -> B`, `A ->> B | C` or `join(A, B; B, C)`"


def is_probabilistic(cursor: Cursor) -> bool:
    """Whether a statement has an independence sign or a graph."""
    return any(token.kind in _PROBABILISTIC for token in cursor.tokens)


def _independence(sides: list[int], given: int) -> Independence | Mutual:
    if len(sides) == 2:
        return Independence(sides[0], sides[1], given)
    return Mutual(tuple(sides), given)


class Parser:
    """Reads the statements of one problem, and notes which notation they use."""

    def __init__(self, names: Names, folder: Path = Path(), load_dag: LoadDag | None = None):
        self.names, self.folder, self.load_dag = names, folder, load_dag
        self.probabilistic = False  # an independence sign or a graph has been met

    def premise(self, cursor: Cursor) -> Plain | Not:
        first = cursor.next
        statement = self.read(cursor)
        if isinstance(statement, Or):
            hint = "ask once for each case, in a problem of its own"
            raise cursor.source.error("`or` may stand in a goal, not in a premise", first, hint)
        if isinstance(statement, Not):
            self._refuse_graphs(statement, cursor, first)
        return statement

    def goal(self, cursor: Cursor) -> Statement:
        first = cursor.next
        statement = self.read(cursor)
        self._refuse_graphs(statement, cursor, first)
        return statement

    def _refuse_graphs(self, statement: Statement, cursor: Cursor, first: Token) -> None:
        for plain in plain_parts(statement):
            if isinstance(plain, Graph) or plain.scope & self.names.hidden:
                what = "a graph" if isinstance(plain, Graph) else "a dag with `<->` edges"
                hint = "ask about its separations one by one"
                raise cursor.source.error(f"{what} can only be a plain premise", first, hint)

    def read(self, cursor: Cursor) -> Statement:
        self.cursor = cursor
        self.probabilistic = self.probabilistic or is_probabilistic(cursor)
        return self._statement()

    def _statement(self) -> Statement:
        found = [self._literal()]
        while self.cursor.says("or"):
            self.cursor.take()
            found.append(self._literal())
        if len(found) == 1:
            return found[0]
        return Or(tuple(a for s in found for a in (s.alternatives if isinstance(s, Or) else [s])))

    def _literal(self) -> Statement:
        cursor, denials = self.cursor, []
        while cursor.says("not") and not self._is_variable():
            denials.append(cursor.take())
        statement = self._positive()
        if len(denials) % 2 == 0:
            return statement
        if isinstance(statement, Or):
            hint = "deny each statement on a line of its own"
            raise cursor.source.error("`not` cannot stand before an `or`", denials[0], hint)
        return statement.statement if isinstance(statement, Not) else Not(statement)

    def _is_variable(self) -> bool:
        """Whether the next word, which reads like a keyword, is the first name of a side."""
        after = self.cursor.peek().kind
        known = self.cursor.next.text in self.names
        return after in ("comma", "independent") or (known and after in _ARROWS)

    def _positive(self) -> Statement:
        cursor = self.cursor
        match cursor.next.kind:
            case "graph":
                return read_graph(cursor, self.names, self.folder, self.load_dag)
            case "join" | "bowtie":
                return self._join()
            case "information" | "entropy":
                return self._information()
            case "open" if self._brackets_statement():
                cursor.enter()
                inner = self._statement()
                cursor.leave()
                if isinstance(inner, Independence | Mutual) and not inner.given:
                    return inner._replace(given=self._condition())  # (A ⊥ B) | C
                return inner
        return self._dependency()

    def _brackets_statement(self) -> bool:
        """Whether the next bracket holds more than a set of names."""
        tokens, depth = self.cursor.tokens, 0
        for at in range(self.cursor.at, len(tokens)):
            kind = tokens[at].kind
            depth += (kind == "open") - (kind == "close")
            if depth == 0 or (kind not in _STARTS_SET and kind not in ("comma", "close")):
                break
        return depth > 0

    def _dependency(self) -> Plain | Not:
        cursor, first = self.cursor, self.cursor.next
        if re.match(r"I(\(|$)", first.text) and self._is_pearls():
            raise self._pearl(first)
        left = 0 if first.kind in _ARROWS else self._set("a statement", _FORMS)
        sign = cursor.next
        if sign.kind in ("independent", "dependent"):
            cursor.take()
            if _SUBSCRIPT.match(cursor.source.text, sign.start + len(sign.text)):
                hint = "leave it out; a `dag` premise or a `semantics` line gives the reading"
                raise cursor.error("an independence sign takes no subscript", hint)
            sides = [left, self._set("the right side")]
            while sign.kind == "independent" and cursor.accept("independent"):
                sides.append(self._set("another side"))
            statement = _independence(sides, self._condition())
            return statement if sign.kind == "independent" else Not(statement)
        if sign.kind not in _ARROWS:
            hint = "write the arrow from left to right" if sign.kind == "back" else _FORMS
            raise cursor.expected("`_||_`, `->` or `->>`", hint)
        cursor.take()
        start = cursor.at
        sides = [self._set("the right side")]
        if cursor.next.kind in _ARROWS:
            if any(token.kind == "comma" for token in cursor.tokens[start : cursor.at]):
                raise cursor.error("this line has a second arrow", ONE_A_LINE)
            hint = "write `dag { A -> B -> C }` for a Markov chain, or `A -> B` and `B -> C` on"
            raise cursor.error("a chain of arrows has two readings", f"{hint} two lines for FDs")
        if sign.kind == "arrow":
            return Independence(sides[0], sides[0], left)
        while cursor.accept("bar"):
            sides.append(self._set("another side"))
        if len(sides) == 1:
            if not self.names.declared:
                message = "the meaning of an MVD depends on what the other variables are"
                raise cursor.source.error(message, sign, f"{DECLARE}, or write `A ->> B | C`")
            sides.append(self.names.visible & ~left & ~sides[0])
        return _independence(sides, left)

    def _is_pearls(self) -> bool:
        """Whether an `I(` that is not followed by `= 0` opens a statement, and not a name."""
        word, after = self.cursor.next.text, self.cursor.peek()
        if word == "I":
            return after.text == "(" and "I" not in self.names
        return after.kind not in ("comma", "independent", "dependent", *_ARROWS) and (
            word not in self.names
        )

    def _pearl(self, token: Token) -> InputError:
        message = (
            "I(…) is read only as `I(A; B | C) = 0`, since authors order I(A, C, B) differently"
        )
        hint = "write `A _||_ B | C` or `I(A; B | C) = 0` for A independent of B given C"
        return self.cursor.source.error(message, token, hint)

    def _condition(self) -> int:
        if not self.cursor.accept("bar"):
            return 0
        return self._set("the condition", "name its variables, or leave out the `|`")

    def _information(self) -> Independence:
        cursor, first = self.cursor, self.cursor.next
        cursor.enter()
        left = right = self._set("a variable")
        if first.kind == "information":
            if not cursor.accept("semicolon"):
                raise self._pearl(first)
            right = self._set("the right side")
        given = self._condition()
        cursor.leave()
        if not cursor.accept("equals") or cursor.next.text != "0":
            raise cursor.expected("`= 0`", "only a vanishing information is a statement")
        cursor.take()
        return Independence(left, right, given)

    def _join(self) -> Join:
        cursor = self.cursor
        keyword = cursor.take()
        if cursor.next.kind != "open":
            raise cursor.expected("a bracket", "write `⋈[AB, BC]` or `join(A, B; B, C)`")
        cursor.enter()
        groups, semicolons = [self._items("a component")], False
        while cursor.accept("semicolon"):
            semicolons = True
            if cursor.next.kind != "close":
                groups.append(self._items("a component"))
        cursor.leave()
        if semicolons:
            return Join(tuple(union(mask for _, mask in group) for group in groups))
        for token, _ in groups[0]:
            if token.kind != "open" and keyword.kind == "join":
                hint = "write `join(A, B; B, C)` or `⋈[AB, BC]`"
                raise cursor.source.error("`;` separates the components of a join", keyword, hint)
            if token.kind == "name" and len(token.text) > 1 and not self.names.declared:
                message = f"the component {token.text} may be one variable or several"
                raise cursor.source.error(message, token, DECLARE)
        return Join(tuple(mask for _, mask in groups[0]))

    def _set(self, what: str, hint: str = "") -> int:
        mask = 0
        for _, more in self._items(what, hint):
            mask |= more
        return mask

    def _items(self, what: str, hint: str = "") -> list[tuple[Token, int]]:
        """What stands between commas: the first token of each item, and its variables."""
        cursor = self.cursor
        items = [(cursor.next, self._item(what, hint))]
        while cursor.accept("comma"):
            items.append((cursor.next, self._item("a name after the comma", "")))
        return items

    def _item(self, what: str, hint: str) -> int:
        cursor, mask = self.cursor, 0
        while True:
            kind = cursor.next.kind
            if kind in ("name", "quoted"):
                mask |= self.names.mask(cursor.source, cursor.take())
            elif kind == "open":
                cursor.enter()
                mask |= 0 if cursor.next.kind == "close" else self._set("a name")
                cursor.leave()
            elif not cursor.accept("empty"):
                raise cursor.expected(what, hint or "name at least one variable here")
            if (
                cursor.next.kind not in ("name", "quoted")
                or cursor.says("or")
                or cursor.says("under")
            ):
                return mask
            if not self.names.declared or cursor.next.text.lower() in ("and", "given"):
                hint = 'put a comma between names, and quotes around a name like "unit price"'
                raise cursor.expected("a comma or a sign", hint)


def plain_parts(statement: Statement) -> list[Plain]:
    """The statements under the `or` and `not`."""
    literals = statement.alternatives if isinstance(statement, Or) else (statement,)
    return [s.statement if isinstance(s, Not) else s for s in literals]
