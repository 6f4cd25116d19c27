"""Objects that stand for statements: cieq's own, and those of NetworkX and pgmpy.

Each becomes text, so that it is read by the same rules as what people type. An object is known by
the name of its class, which imports no library.
"""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from typing import Any

from cieq.errors import InputError
from cieq.kernel.statements import Independence
from cieq.language.names import quoted, typeset
from cieq.language.printing import portable, show
from cieq.language.problem import Goal, Premise, Problem
from cieq.language.tokens import statement_lines

# A text, one of the objects that `statement_texts` knows, or a collection of them.
Statements = Any

_ACCEPTED = "give a text such as 'A _||_ B | C', a graph, a network or pgmpy's independences"


class NamedStatement:
    """A statement with the names of its variables, so that it means the same in any problem."""

    def __init__(self, problem: Problem) -> None:
        (item,) = problem.premises + problem.goals
        self.problem, self.form = problem, item.statement
        self.source = problem.text_of(item, portable)

    def _key(self) -> Hashable:
        if not isinstance(self.form, Independence):
            return self.source
        x, y, z = (frozenset(self.problem.variables.names(side)) for side in self.form.normal())
        return frozenset((x, y)), z

    def __eq__(self, other: object) -> bool:
        """Independences are equal whatever their notation and the order of their sides."""
        return isinstance(other, NamedStatement) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def __str__(self) -> str:
        return show(self.form, self.problem.variables, arrows=self.problem.arrows, whole=True)

    def __repr__(self) -> str:
        return f"<{show(self.form, self.problem.variables, arrows=self.problem.arrows)}>"


def classes(value: object) -> set[str]:
    """What the value is an instance of, each as "library.Class"."""
    return {f"{c.__module__.partition('.')[0]}.{c.__name__}" for c in type(value).__mro__}


def distinct_names(things: Iterable[Hashable]) -> dict[Hashable, str]:
    """A name for each node or variable of another library, where any object may be one."""
    names, owners = {thing: str(thing) for thing in things}, dict[str, Hashable]()
    for thing, name in names.items():
        if (first := owners.setdefault(typeset(name), thing)) != thing:
            message = f"{first!r:.60} and {thing!r:.60} would have the same name"
            raise InputError(message, None, "rename one of them")
    return names


def statement_texts(given: Statements) -> Iterator[str]:
    """The statements of an object, or of a collection of objects."""
    if (own := own_texts(given)) is not None:
        yield from own
        return
    table = hasattr(given, "columns")
    if table or not isinstance(given, Iterable) or isinstance(given, Mapping | bytes):
        raise _refusal(given)
    for item in given:
        if (own := own_texts(item)) is None:
            raise _refusal(item)
        yield from own


def statement_text(given: Statements) -> str:
    texts = list(statement_texts([given]))
    if len(texts) != 1:
        message = f"one statement is needed, and there are {len(texts)}"
        raise InputError(message, None, "ask once for each")
    return texts[0]


def _refusal(given: object) -> InputError:
    hint = "test a table with `cieq.holds`" if hasattr(given, "columns") else _ACCEPTED
    return InputError(f"an object of type {type(given).__name__} is not a statement", None, hint)


def own_texts(given: Any) -> list[str] | None:
    """The statements of one object, or None if it is of no kind that has any."""
    match given:
        case str():
            return statement_lines(given) if "\n" in given else [given]
        case NamedStatement():
            return [given.source]
        case Premise() | Goal():
            return [given.text]
        case Problem():
            return [given.text_of(premise, portable) for premise in given.premises]
    kinds = classes(given)
    if "cieq.Network" in kinds:
        return [portable(given.graph, given.vocabulary)]
    if "networkx.Graph" in kinds:
        return [_graph(given, kinds)]
    if "pgmpy.Independencies" in kinds:
        return [_assertion(assertion) for assertion in given.get_assertions()]
    return [_assertion(given)] if "pgmpy.IndependenceAssertion" in kinds else None


def _graph(graph: Any, kinds: set[str]) -> str:
    # pgmpy's other graphs are NetworkX's too, but their nodes or their edges mean something else.
    ordinary = {"pgmpy.DAG", "pgmpy.DiscreteMarkovNetwork"}
    own = {kind for kind in kinds if kind.startswith("pgmpy.")} - {"pgmpy.UndirectedGraph"}
    if own and not own & ordinary:
        hint = "give a DAG or a Markov network; write a bidirected edge like dag { A <-> B }"
        raise InputError(f"pgmpy's {type(graph).__name__} is not read as a premise", None, hint)
    names = {node: quoted(name) for node, name in distinct_names(graph.nodes).items()}
    keyword, sign = ("dag", "->") if graph.is_directed() else ("graph", "--")
    edges = (f"{names[tail]} {sign} {names[head]}" for tail, head in graph.edges())
    return f"{keyword} {{ {'; '.join([*names.values(), *edges])} }}"


def _assertion(assertion: Any) -> str:
    names = distinct_names(assertion.all_vars)
    left, right, given = (
        ", ".join(sorted(quoted(names[v]) for v in side)) or "{}"
        for side in assertion.get_assertion()
    )
    return f"{left} _||_ {right} | {given}"
