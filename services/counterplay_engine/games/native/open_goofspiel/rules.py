"""The sizes and options of Goofspiel that merged states can handle, and what each size costs."""

import itertools
import math
from typing import Any, NamedTuple

from counterplay_engine.errors import InputError, LimitError

# One more card takes at least four times the time and memory, and the largest sizes already need gigabytes.
MOST_CARDS = {"random": 8, "ascending": 13, "descending": 13}
# A mixture holds three tables of bids at once. Past this many rows, they and the values outgrow 4 GiB.
_MOST_MIXTURE_ROWS = 600_000_000


class Rules(NamedTuple):
    cards: int
    turns: int
    order: str  # of the prizes
    by_margin: bool  # whether the payoff is half the final lead, or its sign

    @classmethod
    def of(cls, game: Any) -> "Rules":
        """The rules of an OpenSpiel game. Raises the reason if it has no exact response by merged states."""
        if game.get_type().short_name != "goofspiel":
            raise InputError(f"{game} is not Goofspiel in its simultaneous form; use a learned judge")
        parameters = game.get_parameters()
        cards, order, returns = (parameters[key] for key in ("num_cards", "points_order", "returns_type"))
        if parameters["players"] != 2 or returns not in ("win_loss", "point_difference"):
            raise InputError(
                f"{game} is not two-player and zero-sum; use two players, and a returns_type of win_loss or "
                "point_difference"
            )
        if parameters["imp_info"]:
            raise InputError(
                f"{game} hides the bids, so a best response depends on the whole history; use a learned "
                "judge, or imp_info=False"
            )
        if cards > MOST_CARDS[order]:
            raise LimitError(
                f"an exact best response in Goofspiel takes at most {MOST_CARDS[order]} cards in {order} "
                f"order, and this game has {cards}; use a learned judge, or fewer cards"
            )
        turns = parameters["num_turns"] if parameters["num_turns"] > 0 else cards
        return cls(cards, turns, order, returns == "point_difference")

    @property
    def payoff_range(self) -> float:
        """The highest payoff less the lowest, or a bound on that."""
        return sum(range(1, self.cards + 1)) if self.by_margin else 2.0

    def deals(self, turn: int) -> list[tuple[int, frozenset[int]]]:
        """Each prize that this turn can show, with the prizes left after it. Card c is worth c + 1 points."""
        deck = range(self.cards)
        if self.order == "random":
            stocks = itertools.combinations(deck, self.cards - turn)
            return [(prize, frozenset(stock) - {prize}) for stock in stocks for prize in stock]
        prizes = deck if self.order == "ascending" else deck[::-1]
        return [(prizes[turn], frozenset(prizes[turn + 1 :]))]


def policy_rows(rules: Rules) -> int:
    """An upper bound, found at once, on the states at which one best response needs the policy."""
    all_points, rows = sum(range(1, rules.cards + 1)), 0
    for turn in range(min(rules.turns, rules.cards - 1)):  # the last cards play themselves
        for prize, to_come in rules.deals(turn):
            at_stake = sum(card + 1 for card in (prize, *to_come))
            widest_lead = all_points - at_stake if rules.by_margin else min(all_points - at_stake, at_stake)
            rows += math.comb(rules.cards, turn) ** 2 * (2 * widest_lead + 1)
    return rows


def check_room_for_mixture(rules: Rules) -> None:
    if policy_rows(rules) > _MOST_MIXTURE_ROWS:
        raise LimitError(
            f"bounds for a mixture would take over 4 GiB with {rules.cards} cards and these options; use a "
            "learned judge, fewer cards, or returns_type=win_loss"
        )
