"""A small file that stands for a huge table is refused before that table is built."""

import io
import re
import zipfile
from concurrent.futures import ThreadPoolExecutor

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from faultcast.tables import limits, load_table
from faultcast.tables.limits import TableTooLargeError
from faultcast.tables.workbook import read_grids

ROWS, LONG = 1000, "x" * 5000  # 5 MB once each row has its copy
NUMBERS = {"loc": range(ROWS), "bug": [0, 0, 1, 1] * (ROWS // 4)}
SPREADSHEET = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"


def workbook(path, cells, edit, parts=()):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for row in [("loc", "bug"), *zip(*NUMBERS.values(), strict=True)]:
        book.active.append(row)
    for place, value in cells.items():
        book.active[place] = value
    book.save(saved)
    with zipfile.ZipFile(saved) as old, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as new:
        edited = {name: edit(old.read(name).decode()) for name in old.namelist()}
        for name, xml in (edited | dict(parts)).items():
            new.writestr(name, xml)
    return path


def check_needs_5_mb(path):
    assert path.stat().st_size < 100_000
    with limits.at_most(bytes=4_500_000), pytest.raises(TableTooLargeError, match="once unpacked"):
        load_table(path)
    with limits.at_most(bytes=5_500_000):
        assert len(load_table(path)) == ROWS


@pytest.mark.parametrize(
    ("cells", "options"),
    [
        ([LONG] * ROWS, {}),
        (pa.array([LONG] * ROWS).dictionary_encode(), {}),
        ([[{"text": LONG}]] * ROWS, {}),
        (pa.array([LONG.encode()] * ROWS, pa.binary(len(LONG))), {}),
        ([LONG] * ROWS, {"use_dictionary": False, "column_encoding": {"a.b": "DELTA_BYTE_ARRAY"}}),
    ],
    ids=["text", "category", "nested", "fixed width", "shared prefixes"],
)
def test_a_value_that_parquet_stores_once_counts_in_every_row(cells, options, tmp_path):
    pq.write_table(pa.table({"a.b": cells, **NUMBERS}), tmp_path / "table", **options)

    check_needs_5_mb(tmp_path / "table")


def test_a_shared_string_counts_in_every_cell(tmp_path):
    def share(xml):
        return re.sub(r'<c r="(C\d\d+|C[2-9])".*?</c>', r'<c r="\1" t="s"><v>0</v></c>', xml)

    def inline(xml):
        return re.sub(r'<c r="([A-C])1".*?</c>', lambda found: header[found[1]], xml)

    header = {
        column: f'<c r="{column}1" t="inlineStr"><is><t>{name}</t></is></c>'
        for column, name in zip("ABC", ["loc", "bug", "remark"], strict=True)
    }
    strings = {"xl/sharedStrings.xml": f'<sst xmlns="{SPREADSHEET}"><si><t>{LONG}</t></si></sst>'}
    cells = {f"C{row + 1}": 0 for row in range(ROWS + 1)}

    check_needs_5_mb(workbook(tmp_path / "a", cells, lambda xml: share(inline(xml)), strings))


def test_a_sheet_is_as_large_as_its_cells_whatever_it_declares(tmp_path):
    def declare(extent):
        return lambda xml: re.sub(r'(?<=<dimension ref=")[^"]*', extent, xml)

    with pytest.raises(TableTooLargeError, match="stray cells"):
        load_table(workbook(tmp_path / "a", {"ZZ1000000": 1}, declare("A1")))
    assert len(load_table(workbook(tmp_path / "b", {}, declare("A1:XFD1048576")))) == ROWS


def test_cells_with_no_address_cannot_hide_a_sheet_s_size(tmp_path):
    rows = f'<row r="1002">{"<c><v>1</v></c>" * 9000}</row><row r="999999"><c><v>1</v></c></row>'
    path = workbook(tmp_path / "a", {}, lambda x: x.replace("</sheetData>", f"{rows}</sheetData>"))

    with pytest.raises(TableTooLargeError, match="stray cells"):
        load_table(path)


def test_an_opendocument_sheet_is_bounded_while_it_loads(tmp_path):
    def sheet(rows):
        cell = f'<table:table-cell office:value-type="string" office:string-value="{LONG}"/>'
        row = f'<table:table-row table:number-rows-repeated="{rows}">{cell}</table:table-row>'
        with zipfile.ZipFile(tmp_path / "a.ods", "w") as book:
            book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
            book.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
            book.writestr("content.xml", f'<table:table table:name="a">{row}</table:table>')
        return (tmp_path / "a.ods").read_bytes()

    with limits.at_most(bytes=1_000_000):
        assert read_grids("a.ods", sheet(2)) == {"a": [[LONG], [LONG]]}
        with pytest.raises(TableTooLargeError, match="too large to open"):
            read_grids("a.ods", sheet(100_000))


def test_a_tighter_limit_holds_only_in_its_own_block_and_thread(tmp_path):
    pq.write_table(pa.table(NUMBERS), path := tmp_path / "table")

    with ThreadPoolExecutor() as others, limits.at_most(cells=ROWS):
        assert len(others.submit(load_table, path).result()) == ROWS
        with pytest.raises(TableTooLargeError, match="1,000 cells"):
            load_table(path)
    assert len(load_table(path)) == ROWS
