from fractions import Fraction
from itertools import product
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import cieq

EXAMPLES = Path(__file__).parents[2] / "examples"
MOOD = (EXAMPLES / "mood.toml").read_text()


def load(folder, text):
    (folder / "model.toml").write_bytes(text.encode())
    return cieq.load_network(folder / "model.toml")


@pytest.mark.parametrize(("relevance", "good"), [("0", "7/15"), ("0.6", "31/60"), ("1", "11/20")])
def test_relevance_of_the_weather(tmp_path, relevance, good):
    network = load(tmp_path, MOOD.replace("Weather = 0.6", f"Weather = {relevance}"))
    assert network.posterior("Mood")["good"] == Fraction(good)


def test_paris_is_refused_as_written(run):
    outcome = run("infer", EXAMPLES / "paris.toml")
    assert outcome.exit_code == 2
    assert "paris.toml:23:1" in outcome.stderr and "the sum is 0.7" in outcome.stderr


@pytest.mark.parametrize(("city", "football"), [("Paris", "1/3"), ("Moscow", "11/63")])
def test_paris_normalised(city, football):
    with pytest.warns(cieq.Notice):
        network = cieq.load_network(EXAMPLES / "paris.toml", normalize=True)
    evening = network.posterior("Evening", {"City": city, "Purchase": "flowers"})
    assert evening["football"] == Fraction(football)


chances = st.fractions(0, 1, max_denominator=7)


@given(st.lists(chances, min_size=12, max_size=12), st.booleans())
def test_levels_agree_with_the_definition(numbers, flipped):
    """A selector picks the prior of a selector, and the relevance depends on the first."""
    top, *_, x = numbers
    low, relevant, y = numbers[1:3], numbers[3:5], [numbers[5:7], numbers[7:9]]

    def row(p):
        return [1 - p, p]

    order = slice(None, None, -1 if flipped else 1)
    network = cieq.Metanetwork(
        {
            "Y": {
                "states": [0, 1],
                "selector": "Low",
                "parents": ["X"],
                "relevance": {"X": "R"},
                "table": {k: [row(p) for p in y[k]] for k in (1, 0)},
            },
            "X": {"states": [0, 1], "table": row(x)},
            "Low": {"states": [0, 1], "selector": "Top", "table": list(map(row, low))},
            "Top": {"states": [0, 1], "table": row(top)},
            "R": {
                "states": [0, 1][order],
                "parents": ["Top"],
                "table": [row(p)[order] for p in relevant],
            },
        }
    )
    for t, s, r, a, b in product((0, 1), repeat=5):
        seen = [a] if r else [0, 1]
        child = sum(row(y[s][v])[b] for v in seen) / len(seen)
        expected = row(top)[t] * row(low[t])[s] * row(relevant[t])[r] * row(x)[a] * child
        assert network.probability({"Top": t, "Low": s, "R": r, "X": a, "Y": b}) == expected


texts = st.text(st.characters(codec="utf-8"), min_size=1, max_size=6)


@given(st.lists(texts, min_size=6, max_size=6, unique=True), st.fractions(0, 1))
def test_the_file_holds_any_name_and_fraction(tmp_path, names, p):
    a, b, c, *states = names
    rows = {state: [p, 1 - p] for state in states} | {states[0]: [[1, 0], [0, 1]]}
    network = cieq.Metanetwork(
        {
            a: {"states": states, "table": [p / 3, 1 - p, 2 * p / 3]},
            b: {"states": states[:2], "table": [p, 1 - p]},
            c: {
                "states": states[1:],
                "selector": a,
                "parents": [b],
                "relevance": {b: p},
                "table": rows,
            },
        },
        name=a,
    )
    copy = load(tmp_path, network.to_toml())
    assert (copy.name, copy.families, copy.tables) == (a, network.families, network.tables)


def test_other_commands_take_the_file(run, tmp_path):
    load(tmp_path, "\ufeff" + MOOD.replace("\n", "\r\n"))
    (tmp_path / "goal.cieq").write_text(
        'given dag "model.toml"\nprove Weather _||_ "relevant(Weather, Mood)"\n'
        'refute Weather _||_ "relevant(Weather, Mood)" | Mood\n'
    )
    assert run("check", tmp_path / "goal.cieq").exit_code == 0
    assert "SELECT" in run("sql", tmp_path / "model.toml", "Mood").stdout
    assert '"31/60"' in run("infer", tmp_path / "model.toml", "Mood", "--json").stdout


ROWS = MOOD[MOOD.index("table.sunny") :]


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("format = 1", "format = 2", 2, "reads format 1"),
        ("parents =", "parent =", 10, "did you mean 'parents'"),
        ('["Weather"]', '["Wether"]', 10, "did you mean 'Weather'"),
        ('["Weather"]', '"Weather"', 10, "a list of names"),
        ("table.rain", "table.sunny", 14, "repeated"),
        ("table.rain", "table.rainy", 14, "no state 'rainy'"),
        ("table.rain = [0.2, 0.8]", "", 12, "nothing for Weather = rain"),
        ("[0.2, 0.8]", "[0.2, 0.7]", 14, "the sum is 0.9"),
        ("[0.2, 0.8]", "[1.2, -0.2]", 14, "negative"),
        ("[0.2, 0.8]", "[nan, 0.8]", 14, "not a number"),
        ("[0.2, 0.8]", "[1/5, 4/5]", 14, "in quotes"),
        ("[0.2, 0.8]", '["1 - 0.8", 0.8]', 14, "not a number"),
        ("[0.2, 0.8]", "[0.2, 0.7, 0.1]", 14, "2 numbers"),
        (ROWS, "table = [\n [0.7, 0.3],\n [0.5, 0.6],\n [0.2, 0.8],\n]", 14, "the sum is 1.1"),
        (ROWS, "table = [0.5, 0.5]", 12, "needs 3 rows"),
        (ROWS, "", 8, "table is missing"),
        ("Weather = 0.6", "Weather = 60", 11, "between 0 and 1"),
        ("Weather = 0.6", 'Weather = "Weather"', 11, "cannot say"),
        ("relevance.Weather", "relevance.Mood", 11, "not a parent"),
        ('"good", "bad"', '"good", "good"', 9, "different names"),
        (
            "table = [0.4, 0.5, 0.1]",
            'parents = ["Mood"]\ntable = [[1, 0, 0], [1, 0, 0]]',
            4,
            "cycle",
        ),
    ],
)
def test_errors_name_their_line(tmp_path, old, new, line, words):
    with pytest.raises(cieq.InputError, match=words) as caught:
        load(tmp_path, MOOD.replace(old, new))
    assert caught.value.place.line == line


@given(st.data())
def test_a_value_of_the_wrong_kind_is_an_input_error(tmp_path, data):
    lines = MOOD.splitlines()
    at = data.draw(st.sampled_from([k for k, line in enumerate(lines) if " = " in line]))
    wrong = ["-3", '"x"', "[[]]", "[{}]", "{a = 1}", "[[1], 2]", "[1, [2]]", "1979-05-27"]
    lines[at] = f"{lines[at].partition(' = ')[0]} = {data.draw(st.sampled_from(wrong))}"
    with pytest.raises(cieq.InputError):
        load(tmp_path, "\n".join(lines))
