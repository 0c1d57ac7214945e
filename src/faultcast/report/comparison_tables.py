"""A comparison in words and cells, which every format sets in its own way."""

from collections import Counter
from typing import Any

import numpy as np
import pandas as pd

from faultcast.report.grids import Cell, Grid
from faultcast.report.text import decimal
from faultcast.stats.scores import LOWER_IS_BETTER
from faultcast.study.contenders import BASELINE
from faultcast.study.results import Comparison
from faultcast.tables.words import count

ALPHA = 0.05
MOST_NAMED = 3
MOST_FAILURES = 10


def verdict(comparison: Comparison) -> tuple[str, str]:
    """The conclusion, and a word for how the best method stands against the baseline."""
    ranks = comparison.overall["rank"].dropna()
    if ranks.empty:
        return f"No method can be ranked by {comparison.title}.", "no better"
    first = [name for name in ranks.index[ranks == 1] if name != BASELINE]
    if ranks.get(BASELINE) == 1:
        standing = "no better" if first else "worse"
        return f"No method ranks above size alone by {comparison.title}.", standing
    if len(first) > MOST_NAMED:
        first[MOST_NAMED - 1 :] = [count(len(first) - MOST_NAMED + 1, "other")]
    who = f"{', '.join(first[:-1])} and {first[-1]} share" if first[1:] else f"{first[0]} takes"
    above = f". Size alone has rank {ranks[BASELINE]}" if BASELINE in ranks else ""
    return f"{who} first rank by {comparison.title}{above}.", "better"


def design(comparison: Comparison) -> str:
    """What was run, in one sentence."""
    record = comparison.record
    return (
        f"{count(len(comparison.methods), 'method')} on "
        f"{count(len(comparison.data_sets), 'data set')}: {record['protocol']}, "
        f"{count(record['repeats'], 'repeat')}, seed {record['seed']}."
    )


def main_grids(comparison: Comparison) -> list[Grid]:
    """The overall ranks, after the means on each data set if there are several."""
    means = [means_grid(comparison)] if len(comparison.data_sets) > 1 else []
    return [*means, overall_grid(comparison)]


def overall_grid(comparison: Comparison) -> Grid:
    """Methods, best first. A lone data set has its details here."""
    if len(comparison.data_sets) == 1:
        return data_grid(comparison, comparison.data_sets[0], _effects(comparison))
    effects = _effects(comparison)
    clear = np.sign(effects["delta"].astype(float)).where(effects["delta_band"] != "negligible", 0)
    failed = comparison.summary.index[comparison.summary["failed"] > 0]
    tally = Counter(zip(effects.index.get_level_values("method"), clear, strict=True))
    tally.update((method, -1) for _, method in failed if method != BASELINE)  # a loss, too
    rows = []
    for method, row in comparison.overall.to_dict("index").items():
        counts = [tally[method, sign] for sign in (1, 0, -1)]
        cells = [
            _rank(row["rank"]),
            _mean(row, row["mean"]),
            _optional(row["mean_rank"], 1),
            *(["/".join(map(str, counts)) * any(counts)] if len(effects) else []),
            _optional(row["seconds"], 3),
        ]
        rows.append(_row(method, cells, row["rank"]))
    versus = ["Win/tie/loss to size"] if len(effects) else []
    return Grid(
        f"Overall, by double Scott-Knott ESD ({comparison.ranking})",
        ["Method", "Rank", f"Mean {comparison.title}", "Mean rank", *versus, "Seconds"],
        rows,
    )


def data_grids(comparison: Comparison) -> dict[str, Grid]:
    effects = _effects(comparison)
    return {name: data_grid(comparison, name, effects) for name in comparison.data_sets}


def data_grid(comparison: Comparison, name: str, effects: pd.DataFrame) -> Grid:
    """The methods on one data set, best first. Columns that nothing fills are left out."""
    rows = []
    for method, row in ranked(comparison, name).to_dict("index").items():
        versus = ["", ""]
        if (name, method) in effects.index:
            effect = effects.loc[(name, method)]
            versus = [
                f"{decimal(effect['r'])} {effect['r_band']}",
                f"{decimal(effect['delta'], signed=True)} {effect['delta_band']}",
            ]
        cells = [_rank(row["rank"]), _mean(row, row["mean"]), _optional(row["sd"], 3), *versus]
        cells += [_optional(row["shapiro_p"], 3), _optional(row["seconds"], 3)]
        rows.append(_row(method, cells, row["rank"]))
    headers = ["Method", "Rank", f"Mean {comparison.title}", "SD", "Wilcoxon r to size"]
    headers += ["Cliff's δ to size", "Shapiro-Wilk p", "Seconds"]
    used = [index for index in range(len(headers)) if any(row[index].text for row in rows)]
    return Grid(
        f"{name}, by Scott-Knott ESD ({comparison.ranking})",
        [headers[index] for index in used],
        [[row[index] for index in used] for row in rows],
    )


