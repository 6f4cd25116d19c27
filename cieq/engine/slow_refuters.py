"""Refuters for the questions that the quick methods leave open."""

from cieq.engine.turns import DISTRIBUTIONS, RELATIONAL, WITH_ZEROS, Method, late

_DELAY = 12_800  # easy goals are over by then, and have loaded no solver for these methods

RELATION = Method(
    "finite relation", late("cieq.refuters.relations:finite_relation"), RELATIONAL, 8, _DELAY
)
DISTRIBUTION = Method(
    "numerical search", late("cieq.refuters.distributions:distribution"), DISTRIBUTIONS, 8, _DELAY
)
CODE = Method("linear code", late("cieq.refuters.codes:linear_code"), WITH_ZEROS, 2, _DELAY)
MAPPING = Method(
    "mapped catalogue",
    late("cieq.refuters.mappings:mapped_catalogue"),
    WITH_ZEROS,
    2,
    _DELAY,
    stored=True,
)

SLOW_REFUTERS = [MAPPING, CODE, RELATION, DISTRIBUTION]
