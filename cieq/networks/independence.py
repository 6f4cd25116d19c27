"""Whether statements hold in a network's actual numbers."""

from math import prod
from typing import TYPE_CHECKING

from cieq.errors import InputError
from cieq.kernel.separation import separates
from cieq.kernel.statements import (
    Dag,
    Graph,
    Independence,
    Join,
    Mutual,
    Not,
    Or,
    Statement,
    members,
    parts,
)
from cieq.networks.structure import is_imap

if TYPE_CHECKING:
    from cieq.networks.network import Network

_SHRINK_FROM = 2000  # cells


def holds(network: "Network", statement: Statement) -> bool:
    match statement:
        case Independence():
            return _independent(network, statement)
        case Not(denied):
            return not holds(network, denied)
        case Or(alternatives):
            return any(holds(network, alternative) for alternative in alternatives)
        case Dag() | Graph():
            return is_imap(statement, network.independent)
        case Join():
            hint = "write an independence, such as A _||_ B | C"
            raise InputError("a join dependency has no probabilistic reading", hint=hint)
    return all(holds(network, part) for part in parts(statement))


def separated(graph: Dag | Graph, statement: Statement) -> bool:
    if not isinstance(statement, Independence | Mutual):
        raise InputError("this is not an independence", hint="write it like A _||_ B | C")
    return all(isinstance(p, Independence) and separates(graph, p) for p in parts(statement))


def _independent(network: "Network", statement: Independence) -> bool:
    statement = statement.normal()
    if separates(network.graph, statement):
        return True
    names = network.vocabulary.names
    if prod(len(network.states[v]) for v in names(statement.scope)) > _SHRINK_FROM:
        statement = _shrunk(statement, network.graph)
    x, y, z = statement
    xyz = network.joint_posterior(names(x | y | z))
    xz, yz = xyz.marginal(*names(x | z)), xyz.marginal(*names(y | z))
    # With overlapping sides too: these cells sum to p(z)², which leaves nothing for the others.
    return xyz * xz.marginal(*names(z)) == xz * yz


def _shrunk(statement: Independence, graph: Dag | Graph) -> Independence:
    """An equivalent statement, without the variables that the graph shows not to matter."""
    x, y, z = statement
    for _ in range(2):  # once from each side
        for v in (1 << v for v in members((y | z) & ~x)):
            # Then p(x | y, z) does not depend on v, and neither does p(x | z).
            if separates(graph, Independence(x, v, (y | z) & ~v)) and (
                v & y or separates(graph, Independence(x, v, z & ~v))
            ):
                y, z = y & ~v, z & ~v
        x, y = y, x
    return Independence(x, y, z)
