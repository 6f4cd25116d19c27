"""Pictures as DOT, and through pygraphviz as SVG, PNG and PDF."""

import os
import re
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from graphlib import TopologicalSorter
from importlib.util import find_spec

from cieq.errors import InputError
from cieq.render.document import Link, Picture, Vertex, plain

_INSTALL = 'pip install "cieq[notebook]"'
MISSING = f"pictures of graphs need pygraphviz: {_INSTALL}"
MAX_VERTICES, MAX_LINKS = 3_000, 10_000  # of a picture that is laid out
# The sizes that take about a second: by springs, in careful layers, and in quick ones.
_MAX_SPRINGS, _MAX_CAREFUL, _MAX_LAYERED = 200, 500, 15_000
_LINE = 36  # characters of a label

# Light fills under dark text, and grey lines, show on light and dark pages alike.
_DEFAULTS = """\
  graph [bgcolor=transparent, pad=0.08, nodesep=0.3, ranksep=0.38]
  node [shape=box, style="rounded,filled", fillcolor=white, color="#707780", width=0.42,
    height=0.34, margin="0.11,0.04", fontname="Helvetica", fontsize=12]
  edge [color="#707780", arrowsize=0.7, penwidth=1.2]"""
_MARKED = 'color="#e0590f", penwidth=2.6'
_ROLES = {
    "": "",
    "end": 'fillcolor="#fde7a8"',
    "given": 'fillcolor="#bcc2ca"',
    "clique": 'fillcolor="#dbe9f8"',
    "separator": "style=filled, fontsize=10, height=0.24",
}
_SIGNS = {"->": "", "--": "dir=none", "<->": "dir=both, style=dashed, constraint=false"}


def can_draw() -> bool:
    return find_spec("pygraphviz") is not None


def dot(picture: Picture) -> str:
    """The picture in Graphviz's language. Users' names stand only in labels."""
    vertices = (f"  n{at}{_vertex(vertex)}" for at, vertex in enumerate(picture.vertices))
    links = (f"  n{link.tail} -> n{link.head}{_link(link)}" for link in picture.links)
    return "\n".join(
        ["digraph cieq {", _DEFAULTS, f"  {_layout(picture)}", *vertices, *links, "}\n"]
    )


def _layout(picture: Picture) -> str:
    directed = any(link.sign != "--" for link in picture.links)
    layered = directed or any(vertex.role == "clique" for vertex in picture.vertices)
    size = len(picture.vertices) + (_crossed_layers(picture) if layered else len(picture.links))
    if size <= (_MAX_CAREFUL if layered else _MAX_SPRINGS):
        return (
            "layout=dot"
            if layered
            else 'layout=neato; mode=sgd; overlap=vpsc; sep="+10"; splines=true'
        )
    if layered and size <= _MAX_LAYERED:
        return "layout=dot; splines=false; nslimit=1; nslimit1=1; mclimit=0.1"
    return "layout=sfdp; overlap=scale; packmode=array"


def _crossed_layers(picture: Picture) -> int:
    """A layout in layers gives a link a node of its own in each layer that it crosses."""
    above: dict[int, list[int]] = {at: [] for at in range(len(picture.vertices))}
    for link in picture.links:
        if link.sign != "<->":
            above[link.head].append(link.tail)
    layer: dict[int, int] = {}
    for at in TopologicalSorter(above).static_order():
        layer[at] = max((layer[tail] + 1 for tail in above[at]), default=0)
    return sum(abs(layer[link.head] - layer[link.tail]) or 1 for link in picture.links)


def _attributes(*parts: str) -> str:
    return f" [{', '.join(filter(None, parts))}]" if any(parts) else ""


def _vertex(vertex: Vertex) -> str:
    label = plain(vertex.label)
    lines = textwrap.wrap(label, _LINE, break_on_hyphens=False) if len(label) > _LINE else [label]
    # In a label, Graphviz reads both backslash escapes and HTML's entities.
    escaped = (re.sub(r'[\\"]', r"\\\g<0>", line).replace("&", "&amp;") for line in lines)
    text = "\\n".join(escaped)
    return _attributes(f'label="{text}"', _ROLES[vertex.role], _MARKED * vertex.marked)


def _link(link: Link) -> str:
    return _attributes(_SIGNS[link.sign], _MARKED * link.marked)


def image(picture: Picture, form: str) -> bytes:
    """The picture as "svg", "png" or "pdf"."""
    if not can_draw():
        raise InputError("drawing needs pygraphviz", None, f"{_INSTALL}, or write a .dot file")
    if len(picture.vertices) > MAX_VERTICES or len(picture.links) > MAX_LINKS:
        message = f"a picture has at most {MAX_VERTICES:,} nodes and {MAX_LINKS:,} edges"
        raise InputError(message, None, "draw a part of it, or write a .dot file")
    from pygraphviz import AGraph

    graph = AGraph().from_string(dot(picture))
    if form == "png":
        graph.graph_attr.update(bgcolor="white", dpi="144", size="40,40")
    with _quiet():
        data: bytes = graph.draw(format=form, prog=graph.graph_attr["layout"])
    if form != "svg":
        return data
    # Browsers would show each internal name, such as n0, as a tooltip.
    return re.sub(rb"<!--.*?-->\n|<title>.*?</title>\n", b"", data, flags=re.S)


@contextmanager
def _quiet() -> Iterator[None]:
    """The C libraries in pygraphviz's wheel complain of the system's newer font settings."""
    with open(os.dup(2), "wb") as stderr, open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(stderr.fileno(), 2)


def inline_svg(picture: Picture) -> str:
    """An svg element for an HTML page, with no id that another picture there could share."""
    svg = image(picture, "svg").decode()
    svg = re.sub(r'\s+xmlns(:xlink)?="[^"]*"', "", svg[svg.index("<svg") :], count=2)
    return re.sub(r'<g id="\w+"', "<g", svg)
