"""Mathematics cut into the pieces that LaTeX and HTML set differently."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from cieq.language.tokens import GREEK

_WORDS = frozenset(
    {"not", "or", "and", "xor", "mod", "join", "dag", "graph", "Ing", "min", "max", "noise"}
)
_SCRIPT = r"\{[^{}]*\}|[^\W_]+|\*"
_PIECE = re.compile(
    r'(?P<quoted>"(?:[^"\\]|\\.)*")'
    rf"|(?P<letter>[^\W\d_]|[0-9]++(?=\^)|\\(?:{'|'.join(GREEK.split())}))"
    rf"(?:(?P<digits>[0-9]+)|_(?P<lower>{_SCRIPT}))?(?:\^(?P<upper>{_SCRIPT}))?(?![\w.]\w|\w)"
    r"|(?P<word>\w(?:[\w\u0300-\u036f]|\.\w)*)|(?P<sign>--|.)"
)


class Piece(NamedTuple):
    kind: str  # "name", "upright" or "sign"
    text: str
    lower: str = ""
    upper: str = ""


def pieces(math: str) -> Iterator[Piece]:
    """X1 and X_1 both get a subscript, and Y^{a=1} a superscript."""
    for match in _PIECE.finditer(math):
        if letter := match["letter"]:
            lower, upper = match["digits"] or match["lower"] or "", match["upper"] or ""
            yield Piece(
                "upright" if letter.isdigit() else "name",
                _greek(letter),
                lower.strip("{}"),
                upper.strip("{}"),
            )
        elif match["sign"]:
            yield Piece("sign", match[0])
        else:
            upright = match["quoted"] or match[0] in _WORDS or match[0].isdigit()
            yield Piece("upright" if upright else "name", match[0])


def _greek(letter: str) -> str:
    if not letter.startswith("\\"):
        return letter
    name = letter[1:].removeprefix("var")
    case = "CAPITAL" if name[0].isupper() else "SMALL"
    return unicodedata.lookup(f"GREEK {case} LETTER {name.upper().replace('LAMBDA', 'LAMDA')}")
