"""The instances of a system, with their parameters set and their slots bound."""

from dataclasses import dataclass, field
from fractions import Fraction

from more_itertools import chunked

from cieq.errors import suggestion
from cieq.models.o3prm.declarations import Class, Library, Parameter, Slot
from cieq.models.o3prm.syntax import Unit, Word

MAX_INSTANCES = 200_000
MAX_BINDINGS = 5_000_000
_CONTEXT = 4  # slots in a row that say where an instance belongs


@dataclass(eq=False, slots=True)
class Instance:
    name: str
    prefix: str  # of its attributes' names in the network
    kind: Class
    parameters: dict[str, Fraction]  # shared by the elements of an array
    bound: dict[str, dict["Instance", None]] = field(default_factory=dict)
    rank: int = 0  # aggregators take instances in this order


def lone_instance(name: Word, kind: Class) -> Instance:
    """A class on its own, whose attributes keep their bare names."""
    instance = Instance(name, "", kind, _parameters(kind, []))
    _require_bound(instance, name)
    return instance


def read_system(unit: Unit, library: Library) -> list[Instance]:
    named: dict[Word, list[Instance]] = {}
    room = MAX_INSTANCES
    for path, size, name, arguments in (n.children for n in unit.parts if n.data == "instance"):
        kind = library.find(path, Class)
        if kind.interface:
            raise path.error(f"'{path}' is an interface", "use a class that implements it")
        if name in named or "." in name:
            raise name.error(
                f"'{name}' cannot be declared", "give it a name of its own, without dots"
            )
        count = size.integer("the size of the array", 0, MAX_INSTANCES) if size else 1
        if (room := room - count) < 0:
            raise name.error(f"the system has more than {MAX_INSTANCES:,} instances")
        parameters = _parameters(kind, arguments.children)
        names = [f"{name}[{at}]" for at in range(count)] if size else [name]
        named[name] = [Instance(each, f"{each}.", kind, parameters) for each in names]

    def instances(name: Word, index: Word | None) -> list[Instance]:
        if name not in named:
            hint = suggestion(name, named) or "declare it in the system"
            raise name.error(f"there is no instance '{name}'", hint)
        found = named[name]
        return [found[index.integer("the index", 0, len(found) - 1)]] if index else found

    room = MAX_BINDINGS
    for left, right, position in (n.children for n in unit.parts if n.data == "binding"):
        if isinstance(left, Word) and left.count(".") != 1:
            raise left.error(f"'{left}' cannot be bound", "write INSTANCE.SLOT = OTHER;")
        name, *index, slot = left.parts() if isinstance(left, Word) else left.children
        owners, targets = instances(name, *index or [None]), instances(right, position)
        if (room := room - len(owners) * len(targets)) < 0:
            raise slot.error(f"the system has more than {MAX_BINDINGS:,} bindings")
        for owner in owners:
            _bind(owner, slot, targets, right)
    for name, group in named.items():
        for instance in group:
            _require_bound(instance, name)
    return _ranked([instance for group in named.values() for instance in group])


def _ranked(instances: list[Instance]) -> list[Instance]:
    """Rank instances by what they refer to, then by class and parameters.

    In an aggregator's tree, few branches then span a shared parent, and many branches are equal.
    """
    position = {instance: at for at, instance in enumerate(instances)}
    owner: dict[Instance, Instance] = {}  # what its first single slot holds
    for instance in instances:
        for slot in reversed(instance.kind.members.values()):
            if isinstance(slot, Slot) and not slot.array:
                (owner[instance],) = instance.bound[slot.name]

    def likeness(instance: Instance) -> tuple[list[int], str, list[Fraction]]:
        owners: list[int] = []
        above = instance
        while above in owner and len(owners) < _CONTEXT:
            above = owner[above]
            owners.append(position[above])
        return owners[::-1], instance.kind.name, [*instance.parameters.values()]

    for rank, instance in enumerate(sorted(instances, key=likeness)):
        instance.rank = rank
    return instances


def _parameters(kind: Class, arguments: list[Word]) -> dict[str, Fraction]:
    declared = [member for member in kind.members.values() if isinstance(member, Parameter)]
    values: dict[str, Fraction] = {}
    for name, value in chunked(arguments, 2):
        parameter = kind.member(name)
        if not isinstance(parameter, Parameter):
            raise name.error(f"'{name}' is not a parameter of {kind.name}")
        if name in values:
            raise name.error(f"'{name}' is set twice", "remove one of them")
        values[name] = parameter.value(value)
    return {p.name: values[p.name] if p.name in values else p.value(p.default) for p in declared}


def _bind(owner: Instance, name: Word, targets: list[Instance], right: Word) -> None:
    slot = owner.kind.member(name)
    if not isinstance(slot, Slot):
        raise name.error(f"'{name}' is not a slot of {owner.kind.name}")
    if targets and slot.target not in targets[0].kind.above:
        message = f"'{right}' is a {targets[0].kind.name}, and '{name}' takes a {slot.target.name}"
        raise right.error(message)
    bound = owner.bound.setdefault(name, {})
    bound |= dict.fromkeys(targets)
    if len(bound) > 1 and not slot.array:
        hint = f"bind it once, or declare it as {slot.target.name}[] {name}"
        raise name.error(f"'{owner.name}.{name}' holds one instance, and gets {len(bound)}", hint)


def _require_bound(instance: Instance, declaration: Word) -> None:
    for name, member in instance.kind.members.items():
        if isinstance(member, Slot) and not (member.array or instance.bound.get(name)):
            hint = f"bind it in a system: {instance.name}.{name} = some {member.target.name};"
            raise declaration.error(f"the slot '{instance.name}.{name}' is not bound", hint)
