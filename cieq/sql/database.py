"""The two engines, behind the little that the SQL generator needs from either."""

import json
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from tempfile import TemporaryDirectory
from typing import Any

from cieq.errors import InputError, Place
from cieq.numbers import byte_count


def _default_memory() -> str:
    """DuckDB maps far more than it uses, so under `ulimit -v` it gets a quarter at most."""
    megabytes = 1000
    if sys.platform != "win32":
        import resource

        if (limit := resource.getrlimit(resource.RLIMIT_AS)[0]) != resource.RLIM_INFINITY:
            megabytes = min(megabytes, limit >> 22)
    return f"{megabytes}MB"


DEFAULT_MEMORY = _default_memory()
_MAX_THREADS = 4  # each needs its own buffers within the memory limit


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(text: str) -> str:
    """A string constant. It avoids backslashes, whose meaning depends on the server's settings."""
    pieces = re.split(r"([\x00-\x1f\\])", text)
    quoted = [
        f"chr({ord(piece)})" if k % 2 else "'" + piece.replace("'", "''") + "'"
        for k, piece in enumerate(pieces)
    ]
    return quoted[0] if len(quoted) == 1 else f"({' || '.join(quoted)})"


class Database:
    integer: str  # the type of exact sums and products
    stores: bool  # whether a name's rows are kept from one query to the next

    def __init__(self) -> None:
        self._names = (f"cieq_{k}" for k in count())
        self._defined: dict[str, str] = {}

    def let(self, query: str) -> str:
        """A name by which later queries can read this one's rows."""
        name = next(self._names)
        self._defined[name] = query
        return name

    def view(self, query: str) -> str:
        """Like `let`, for a query that is cheaper to repeat than to store."""
        return self.let(query)

    def rows(self, query: str) -> list[tuple[Any, ...]]:
        raise NotImplementedError

    def batch(self, *queries: str) -> list[list[tuple[Any, ...]]]:
        """The few rows of several queries, which share the work behind their names."""
        return list(map(self.rows, queries))

    def close(self) -> None:
        raise NotImplementedError

    def _forget(self, name: str) -> None:
        del self._defined[name]

    @contextmanager
    def scratch(self) -> Iterator[None]:
        """Forget, at the end of the block, the names made in it."""
        before = len(self._defined)
        yield
        for name in reversed(list(self._defined)[before:]):
            self._forget(name)


class Unreadable(InputError):
    """DuckDB could not read a source."""


class DuckDB(Database):
    """An embedded database that spills to a private folder past its memory limit."""

    integer, stores = "HUGEINT", True

    def __init__(self, memory: str = DEFAULT_MEMORY) -> None:
        import duckdb

        super().__init__()
        limit = f"{byte_count(memory)}B"
        self.memory, self.folder = memory, TemporaryDirectory(prefix="cieq-")
        self.connection = duckdb.connect(
            config={
                "memory_limit": limit,
                "temp_directory": self.folder.name,
                "preserve_insertion_order": False,
                "autoinstall_known_extensions": False,
                "python_enable_replacements": False,
                **({"threads": _MAX_THREADS} if (os.cpu_count() or 1) > _MAX_THREADS else {}),
            }
        )
        with suppress(duckdb.InvalidInputException):  # in a notebook that cannot show one anyway
            self.connection.execute("SET enable_progress_bar = false")
        self._multiplies = False

    def let(self, query: str, kind: str = "TABLE") -> str:
        name = next(self._names)
        self.rows(f"CREATE TEMP {kind} {name} AS {query}")
        self._defined[name] = kind
        return name

    def view(self, query: str) -> str:
        return self.let(query, "VIEW")

    def _forget(self, name: str) -> None:
        self.rows(f"DROP {self._defined.pop(name)} {name}")

    def rows(self, query: str) -> list[tuple[Any, ...]]:
        import duckdb

        try:
            return self.connection.execute(query).fetchall()
        except duckdb.OutOfMemoryException:
            message = f"the work does not fit in {self.memory} of memory and the free disk space"
            raise InputError(message, hint="allow more, as in --memory 4GB") from None
        except (duckdb.ParserException, duckdb.BinderException, duckdb.CatalogException):
            raise
        except (duckdb.Error, UnicodeDecodeError) as error:
            raise Unreadable(str(error).partition("\n")[0]) from None

    def long_product(self, factors: list[str]) -> str:
        """A product of any size, in Python's integers: BIGNUM * BIGNUM is a DOUBLE in DuckDB."""
        if not self._multiplies:
            from math import prod

            def multiply(texts: str) -> str:
                return str(prod(map(int, texts.split("*"))))

            self.connection.create_function("multiply_texts", multiply)
            self._multiplies = True
        return f"CAST(multiply_texts(concat_ws('*', {', '.join(factors)})) AS BIGNUM)"

    def close(self) -> None:
        self.connection.close()
        self.folder.cleanup()


