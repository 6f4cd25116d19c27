"""The words and signs of the language, in every spelling that people type or paste."""

import re
import unicodedata
from typing import NamedTuple

from cieq.errors import InputError
from cieq.language import pasted
from cieq.places import place_at

MAX_BYTES = 16 << 20
MAX_NESTING = 32
MAX_TOKENS = 1_000_000  # in one statement
MAX_RANGE = 1_000  # names in X1, …, X9
KEYWORDS = ("problem", "variables", "semantics", "given", "query", "prove", "refute")

# Accents and vowel signs belong to their letter. U+0338 is left out: it strikes a sign through.
_LETTER = r"[^\W_]|_(?!\|[|_\s])|[\u0300-\u0337\u0591-\u05c7\u064b-\u065f\u0900-\u0eff]"
_INSIDE = r"[\w=,'*+. ]|′|’|-(?![->])"
_NAME = (
    rf"(?:{_LETTER}|{pasted.GREEK_COMMAND}"
    rf"|{pasted.DECORATION}(?:\{{\\?\w++\}}| ++[^\W_])|{pasted.WORDS}\{{\w++\}}(?=[_^(]))"
    r"(?:[_^]\{(?:[^{}\n#]|\{[^{}\n#]*+\})++\}"  # Y^{a=1}
    rf"|{_LETTER}|'|′|’|\.(?=\w)|\^[\w*]|\*(?![^\W_])"
    rf"|\((?:{_INSIDE}|\((?:{_INSIDE})++\))++\))*+"  # Y(a, M(b))
)
# Only the `=` after its bracket tells the entropy H(C) from a variable called H(C).
_MEASURED = r" *+(?:\\left)?\((?=(?:[^()\n]|\((?:[^()\n]|\([^()\n]*+\))*+\))*+\) *+=)"

# The first that matches wins.
_PATTERNS = {
    "information": "I" + _MEASURED,
    "entropy": "H" + _MEASURED,
    "join": r"(?ai:join)(?=[ \t]*+[(\[])",
    "graph": r'(?ai:dag|graph)(?=[ \t]*+[{"“]| ++\w++ *+\{)',
    "name": _NAME,
    "quoted": r'"(?:[^"\\\n]|\\.)*+"|“[^”\n]*+”|' + pasted.WORDS + r"\{[^{}\\\n]++\}",
    "unclosed": r'["“].*+',
    "newline": r"(?:#.*+)?\n",
    "end": r"(?:#.*+)?\Z",
    "layout": pasted.LAYOUT,
    "perp": pasted.BRACED_PERP,
    "sign": r"_\|++_*+|\|\|++_*+|(?:--|[-−–])>>?|=>|<->?|--|\$\$|\.\.\.|\\[A-Za-z]++|\\?.",
}
_TOKEN = re.compile(r"[^\S\n]*+(?:" + "|".join(f"({p})" for p in _PATTERNS.values()) + ")")
_KIND = ["", *_PATTERNS]
_SPELLINGS = {
    "comma": r", ∪ \cup",
    "independent": r"_||_ _|_ ⫫ ╨ ∐ \indep \independent \ind \ci \CI \Perp \upmodels \Vbar"
    r" \amalg \coprod \indp \bigCI",
    "dependent": r"\nperp \nindep \notindep \nVbar",
    "perp": r"⊥ ⟂ \perp \bot",
    "stroke": "\u0338 \\not \\centernot",
    "bar": r"| ∣ │ \mid \vert \given",
    "arrow": r"-> --> −> –> → ⟶ \to \rightarrow \longrightarrow",
    "multi": r"->> -->> −>> –>> ↠ \twoheadrightarrow",
    "double arrow": r"⇒ \Rightarrow",
    "both": r"<-> ↔ \leftrightarrow",
    "back": r"<- ← \leftarrow \gets",
    "edge": "-- — –",
    "bowtie": r"⋈ ⨝ * \bowtie \Join",
    "empty": r"∅ \emptyset \varnothing",
    "not": r"¬ \neg \lnot",
    "or": r"∨ \lor \vee",
    "open": r"( [ { ⟨ \( \[ \{",
    "close": r") ] } ⟩ \) \] \}",
    "dollar": "$ $$",
    "semicolon": ";",
    "equals": "=",
    "dots": r"… ⋯ ... \dots \ldots \cdots",
}
_SIGNS = {s: kind for kind, signs in _SPELLINGS.items() for s in signs.split()}
# Signs that are written as two, such as ⊥⊥ and →→.
_PAIRS = {
    ("independent", "perp"): "independent",
    ("independent", "stroke"): "dependent",
    ("dependent", "perp"): "dependent",
    ("stroke", "perp"): "dependent",
    ("stroke", "independent"): "dependent",
    ("arrow", "arrow"): "multi",
    ("double arrow", "double arrow"): "probabilistic multi",
}
# A keyword and then a name, which shows that the line above was left unfinished.
_NEW_LINE = re.compile(rf"(?ai)[ \t]*+(?:{'|'.join(KEYWORDS)}) ++(?u:[\w\"])")
_ENDS = re.compile(r"([^\d{\n]+)(\{?)(0|[1-9][0-9]{0,8})\}?\n\1(\{?)([1-9][0-9]{0,8})\}?")
_CLOSER = {"(": ")", "[": "]", "{": "}", "⟨": "⟩", "$": "$"}


class Token(NamedTuple):
    kind: str
    text: str
    start: int


