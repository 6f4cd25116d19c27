import itertools
import warnings
from fractions import Fraction
from random import Random
from statistics import median

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import cieq
from cieq.networks import (
    Aggregate,
    BayesianNetwork,
    Factor,
    Fold,
    Function,
    ImpossibleEvidence,
    MarkovNetwork,
    Node,
    NoisyOr,
    TooLarge,
    arithmetic,
    circuit,
    inference,
    program,
    propagation,
    structured,
    sweep,
)
from cieq.networks.jobs import by_cases
from tests.networks.strategies import (
    chance,
    joint_rows,
    random_bayesian,
    random_evidence,
    random_markov,
)

BOOLEAN = ["false", "true"]
randoms = st.integers(0, 10**9).map(Random)


def test_burglary(burglary):
    calls = {"JohnCalls": "yes", "MaryCalls": "yes"}
    event = {**calls, "Alarm": "yes", "Burglary": "no", "Earthquake": "no"}
    assert burglary.probability(event) == Fraction(31405563, 50000000000)
    assert burglary.posterior("Burglary", given=calls)["yes"] == Fraction(592242590, 2084100239)
    assert burglary.marginals(given=calls)["JohnCalls"] == {"yes": 1, "no": 0}


def agrees_with_brute_force(network, random):
    rows, evidence = joint_rows(network), random_evidence(random, network)
    total = chance(rows, evidence)
    targets = random.sample(network.variables, min(2, len(network.states)))
    assert network.probability(evidence) == total
    if not total:
        for v in network.states:
            with pytest.raises(ImpossibleEvidence):
                network.posterior(v, evidence)
        with pytest.raises(ImpossibleEvidence):
            network.marginals(evidence)
        assert not network.plan(targets, evidence).tables()[-1].total()
        return
    rows = [(row, p / total) for row, p in rows if evidence.items() <= row.items()]
    expected = {v: {s: chance(rows, {v: s}) for s in own} for v, own in network.states.items()}
    assert network.marginals(evidence) == expected
    assert {v: network.posterior(v, evidence) for v in network.states} == expected
    some = random.sample(network.variables, random.randint(0, len(network.states)))
    assert network.marginals(evidence, targets=some) == {v: expected[v] for v in some}
    beliefs = network.junction_tree().beliefs(evidence)
    planned = network.plan(targets, evidence).tables()[-1]
    for factor in [network.joint_posterior(targets, evidence), planned, *beliefs]:
        for states, p in factor.normalized().items():
            assert p == chance(rows, dict(zip(factor.variables, states, strict=True)))


def one_of_two_variables(graph, tables, observed):
    held = {v for table in tables.values() for v in table[0]}
    return next((v for v in list(graph.sizes)[:2] if v in held and v not in observed), None)


@pytest.fixture(
    params=["as shipped", "half planned", "structured", "every device", "small trees", "by cases"]
)
def tuning(request, monkeypatch):
    """Lowers the thresholds, so that small networks take the paths of large ones."""
    if request.param != "as shipped":
        monkeypatch.setattr(sweep, "_AT_ONCE", 0)
        monkeypatch.setattr(inference, "_TOGETHER", 1)
        monkeypatch.setattr(inference, "_CHEAP", 12 if request.param == "half planned" else 0)
    if request.param == "structured":
        monkeypatch.setattr(structured, "_REPEATS", 0.1)
        monkeypatch.setattr(structured, "_FEW", 2)
        monkeypatch.setattr(inference.Engine, "_sharing", lambda engine, _: engine._shared)
    if request.param == "by cases":
        monkeypatch.setattr(inference, "_DEAR", -1)
        monkeypatch.setattr(inference, "split_variable", one_of_two_variables)
        monkeypatch.setattr(inference, "by_cases", lambda c: by_cases(c)._replace(products=-1))
    if request.param in ("every device", "small trees"):
        for module, name, value in [
            (arithmetic, "SMALL", 3),
            (arithmetic, "_REUSE", 0),
            (program, "SMALL", 3),
            (propagation, "_MERGED_CELLS", 0),
            (inference, "_UNAVOIDABLE", 0),
            (circuit, "_AT_ONCE", 2),
            (circuit, "_LAZY", 4),
            (inference, "_HEURISTICS", [(h, 0) for h, _ in inference._HEURISTICS]),
            (inference, "_LONG", 10**9 if request.param == "every device" else 0),
        ]:
            monkeypatch.setattr(module, name, value)


