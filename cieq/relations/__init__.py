"""Relations and probabilistic relations, their algebra, and which weights a relation admits."""

from cieq.relations.divergence import Divergence, theorem10
from cieq.relations.lee import lee_equation
from cieq.relations.obtaining import Obtained, obtain
from cieq.relations.relation import ProbabilisticRelation, Relation
from cieq.relations.satisfaction import Satisfaction, Violation

__all__ = [
    "Divergence",
    "Obtained",
    "ProbabilisticRelation",
    "Relation",
    "Satisfaction",
    "Violation",
    "lee_equation",
    "obtain",
    "theorem10",
]
