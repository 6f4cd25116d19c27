"""No command loads a library that it does not use."""

import pytest

from benchmarks.commands import JOBS, run, write_inputs
from cieq.cli import COMMANDS

USES = {
    "theorem10": {"highspy", "numpy"},
    "holds": {"duckdb"},
    "frequency": {"duckdb"},
    "learn": {"duckdb", "numpy"},
    "infer": {"numpy"},
    "sql": {"numpy"},
    "draw": {"numpy", "pygraphviz"},
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("inputs"))
        write_inputs(1)
        yield


@pytest.mark.parametrize("name", [name for group in COMMANDS.values() for name in group])
def test_libraries(folder, name):
    done, loaded = run(f"{name} {JOBS[name][0]}")
    assert done.returncode in (0, 1) and done.stdout
    assert loaded <= USES.get(name, set())
