"""`cieq.draw`: the picture of a graph, wherever the graph comes from."""

import os
from pathlib import PurePath
from typing import Any

from cieq import api, files
from cieq.errors import InputError, Place
from cieq.kernel.separation import open_walk
from cieq.kernel.statements import Dag, Graph, Independence, Variables
from cieq.language import Premise, Problem, make_problem, parse_statement
from cieq.language.objects import classes
from cieq.language.sources import only_problem
from cieq.loading import is_network_file, load_structure
from cieq.render import pictures
from cieq.render.document import Picture
from cieq.render.graphs import graph_picture, graphs_of, side_by_side, tree_picture
from cieq.result import Result

_IMAGES, _TEXTS = (".svg", ".png", ".pdf"), (".dot", ".gv")


class Drawing:
    """A picture, which Jupyter shows."""

    def __init__(self, picture: Picture) -> None:
        self.picture = picture

    @property
    def dot(self) -> str:
        return pictures.dot(self.picture)

    @property
    def svg(self) -> str:
        return pictures.image(self.picture, "svg").decode()

    def save(self, path: files.PathLike) -> None:
        """Write an .svg, .png, .pdf or .dot file."""
        suffix = _format(path)
        files.write(
            path, self.dot if suffix in _TEXTS else pictures.image(self.picture, suffix[1:])
        )

    def __repr__(self) -> str:
        return f"<Drawing: {len(self.picture.vertices)} nodes, {len(self.picture.links)} edges>"


def _format(path: files.PathLike) -> str:
    if (suffix := PurePath(path).suffix.lower()) not in _IMAGES + _TEXTS:
        hint = f"end its name in {', '.join(_IMAGES)} or .dot"
        raise InputError("this is not a known kind of picture", Place(os.fspath(path)), hint)
    return suffix


def draw(
    source: Any,
    path: files.PathLike | None = None,
    *,
    statement: str | None = None,
    moral: bool = False,
    problem: str | None = None,
) -> Drawing:
    """The graph of a file, a text, a problem, a result, a network or a NetworkX graph, or a
    junction tree. It is saved too, if there is a `path`.

    `statement` is an independence whose open path is highlighted, as a result's goal is. With
    `moral`, a DAG's moral graph is drawn. `problem` picks one of a file by its name.
    """
    if "cieq.JunctionTree" in classes(source):
        if statement or moral:
            raise InputError("a junction tree is drawn as it is", None, "leave the options out")
        picture = tree_picture(source)
    else:
        asked = source.goal.statement if isinstance(source, Result) else None
        found = _choose(_problems(source), problem)
        if statement is not None:
            asked = parse_statement(statement, found.variables)
            if not isinstance(asked, Independence):
                hint = "write it like 'A _||_ B | C'"
                raise InputError("only one independence can be highlighted", None, hint)
        shown = asked if isinstance(asked, Independence) else None
        picture = side_by_side([_picture(found, g, shown, moral) for g in graphs_of(found)])
    drawing = Drawing(picture)
    if path is not None:
        drawing.save(path)
    return drawing


def _picture(
    problem: Problem, graph: Dag | Graph, asked: Independence | None, moral: bool
) -> Picture:
    hidden = problem.hidden
    if moral and isinstance(graph, Dag):
        from cieq.networks.structure import moral_graph

        graph, hidden = moral_graph(graph), 0
    walk = open_walk(graph, asked) if asked else None
    return graph_picture(graph, problem.variables.all, hidden, asked, walk or ())


def _problems(source: Any) -> list[Problem]:
    if isinstance(source, Problem | Result):
        return [source if isinstance(source, Problem) else source.problem]
    if "cieq.Network" in classes(source):
        return [_holding(source.graph, source.vocabulary)]
    if isinstance(source, str | os.PathLike) and is_network_file(source):
        return _problems(load_structure(source))
    return api.problems(source) if isinstance(source, str | os.PathLike) else [make_problem(source)]


def _holding(graph: Dag | Graph, variables: Variables) -> Problem:
    return Problem(variables, (Premise(graph),), (), ())


def _choose(problems: list[Problem], name: str | None) -> Problem:
    place = Place(problems[0].file) if problems[0].file else None
    drawable = [problem for problem in problems if graphs_of(problem)]
    if not drawable:
        hint = "add a premise such as `given dag { A -> B }` or `given graph { A -- B }`"
        raise InputError("there is no graph to draw", place, hint)
    return only_problem(drawable, name, "with --problem")
