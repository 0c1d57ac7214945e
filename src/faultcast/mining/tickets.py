"""A user's list of fixes: ticket keys and commit ids, one a line or in a tracker's export."""

import io
import json
import re
from pathlib import Path
from typing import TYPE_CHECKING

from faultcast import progress
from faultcast.errors import DataError, SettingsError
from faultcast.tables import words

if TYPE_CHECKING:
    from faultcast.tables.sheet import Sheet

KEY = re.compile(r"(?<![\w-])[A-Z][A-Z0-9_]*-\d+\b|#\d+\b")
COMMIT_ID = re.compile(r"[0-9A-F]{7,64}")
_LARGEST = 2**26
_URL = re.compile(
    r"HTTPS?://\S*?(?:/(?:ISSUES|PULL|MERGE_REQUESTS|BROWSE|ISSUE|TICKET|EDIT|COMMITS?)/|\?ID=)"
    r"([\w-]+)(?:[/?#&.]\S*)?"
)
_TABULAR = re.compile(r"[,;\t|:\0]")  # in a header, JSON or a workbook
_GROUPED = re.compile(r"\d{1,3}(?:[,.'’\s]\d{3})+")
# The likeliest first. Beside the key or number that people cite, an export has a database's id.
_HEADINGS = (
    *("issuekey", "key", "ticketkey", "identifier", "number", "issuenumber", "iid", "ticket"),
    *("issue", "commit", "commitid", "commithash", "sha", "hash", "url", "id", "issueid", "bugid"),
)


def read_list(path: Path, content: bytes | None = None) -> frozenset[str]:
    """The entries, in upper case. ``content`` is the file's, if it is not to be read from disk."""
    if (path.stat().st_size if content is None else len(content)) > _LARGEST:
        raise SettingsError(f"{path} is over 64 MiB, the limit for a list of fixes.")
    content = path.read_bytes() if content is None else content
    text = content.decode(json.detect_encoding(content), "replace")  # entries are ASCII
    lines = [line for line in text.splitlines() if re.search(r"\w", line) and line[:2] != "# "]
    openings = [_opening(line) for line in lines]
    others = (line for line, opening in zip(lines, openings, strict=True) if not opening)
    entries: list[str] = []  # with a blank for each row that gives none
    cause = ""
    if any(map(_TABULAR.search, others)):
        try:
            entries = _from_table(path.name, content)
        except DataError as error:
            cause = f" As a table: {error}"
    if not entries and sum(map(bool, openings)) >= len(lines) / 2:
        entries = [entry for opening in openings for entry in opening or [""]]
    if not entries:
        raise SettingsError(
            f"{path} lists no fixes. Start each line with a ticket key, such as APP-12 or #12, or "
            f"with a commit id, or give a table with a column of them.{cause}"
        )
    if blank := entries[1:].count(""):  # the first may be a heading
        progress.note(f"Skipped {words.count(blank, 'row')} of {path} with no ticket or commit.")
    return frozenset(entries) - {""}


def _entry(cell: str) -> str:
    """The key or id that a whole cell gives. Seven digits or more may be a ticket or a commit."""
    word = cell.strip().upper()
    if url := _URL.fullmatch(word):
        word = url[1]
    word = re.sub(r"(?<=\d)[.,]00?$", "", word)  # a spreadsheet took it for a quantity
    if _GROUPED.fullmatch(word):
        word = re.sub(r"\D", "", word)
    if word.isdecimal() and len(word) < 7:
        return f"#{int(word)}"
    return word if KEY.fullmatch(word) or COMMIT_ID.fullmatch(word) else ""


def _opening(line: str) -> list[str]:
    """The entry that starts a line, or all of them if it holds nothing else."""
    cells = [cell.strip("\"'[]:*") for cell in re.split(r"[,;\s]+", line)]
    entries = [_entry(cell) for cell in cells if cell.strip("-")]
    is_run = all(entries) and not any(cell.isdecimal() for cell in cells[1:])
    return entries if is_run else list(filter(None, entries[:1]))


def _from_table(name: str, content: bytes) -> list[str]:
    from faultcast.tables.reading import read_stream

    sheet = read_stream(name, io.BytesIO(content), lambda sheet: bool(_best_column(sheet)))
    return _best_column(sheet)


def _best_column(sheet: Sheet) -> list[str]:
    """The column of entries, by its heading or else by its cells."""
    # A table with no header has given up its first row for one.
    columns = {name: [name, *column.strings()] for name, column in sheet.columns.items()}
    found = {name: each for name in columns if any(each := list(map(_entry, columns[name])))}
    if heading := words.first_named(_HEADINGS, found):
        return found[heading]

    def merit(entries: list[str]) -> tuple[int, bool]:
        distinct = set(entries) - {""}
        return len(distinct), not all(entry.lstrip("#").isdecimal() for entry in distinct)

    best = max(found.values(), key=merit, default=[])
    return best if 2 * merit(best)[0] >= len(sheet) else []
