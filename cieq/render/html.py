"""Documents as HTML, in one file that needs no script, font or network."""

import warnings
from collections.abc import Iterable, Iterator
from functools import cache
from html import escape

from cieq.errors import Notice
from cieq.language.pasted import DECORATIONS
from cieq.render import pictures
from cieq.render.document import (
    Bar,
    Block,
    Formula,
    Math,
    Paragraph,
    Picture,
    Section,
    Steps,
    Strong,
    Table,
    Text,
    runs,
)
from cieq.render.typesetting import pieces

# Every rule is under .cieq and inherits its colours, so that a fragment fits into any page.
STYLE = """
.cieq { line-height: 1.5; overflow-wrap: anywhere }
.cieq section { margin: 1.6em 0 }
.cieq > style + section { margin-top: .3em } .cieq > section:last-child { margin-bottom: .3em }
.cieq section.yes, .cieq section.no, .cieq section.open {
  border-left: 3px solid var(--tone); padding-left: 1em }
.cieq .yes { --tone: #23864a } .cieq .no { --tone: #b8479b } .cieq .open { --tone: #a87400 }
.cieq h2, .cieq h3 { font-size: 1.1em; margin: 0 0 .4em; display: flex; flex-wrap: wrap;
  gap: 0 1.2em; align-items: baseline }
.cieq .verdict { color: var(--tone); font: 600 .85em system-ui, sans-serif }
.cieq .place { margin-left: auto; opacity: .7; font: .75em ui-monospace, monospace }
.cieq p { margin: .45em 0 }
.cieq strong { color: #d1342f }
.cieq .math { font-family: "STIX Two Text", Cambria, "Times New Roman", serif; font-size: 1.08em }
.cieq .term { display: inline-block }
.cieq sub, .cieq sup { line-height: 0 }
.cieq .formula { margin: .5em 0 .5em 3em; text-indent: -1.5em }
.cieq .formula * { text-indent: 0 }
.cieq .steps { display: grid; gap: .15em 0; margin: .45em 0; align-items: baseline;
  grid-template-columns: max-content fit-content(60%) 1fr }
.cieq .label { text-align: right; padding-right: .7em; opacity: .7 }
.cieq .reason { padding-left: 2em; opacity: .8 }
.cieq .details { grid-column: 2 / -1; padding-left: 1em; min-width: 0 }
.cieq .table { overflow-x: auto; margin: .6em 0 }
.cieq .table table { margin: 0; font-size: 1em;
  border-collapse: collapse; border-block: 1.5px solid; overflow-wrap: normal }
.cieq th { border-bottom: 1px solid; font-weight: normal }
.cieq .table th, .cieq .table td {
  padding: .1em .7em; text-align: center; white-space: nowrap }
.cieq .table .prose { text-align: left }
.cieq .bar { display: inline-block; height: .75em; background: #3f7fc4 }
.cieq figure { margin: .6em 0 }
.cieq svg { max-width: 100%; height: auto }
.cieq figcaption { opacity: .7; font-size: .85em }
.cieq tr.marked td { background: #f0b42940; font-weight: bold }
"""
OPENING = f"""<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>cieq results</title>
<style>
body {{ max-width: 54em; margin: 2em auto; padding: 0 1em; font: 17px Georgia, serif }}
{STYLE}</style>
</head>
<body class="cieq">"""
CLOSING = "</body>\n</html>"


def write(blocks: Iterable[Block], depth: int = 2) -> str:
    return "\n".join(_block(block, depth) for block in blocks)


def fragment(blocks: Iterable[Block]) -> str:
    """The blocks with their style, to stand inside another page such as a notebook."""
    return f'<div class="cieq"><style>{STYLE}</style>\n{write(blocks, depth=3)}\n</div>'


def _typeset(math: str) -> Iterator[str]:
    for kind, text, lower, upper, decoration in pieces(math):
        mark = DECORATIONS.get(decoration, "")
        tag = "b" if decoration and not mark else "i"
        yield f"<{tag}>{escape(text)}{mark}</{tag}>" if kind == "name" else escape(text)
        for tag, script in (("sub", lower), ("sup", upper)):
            inner = "".join(_typeset(script)) if "\\" in script else escape(script)
            yield f"<{tag}>{inner}</{tag}>" if script else ""


def _math(math: str) -> str:
    # In most browsers' fonts, ↠ is hard to tell from →.
    return _element("span", "math", "".join(_typeset(math)).replace(" ↠ ", " →\u2060→ "))


def _inline(text: Text) -> str:
    def marked_up(run: str) -> str:
        if isinstance(run, Math):
            return _math(run)
        if isinstance(run, Bar):
            return f'<span class="bar" style="width: {run.eighths / 16}em"></span>'
        return f"<strong>{escape(run)}</strong>" if isinstance(run, Strong) else escape(run)

    return "".join(map(marked_up, runs(text)))


def _element(tag: str, style: str, content: str) -> str:
    return f'<{tag} class="{style}">{content}</{tag}>' if style else f"<{tag}>{content}</{tag}>"


@cache
def _explain_once() -> None:
    warnings.warn(pictures.MISSING, Notice, 2)


def _figure(picture: Picture) -> str:
    if not pictures.can_draw():
        _explain_once()
        return ""
    caption = _element("figcaption", "", _inline(picture.caption)) if picture.caption else ""
    return _element("figure", "", pictures.inline_svg(picture) + caption)


def _block(block: Block, depth: int) -> str:
    match block:
        case Paragraph(text):
            return _element("p", "", _inline(text))
        case Formula(lines):
            terms = ([_element("span", "term", _inline(Math(t))) for t in line] for line in lines)
            return "\n".join(_element("div", "formula", " ".join(line)) for line in terms)
        case Steps(steps):
            items = (
                _element("div", "label", _inline(label))
                + _element("div", "", _inline(text))
                + _element("div", "reason", _inline(reason))
                + (_element("div", "details", write(details, depth + 1)) if details else "")
                for label, text, reason, details in steps
            )
            return _element("div", "steps", "\n".join(items))
        case Table(header, rows, marked, prose):

            def line(tag: str, cells: Iterable[Text], style: str = "") -> str:
                row = (
                    _element(tag, "prose" * (c in prose), _inline(s)) for c, s in enumerate(cells)
                )
                return _element("tr", style, "".join(row))

            body = [line("td", row, "marked" * (r in marked)) for r, row in enumerate(rows)]
            table = _element("table", "", "\n".join([line("th", header), *body]))
            return _element("div", "table", table)
        case Picture():
            return _figure(block)
        case Section(title, blocks, place, verdict, tone):
            parts = (("", title), ("verdict", verdict), ("place", place))
            spans = " ".join(_element("span", style, _inline(s)) for style, s in parts if s)
            heading = _element(f"h{min(depth, 3)}", "", spans)
            return _element("section", tone, f"{heading}\n{write(blocks, depth + 1)}")
