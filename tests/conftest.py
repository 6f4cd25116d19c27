import os
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from cieq.cli import cieq

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of outside problems and data."""
    folder = Path(os.environ.get("CIEQ_SHARED", Path(__file__).parents[2] / "shared"))
    if not folder.is_dir():
        pytest.skip("the shared data is absent; set CIEQ_SHARED to its folder")
    return folder


@pytest.fixture(scope="session")
def run():
    """Call the command line. The outcome has exit_code, stdout and stderr."""

    def call(*arguments, stdin=None):
        return CliRunner().invoke(cieq, [str(a) for a in arguments], input=stdin)

    return call
