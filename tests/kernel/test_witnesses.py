from fractions import Fraction
from itertools import permutations, product

import pytest
from hypothesis import given
from hypothesis import strategies as st

import cieq
from cieq.kernel.checker import check
from cieq.kernel.codes import Linear, XorNetwork
from cieq.kernel.four_cycle import theorems
from cieq.kernel.statements import Dag, Graph, Independence, members
from cieq.kernel.witnesses import Table
from cieq.refuters.catalogue import witnesses
from tests import oracles
from tests.kernel.test_rules import ask

SINGLES = [1, 2, 4, 8]


def table(rows, weights=None, columns="XYZW"):
    rows = [[int(a) for a in row] for row in rows.split()]
    data = {"kind": "table", "columns": list(columns[: len(rows[0])]), "rows": rows}
    return data | ({"weights": weights.split()} if weights else {})


def linear(prime, **forms):
    return {"kind": "linear", "prime": prime, "forms": forms}


def noisy(noise="1/4", **parents):
    nodes = [{"name": name, "parents": list(above)} for name, above in parents.items()]
    return {"kind": "xor-network", "noise": noise, "nodes": nodes}


COIN = table("00 11", "1/2 1/2")
XOR = linear(2, X=[[1, 0]], Y=[[0, 1]], Z=[[1, 1]])


@pytest.mark.parametrize(
    ("premises", "goal", "semantics", "witness"),
    [
        (["X _||_ Z"], "X _||_ Y", "probabilistic", COIN),
        (["X -> Y"], "X _||_ Y", "relational", table("00 11")),
        (["X _||_ Y"], "X _||_ Y | Z", "relational", XOR),
        (["X _||_ Y"], "join(X, Y; Y, Z; X, Z)", "relational", XOR),
        (["graph { X -- Y; Z -- W }"], "X _||_ Y", "probabilistic", COIN),
        (["X _||_ Y"], "X _||_ Y | Z", "positive", noisy(X="", Y="", Z="XY")),
        (["X _||_ Y"], "X _||_ Y | Z", "relational", noisy("0", X="", Y="", Z="XY")),
        (["not X _||_ Y"], "X -> Z", "probabilistic", {"kind": "product", "factors": [COIN, XOR]}),
    ],
)
def test_accepted(premises, goal, semantics, witness):
    assert check(ask(premises, goal, semantics), witness) == "not-implied"


@pytest.mark.parametrize(
    ("premises", "goal", "semantics", "witness", "complaint"),
    [
        (["X _||_ Y"], "X _||_ Y", "probabilistic", COIN, "premise fails"),
        ([], "X _||_ Z", "probabilistic", COIN, "does not break"),
        (["not X _||_ Z"], "X _||_ Y", "probabilistic", COIN, "does not break"),
        ([], "X _||_ Y or X _||_ Z", "probabilistic", COIN, "does not break"),
        ([], "not X _||_ Y", "probabilistic", COIN, "premise fails"),
        ([], "X _||_ Y", "positive", COIN, "full support"),
        ([], "X _||_ Y | Z", "positive", XOR, "full support"),
        ([], "X _||_ Y", "relational", COIN, "no weights"),
        ([], "X _||_ Y", "probabilistic", table("00 11"), "weights"),
        ([], "X _||_ Y", "positive", table("00 00 11 11", "1/4 1/4 1/4 1/4"), "appears twice"),
        ([], "X _||_ Y", "positive", table("00 01 10 11", "1/2 0 0 1/2"), "above 0"),
        ([], "X _||_ Y", "probabilistic", table("00 11", "1 1"), "sum to 1"),
        ([], "X _||_ Y", "probabilistic", table("00 11", "3/2 -1/2"), "above 0"),
        ([], "X _||_ Y", "probabilistic", table("00 11", "0.5 0.5"), "exact number"),
        ([], "X _||_ Y", "relational", table("00 11", columns="XX"), "column appears twice"),
        ([], "X _||_ Y", "relational", table("00 11", columns="XQ"), "not a variable"),
        ([], "X _||_ Y", "relational", table("00 1"), "for each column"),
        ([], "not X _||_ Y", "relational", {**table("00"), "rows": []}, "at least one row"),
        ([], "X _||_ Y", "relational", linear(4, X=[[1]], Y=[[2]]), "prime"),
        ([], "X _||_ Y", "relational", linear(1, X=[[1]], Y=[[1]]), "prime"),
        ([], "X _||_ Y", "relational", linear(2, X=[[1]], Y=[[1, 0]]), "one length"),
        ([], "X _||_ Y", "relational", linear(2, X=[[1]], Y=[[2]]), "does not break"),
        (["join(X, Y; Y, Z; X, Z)"], "X _||_ Y | Z", "relational", XOR, "premise fails"),
        # These rows have the local Markov property, and not the global one.
        (
            ["graph { X -- Y; Z -- W }"],
            "X _||_ Z",
            "relational",
            table("0000 1111"),
            "premise fails",
        ),
        (
            ["graph { X -- Y; Z -- W }"],
            "X _||_ Z",
            "relational",
            table("0000 1111 2222"),
            "premise fails",
        ),
        ([], "X _||_ Y", "relational", noisy(X="", Y="X"), "no noise"),
        ([], "X _||_ Y", "positive", noisy("1/2", X="", Y="X"), "does not break"),
        ([], "X _||_ Y", "positive", noisy("0", X="", Y="X"), "full support"),
        ([], "X _||_ Y", "positive", noisy("1", X="", Y="X"), "noise"),
        (
            ["join(X, Y; Y, Z; X, Z)"],
            "X _||_ Y",
            "relational",
            noisy("0", X="", Y="X"),
            "nothing of joins",
        ),
        ([], "X _||_ Y", "positive", noisy(X="Y", Y="X"), "after its parents"),
        (
            ["graph { X -- Z -- Y }"],
            "X _||_ Y | Z",
            "positive",
            noisy(X="", Y="", Z="XY"),
            "premise fails",
        ),
        (["dag { X; Y }"], "X _||_ Y", "positive", noisy(Z="", X="Z", Y="Z"), "premise fails"),
        (
            ["X _||_ Y"],
            "X _||_ Y | Z",
            "relational",
            {"kind": "product", "factors": [XOR, table("00 11")]},
            "premise fails",
        ),
        ([], "X _||_ Y", "relational", {"kind": "product", "factors": []}, "does not break"),
    ],
)
def test_rejected(premises, goal, semantics, witness, complaint):
    with pytest.raises(cieq.Rejected, match=complaint):
        check(ask(premises, goal, semantics), witness)


