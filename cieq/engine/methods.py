"""Every method, in order of cost and of how readable its certificate is."""

from functools import partial

from cieq.engine.cores import small_cores
from cieq.engine.turns import ALL, DISTRIBUTIONS, POSITIVE, RELATIONAL, WITH_ZEROS, Method, late
from cieq.provers.chase import chase
from cieq.provers.dependencies import armstrong, dependency_basis
from cieq.provers.derivation import at_once, derivation
from cieq.provers.entropy import full_identity, sparse_identity
from cieq.provers.graphs import ordered_markov, saturated, separation
from cieq.refuters.catalogue import catalogue
from cieq.refuters.two_rows import basis_block, parity, two_rows
from cieq.refuters.walks import implicit_path, open_path
from cieq.search.task import Task

_LATE = 12_800  # easy goals are over by then, and have loaded no solver for the slow methods


def _graphs(task: Task) -> object:
    return task.theory.graphs


def _large(task: Task) -> bool:
    """On four variables, the searches are complete and quicker than the special cases."""
    return task.width > 4


DERIVATION = Method("derivation", derivation, ALL, share=3)
TWO_ROWS = Method("two rows", two_rows, WITH_ZEROS)
PARITY = Method("parity check", parity, ALL)
CATALOGUE = Method("catalogue", catalogue, ALL, stored=True)
ENTROPY = Method("entropy identity", full_identity, DISTRIBUTIONS, share=5)
CHASE = Method("chase", chase, RELATIONAL, share=2)
RELATION = Method(
    "finite relation", late("cieq.refuters.relations:finite_relation"), RELATIONAL, 16, _LATE
)
DISTRIBUTION = Method(
    "numerical search", late("cieq.refuters.distributions:distribution"), DISTRIBUTIONS, 16, _LATE
)
_ON_A_CORE = [TWO_ROWS, PARITY, CATALOGUE, DERIVATION, ENTROPY, CHASE]

METHODS = [
    Method("one premise", at_once, ALL),
    Method("separation", separation, ALL, suits=_graphs),
    Method("open path", open_path, ALL, suits=_graphs),
    Method("Armstrong's rules", armstrong, ALL, share=4),
    TWO_ROWS,
    PARITY,
    CATALOGUE,
    DERIVATION,
    Method("dependency basis", dependency_basis, ALL, share=4, suits=_large),
    Method("block of the dependency basis", basis_block, WITH_ZEROS, share=2, suits=_large),
    Method("ordered Markov statements", ordered_markov, ALL, share=4, suits=_large),
    Method("saturated statements", saturated, POSITIVE, share=4, suits=_large),
    Method("sparse entropy identity", sparse_identity, DISTRIBUTIONS, share=5, suits=_large),
    # On three blocks, whatever is true has a derivation.
    Method(
        "core of four blocks",
        partial(small_cores, methods=_ON_A_CORE, sizes=range(4, 5)),
        ALL,
        share=8,
        suits=_large,
    ),
    Method(
        "open path in plain statements",
        implicit_path,
        ALL,
        share=4,
        suits=lambda task: task.positive or _large(task),
    ),
    ENTROPY,
    CHASE,
    Method(
        "larger cores",
        partial(small_cores, methods=_ON_A_CORE, sizes=range(5, 10)),
        ALL,
        delay=1600,
        suits=_large,
    ),
    Method(
        "auxiliary variables",
        late("cieq.provers.auxiliary:auxiliary_identity"),
        DISTRIBUTIONS,
        share=2,
        delay=_LATE,
    ),
    Method("lemmas", late("cieq.engine.lemmas:lemmas"), RELATIONAL, 6, _LATE, suits=_large),
    DISTRIBUTION,
    RELATION,
    Method(
        "mapped catalogue",
        late("cieq.refuters.mappings:mapped_catalogue"),
        WITH_ZEROS,
        share=2,
        delay=_LATE,
        stored=True,
    ),
    Method("linear code", late("cieq.refuters.codes:linear_code"), WITH_ZEROS, 3, _LATE),
    Method(
        "few variables",
        late("cieq.engine.restrictions:few_variables"),
        ALL,
        share=16,
        delay=_LATE,
        suits=lambda task: task.width > 5,
    ),
]

# The methods whose proofs use the textbook rules alone.
DERIVATIONS = frozenset(
    {
        "one premise",
        "separation",
        "Armstrong's rules",
        "derivation",
        "dependency basis",
        "ordered Markov statements",
        "saturated statements",
    }
)
