"""`cieq holds` as people use it: evidence, sources, and what goes wrong."""

import csv
import gzip
import json
import socket
from fractions import Fraction

import pytest

import cieq
from cieq.csv_layout import read_rows

CLEAN = "A,B,C\n007,x y,1\n7,é,1\n#7,é,\n"
SAVED = {
    "bom": "\ufeff" + CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 2),
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "declared": "sep=:\n" + CLEAN.replace(",", ":"),
    "padded": CLEAN.replace(",", " , "),
    "blank lines": "\n\r\n" + CLEAN.replace("1\n", "1\n\n"),
    "line of spaces": CLEAN.replace("1\n", "1\n  \n"),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "title": "Report,,\n,,\n" + CLEAN,
    "long title": '"Report\nof May"\n\n' + CLEAN,
    "export details": "Source,us\nDate,today\n\n" + CLEAN,
    "decomposed accent": CLEAN.replace("é", "e\u0301", 1),
}


@pytest.fixture
def save(tmp_path):
    def write(content, name="rows [1].csv"):
        (path := tmp_path / name).write_bytes(content.encode() if type(content) is str else content)
        return path

    return write


def records(outcome):
    return [json.loads(line) for line in outcome.stdout.splitlines()]


@pytest.mark.filterwarnings("ignore::cieq.Notice")
@pytest.mark.parametrize("form", SAVED)
def test_a_file_as_people_save_it(save, form):
    def read(path):
        found = cieq.holds(path, ["A -> B", "B -> A", "C -> A, B"])
        return [f.to_json() for f in found], [row.values for row in read_rows(path)[1]]

    found, rows = read(save(SAVED[form]))
    assert (found, rows) == read(save(CLEAN))
    assert found[1]["evidence"]["relational"]["rows"] == [["é", "#7"], ["é", "7"]]
    assert (found[0]["holds"], found[0]["rows"], found[2]["null_rows"]) == (True, 3, 1)


def test_quoted_spaces_and_words_for_null_are_values(save):
    path = save('A,B\n"a ",1\na,2\nNULL,3\nNA,4\n,5\n1.0,6\n1,7\n')
    assert cieq.holds(path, "A -> B")


def test_quotes_tell_which_separator_is_meant(save):
    columns, rows = read_rows(save('A,"B;C"\n1,"2;3"\n'))
    assert (columns, rows[0].values) == (("A", "B;C"), ["1", "2;3"])


def test_line_breaks_inside_values(save):
    assert cieq.holds(save('A,B\n"x\ny", 1\n"x\r\ny", 2\n'), "A -> B").census.rows == 2


@pytest.mark.parametrize(
    ("rows", "notice"),
    [
        (",1\n,", "missing values"),
        ("Total,1\nTotal,2", "totals"),
        ("1,Lyon\n1,LYON.", "look alike"),
    ],
)
def test_doubtful_rows_count_with_a_notice(save, rows, notice):
    with pytest.warns(cieq.Notice, match=notice):
        assert not cieq.holds(save(f"A,B\n{rows}\n"), "A -> B")


@pytest.mark.parametrize("empty", [",,", '"","",""', " , , ", ",,,,"])
@pytest.mark.parametrize(
    "rows",
    [["0,0,1", "0,1,2", "1,0,3", "1,1,6"], [f"{k},{k % 2 or ''},1" for k in range(30)]],
    ids=["no empty cell", "a column that is always filled"],
)
def test_padding_is_left_out_with_a_notice(save, rows, empty):
    def read(lines):
        path = save("\n".join(["A,B,n", *lines, ""]))
        found = [cieq.holds(path, "A _||_ B", weight="n"), cieq.holds(path, "-> B")]
        return [f.to_json() for f in found], [row.values for row in read_rows(path)[1]]

    with pytest.warns(cieq.Notice, match="3 rows have only separators, left out") as notices:
        padded = read([rows[0], empty, *rows[1:], empty, empty])
    assert (padded, len(notices)) == (read(rows), 3)


