"""Numbering one player's information sets in a phantom game, without listing them.

An information set is the player's tries in order, each with its result. Its *view* is the same without the
order: the cells placed and the cells missed. Sets are numbered by their count of tries, then by view, and
then by the *rank* of their order. Orders are ranked by their last try (placements before misses, lower cells
first), and then by the rank of the tries before it. So a rank does not depend on which cells a view holds.
"""

from typing import NamedTuple

import numpy as np

from counterplay_engine.games.native.observations import ABSENT
from counterplay_engine.games.native.phantom.rules import Rules
from counterplay_engine.games.sequence_form.treeplex import Treeplex
from counterplay_engine.kernel import Indices, Ints, kernel


class Numbering(NamedTuple):
    cells: int
    orders: Ints  # (cells + 1, cells + 1): how many orders so many placements and misses can come in
    placed: Ints  # (views,)
    missed: Ints  # (views,)
    first_infoset: Ints  # (views + 1,)
    first_sequence: Ints  # (views + 1,)
    view_of: Ints  # (2 ** cells, 2 ** cells): the view with these cells placed and missed, or ABSENT


def _count_orders(rules: Rules, seat: int) -> Ints:
    orders = np.zeros((rules.cells + 1, rules.cells + 1), np.int64)
    orders[0, 0] = 1
    for placed in range(rules.cells):
        for missed in range(rules.cells - placed):
            orders[placed + 1, missed] += (placed + 1) * orders[placed, missed]
            if rules.can_miss(seat, placed, missed):
                orders[placed, missed + 1] += (missed + 1) * orders[placed, missed]
    return orders


def number(rules: Rules, seat: int) -> Numbering:
    orders, masks = _count_orders(rules, seat), np.arange(1 << rules.cells)
    disjoint = np.argwhere(masks[:, None] & masks == 0).tolist()
    views = [
        (placed, missed)
        for placed, missed in disjoint
        if orders[placed.bit_count(), missed.bit_count()]
        and rules.unseen_stones(seat, placed, missed) is not None
    ]
    placed, missed = np.array(sorted(views, key=lambda view: (view[0] | view[1]).bit_count())).T.copy()
    infosets = orders[np.bitwise_count(placed), np.bitwise_count(missed)]
    actions = rules.cells - np.bitwise_count(placed | missed)
    view = np.full((masks.size, masks.size), ABSENT)
    view[placed, missed] = np.arange(placed.size)
    return Numbering(
        rules.cells,
        orders,
        placed,
        missed,
        np.cumsum([0, *infosets]),
        np.cumsum([1, *infosets * actions]),
        view,
    )


@kernel
def count_cells(mask: int) -> int:
    count = 0
    while mask:
        mask &= mask - 1
        count += 1
    return count


@kernel
def first_rank(orders: Ints, placed: int, missed: int, last: int) -> int:
    """The lowest rank among the view's orders that end with a try at the cell `last`."""
    placements, misses, lower = count_cells(placed), count_cells(missed), (1 << last) - 1
    per_placement = orders[placements - 1, misses] if placements else 0
    if placed >> last & 1:
        return int(count_cells(placed & lower) * per_placement)
    return int(placements * per_placement + count_cells(missed & lower) * orders[placements, misses - 1])


@kernel
def _link(numbering: Numbering, start: Indices, parent: Indices) -> None:
    cells, orders = numbering.cells, numbering.orders
    for view in range(numbering.placed.size):
        placed, missed = numbering.placed[view], numbering.missed[view]
        first, count = numbering.first_infoset[view], orders[count_cells(placed), count_cells(missed)]
        width = cells - count_cells(placed | missed)
        sequence = numbering.first_sequence[view]
        for rank in range(count):
            start[first + rank] = sequence + rank * width
        for cell in range(cells):
            if (placed | missed) >> cell & 1:
                continue
            for now_placed, now_missed in ((placed | 1 << cell, missed), (placed, missed | 1 << cell)):
                child = numbering.view_of[now_placed, now_missed]
                if child != ABSENT:
                    first_child = numbering.first_infoset[child] + first_rank(
                        orders, now_placed, now_missed, cell
                    )
                    for rank in range(count):
                        parent[first_child + rank] = sequence + rank * width
            sequence += 1
    start[-1] = numbering.first_sequence[-1]


def treeplex(numbering: Numbering) -> Treeplex:
    infosets = numbering.first_infoset[-1]
    linked = Treeplex(np.empty(infosets + 1, np.uint32), np.zeros(infosets, np.uint32))
    _link(numbering, *linked)
    return linked


@kernel
def _locate(numbering: Numbering, stones: Ints, tries: Ints, infosets: Ints) -> None:
    for row in range(stones.size):
        placed, missed, view, rank = 0, 0, 0, 0
        for cell in tries[row]:
            if cell == ABSENT or view == ABSENT or (placed | missed) >> cell & 1:
                break
            placed, missed = placed | stones[row] & 1 << cell, missed | ~stones[row] & 1 << cell
            view = numbering.view_of[placed, missed]
            rank += first_rank(numbering.orders, placed, missed, cell)
        infosets[row] = ABSENT if view == ABSENT else numbering.first_infoset[view] + rank


def locate(numbering: Numbering, placed: Ints, tries: Ints) -> Ints:
    """The inverse of `recall`. It gives ABSENT where the player cannot be to try after these tries."""
    infosets = np.empty(placed.size, np.int64)
    _locate(numbering, placed, tries, infosets)
    return infosets


@kernel
def _unrank(numbering: Numbering, infosets: Ints, views: Ints, tries: Ints) -> None:
    for row in range(infosets.size):
        placed, missed = numbering.placed[views[row]], numbering.missed[views[row]]
        rank = infosets[row] - numbering.first_infoset[views[row]]
        for turn in range(count_cells(placed | missed) - 1, -1, -1):
            placements, misses = count_cells(placed), count_cells(missed)
            per_placement = numbering.orders[placements - 1, misses] if placements else 0
            if rank < placements * per_placement:
                candidates, per_cell = placed, per_placement
            else:
                rank -= placements * per_placement
                candidates, per_cell = missed, numbering.orders[placements, misses - 1]
            cell = 0
            while not (candidates >> cell & 1 and rank < per_cell):
                rank -= per_cell * (candidates >> cell & 1)
                cell += 1
            tries[row, turn] = cell
            placed, missed = placed & ~(1 << cell), missed & ~(1 << cell)


def recall(numbering: Numbering, infosets: Ints) -> tuple[Ints, Ints]:
    """Each set's placed cells, and its tries in order: (sets, cells), padded with ABSENT."""
    views = np.searchsorted(numbering.first_infoset, infosets, side="right") - 1
    tries = np.full((infosets.size, numbering.cells), ABSENT)
    _unrank(numbering, infosets, views, tries)
    return numbering.placed[views], tries
