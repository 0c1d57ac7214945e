"""What ``mine`` writes."""

import pandas as pd

from faultcast.report import terminal
from faultcast.report.exports import as_csv, as_json
from faultcast.tables.words import count


def render(table: pd.DataFrame, format: str) -> str | bytes:
    if format == "parquet":
        return table.to_parquet(index=False)
    if format == "table":
        return _overview(table)
    names = list(table.columns)
    records = (
        {name: cell if cell == cell else None for name, cell in zip(names, row, strict=True)}
        for row in table.itertuples(index=False)
    )
    return as_csv(records) if format == "csv" else as_json({"rows": list(records)})


def summary(table: pd.DataFrame) -> str:
    """Such as "900 rows from 2023-01-31 to 2024-01-26, 120 of them defective"."""
    first, last = table["date"].min(), table["date"].max()
    when = f"of {first}" if first == last else f"from {first} to {last}"
    if "defective" not in table:
        return f"{count(len(table), 'unlabelled row')} {when}"
    return f"{count(len(table), 'row')} {when}, {table['defective'].sum():,} of them defective"


def _overview(table: pd.DataFrame) -> str:
    """Rows by snapshot, or commits by year."""
    when = table["date"].str[:4] if "commit" in table else table["date"]
    rows = [
        [str(date), f"{len(part):,}", f"{part['defective'].sum():,}" if "defective" in part else ""]
        for date, part in table.groupby(when)
    ]
    return terminal.page(
        terminal.text(f"{summary(table)}.", "bold"),
        terminal.table(["Date", "Rows", "Defective"], rows, right=[1, 2]),
    )
