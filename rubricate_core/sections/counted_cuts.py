"""Cut a text into a given number of parts: the best cut of the whole, by dynamic programming."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

# How much a part's length counts beside its boundary's log-probability: a gamma prior of this shape, less one.
_EVENNESS = 1.0
# A part below this share of the mean length is a sliver, which only a written heading is worth.
_SLIVER_SHARE, _SLIVER_COST = 0.15, 12.0
# These bound the time for a book: only the best places are tried, no part holds many times its share of them,
# and no cut lies very far from where even parts would put it.
_LEAST_PLACES, _PLACES_A_PART, _MOST_SHARES, _REACH = 600, 4, 16, 2000


class Limit(NamedTuple):
    """A part measures its last sentence's end less its first one's start. `offsets` is (sentences, 2)."""

    offsets: np.ndarray
    least: float = 0
    most: float = np.inf


def best_cuts(
    offsets: np.ndarray, gains: np.ndarray, count: int, limits: Sequence[Limit] = (), evenness: float = _EVENNESS
) -> list[int] | None:
    """The `count - 1` sentences that open the later parts, or `None` if the limits allow no such cut.

    `offsets` has each sentence's start and end in characters, and `gains` what a cut before it is worth.
    """
    places = _places(gains, count, limits)
    last, band = len(places) - 1, min(len(places) - 1, _MOST_SHARES * -(-len(places) // count))
    # A row for each place at which a part may end, and a column for each place before it.
    origins = np.arange(len(places))[:, None] - np.arange(band, 0, -1)
    firsts, lasts = places[origins.clip(min=0)], (places - 1).clip(min=0)[:, None]
    shares = (offsets[lasts, 1] - offsets[firsts, 0]).clip(min=1) * (count / max(offsets[-1, 1] - offsets[0, 0], 1))
    worth = evenness * np.log(shares) - _SLIVER_COST * (shares < _SLIVER_SHARE) + np.append(gains, 0)[places, None]
    for limit in limits:
        sizes = limit.offsets[lasts, 1] - limit.offsets[firsts, 0]
        worth[(sizes < limit.least) | (sizes > limit.most)] = -np.inf

    totals, choices = np.full(band + len(places), -np.inf), []
    totals[band] = 0
    before = np.lib.stride_tricks.sliding_window_view(totals, band)
    for part in range(1, count + 1):
        rows = slice(max(part * last // count - _REACH, 0), min(part * last // count + _REACH, last) + 1)
        options = before[rows] + worth[rows]
        choices.append((rows.start, options.argmax(1).astype(np.int16)))
        totals.fill(-np.inf)
        totals[band:][rows] = options.max(1)
    if totals[-1] == -np.inf:
        return None
    cuts, place = [], last
    for start, columns in reversed(choices):
        place -= band - int(columns[place - start])
        cuts.append(int(places[place]))
    return cuts[-2::-1]


def _places(gains: np.ndarray, count: int, limits: Sequence[Limit]) -> np.ndarray:
    """The best, some all along, and those that the tightest cuts under each limit need. Both ends are among them."""
    size, wanted = len(gains), max(_LEAST_PLACES, _PLACES_A_PART * count)
    parts = [np.argsort(-gains, kind="stable")[:wanted], np.linspace(0, size, wanted // 2).astype(int)]
    for offsets, least, most in limits:
        for bound, side, extra in ((most, "right", 0), (least, "left", 1)):
            following = np.searchsorted(offsets[:, 1], offsets[:, 0] + bound, side) + extra  # type: ignore[call-overload]
            chain = [0]
            while bound and chain[-1] < size and len(chain) <= count:
                chain.append(min(max(int(following[chain[-1]]), chain[-1] + 1), size))
            parts.append(np.array(chain))
    return np.unique(np.concatenate(parts))
