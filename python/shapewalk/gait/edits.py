"""A user's corrections to the landings that were found."""

from dataclasses import dataclass


@dataclass(frozen=True)
class LandingEdit:
    """Move the landing of this side that is `near` a time, in seconds.

    Without `near` it adds a landing, and without `heel_strike` it removes one.
    """

    side: str
    near: float | None = None
    heel_strike: float | None = None
    toe_off: float | None = None
