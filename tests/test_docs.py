"""The examples in the manual run, and print what the manual says.

Each page runs in a folder of its own, from top to bottom:

    ```cieq title="name.cieq"     any block with a title is saved as that file
    ```console                    each `$ ` line runs in a shell; `...` stands for any output
    ```pycon                      a doctest

`theorems/`, `counterexamples/` and `examples/` are there, and so is the shared data, at
`$CIEQ_SHARED`. Blocks in other languages, such as `sh`, do not run.
"""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r'^```(\w*)(?: title="([^"]+)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
PAGES = [
    page
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
    if re.search("^```(console|pycon)", page.read_text(encoding="utf-8"), re.MULTILINE)
]


def run_session(text):
    for example in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
        command, _, expected = example.partition("\n")
        output = subprocess.run(
            command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8"
        ).stdout
        assert doctest.OutputChecker().check_output(expected, output, FLAGS), (
            f"$ {command}\n{output}"
        )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page(page, tmp_path, monkeypatch, request):
    blocks = BLOCK.findall(page.read_text(encoding="utf-8"))
    if any("CIEQ_SHARED" in text for kind, _, text in blocks if kind in ("console", "pycon")):
        monkeypatch.setenv("CIEQ_SHARED", str(request.getfixturevalue("shared").resolve()))
    for folder in ("theorems", "counterexamples", "examples"):
        if (ROOT / folder).is_dir():
            shutil.copytree(ROOT / folder, tmp_path / folder)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    names = {}
    for kind, title, text in blocks:
        if title:
            Path(title).parent.mkdir(parents=True, exist_ok=True)
            Path(title).write_text(text, encoding="utf-8")
        elif kind == "console":
            run_session(text)
        elif kind == "pycon":
            test = doctest.DocTestParser().get_doctest(text, names, page.name, str(page), 0)
            assert not doctest.DocTestRunner(optionflags=FLAGS).run(test, clear_globs=False).failed
            names = test.globs
