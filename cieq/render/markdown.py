"""Documents as Markdown. Mathematics is plain Unicode, which every renderer shows."""

import re
from collections.abc import Iterable, Iterator
from textwrap import indent

from cieq.render.document import (
    Block,
    Formula,
    Paragraph,
    Section,
    Steps,
    Strong,
    Table,
    Text,
    runs,
)

OPENING = CLOSING = ""
_ENTITIES = {"<": "&lt;", ">": "&gt;", "&": "&amp;"}
# Marks that act anywhere, those that would start a link, and those that act at a line's start.
_SPECIAL = re.compile(r"[\\`*_\[\]<>&|#$~^@]|:(?=//)|(?<=www)\.|^[-+=](?= |$)|(?<=^\d)[.)](?= )")


def write(blocks: Iterable[Block], depth: int = 2) -> str:
    return "\n\n".join(chunk for block in blocks for chunk in _chunks(block, depth))


def _inline(text: Text) -> str:
    def escaped(run: str) -> str:
        safe = _SPECIAL.sub(lambda mark: _ENTITIES.get(mark[0], "\\" + mark[0]), run)
        return f"**{safe}**" if isinstance(run, Strong) else safe

    return "".join(map(escaped, runs(text)))


def _chunks(block: Block, depth: int) -> Iterator[str]:
    match block:
        case Paragraph(text):
            yield _inline(text)
        case Formula(lines):
            yield "  \n".join(f"> {_inline(' '.join(terms))}" for terms in lines)
        case Steps(steps):
            items = []
            for label, text, reason, details in steps:
                ordered = re.fullmatch(r"\d+\.", label)
                marker, lead = (f"{label} ", "") if ordered else ("- ", f"{_inline(label)} ")
                item = marker + lead + _inline(text) + (f" — *{_inline(reason)}*" if reason else "")
                below = indent(write(details, depth + 1), " " * len(marker))
                items.append(f"{item}\n\n{below}\n" if below else item)
            yield "\n".join(items).rstrip()
        case Table(header, rows, marked, prose):
            rule = [":--" if c in prose else "--:" for c in range(len(header))]
            body = [
                [f"**{s}**" if s and r in marked else s for s in map(_inline, row)]
                for r, row in enumerate(rows)
            ]
            yield "\n".join(f"| {' | '.join(row)} |" for row in (map(_inline, header), rule, *body))
        case Section(title, blocks, place, verdict):
            heading = " — ".join(_inline(part) for part in (title, verdict) if part)
            yield f"{'#' * min(depth, 6)} {heading}"
            if place:
                yield f"*{_inline(place)}*"
            if inner := write(blocks, depth + 1):
                yield inner
