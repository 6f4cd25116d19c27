"""Types, interfaces and classes, with their names resolved and their promises checked."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import pairwise
from pathlib import PurePath
from typing import Any, NamedTuple, TypeVar

from lark import Tree

from cieq.errors import suggestion
from cieq.models.o3prm.formulas import number
from cieq.models.o3prm.syntax import Unit, Word
from cieq.networks.factor import listing

MAX_DEPTH = 100  # of inheritance
MAX_LABELS = 100_000


@dataclass(eq=False)
class Type:
    name: str
    labels: tuple[str, ...] = ()
    base: "Type | None" = None
    mapped: tuple[int, ...] = ()  # for each label, its position in the base

    def lineage(self) -> Iterator["Type"]:
        kind: Type | None = self
        while kind:
            yield kind
            kind = kind.base

    def seen_as(self, other: "Type") -> Sequence[int] | None:
        """For each label, its position in the other type, if that is this one or above it."""
        positions: Sequence[int] = range(len(self.labels))
        for kind in self.lineage():
            if kind is other or (not kind.name and kind.labels == other.labels):
                return positions
            positions = [kind.mapped[at] for at in positions if kind.base]
        return None

    def position(self, label: Word) -> int:
        if label not in self.labels:
            hint = f"its labels are {listing(self.labels)}"
            raise label.error(f"the type {self.name or 'here'} has no label '{label}'", hint)
        return self.labels.index(label)


BOOLEAN = Type("boolean", ("false", "true"))


class Slot(NamedTuple):
    name: Word
    target: "Class"
    array: bool


class Parameter(NamedTuple):
    name: Word
    whole: bool
    default: Word

    def value(self, word: Word) -> Fraction:
        value = number(word)
        if self.whole and value.denominator != 1:
            raise word.error(f"the parameter '{self.name}' is an int", "give it a whole number")
        return value


@dataclass(eq=False)
class Attribute:
    """`definition` is the syntax of its table or aggregator. In an interface there is none."""

    name: Word
    type: Type
    owner: "Class"  # its chains have the types that they have in this class
    definition: Tree[Any] | None = None


Member = Slot | Parameter | Attribute


@dataclass(eq=False)
class Class:
    """A class or an interface, with all that it inherits."""

    name: str
    interface: bool
    members: dict[str, Member] = field(default_factory=dict)
    above: set["Class"] = field(default_factory=set)  # itself, and what it extends or implements

    def member(self, name: Word) -> Member:
        if name not in self.members:
            hint = suggestion(name, self.members) or f"it has {listing(self.members) or 'nothing'}"
            raise name.error(f"{self.name} has no member '{name}'", hint)
        return self.members[name]


D = TypeVar("D", bound=Type | Class)


class Library:
    """The declarations of a model's files. They may come in any order."""

    def __init__(self, units: Sequence[Unit]) -> None:
        self._named: dict[str, dict[str, Type | Class]] = {}  # by name, then by file
        self._units: dict[Type | Class, Unit] = {}
        self._defined: set[Type | Class] = {BOOLEAN}
        self._promises: list[tuple[Class, Class, Word]] = []
        seen = set()
        for unit in units:
            name, file = unit.name, unit.name.text.file
            if (file, name, unit.kind == "system") in seen or name == BOOLEAN.name:
                raise name.error(f"'{name}' is declared twice", "rename one of them")
            seen.add((file, name, unit.kind == "system"))
            if unit.kind != "system":
                made = Type(name) if unit.kind == "type" else Class(name, unit.kind == "interface")
                self._named.setdefault(name, {})[file] = made
                self._units[made] = unit
        for made, unit in self._units.items():
            self._define(made, unit.name, ())
        for promise in self._promises:
            _check_promise(*promise)

    def classes(self) -> list[Class]:
        return [made for made in self._units if isinstance(made, Class)]

    def find(self, path: Word, kind: type[D]) -> D:
        found = self._lookup(path)
        if not isinstance(found, kind):
            raise path.error(f"'{path}' is not a {'type' if kind is Type else 'class'}")
        return found

    def _lookup(self, path: Word) -> Type | Class:
        """A bare name is the file's own, if it has one. A dotted one says its module."""
        if path == BOOLEAN.name:
            return BOOLEAN
        *module, name = path.split(".")
        files = self._named.get(name, {})
        if not module and path.text.file in files:
            return files[path.text.file]
        ending = "/".join(module) + ".o3prm" if module else "*"
        found = [made for file, made in files.items() if PurePath(file).match(ending)]
        if not found:
            hint = suggestion(name, [BOOLEAN.name, *self._named]) or "declare it, or import it"
            raise path.error(f"there is no type, class or interface '{path}'", hint)
        if len(found) > 1:
            raise path.error(f"several files declare '{name}'", f"write MODULE.{name}")
        return found[0]

    def _define(self, made: D, use: Word, below: tuple[Type | Class, ...]) -> D:
        """Fill in a declaration, after those that it extends."""
        if made in below:
            raise use.error(f"'{use}' extends itself", "break the cycle of inheritance")
        if len(below) > MAX_DEPTH:
            raise use.error(f"the inheritance is more than {MAX_DEPTH} deep")
        if made not in self._defined:
            unit, below = self._units[made], (*below, made)
            if isinstance(made, Type):
                self._fill_type(made, unit.parts[0], below)
            elif isinstance(made, Class):
                self._fill_class(made, unit, below)
            self._defined.add(made)
        return made

    def _fill_type(self, made: Type, domain: Tree[Any], below: tuple[Type | Class, ...]) -> Type:
        words: list[Any] = domain.children
        if domain.data == "range":
            low = words[0].integer("the first value", -(10**9), 10**9)
            high = words[1].integer("the last value", low, low + MAX_LABELS - 1)
            words = list(range(low, high + 1))
        elif domain.data == "intervals":
            if len(words) < 2 or any(number(a) >= number(b) for a, b in pairwise(words)):
                raise words[0].error("a real type needs two or more bounds, in rising order")
            words = [f"[{a};{b}{']' if b is words[-1] else '['}" for a, b in pairwise(words)]
        elif domain.data == "extension":
            made.base = self._define(self.find(words[0], Type), words[0], below)
            made.mapped, words = tuple(map(made.base.position, words[2::2])), words[1::2]
        made.labels = tuple(map(str, words))
        if len(set(made.labels)) < len(words):
            twice = next(word for at, word in enumerate(words) if word in words[:at])
            raise twice.error(f"the label '{twice}' is listed twice", "rename one of them")
        return made

    def _fill_class(self, made: Class, unit: Unit, below: tuple[Type | Class, ...]) -> None:
        base, *body = unit.parts
        made.above = {made}
        for path in ([base] if base else []) + ([] if made.interface else body.pop(0).children):
            other = self._define(self.find(path, Class), path, below)
            if other.interface != (made.interface or path is not base):
                raise path.error(
                    f"'{path}' is {'an interface' if other.interface else 'a class'}",
                    "a class extends a class and implements interfaces, which extend interfaces",
                )
            made.above |= other.above
            made.members |= other.members if path is base else {}
            self._promises.append((made, other, path))
        own = set()
        for member in (self._member(node, made) for node in body):
            if member.name in own or "." in member.name:
                raise member.name.error(f"{made.name} cannot declare '{member.name}'", _ONCE)
            own.add(member.name)
            made.members[member.name] = member

    def _member(self, node: Tree[Any], owner: Class) -> Member:
        parts: list[Any] = node.children
        if node.data == "parameter":
            return Parameter(parts[1], parts[0].data == "whole", parts[2])
        if node.data != "declared":
            inline = not isinstance(parts[0], Word)
            kind = self._fill_type(Type(""), parts[0], ()) if inline else self.find(parts[0], Type)
            return Attribute(parts[1], kind, owner, node)
        path, array, name = parts
        found = self._lookup(path)
        if isinstance(found, Class):
            return Slot(name, found, bool(array))
        if array:
            raise path.error(f"'{path}' is a type, and only slots can be arrays")
        if not owner.interface:
            raise name.error(f"'{name}' has no table", f"write {path} {name} {{ [0.5, 0.5] }};")
        return Attribute(name, found, owner)


_ONCE = "each member needs a name of its own, without dots"


def _check_promise(made: Class, other: Class, path: Word) -> None:
    """A class has each member of what it extends or implements, as it is or more special."""
    for name, promised in other.members.items():
        if name not in made.members:
            message = (
                f"{made.name} does not have '{name}', which the interface {other.name} asks for"
            )
            raise path.error(message, f"add it, as {_declaration(promised)}")
        match made.members[name], promised:
            case Attribute(type=own), Attribute(type=wanted) if own.seen_as(wanted):
                pass
            case Slot(_, own, array), Slot(_, wanted, many) if (
                wanted in own.above and array == many
            ):
                pass
            case Parameter(), Parameter():
                pass
            case member, _:
                message = f"'{name}' in {made.name} does not fit '{name}' in {other.name}"
                hint = f"declare it as {_declaration(promised)}, or with a subtype or subclass"
                raise member.name.error(message, hint)


def _declaration(member: Member) -> str:
    if isinstance(member, Slot):
        return f"{member.target.name}{'[]' * member.array} {member.name}"
    return f"{member.type.name if isinstance(member, Attribute) else 'param'} {member.name}"
