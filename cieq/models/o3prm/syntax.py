"""The grammar of O3PRM, and the files that a model imports."""

import re
from functools import cache
from os.path import isfile
from pathlib import Path
from typing import Any, NamedTuple

from lark import Lark, Token, Tree, UnexpectedCharacters, UnexpectedInput, UnexpectedToken

from cieq.errors import InputError, Place
from cieq.files import read_bytes
from cieq.networks.formats.text import Text

MAX_BYTES = 16 << 20

_GRAMMAR = r"""
file: (import | type | interface | class | system | ";")*
import: "import" NAME ";"

type: "type" NAME (_domain | extension | listed) ";"
    | (range | intervals) NAME ";"                      -> old_type
_domain: labels | range | intervals
labels: "labels" "(" _labels ")"
listed: _labels                                         -> labels
range: "int" "(" NUMBER "," NUMBER ")"
intervals: "real" "(" NUMBER ("," NUMBER)* ")"
extension: "extends" NAME ("(" _pairs ")" | _pairs)
_pairs: _label ":" _label ("," _label ":" _label)*
_labels: _label ("," _label)*
_label: NAME | NUMBER

interface: "interface" NAME ["extends" NAME] "{" (declared | ";")* "}"
class: "class" NAME ["extends" NAME] implements "{" (_member | ";")* "}"
implements: ("implements" NAME ("," NAME)*)?
_member: parameter | declared | attribute | aggregator
parameter: "param" (whole | real) NAME "default" NUMBER ";"
whole: "int"
real: "real"
declared: NAME [array] NAME ";"
array: "[" "]"
attribute: (NAME | _domain) NAME parents "{" (raw | rules) "}"
parents: ("dependson" chain ("," chain)*)?
raw: "[" _values "]" ";"?
rules: (pattern ":" values ";")+
pattern: (_label | ANY) ("," (_label | ANY))*
values: _values
_values: (NUMBER | FORMULA) ("," (NUMBER | FORMULA))*
aggregator: (NAME | _domain) NAME "=" NAME "(" chains ["," (NAME | NUMBER)] ")" ";"
chains: chain | "[" chain ("," chain)* "]"
chain: link ("." link)*
link: ["(" NAME ")"] NAME

system: "system" NAME "{" (instance | binding | ";")* "}"
instance: NAME ["[" NUMBER "]"] NAME arguments ";"
arguments: ("(" NAME "=" NUMBER ("," NAME "=" NUMBER)* ")")?
binding: (NAME | element) ("=" | "+=") NAME ["[" NUMBER "]"] ";"
element: NAME "[" NUMBER "]" "." NAME

?formula: term | formula "+" term -> add | formula "-" term -> subtract
?term: signed | term "*" signed -> multiply | term "/" signed -> divide
?signed: power | "-" signed -> negate | "+" signed
?power: atom | atom "^" signed
?atom: UNSIGNED -> number | NAME -> name | "(" formula ")"
    | NAME "(" formula ("," formula)* ")" -> call

ANY: "*"
NAME: /[^\W\d]\w*(\.[^\W\d]\w*)*/
UNSIGNED: /([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?/
NUMBER: /[-+]?/ UNSIGNED
FORMULA: /"[^"\n]*"|'[^'\n]*'/
%ignore /\s+/
"""
_COMMENT_SIGN = re.compile(r"//|/\*|\*/|\n")
_DESCRIBED = {"NAME": "a name", "NUMBER": "a number", "UNSIGNED": "a number", "$END": "the end"}
_DESCRIBED |= {"FORMULA": "a formula in quotes"}


