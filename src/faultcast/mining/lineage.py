"""Giving each written line a number, and tying it to the line whose place it takes."""

from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from zlib import crc32

from faultcast.mining.edits import Edit
from faultcast.mining.history import History, Link
from faultcast.mining.lexing import CONTINUED, PLAIN
from faultcast.mining.versions import UNKNOWN_LINE

# Plain numbers, as arithmetic on an enum is slow.
BORN, DIED, LOGIC, KEPT = map(int, Link)
_WIDTH, _HASH, _STATE, _INDENT = 4, 1, 2, 3  # the layout of the table of lines


def id_at(ids: Sequence[int], position: int) -> int:
    return ids[position] if 0 <= position < len(ids) else UNKNOWN_LINE


class Lineage:
    """The growing tables of lines and links.

    An edit's ``old_ids`` hold the line above it, the lines that it removes, and the line below.
    """

    def __init__(self, history: History) -> None:
        self._lines = array("i", history.lines.tobytes())
        self._links = array("i", history.links.tobytes())

    def tables(self) -> dict[str, array[int]]:
        return {"lines": self._lines, "links": self._links}

    def state(self, line: int) -> int:
        return self._lines[line * _WIDTH + _STATE]

    def starts_indented_statement(self, ids: Sequence[int]) -> Iterator[bool]:
        for above, line in zip([UNKNOWN_LINE, *ids], ids, strict=False):
            yield self._lines[line * _WIDTH + _INDENT] > 0 and self.state(above) == PLAIN

    def place(self, change: int, edits: Sequence[Edit]) -> list[int]:
        """Record a change's lines, and give its patch for `Versions`."""
        patch: list[int] = []
        for edit in edits:
            ids = self._place(change, edit, self._unchanged(edit), LOGIC)
            patch += edit.new_start, len(edit.old.code), len(ids), *ids
        return patch

    def place_merged(self, change: int, edits: Sequence[Edit], brought: Sequence[int]) -> list[int]:
        """Like `place`, for a merge: most of the lines that it adds were written on a branch."""
        waiting = defaultdict(list)
        for line in reversed(brought):
            waiting[self._lines[line * _WIDTH + _HASH], max(self.state(line), CONTINUED)].append(
                line
            )
        patch: list[int] = []
        for edit in edits:
            known = self._unchanged(edit)
            for position, bare in enumerate(edit.new.bare):
                key = _hash(bare), max(edit.new.states[position], CONTINUED)
                if position not in known and (lines := waiting.get(key)):
                    known[position] = lines.pop()
            ids = self._place(change, edit, known, 0)
            patch += edit.new_start, len(edit.old.code), len(ids), *ids
        return patch

    def _unchanged(self, edit: Edit) -> dict[int, int]:
        """The new lines that differ from old ones in whitespace at most, with their numbers."""
        return {
            new: line
            for new, old in edit.kept.items()
            if edit.new.bare[new] == edit.old.bare[old]
            and edit.new.states[new] == self.state(line := edit.old_ids[old + 1])
        }

    def _place(self, change: int, edit: Edit, known: dict[int, int], logic: int) -> list[int]:
        """Number an edit's new lines. ``logic`` is 0 for a merge, whose branch did the work."""
        old_ids, lines, links = edit.old_ids[1:-1], self._lines, self._links
        ids, indents = [], edit.new.indents()
        for position, bare in enumerate(edit.new.bare):
            if position in known:
                ids.append(known[position])
            else:
                ids.append(len(lines) // _WIDTH)
                lines.extend((change, _hash(bare), edit.new.states[position], indents[position]))

        staying = set(edit.kept.values())
        gone = [position for position in range(len(old_ids)) if position not in staying]
        fresh = [position for position in range(len(ids)) if position not in edit.kept]
        forebears = [old_ids[i] for i in edit.erased or gone] or old_ids or [_neighbour(edit)]
        heirs = [ids[i] for i in edit.written or fresh] or ids or [_neighbour(edit)]

        written, erased = set(edit.written), set(edit.erased)
        for rank, new in enumerate(fresh):
            if new not in known and new not in edit.moved:
                kind = BORN | (logic if new in written else KEPT * edit.reflowed)
                links.extend(
                    (change, forebears[rank * len(forebears) // len(fresh)], ids[new], kind)
                )
        for rank, old in enumerate(gone if logic else ()):
            kind = DIED | (LOGIC if old in erased else 0)
            links.extend((change, old_ids[old], heirs[rank * len(heirs) // len(gone)], kind))
        for new, old in edit.kept.items():
            if new not in known:
                links.extend((change, old_ids[old], ids[new], BORN | DIED | KEPT))
        for new, (source, old) in edit.moved.items():
            links.extend((change, source.old_ids[old + 1], ids[new], BORN | DIED | KEPT))
        for new in edit.shifted[:1] if logic else ():
            links.extend((change, old_ids[edit.kept[new]], ids[new], LOGIC))
        return ids


def _neighbour(edit: Edit) -> int:
    """The line that a pure insertion or removal belongs with.

    That is the one above, unless a blank line sets the block off from it. A whole function thus
    goes with the gap between functions, and a statement with the function around it.
    """
    first = (edit.new.bare or edit.old.bare or [b""])[0]
    return edit.old_ids[0] if first else edit.old_ids[-1]


def _hash(bare: bytes) -> int:
    return crc32(bare) >> 1
