"""The script of `cieq sql`, run by real engines."""

import json
from fractions import Fraction
from itertools import pairwise

import duckdb
import pytest

import cieq
from cieq.networks import Node

NAMES = ["w", "W", 'x"; DROP TABLE t; --', "two\nlines", "long" * 20, "long" * 21]
STATES = ["it's", "back\\slash\n"]
ODD = cieq.BayesianNetwork(
    [Node(NAMES[0], STATES, [], ["1/3", "2/3"])]
    + [Node(b, STATES, [a], [["0.1", "0.9"], [1, 0]]) for a, b in pairwise(NAMES)]
)


def last_rows(connection, script):
    cursor = connection.execute(script.encode())
    while cursor.nextset():
        pass
    return cursor.fetchall()


def fractions(rows):
    return {tuple(states): Fraction(int(n), int(d)) for *states, n, d, _ in rows}


@pytest.mark.parametrize(
    ("name", "target", "given"),
    [
        ("asia", "lung", ["xray=yes", "smoke=no"]),
        ("asia", "smoke", ["smoke=no"]),
        ("child", "Disease", ["LowerBodyO2=<5", "CO2Report=>=7.5", "XrayReport=Asy/Patchy"]),
        ("alarm", "HR", []),
        ("alarm", "LVFAILURE", ["BP=LOW", "EXPCO2=ZERO", "HRBP=HIGH", "CVP=HIGH"]),
    ],
)
def test_postgresql_gives_the_fractions_of_infer(run, shared, server, name, target, given):
    arguments = [shared / "data" / "networks" / f"{name}.bif", target]
    arguments += [f"--given={observation}" for observation in given]
    posterior = json.loads(run("infer", *arguments, "--json").stdout)["posteriors"][target]
    found = fractions(last_rows(server[1], run("sql", *arguments).stdout))
    assert found == {(state,): Fraction(p) for state, p in posterior.items()}


@pytest.mark.parametrize("dialect", ["postgresql", "duckdb"])
def test_names_and_states_stay_text(request, dialect):
    targets, given = [NAMES[2], NAMES[0]], {NAMES[-1]: STATES[1]}
    script = cieq.network_sql(ODD, targets, given, dialect=dialect)
    if dialect == "duckdb":
        rows = duckdb.connect().execute(script).fetchall()
    else:
        rows = last_rows(request.getfixturevalue("server")[1], script)
    assert fractions(rows) == dict(ODD.joint_posterior(targets, given).items())


def test_duckdb_falls_back_to_floats_with_a_notice():
    tiny = Fraction(1, 10**50)
    network = cieq.BayesianNetwork([Node("A", ["a", "b"], [], [tiny, 1 - tiny])])
    with pytest.warns(cieq.Notice, match="floats"):
        script = cieq.network_sql(network, "A", dialect="duckdb")
    cursor = duckdb.connect().execute(script)
    assert "-- Not exact" in script
    assert [column[0] for column in cursor.description] == ["A", "approximate_probability"]
    assert dict(cursor.fetchall())["a"] == pytest.approx(1e-50, abs=0)


def rare_sign(scale):
    rows = [[Fraction(k, scale), 1 - Fraction(k, scale)] for k in (1, 3)]
    nodes = [Node("A", ["a", "b"], [], ["1/2", "1/2"]), Node("B", ["a", "b"], ["A"], rows)]
    return cieq.BayesianNetwork(nodes)


@pytest.mark.parametrize("scale", [2**53 + 1, 2**64 + 1, 2**123 + 1])
def test_duckdb_is_exact_up_to_its_integers(scale):
    network = rare_sign(scale)
    script = cieq.network_sql(network, ["A", "B"], dialect="duckdb")
    rows = duckdb.connect().execute(script).fetchall()
    assert {type(number) for row in rows for number in row[2:4]} == {int}
    assert fractions(rows) == dict(network.joint_posterior(["A", "B"]).items())


def test_floats_that_underflow_give_no_answer():
    with pytest.warns(cieq.Notice, match="floats"):
        script = cieq.network_sql(rare_sign(10**323), "A", {"B": "a"}, dialect="duckdb")
    with pytest.raises(duckdb.Error, match="out of range"):
        duckdb.connect().execute(script).fetchall()


def test_impossible_evidence_is_refused():
    with pytest.raises(cieq.InputError, match="impossible"):
        cieq.network_sql(ODD, NAMES[3], dict.fromkeys(NAMES[:2], STATES[1]))
