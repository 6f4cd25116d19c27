import csv
import os
from uuid import uuid4

import pytest


@pytest.fixture(scope="session")
def server():
    """A URL whose search path is a schema of this process's own, and a connection to it."""
    if not (url := os.environ.get("CIEQ_POSTGRES")):
        pytest.skip("no PostgreSQL server; `source .ci/postgres` starts one")
    psycopg = pytest.importorskip("psycopg")
    schema = f"test_{uuid4().hex}"
    url += f"{'&' if '?' in url else '?'}options=-csearch_path%3D{schema}"
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(f"CREATE SCHEMA {schema}")
        yield url, connection
        connection.execute(f"DROP SCHEMA {schema} CASCADE")


@pytest.fixture(scope="session", params=["duckdb", "postgresql"])
def store(request, tmp_path_factory):
    """Save rows of text and None, and return the arguments by which `holds` finds them."""
    path = tmp_path_factory.mktemp("store") / "rows.csv"

    def in_file(columns, rows):
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([columns, *rows])
        return {"data": path}

    def on_server(columns, rows):
        names = ", ".join('"{}" text'.format(name.replace('"', '""')) for name in columns)
        connection.execute(f"DROP TABLE IF EXISTS rows; CREATE TABLE rows ({names})")
        with connection.cursor().copy("COPY rows FROM STDIN") as copy:
            for row in rows:
                copy.write_row(row)
        return {"data": url, "table": "rows"}

    if request.param == "duckdb":
        return in_file
    url, connection = request.getfixturevalue("server")
    return on_server
