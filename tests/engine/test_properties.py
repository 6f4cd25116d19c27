"""The engine against naive oracles. A certificate that the kernel rejects fails every test."""

import random
from fractions import Fraction
from itertools import combinations, product
from math import inf

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cieq.engine import Reasoner
from cieq.kernel.checker import check
from cieq.kernel.statements import Dag, Graph, Independence, Question, Semantics, members, parts
from cieq.provers.elementary import elementary_derivation
from cieq.search.budget import Budget
from cieq.search.proofs import write_proof
from cieq.search.task import Task, finish
from tests import oracles

SEEDS = st.integers(0, 10**9).map(random.Random)
SEARCHES = {"entropy", "chase"}


def rules(answer):
    return {step["rule"] for step in answer.certificate["steps"]}


def random_statement(rng, size, most=3):
    chosen = [1 << v for v in rng.sample(range(size), rng.randint(2, min(size, 2 * most)))]
    left = rng.randint(1, min(2, len(chosen) - 1))
    right = left + rng.randint(1, min(2, len(chosen) - left))
    return Independence(sum(chosen[:left]), sum(chosen[left:right]), sum(chosen[right:]))


def planted(rng, size, positive):
    """A table with many independences: each column is a function of a few bits, maybe noisy."""
    table = {(): 1}
    for v in range(size):
        parents = rng.sample(range(v), rng.randint(0, min(v, 2)))
        chances = {
            values: rng.choice([(1, 1), (1, 2), (2, 1)] + [(1, 0), (0, 1)] * 3 * (not positive))
            for values in product((0, 1), repeat=len(parents))
        }
        table = {
            (*row, a): weight * chance * 6 // sum(pair)
            for row, weight in table.items()
            for pair in [chances[tuple(row[p] for p in parents)]]
            for a, chance in enumerate(pair)
            if chance
        }
    return table


@pytest.mark.parametrize("semantics", Semantics)
@given(data=st.data(), rng=SEEDS, size=st.integers(3, 5))
@settings(max_examples=40)
def test_nothing_false_in_a_planted_table_is_proved(semantics, data, rng, size):
    positive, weighted = semantics == "positive", semantics != "relational"
    wild = not positive and rng.random() < 0.5
    table = data.draw(oracles.tables(size)) if wild else planted(rng, min(size, 4), positive)
    size = len(next(iter(table)))
    statements = oracles.independences(size, overlap=True)
    pool = data.draw(
        st.lists(
            statements if weighted else statements | oracles.joins(size), min_size=16, max_size=16
        )
    )
    true = [s for s in pool if oracles.holds(table, s, weighted)]
    reasoner = Reasoner(oracles.variables(size), true)
    for goal in [s for s in pool if s not in true][:4]:
        assert reasoner.decide(goal, semantics, 0.1).verdict != "implied"


@pytest.mark.parametrize("semantics", Semantics)
@given(data=st.data(), size=st.integers(3, 5))
def test_a_derivation_is_given_exactly_when_one_exists(semantics, data, size):
    statements = oracles.independences(size, overlap=True)
    premises = data.draw(st.lists(statements, min_size=2, max_size=6))
    closure = oracles.semigraphoid(size, premises, intersection=semantics == "positive")
    reasoner = Reasoner(oracles.variables(size), premises)
    goals = [Independence(1 << a, 1 << b, z) for a, b, z in sorted(closure)[::5]]
    for goal in goals + data.draw(st.lists(statements, min_size=2, max_size=2)):
        derivable = oracles.elementary_parts(goal) <= closure
        answer = reasoner.decide(goal, semantics, 10 if derivable else 0.1)
        assert derivable == (answer.verdict == "implied" and not rules(answer) & SEARCHES)


@given(data=st.data(), size=st.integers(3, 5), positive=st.booleans())
def test_the_elementary_closure_agrees_with_the_naive_one(data, size, positive):
    statements = oracles.independences(size, overlap=True)
    premises = data.draw(st.lists(statements, min_size=2, max_size=7))
    closure = oracles.semigraphoid(size, premises, positive)
    reasoner = Reasoner(oracles.variables(size), premises)
    semantics = Semantics.POSITIVE if positive else Semantics.RELATIONAL
    goals = [Independence(1 << a, 1 << b, z) for a, b, z in sorted(closure)[::2]]
    for goal in goals + data.draw(st.lists(statements, min_size=6, max_size=6)):
        core = Task(reasoner.theory, goal, semantics, inf).core
        step = finish(elementary_derivation(core, core.goal, positive), Budget(inf, inf))
        assert bool(step) == (oracles.elementary_parts(goal) <= closure)
        if step:
            question = Question(reasoner.variables, reasoner.premises, goal, semantics)
            assert check(question, write_proof([step], reasoner.variables)) == "implied"


