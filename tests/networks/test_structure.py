from functools import partial
from itertools import combinations, product
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import cieq
from cieq.kernel.separation import separates
from cieq.kernel.statements import Dag, Graph, Independence
from cieq.networks import BayesianNetwork, Factor, MarkovNetwork, Node, independence, structure
from tests.networks.strategies import chance, joint_rows, random_bayesian, random_markov

randoms = st.integers(0, 10**9).map(Random)
BIT = ["0", "1"]
NOISY = [["0.9", "0.1"], ["0.3", "0.7"]]


def separations(graph, size):
    triples = product(range(1 << size), repeat=3)
    disjoint = (t for t in triples if t[0] and t[1] and sum(t) == t[0] | t[1] | t[2])
    return {s for s in map(Independence._make, disjoint) if separates(graph, s)}


def all_dags(size):
    pairs = list(combinations(range(size), 2))
    for directions in product(range(3), repeat=len(pairs)):
        parents = dict.fromkeys(range(size), 0)
        for pair, direction in zip(pairs, directions, strict=True):
            if direction:
                parents[pair[direction - 1]] |= 1 << pair[2 - direction]
        try:
            yield Dag(parents)
        except cieq.Rejected:
            continue


def markov(*edges):
    return MarkovNetwork(
        Factor({a: BIT, b: BIT}, [k + 2, 1, 1, 3]) for k, (a, b) in enumerate(edges)
    )


def test_a_chain_is_the_same_in_both_kinds():
    nodes = [
        Node("A", BIT, [], [0.5, 0.5]),
        Node("B", BIT, ["A"], NOISY),
        Node("C", BIT, ["B"], NOISY),
    ]
    chain = BayesianNetwork(nodes)
    assert chain.is_perfect_map()
    assert chain.is_perfect_map("graph { A -- B -- C }")
    assert chain.to_markov().lost == markov("AB", "BC").to_bayesian().lost == []


def test_no_dag_encodes_the_cycle():
    cycle = markov("AB", "BD", "DC", "CA")
    assert cycle.holds("A _||_ D | B, C") and cycle.holds("B _||_ C | A, D")
    assert cycle.is_perfect_map()
    dags = list(all_dags(4))
    assert len(dags) == 543
    assert not any(structure.is_perfect_map(dag, partial(separates, cycle.graph)) for dag in dags)
    assert structure.perfect_map(15, cycle.independent) is None
    assert cycle.to_bayesian(["B", "C", "A", "D"]).lost == ["B _||_ C | A, D"]


def test_no_undirected_graph_encodes_the_diamond():
    diamond = partial(separates, Dag({0: 0, 1: 1, 2: 1, 3: 6}))
    graphs = (Graph(dict(enumerate((0, *near)))) for near in product(range(2), range(4), range(8)))
    assert not any(structure.is_perfect_map(graph, diamond) for graph in graphs)


def test_a_perfect_map_is_found_for_every_dag():
    for dag in all_dags(4):
        assert structure.perfect_map(15, partial(separates, dag))


def test_moralising_loses_the_independence_of_causes(burglary):
    assert burglary.moral_graph()["Burglary"] == ("Earthquake", "Alarm")
    assert burglary.to_markov().lost == ["Burglary _||_ Earthquake"]


def test_the_order_decides_the_minimal_imap(burglary):
    order = ["MaryCalls", "JohnCalls", "Alarm", "Burglary", "Earthquake"]
    assert burglary.minimal_imap(order) == {
        "MaryCalls": (),
        "JohnCalls": ("MaryCalls",),
        "Alarm": ("JohnCalls", "MaryCalls"),
        "Burglary": ("Alarm",),
        "Earthquake": ("Burglary", "Alarm"),
    }


def test_d_connection_is_not_dependence():
    coins = [Node(name, BIT, [], [0.5, 0.5]) for name in "AB"]
    xor = BayesianNetwork([*coins, Node("C", BIT, ["A", "B"], [[1, 0], [0, 1], [0, 1], [1, 0]])])
    assert xor.holds("A _||_ C") and not xor.separated("A _||_ C")
    assert xor.holds("A, B -> C") and not xor.holds("A _||_ B _||_ C")
    assert xor.is_imap() and not xor.is_perfect_map()
    assert not xor.is_imap("graph { A; B; C }")


@given(randoms, st.booleans())
def test_statements_hold_as_their_definition_says(monkeypatch, random, directed):
    monkeypatch.setattr(independence, "_SHRINK_FROM", 0)
    network = random_bayesian(random, 4, 2, 2) if directed else random_markov(random, 4)
    rows = joint_rows(network)
    statement = Independence(
        *(
            random.getrandbits(4) & random.getrandbits(4) | 1 << random.randrange(4)
            for _ in range(3)
        )
    )
    x, y, z = map(network.vocabulary.names, statement)

    def equation(a, b):
        xz, yz, given = {v: a[v] for v in x + z}, {v: b[v] for v in y + z}, {v: a[v] for v in z}
        both = chance([row for row in rows if xz.items() <= row[0].items()], yz)
        return both * chance(rows, given) == chance(rows, xz) * chance(rows, yz)

    pairs = ((a, b) for (a, _), (b, _) in product(rows, rows) if all(a[v] == b[v] for v in z))
    assert network.independent(statement) == all(equation(a, b) for a, b in pairs)


@settings(max_examples=25)
@given(randoms)
def test_minimal_separators_decide_an_undirected_imap(random):
    graph = Graph({v: random.getrandbits(v) & random.getrandbits(v) for v in range(5)})
    other = Dag(
        {
            v: near & (1 << v) - 1 & (random.getrandbits(v) | random.getrandbits(v))
            for v, near in graph.neighbours.items()
        }
    )
    expected = all(separates(other, statement) for statement in separations(graph, 5))
    assert structure.is_imap(graph, partial(separates, other)) == expected


@settings(max_examples=30)
@given(randoms, st.booleans())
def test_conversions_keep_the_distribution(random, directed):
    old = random_bayesian(random, 5) if directed else random_markov(random, 5)
    new, lost = old.to_markov() if directed else old.to_bayesian()
    assert new.joint_posterior(old.variables) == old.joint_posterior(old.variables)
    assert all(old.separated(statement) and not new.separated(statement) for statement in lost)


def test_a_hidden_common_cause_gives_no_dag():
    cause = Node("h", BIT, [], [0.5, 0.5], hidden=True)
    network = BayesianNetwork([cause, *(Node(v, BIT, ["h"], NOISY) for v in "ab")])
    with pytest.raises(cieq.InputError, match="common cause"):
        network.separated("a _||_ b")
