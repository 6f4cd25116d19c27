import csv
import json
import shutil
from fractions import Fraction
from itertools import product
from pathlib import Path

import pandas
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import cieq
from benchmarks import first_order
from cieq.models import Schema, groundings, tally

ACTORS = Path(__file__).parents[2] / "examples" / "actors"


@pytest.fixture(scope="module")
def actors():
    return Schema(ACTORS / "schema.toml")


@pytest.fixture(scope="module")
def mondial(shared, tmp_path_factory):
    return first_order.mondial(shared, tmp_path_factory.mktemp("mondial"))


def table(folder, name, header, rows):
    with open(folder / f"{name}.csv", "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])
    return folder / f"{name}.csv"


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("gender(Actor) = W", "1/2"),
        ("ActsIn(Actor, Movie) = T", "3/8"),
        ("gender(Actor) = W, ActsIn(Actor, Movie) = T", "1/4"),
        ("gender(Actor) = W, ActsIn(Actor, Movie) = T, drama(Movie) = F", "1/4"),
        ("gender(a)=='W' AND ActsIn(a,m) and not drama(m)", "1/4"),
        ("ActsIn(Actor, Movie) = false", "5/8"),
        ("gender(Actor) != M | ActsIn(Actor, Movie)", "2/3"),
        ("gender(Actor) = M, gender(Actor) = W", "0"),
    ],
)
def test_actors(actors, query, expected):
    assert cieq.frequency(actors, query) == Fraction(expected)
    assert cieq.frequency(cieq.learn(actors), query) == Fraction(expected)


def test_european_neighbours(mondial):
    found = tally(mondial, "continent(C1) = Europe", "Borders(C1, C2), continent(C2) = Europe")
    assert (found.true, found.total) == (158, 168)


def test_mondial_network_is_accurate(mondial):
    network, no_arcs = cieq.learn(mondial), first_order.without_arcs(mondial)
    queries = first_order.random_queries(mondial, 500, seed=7)
    error = first_order.mean_error(network, queries)
    assert error < min(0.015, first_order.mean_error(no_arcs, queries) / 2)
    assert network.parameters < network.full_parameters / 1000
    for node, parents in network.parents.items():
        if node.endswith("(C1)"):  # what the entity table decided stands for both variables
            twin = network.parents[node.replace("C1", "C2")]
            assert {p for p in parents if "(C1)" in p} == {
                p.replace("C2", "C1") for p in twin if "(C2)" in p
            }
    assert cieq.frequency(network, "Borders(C1, C2), not Borders(C2, C1)") == 0


@st.composite
def databases(draw):
    """People and items, with a directed, a symmetric and a rated link."""

    def links(*sizes):
        return draw(st.sets(st.sampled_from(list(product(*map(range, sizes))))))

    ages = draw(st.lists(st.sampled_from(["young", "old", ""]), min_size=1, max_size=4))
    kinds = draw(st.lists(st.sampled_from("xy"), min_size=1, max_size=3))
    n = len(ages)
    stars = {pair: draw(st.sampled_from("12")) for pair in sorted(links(n, len(kinds)))}
    return ages, kinds, links(n, n), links(n, n), stars


def load(folder, database):
    """The schema, and each functor as a function of the entities."""
    ages, kinds, follows, knows, stars = database
    pair = {"entities": ["P", "P"], "columns": ["a", "b"]}
    rated = [(*key, value) for key, value in stars.items()]
    people = table(folder, "people", ["p", "age"], enumerate(ages))
    items = table(folder, "items", ["i", "kind"], enumerate(kinds))
    schema = {
        "entities": {
            "P": {"table": people, "key": "p", "attributes": ["age"]},
            "I": {"table": items, "key": "i", "attributes": ["kind"]},
        },
        "links": {
            "Follows": {"table": table(folder, "follows", "ab", follows), **pair},
            "Knows": {"table": table(folder, "knows", "ab", knows), "symmetric": True, **pair},
            "Rated": {
                "table": table(folder, "rated", ["p", "i", "stars"], rated),
                "entities": ["P", "I"],
                "attributes": ["stars"],
            },
        },
    }
    functors = {
        "age": lambda p: ages[p] or "NULL",
        "kind": lambda i: kinds[i],
        "Follows": lambda a, b: "FT"[(a, b) in follows],
        "Knows": lambda a, b: "FT"[(a, b) in knows or (b, a) in knows],
        "Rated": lambda p, i: "FT"[(p, i) in stars],
        "stars": lambda p, i: stars.get((p, i), "n/a"),
    }
    return Schema(schema), functors


def brute_force(database, functors, conditions):
    """For each grounding, which of the conditions hold."""
    variables = sorted({v for _, arguments, _, _ in conditions for v in arguments})
    ranges = [range(len(database[v[0] == "I"])) for v in variables]
    for draw in product(*ranges):
        entity = dict(zip(variables, draw, strict=True))
        yield [
            (functors[name](*map(entity.get, arguments)) == value) == equal
            for name, arguments, equal, value in conditions
        ]


