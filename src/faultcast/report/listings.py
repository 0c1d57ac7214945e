"""The lists of data sets and method steps."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

from faultcast.model.registry import Entry
from faultcast.report import terminal
from faultcast.report.exports import as_csv, as_json
from faultcast.tables import Dataset


def render_datasets(datasets: Sequence[Dataset], format: str) -> str:
    keys = ("name", "rows", "features", "defective", "shipped", "credit", "terms", "source")
    records = [{key: getattr(dataset, key) for key in keys} for dataset in datasets]
    if format != "table":
        return _export("datasets", records, format)
    blocks = []
    for (credit, terms), group in groupby(datasets, lambda each: (each.credit, each.terms)):
        rows = [
            (d.name, f"{d.rows:,}", str(d.features), f"{d.defective / d.rows:.0%}") for d in group
        ]
        blocks.append(
            terminal.table(["Name", "Rows", "Metrics", "Defective"], rows, right=[1, 2, 3])
        )
        blocks.append(terminal.facts([("Credit", credit), ("Terms", terms)]))
    return terminal.page(*blocks, terminal.text("nasa/ is short for nasa-dpp/.", "dim"))


def render_steps(entries: Sequence[Entry], format: str) -> str:
    records = [
        {"name": e.name, "role": e.role, "summary": e.summary, "source": e.source} for e in entries
    ]
    if format != "table":
        return _export("methods", records, format)
    return terminal.page(
        terminal.table(
            ["Step", "Role", "What it does", "Source"], (list(r.values()) for r in records)
        ),
        terminal.text(
            "Join steps with +, as in -m gain-ratio+smote+adaboost. "
            "`faultcast methods STEP` lists a step's settings.",
            "dim",
        ),
    )


def render_settings(entry: Entry, defaults: Mapping[str, Any], format: str) -> str:
    records = [
        {"name": name, "default": value, "tuned": list(entry.space.get(name, ()))}
        for name, value in defaults.items()
    ]
    if format != "table":
        return _export("settings", records, format)
    rows = [
        (r["name"], str(r["default"]).lower(), ", ".join(map(str, r["tuned"]))) for r in records
    ]
    return terminal.page(
        terminal.text(f"{entry.name}: {entry.summary} ({entry.source})", "bold"),
        terminal.table(["Setting", "Default", "Tried by --tune"], rows) if rows else None,
        terminal.text(
            f"Give one as --set {entry.name}.NAME=VALUE, or under [steps.{entry.name}] in "
            "faultcast.toml."
            if rows
            else "It has no settings.",
            "dim",
        ),
    )


def _export(name: str, records: list[dict[str, Any]], format: str) -> str:
    return as_json({name: records}) if format == "json" else as_csv(records)
