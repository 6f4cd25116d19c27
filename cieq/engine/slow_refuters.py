"""Refuters for the questions that the quick methods leave open."""

from cieq.engine.turns import RELATIONAL, Method, late

SLOW_REFUTERS = [
    Method(
        "finite relation", late("cieq.refuters.relations:finite_relation"), RELATIONAL, 8, 12_800
    ),
]