@settings(max_examples=20)
@given(databases(), st.data())
def test_frequencies_equal_the_grounding_table(tmp_path, database, data):
    schema, functors = load(tmp_path, database)
    for _ in range(6):
        conditions, texts = [], []
        for _ in range(data.draw(st.integers(1, 5))):
            functor = data.draw(st.sampled_from(schema.signature.functors))
            arguments = [
                f"{e}{data.draw(st.integers(1, 3 - (e == 'I')))}" for e in functor.entities
            ]
            equal, value = data.draw(st.booleans()), data.draw(st.sampled_from(functor.states))
            conditions.append((functor.name, arguments, equal, value))
            texts.append(f"{functor.name}({', '.join(arguments)}) {'=' if equal else '!='} {value}")
        cut = data.draw(st.integers(1, len(texts)))
        rows = list(brute_force(database, functors, conditions))
        true, total = sum(map(all, rows)), sum(all(row[cut:]) for row in rows)
        asked = schema, ", ".join(texts[:cut]), texts[cut:]
        if total:
            assert tally(*asked)[1:] == (Fraction(true, total), true, total)
        else:
            with pytest.raises(cieq.ImpossibleEvidence):
                tally(*asked)
        listed = groundings(*asked).rows
        assert (sum(r.true for r in listed), sum(r.given for r in listed)) == (true, total)


@settings(max_examples=12)
@given(databases(), st.booleans())
def test_learned_tables_are_conditional_frequencies(tmp_path, database, in_sql):
    schema, functors = load(tmp_path, database)
    with pytest.MonkeyPatch.context() as patch:
        if in_sql:
            patch.setattr("cieq.models.contingency._KEPT_ROWS", 4)
        cieq.learn(schema, tolerance=0.05, chain=2 - in_sql).save(tmp_path / "model.toml")
    network = cieq.load_network(tmp_path / "model.toml")
    for node, parents in network.parents.items():
        family = [name[:-1].split("(") for name in (*parents, node)]
        for states, p in network.conditional(node).items():
            conditions = [
                (name, arguments.split(", "), True, state)
                for (name, arguments), state in zip(family, states, strict=True)
            ]
            rows = [row[-1] for row in brute_force(database, functors, conditions) if all(row[:-1])]
            assert not rows or p == Fraction(sum(rows), len(rows))


def test_a_dependence_that_only_the_link_shows_is_learned():
    """Everyone has as many friends, all of their own team, so no single arc gains anything."""
    people = pandas.DataFrame({"id": range(40), "team": list("ab") * 20})
    friends = pandas.DataFrame({"a": range(40), "b": [(k + 2) % 40 for k in range(40)]})
    link = {"table": friends, "entities": ["P", "P"], "columns": ["a", "b"]}
    entity = {"table": people, "key": "id", "attributes": ["team"]}
    network = cieq.learn({"entities": {"P": entity}, "links": {"Friend": link}})
    assert cieq.frequency(network, "team(Y) = a | Friend(Y, X), team(X) = a") == 1
    with pytest.raises(cieq.InputError, match="no nodes"):
        cieq.frequency(network, "Friend(X, Y), Friend(Y, Z)")


def test_counts_past_machine_integers(tmp_path):
    size, arity = 1000, 14
    rows = [(k, k % 2) for k in range(size)]
    entity = {
        "table": table(tmp_path, "e", ["id", "odd"], rows),
        "key": "id",
        "attributes": ["odd"],
    }
    columns = [f"c{k}" for k in range(arity)]
    link = {"table": table(tmp_path, "l", columns, [[1] * arity]), "columns": columns}
    schema = Schema({"entities": {"E": entity}, "links": {"L": link | {"entities": ["E"] * arity}}})
    term = f"L({', '.join(f'E{k + 1}' for k in range(arity))})"
    assert tally(schema, f"odd(E1) = 1, not {term}").true == size**arity // 2 - 1
    assert cieq.frequency(cieq.learn(schema), term) == Fraction(1, size**arity)


def test_bins_compound_keys_and_odd_names(tmp_path):
    values = ["1", "2", "2", "10", "3e1", "400", ""]
    notes = ['a, "b"', "'; DROP TABLE t", "NULL", "", "x and y", "x and y", "x and y"]
    rows = [("n", k, *cells) for k, cells in enumerate(zip(values, notes, strict=True))]
    city = {
        "table": table(tmp_path, "city", ["name", "no", "unit price", "note"], rows),
        "key": ["name", "no"],
        "attributes": {"unit price": {"bins": 3}, "note": {}},
    }
    link = {"table": table(tmp_path, "port", ["name", "no"], [("n", 0), ("n", 0), ("n", "")])}
    schema = Schema(
        {"entities": {"A city": city}, "links": {"Port": link | {"entities": ["A city"]}}}
    )
    cieq.learn(schema).save(tmp_path / "model.toml")
    for query, sevenths in {
        '"unit price"(c) = low': 3,
        '"unit price"(c) = medium': 1,
        '"unit price"(c) = high': 2,
        '"unit price"(c) = NULL': 1,
        'note(c) = "a, ""b"""': 1,
        'note(c) = "\'; DROP TABLE t"': 1,
        "note(c) = NULL'": 1,
        "note(c) = x and y and not Port(c)": 3,
        "Port(c)": 1,
    }.items():
        for source in (schema, tmp_path / "model.toml"):
            assert cieq.frequency(source, query) == Fraction(sevenths, 7)