def means_grid(comparison: Comparison) -> Grid:
    """Data sets by methods, the best method first."""
    methods, summary = list(comparison.overall.index), comparison.summary.to_dict("index")

    def cell(row: dict[str, Any]) -> Cell:
        rank = _rank(row["rank"])
        return Cell(_mean(row, row["mean"]) + f" ({rank})" * bool(rank), rank == "1")

    return Grid(
        f"Mean {comparison.title} (rank) on each data set",
        ["Data set", *methods],
        [[Cell(name), *(cell(summary[name, m]) for m in methods)] for name in comparison.data_sets],
    )


def ranked(comparison: Comparison, name: str) -> pd.DataFrame:
    """One data set's summary, best first."""
    ascending = [True, comparison.metric in LOWER_IS_BETTER]
    return comparison.summary.loc[name].sort_values(["rank", "mean"], ascending=ascending)


def failures(comparison: Comparison) -> list[str]:
    """Which fits failed, and why."""
    errors, found = comparison.failures, []
    for (method, error), group in errors.groupby(["method", "error"], observed=True):
        where = group["data"].iloc[0] if len(group) == 1 else count(len(group), "data set")
        fits = count(int(group["fits"].sum()), "fit")
        found.append(f"{method} failed in {fits} on {where}: {error}")
    if len(found) > MOST_FAILURES:
        found[MOST_FAILURES:] = ["The other errors are in --format csv."]
    return found


def cautions(comparison: Comparison) -> list[str]:
    """What a reader must know to judge the ranks."""
    summary, found = comparison.summary, failures(comparison)
    if found:
        found.append("A method has no mean, and ranks last, on a data set where any fit failed.")
    if summary["undefined"].any():
        found.append(
            f"* {comparison.title} is undefined on some splits. Means leave them out. For ranks, "
            "they count as the worst possible, unless no method has a score."
        )
    if pending := summary["pending"].sum():
        found.append(
            f"† {pending:,} of {len(comparison.fits):,} fits have not run. Ranks use only the "
            "splits that the ranked methods share."
        )
    if 0 < len(comparison.ranked_on) < len(comparison.data_sets):
        found.append(
            f"Overall figures cover the {len(comparison.ranked_on)} of "
            f"{len(comparison.data_sets)} data sets on which all methods are ranked."
        )
    if comparison.most_scores() == 1:
        found.append("With one score for each method, ranks on a data set only put them in order.")
    tested = summary["shapiro_p"].dropna()
    # One sample in twenty fails by chance.
    if comparison.ranking == "parametric" and (tested < ALPHA).mean() > 4 * ALPHA:
        found.append(
            f"Shapiro-Wilk rejects normality in {(tested < ALPHA).sum()} of {len(tested)} samples. "
            "Check the ranks with --ranking non-parametric."
        )
    return found


def data_notes(comparison: Comparison) -> list[str]:
    """What reading the tables chose or skipped."""
    return list(dict.fromkeys(note for data in comparison.record["data"] for note in data["notes"]))


def provenance(comparison: Comparison) -> str:
    record = comparison.record
    versions = ", ".join(f"{name} {version}" for name, version in record["versions"].items())
    return f"Reported at {record['created']}, with {versions}."


def _effects(comparison: Comparison) -> pd.DataFrame:
    if BASELINE in comparison.methods:
        return comparison.effects()
    return comparison.effects(comparison.methods[0]).iloc[:0]


def _row(method: str, cells: list[str], rank: Any) -> list[Cell]:
    return [Cell(method, _rank(rank) == "1"), *map(Cell, cells)]


def _rank(rank: Any) -> str:
    return "" if pd.isna(rank) else str(rank)


def _optional(value: float, digits: int) -> str:
    return "" if pd.isna(value) else decimal(value, digits)


def _mean(counts: dict[str, Any], mean: float) -> str:
    if pd.isna(mean) and counts["failed"]:
        return f"failed {counts['failed']}/{counts['failed'] + counts['done']}"
    if pd.isna(mean):
        return "undefined" if counts["undefined"] else "not run"
    return decimal(mean, 3) + "*" * bool(counts["undefined"]) + "†" * bool(counts["pending"])
