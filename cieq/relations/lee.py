"""Lee's lemma: if a probabilistic relation satisfies a CI, its rows satisfy the same EMVD."""

from typing import Any

from cieq.kernel.statements import Variables
from cieq.relations.obtaining import as_relation
from cieq.relations.satisfaction import read_independences
from cieq.search.equations import independences


def lee_equation(relation: Any, statement: str) -> Any | None:
    """The CI equation that no positive weights p1, p2, … on these rows can satisfy.

    It is p(xz)·p(yz) = p(xyz)·p(z) at a missing xyz, so SymPy finds a product of sums of weights
    equal to 0. None when the rows satisfy the EMVD.
    """
    from sympy import Eq, symbols

    relation = as_relation(relation)
    variables = Variables(relation.columns)
    table = relation.table(variables, symbols(f"p1:{len(relation) + 1}", positive=True))
    for part in independences(table, read_independences(statement, variables)):
        for _, _, (xyz, _, xz, yz) in table.cells(part):
            if xyz is None:
                return Eq(xz * yz, 0, evaluate=False)
    return None
