"""Mathematics cut into the pieces that LaTeX and HTML set differently."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cieq.language.pasted import DECORATION, GREEK_COMMAND, greek

_WORDS = frozenset(
    {"not", "or", "and", "xor", "mod", "join", "dag", "graph", "Ing", "min", "max", "noise"}
)
_SCRIPT = r"\{(?:[^{}]|\{[^{}]*\})*\}|[^\W_]+|\*"
_PIECE = re.compile(
    r'(?P<quoted>"(?:[^"\\]|\\.)*")'
    rf"|(?:(?P<decoration>{DECORATION})(?:(?P<brace>\{{)| +))?"
    rf"(?P<letter>[^\W\d_]|[0-9]++(?=\^)|{GREEK_COMMAND})(?(brace)\}})"
    rf"(?:(?P<digits>[0-9]+)|_(?P<lower>{_SCRIPT}))?(?:\^(?P<upper>{_SCRIPT}))?(?![\w.]\w|\w)"
    r"|(?P<word>\w(?:[\w\u0300-\u036f]|\.\w)*)|(?P<sign>--|.)"
)


class Piece(NamedTuple):
    kind: str  # "name", "upright" or "sign"
    text: str
    lower: str = ""
    upper: str = ""
    decoration: str = ""  # LaTeX's name for it, such as "bar"


def pieces(math: str) -> Iterator[Piece]:
    """X1 and X_1 both get a subscript, and Y^{a=1} a superscript."""
    for match in _PIECE.finditer(math):
        if letter := match["letter"]:
            lower, upper = match["digits"] or match["lower"] or "", match["upper"] or ""
            yield Piece(
                "upright" if letter.isdigit() else "name",
                greek(letter) if letter.startswith("\\") else letter,
                _unbraced(lower),
                _unbraced(upper),
                (match["decoration"] or "")[1:],
            )
        elif match["sign"]:
            yield Piece("sign", match[0])
        else:
            upright = match["quoted"] or match[0] in _WORDS or match[0].isdigit()
            yield Piece("upright" if upright else "name", match[0])


def _unbraced(script: str) -> str:
    return script[1:-1] if script.startswith("{") else script
