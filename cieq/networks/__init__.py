"""Exact Bayesian and Markov networks. Each name is loaded on first use, and numpy with it."""

from typing import TYPE_CHECKING

from cieq.lazy import exports
from cieq.networks.errors import ImpossibleEvidence, TooLarge

if TYPE_CHECKING:
    from cieq.networks.elimination import Plan, Step
    from cieq.networks.factor import Factor
    from cieq.networks.kinds import BayesianNetwork, MarkovNetwork
    from cieq.networks.local import Aggregate, Fold, Function, NoisyOr
    from cieq.networks.network import Network
    from cieq.networks.nodes import Node
    from cieq.networks.trees import JunctionTree

__all__ = [
    "Aggregate",
    "BayesianNetwork",
    "Factor",
    "Fold",
    "Function",
    "ImpossibleEvidence",
    "JunctionTree",
    "MarkovNetwork",
    "Network",
    "Node",
    "NoisyOr",
    "Plan",
    "Step",
    "TooLarge",
]

__getattr__ = exports(
    __name__,
    {
        "elimination": ["Plan", "Step"],
        "factor": ["Factor"],
        "kinds": ["BayesianNetwork", "MarkovNetwork"],
        "local": ["Aggregate", "Fold", "Function", "NoisyOr"],
        "network": ["Network"],
        "nodes": ["Node"],
        "trees": ["JunctionTree"],
    },
)
