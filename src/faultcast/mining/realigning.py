"""Undoing git's matches of stray lines, which cut a re-indented block into unrelated hunks."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

from faultcast.mining.patches import Hunk

_LONGEST_GAP = 4  # a few braces and blank lines
_SHORTEST_LINE = 6


def rejoin(hunks: Sequence[Hunk], content: Callable[[], list[bytes]]) -> Iterator[Hunk]:
    """Join neighbours if one writes a line that another removes. ``content`` is the new file."""
    for run in _runs(hunks):
        if len(run) > 1 and _trade_lines(run):
            lines = content()
            spans = (lines[_end(above) : below.new_start] for above, below in pairwise(run))
            gaps = [b"".join(b"\n" + line for line in span) for span in spans] + [b""]
            yield run[0]._replace(
                old_text=b"".join(hunk.old_text + gap for hunk, gap in zip(run, gaps, strict=True)),
                new_text=b"".join(hunk.new_text + gap for hunk, gap in zip(run, gaps, strict=True)),
            )
        else:
            yield from run


def _end(hunk: Hunk) -> int:
    return hunk.new_start + hunk.new_text.count(b"\n")


def _runs(hunks: Sequence[Hunk]) -> list[list[Hunk]]:
    runs: list[list[Hunk]] = []
    for hunk in hunks:
        if runs and hunk.new_start - _end(runs[-1][-1]) <= _LONGEST_GAP:
            runs[-1].append(hunk)
        else:
            runs.append([hunk])
    return runs


def _trade_lines(run: Sequence[Hunk]) -> bool:
    removed: set[bytes] = set()
    written: set[bytes] = set()
    for hunk in run:
        texts = hunk.old_text, hunk.new_text
        old, new = (set(text.translate(None, b" \t\r").split(b"\n")) for text in texts)
        removed |= old - new
        written |= new - old
    return any(len(line) >= _SHORTEST_LINE for line in removed & written)