@settings(max_examples=40)
@given(randoms, st.booleans())
def test_every_method_gives_the_fractions_of_the_joint(tuning, random, directed):
    make = random_bayesian if directed else random_markov
    agrees_with_brute_force(make(random, random.randint(1, 7)), random)


@settings(max_examples=12)
@given(randoms)
def test_larger_networks_agree_with_their_plans(random):
    network = random_bayesian(random, 24, widest=4)
    evidence = random_evidence(random, network)
    probability = network.plan([], evidence).tables()[-1].total()
    assert network.probability(evidence) == probability
    if probability:
        marginals = network.marginals(evidence)
        for v in [v for v in network.variables[:5] if v not in evidence]:
            weights = network.plan([v], evidence).tables()[-1]
            assert marginals[v] == {s: weights[s] / probability for s in network.states[v]}
            assert marginals[v] == network.posterior(v, evidence)


@given(randoms)
def test_junction_trees_have_the_running_intersection_property(random):
    network = random_bayesian(random, 12)
    tree = network.junction_tree()
    assert len(tree.edges) == len(tree.cliques) - 1
    for v in network.states:
        holders = sum(v in clique for clique in tree.cliques)
        assert sum(v in edge.separator for edge in tree.edges) == holders - 1
    for a, b in itertools.permutations(filter(None, tree.cliques), 2):
        assert not set(a) <= set(b)


@settings(max_examples=25)
@given(randoms)
def test_copies_of_a_part_get_the_answers_of_ground_elimination(random):
    part = random_bayesian(random, 5)
    common = next(v for v in part.states if not part.parents[v])
    nodes = {}
    for k, v in itertools.product(range(60), part.states):
        *parents, name = (u if u == common else f"{u}.{k}" for u in (*part.parents[v], v))
        cells = part.tables[v].numerators.reshape(-1, len(part.states[v])).tolist()
        rows = [[Fraction(cell, sum(row)) for cell in row] for row in cells]
        nodes[name] = Node(name, part.states[v], parents, rows)
    shared, ground = (BayesianNetwork(nodes.values(), structured=mode) for mode in (True, False))
    evidence = random_evidence(random, ground)
    assert shared.probability(evidence) == ground.probability(evidence)
    if ground.probability(evidence):
        assert shared.marginals(evidence) == ground.marginals(evidence)
    else:
        with pytest.raises(ImpossibleEvidence):
            shared.marginals(evidence)


def test_a_factor_can_be_a_nodes_table(burglary):
    nodes = [
        Node(v, burglary.states[v], burglary.parents[v][::-1], burglary.tables[v])
        for v in burglary.states
    ]
    assert BayesianNetwork(nodes).marginals() == burglary.marginals()


def test_an_order_decides_the_fill_ins(burglary):
    assert burglary.junction_tree().fill_ins == []
    assert len(burglary.junction_tree(["Alarm"]).fill_ins) == 5
    plan = burglary.plan(["MaryCalls"], order=["Alarm", "Earthquake"])
    assert [step.eliminated for step in plan.steps] == ["Alarm", "Earthquake", "Burglary", None]


def test_pruning_does_not_hide_impossible_evidence():
    network = BayesianNetwork(
        [
            Node("smoke", BOOLEAN, [], ["1/2", "1/2"]),
            Node("lung", BOOLEAN, ["smoke"], [[0.99, 0.01], [0.9, 0.1]]),
            Node("tub", BOOLEAN, [], [0.99, 0.01]),
            Node("either", BOOLEAN, ["lung", "tub"], Aggregate("exists", "true")),
        ]
    )
    with pytest.raises(ImpossibleEvidence, match=r"P\(either = false, lung = true\) = 0"):
        network.posterior("smoke", {"either": "false", "tub": "false", "lung": "true"})


