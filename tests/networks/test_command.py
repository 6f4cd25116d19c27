import json
from decimal import Decimal
from fractions import Fraction

import pytest

from cieq.networks import BayesianNetwork, Node
from cieq.render.networks import decimal

CALLS = ["--given", "JohnCalls=yes", "--given", "MaryCalls = yes"]


@pytest.fixture
def infer(run, examples):
    return lambda *arguments: run("infer", examples / "burglary.bif", *arguments)


def test_json_has_exact_values(infer):
    record = json.loads(infer("Burglary", *CALLS, "--json").stdout)
    assert record["evidence_probability"] == "2084100239/1000000000000"
    assert record["posteriors"] == {
        "Burglary": {"yes": "592242590/2084100239", "no": "1491857649/2084100239"}
    }
    assert len(json.loads(infer("--json").stdout)["posteriors"]) == 5


def test_json_is_not_bound_by_the_limit_on_digits(run, tmp_path):
    stay = [["0.9999999999", "1e-10"], [0, 1]]
    nodes = [Node(f"x{k}", ["a", "b"], [f"x{k - 1}"], stay) for k in range(1, 501)]
    BayesianNetwork([Node("x0", ["a", "b"], [], [1, 0]), *nodes]).save(tmp_path / "long.bif")
    text = json.loads(run("infer", tmp_path / "long.bif", "x500", "--json").stdout)
    numerator, denominator = text["posteriors"]["x500"]["a"].split("/")
    assert (int(Decimal(numerator)), denominator) == ((10**10 - 1) ** 500, "1" + "0" * 5000)
    assert "/" not in run("infer", tmp_path / "long.bif", "x500").stdout
    assert denominator in run("infer", tmp_path / "long.bif", "x500", "--exact").stdout


def test_a_joint_posterior(infer):
    record = json.loads(infer("Burglary", "Earthquake", "--joint", "--json").stdout)
    assert record["joint"]["rows"][0] == ["yes", "yes", "1/500000"]


def test_traces_show_eliminations_or_messages(infer):
    assert "eliminate Alarm" in infer("Burglary", *CALLS, "--trace").stdout
    assert infer(*CALLS, "--trace").stdout.count("→") == 4


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["burglary"], "did you mean 'Burglary'?"),
        (["--given", "Alarm=maybe"], "its states are yes, no"),
        (["--given", "Alarm"], "VARIABLE=STATE"),
        (["--given", "Alarm=yes", "--given", "Alarm=no"], "impossible"),
        (["--given", "Alarm=yes,Burglary=no"], "repeat the option"),
        (["Burglary", "Alarm=yes"], "write --given Alarm=yes"),
        (["Burglary,Alarm"], "spaces between"),
        (["--system", "S"], "only O3PRM"),
    ],
)
def test_bad_queries(infer, arguments, message):
    outcome = infer(*arguments)
    assert (outcome.exit_code, outcome.stdout) == (2, "")
    assert message in outcome.stderr


def test_a_state_may_contain_the_equals_sign(run, tmp_path):
    text = "variable C { type discrete [2] { <7, >=7 }; } probability (C) { table .3333 .6666; }"
    (tmp_path / "a.bif").write_text(text)
    outcome = run("infer", tmp_path / "a.bif", "--given", "C=>=7", "--json")
    assert json.loads(outcome.stdout)["evidence_probability"] == "2/3"
    assert outcome.stderr.startswith("notice: 1 row")


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (Fraction(2, 3), "0.666667"),
        (Fraction(1), "1"),
        (1 - Fraction(1, 10**9), ">0.999999"),
        (Fraction(2, 3 * 10**5000), "6.66667e-5001"),
    ],
)
def test_decimals_never_pass_for_certainty(value, text):
    assert decimal(value) == text


def test_memory_is_written_as_for_tables(run, examples):
    codes = [
        run("infer", examples / "burglary.bif", "--memory", size).exit_code
        for size in ("2GB", "1.5 gib", "2", "0MB")
    ]
    assert codes == [0, 0, 2, 2]