@given(rng=SEEDS, size=st.integers(4, 30), form=st.sampled_from(["dag", "ordered", "local"]))
def test_dags_agree_with_networkx(rng, size, form):
    order = rng.sample(range(size), size)
    graph = nx.DiGraph([pair for pair in combinations(order, 2) if rng.random() < 2.5 / size])
    graph.add_nodes_from(order)
    dag = Dag({v: sum(1 << p for p in graph.pred[v]) for v in order})
    premises = [dag] if form == "dag" else parts(dag)
    if form == "local":
        later = {v: sum(1 << w for w in {v, *nx.descendants(graph, v)}) for v in order}
        premises = [
            Independence(1 << v, dag.scope & ~later[v] & ~p, p) for v, p in dag.parents.items()
        ]
    rng.shuffle(premises)
    reasoner = Reasoner(oracles.variables(size), premises)
    for semantics in [*Semantics] * 2:
        goal = random_statement(rng, size)
        separated = nx.is_d_separator(graph, *(set(members(side)) for side in goal))
        assert reasoner.decide(goal, semantics).verdict == (
            "implied" if separated else "not-implied"
        )


@given(rng=SEEDS, size=st.integers(4, 20), pairwise=st.booleans())
def test_undirected_graphs_agree_with_networkx(rng, size, pairwise):
    graph = nx.gnp_random_graph(size, 2 / size, seed=rng)
    premises = [Graph({v: sum(1 << w for w in graph[v]) for v in graph})]
    if pairwise:
        rest = 2**size - 1
        premises = [
            Independence(1 << a, 1 << b, rest ^ 1 << a ^ 1 << b) for a, b in nx.non_edges(graph)
        ]
    reasoner = Reasoner(oracles.variables(size), premises)
    for semantics in [Semantics.POSITIVE] * 3 if pairwise else Semantics:
        x, y, z = goal = random_statement(rng, size)
        cut = nx.restricted_view(graph, members(z), [])
        linked = any(nx.has_path(cut, a, b) for a in members(x) for b in members(y))
        assert reasoner.decide(goal, semantics).verdict == ("not-implied" if linked else "implied")


@given(rng=SEEDS, size=st.integers(5, 9))
def test_fds_and_mvds_agree_with_all_pairs_of_rows(rng, size):
    def dependency():
        x, _, z = random_statement(rng, size, most=2)
        return Independence(x, rng.choice([x, 2**size - 1 & ~(x | z)]), z)

    def broken(s, differing):
        return s.left & differing and s.right & differing and not s.given & differing

    premises = [dependency() for _ in range(size)]
    models = [d for d in range(2**size) if not any(broken(s, d) for s in premises)]
    reasoner = Reasoner(oracles.variables(size), premises)
    for goal in [dependency(), dependency(), dependency(), random_statement(rng, size)]:
        refuted = any(broken(goal, d) for d in models)
        for semantics in (Semantics.PROBABILISTIC, Semantics.RELATIONAL):
            answer = reasoner.decide(goal, semantics)
            assert answer.verdict == ("not-implied" if refuted else "implied")
            assert refuted or not rules(answer) & SEARCHES


@given(data=st.data(), size=st.integers(3, 5))
def test_the_chase_settles_full_joins_with_fds(data, size):
    everything = 2**size - 1
    fds = oracles.independences(size).map(lambda s: Independence(s.left, s.left, s.right))
    joins = oracles.joins(size).filter(lambda join: join.scope == everything)
    premises = data.draw(st.lists(fds | joins, max_size=4))
    goal = data.draw(oracles.joins(size) | oracles.independences(size, overlap=True))
    answer = Reasoner(oracles.variables(size), premises).decide(goal, Semantics.RELATIONAL)
    assert answer.verdict != "unknown"
    if answer.verdict == "not-implied":
        columns = answer.certificate["columns"]
        rows = (dict(zip(columns, row, strict=True)) for row in answer.certificate["rows"])
        table = {tuple(row.get(f"X{v}", 0) for v in range(size)): 1 for row in rows}
        assert all(oracles.holds(table, s, False) for s in premises)
        assert not oracles.holds(table, goal, False)


@pytest.mark.parametrize("semantics", [Semantics.PROBABILISTIC, Semantics.RELATIONAL])
@given(data=st.data())
def test_certificates_are_tight(semantics, data):
    """A proof has no unused step, and no row of a counter-example can be left out."""
    premises = data.draw(st.lists(oracles.independences(4), min_size=2, max_size=6))
    goal = data.draw(oracles.independences(4))
    found = Reasoner(oracles.variables(4), premises).decide(goal, semantics).certificate
    if found["kind"] == "proof":
        cited = {i for step in found["steps"] for i in step.get("from", [])}
        assert cited == set(range(len(found["steps"]) - 1))
        return
    weights = map(Fraction, found.get("weights", [1] * len(found["rows"])))
    rows = (dict(zip(found["columns"], row, strict=True)) for row in found["rows"])
    table = {
        tuple(r.get(f"X{v}", 0) for v in range(4)): w for r, w in zip(rows, weights, strict=True)
    }

    def refutes(candidate):
        true = [oracles.holds(candidate, s, "weights" in found) for s in (goal, *premises)]
        return not true[0] and all(true[1:])

    assert refutes(table)
    assert not any(refutes({r: w for r, w in table.items() if r != gone}) for gone in table)