def test_a_noisy_or_of_200_parents():
    weights = [Fraction(k, 1000) for k in range(200)]
    causes = [Node(f"x{k}", BOOLEAN, [], ["0.9", "0.1"]) for k in range(200)]
    effect = Node("y", BOOLEAN, [node.name for node in causes], NoisyOr(weights, leak="0.01"))
    network = BayesianNetwork([*causes, effect])
    silent = Fraction(99, 100)
    for weight in weights:
        silent *= 1 - weight / 10
    assert network.posterior("y")["false"] == silent
    marginals = network.marginals({"y": "false"})
    assert list(marginals) == [*effect.parents, "y"]
    assert marginals["x100"]["true"] == Fraction(9, 99)
    assert network.parents["y"] == tuple(effect.parents)
    assert max(factor.numerators.size for factor in network.factors) == 8


def test_a_chain_of_10000_nodes():
    step = [[0.75, 0.25], [0.25, 0.75]]
    nodes = [Node(f"x{k}", BOOLEAN, [f"x{k - 1}"], step) for k in range(9999, 0, -1)]
    network = BayesianNetwork([*nodes, Node("x0", BOOLEAN, [], [0.5, 0.5])])
    same = (1 + Fraction(1, 2**9999)) / 2
    assert network.posterior("x0", {"x9999": "true"})["true"] == same


@pytest.mark.parametrize(
    ("rule", "width", "function"),
    [
        (Aggregate("exists", 2), 2, lambda row: int(2 in row)),
        (Aggregate("forall", 1), 2, lambda row: int(set(row) <= {1})),
        (Aggregate("count", 0), 3, lambda row: min(row.count(0), 2)),
        (Aggregate("sum"), 10, lambda row: min(sum(row), 9)),
        (Aggregate("min"), 3, lambda row: min(row, default=2)),
        (Aggregate("max"), 2, lambda row: min(max(row, default=0), 1)),
        (Aggregate("amplitude"), 3, lambda row: max(row, default=0) - min(row, default=0)),
        (Aggregate("median"), 3, lambda row: int(median(row or [0]))),
        (Fold(lambda odd, state: odd ^ (state == "1"), 0), 2, lambda row: row.count(1) % 2),
        (Function(lambda *states: len(set(states))), 4, lambda row: len(set(row))),
    ],
)
@pytest.mark.parametrize("count", [0, 1, 4, 5])
def test_local_structures_are_their_functions(rule, width, function, count):
    parents = [Node(f"x{k}", range(3), [], ["1/3"] * 3) for k in range(count)]
    network = BayesianNetwork([*parents, Node("y", range(width), [p.name for p in parents], rule)])
    for (*row, y), p in network.conditional("y").items():
        assert p == (function([int(state) for state in row]) == int(y))


def test_yes_before_no_is_still_true():
    cause = Node("x", ["yes", "no"], [], [0.1, 0.9])
    network = BayesianNetwork([cause, Node("y", ["Yes", "No"], ["x"], NoisyOr([0.5]))])
    assert network.posterior("y")["Yes"] == Fraction(1, 20)


def test_auxiliary_nodes_are_hidden_and_cannot_clash():
    nodes = [Node(name, BOOLEAN, [], [0.5, 0.5]) for name in ("y#1", "b")]
    network = BayesianNetwork(
        [*nodes, Node("y", BOOLEAN, ["y#1", "b"], Aggregate("forall", "true"))]
    )
    assert network.marginals()["y"]["true"] == Fraction(1, 4)
    with pytest.raises(cieq.InputError, match="no variable"):
        network.posterior(next(v for v in network.all_states if v not in network.states))


def grid(side, states=2):
    weights = [1 + k % 5 for k in range(states**2)]
    return MarkovNetwork(
        Factor({f"{r},{c}": range(states), f"{r + dr},{c + 1 - dr}": range(states)}, weights)
        for r, c, dr in itertools.product(range(side), range(side), (0, 1))
    )


@pytest.mark.parametrize("network", [grid(12, states=6), grid(45)], ids=["deep", "wide"])
def test_a_query_beyond_memory_is_refused_with_its_size(network):
    with pytest.raises(TooLarge, match=r"a table of [\d,.e+]+ cells"):
        network.posterior("0,0")


