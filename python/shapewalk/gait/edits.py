"""A user's corrections to the landings that were found."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from math import nan

from shapewalk.body.anatomy import SIDES
from shapewalk.errors import InputError
from shapewalk.gait.events import Contact

MAX_NEAR_S = 0.25
SAME_S = 0.1  # A landing that is added this near to one of the same foot replaces it.
MIN_STANCE_S = 0.3  # Taken for an added landing with no toe off, to find where the foot rests.
EDIT_SD_S = 0.015  # About half a frame


@dataclass(frozen=True)
class LandingEdit:
    """Move the landing of this side that is `near` a time, in seconds.

    Without `near` it adds a landing, and without `heel_strike` it removes one.
    """

    side: str
    near: float | None = None
    heel_strike: float | None = None
    toe_off: float | None = None


def edited(contacts: Iterable[Contact], edits: Iterable[LandingEdit]) -> list[Contact]:
    """The contacts after these corrections, in order of time."""
    contacts = list(contacts)
    for edit in edits:
        if edit.side not in SIDES:
            raise InputError(f"A landing's side is {edit.side!r}; expected left or right.")
        side, old = SIDES.index(edit.side), None
        if edit.near is not None:
            contacts.remove(old := _near(contacts, side, edit.near))
        if edit.heel_strike is not None:
            contacts = _with_landing(contacts, side, edit.heel_strike, edit.toe_off, old)
    return sorted(contacts, key=lambda contact: contact.start)


def _near(contacts: list[Contact], side: int, time: float) -> Contact:
    near = [c for c in contacts if c.side == side and abs(c.heel_strike - time) <= MAX_NEAR_S]
    if not near:
        raise InputError(f"There is no {SIDES[side]} landing within {MAX_NEAR_S} s of {time:g} s.")
    return min(near, key=lambda contact: abs(contact.heel_strike - time))


def _with_landing(
    contacts: list[Contact], side: int, strike: float, off: float | None, old: Contact | None
) -> list[Contact]:
    """A landing inside a contact that was found cuts it in two: a swing was missed."""
    if off is not None and off <= strike:
        raise InputError(f"The toe off at {off:g} s is not after its landing at {strike:g} s.")
    kept = []
    for each in contacts:
        if each.side != side or not each.start - SAME_S <= strike < each.end:
            kept.append(each)
            continue
        old = old or each
        if each.start < strike - SAME_S:
            kept.append(replace(each, end=(each.start + strike) / 2, toe_off=nan))
    new = Contact(side=side, start=strike, end=strike + MIN_STANCE_S)
    if off is not None:
        new = replace(new, end=off, toe_off=off, off_sd=EDIT_SD_S)
    elif old and old.end > strike:
        new = replace(new, end=old.end, toe_off=old.toe_off, off_sd=old.off_sd)
    return [*kept, replace(new, heel_strike=strike, strike_sd=EDIT_SD_S, edited=True)]