class Word(str):
    """A token that knows where it stands."""

    text: Text
    offset: int

    @classmethod
    def at(cls, value: str, text: Text, offset: int) -> "Word":
        word = cls(value)
        word.text, word.offset = text, offset
        return word

    def place(self) -> Place:
        return self.text.place(self.offset, len(self))

    def error(self, message: str, hint: str = "") -> InputError:
        return InputError(message, self.place(), hint)

    def parts(self) -> list["Word"]:
        """The names between the dots."""
        found = re.finditer(r"[^.]+", self)
        return [Word.at(part[0], self.text, self.offset + part.start()) for part in found]

    def integer(self, what: str, lowest: int, highest: int) -> int:
        if not re.fullmatch(r"[-+]?\d{1,18}", self) or not lowest <= int(self) <= highest:
            raise self.error(f"{what} must be a whole number from {lowest:,} to {highest:,}")
        return int(self)


class Unit(NamedTuple):
    """A type, interface, class or system, with the parts that follow its name in the grammar."""

    kind: str
    name: Word
    parts: list[Any]


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr", start=["file", "formula"], maybe_placeholders=True)


def parse(source: str, start: str, text: Text, offset: int = 0) -> Tree[Any]:
    """A tree whose leaves are words. The source stands at `offset` in the text."""
    try:
        tree: Tree[Any] = _parser().parse(source, start)
    except UnexpectedInput as error:
        raise _syntax_error(error, source, text, offset) from None
    for node in tree.iter_subtrees():
        node.children = [
            Word.at(child, text, offset + (child.start_pos or 0))
            if isinstance(child, Token)
            else child
            for child in node.children
        ]
    return tree


def _syntax_error(error: UnexpectedInput, source: str, text: Text, offset: int) -> InputError:
    at = error.pos_in_stream or 0
    if isinstance(error, UnexpectedCharacters):
        found, expected = f"'{source[at]}'", error.allowed
    elif isinstance(error, UnexpectedToken) and error.token.type != "$END":
        found, expected = f"'{error.token}'", error.accepts or error.expected
    else:
        found, expected, at = "the end", getattr(error, "expected", set()), len(source.rstrip())
    signs = {terminal.name: f"'{terminal.pattern.value}'" for terminal in _parser().terminals}
    options = sorted({(signs | _DESCRIBED).get(name, name) for name in expected})
    return text.error(
        offset + at, f"{found} is not expected here", f"expected {' or '.join(options)}"
    )


def _without_comments(text: Text) -> str:
    """Comments become spaces, so that the rest keeps its place. Block comments nest."""
    pieces, kept, start, depth, in_line = [], 0, 0, 0, False
    content = text.content + "\n"
    for match in _COMMENT_SIGN.finditer(content):
        sign, inside = match[0], in_line or depth > 0
        if in_line or (sign == "//" and not depth):
            in_line = sign != "\n"
        else:
            depth += (sign == "/*") - (sign == "*/" and depth > 0)
        if not inside:
            start = match.start()
        elif not (in_line or depth):
            pieces += [content[kept:start], " " * (match.end() - start)]
            kept = match.end()
    if depth:
        raise text.error(start, "this comment never ends", "close it with */", 2)
    return "".join(pieces) + content[kept:]


def read_units(data: bytes, file: str) -> list[Unit]:
    """The units of a file, and of all that it imports."""
    texts, seen, units = [Text.of(data, file)], {Path(file).resolve()}, []
    for text in texts:
        tree: Any = parse(_without_comments(text), "file", text)
        for node in tree.children:
            name, *parts = node.children
            if node.data == "old_type":
                units.append(Unit("type", parts[0], [name]))
            elif node.data != "import":
                units.append(Unit(str(node.data), name, parts))
            elif (path := _imported(name)) not in seen:
                seen.add(path)
                texts.append(Text.of(read_bytes(path, MAX_BYTES), str(path)))
    return units


def _imported(module: Word) -> Path:
    """The module a.b is the file a/b.o3prm, beside the importing file or in a folder above it."""
    relative = module.replace(".", "/") + ".o3prm"
    for folder in Path(module.text.file).resolve().parents:
        if isfile(folder / relative):
            return (folder / relative).resolve()
    raise module.error(f"cannot find {relative}", "put it beside this file, or in a folder above")
