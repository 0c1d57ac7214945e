"""However a table was saved, it reads as the clean file does, or is refused with a reason."""

import bz2
import csv
import gzip
import io
import json
import lzma
import sys
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from faultcast.errors import DataError
from faultcast.tables import Roles, limits, load_like, load_table

LOC = Roles(features=("loc",), ids=("file",))
shared_folder = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


def as_csv(frame, **options):
    return frame.to_csv(**{"index": False, "lineterminator": "\n"} | options)


def as_bytes(write, **options):
    write(content := io.BytesIO(), **options)
    return content.getvalue()


def zipped(**files):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


def workbook(**sheets):
    with pd.ExcelWriter(content := io.BytesIO(), engine="openpyxl") as writer:
        for title, frame in sheets.items():
            frame.to_excel(writer, sheet_name=title, index=False)
    return content.getvalue()


def as_arff(frame):
    kinds = ["string", "integer", "real", "{core, web, data}", "numeric"]
    lines = [f"@attribute {name} {kind}\n" for name, kind in zip(frame, kinds, strict=True)]
    return f"% modules\n@relation r\n{''.join(lines)}@data\n{as_csv(frame, header=False)}"


SAVED_AS = {
    "csv": as_csv,
    "tabs": lambda f: as_csv(f, sep="\t"),
    "bars": lambda f: as_csv(f, sep="|"),
    "spaces": lambda f: as_csv(f, sep=" "),
    "spaces after commas": lambda f: as_csv(f).replace(",", ", "),
    "decimal commas": lambda f: as_csv(f, sep=";", decimal=","),
    "quoted decimal commas": lambda f: as_csv(f, decimal=","),
    "thousands": lambda f: as_csv(f.assign(loc=f["loc"].map("{:,}".format))),
    "german": lambda f: as_csv(
        f.assign(loc=[f"{n:,}".replace(",", ".") for n in f["loc"]]), sep=";", decimal=","
    ),
    "percent": lambda f: as_csv(f.assign(ratio=f.ratio.map("{:.0%}".format))),
    "single quotes": lambda f: as_csv(f, quotechar="'", quoting=csv.QUOTE_ALL),
    "windows": lambda f: as_csv(f, lineterminator="\r\n").encode("cp1252"),
    "byte order mark": lambda f: as_csv(f).encode("utf-8-sig"),
    "utf-16": lambda f: as_csv(f, sep="\t").encode("utf-16"),
    "titles": lambda f: "Metrics; release 2\nExported,2024\n\n" + as_csv(f),
    "empty rows": lambda f: as_csv(f).replace("\n", "\n,,,,\n \n\n"),
    "trailing commas": lambda f: as_csv(f).replace("\n", ",\n"),
    "files joined": lambda f: as_csv(f[:30]) + as_csv(f[30:]),
    "total": lambda f: as_csv(f) + f"Total,{f['loc'].sum()},,,{f.bugs.sum()}\n",
    "footer": lambda f: as_csv(f) + "Made by our metrics tool\n",
    "pandas index": lambda f: as_csv(f, index=True),
    "repeated column": lambda f: as_csv(pd.concat([f, f[["loc", "bugs"]]], axis=1)),
    "gzip": lambda f: gzip.compress(as_csv(f).encode()),
    "bzip2": lambda f: bz2.compress(as_csv(f).encode()),
    "xz": lambda f: lzma.compress(as_arff(f).encode()),
    "zstd": lambda f: pa.compress(as_csv(f).encode(), "zstd", asbytes=True),
    "zip": lambda f: zipped(inside=as_csv(f)),
    "arff": as_arff,
    "excel": lambda f: workbook(Metrics=f),
    "excel with a margin": lambda f: as_bytes(f.to_excel, startrow=3, startcol=2, index=False),
    "parquet": lambda f: as_bytes(f.to_parquet),
    "parquet indexed by file": lambda f: as_bytes(f.set_index("file").to_parquet),
    "json lines": lambda f: f.to_json(orient="records", lines=True),
    "json records": lambda f: f.to_json(orient="records"),
    "json columns": lambda f: f.to_json(),
    "json split": lambda f: f.to_json(orient="split"),
    "json table": lambda f: f.to_json(orient="table"),
    "json by file": lambda f: f.set_index("file").to_json(orient="index"),
    "json lists": lambda f: json.dumps(f.to_dict("list")),
    "json request": lambda f: json.dumps({"rows": f.to_dict("records")}),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_every_form_of_a_table_reads_the_same(form, modules, saved):
    table = load_table(saved(SAVED_AS[form](modules), "table"))

    assert table.X.to_dict("list") == modules[["loc", "ratio", "team"]].to_dict("list")
    assert_array_equal(table.y, modules.bugs > 0)
    assert_array_equal(table.ids, modules.file)
    assert_array_equal(table.rows, range(60))
    assert table.checksum == load_table(modules).checksum


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16-le"])
@pytest.mark.parametrize("name", ["µs", "N°", "€uro", "naïve’s", "Größe"])
def test_one_accented_name_is_enough_to_read_it_right(name, encoding, saved):
    table = load_like(saved(f"file,loc\n{name}0.c,5\n".encode(encoding)), LOC)

    assert list(table.ids) == [f"{name}0.c"]
    assert len(table.notes) == (encoding == "cp1252")


def test_a_dash_reads_standard_input(modules, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(as_csv(modules).encode())))

    assert load_table("-").checksum == load_table(modules).checksum


