from pathlib import Path

import pytest

import cieq


@pytest.fixture(scope="session")
def examples():
    return Path(__file__).parents[2] / "examples"


@pytest.fixture(scope="session")
def burglary(examples):
    return cieq.load_network(examples / "burglary.bif")
