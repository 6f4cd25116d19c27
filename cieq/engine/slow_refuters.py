"""Refuters for the questions that the quick methods leave open."""

from functools import partial

from cieq.engine.restrictions import few_variables
from cieq.engine.turns import ALL, DISTRIBUTIONS, RELATIONAL, WITH_ZEROS, Method, late
from cieq.kernel.statements import Semantics
from cieq.provers.chase import chase
from cieq.provers.derivation import derivation
from cieq.provers.entropy import full_identity

_DELAY = 12_800


def _slow(name: str, place: str, semantics: frozenset[Semantics], share: float) -> Method:
    """It waits until easy goals are over, so that they load no solver for it."""
    return Method(name, late(f"cieq.refuters.{place}"), semantics, share, _DELAY)


MAPPING = _slow("mapped catalogue", "mappings:mapped_catalogue", WITH_ZEROS, 2)._replace(
    stored=True
)
CODE = _slow("linear code", "codes:linear_code", WITH_ZEROS, 3)
RELATION = _slow("finite relation", "relations:finite_relation", RELATIONAL, 12)
DISTRIBUTION = _slow("numerical search", "distributions:distribution", DISTRIBUTIONS, 12)

_PROVERS = [
    Method("derivation", derivation, ALL),
    Method("entropy identity", full_identity, DISTRIBUTIONS),
    Method("chase", chase, RELATIONAL),
]
FEW_VARIABLES = Method(
    "few variables",
    partial(few_variables, provers=_PROVERS, refuters=[DISTRIBUTION, RELATION]),
    ALL,
    share=12,
    delay=_DELAY,
    suits=lambda task: task.width > 5,
)

SLOW_REFUTERS = [MAPPING, CODE, RELATION, DISTRIBUTION, FEW_VARIABLES]
