"""Exact Bayesian and Markov networks."""

from cieq.networks.circuit import TooLarge
from cieq.networks.elimination import Plan, Step
from cieq.networks.factor import Factor
from cieq.networks.local import Aggregate, Fold, Function, NoisyOr
from cieq.networks.network import BayesianNetwork, ImpossibleEvidence, MarkovNetwork, Network
from cieq.networks.nodes import Node

__all__ = [
    "Aggregate",
    "BayesianNetwork",
    "Factor",
    "Fold",
    "Function",
    "ImpossibleEvidence",
    "MarkovNetwork",
    "Network",
    "Node",
    "NoisyOr",
    "Plan",
    "Step",
    "TooLarge",
]
