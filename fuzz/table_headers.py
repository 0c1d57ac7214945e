"""Under any header, a table is refused with a DataError, or is read and matches itself.

python fuzz/table_headers.py -max_total_time=60 -len_control=0 -max_len=60
"""

import sys
import tempfile
import warnings
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["faultcast.tables"]):
    from faultcast.errors import DataError
    from faultcast.tables import load_like, load_table

WORDS = ["bug", "loc", "LOC", "file", "date", "id", "Unnamed: 0", "\ufeff", "é", "ß", "İ", '""']
ROWS = [f"m{n}.py,{n * 7 % 23},{n % 5}.5,{'ab'[n % 2]},{int(n % 3 == 0)}" for n in range(12)]
TYPES = ["string", "numeric", "real", "{a,b}", "{0,1}"]
FOLDER = tempfile.TemporaryDirectory()


def check(data: bytes) -> None:
    """The first byte picks the format. Each 0xff ends a name, and other high bytes are words."""
    names = [
        "".join(chr(byte) if byte < 128 else WORDS[byte % len(WORDS)] for byte in name)
        for name in data[1:].split(b"\xff")
    ]
    names += ["file", "loc", "depth", "kind", "bug"][len(names) :]
    if data[:1] < b"\xc0":
        file, header = Path(FOLDER.name, "t.csv"), [",".join(names)]
    else:
        columns = (f"@attribute {name} {kind}" for name, kind in zip(names, TYPES, strict=False))
        file, header = Path(FOLDER.name, "t.arff"), ["@relation r", *columns, "@data"]
    file.write_bytes("\n".join([*header, *ROWS, ""]).encode())
    with warnings.catch_warnings(action="error"):
        try:
            table = load_table(file)
        except DataError:
            return
        again = load_like(file, table.roles).take(table.rows)  # training drops unlabelled rows
        assert again.X.astype(object).equals(table.X.astype(object)), names


if __name__ == "__main__":
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
