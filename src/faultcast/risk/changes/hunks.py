"""Where to start reading: each piece of a change, scored as if it were the whole."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from faultcast.forms.linear import Linear
from faultcast.mining.activity import Numbers
from faultcast.mining.edits import Counts, Edit
from faultcast.mining.places import Place, places_in
from faultcast.risk.changes import reasons
from faultcast.risk.changes.features import gather
from faultcast.risk.changes.reading import File, Reading, counts_of
from faultcast.risk.changes.result import Hunk

_GAP = 7  # changed lines this near are read together, as in a diff with three lines of context
_REACH = 100  # lines each way, or every hunk of a huge function would cost the whole of it


@dataclass
class _Piece:
    """Changed lines that lie together in one function, or outside any."""

    place: Place | None
    start_line: int
    end_line: int
    edits: list[Edit] = field(default_factory=list)


def rank_hunks(reading: Reading, form: Linear) -> list[Hunk]:
    """A hunk's neighbourhood is the function that it lands in."""
    past, files = reading.past, reading.files
    found = [(n, piece) for n, file in enumerate(files) for piece in _pieces(reading, file)]
    if not found:
        return []
    versions = [np.array(past.activity.versions.lines(file.row), np.intp) for file in files]
    lines = [_lines_around(piece, versions[n]) for n, piece in found]
    counts = [counts_of(piece.edits) for _, piece in found]
    commit = np.full(len(found), reading.n_commits)

    facts = {name: column[[n for n, _ in found]] for name, column in reading.facts.items()}
    facts |= dict(zip(Counts._fields, np.array(counts).T, strict=True)) | past.heat(lines, commit)
    risks = form.probability(gather(facts, np.arange(len(found)), len(found)))
    fixes: dict[int, list[int]] = defaultdict(list)
    for row, writer in zip(*(each.tolist() for each in past.writers(lines, commit)), strict=True):
        fixes[row] += [writer] * (writer in past.activity.fixes.why)

    hunks = []
    for row in np.argsort(-risks, kind="stable").tolist():
        file, piece = files[found[row][0]], found[row][1]
        function = piece.place.function if piece.place else None
        why = reasons.for_hunk(counts[row], function, fixes[row], past.activity)
        name, is_deleted = function.name if function else None, not file.change.blob
        hunks.append(Hunk(file.path, piece.start_line, piece.end_line, name, is_deleted, why))
    return hunks


def _pieces(reading: Reading, file: File) -> list[_Piece]:
    source = reading.effects.source_of(file.change)
    places, last = places_in(source, parsed=True), int(source.metrics.get("lines", 2**31))
    starts = [place.start_line for place in places]
    pieces: list[_Piece] = []
    for edit, positions in _changed(file.edits):
        chosen: dict[int, set[int]] = defaultdict(set)
        for position in positions:
            line = max(min(edit.new_start + position + 1, last), 1)
            place = places[at - 1] if (at := bisect_right(starts, line)) else None
            place = place if place and line <= place.end_line else None
            if not pieces or pieces[-1].place is not place or line > pieces[-1].end_line + _GAP:
                pieces.append(_Piece(place, line, line))
            pieces[-1].end_line = line
            chosen[len(pieces) - 1].add(position)
        for rank, (index, inside) in enumerate(chosen.items()):
            pieces[index].edits.append(_part_of(edit, inside, erased=edit.erased * (rank == 0)))
    return pieces or [_Piece(None, 1, 1)]


def _changed(edits: Sequence[Edit]) -> Iterator[tuple[Edit, list[int]]]:
    """The new lines to read. What is erased is pointed to by the line above it."""
    with_logic = [e for e in edits if e.written or e.erased or e.shifted or e.moved]
    for edit in with_logic:
        positions = sorted({*edit.written, *edit.shifted, *edit.moved})
        yield edit, positions or [0 if edit.new.code else -1]
    if not with_logic:
        with_code = (edit for edit in edits if any(edit.new.code) and not edit.in_tests)
        yield from ((edit, [0]) for edit in list(with_code) or edits[:1])


def _part_of(edit: Edit, positions: set[int], erased: list[int]) -> Edit:
    def among(ascending: list[int]) -> list[int]:
        return ascending[bisect_right(ascending, low - 1) : bisect_right(ascending, high)]

    low, high = min(positions), max(positions)
    moved = {at: edit.moved[at] for at in positions if at in edit.moved}
    shifted = among(edit.shifted)
    return replace(edit, written=among(edit.written), shifted=shifted, moved=moved, erased=erased)


def _lines_around(piece: _Piece, version: Numbers) -> Numbers:
    span = piece.place or piece
    start = max(span.start_line, piece.start_line - _REACH)
    end = min(span.end_line, piece.end_line + _REACH)
    erased = [edit.old_ids[position + 1] for edit in piece.edits for position in edit.erased]
    return np.append(version[start - 1 : end], np.array(erased, np.intp))
