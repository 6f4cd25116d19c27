"""From the witnesses that methods find to the certificate that users see."""

from collections.abc import Sequence
from functools import reduce
from math import gcd, prod

from cieq.kernel.codes import Linear, XorNetwork
from cieq.kernel.data import Json
from cieq.kernel.statements import Plain, Question, Semantics, Variables, members
from cieq.kernel.witnesses import Table, Witness, coded
from cieq.search.sets import subsets
from cieq.search.shrinking import shrink
from cieq.search.theory import Theory

_MAX_LISTED, _MAX_PRODUCT = 64, 1024  # rows, up to which a witness and a product become a table


def _tabulated(witness: Witness, width: int, weighted: bool) -> Witness:
    if isinstance(witness, Linear) and witness.prime ** witness.rank(-1) <= _MAX_LISTED:
        table = witness.table()
        return Table(width, table.rows, [1] * len(table.rows) if weighted else None)
    if isinstance(witness, XorNetwork) and 2 ** len(witness.parents) <= _MAX_LISTED:
        flip, total = witness.noise.as_integer_ratio()
        rows, families = subsets(witness.varying), [1 << v | p for v, p in witness.parents.items()]
        odd = [sum([(row & family).bit_count() % 2 for family in families]) for row in rows]
        weights = [flip**k * (total - flip) ** (len(families) - k) for k in odd]
        return Table(width, rows, weights)
    return witness


def _product(a: Table, b: Table) -> Table:
    """Each value becomes a pair, with b's bits above a's."""
    shift = a.planes.bit_count() * a.width
    rows = [p | q << shift for p in a.rows for q in b.rows]
    return Table(
        a.width, rows, a.weights and b.weights and [p * q for p in a.weights for q in b.weights]
    )


def write_witness(witness: Witness, variables: Variables) -> Json:
    names = variables.all
    if isinstance(witness, Linear):
        used = sorted({k for own in witness.forms.values() for form in own for k in form})
        forms = {
            names[v]: [[form.get(k, 0) for k in used] for form in witness.forms[v]]
            for v in members(witness.varying)
        }
        return {"kind": "linear", "prime": witness.prime, "forms": forms}
    if isinstance(witness, XorNetwork):
        nodes = [
            {"name": names[v], "parents": variables.names(p)} for v, p in witness.parents.items()
        ]
        return {"kind": "xor-network", "noise": str(witness.noise), "nodes": nodes}
    assert isinstance(witness, Table)
    fields = [witness.spread(1 << v) for v in members(witness.varying)]
    cells = [[row & field for field in fields] for row in witness.rows]
    order = sorted(range(len(cells)), key=cells.__getitem__)
    rows = sorted(zip(coded([cells[i] for i in order]), order, strict=True))
    data: Json = {"kind": "table", "columns": variables.names(witness.varying)}
    data["rows"] = [row for row, _ in rows]
    if weights := witness.weights:
        total = sum(weights)
        texts = {w: f"{w // gcd(w, total)}/{total // gcd(w, total)}" for w in set(weights)}
        data["weights"] = [texts[weights[i]] for _, i in rows] if len(rows) > 1 else ["1"]
    return data


def counterexample(
    question: Question, theory: Theory, found: Sequence[tuple[Plain, Witness]], deadline: float
) -> Json:
    """One certificate, from a witness against a part of each target."""
    weighted = question.semantics != Semantics.RELATIONAL
    positive = question.semantics == Semantics.POSITIVE
    factors: list[tuple[Witness, list[Plain]]] = []
    for target, witness in found:
        earlier = next((broken for w, broken in factors if w.violates(target)), None)
        if earlier:
            earlier.append(target)
        else:
            factors.append((_tabulated(witness, theory.width, weighted), [target]))
    witnesses = [
        shrink(w, theory, broken, positive, deadline) if isinstance(w, Table) else w
        for w, broken in factors
    ]
    tables = [w for w in witnesses if isinstance(w, Table)]
    if len(tables) == len(witnesses) != 1 and prod(len(t.rows) for t in tables) <= _MAX_PRODUCT:
        product = reduce(_product, tables, Table(theory.width, [0], [1] if weighted else None))
        if theory.admits(product):
            witnesses = [shrink(product, theory, [t for t, _ in found], positive, deadline)]
    written = [write_witness(witness, question.variables) for witness in witnesses]
    return written[0] if len(written) == 1 else {"kind": "product", "factors": written}
