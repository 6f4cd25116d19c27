"""One node for each attribute of each instance. Equal instances get the very same tables."""

from collections.abc import Hashable, Sequence
from fractions import Fraction
from math import prod
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from cieq.errors import Place, suggestion
from cieq.models.o3prm.declarations import BOOLEAN, Attribute, Class, Library, Slot, Type
from cieq.models.o3prm.formulas import evaluate
from cieq.models.o3prm.syntax import Word
from cieq.models.o3prm.system import Instance
from cieq.networks.factor import MAX_CELLS, Array, listing
from cieq.networks.local import AGGREGATORS, Aggregate
from cieq.networks.nodes import MAX_PARENTS, Node

_CONNECTIVES = {"or": "exists", "and": "forall"}
_RANK = attrgetter("rank")


class Chain(NamedTuple):
    """Slots, then an attribute, which is seen with this type."""

    slots: list[Word]
    attribute: Word
    type: Type
    array: Word | None  # the first slot that may hold many instances

    @classmethod
    def read(cls, node: Any, kind: Class, library: Library) -> "Chain":
        steps: list[tuple[Word | None, Word]] = []
        for cast, path in (link.children for link in node.children):
            steps += [(None if at else cast, name) for at, name in enumerate(path.parts())]
        array = None
        for cast, name in steps[:-1]:
            slot = kind.member(name)
            if not isinstance(slot, Slot):
                raise name.error(f"'{name}' is not a slot of {kind.name}", "end the chain here")
            if cast and library.find(cast, Class) not in slot.target.above:
                raise cast.error(f"a {slot.target.name} is not always a {cast}")
            kind, array = slot.target, array or (name if slot.array else None)
        cast, name = steps[-1]
        attribute = kind.member(name)
        if not isinstance(attribute, Attribute):
            raise name.error(f"'{name}' is not an attribute of {kind.name}", "end the chain in one")
        seen = library.find(cast, Type) if cast else attribute.type
        if cast and not attribute.type.seen_as(seen):
            raise cast.error(f"the type of '{name}' does not extend {cast}")
        return cls([slot for _, slot in steps[:-1]], name, seen, array)

    def start(self, instance: Instance) -> tuple[Instance, ...]:
        """What its first slot holds. Instances that agree on it have the same parents."""
        return tuple(instance.bound.get(self.slots[0], ())) if self.slots else (instance,)

    def follow(self, start: Sequence[Instance]) -> list[tuple[str, Type]]:
        """The nodes at its end, with the types that they really have."""
        for slot in self.slots[1:]:
            start = [*{other: None for each in start for other in each.bound.get(slot, ())}]
        name, ranked = self.attribute, sorted(start, key=_RANK) if len(start) > 1 else start
        return [(each.prefix + name, each.kind.members[name].type) for each in ranked]  # type: ignore[union-attr]


class TableRule:
    """An attribute's table. `which` tells the row for each combination of the parents' labels."""

    def __init__(self, attribute: Attribute, parts: list[Any], library: Library) -> None:
        self.attribute, (parents, table) = attribute, parts
        self.chains = [Chain.read(node, attribute.owner, library) for node in parents.children]
        for array in filter(None, (chain.array for chain in self.chains)):
            hint = "depend on an aggregator of it, such as exists or count"
            raise array.error(f"'{array}' is an array, so it cannot be a table's parent", hint)
        name, width = attribute.name, len(attribute.type.labels)
        shape = [len(chain.type.labels) for chain in self.chains]
        if (count := prod(shape)) * width > MAX_CELLS or len(shape) > MAX_PARENTS:
            raise name.error(f"the table of '{name}' is too large", "use an aggregator")
        self.rows: list[list[Word]]
        if table.data == "raw":  # the child varies slowest
            if len(table.children) != count * width:
                message = f"the table of '{name}' has {len(table.children)} values"
                raise table.children[0].error(message, f"it needs {count * width}")
            self.rows = [table.children[at::count] for at in range(count)]
            self.which = np.arange(count).reshape(shape)
        else:
            self.rows = [values.children for values in table.children[1::2]]
            self.which = self._match([pattern.children for pattern in table.children[::2]], shape)
        self._tables: dict[Hashable, tuple[list[list[Fraction]], Any]] = {}

    def _match(self, patterns: list[list[Word]], shape: list[int]) -> Array:
        """The last rule that matches wins."""
        which, name = np.full(shape, -1), self.attribute.name
        for at, labels in enumerate(patterns):
            if len(labels) != len(shape):
                raise labels[0].error(
                    f"'{name}' has {len(shape)} parents", "give a label or * for each"
                )
            pairs = zip(self.chains, labels, strict=True)
            which[tuple(slice(None) if s == "*" else c.type.position(s) for c, s in pairs)] = at
        for row in np.argwhere(which < 0)[:1]:
            missing = ", ".join(c.type.labels[at] for c, at in zip(self.chains, row, strict=True))
            raise name.error(f"no rule of '{name}' matches {missing}", "add one, or begin with *")
        return which

    def node(self, instance: Instance, hidden: dict[str, Node]) -> Node:
        ends = [end for chain in self.chains for end in chain.follow(chain.start(instance))]
        parents = list(dict(ends))
        key = (*[(parents.index(v), kind) for v, kind in ends], *instance.parameters.items())
        if key not in self._tables:
            self._tables[key] = self._table(key[: len(ends)], instance)
        rows, place = self._tables[key]
        name = instance.prefix + self.attribute.name
        return Node(name, self.attribute.type.labels, parents, rows, False, place)

    def _table(self, ends: Sequence[Any], instance: Instance) -> tuple[list[list[Fraction]], Any]:
        """The rows for the parents' real types. Two chains may end in one and the same parent."""
        casts = [kind.seen_as(c.type) for c, (_, kind) in zip(self.chains, ends, strict=True)]
        if prod(map(len, casts)) * len(self.attribute.type.labels) > MAX_CELLS:
            name = self.attribute.name
            raise name.error(f"the table of '{name}' is too large", "use an aggregator")
        axes = [axis for axis, _ in ends]
        which = np.einsum(self.which[np.ix_(*casts)], axes, sorted(set(axes))).ravel().tolist()
        values = [[evaluate(word, instance.parameters) for word in row] for row in self.rows]

        def place(row: int | None) -> Place:
            return (self.attribute.name if row is None else self.rows[which[row]][0]).place()

        return [values[at] for at in which], place


