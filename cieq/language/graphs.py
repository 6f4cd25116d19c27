"""`dag { … }` and `graph { … }` in dagitty's syntax, inline or from a file."""

import os
import warnings
from collections.abc import Callable, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

from cieq import files
from cieq.errors import InputError, Notice, Rejected
from cieq.kernel.statements import Dag, Graph, members, union
from cieq.language.names import Names, name_of, spell
from cieq.language.tokens import MAX_BYTES, Cursor, Source, Token, tidy

# Each node's parents, or None for a file that is not a network's.
LoadDag = Callable[[Path], Mapping[str, Sequence[str]] | None]

MAX_EDGES = 200_000
_EDGES = ("arrow", "back", "both", "edge")
_NAMES = ("name", "quoted")


def read_graph(cursor: Cursor, names: Names, folder: Path, load_dag: LoadDag | None) -> Dag | Graph:
    keyword = cursor.take()
    reader = _Reader(cursor, names, directed=keyword.text.lower() == "dag")
    if cursor.next.kind == "quoted" and cursor.peek().text != "{":
        token = cursor.take()
        path = folder / name_of(token)
        if not os.path.isfile(path):
            hint = "the path starts from the folder of the problem file"
            raise cursor.source.error(f"there is no file {spell(str(path))}", token, hint)
        parents = load_dag(path) if load_dag and reader.directed else None
        if parents is None:
            reader.dagitty_file(path)
        else:
            reader.network(parents, token)
    else:
        reader.body()
    return reader.finish(cursor.source, keyword)


class _Reader:
    def __init__(self, cursor: Cursor, names: Names, directed: bool) -> None:
        self.cursor, self.names, self.directed = cursor, names, directed
        self.parents: dict[int, int] = {}
        self.confounded: set[frozenset[int]] = set()
        self.edges, self.in_file = 0, False

    def network(self, parents: Mapping[str, Sequence[str]], token: Token) -> None:
        index = {n: self.names.one(n, self.cursor.source, token, certain=True) for n in parents}
        self.parents = {index[n]: union(1 << index[p] for p in parents[n]) for n in parents}

    def dagitty_file(self, path: Path) -> None:
        source = Source(str(path), tidy(files.read_text(path, MAX_BYTES)))
        cursor = self.cursor = Cursor(source, whole=True)
        self.in_file = True
        if cursor.says("strict"):
            cursor.take()
        kinds = ("dag", "digraph") if self.directed else ("graph",)
        if cursor.next.text.lower() not in kinds:
            raise cursor.expected(f"'{kinds[0]}'", f"save dagitty's model code: {kinds[0]} {{ … }}")
        cursor.take()
        self.body()
        if cursor.next.kind != "end":
            raise cursor.expected("the end of the file", "keep one graph in a file")

    def body(self) -> None:
        if self.cursor.next.kind in _NAMES:  # the graph's own name
            self.cursor.take()
        if self.cursor.next.text != "{":
            raise self.cursor.expected("'{'", "put the edges in braces")
        self._group()

    def _group(self) -> int:
        """The nodes between braces, which may have edges among them."""
        cursor, nodes = self.cursor, 0
        cursor.enter()
        while cursor.next.kind not in ("close", "end"):
            if cursor.next.kind in ("semicolon", "comma"):
                cursor.take()
            elif cursor.peek().kind == "equals":  # an option, such as the bounding box
                for _ in range(3):
                    cursor.take()
            else:
                nodes |= self._chain()
        cursor.leave()
        return nodes

    def _chain(self) -> int:
        cursor, first = self.cursor, self.cursor.next
        nodes = last = self._nodes()
        while cursor.next.kind in _EDGES:
            sign = cursor.take()
            following = self._nodes()
            self._connect(last, sign, following)
            nodes, last = nodes | following, following
        if cursor.next.kind == "comma" and cursor.tokens[cursor.at - 1] is not first:
            raise self._comma()
        if cursor.next.text == "[":
            cursor.enter()
            while cursor.next.kind not in ("close", "end"):
                if cursor.says("selected"):
                    advice = "cieq does not condition on it unless a goal does"
                    warnings.warn(f"{first.text} is marked as selected: {advice}", Notice, 2)
                cursor.take()
            cursor.leave()
        return nodes

    def _comma(self) -> InputError:
        hint = "write `{A B} -> C` for a set of nodes, and `;` between edges"
        return self.cursor.error("a comma beside an edge can be read in two ways", hint)

    def _nodes(self) -> int:
        cursor = self.cursor
        if cursor.next.text == "{":
            return self._group()
        if cursor.next.kind not in _NAMES:
            edges = "A -> B, A <- B and A <-> B" if self.directed else "A -- B"
            raise cursor.expected("a node", f"edges are written {edges}; quote an unusual name")
        if cursor.tokens[cursor.at - 1].kind == "comma" and cursor.peek().kind in _EDGES:
            raise self._comma()
        token = cursor.take()
        certain = self.in_file or token.kind == "quoted"
        v = self.names.one(name_of(token), cursor.source, token, certain=certain)
        self.parents.setdefault(v, 0)
        return 1 << v

    def _connect(self, left: int, sign: Token, right: int) -> None:
        source = self.cursor.source
        if self.directed == (sign.kind == "edge"):
            kind, other = ("dag", "graph") if self.directed else ("graph", "dag")
            hint = f"use `{other} {{ … }}` for edges of this kind"
            raise source.error(f"a {kind} has no '{sign.text}' edges", sign, hint)
        self.edges += left.bit_count() * right.bit_count()
        if self.edges > MAX_EDGES:
            raise source.error(f"a graph has at most {MAX_EDGES:,} edges", sign, "use a part of it")
        tails, heads = (right, left) if sign.kind == "back" else (left, right)
        for head in members(heads):
            if sign.kind != "both":
                self.parents[head] |= tails
                continue
            for tail in members(tails & ~(1 << head)):
                if (pair := frozenset((tail, head))) not in self.confounded:
                    self.confounded.add(pair)
                    cause = self.names.add_hidden(tail, head, source, sign)
                    self.parents[cause] = 0
                    for v in pair:
                        self.parents[v] |= 1 << cause

    def finish(self, source: Source, keyword: Token) -> Dag | Graph:
        try:
            return Dag(self.parents) if self.directed else Graph(self.parents)
        except Rejected:
            cycle = " -> ".join(spell(self.names.all[v]) for v in _cycle(self.parents))
            hint = "remove or reverse one of these edges"
            raise source.error(f"the dag has a cycle: {cycle}", keyword, hint) from None


def _cycle(parents: dict[int, int]) -> list[int]:
    try:
        TopologicalSorter({v: members(above) for v, above in parents.items()}).prepare()
    except CycleError as error:
        return list(error.args[1])
    return []