def tidy(text: str) -> str:
    """The text with plain line ends and spaces, whatever editor or web page it came from."""
    text = unicodedata.normalize("NFC", re.sub("[\xad\u200b\u200e\u200f\u2060\ufeff]", "", text))
    return re.sub(r"[^\S\n\t ]", " ", re.sub("\r\n?|[\x85\u2028\u2029]", "\n", text))


def statement_lines(text: str) -> list[str]:
    """The statements of a text that may have one on each line."""
    source, at, found = Source("<text>", tidy(text)), 0, []
    while at < len(source.text):
        cursor = Cursor(source, at)
        found += [source.text[at : cursor.end].rstrip()] * (cursor.next.kind != "end")
        at = cursor.end
    return found


def is_bare_name(text: str) -> bool:
    match = _TOKEN.match(text)
    return match is not None and match[_KIND.index("name")] == text


class Source(NamedTuple):
    """A text with the name that errors call it by."""

    file: str
    text: str

    def error(self, message: str, token: Token, hint: str = "") -> InputError:
        place = place_at(self.file, self.text, token.start, len(token.text))
        return InputError(message, place, hint)


def _range(source: Source, *run: Token) -> list[Token]:
    """What the dots of `X1, …, X9` stand for. Other dots stay, for the parser to refuse."""
    first, comma, dots, _, last = run
    ends = _ENDS.fullmatch(f"{first.text}\n{last.text}")
    if not ends or [token.kind for token in run] != ["name", "comma", "dots", "comma", "name"]:
        return [dots]
    stem, low, brace, high = ends[1], int(ends[3]), ends[2] or ends[4], int(ends[5])
    if not 1 < high - low < MAX_RANGE:
        raise source.error(f"a range counts up through 3 to {MAX_RANGE:,} names", dots, "list them")
    names = (f"{stem}{{{k}}}" if brace and k > 9 else f"{stem}{k}" for k in range(low + 1, high))
    return [token for name in names for token in (Token("name", name, dots.start), comma)][:-1]


def _tokens(source: Source, start: int, whole: bool) -> tuple[list[Token], int]:
    tokens, last, braces, maths = list[Token](), Token("", "", start), 0, False
    for match in _TOKEN.finditer(source.text, start):
        group = match.lastindex or 0
        kind, text, at = _KIND[group], match[group], match.start(group)
        if kind == "layout":
            continue
        if kind in ("sign", "perp"):
            kind = _SIGNS.get(text, "other") if kind == "sign" else kind
            braces += (text == "{") - (text == "}")
            if (last.kind, kind) in _PAIRS and len(last.text) < 40:
                kind, at = _PAIRS[last.kind, kind], tokens.pop().start
                text = source.text[at : match.end()]
            elif kind == "perp":
                kind = "independent"
            elif kind == "dollar":
                kind, maths = "close" if maths else "open", not maths
        elif kind == "newline":
            hanging = braces > 0 or last.kind == "comma"
            if whole or (hanging and not _NEW_LINE.match(source.text, match.end())):
                continue
            break
        elif kind == "end":
            break
        tokens.append(last := Token(kind, text, at))
        if len(tokens) > 4 and tokens[-3].kind == "dots":
            tokens[-3:-2] = _range(source, *tokens[-5:])
        if len(tokens) > MAX_TOKENS:
            message = f"a statement has at most {MAX_TOKENS:,} names and signs"
            raise source.error(message, tokens[0], "split it")
    return [*tokens, Token("end", "", last.start + len(last.text))], match.end()


class Cursor:
    """The tokens from a position to the end of its line, and how far they have been read.

    A line goes on after a comma and inside braces. With `whole`, it goes on to the end of the text.
    """

    def __init__(self, source: Source, start: int = 0, *, whole: bool = False) -> None:
        self.source, self.at = source, 0
        self.tokens, self.end = _tokens(source, start, whole)
        self.next = self.tokens[0]
        self._open: list[Token] = []

    def take(self) -> Token:
        token = self.next
        if token.kind != "end":
            self.at += 1
            self.next = self.tokens[self.at]
        return token

    def accept(self, kind: str) -> bool:
        return self.next.kind == kind and bool(self.take())

    def peek(self) -> Token:
        """The token after the next."""
        return self.tokens[min(self.at + 1, len(self.tokens) - 1)]

    def says(self, word: str) -> bool:
        token = self.next
        return token.kind == word or (token.kind == "name" and token.text.lower() == word)

    def enter(self) -> None:
        """Take an opening bracket."""
        if len(self._open) == MAX_NESTING:
            raise self.error(f"brackets nest more than {MAX_NESTING} deep", "remove some")
        self._open.append(self.take())

    def leave(self) -> None:
        """Take the bracket that closes the last one opened."""
        opening = self._open.pop()
        closer = _CLOSER[opening.text[-1]]
        if self.next.kind == "end":
            raise self.source.error("this bracket is never closed", opening, f"add '{closer}'")
        if self.next.kind != "close" or self.next.text[-1] != closer:
            raise self.expected(f"'{closer}'", f"close the '{opening.text}' before it")
        self.take()

    def text_since(self, token: Token) -> str:
        last = self.tokens[self.at - 1]
        return self.source.text[token.start : last.start + len(last.text)]

    def error(self, message: str, hint: str) -> InputError:
        return self.source.error(message, self.next, hint)

    def expected(self, what: str, hint: str) -> InputError:
        token = self.next
        if token.kind == "unclosed":
            return self.error("this quotation mark is never closed", "close it on the same line")
        found = f"'{token.text[:40]}'" if token.text.isprintable() else ascii(token.text[:40])
        hint = pasted.ADVICE.get(token.text, hint)
        return self.error(f"expected {what}, found {found if token.text else 'nothing'}", hint)
