"""The look-up pages keep up with the product."""

import re
from pathlib import Path

import click
import pytest

import cieq
from cieq import cli

DOCS = Path(__file__).parents[1] / "docs"


def page(name):
    return (DOCS / name).read_text(encoding="utf-8")


@pytest.mark.parametrize("name", [name for group in cli.COMMANDS.values() for name in group])
def test_each_command_is_listed_with_exactly_its_options(name):
    section = re.search(rf"(?s)### `cieq {name} .*?(?=\n#|\Z)", page("commands.md"))[0]
    command = cli.cieq.get_command(click.Context(cli.cieq), name)
    options = {o for p in command.params for o in p.opts + p.secondary_opts if o.startswith("--")}
    assert set(re.findall(r"--[a-z][a-z-]+", section)) == options


def test_each_public_name_is_listed():
    assert not set(cieq.__all__) - set(re.findall(r"`(\w+)", page("python.md")))


@pytest.mark.parametrize("name", ["commands.md", "jupyter.md", "python.md", "tutorial.md"])
def test_links(name):
    for file, anchor in re.findall(r"\]\(([^)#]+)#?([^)]*)\)", page(name)):
        headings = re.findall(r"(?m)^#+ (.*)", page(file).lower().replace("`", ""))
        assert not anchor or anchor.replace("-", " ") in headings
