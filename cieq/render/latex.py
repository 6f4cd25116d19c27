"""Documents as LaTeX. The body defines no macro, so any part of it can be pasted elsewhere."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from cieq.language.pasted import GREEK
from cieq.render.document import (
    Bar,
    Block,
    Formula,
    Math,
    Paragraph,
    Section,
    Steps,
    Strong,
    Table,
    Text,
    plain,
    runs,
)
from cieq.render.typesetting import pieces

OPENING = r"""\documentclass{article}
\usepackage[margin=25mm]{geometry}
\usepackage{amsmath,amssymb,booktabs,longtable}
\setlength{\parindent}{0pt}
\setlength{\parskip}{1ex}
\raggedright
\begin{document}"""
CLOSING = r"\end{document}"

_ROOM = 90  # about this many characters fit across a page
_MAX_UNBROKEN = 20  # a table with more rows may run over the end of a page
_SIGNS = {
    "⊥": r"\mathrel{\perp\!\!\!\perp}",
    "|": r"\mid",
    "→": r"\to",
    "←": r"\leftarrow",
    "↠": r"\twoheadrightarrow",
    "⋈": r"\bowtie",
    "⊗": r"\otimes",
    "∅": r"\emptyset",
    "…": r"\ldots",
    "·": r"\cdot",
    "•": r"\bullet",
    "×": r"\times",
    "−": "-",
    "--": r"\mathrel{\text{---}}",
    "≥": r"\geq",
    "≤": r"\leq",
    "≠": r"\neq",
    "≈": r"\approx",
    "{": r"\{\,",
    "}": r"\,\}",
    ",": r",\allowbreak",
    ";": r";\allowbreak",
    "'": r"{}'",
    "′": r"{}'",
    **{sign: sign for sign in "()=+/<>. "},
}
_LETTERS = {
    **{c: "\\" + c for c in "#$%&_"},
    **{c: f"{{{c}}}" for c in "-[]*'"},  # braces prevent ligatures and optional arguments
    **{c: rf"\texttt{{\char{ord(c)}}}" for c in '\\{}"^~`'},
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "–": "--",
    "—": "---",
    "’": "'",
    **{
        c: rf"{{\{name}}}"
        for c, name in zip(
            "ßæÆœŒøØłŁı", ["ss", "ae", "AE", "oe", "OE", "o", "O", "l", "L", "i"], strict=True
        )
    },
}
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        "`'^~=u.\"rHvc",
        strict=True,
    )
)


def write(blocks: Iterable[Block], depth: int = 0) -> str:
    return "\n\n".join(chunk for block in blocks for chunk in _chunks(block, depth))


def _character(c: str) -> str:
    """What pdflatex's standard fonts lack is shown by its code point."""
    if c in _LETTERS or c.isascii():
        return _LETTERS.get(c, c)
    if symbol := _SIGNS.get(c) or _greek(c):
        return rf"\ensuremath{{{symbol}}}"
    base, *marks = list(unicodedata.normalize("NFD", c))
    if len(marks) == 1 and marks[0] in _ACCENTS and base.isascii():
        return rf"\{_ACCENTS[marks[0]]}{{{base}}}"
    if script := re.match("<(sub|super)>", unicodedata.decomposition(c)):
        return rf"\text{script[1]}script{{{_escaped(unicodedata.normalize('NFKC', c))}}}"
    return f"{{[U+{ord(c):04X}]}}"


def _greek(c: str) -> str:
    family, _, name = unicodedata.name(c, "").replace("LAMDA", "LAMBDA").partition(" LETTER ")
    command = {"GREEK SMALL": name.lower(), "GREEK CAPITAL": name.title()}.get(family)
    return f"\\{command}" if command in GREEK.split() else ""


def _escaped(text: str) -> str:
    return "".join(map(_character, text))