def is_url(data: object) -> bool:
    """Whether this names a server, and so may hold a password."""
    return (
        isinstance(data, str)
        and bool(re.search(r"://|\b(password|host|dbname)\s*=", data))
        and not os.path.exists(data)
    )


class Postgres(Database):
    """One read-only snapshot of a server. It cannot make tables, so names become WITH clauses."""

    integer, stores = "NUMERIC", False

    def __init__(self, url: str) -> None:
        super().__init__()
        try:
            import psycopg
        except ImportError:
            hint = "install it with: pip install 'cieq[postgres]'"
            raise InputError("PostgreSQL needs the psycopg library", hint=hint) from None
        settings = _settings(url)
        self._password = settings.get("password")
        host = ":".join(settings[key] for key in ("host", "port") if key in settings)
        self.name = f"postgresql://{host}/{settings.get('dbname', '')}"
        with self._reporting("cannot connect", "check the URL, and that the server is running"):
            defaults: dict[str, Any] = {"connect_timeout": "10", "application_name": "cieq"}
            self.connection = psycopg.connect(**defaults | settings, client_encoding="UTF8")
            self.connection.read_only = True
            self.connection.isolation_level = psycopg.IsolationLevel.REPEATABLE_READ
            # The planner cannot size WITH clauses. A wrong guess would make a join quadratic.
            self.connection.execute(
                "SET LOCAL enable_nestloop = off; SET LOCAL jit = off; "
                "SET LOCAL enable_mergejoin = off; SET LOCAL work_mem = '32MB'; "
                "SET LOCAL extra_float_digits = 3"
            )

    @contextmanager
    def _reporting(self, what: str, hint: str) -> Iterator[None]:
        import psycopg

        try:
            yield
        except (psycopg.Error, UnicodeError) as error:
            reason = str(error).partition("\n")[0].removeprefix("connection failed: ")
            if self._password:
                reason = re.sub(rf"(?<!\w){re.escape(self._password)}(?!\w)", "***", reason)
            raise InputError(f"{what}: {reason}", Place(self.name), hint) from None

    def rows(self, query: str) -> list[tuple[Any, ...]]:
        needed, clauses = set(re.findall(r"cieq_\d+", query)), []
        for name, definition in reversed(self._defined.items()):
            if name in needed:
                needed.update(re.findall(r"cieq_\d+", definition))
                clauses.append(f"{name} AS MATERIALIZED ({definition})")
        prefix = f"WITH {', '.join(reversed(clauses))} " if clauses else ""
        with self._reporting("the server refused", "check that this user may read the table"):
            return self.connection.execute((prefix + query).encode()).fetchall()

    def batch(self, *queries: str) -> list[list[tuple[Any, ...]]]:
        def row(text: str) -> tuple[Any, ...]:
            return tuple(value for _, value in json.loads(text, object_pairs_hook=list))

        arrays = (f"ARRAY(SELECT CAST(row_to_json(q) AS TEXT) FROM ({q}) AS q)" for q in queries)
        [results] = self.rows(f"SELECT {', '.join(arrays)}")
        return [list(map(row, texts)) for texts in results]

    def close(self) -> None:
        self.connection.close()


def _settings(url: str) -> dict[str, Any]:
    """The parts of a URL. A malformed one is never quoted, since any part may be the password."""
    from psycopg import Error
    from psycopg.conninfo import conninfo_to_dict

    url = re.sub(r"^postgres(ql)?(\+\w+)?://", "postgresql://", url, flags=re.IGNORECASE)
    malformed = InputError(
        "this is not a PostgreSQL URL",
        hint="write postgresql://USER:PASSWORD@HOST:PORT/DATABASE, "
        "with any of @ / ? % in the password as %40 %2F %3F %25",
    )
    try:
        settings = {key: str(value) for key, value in conninfo_to_dict(url).items()}
    except (Error, UnicodeError):
        raise malformed from None
    credentials = url.partition("://")[2].rpartition("@")[0]
    if re.search("[@/]", credentials) or not re.fullmatch("[0-9,]*", settings.get("port", "")):
        raise malformed
    settings.pop("client_encoding", None)
    return settings
