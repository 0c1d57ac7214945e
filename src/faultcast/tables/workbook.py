"""The cells of a workbook, read in a process whose memory and time are capped.

A sheet is loaded as a full rectangle, with a copy of a shared string in each of its cells. So a few
bytes can ask for gigabytes, and no workbook format says so truthfully beforehand. When memory
runs out calamine aborts its process, which must not be the caller's.
"""

import io
import pickle
import subprocess
import sys
import zipfile
from contextlib import suppress
from typing import Any

from faultcast.errors import DataError
from faultcast.tables import limits

Grids = dict[str, list[list[Any]]]

_BASE_MEMORY = 128 * 1024**2
_COPIES = 3  # of a table: calamine's, Python's and the one that is sent back
_BYTES_A_SECOND = 4 * 1024**2  # far below calamine's speed


def read_grids(name: str, data: bytes) -> Grids:
    """The rows of each visible sheet, by its title."""
    if data.startswith(b"PK"):
        members = zipfile.ZipFile(io.BytesIO(data)).infolist()
        limits.check_bytes(name, sum(member.file_size for member in members))
    done = subprocess.run(
        [sys.executable, "-P", "-m", __name__],  # -P keeps the working folder's code from being run
        input=pickle.dumps((name, data, limits.most())),
        capture_output=True,
        start_new_session=True,  # a server finishes its requests after Ctrl-C
        check=False,
    )
    if done.returncode < 0 or b"MemoryError" in done.stderr:
        raise _too_large(name, limits.most())
    if done.returncode:
        raise _unreadable(name, "it seems damaged")
    limits.check_bytes(name, len(done.stdout))
    if isinstance(answer := pickle.loads(done.stdout), DataError):
        raise answer
    return answer


def _answer(name: str, data: bytes, most: limits.Most) -> Grids | DataError:
    import python_calamine as calamine

    _cap(_BASE_MEMORY + _COPIES * most.bytes, seconds=10 + most.bytes // _BYTES_A_SECOND)
    grids, cells = {}, 0
    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        for about in book.sheets_metadata:
            is_visible = about.visible == calamine.SheetVisibleEnum.Visible
            if is_visible and about.typ == calamine.SheetTypeEnum.WorkSheet:
                sheet = book.get_sheet_by_name(about.name, load_merged_cells=False)
                cells += sheet.height * sheet.width  # all sheets are held at once
                with limits.at_most(*most):
                    limits.check_shape(name, cells // max(sheet.width, 1), sheet.width)
                grids[about.name] = sheet.to_python()
    except calamine.CalamineError as error:
        return _too_large(name, most) if "limit" in str(error) else _unreadable(name, error)
    except DataError as error:
        return error
    return grids


def _cap(memory: int, seconds: int) -> None:
    with suppress(ImportError):  # Windows has no such limits
        import resource

        caps = {resource.RLIMIT_CORE: 0, resource.RLIMIT_CPU: seconds, resource.RLIMIT_AS: memory}
        for kind, cap in caps.items():
            with suppress(ValueError):  # a lower one holds already
                resource.setrlimit(kind, (cap, cap))


def _too_large(name: str, most: limits.Most) -> DataError:
    return limits.TableTooLargeError(
        f"{name} is too large to open within the limit of {most.bytes / 1024**2:,g} MB once "
        "unpacked. Remove any stray cells far from the table, or save it as CSV."
    )


def _unreadable(name: str, why: object) -> DataError:
    return DataError(
        f"{name} cannot be read as a workbook ({why}). Remove any password, or save it again as "
        ".xlsx or CSV."
    )


if __name__ == "__main__":
    pickle.dump(_answer(*pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