def _math(math: str) -> str:
    def typeset() -> Iterator[str]:
        for kind, text, lower, upper, decoration in pieces(math):
            if decoration:  # \bm needs a package of its own
                yield rf"\{decoration.replace('bm', 'boldsymbol')}{{{_math(text)}}}"
            elif kind == "sign" and text in _SIGNS:
                yield _SIGNS[text] + " " * _SIGNS[text][-1].isalpha()
            elif text.isascii() and (text.isdigit() or (text.isalpha() and len(text) == 1)):
                yield text
            elif text in ("not", "or", "and", "xor", "mod"):
                yield rf"\mathbin{{\text{{{text}}}}}" if text != "not" else r"\text{not }"
            else:
                yield rf"\{'textit' if kind == 'name' else 'text'}{{{_escaped(text)}}}"
            for mark, script in (("_", lower), ("^", upper)):
                yield f"{mark}{{{_math(script)}}}" if script else ""

    return "".join(typeset())


def _inline(text: Text) -> str:
    def marked_up(run: str) -> str:
        if isinstance(run, Bar):
            return rf"\rule{{{run.eighths / 16}em}}{{1.5ex}}"
        if isinstance(run, Math):
            # TeX reads a line at a time into a buffer, so a long formula takes several.
            math = _math(run) if len(run) < 500 else _math(run).replace("break ", "break\n")
            return f"${math or ' '}$"
        return rf"\textbf{{{_escaped(run)}}}" if isinstance(run, Strong) else _escaped(run)

    return "".join(map(marked_up, runs(text)))


def _environment(name: str, lines: Iterable[str], arguments: str = "") -> str:
    return "\n".join([rf"\begin{{{name}}}{arguments}", *lines, rf"\end{{{name}}}"])


def _chunks(block: Block, depth: int) -> Iterator[str]:
    match block:
        case Paragraph(text):
            yield _inline(text)
        case Formula(lines):
            # An empty group lets a leading + or = keep its spacing.
            terms = ("\n".join(f"${{}}{_inline(Math(t))[1:]}" for t in line) for line in lines)
            yield _environment("quote", ["\\\\\n".join(terms)])
        case Steps() if block.steps:
            yield _steps(block, depth)
        case Table():
            yield from _tables(block)
        case Section(title, blocks, place, verdict):
            heading = r"\quad ".join(_inline(part) for part in (title, verdict) if part)
            yield rf"\{'subsubsection' if depth or verdict else 'subsection'}*{{{heading}}}"
            if place:
                yield rf"{{\small\textit{{{_inline(place)}}}}}"
            if blocks:
                yield write(blocks, depth + 1)


def _steps(block: Steps, depth: int) -> str:
    """Reasons stand in one column, except beside a statement that is too long for it."""
    lengths = [len(plain(step.text)) for step in block.steps]
    column = max((n for n in lengths if n <= _ROOM // 2), default=0)
    items = []
    for (label, text, reason, details), length in zip(block.steps, lengths, strict=True):
        item = _inline(text)
        if reason:
            fits = length <= column
            item = rf"\makebox[{0.7 * column + 1:.1f}em][l]{{{item}}}" if fits else rf"{item}\qquad"
            item += f" {_inline(reason)}"
        items.append(rf"\item[{{{_inline(label)}}}] {item}")
        items += ["", write(details, depth + 1)] if details else []
    margin = max(len(step.label) for step in block.steps) / 2 + 1
    layout = rf"\leftmargin={margin + 0.5}em \labelwidth={margin}em \itemsep=0pt \parsep=2pt"
    return _environment("list", items, f"{{}}{{{layout}}}")


def _tables(table: Table) -> Iterator[str]:
    columns = zip(table.header, *table.rows, strict=True)
    widths = [max(len(plain(cell)) for cell in column) + 3 for column in columns]
    for band in table.bands(widths, _ROOM - 25 * bool(table.prose)):
        header, *body = (
            " & ".join([*(_inline(row[c]) for c in band), r"\,$\blacktriangleleft$" * marked])
            + r" \\"
            for marked, row in [
                (False, table.header),
                *((r in table.marked, row) for r, row in enumerate(table.rows)),
            ]
        )
        layout = "".join("l" if c in table.prose else "c" for c in band)
        lines = [r"\toprule", header, r"\midrule", *body, r"\bottomrule"]
        if len(body) > _MAX_UNBROKEN:
            yield _environment("longtable", lines, f"{{{layout}@{{}}l}}")
        else:
            yield _environment("center", [_environment("tabular", lines, f"{{{layout}@{{}}l}}")])