@shared_folder
@given(
    names=st.lists(st.text("ab,;|\t\"' é\n", max_size=6), min_size=1, max_size=8),
    separator=st.sampled_from(",;\t|"),
    decimal=st.sampled_from(".,"),
)
def test_punctuation_in_names_never_shifts_a_cell(names, separator, decimal, saved):
    frame = pd.DataFrame({"file": [f"x{name}x" for name in names], "loc": 2.5, "cc": 7})

    table = load_like(saved(as_csv(frame, sep=separator, decimal=decimal)), LOC, id="file")

    assert list(table.ids) == list(frame.file)
    assert list(table.X["loc"]) == [2.5] * len(names)


@shared_folder
@given(form=st.sampled_from(list(SAVED_AS)), share=st.floats(0, 1))
def test_a_file_cut_off_anywhere_is_read_or_refused(form, share, modules, saved):
    content = saved(SAVED_AS[form](modules)).read_bytes()

    try:
        table = load_table(saved(content[: int(share * len(content))]))
    except DataError as error:
        assert "table.csv" in str(error)
    else:
        assert_array_equal(table.y, modules.bugs[: len(table)] > 0)


def test_arff_with_quotes_comments_gaps_and_stray_spaces(saved):
    text = """
      % a comment
    @RELATION  two words
    @ATTRIBUTE\t'file name'\tSTRING
    @attribute "v(g) total"   NUMERIC  % McCabe
    @attribute when date "yyyy-MM-dd"
    @attribute class{'not buggy',buggy}
    @DATA
    'a, b.c' , 3 , 2024-01-02 , 'not buggy'

    % another
    "it's.c",?,2024-01-01,buggy
    """

    table = load_table(saved(text))

    assert list(table.ids) == ["a, b.c", "it's.c"]
    assert_array_equal(table.X["v(g) total"], [3, np.nan])
    assert list(table.y) == [False, True]
    assert list(table.times) == [1704153600, 1704067200]


def test_cells_left_out_of_a_sparse_row_are_zero_or_the_first_value(saved):
    head = "@relation r\n@attribute loc integer\n@attribute cc real\n@attribute bug {no,yes}\n"

    table = load_table(saved(head + "@data\n{0 12, 2 yes}\n{1 3.5}\n{0 ?}\n"))

    assert_array_equal(table.X, [[12, 0], [0, 3.5], [np.nan, 0]])
    assert list(table.y) == [True, False, False]


def test_nested_json_is_flattened(saved):
    rows = [{"size": {"loc": n}, "bug": n > 5} for n in (3, 9)]

    assert load_table(saved(json.dumps(rows))).X.to_dict("list") == {"size.loc": [3, 9]}