@given(
    oracles.tables(4),
    st.lists(oracles.independences(4, overlap=True) | oracles.joins(4), min_size=5),
    st.booleans(),
)
def test_tables_follow_the_definitions(rows, statements, weighted):
    packed = Table.of(4, SINGLES, rows, list(rows.values()) if weighted else None)
    for s in statements:
        if isinstance(s, Independence) or not weighted:
            assert packed.satisfies(s) == oracles.holds(rows, s, weighted)


@given(st.sampled_from([2, 3]), st.data())
def test_ranks_agree_with_rows(prime, data):
    form = st.dictionaries(st.integers(0, 2), st.integers(1, prime - 1))
    code = Linear(4, prime, {v: data.draw(st.lists(form, max_size=2)) for v in range(4)})
    for s in data.draw(st.lists(oracles.independences(4, overlap=True), min_size=6)):
        assert code.satisfies(s) == code.table().satisfies(s)
    assert code.full_support() == code.table().full_support()


def arrows():
    return st.tuples(*[st.integers(0, 2**v - 1) for v in range(4)]).map(
        lambda ms: dict(enumerate(ms))
    )


@given(
    arrows(), arrows(), st.lists(oracles.independences(4, overlap=True), min_size=6), st.booleans()
)
def test_an_xor_network_claims_only_what_its_table_shows(parents, other, statements, noise):
    network = XorNetwork(parents, Fraction(noise, 4))
    flips = {
        row: [(row[v] + sum(row[p] for p in members(parents[v]))) % 2 for v in range(4)]
        for row in product((0, 1), repeat=4)
    }
    rows = [
        row for row in flips if noise or not any(flips[row][v] and parents[v] for v in range(4))
    ]
    expanded = Table.of(4, SINGLES, rows, [3 ** flips[r].count(0) for r in rows] if noise else None)
    for s in [*statements, Dag(other), Graph(other)]:
        assert not network.satisfies(s) or expanded.satisfies(s)
        assert not network.violates(s) or expanded.violates(s)


@given(oracles.tables(4), arrows(), st.booleans())
def test_a_graph_means_all_its_separations(rows, edges, weighted):
    graph = Graph(edges)
    packed = Table.of(4, SINGLES, rows, list(rows.values()) if weighted else None)
    splits = (Independence(x, y, 15 ^ x ^ y) for x in range(1, 16) for y in range(x) if not x & y)
    separated = [
        s for s in splits if not any(graph.neighbours[v] & s.right for v in members(s.left))
    ]
    assert packed.satisfies(graph) == all(oracles.holds(rows, s, weighted) for s in separated)


def test_no_stored_positive_witness_breaks_a_four_cycle_theorem():
    """The witnesses were found by numerical search, with no knowledge of the theorems."""
    uses = [
        stored.satisfies(conclusion)
        for stored in witnesses("positive")
        for order in permutations(SINGLES)
        for *conditions, conclusion in theorems(*order, 0)
        if all(map(stored.satisfies, conditions))
    ]
    assert uses and all(uses)