def test_a_long_tie_leaves_the_other_numbers_their_bin(tmp_path):
    rows = table(tmp_path, "e", ["id", "x"], enumerate([1, 5, 5, 5, 5]))
    entity = {"table": rows, "key": "id", "attributes": {"x": {"bins": 2}}}
    assert cieq.frequency({"entities": {"E": entity}}, "x(E) = low") == Fraction(1, 5)


def test_the_saved_model_needs_no_data(run, tmp_path):
    data, model = shutil.copytree(ACTORS, tmp_path / "data"), tmp_path / "model.toml"
    assert run("learn", data / "schema.toml", "-o", data / "schema.toml").exit_code == 2
    learned = json.loads(run("learn", data / "schema.toml", "-o", model, "--json").stdout)
    assert (learned["parameters"], learned["full_parameters"]) == (6, 7)
    shutil.rmtree(data)
    outcome = run("frequency", model, "gender(A) = W", "-g", "ActsIn(A, M) = T", "--json")
    assert json.loads(outcome.stdout)["frequency"] == "2/3"
    assert '"3/8"' in run("infer", model, "ActsIn(Actor, Movie)", "--json").stdout


@pytest.mark.parametrize(
    ("file", "old", "new", "words"),
    [
        ("acts_in.csv", "Fargo", "Fargone", "acts_in.csv:3: there is no Movie 'Fargone'"),
        ("actor.csv", "Uma_Thurman", "Lucy_Liu", "actor.csv:5: the key 'Lucy_Liu' is repeated"),
        ("actor.csv", "Brad_Pitt", "", "actor.csv:2: a key is empty"),
        ("movie.csv", "Fargo,T\nKill_Bill,F\n", "", "has no rows"),
        ("schema.toml", '"Movie"]', '"Movies"]', "schema.toml:16:1: 'ActsIn' links the unknown"),
        ("schema.toml", 'key = "movie"', "", "schema.toml:9:1: entities.Movie.key is missing"),
        ("schema.toml", '["gender"]', '["sex"]', "there is no column 'sex'"),
        ("schema.toml", '["gender"]', "{gender.bins = 2}", "actor.csv:2: 'M' is not a number"),
        ("schema.toml", '"Movie"]', '"Movie"]\nsymmetric = true', "joins one entity to itself"),
        ("schema.toml", '"Movie"]', '"Actor"]', "columns is missing"),
        ("schema.toml", "movie.csv", "films.csv", "films.csv: cannot read it"),
    ],
)
def test_faults_in_the_data_are_located(run, tmp_path, file, old, new, words):
    folder = shutil.copytree(ACTORS, tmp_path / "data")
    (folder / file).write_text((folder / file).read_text().replace(old, new))
    outcome = run("frequency", folder / "schema.toml", "gender(Actor) = W")
    assert outcome.exit_code == 2 and words in outcome.stderr


def test_a_spreadsheet_export_gives_the_same_frequency(run, tmp_path):
    folder = shutil.copytree(ACTORS, tmp_path / "data")
    for file in folder.glob("*.csv"):
        text = "\ufeff" + file.read_text().replace(",", ";") + ";\n;\n"
        file.write_text(text, encoding="utf-8", newline="\r\n")
    outcome = run("frequency", folder / "schema.toml", "ActsIn(Actor, Movie)")
    assert "= 3/8" in outcome.stdout and not outcome.stderr


def test_a_link_with_two_values_is_refused(tmp_path):
    link = {
        "table": table(tmp_path, "l", "abv", [(1, 2, "x"), (2, 1, "y")]),
        "entities": ["E", "E"],
        "columns": ["a", "b"],
        "attributes": ["v"],
    }
    entities = {"E": {"table": table(tmp_path, "e", ["id"], "12"), "key": "id"}}
    assert cieq.frequency({"entities": entities, "links": {"L": link}}, "v(A, B) = x") == 0.25
    with pytest.raises(cieq.InputError, match="repeated with other attributes"):
        Schema({"entities": entities, "links": {"L": link | {"symmetric": True}}})


@pytest.mark.parametrize(
    ("query", "column", "words"),
    [
        ("gendr(Actor) = W", 1, "did you mean 'gender'"),
        ("gender(Actor) = F", 17, "its values are M, W"),
        ("gender(Actor)", 1, "needs a value"),
        ("gender(Movie) = W", 1, "does not apply"),
        ("gender(X) = W, drama(X) = T", 16, "does not apply to X, over Actor"),
        ("ActsIn(Actor)", 1, "does not apply"),
        ("gender(Actor) = W,", 19, "expected an attribute"),
        ("gender = W", 8, "in brackets"),
        ("__import__('os').getcwd()", 17, "expected a comma"),
        ("", 1, "expected an attribute"),
    ],
)
def test_faults_in_a_query_are_located(actors, query, column, words):
    with pytest.raises(cieq.InputError, match=words) as caught:
        cieq.frequency(actors, query)
    assert caught.value.place.column == column
