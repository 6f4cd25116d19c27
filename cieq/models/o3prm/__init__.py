"""Probabilistic relational models in O3PRM, grounded into Bayesian networks."""

from pathlib import PurePath

from cieq.errors import InputError, Place, suggestion
from cieq.models.o3prm.declarations import Class, Library
from cieq.models.o3prm.grounding import ground
from cieq.models.o3prm.syntax import read_units
from cieq.models.o3prm.system import lone_instance, read_system
from cieq.networks.factor import listing
from cieq.networks.kinds import BayesianNetwork


def read_o3prm(
    data: bytes,
    file: str,
    normalize: bool = False,
    system: str | None = None,
    structured: bool = True,
) -> BayesianNetwork:
    """The network of a file's system or, if it has none, of its class.

    Among several, `system` chooses, and failing that the one that is named like the file.
    """
    units = read_units(data, file)
    library = Library(units)
    own = [unit for unit in units if unit.name.text.file == file]
    systems = [unit for unit in own if unit.kind == "system"]
    choices = {str(unit.name): unit for unit in systems or own if unit.kind in ("system", "class")}
    name = system or PurePath(file).name.partition(".")[0]
    if len(choices) == 1 and not system:
        (name,) = choices
    if name not in choices:
        if not choices:
            raise InputError("the file has no system and no class", Place(file), "add a system")
        hint = f"choose one of {listing(choices)} with --system"
        if system:
            raise InputError(
                f"there is no system '{name}'", Place(file), suggestion(name, choices) or hint
            )
        found = "several systems" if systems else "several classes and no system"
        raise InputError(f"the file has {found}", Place(file), hint)
    unit = choices[name]
    if systems:
        instances = read_system(unit, library)
    else:
        instances = [lone_instance(unit.name, library.find(unit.name, Class))]
    nodes = ground(instances, library)
    if not nodes:
        raise unit.name.error(f"'{name}' has no attribute", "add an instance that has one")
    return BayesianNetwork(nodes, name=name, normalize=normalize, structured=structured)
