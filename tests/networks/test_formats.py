import gzip
import warnings
from fractions import Fraction
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import cieq
from cieq.loading import load_dag
from cieq.networks import BayesianNetwork, MarkovNetwork, Node, NoisyOr
from tests.networks.strategies import random_bayesian

pytestmark = pytest.mark.filterwarnings("ignore")

HEAD = """network n { property a = "b;c"; }
variable A { type discrete [ 2 ] { t, f }; property position = (1, 2); }
variable B { type discrete [ 3 ] { <5, 5-12, 12+ }; }
probability ( A ) { table 0.25, 0.75; }
"""
ROWS = "probability ( B | A ) { (t) 0.1, 0.2, 0.7; (f) 0.5, 0.5, 0; }\n"
XML = """<?xml version="1.0"?>
<BIF VERSION="0.3"><NETWORK><NAME>n</NAME>
<VARIABLE TYPE="nature"><NAME>A</NAME><OUTCOME>t</OUTCOME><OUTCOME>f</OUTCOME></VARIABLE>
<VARIABLE><NAME>B</NAME><OUTCOME>&lt;5</OUTCOME><OUTCOME>5-12</OUTCOME><OUTCOME>12+</OUTCOME>
</VARIABLE>
<DEFINITION><FOR>A</FOR><TABLE>0.25 0.75</TABLE></DEFINITION>
<DEFINITION><FOR>B</FOR><GIVEN>A</GIVEN><TABLE>0.1 0.2 0.7 0.5 0.5 0</TABLE></DEFINITION>
</NETWORK></BIF>
"""
UAI = "BAYES\n2\n2 3\n2\n2 0 1\n1 0\n6\n0.1 0.2 0.7\n0.5 0.5 0\n2 0.25 0.75 # the root\n"
NETWORKS = "alarm andes asia cancer child earthquake hailfinder hepar2 insurance link munin1"
NETWORKS += " pathfinder pigs sachs survey water win95pts"


@pytest.fixture
def load(tmp_path):
    def call(name, content, **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return cieq.load_network(tmp_path / name, **options)

    return call


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("rows.bif", HEAD + ROWS),
        ("windows.BIF", "\ufeff" + (HEAD + "// a remark\n" + ROWS).replace("\n", "\r\n")),
        ("zipped.bif.gz", gzip.compress((HEAD + ROWS).encode())),
        ("table.bif", HEAD + "probability(B|A){/* } */ table .1 .5 2e-1 .5 .7 0;}"),
        ("default.bif", HEAD + "probability (B | A) { (f) 1/2 1/2 0; default 0.1 0.2 0.7; }"),
        ("javabayes.bif", HEAD + 'probability ( "B" "A" ) { ("t") .1 .2 .7; ("f") .5 .5 0; }'),
        ("plain.xml", XML),
        ("latin.xmlbif", XML.replace("?>", ' encoding="ISO-8859-1"?><!-- é -->').encode("latin-1")),
        ("bayes.uai", UAI),
        ("markov.uai", UAI.replace("BAYES", "MARKOV").replace("0.25 0.75", "1 3")),
    ],
)
def test_every_dialect_gives_the_same_numbers(load, name, content):
    network = load(name, content)
    posterior = network.posterior(network.variables[1])
    assert list(posterior.values()) == [Fraction(2, 5), Fraction(17, 40), Fraction(7, 40)]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.bif", HEAD + ROWS.replace("0.7", "0.6"), r"5:25: in the row P\(B \| A = t\).* 0.9"),
        ("a.bif", HEAD + ROWS.replace("0.5, 0;", "0.6, -0.1;"), "5:44: .*-0.1 is negative"),
        ("a.bif", HEAD + ROWS.replace("(f) 0.5, 0.5, 0;", ""), r"5:1: .*A = f\) is missing"),
        ("a.bif", HEAD + ROWS.replace("(f)", "(x)"), "5:44: 'A' has no state 'x'"),
        ("a.bif", HEAD + ROWS.replace("(f)", "(t)"), r"the row \(t\) twice"),
        ("a.bif", HEAD + ROWS.replace("0.2,", "0,2,"), "list of 3 numbers"),
        ("a.bif", HEAD + ROWS.replace("0.1", "1e-999999999"), "not a number"),
        ("a.bif", HEAD + ROWS.replace("| A", "| C"), "no variable 'C'"),
        ("a.bif", HEAD + ROWS.replace("0.7;", "0.7"), "5:25: this cannot be read"),
        ("a.bif", HEAD + ROWS[:-2], "ends in a block"),
        ("a.bif", HEAD + ROWS + ROWS, "second probability block"),
        ("a.bif", HEAD, "3:1: 'B' has no table"),
        ("a.bif", HEAD.replace("[ 3 ]", "[ 4 ]") + ROWS, "announces 4 states and lists 3"),
        ("a.bif", HEAD.replace("( A ) { table", "( A | B ) { default") + ROWS, "cycle: A -> B"),
        ("a.bif", HEAD + "/* " + ROWS, "never ends"),
        ("a.bif", "", "no variable"),
        ("a.bif.gz", HEAD, "cannot unzip"),
        ("a.net", HEAD, "not a known kind"),
        ("a.xml", XML.replace("0.5 0<", "0.5<"), r"7:41: .*A = f\) must be a list of 3"),
        ("a.xml", XML.replace("<BIF", '<!DOCTYPE B [<!ENTITY x "y">]><BIF'), "entity"),
        ("a.xml", XML.replace("nature", "utility"), "utility node"),
        ("a.xml", XML[:-9], "not well-formed"),
        ("a.xml", "<a>" * 1000, "nested"),
        ("a.uai", UAI.replace("6\n", "7\n"), "7:1: the number of entries of table 0 must be 6"),
        ("a.uai", UAI.replace("0.5 0\n", "0.5 1\n"), "9:1: .*the sum is 2"),
        ("a.uai", UAI.replace("2 3\n", "2 99999999999\n"), "number of states"),
        ("a.uai", UAI[:30], "ends before"),
        ("a.uai", UAI + "1", "more after the last table"),
    ],
)
def test_bad_files_are_refused_with_their_place(load, name, content, message):
    with pytest.raises(cieq.InputError, match=message):
        load(name, content)