def test_graphs_and_statement_objects(save):
    networkx = pytest.importorskip("networkx")
    path = save("A,B,C\n0,0,0\n0,1,1\n1,0,1\n1,1,0\n")
    collider, chain = (networkx.DiGraph(edges) for edges in (["AC", "BC"], ["AC", "CB"]))
    assert list(map(bool, cieq.holds(path, [collider, chain, chain.to_undirected()]))) == [1, 0, 0]
    assert cieq.holds(path, collider).probabilistic
    assert not cieq.holds(path, chain)
    assert cieq.holds(path, chain).evidence["probabilistic"].bits == 1
    assert cieq.holds(path, cieq.statement("A _||_ B")).probabilistic
    assert not cieq.holds(path, cieq.statement("A -> C"))
    assert cieq.holds(path, cieq.statement("A -> C")).claim.semantics == ("relational",)
    assert list(map(bool, cieq.holds(path, cieq.parse("given A, B -> C\ngiven A -> B")))) == [1, 0]
    assert list(map(bool, cieq.holds(path, "A, B -> C\nA -> B"))) == [1, 0]
    with pytest.raises(cieq.InputError, match="no column 'D'"):
        cieq.holds(path, networkx.DiGraph(["AD"]))


def test_a_network_stands_for_its_graph(save):
    network = cieq.load_network("examples/burglary.bif")
    rows = network.joint_posterior(list(network.states)).items()
    lines = [[*network.states, "p"], *([*states, str(p)] for states, p in rows)]
    path = save("".join(",".join(line) + "\n" for line in lines))
    assert cieq.holds(path, network, weight="p").probabilistic


def test_zipped_and_piped_files(run, save):
    assert cieq.holds(save(gzip.compress(CLEAN.encode()), "rows.csv.gz"), "a -> b")
    assert run("holds", "-", "B -> A", stdin=CLEAN).exit_code == 1


