"""Takes the noise off a computed number that an assertion compares with a tolerance."""

import math

_MOST_DIGITS = 17


def rounded(number: float, tolerance: float) -> float:
    """The number with the fewest digits that lies within a hundredth of `tolerance` of `number`."""
    if not math.isfinite(number):
        return number
    shorter = (float(f"{number:.{digits}g}") for digits in range(1, _MOST_DIGITS + 1))
    return next(each for each in shorter if abs(each - number) <= tolerance / 100)
