"""pgmpy's networks as exact ones. Graphs and independences as premises are in language/objects."""

from collections.abc import Hashable, Mapping
from itertools import product
from typing import Any

import numpy as np

from cieq.errors import InputError
from cieq.language.objects import classes, distinct_names
from cieq.networks.factor import Factor
from cieq.networks.kinds import BayesianNetwork, MarkovNetwork
from cieq.networks.nodes import Node


def from_pgmpy(model: Any, *, normalize: bool = False) -> BayesianNetwork | MarkovNetwork:
    """A DiscreteBayesianNetwork or DiscreteMarkovNetwork, with names and states as strings.

    Each float stands for the decimal that it prints as.
    """
    kinds = classes(model)
    bayesian = "pgmpy.DiscreteBayesianNetwork" in kinds
    if "pgmpy.FunctionalBayesianNetwork" in kinds or not (
        bayesian or "pgmpy.DiscreteMarkovNetwork" in kinds
    ):
        hint = "give a file's path, or pgmpy's DiscreteBayesianNetwork or DiscreteMarkovNetwork"
        raise InputError(f"cannot read a network from {type(model).__name__} objects", None, hint)
    names, title = distinct_names(model.nodes), str(model.name or "")
    tables = model.get_cpds() if bayesian else model.get_factors()
    covered = {v for table in tables for v in table.variables[: 1 if bayesian else None]}
    for node in names:
        if node not in covered:
            hint = f"add one with `{'add_cpds' if bayesian else 'add_factors'}`"
            raise InputError(f"the node '{node}' has no table", None, hint)
    if not bayesian:
        factors = [_factor(table, names) for table in tables]
        return MarkovNetwork(factors, name=title, variables=names.values())
    cpds = {cpd.variable: cpd for cpd in tables}
    nodes = [_node(cpds[node], set(model.predecessors(node)), names) for node in names]
    return BayesianNetwork(nodes, name=title, normalize=normalize)


def _factor(table: Any, names: Mapping[Hashable, str]) -> Factor:
    states = {names[v]: table.state_names[v] for v in table.variables}
    return Factor(states, list(np.asarray(table.values).ravel()))


def _node(cpd: Any, predecessors: set[Hashable], names: Mapping[Hashable, str]) -> Node:
    child, *parents = cpd.variables
    if set(parents) != predecessors:
        message = f"the table of '{child}' has other parents than the graph gives it"
        raise InputError(message, None, "make its `evidence` agree with the edges")
    # By name, since each of pgmpy's tables may list a parent's states in an order of its own.
    conditions = product(*(cpd.state_names[parent] for parent in parents))
    rows = dict(zip(conditions, map(list, np.asarray(cpd.get_values()).T), strict=True))
    return Node(names[child], cpd.state_names[child], [names[p] for p in parents], rows)
