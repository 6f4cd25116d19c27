"""Bayesian metanetworks: other variables choose a variable's table, and which parents count."""

import os
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import product
from math import prod
from typing import Any, NamedTuple

from cieq.errors import InputError, suggestion
from cieq.files import PathLike, write
from cieq.models.settings import FORMAT, Setting, is_list, toml_key, toml_value
from cieq.networks import BayesianNetwork, Node
from cieq.numbers import fraction_text, ratio

MAX_CELLS = 10_000_000  # of all the tables, written out
_SWITCHES = {("no", "yes"), ("false", "true"), ("f", "t"), ("0", "1"), ("irrelevant", "relevant")}


class Family(NamedTuple):
    """What a variable's table depends on."""

    parents: list[str]  # the selector first, if there is one
    selected: bool
    relevance: dict[str, str]  # parent: the variable that says whether it is relevant


class Metanetwork(BayesianNetwork):
    """A Bayesian network whose variables may have a selector and parents of uncertain relevance.

    `variables` maps each name to its `states`, `parents`, `table`, `selector` and `relevance`,
    as a model's TOML file does. Selectors and relevances are variables like any other.
    """

    def __init__(
        self, variables: Mapping[str, Any] | Setting, *, name: str = "", normalize: bool = False
    ) -> None:
        if not isinstance(variables, Setting):
            variables = Setting(variables, ("variables",))
        compiler = _Compiler(variables)
        self.families = compiler.families
        super().__init__(compiler.nodes, name=name, normalize=normalize)

    def save(self, path: PathLike) -> None:
        """Write a TOML file, which holds any name and fraction, or else the plain network."""
        if os.fspath(path).lower().endswith(".toml"):
            write(path, self.to_toml())
        else:
            super().save(path)

    def to_toml(self) -> str:
        lines = list(self._preamble())
        for name, (parents, selected, relevance) in self.families.items():
            lists = {"states": self.states[name], "parents": parents[selected:]}
            lines += ["", f"[{toml_key('variables', name)}]"]
            lines += [f"{key} = {toml_value(names)}" for key, names in lists.items() if names]
            lines += [f"selector = {toml_value(selector)}" for selector in parents[:selected]]
            lines += [f"{toml_key('relevance', p)} = {toml_value(r)}" for p, r in relevance.items()]
            lines += self._row_lines(name, (), self.tables[name].numerators)
        return "\n".join(lines) + "\n"

    def _preamble(self) -> Iterator[str]:
        yield f"format = {FORMAT}"
        if self.name:
            yield f"name = {toml_value(self.name)}"

    def _row_lines(self, name: str, given: tuple[str, ...], cells: Any) -> Iterator[str]:
        """One line for each row, or for each context in which the other parents do not matter."""
        first = cells.reshape(-1, cells.shape[-1])[0]
        if cells.ndim == 1 or (given and (cells == first).all()):
            row = [Fraction(cell, self.tables[name].denominator) for cell in first]
            numbers = (str(p) if p.denominator == 1 else f'"{fraction_text(p)}"' for p in row)
            yield f"{toml_key('table', *given)} = [{', '.join(numbers)}]"
            return
        parent = self.families[name].parents[len(given)]
        for state, part in zip(self.states[parent], cells, strict=True):
            yield from self._row_lines(name, (*given, state), part)


