"""Objects of other libraries, and cieq's own, as input."""

import subprocess
import sys
from fractions import Fraction
from itertools import combinations
from pathlib import Path

import networkx as nx
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pgmpy.base import ADMG, MAG, PDAG
from pgmpy.factors.discrete import DiscreteFactor, TabularCPD
from pgmpy.independencies import IndependenceAssertion, Independencies
from pgmpy.models import DiscreteBayesianNetwork, DiscreteMarkovNetwork, JunctionTree

import cieq

BURGLARY = Path(__file__).parents[1] / "examples" / "burglary.bif"
AWKWARD = ["A", "B", "AB", "a", "not", '"; DROP', "a_b & c%", "x\ny", 7, (0, 1)]


def sprinkler():
    model = DiscreteBayesianNetwork([("Rain", "Wet"), ("Hose", "Wet")])
    states = {"Rain": ["no", "yes"], "Hose": [0, 1], "Wet": [False, True]}
    # This table lists the states of Rain the other way round.
    wet = [[0.2, 0.01, 1, 0.1], [0.8, 0.99, 0, 0.9]]
    model.add_cpds(
        TabularCPD("Rain", 2, [[0.8], [0.2]], state_names={"Rain": states["Rain"]}),
        TabularCPD("Hose", 2, [[0.6], [0.4]], state_names={"Hose": states["Hose"]}),
        TabularCPD("Wet", 2, wet, ["Rain", "Hose"], [2, 2], states | {"Rain": ["yes", "no"]}),
    )
    return model


@given(st.permutations(AWKWARD), st.sets(st.sampled_from([*combinations(range(5), 2)])), st.data())
def test_a_digraph_implies_its_d_separations(nodes, arcs, data):
    graph = nx.DiGraph((nodes[a], nodes[b]) for a, b in arcs)
    graph.add_nodes_from(nodes[:5])
    x, y, *rest = data.draw(st.permutations(nodes[:5]))
    condition = rest[: data.draw(st.integers(0, 3))]
    result = cieq.implies(graph, IndependenceAssertion([x], [y], condition))
    assert bool(result) == nx.is_d_separator(graph, {x}, {y}, set(condition))
    assert cieq.verify(result) == result.verdict


def test_graphs_mix_with_other_premises():
    assert cieq.implies(nx.cycle_graph(4), "0 _||_ 2 | 1, 3")
    assert not cieq.implies([nx.cycle_graph(4)], "0 _||_ 2 | 1")
    assert cieq.implies([nx.cycle_graph(4), "1 -> 3"], "0 _||_ 2 | 1")
    assert cieq.implies(["A _||_ C | B"], nx.DiGraph(["AB", "BC"]))
    assert cieq.compare(nx.DiGraph(["AB", "BC"]), nx.Graph(["AB", "BC"]))


def test_pgmpy_independences():
    independencies = Independencies(["X", ["Y", "W"], "Z"], ["Y", "W"])
    assert cieq.implies(independencies, "X _||_ Y | Z, W")
    assert not cieq.implies(independencies.get_assertions(), "X _||_ Y")
    assert cieq.implies(sprinkler().get_independencies(), "Hose _||_ Rain")
    assert len(cieq.closure(independencies).statements) == 2


def test_networks_as_premises():
    for network in (sprinkler(), cieq.load_network(sprinkler())):
        assert cieq.implies(network, "Rain _||_ Hose")
        assert not cieq.implies([network], "Rain _||_ Hose | Wet")
    assert not cieq.implies(
        cieq.load_network(BURGLARY).to_markov().network, "Burglary ⊥ Earthquake"
    )


def test_a_pgmpy_network_is_exact():
    network = cieq.load_network(sprinkler())
    assert network.parents == {"Rain": (), "Wet": ("Rain", "Hose"), "Hose": ()}
    rain, dry = Fraction("0.2") * Fraction("0.876"), Fraction("0.8") * Fraction("0.36")
    assert network.posterior("Rain", {"Wet": True})["yes"] == rain / (rain + dry)
    markov = DiscreteMarkovNetwork([("A", "B")])
    markov.add_factors(DiscreteFactor(["B", "A"], [2, 3], [1, 2, 3, 4, 5, 0.1]))
    assert cieq.from_pgmpy(markov).posterior("A")["2"] == Fraction(31, 151)
    assert not cieq.implies(markov, "A _||_ B")


def test_statements_and_problems_keep_their_meaning():
    mvd = cieq.statement("AB ->> C", "A, B, C, D")
    assert str(mvd) == "A, B ↠ C | D" and mvd == cieq.statement("D _||_ C | B, A")
    assert len({mvd, cieq.statement("C _||_ D | A, B"), cieq.statement("A -> B")}) == 2
    assert cieq.implies(mvd, cieq.statement("A -> B or A, B ->> D | C"))
    assert not cieq.implies([mvd], "A, B ->> C | D, E")
    assert cieq.implies([mvd], mvd).semantics == "relational"
    problem = cieq.parse("variables A, B, C\nsemantics positive\ngiven A ->> B\ngiven A ->> C")
    assert cieq.implies(problem, "B _||_ C | A").semantics == "positive"
    assert cieq.implies(problem, "AB ->> C")
    problem = cieq.parse("given dag { A -> B <-> C }\ngiven D -> A\nquery A _||_ C")
    assert cieq.implies(problem, "A _||_ C") and cieq.implies(problem.premises, problem.goals[0])


def test_frames_are_relations():
    frame = pd.DataFrame({"A": [0, 0, 1], "B": ["x", "y", "x"]})
    assert not cieq.Relation.from_frame(frame).satisfies("A _||_ B")
    assert not cieq.obtain(frame, nx.empty_graph("AB"))
    assert cieq.Relation.from_frame(frame).satisfies(nx.Graph(["AB"]))
    assert str(cieq.lee_equation(frame, cieq.statement("A _||_ B"))) == "Eq(p2*p3, 0)"
    paper = BURGLARY.parents[1] / "theorems" / "paper"
    figure3 = pd.read_csv(paper / "figure3.csv")
    found = cieq.theorem10(paper / "studeny.cieq", "A3 _||_ A4", relation=figure3)
    assert found.applies and found.relation == cieq.Relation.from_frame(figure3)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: cieq.implies(nx.DiGraph(["AB", "BA"]), "A _||_ B"), "cycle"),
        (lambda: cieq.implies(nx.Graph([(1, "1")]), "A _||_ B"), "same name"),
        (lambda: cieq.implies(pd.DataFrame({"A": [1]}), "A -> B"), "cieq.holds"),
        (lambda: cieq.implies({"A": ["B"]}, "A -> B"), "type dict"),
        (lambda: cieq.implies([], Independencies(["A", "B"], ["A", "C"])), "one statement"),
        *(
            (lambda kind=kind: cieq.implies(kind(), "A _||_ B"), "not read as a premise")
            for kind in (ADMG, MAG, PDAG, JunctionTree)
        ),
        (lambda: cieq.load_network(nx.DiGraph()), "DiscreteBayesianNetwork"),
        (lambda: cieq.load_network(DiscreteBayesianNetwork([("A", "B")])), "'A' has no table"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(cieq.InputError, match=message):
        call()


def test_no_other_library_is_loaded():
    program = (
        "import sys, cieq; str(cieq.implies([cieq.statement('dag { A -> B -> C }')], 'A _||_ C'));"
        "print(*{'networkx', 'pandas', 'pgmpy', 'IPython', 'pygraphviz', 'cieq.notebook'}"
        " & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == ""
