"""What a merge does of its own, as against what it brings in."""

from collections.abc import Sequence

from faultcast.mining.patches import FileChange


def own_work(files: list[FileChange], others: Sequence[list[FileChange]]) -> list[FileChange]:
    """A merge's hunks that differ from every parent, as ``git diff --cc`` finds them."""
    for other in others:
        theirs = {change.path: change for change in other}
        files = [_overlap(change, theirs[change.path]) for change in files if change.path in theirs]
        files = [change for change in files if change.patch != b""]
    return files


def _overlap(change: FileChange, other: FileChange) -> FileChange:
    if not (change.patch and other.patch):
        return change._replace(patch=b"") if other.patch == b"" else change
    taken = {line for span in _new_spans(other) for line in span}
    hunks = zip(change.patch.split(b"\n@@ -")[1:], _new_spans(change), strict=True)
    kept = (b"\n@@ -" + text for text, span in hunks if not taken.isdisjoint(span))
    return change._replace(patch=b"".join(kept))


def _new_spans(change: FileChange) -> list[range]:
    """The gaps around each hunk's new lines, so that a removal has one too."""
    return [range(h.new_start, h.new_start + h.new_text.count(b"\n") + 1) for h in change.hunks()]