@settings(max_examples=300)
@given(st.integers(0, 10**9).map(Random))
def test_a_damaged_file_loads_or_is_refused(load, examples, random):
    files = {"a.bif": HEAD + ROWS, "a.xml": XML, "a.uai": UAI}
    files["a.o3prm"] = (examples / "greenhouse.o3prm").read_text()
    name, text = random.choice(sorted(files.items()))
    start, other = random.randrange(len(text)), random.randrange(len(text))
    patch = text[other : other + random.randint(0, 6)]
    try:
        network = load(name, text[:start] + patch + text[start + random.randint(0, 6) :])
    except cieq.InputError as error:
        assert error.place
    else:
        assert all(sum(posterior.values()) == 1 for posterior in network.marginals().values())


def test_a_uai_file_from_pyagrum_gets_a_notice(load):
    text = "BAYES\n3\n1 1 1\n3\n1 0   # a\n1 1   # b\n3 0 1 2   # c\n1 1\n1 1\n1 1"
    with pytest.warns(cieq.Notice, match="pyAgrum"):
        load("a.uai", text)


def test_normalize_accepts_any_positive_row(load):
    network = load("a.bif", HEAD.replace("0.25, 0.75", "1, 4") + ROWS, normalize=True)
    assert network.posterior("A")["t"] == Fraction(1, 5)


def test_the_files_of_other_programs(shared):
    def load(name):
        return cieq.load_network(shared / "data/formats" / name)

    assert load("agrum_asia_table.bif").posterior("dyspnoea")["h1"] == Fraction("0.4359706")
    assert load("merlin_ChestClinic_bayes.uai").posterior("7")["0"] == Fraction("0.4359706")
    assert load("agrum_sprinkler_default.bif").posterior("w")["1"] == Fraction("0.6471")
    assert load("agrum_dog.bifxml").posterior("light-on")["true"] == Fraction("0.1325")
    assert isinstance(load("merlin_simple5_markov.uai"), MarkovNetwork)
    with pytest.raises(cieq.InputError, match="is missing"):
        load("agrum_carpo_property.bif")


def same_tables(network, other):
    return all(network.conditional(v) == other.conditional(v) for v in network.states)


@given(st.integers(0, 10**9).map(Random))
def test_any_fractions_come_back_exactly(tmp_path, random):
    network = random_bayesian(random, 4)
    if min(map(len, network.states.values())) > 1:
        network.save(tmp_path / "a.bif.gz")
        assert same_tables(network, cieq.load_network(tmp_path / "a.bif.gz"))