def test_the_sheet_with_labels_is_found_among_others(modules, saved):
    about = pd.DataFrame({"Column": ["loc"], "Meaning": ["Lines of code"]})
    path = saved(workbook(About=about, Empty=pd.DataFrame(), Data=modules), "book.xlsx")

    table = load_table(path)

    assert len(table) == 60
    assert "Read sheet 'Data'" in table.notes[0]


def test_a_sheet_whose_labels_are_still_blank_is_not_the_one_to_learn_from(modules, saved):
    path = saved(workbook(Next=modules[:20].assign(bugs=None), Last=modules), "book.xlsx")

    assert len(load_table(path)) == 60


def test_one_of_several_labelled_sheets_must_be_named(modules, saved):
    path = saved(workbook(Old=modules, New=modules[:20]), "book.xlsx")

    with pytest.raises(DataError, match=r"'Old', 'New'.*book.xlsx#Old"):
        load_table(path)
    assert len(load_table(f"{path}#new")) == 20


def test_a_sheet_can_be_named_in_a_workbook_under_the_home_folder(modules, saved, monkeypatch):
    path = saved(workbook(Old=modules, New=modules[:20]), "book.xlsx")
    monkeypatch.setenv("HOME", str(path.parent))

    assert len(load_table("~/book.xlsx#New")) == 20


def test_short_rows_keep_their_place(saved):
    table = load_like(saved("file,loc,cc\na,1\n\nb,2,2\nc,3\nd,4\ne,5,5\n"), LOC)

    assert list(table.X["loc"]) == [1, 2, 3, 4, 5]
    assert "3 rows shorter" in table.notes[0]


def test_a_function_named_sum_is_not_a_total(saved):
    assert list(load_like(saved("file,loc\nadd,4\nmul,9\nsum,30\n"), LOC).ids)[-1] == "sum"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("\n \n", "is empty"),
        ("loc,bug\n", "no data rows"),
        ("12,3,1\n40,5,0\n", "no header"),
        ("file,loc,bug\na,1,0\nb,c,2,1\n", "Row 2 .* 4 cells under a header of 3"),
        ('file,loc,bug\n"a,1,0\nb,2,1\nc,3,1\n', "never closed"),
        ('loc,bug,file\n1,0,a\n2,1,"b\n3,1,c\n', "never closed"),
        ("loc;bug\n1.234;0\n12;1\n", "decimals or thousands"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\0\x01", "not a table"),
        (gzip.compress(b"loc,bug\n" * 99)[:30], "cut off"),
        (b"PAR1\0\0\0", "not a whole Parquet"),
        (zipped(a="x", b="y"), "name one table"),
        ('[{"loc": 1}, {"loc"', "not valid JSON"),
        ("[[1, 2], [3, 4]]", "not an object"),
        ("@relation r\n@attribute a real\n@attribute b real\n@data\n1,2\n5%\n", "ARFF at line 6"),
        ("[" * 100_000, "levels deep"),
        ('{"a":' * 20 + "1" + "}" * 20, "levels deep"),
        ("a," * 10_001 + "b\n", "10,000 columns"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_an_unreadable_file_is_refused_with_the_cause(content, message, saved):
    with pytest.raises(DataError, match=message):
        load_table(saved(content))


def test_a_folder_or_a_misspelt_path_is_refused(saved):
    path = saved("loc,bug\n", "metrics.csv")

    with pytest.raises(DataError, match="Cannot read"):
        load_table(path.parent)
    with pytest.raises(DataError, match=r"Did you mean .*metrics\.csv"):
        load_table(path.with_name("metrcs.csv"))


@pytest.mark.parametrize("pack", [gzip.compress, lambda data: zipped(table=data)])
def test_the_size_limit_holds_for_the_unpacked_table(pack, saved):
    with limits.at_most(bytes=10_000), pytest.raises(DataError, match="once unpacked"):
        load_table(saved(pack(b"1,0\n" * 10_000)))
