"""What the walk keeps count of, in place of a list of every state."""

from ctypes import Structure, c_double, c_int64

import numpy as np

from .jit import inline


class Tally(Structure):
    """Named numbers in one block of memory, which Python and a kernel can both work on."""

    _fields_ = [
        ("energy", c_double),  # Of the present state.
        ("kept", c_double),  # The energy of the best state that has been copied.
        ("target", c_double),  # The walk stops at this energy.
        ("tried", c_int64),
        ("accepted", c_int64),
        ("uphill", c_int64),
        ("origin", c_double),  # Sums keep more digits when taken from a nearby energy:
        ("total", c_double),  # Σ (E - origin),
        ("squares", c_double),  # and Σ (E - origin)².
    ]


RECORD = np.dtype(Tally)  # The same, as a kernel sees it.


@inline
def count_move(tally: Tally, dE: float) -> bool:
    """Count a move that is about to be made. Return whether it climbs from the lowest state yet."""
    tally.accepted += 1
    tally.uphill += dE > 0.0
    if tally.energy < tally.kept and dE > 0.0:
        tally.kept = tally.energy
        return True
    return False


@inline
def count_state(tally: Tally, energy: float, tries: int = 1) -> None:
    """Count the state in which so many tries have left the walk."""
    rise = energy - tally.origin
    tally.tried += tries
    tally.total += tries * rise
    tally.squares += tries * rise * rise
