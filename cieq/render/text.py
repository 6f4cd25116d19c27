"""Documents as text for a terminal."""

import textwrap
import unicodedata
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from cieq.render.document import (
    Block,
    Formula,
    Math,
    Paragraph,
    Section,
    Steps,
    Strong,
    Table,
    Text,
    joined,
    plain,
    runs,
)

if TYPE_CHECKING:
    from cieq.result import Result

OPENING = CLOSING = ""
WIDTH = 100
_COLOURS = {"yes": "green", "no": "magenta", "open": "yellow", "": None}
_GLUE = "\0"  # stands for a space where a line must not break


def describe(result: "Result") -> str:
    """A result as a page of text."""
    from cieq.render.results import result_section

    return write([result_section(result)])


def write(blocks: Iterable[Block], *, colour: bool = False) -> str:
    """The blocks as lines, with no line end after the last."""
    return "\n".join(_lines(blocks, WIDTH, colour)).rstrip("\n")


def width(text: str) -> int:
    """How many cells of a terminal the text takes."""
    if text.isascii():
        return len(text)
    cells = (1 + (unicodedata.east_asian_width(c) in "WF") for c in text if not _is_mark(c))
    return sum(cells)


def _is_mark(character: str) -> bool:
    return unicodedata.category(character) in ("Mn", "Me")


def _styled(text: str, colour: bool, shade: str | None) -> str:
    if not colour:
        return text
    import click

    return click.style(text, fg=shade, bold=True)


def _indented(lines: Iterable[str], by: int) -> Iterator[str]:
    return (line and " " * by + line for line in lines)


def _wrapped(text: Text, room: int, hang: int = 0) -> list[str]:
    glued = "".join(
        run.replace(" ", _GLUE) if isinstance(run, Math) and len(run) < room - hang else run
        for run in runs(text)
    )
    lines = [glued]
    if len(glued) > room:
        lines = textwrap.wrap(
            glued,
            max(room, 20),
            subsequent_indent=" " * hang,
            break_long_words=False,
            break_on_hyphens=False,
        )
    return [line.replace(_GLUE, " ") for line in lines]


def _lines(blocks: Iterable[Block], room: int, colour: bool) -> Iterator[str]:
    for block in blocks:
        match block:
            case Paragraph(text):
                strong = isinstance(text, Strong)
                yield from (_styled(s, colour and strong, "red") for s in _wrapped(text, room))
            case Formula(lines):
                for terms in lines:
                    spaced = joined(([Math(term)] for term in terms), " ")
                    yield from _indented(_wrapped(spaced, room - 4, hang=2), 4)
            case Steps():
                yield from _steps(block, room, colour)
            case Table():
                yield from _table(block, room)
            case Section(title, inner, place, verdict, tone):
                heading = f"{plain(place)}  {plain(title)}".strip()
                shown = f"   {_styled(plain(verdict), colour, _COLOURS[tone])}" if verdict else ""
                yield heading + shown
                body = list(_indented(_lines(inner, room - 4, colour), 4))
                yield from body if body[-1:] == [""] else [*body, ""]


def _steps(block: Steps, room: int, colour: bool) -> Iterator[str]:
    margin = max((len(step.label) for step in block.steps), default=0)
    texts = [_wrapped(step.text, room - margin - 1) for step in block.steps]
    column = max((w for text in texts if (w := width(text[-1])) <= room // 2), default=0)
    for step, text in zip(block.steps, texts, strict=True):
        if reason := plain(step.reason):
            padded = text[-1] + " " * (max(0, column - width(text[-1])) + 4)
            if margin + 1 + width(padded + reason) <= room:
                text[-1] = padded + reason
            else:
                text += _indented(_wrapped(step.reason, room - margin - 5), 4)
        yield f"{plain(step.label):>{margin}} {text[0]}"
        yield from _indented(text[1:], margin + 1)
        yield from _indented(_lines(step.details, room - margin - 3, colour), margin + 3)


def _table(table: Table, room: int) -> Iterator[str]:
    cells = [[plain(cell) for cell in row] for row in (table.header, *table.rows)]
    widths = [max(map(width, column)) for column in zip(*cells, strict=True)]
    for k, band in enumerate(table.bands([w + 2 for w in widths], room)):
        yield from [""] * (k > 0)
        for r, row in enumerate(cells, -1):
            gaps = ((c, " " * (widths[c] - width(row[c]))) for c in band)
            line = "  ".join(row[c] + gap if c in table.prose else gap + row[c] for c, gap in gaps)
            yield (line + "  ◀" * (r in table.marked)).rstrip()
