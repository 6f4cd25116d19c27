"""Methods for the questions that the quick ones leave open."""

from cieq.engine.turns import ALL, DISTRIBUTIONS, RELATIONAL, WITH_ZEROS, Method, late

_DELAY = 12_800  # easy goals are over by then, and have loaded no solver for these methods

MAPPING = Method(
    "mapped catalogue",
    late("cieq.refuters.mappings:mapped_catalogue"),
    WITH_ZEROS,
    share=2,
    delay=_DELAY,
    stored=True,
)
CODE = Method("linear code", late("cieq.refuters.codes:linear_code"), WITH_ZEROS, 3, _DELAY)
RELATION = Method(
    "finite relation", late("cieq.refuters.relations:finite_relation"), RELATIONAL, 12, _DELAY
)
DISTRIBUTION = Method(
    "numerical search", late("cieq.refuters.distributions:distribution"), DISTRIBUTIONS, 12, _DELAY
)
FEW_VARIABLES = Method(
    "few variables",
    late("cieq.engine.restrictions:few_variables"),
    ALL,
    share=12,
    delay=_DELAY,
    suits=lambda task: task.width > 5,
)
LEMMAS = Method(
    "lemmas",
    late("cieq.engine.lemmas:lemmas"),
    RELATIONAL,
    share=12,
    delay=_DELAY,
    suits=lambda task: task.width > 4,
)

SLOW_REFUTERS = [LEMMAS, DISTRIBUTION, RELATION, MAPPING, CODE, FEW_VARIABLES]
