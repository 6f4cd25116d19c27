"""Statements checked on users' tables, and networks run, by an SQL engine."""

from cieq.sql.checking import findings, holds
from cieq.sql.evidence import Evidence, Finding
from cieq.sql.script import network_sql

__all__ = ["Evidence", "Finding", "findings", "holds", "network_sql"]
