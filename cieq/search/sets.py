"""Sets of variables, as masks."""

_BYTES = 200_000_000  # for one search's memory of what it has seen


def capacity(width: int, masks: int) -> int:
    """How many items a search may keep, when each holds this many sets of `width` variables."""
    return _BYTES // (150 + masks * (32 + width // 7))


def subsets(mask: int) -> list[int]:
    """Every subset, in rising order."""
    found = [0]
    while mask:
        lowest = mask & -mask
        found += [subset | lowest for subset in found]
        mask ^= lowest
    return found