@pytest.mark.parametrize(
    ("file", "reader", "name", "states"),
    [
        ("a.bif", "BIFReader", "2_b", ["no-go", "2_MG"]),
        ("a.bifxml", "XMLBIFReader", "größe[0] & more", ["Asy/Patch", "<5"]),
    ],
)
def test_pgmpy_and_pyagrum_read_what_we_write(tmp_path, file, reader, name, states):
    gum = pytest.importorskip("pyagrum")
    reader = getattr(pytest.importorskip("pgmpy.readwrite"), reader)
    network = BayesianNetwork(
        [
            Node("p.on", ["0", "1"], [], ["1/3", "2/3"]),
            Node(name, states, ["p.on"], [[1, 0], ["1e-9", "0.999999999"]]),
            Node("c", ["off", "on"], [name, "p.on"], NoisyOr([0.5, 0.25])),
        ],
        name="any name",
    )
    path = str(tmp_path / file)
    with pytest.warns(cieq.Notice, match="BIF holds no fractions"):
        network.save(path)
    assert same_tables(network, cieq.load_network(path))
    agrum, pgmpy = gum.loadBN(path), reader(path).get_model()
    for v in network.states:
        table = network.conditional(v)
        for states, p in table.items():
            cell = dict(zip(table.variables, states, strict=True))
            assert agrum.cpt(v)[cell] == pytest.approx(float(p), abs=1e-7)
            assert pgmpy.get_cpds(v).get_value(**cell) == pytest.approx(float(p), abs=1e-15)


@pytest.mark.parametrize(
    ("name", "state"), [("a b", "x"), ("table", "x"), ("stable1", "x"), ("a", "<5"), ("1", "x")]
)
def test_the_writer_says_what_bif_cannot_hold(tmp_path, name, state):
    with pytest.raises(cieq.InputError, match="BIF cannot hold"):
        BayesianNetwork([Node(name, [state, "y"], [], [1, 0])]).save(tmp_path / "a.bif")
    assert not list(tmp_path.iterdir())


def test_a_network_file_is_a_premise(examples, tmp_path):
    assert load_dag(examples / "burglary.bif")["Alarm"] == ["Burglary", "Earthquake"]
    (tmp_path / "b.bif").write_bytes((examples / "burglary.bif").read_bytes())
    goals = "query Burglary _||_ Earthquake\nquery Burglary _||_ Earthquake | JohnCalls"
    (tmp_path / "b.cieq").write_text(f'given dag "b.bif"\n{goals}')
    assert [r.verdict for r in cieq.check(tmp_path / "b.cieq")] == ["implied", "not-implied"]


def to_pgmpy(network):
    from pgmpy.factors.discrete import TabularCPD
    from pgmpy.models import DiscreteBayesianNetwork

    model = DiscreteBayesianNetwork()
    model.add_nodes_from(network.states)
    model.add_edges_from((u, v) for v, parents in network.parents.items() for u in parents)
    for v, table in network.tables.items():
        *sizes, width = table.numerators.shape
        rows = (table.numerators / table.denominator).astype(float).reshape(-1, width)
        names = {u: list(states) for u, states in table.states.items()}
        model.add_cpds(TabularCPD(v, width, rows.T, list(network.parents[v]), sizes, names))
    return model


@pytest.mark.parametrize("name", NETWORKS.split())
def test_posteriors_agree_with_pgmpy(shared, name):
    """The benchmark compares them too, with pgmpy's own reader, which takes seconds a file."""
    elimination = pytest.importorskip("pgmpy.inference").VariableElimination
    with warnings.catch_warnings(action="ignore"):
        network = cieq.load_network(shared / f"data/networks/{name}.bif")
    peer, random, evidence = elimination(to_pgmpy(network)), Random(name), {}
    for v in random.sample(network.variables, 4):
        posterior = network.posterior(v, evidence)
        expected = peer.query([v], evidence, show_progress=False).values
        assert list(map(float, posterior.values())) == pytest.approx(expected, abs=1e-6)
        if len(network.states) < 150:
            assert network.marginals(evidence)[v] == posterior
        (evidence[v],) = random.choices(list(posterior), list(posterior.values()))
