"""Matching the items of two lists in order, in time that grows little faster than their length."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from difflib import SequenceMatcher

_MOST_PAIRS = 1000**2  # difflib's time grows with their number


def align(old: list[bytes], new: list[bytes]) -> dict[int, int]:
    """For each new line that was there before, its old position.

    Long lists are first cut at anchors, much as patience diff does.
    """
    if len(old) * len(new) <= _MOST_PAIRS:
        return _align_short(old, new)
    pairs: dict[int, int] = {}
    old_start = new_start = 0
    for old_end, new_end in [*_anchors(old, new), (len(old), len(new))]:
        if 0 < (old_end - old_start) * (new_end - new_start) <= _MOST_PAIRS:
            between = _align_short(old[old_start:old_end], new[new_start:new_end])
            pairs |= {new_start + j: old_start + i for j, i in between.items()}
        if new_end < len(new):
            pairs[new_end] = old_end
        old_start, new_start = old_end + 1, new_end + 1
    return pairs


def longest_rise(values: Sequence[int]) -> list[int]:
    """The positions of a longest subsequence that never falls."""
    tails: list[int] = []
    lengths = []
    for value in values:
        lengths.append(length := bisect_right(tails, value))
        tails[length : length + 1] = [value]
    positions: list[int] = []
    for position in reversed(range(len(values))):
        if lengths[position] == len(tails) - 1 - len(positions):
            positions.append(position)
    return positions[::-1]


def _align_short(old: list[bytes], new: list[bytes]) -> dict[int, int]:
    if old == new:
        return {i: i for i in range(len(new))}
    if set(old).isdisjoint(new):
        return {}
    blocks = SequenceMatcher(None, old, new).get_matching_blocks()
    return {j + step: i + step for i, j, size in blocks for step in range(size)}


def _anchors(old: list[bytes], new: list[bytes]) -> list[tuple[int, int]]:
    """Pair the first copies of a line, then the second ones, and keep most that do not cross."""
    places = defaultdict(list)
    for i in reversed(range(len(old))):
        places[old[i]].append(i)
    pairs = [(places[line].pop(), j) for j, line in enumerate(new) if places.get(line)]
    return [pairs[at] for at in longest_rise([i for i, _ in pairs])]