class _Compiler:
    """A selector is one more parent. A parent of uncertain relevance is seen through a hidden
    node, which copies it when it is relevant and is uniform otherwise."""

    def __init__(self, variables: Setting) -> None:
        entries = variables.entries()
        if not entries:
            raise variables.error("the model has no variable", "add one, as in [variables.Rain]")
        self.states = {entry.name: _states(entry) for entry in entries}
        self.families: dict[str, Family] = {}
        self.nodes: list[Node] = []
        self.cells = 0
        shorthands = [self._shorthands(entry) for entry in entries]
        for entry, switches in zip(entries, shorthands, strict=True):
            for each in (*switches, entry):
                self._add(each)

    def _shorthands(self, entry: Setting) -> list[Setting]:
        """The variables that a bare probability of relevance stands for."""
        switches = []
        for arc in entry.get("relevance", {}).entries():
            if self._names_variable(arc):
                continue
            try:
                chance = Fraction(*ratio(arc.value))
            except InputError:
                message = f"'{arc.value}' is neither a variable nor a probability"
                raise arc.error(message, suggestion(str(arc.value), self.states)) from None
            if not 0 <= chance <= 1:
                raise arc.error(f"the relevance {arc.value} is not between 0 and 1")
            name = _switch_name(arc.name, entry.name)
            if name in self.states:
                raise arc.error(f"'{name}' is defined twice", "give its name here, not a number")
            self.states[name] = ["no", "yes"]
            switches.append(arc.child(name, {"table": [1 - chance, chance]}))
        return switches

    def _names_variable(self, setting: Setting) -> bool:
        return type(setting.value) is str and setting.value in self.states

    def _add(self, entry: Setting) -> None:
        name, selector = entry.name, entry.get("selector")
        selected = selector.value is not None
        parents = self._known(selector, [selector.string()]) if selected else []
        parents += self._known(entry.get("parents"), entry.get("parents", []).names())
        if len(set(parents)) < len(parents):
            hint = "name each once; the selector is not listed among the parents"
            raise entry.get("parents").error(f"'{name}' has a parent twice", hint)
        family = self.families[name] = Family(parents, selected, {})
        seen = {}
        for arc in entry.get("relevance", {}).entries():
            if arc.name not in parents:
                hint = suggestion(arc.name, parents) or "add it to the parents"
                raise arc.error(f"'{arc.name}' is not a parent of '{name}'", hint)
            switch = arc.value if self._names_variable(arc) else _switch_name(arc.name, name)
            family.relevance[arc.name] = switch
            seen[arc.name] = self._veil(arc, name, switch)
        self._afford(entry, [*parents, name])
        rows = list(self._rows(entry.get("table"), name, parents, whole=True))
        inputs = [seen.get(parent, parent) for parent in parents]
        node = Node(name, self.states[name], inputs, [row.value for row in rows])
        self.nodes.append(_located(node, entry, rows))

    def _known(self, setting: Setting, names: list[str]) -> list[str]:
        for name in names:
            if name not in self.states:
                hint = suggestion(name, self.states) or "define it among the variables"
                raise setting.error(f"'{name}' is not a variable", hint)
        return names

    def _afford(self, setting: Setting, names: Sequence[str]) -> None:
        self.cells += prod(len(self.states[name]) for name in names)
        if self.cells > MAX_CELLS:
            message = f"the tables have more than {MAX_CELLS:,} cells"
            raise setting.error(message, "use fewer parents or states")

    def _veil(self, arc: Setting, child: str, switch: str) -> str:
        """The hidden node through which the child sees this parent."""
        parent, states = arc.name, self.states[arc.name]
        positions = tuple(state.casefold() for state in self.states[switch])
        if switch == parent or not _SWITCHES & {positions, positions[::-1]}:
            message = f"'{switch}' cannot say whether '{parent}' is relevant"
            raise arc.error(message, 'name another variable, with the states ["no", "yes"]')
        self._afford(arc, [switch, parent, parent])
        relevant = (False, True) if positions in _SWITCHES else (True, False)
        uniform = [Fraction(1, len(states))] * len(states)
        table = [
            [int(state == actual) for state in states] if on else uniform
            for on, actual in product(relevant, states)
        ]
        name = f"{parent} as {child} sees it"
        while name in self.states:
            name += "'"
        self.states[name] = states
        self.nodes.append(_located(Node(name, states, [switch, parent], table, hidden=True), arc))
        return name

    def _rows(
        self, table: Setting, name: str, parents: Sequence[str], whole: bool = False
    ) -> Iterator[Setting]:
        """The rows in order. A table is keyed by its first parent's states, or lists its rows."""
        if parents and isinstance(table.value, Mapping):
            states = self.states[parents[0]]
            parts = {part.name: part for part in table.entries()}
            for state in sorted(parts.keys() - set(states)):
                hint = suggestion(state, states) or f"its states are {', '.join(states[:20])}"
                raise parts[state].error(f"'{parents[0]}' has no state '{state}'", hint)
            for state in states:
                if state not in parts:
                    message = f"the table of '{name}' has nothing for {parents[0]} = {state}"
                    raise table.error(message, "give a row, or a table, for each of its states")
                yield from self._rows(parts[state], name, parents[1:])
            return
        if not is_list(table.value) or not len(table.value):
            raise table.expected(f"a list of probabilities, one for each state of '{name}'")
        count = prod(len(self.states[parent]) for parent in parents)
        if is_list(table.value[0]):
            rows = [table.child(at, row) for at, row in enumerate(table.value)]
        else:
            rows = [table] * (1 if whole else count)
        if len(rows) != count:
            hint = f"give one for each combination of {', '.join(parents)}" if parents else ""
            raise table.error(f"'{name}' needs {count} rows here, not {len(rows)}", hint)
        yield from rows


def _states(entry: Setting) -> list[str]:
    entry.only("states", "parents", "table", "selector", "relevance")
    states = entry.get("states")
    if not (names := states.names()) or len(set(names)) < len(names):
        raise states.expected("a list of different names")
    return names


def _located(node: Node, entry: Setting, rows: Sequence[Setting] = ()) -> Node:
    def place(row: int | None) -> Any:
        return (entry if row is None else rows[row]).place()

    return node._replace(place=place)


def _switch_name(parent: str, child: str) -> str:
    return f"relevant({parent}, {child})"