def test_a_query_too_large_as_a_whole_is_answered_by_cases(shared):
    with warnings.catch_warnings(action="ignore"):
        munin = cieq.load_network(shared / "data/networks/munin1.bif")
    given = {"R_MED_AMP_WA": "MV1", "R_MED_RD_EW": "NO", "R_APB_SPONT_NEUR_DISCH": "NO"}
    marginals = munin.marginals(given)
    for v in munin.variables[:3]:
        state = munin.states[v][0]
        joint = munin.probability(given | {v: state})
        assert marginals[v][state] == joint / munin.probability(given)


def test_the_memory_limit_can_be_set():
    network = grid(6)
    assert sum(network.posterior("0,0").values()) == 1
    network.memory_limit = 1000
    with pytest.raises(TooLarge, match="above the limit"):
        network.marginals()


def test_pruning_answers_where_the_junction_tree_is_too_large():
    roots = [Node(f"r{k}", BOOLEAN, [], [0.5, 0.5]) for k in range(70)]
    pairs = itertools.combinations([root.name for root in roots], 2)
    table = [[1, 0], [1, 0], [1, 0], [0, 1]]
    network = BayesianNetwork(roots + [Node(f"{a}&{b}", BOOLEAN, [a, b], table) for a, b in pairs])
    assert network.marginals({"r0&r1": "true"})["r1&r2"]["true"] == Fraction(1, 2)


@pytest.mark.parametrize(
    ("nodes", "message"),
    [
        ([Node("a", BOOLEAN, [], [0.5, 0.4])], r"row P\(a\), the sum is 0.9, not 1"),
        ([Node("a", BOOLEAN, [], [1.5, -0.5])], "-0.5 is negative"),
        ([Node("a", BOOLEAN, [], [1])], "list of 2 numbers"),
        ([Node("a", BOOLEAN, [], [float("nan"), 1])], "'nan' is not a number"),
        ([Node("a", BOOLEAN, [], None)], "must be a list of rows"),
        ([Node("a", "ft", [], [1, 0])], "no list of states"),
        ([Node("a", ["f", "f"], [], [1, 0])], "the state 'f' twice"),
        ([Node("a", BOOLEAN, ["b"], [])], "'b', which is not a variable"),
        ([Node("a", BOOLEAN, ["a"], [])], "cycle: a -> a"),
        ([Node("a", BOOLEAN, [], [1, 0])] * 2, "defined twice"),
        ([Node("a", BOOLEAN, [], Function(lambda: "maybe"))], "no state 'maybe'"),
        ([Node("a", BOOLEAN, [], NoisyOr([], leak=2))], "between 0 and 1"),
        (
            [Node("a", BOOLEAN, [], [1, 0]), Node("b", BOOLEAN, ["a"], {"false": [1, 0]})],
            r"P\(b \| a = true\) is missing",
        ),
        (
            [Node("a", BOOLEAN, [], [1, 0]), Node("b", BOOLEAN, ["a"], {"no": [1, 0]})],
            "'a' has no state 'no'",
        ),
    ],
)
def test_bad_nodes_are_refused_by_name(nodes, message):
    with pytest.raises(cieq.InputError, match=message):
        BayesianNetwork(nodes)


def test_rows_near_1_are_divided_by_their_sums_with_one_notice():
    nodes = [Node("a", range(3), [], [0.333] * 3), Node("b", range(3), [], [0.33333] * 3)]
    with pytest.warns(cieq.Notice, match=r"2 rows .* 0\.00033, in 'a'") as notices:
        assert BayesianNetwork(nodes).posterior("b")["0"] == Fraction(1, 3)
    assert len(notices) == 1
    with warnings.catch_warnings(action="ignore"):
        counts = BayesianNetwork([Node("a", BOOLEAN, [], [1, 3])], normalize=True)
    assert counts.posterior("a")["true"] == Fraction(3, 4)


def test_factors_that_are_0_everywhere_define_no_distribution():
    network = MarkovNetwork([Factor({"a": BOOLEAN}, [1, 0]), Factor({"a": BOOLEAN}, [0, 1])])
    with pytest.raises(cieq.InputError, match="no distribution"):
        network.posterior("a")
