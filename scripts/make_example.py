"""Mine the two tables that ship as example/release-1 and example/release-2 from a clone of Vue.

    python scripts/make_example.py CLONE

After a change, update their two rows of catalogue.tsv from what this prints.
"""

import hashlib
import sys

import faultcast
from faultcast.report.mined import render
from faultcast.tables import datasets

DATES = ("2024-01-01", "2024-07-01")  # the first one's 180 days end before the second

if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    for dataset, date in zip(datasets(), DATES, strict=False):
        mined = faultcast.mine(sys.argv[1], rev=dataset.commit, at=date)
        file = dataset.fetch()
        file.write_text(render(mined, "csv"), encoding="utf-8", newline="")
        table = faultcast.load_table(file)
        checksum = hashlib.sha256(file.read_bytes()).hexdigest()
        print(dataset.name, *table.X.shape, table.y.sum(), checksum, sep="\t")
