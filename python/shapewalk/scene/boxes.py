"""Compares people's boxes."""

from shapewalk.arguments import Box

ASPECT = 0.41  # A walker's usual width over height
MIN_HEIGHT_PX = 40  # Of a person who can be found, in the reduced frame


def overlap(a: Box, b: Box) -> float:
    """Intersection over union, with both boxes `ASPECT` wide so that the stride does not count."""
    apart = abs(a[0] + a[2] / 2 - b[0] - b[2] / 2)
    across = min(ASPECT * (a[3] + b[3]) / 2 - apart, ASPECT * min(a[3], b[3]))
    down = min(a[1] + a[3], b[1] + b[3]) - max(a[1], b[1])
    shared = max(across, 0) * max(down, 0)
    return shared / (ASPECT * (a[3] ** 2 + b[3] ** 2) - shared)
