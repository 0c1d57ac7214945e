"""What a hunk does to the code: which lines it changes, and which it only dresses or moves."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from faultcast.mining.aligning import align
from faultcast.mining.lexing import PLAIN, Lines
from faultcast.mining.patches import Hunk

_SHORTEST_MOVE = 3  # lines; moving fewer is likelier to reorder logic than to tidy it
_OPTIONAL = re.compile(rb",(?=[)\]}]|$)|;(?=}|$)")
_CONDITION_SIGN = re.compile(rb"&&|\|\||[=!<>]=| [<>?] ")
_CONDITIONS = frozenset(
    b"if elif elsif unless while until for foreach case when match switch and or not".split()
)
_HANDLERS = frozenset(
    b"try catch except finally rescue ensure throw raise panic goto defer assert unwrap "
    b"err error errno Err Error Errno".split()
)
_ONLY_WORDS = re.sub(rb"\W", b" ", bytes(range(256)))  # splitting beats a search for \b
_INLINE_TESTS = re.compile(rb"(?:#\[cfg\(test\)\]\s+)?mod tests? \{")  # as Rust has them
_CALL = re.compile(rb"\w\(")
_STRING = re.compile(rb""""[^"\n]*"|'[^'\n]*'""")


@dataclass(slots=True)
class Edit:
    """A hunk, read. Positions count from its first line, on its old or its new side.

    Attributes
    ----------
    kept
        For each new line whose code or comment was there before, the old line.
    erased, written
        The old and the new lines of code that have no counterpart.
    shifted
        The kept lines that start a statement at another indent, where indentation is code.
    reflowed
        Whether it breaks the same code into other lines. None is then erased or written.
    moved
        For each new line that was moved here, the edit and the position that it left.
    in_tests
        Whether it is to tests that live in a source file. None of it is then erased or written.
    """

    old_start: int
    new_start: int
    old: Lines
    new: Lines
    kept: dict[int, int]
    erased: list[int]
    written: list[int]
    shifted: list[int] = field(default_factory=list)
    reflowed: bool = False
    moved: dict[int, tuple[Edit, int]] = field(default_factory=dict)
    in_tests: bool = False
    old_ids: Sequence[int] = ()


class Counts(NamedTuple):
    """What a change does to one file. Lines of logic are those that it writes or erases."""

    added: int = 0
    removed: int = 0
    written: int = 0
    erased: int = 0
    moved: int = 0
    places: int = 0
    conditions_written: int = 0
    conditions_erased: int = 0
    handlers: int = 0
    calls: int = 0
    deepest: int = 0
    tests: int = 0


def compare(hunk: Hunk, old: Lines, new: Lines) -> Edit:
    old_start, new_start = hunk.old_start, hunk.new_start
    kept = _common_lines(old, new) if old.code and new.code else {}
    if _INLINE_TESTS.match(hunk.heading) or _INLINE_TESTS.match(hunk.new_text.lstrip()):
        return Edit(old_start, new_start, old, new, kept, [], [], in_tests=True)
    staying = set(kept.values())
    erased = [i for i, code in enumerate(old.code) if code and i not in staying]
    written = [i for i, code in enumerate(new.code) if code and i not in kept]
    if erased and written and _flowed(old) == _flowed(new):
        return Edit(old_start, new_start, old, new, kept, [], [], reflowed=True)
    return Edit(old_start, new_start, old, new, kept, erased, written)


def untouched(hunk: Hunk, old: Lines, new: Lines) -> Edit:
    """The same lines, read again from another state."""
    kept = {position: position for position in range(len(new.code))}
    return Edit(hunk.old_start, hunk.new_start, old, new, kept, [], [])


def _common_lines(old: Lines, new: Lines) -> dict[int, int]:
    before, after = (
        [code or b"\0" + bare for code, bare in zip(side.code, side.bare, strict=True)]
        for side in (old, new)
    )
    return align(before, after)


def _flowed(lines: Lines) -> bytes:
    """The code, less what formatters choose: line breaks, quotes and optional separators."""
    return _OPTIONAL.sub(b"", b"".join(lines.code)).replace(b"'", b'"')


def find_shifts(edit: Edit, state: int) -> None:
    """Note the statements that change their indent. ``state`` is that of the line above."""
    if edit.kept:
        before, after = edit.old.indents(), edit.new.indents()
        above = [state, *edit.new.states]
        edit.shifted = [
            new
            for new, old in edit.kept.items()
            if after[new] != before[old]
            and above[new] == PLAIN
            and edit.new.code[new][:1] not in b")]}"
        ]


def find_moves(edits: Sequence[Edit]) -> None:
    """Pair runs of erased lines with equal runs of written ones, across a commit's files."""
    gone = [(edit, i) for edit in edits if len(edit.erased) >= _SHORTEST_MOVE for i in edit.erased]
    if not gone:
        return
    codes: list[bytes | None] = [edit.old.code[i] for edit, i in gone]
    starts = defaultdict(list)
    for start in reversed(range(len(codes))):
        starts[tuple(codes[start : start + _SHORTEST_MOVE])].append(start)
    for edit in edits:
        for position, source in _runs([edit.new.code[i] for i in edit.written], codes, starts):
            edit.moved[edit.written[position]] = gone[source]
        edit.written = [i for i in edit.written if i not in edit.moved]
    left = {(id(edit), i) for (edit, i), code in zip(gone, codes, strict=True) if code is None}
    for edit in edits if left else ():
        edit.erased = [i for i in edit.erased if (id(edit), i) not in left]


def _runs(
    written: list[bytes],
    codes: list[bytes | None],
    starts: dict[tuple[bytes | None, ...], list[int]],
) -> Iterator[tuple[int, int]]:
    """Matching positions in the two lists. A match uses up its place in ``codes``."""
    position = 0
    while position + _SHORTEST_MOVE <= len(written):
        opening = written[position : position + _SHORTEST_MOVE]
        candidates = starts.get(tuple(opening)) if sum(map(len, opening)) >= 20 else None
        if not candidates:
            position += 1
        elif codes[(source := candidates.pop()) : source + _SHORTEST_MOVE] == opening:
            while position < len(written) and codes[source : source + 1] == [written[position]]:
                yield position, source
                codes[source] = None
                position, source = position + 1, source + 1


def count(edits: Sequence[Edit]) -> Counts:
    """Sum up what one file's edits do to its logic."""
    written = [edit.new.spaced[i] for edit in edits for i in edit.written + edit.shifted[:1]]
    erased = [edit.old.spaced[i] for edit in edits for i in edit.erased]
    new_text, old_text = (
        _STRING.sub(b'""', b"\n".join(written)),
        _STRING.sub(b'""', b"\n".join(erased)),
    )
    new_words, old_words = (text.translate(_ONLY_WORDS).split() for text in (new_text, old_text))
    return Counts(
        written=len(written),
        erased=len(erased),
        moved=sum(len(edit.moved) for edit in edits),
        places=sum(bool(edit.written or edit.erased or edit.shifted) for edit in edits),
        conditions_written=_count_conditions(new_text, new_words),
        conditions_erased=_count_conditions(old_text, old_words),
        handlers=sum(map(_HANDLERS.__contains__, new_words + old_words)),
        calls=len(_CALL.findall(new_text)),
        deepest=max((len(line) - len(line.lstrip()) for line in written or erased), default=0),
        tests=sum(edit.in_tests for edit in edits),
    )


def _count_conditions(text: bytes, words: list[bytes]) -> int:
    return len(_CONDITION_SIGN.findall(text)) + sum(map(_CONDITIONS.__contains__, words))
