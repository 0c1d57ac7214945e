"""Other cuts of a study's fits, for setting them beside a paper's tables."""

from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from faultcast.study.results import Comparison
from faultcast.tables.words import count


def finished(comparison: Comparison) -> Comparison:
    """Only the data sets on which every fit has succeeded, since a few splits would mislead."""
    fits = comparison.fits
    waiting = set(fits["data"][fits["status"] != "done"])
    return comparison.select(data=[name for name in comparison.data_sets if name not in waiting])


def joined(*comparisons: Comparison) -> Comparison:
    """The methods of comparisons that share their splits, on the data sets finished in all."""
    fits = pd.concat([each.fits for each in comparisons], ignore_index=True)
    fits = fits.drop_duplicates(["data", "method", "repeat", "fold"])
    methods = {m["label"]: m for each in comparisons for m in each.record["methods"]}
    record = comparisons[0].record | {"methods": list(methods.values())}
    return finished(replace(comparisons[0], fits=fits, record=record, pooled_fits=None))


def renamed(comparison: Comparison, names: Mapping[str, str], prefix: str = "") -> Comparison:
    """These methods under other names, judged by the further scores that begin with ``prefix``."""
    chosen = comparison.select(names)
    fits = chosen.fits.assign(method=chosen.fits["method"].astype(str).map(names))
    fits[chosen.metric] = fits.get(prefix + chosen.metric, float("nan"))
    methods = [method | {"label": names[method["label"]]} for method in chosen.record["methods"]]
    return replace(chosen, fits=fits, record=chosen.record | {"methods": methods})


def means(comparison: Comparison, metric: str = "mcc") -> pd.DataFrame:
    """A row for each finished data set and a column for each method."""
    done = finished(comparison)
    if not done.data_sets:
        return pd.DataFrame(columns=done.methods, dtype=float).rename_axis("Data set")
    return done.by(metric).means.rename_axis("Data set")


def with_mean(frame: pd.DataFrame, rows: pd.Index | None = None) -> pd.DataFrame:
    """These rows, and then their mean in each column that has them all."""
    frame = frame if rows is None else frame.reindex(rows)
    if len(frame) < 2:
        return frame
    mean = frame.mean(skipna=False).to_frame("Mean").T
    return pd.concat([frame, mean]).rename_axis(frame.index.name)


def on(wins: pd.Series) -> str:
    """Such as "3 of 9 data sets"."""
    return f"{wins.sum()} of {count(len(wins), 'data set')}"
