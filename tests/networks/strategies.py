"""Random networks, and the brute-force joint that judges them."""

from fractions import Fraction
from itertools import product
from math import prod

from cieq.networks import BayesianNetwork, Factor, MarkovNetwork, Node


def random_weights(random, count, zeros):
    weights = [0 if random.random() < zeros else random.randint(1, 9) for _ in range(count)]
    return weights if any(weights) else random_weights(random, count, zeros)


def random_bayesian(random, size, widest=3, most_parents=3):
    zeros, nodes = random.choice([0, 0.2, 0.6]), []
    for v in range(size):
        parents = random.sample(nodes, random.randint(0, min(v, most_parents)))
        width = random.choice([1, *[2, widest] * 4])
        count = prod(len(parent.states) for parent in parents)
        rows = [random_weights(random, width, zeros) for _ in range(count)]
        table = [[Fraction(weight, sum(row)) for weight in row] for row in rows]
        nodes.append(Node(f"v{v}", list("abcdef")[:width], [p.name for p in parents], table))
    random.shuffle(nodes)
    return BayesianNetwork(nodes)


def random_markov(random, size):
    states = {f"v{v}": list("abc")[: random.choice([1, 2, 2, 2, 3, 3])] for v in range(size)}
    factors = [Factor({v: own}, random_weights(random, len(own), 0)) for v, own in states.items()]
    for _ in range(random.randint(0, size + 1)):
        scope = {v: states[v] for v in random.sample(list(states), random.randint(0, min(size, 3)))}
        weights = random_weights(random, prod(map(len, scope.values())), 0.2)
        weights[0] += 1  # so that the product is not 0 everywhere
        factors.append(Factor(scope, [Fraction(weight, 7) for weight in weights]))
    return MarkovNetwork(factors)


def random_evidence(random, network, most=4):
    count = random.randint(0, min(most, len(network.states)))
    return {v: random.choice(network.states[v]) for v in random.sample(network.variables, count)}


def joint_rows(network):
    """Each assignment with its probability, by the definition."""
    tables = [(factor.variables, dict(factor.items())) for factor in network.factors]
    rows = []
    for states in product(*network.all_states.values()):
        row = dict(zip(network.all_states, states, strict=True))
        rows.append((row, prod(table[tuple(row[v] for v in scope)] for scope, table in tables)))
    total = sum(weight for _, weight in rows)
    return [(row, weight / total) for row, weight in rows if weight]


def chance(rows, event):
    return sum(p for row, p in rows if event.items() <= row.items())