@pytest.mark.parametrize(
    ("content", "arguments", "message"),
    [
        ("A,B,C\n1,2,3\n1,2\n", [], ".csv:3: this row has 2 fields"),
        ("A,B\n" + "1,2\n" * 5000 + "1,2,3\n", [], ".csv:5002: this row has 3 fields"),
        ("```csv\nA,B\n1,2\n3,4\n```\n", [], ".csv:5: this line is a Markdown fence"),
        ("A,B,A\n1,2,3\n", [], "columns 1 and 3 are both named 'A'"),
        ('A,B\n1,"2\n3,4\n', [], ".csv:2: a quoted value does not end"),
        (b"A,B\n" + b"1,2\n" * 5000 + b"\xe9,2\n", [], ".csv:5002: this is not UTF-8"),
        ("A,B;C\n1,2;3\n", [], "the separator could be"),
        ("", [], "the file is empty"),
        ("A,B\n", [], "the table has no rows"),
        (b"PAR1\x15broken", [], "export the Parquet file again"),
        ("A,B,country\n1,2,3\n", ["A -> cuntry"], "did you mean 'country'?"),
        ("A,B,n\n1,2,1\n1,2,-1\n", ["--weight", "n"], ".csv:3: '-1' in 'n' is not a weight"),
        ("A,B,n\n1,2,1/0\n", ["--weight", "n"], "is not a weight"),
        ("A;B;n\n1;2;1,500\n", ["--weight", "n"], "thousands or decimals"),
        ("A,B,unit price\n1,2,3\n", ["unit price -> A"], 'write "unit price", in quotes'),
        ("A,B,first-name\n1,2,3\n", ["A -> first-name"], 'write "first-name", in quotes'),
        ("A,B\n1,2\n", ["schema.cieq"], "--file schema.cieq"),
        ("A,B,n\n1,2,\n", ["--weight", "n"], ".csv:2: a row has no weight"),
        ("A,B,n\n1,2,0\n", ["--weight", "n"], "every row has the weight 0"),
        ("A,B\n1,2\n", ["--weight", "B"], "'B' holds the weights"),
        ("A,B\n1,\n", ["--nulls", "drop"], "no row is left"),
        ("A,B,C\n1,2,3\n", ["join(A, B; B, C)", "--semantics", "probabilistic"], "no probabilis"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input(run, save, content, arguments, message):
    outcome = run("holds", save(content), "A -> B", *arguments)
    assert (outcome.exit_code, outcome.stdout) == (2, "")
    assert message in outcome.stderr


def test_the_notation_sets_the_exit_code(run, save):
    path = save("A,B,n\n0,0,1\n0,1,1\n1,0,1\n1,1,2\n")
    for arguments, code in [
        (["->> A | B"], 0),
        (["A _||_ B"], 1),
        (["A _||_ B", "--semantics", "relational"], 0),
        (["not A _||_ B"], 0),
        (["--file", save("given A _||_ B\n", "p.cieq")], 1),
        (["--file", save("semantics relational\ngiven A _||_ B\n", "r.cieq")], 0),
    ]:
        assert run("holds", path, *arguments, "--weight", "n").exit_code == code
    [record] = records(run("holds", path, "A _||_ B", "--weight", "n", "--json"))
    assert (record["relational"], record["probabilistic"]) == (True, False)
    cell = record["evidence"]["probabilistic"]
    assert cell["rows"] == [["1", "1"]]
    assert cell["probabilities"] == {"joint": "2/5", "left": "3/5", "right": "3/5"}


def test_frames_and_parquet(tmp_path):
    pandas, polars = pytest.importorskip("pandas"), pytest.importorskip("polars")
    columns = {"a": [0, 0, 1, 1], "A": ["x", None, "x", None], "p": [0.1, 0.2, 0.3, 0.6]}
    polars.DataFrame(columns).write_parquet(path := tmp_path / "rows.parquet")
    for data in (
        pandas.DataFrame(columns),
        polars.DataFrame(columns),
        polars.LazyFrame(columns),
        path,
    ):
        independent, function = cieq.holds(data, ["a _||_ A", "a -> A"], weight="p")
        assert (bool(independent), bool(function), function.census.null_rows) == (True, False, 2)
    mixed = {"A": [7, "7", 2**70, 2**70 + 1, None], "B": range(5), "p": [Fraction(1, 3)] * 5}
    assert cieq.holds(pandas.DataFrame(mixed), "A -> B", weight="p").census.null_rows == 1
    assert cieq.holds(pandas.DataFrame(mixed), "A -> B")


@pytest.mark.parametrize("password", ["s3cret", "s3c@ret", "s3c/ret", "s3c%zzret", "s3c%40ret"])
def test_an_unreachable_server_keeps_the_password(run, password):
    pytest.importorskip("psycopg")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"postgresql://me:{password}@127.0.0.1:{closed.getsockname()[1]}/shop"
        outcome = run("holds", url, "A -> B", "--table", "rows")
    assert outcome.exit_code == 2
    assert "cannot connect" in outcome.stderr or "not a PostgreSQL URL" in outcome.stderr
    assert "s3c" not in outcome.output and "ret@" not in outcome.output


@pytest.mark.parametrize("option", [[], ["--file"], ["--weight"], ["--table"]])
def test_a_misplaced_url_keeps_the_password(run, save, option):
    outcome = run("holds", save(CLEAN), "A -> B", *option, "postgresql://me:s3cret@localhost/shop")
    assert outcome.exit_code == 2
    assert "must come first" in outcome.stderr and "s3cret" not in outcome.output


def test_a_server_is_only_read(run, server):
    url, connection = server
    connection.execute(
        """CREATE TABLE "Odd table" (a json, b text, p numeric);
        INSERT INTO "Odd table" VALUES ('1', '', 0.5), ('1', NULL, 1e3);
        CREATE SEQUENCE counter; CREATE VIEW writing AS SELECT nextval('counter') a, 1 b"""
    )
    assert not cieq.holds(url, "a -> b", table="Odd table", weight="p")
    assert "read-only transaction" in run("holds", url, "a -> b", "--table", "writing").stderr
    assert "did you mean 'Odd table'" in run("holds", url, "a -> b", "--table", "odtable").stderr


def test_mondial(shared):
    path = shared / "data" / "mondial" / "city.csv"
    countries = {}
    for row in csv.DictReader(path.read_text(encoding="utf-8").splitlines()):
        countries.setdefault(row["province"], set()).add(row["country"])
    evidence = cieq.holds(path, "province -> country").evidence["relational"]
    assert evidence.groups == len(countries)
    assert evidence.violating_groups == sum(len(own) > 1 for own in countries.values())
