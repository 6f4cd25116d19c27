"""The words and signs of the language, in every spelling that people type or paste."""

import re
import unicodedata
from typing import NamedTuple

from cieq.errors import InputError, Place

MAX_BYTES = 16 << 20
MAX_NESTING = 32
KEYWORDS = ("problem", "variables", "semantics", "given", "query", "prove", "refute")


def _commands(names: str) -> str:
    return rf"\\(?:{'|'.join(names.split())})(?![A-Za-z])"


GREEK = (
    "alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda mu nu xi"
    " pi rho sigma tau upsilon phi varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma"
    " Upsilon Phi Psi Omega"
)
_DECORATION = _commands("mathbf mathcal boldsymbol bm bar overline hat tilde vec")
# Accents and vowel signs belong to their letter. U+0338 is left out: it strikes a sign through.
_LETTER = r"[^\W_]|_(?!\|[|_\s])|[\u0300-\u0337\u0591-\u05c7\u064b-\u065f\u0900-\u0eff]"
_INSIDE = r"[\w=,'′’*+. ]|-(?![->])"
_BARE = (
    rf"(?:{_LETTER}|{_commands(GREEK)}|{_DECORATION}\{{\w++\}})"
    rf"(?:[_^]\{{(?:[^{{}}\n#]|\{{[^{{}}\n#]*+\}})++\}}|{_LETTER}|['′’]|\.(?=\w)|\^[\w*]|\*"
    rf"|\((?:{_INSIDE}|\((?:{_INSIDE})++\))++\))*+"
)
_QUOTED = r'"(?:[^"\\\n]|\\.)*+"|“[^”\n]*+”'
_GAP = rf"(?:[^\S\n]|~|\\[!,;: ]|{_commands('left right quad big')})*+"
_BALANCED = rf'(?:{_QUOTED}|[^()"\n]|\((?:[^()\n]|\([^()\n]*+\))*+\))*+\)'
_PERP = rf"[⊥⟂]|{_commands('perp bot')}"
_INDEPENDENT = (
    rf"_\|\|?_|[⫫╨∐]|(?:{_PERP})(?:{_GAP}(?:{_PERP}))?"
    rf"|{_commands('indep independent ind ci CI Perp upmodels Vbar')}"
)
_ARROW = rf"[-−–]>|[→⟶]|{_commands('to rightarrow longrightarrow')}"

# The first that matches wins.
_KINDS = {
    "comma": rf"[,∪]|{_commands('cup')}",
    "dependent": rf"(?:\\not{_GAP}(?:{_INDEPENDENT})|(?:{_INDEPENDENT})\u0338)"
    rf"(?:{_GAP}(?:{_PERP}))?",
    "independent": _INDEPENDENT,
    "mistyped": r"_\|++_*+|\|\|++_*+",
    "bar": rf"[|∣│]|{_commands('mid vert')}",
    "information": rf"I{_GAP}\((?={_BALANCED}{_GAP}=)",
    "entropy": rf"H{_GAP}\((?={_BALANCED}{_GAP}=)",
    "join": rf"(?i:join)(?={_GAP}[(\[])",
    "graph": rf"(?i:dag|graph)(?={_GAP}(?:[{{\"“]|(?<=\s)\w++{_GAP}\{{))",
    "name": _BARE,
    "quoted": _QUOTED,
    "multi": rf"[-−–]>>|↠|(?:{_ARROW}){_GAP}(?:{_ARROW})|{_commands('twoheadrightarrow')}",
    "probabilistic multi": rf"(?:⇒|\\Rightarrow){_GAP}(?:⇒|\\Rightarrow)",
    "arrow": _ARROW,
    "both": rf"<->|↔|{_commands('leftrightarrow')}",
    "back": rf"<-|←|{_commands('leftarrow gets')}",
    "edge": r"--|[—–]",
    "bowtie": rf"[⋈⨝*]|{_commands('bowtie Join')}",
    "empty": rf"∅|{_commands('emptyset varnothing')}",
    "not": rf"¬|{_commands('neg lnot')}",
    "or": rf"∨|{_commands('lor vee')}",
    "open": r"\\?[(\[{]|⟨",
    "close": r"\\?[)\]}]|⟩",
    "dollar": r"\$\$?",
    "semicolon": ";",
    "equals": "=",
    "newline": r"(?:#[^\n]*+)?\n",
    "end": r"(?:#[^\n]*+)?\Z",
    "other": r"\\[A-Za-z]++|.",
}
_TOKEN = re.compile(_GAP + "(?:" + "|".join(f"({p})" for p in _KINDS.values()) + ")")
# A keyword and then a name, which shows that the line above was left unfinished.
_NEW_LINE = re.compile(rf"(?i)[ \t]*+(?:{'|'.join(KEYWORDS)}) ++[\w\"]")
_KIND = ["", *_KINDS]
_CLOSER = {"(": ")", "[": "]", "{": "}", "⟨": "⟩", "$": "$"}


class Token(NamedTuple):
    kind: str
    text: str
    start: int


def tidy(text: str) -> str:
    """The text with plain line ends and spaces, whatever editor or web page it came from."""
    text = unicodedata.normalize("NFC", re.sub("[\xad\u200b\u200e\u200f\u2060\ufeff]", "", text))
    return re.sub(r"[^\S\n\t ]", " ", re.sub("\r\n?|[\x85\u2028\u2029]", "\n", text))


def is_bare_name(text: str) -> bool:
    match = _TOKEN.match(text)
    return match is not None and match[_KIND.index("name")] == text


class Source(NamedTuple):
    """A text with the name that errors call it by."""

    file: str
    text: str

    def error(self, message: str, token: Token, hint: str = "") -> InputError:
        first = self.text.rfind("\n", 0, token.start) + 1
        line = self.text[first : token.start + 200].partition("\n")[0]
        number = self.text.count("\n", 0, first) + 1
        place = Place(self.file, number, token.start - first + 1, line, len(token.text))
        return InputError(message, place, hint)


class Cursor:
    """The tokens from a position to the end of its line, and how far they have been read.

    A line goes on after a comma and inside braces. With `whole`, it goes on to the end of the text.
    """

    def __init__(self, source: Source, start: int = 0, *, whole: bool = False) -> None:
        self.source, self.at = source, 0
        self.tokens: list[Token] = []
        tokens, braces, maths = self.tokens, 0, False
        for match in _TOKEN.finditer(source.text, start):
            group = match.lastindex or 0
            kind, text = _KIND[group], match[group]
            if kind == "newline":
                hanging = braces > 0 or (tokens and tokens[-1].kind == "comma")
                if whole or (hanging and not _NEW_LINE.match(source.text, match.end())):
                    continue
                break
            if kind == "end":
                break
            if kind == "dollar":
                kind, maths = "close" if maths else "open", not maths
            elif kind in ("open", "close"):
                braces += (text == "{") - (text == "}")
            tokens.append(Token(kind, text, match.start(group)))
        self.end = match.end()
        last = tokens[-1] if tokens else Token("", "", start)
        tokens.append(Token("end", "", last.start + len(last.text)))
        self.next = tokens[0]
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
        if token.text in ('"', "“"):
            return self.error("this quotation mark is never closed", "close it on the same line")
        found = f"'{token.text[:40]}'" if token.text.isprintable() else ascii(token.text[:40])
        return self.error(f"expected {what}, found {found if token.text else 'nothing'}", hint)