class AggregatorRule:
    def __init__(self, attribute: Attribute, parts: list[Any], library: Library) -> None:
        self.attribute, (function, chains, label) = attribute, parts
        self.chains = [Chain.read(node, attribute.owner, library) for node in chains.children]
        known = [*AGGREGATORS, *_CONNECTIVES]
        if function.lower() not in known:
            hint = suggestion(function, known) or f"use {listing(known)}"
            raise function.error(f"there is no aggregator '{function}'", hint)
        if function.lower() in _CONNECTIVES:
            label = label or Word.at("true", function.text, function.offset)
        self.rule = Aggregate(_CONNECTIVES.get(function.lower(), function.lower()), label)
        if label:  # it may belong to a type above the attribute's own
            for at, chain in enumerate(self.chains):
                seen = next((t for t in chain.type.lineage() if label in t.labels), chain.type)
                seen.position(label)
                self.chains[at] = chain._replace(type=seen)
        self._parents: dict[Hashable, tuple[str, ...]] = {}

    def node(self, instance: Instance, hidden: dict[str, Node]) -> Node:
        """Casts become hidden nodes."""
        starts = tuple([chain.start(instance) for chain in self.chains])
        if starts not in self._parents:
            parents = {
                v: v if kind is chain.type else _cast(v, kind, chain.type, hidden)
                for chain, start in zip(self.chains, starts, strict=True)
                for v, kind in chain.follow(start)
            }
            self._parents[starts] = tuple(parents.values())
        kind, word = self.attribute.type, self.attribute.name
        name, inputs = instance.prefix + word, self._parents[starts]
        node = Node(name, kind.labels, inputs, self.rule, place=lambda _: word.place())
        if self.rule.kind in _CONNECTIVES.values() and kind.seen_as(BOOLEAN) == [1, 0]:
            truth = f"(boolean){name}="  # the type lists true first
            hidden[truth] = node._replace(name=truth, states=BOOLEAN.labels, hidden=True)
            return node._replace(parents=[truth], table=[[0, 1], [1, 0]])
        return node


def _cast(name: str, kind: Type, seen: Type, hidden: dict[str, Node]) -> str:
    cast = f"({seen.name}){name}"
    if cast not in hidden:
        rows = np.eye(len(seen.labels), dtype=int)[kind.seen_as(seen)].tolist()
        hidden[cast] = Node(cast, seen.labels, [name], rows, hidden=True)
    return cast


def ground(instances: Sequence[Instance], library: Library) -> list[Node]:
    rules: dict[object, TableRule | AggregatorRule] = {}
    for kind in library.classes():  # those without instances are checked too
        for member in kind.members.values():
            if isinstance(member, Attribute) and member.definition and member.owner is kind:
                rule = TableRule if member.definition.data == "attribute" else AggregatorRule
                rules[member] = rule(member, member.definition.children[2:], library)
    hidden: dict[str, Node] = {}
    nodes = [
        rules[member].node(instance, hidden)
        for instance in instances
        for member in instance.kind.members.values()
        if isinstance(member, Attribute)
    ]
    return nodes + list(hidden.values())
