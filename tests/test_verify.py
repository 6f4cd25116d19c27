"""`cieq verify`, on results as they are saved, and as they may be damaged."""

import copy
import json
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import cieq

PROBLEMS = """
problem mixed
given A _||_ B, C
given dag { A -> D <- B }
given not C _||_ D
query A _||_ B | C
query A _||_ B | D or not A -> B under probabilistic, positive

problem ring
given A _||_ B | C
given A _||_ C | D
given A _||_ D | B
query A _||_ C | B under probabilistic, relational

problem joins
given A -> B
query join(A, B; A, C; A)
query join(A, B; B, C; A, D)
"""


@pytest.fixture(scope="module")
def saved():
    return [result.to_json() for result in cieq.check(PROBLEMS)]


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def test_saved_results_are_accepted(run, saved, tmp_path):
    path = tmp_path / "results.jsonl"
    path.write_text(lines(*saved) + "\n", encoding="utf-8-sig", newline="\r\n")
    outcome = run("verify", path)
    assert (outcome.exit_code, outcome.stdout.splitlines()[-1]) == (0, "7 results: 7 accepted.")
    assert cieq.verify(path) == cieq.verify(saved) == [record["verdict"] for record in saved]


def test_the_question_is_shown_from_the_checked_data(run, saved):
    record = copy.deepcopy(saved[0])
    record["goal"]["text"] = record["premises"][0]["text"] = "P = NP"
    outcome = run("verify", "-", stdin=lines(record))
    assert "A ⊥ B | C   probabilistic: IMPLIED\n    given A ⊥ B, C\n" in outcome.stdout
    assert "NP" not in outcome.stdout


@pytest.mark.parametrize(
    ("change", "code"),
    [
        ({"expected": "not-implied"}, 0),
        ({"verdict": "not-implied"}, 1),
        ({"certificate": None}, 1),
        ({"premises": []}, 1),
        ({"verdict": "unknown", "certificate": None}, 3),
        ({"verdict": "true"}, 2),
        ({"format": 2}, 2),
        ({"variables": ["A"]}, 2),
        ({"goal": "A _||_ B"}, 2),
    ],
)
def test_exit_codes(run, saved, change, code):
    outcome = run("verify", "-", stdin=lines(saved[0], {**saved[0], **change}))
    assert outcome.exit_code == code
    assert outcome.stderr.startswith("error: <stdin>:2:1: ") == (code == 2)


def test_a_rejection_outranks_an_unknown_and_raises_in_python(run, saved):
    unknown, wrong = ({**saved[0], "verdict": verdict} for verdict in ("unknown", "not-implied"))
    assert run("verify", "-", stdin=lines(unknown, wrong)).exit_code == 1
    with pytest.raises(cieq.Rejected, match="shows implied, not not-implied"):
        cieq.verify(wrong)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n", "1:1: there is no result"),
        ('\n{"format": 1,', "2:14: this is not JSON"),
        ("[1]", "1:1: a result is a JSON object"),
        ('{"goal": 1, "goal": 2}', "1:1: a key appears twice"),
        ("[" * 200_000, "1:1: the brackets nest too deep"),
        ('{"format": ' + "9" * 1_000_000 + "}", "1:1: a number is too long"),
        (b"\xff\xfe", "1:1: this is not UTF-8"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_malformed_files(run, text, message):
    outcome = run("verify", "-", stdin=text)
    assert outcome.exit_code == 2
    assert outcome.stderr.startswith("error: ") and f":{message}" in outcome.stderr


def test_a_result_of_obtain_is_verified_too(run, tmp_path):
    (tmp_path / "rows.csv").write_text("A,B\n0,0\n1,1\n")
    outcome = run("obtain", tmp_path / "rows.csv", "-", "--json", stdin="given A _||_ B")
    record = json.loads(outcome.stdout)
    shown = run("verify", "-", stdin=lines(record)).stdout
    assert "weights on 2 rows of A, B   NOT OBTAINABLE\n    given A ⊥ B" in shown
    changes = [{}, {"verdict": "obtainable"}, {"relation": None}]
    codes = [run("verify", "-", stdin=lines({**record, **c})).exit_code for c in changes]
    assert codes == [0, 1, 2]


def test_results_may_be_indented_or_listed(run, saved):
    for text in (json.dumps(saved, indent=2), "\r".join(json.dumps(r, indent=1) for r in saved)):
        judged = map(json.loads, run("verify", "-", "--json", stdin=text).stdout.splitlines())
        assert [(j["verdict"], j["outcome"]) for j in judged] == [
            (record["verdict"], "accepted") for record in saved
        ]


def test_no_search_is_loaded(saved):
    command = [sys.executable, "-X", "importtime", "-m", "cieq", "verify", "-"]
    done = subprocess.run(
        command, input=lines(*saved), capture_output=True, encoding="utf-8", check=True
    )
    loaded = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert not loaded & {"z3", "highspy", "numpy", "sympy", "cieq.engine", "cieq.search"}


JUNK = st.recursive(
    st.none()
    | st.booleans()
    | st.floats()
    | st.sampled_from(
        [-1, 0, 1, 2, 10**100, "A", "B", "", "1/0", "-1", "table", "chase", "\ud800"]
    ),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["A", "not", "or", "join", "kind"]), inner, max_size=2)
    ),
    max_leaves=4,
)


def places(data):
    """Every list or object inside the data, with each of its keys."""
    for key in data if isinstance(data, dict) else range(len(data)):
        yield data, key
        if isinstance(data[key], dict | list):
            yield from places(data[key])


@settings(max_examples=1000)
@given(st.data())
def test_damage_never_gives_a_crash(saved, data):
    record = copy.deepcopy(data.draw(st.sampled_from(saved)))
    every = list(places(record))
    holder, key = every[data.draw(st.integers(0, len(every) - 1))]
    if data.draw(st.booleans()):
        del holder[key]
    else:
        holder[key] = data.draw(JUNK)
    try:
        assert cieq.verify(record) == record["verdict"]
    except (cieq.InputError, cieq.Rejected) as error:
        assert str(error)
