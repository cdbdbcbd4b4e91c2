"""What is left of the opponent's route, as the responder makes its tries. See `sweep` for their use."""

from counterplay_engine.games.native.phantom.routes import Labels
from counterplay_engine.kernel import Ints, kernel

# A remainder is an integer with a digit for each try, the next one lowest. A digit is a label plus 1.
_DIGIT_BITS = 4
_DIGIT = (1 << _DIGIT_BITS) - 1
_KNOWN_MISS = _DIGIT  # a miss on a stone that the responder has placed
MISFIT, FINISHED = -1, -2  # in place of a remainder: the routes do not fit, or have ended together


@kernel
def _opponent_tries(remainder: int, unplaced: int, responder_wins: bool) -> int:
    """The remainder after the opponent's turn, when the responder has `unplaced` stones yet to place."""
    if remainder == 0 or remainder & _DIGIT <= unplaced:
        return MISFIT
    remainder >>= _DIGIT_BITS
    if remainder == 0 and not responder_wins:
        return FINISHED if unplaced == 0 else MISFIT
    return remainder


@kernel
def _responder_tries(remainder: int, label: int, unplaced: int, abrupt: bool, responder_wins: bool) -> int:
    """The remainder when the responder is next to try. Labels below `unplaced` are its own stones."""
    places = label < unplaced
    renumbered, shift = 0, 0
    while remainder:
        digit = remainder & _DIGIT
        remainder >>= _DIGIT_BITS
        if digit == label + 1:
            if not places:
                return MISFIT  # the opponent has yet to place the stone that the responder would miss on
            if not abrupt:
                continue  # such a miss costs no turn, so it need not be remembered at all
            digit = _KNOWN_MISS
        elif label + 1 < digit < _KNOWN_MISS:
            digit -= 1
        renumbered |= digit << shift
        shift += _DIGIT_BITS
    if not places:
        return _opponent_tries(renumbered, unplaced, responder_wins) if abrupt else renumbered
    if responder_wins and unplaced == 1:
        return FINISHED if renumbered == 0 else MISFIT
    return _opponent_tries(renumbered, unplaced - 1, responder_wins)


@kernel
def advance(remainders: Ints, unplaced: int, abrupt: bool, responder_wins: bool, after: Ints) -> None:
    for row in range(remainders.size):
        for label in range(after.shape[1]):
            after[row, label] = _responder_tries(remainders[row], label, unplaced, abrupt, responder_wins)


@kernel
def first_remainders(
    tries: Labels, own: int, opposing: int, seat: int, responder_wins: bool, out: Ints
) -> None:
    """The remainder of each of the opponent's routes, when the responder is first to try."""
    for route in range(tries.shape[0]):
        remainder = 0
        for turn in range(tries.shape[1]):
            label = tries[route, turn]
            responders_label = label + own if label < opposing else label - opposing
            remainder |= (responders_label + 1) << _DIGIT_BITS * turn
        out[route] = _opponent_tries(remainder, own, responder_wins) if seat == 1 else remainder
