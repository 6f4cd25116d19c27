"""Sets of variables, as masks."""


def subsets(mask: int) -> list[int]:
    """Every subset, in rising order."""
    found = [0]
    while mask:
        lowest = mask & -mask
        found += [subset | lowest for subset in found]
        mask ^= lowest
    return found
