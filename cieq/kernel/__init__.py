"""The trusted part of cieq: exact, free of search, and on the standard library alone.

Read it in this order: statements, data, separation, rules, entropy, four_cycle, chase, witnesses,
codes, checker, obtainability.
"""
