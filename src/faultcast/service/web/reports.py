"""The library's reports as parts of a page."""

from typing import Any

import pandas as pd
from markupsafe import Markup

from faultcast.service.wording import for_browser
from faultcast.stats.scores import LOWER_IS_BETTER, TITLES

MEASURES = (
    "mcc",
    "auc",
    "precision",
    "recall",
    "specificity",
    "f1",
    "accuracy",
    "mse",
    "found_in_20",
)


def report_parts(report: str) -> dict[str, Any]:
    """A rendered report's first section, and the others. Users' text in it is already escaped."""
    main = for_browser(report.partition("<main>")[2].rpartition("</main>")[0])
    first, end, others = main.partition("</section>")
    return {"verdict": Markup(first + end), "report": Markup(others)}


def side_by_side(comparison: dict[str, Any]) -> dict[str, Any]:
    """From a comparison's JSON, each data set's methods by rank, with the mean of each measure."""
    measures = list(dict.fromkeys([comparison["metric"], *MEASURES]))
    fits = pd.DataFrame(comparison["fits"]).set_index(["data", "method"])
    means = fits.reindex(columns=measures).astype(float).groupby(["data", "method"]).mean()
    grid = pd.DataFrame(comparison["summary"]).join(means, on=["data", "method"])
    grid.loc[grid["failed"] > 0, measures] = None  # as in the report, failing gains nothing
    is_lower_better = measures[0] in LOWER_IS_BETTER
    grids = {}
    for data, rows in grid.groupby("data", sort=False):
        rows = rows.sort_values(["rank", measures[0]], ascending=[True, is_lower_better])
        best = {m: rows[m].min() if m in LOWER_IS_BETTER else rows[m].max() for m in measures}
        grids[data] = (rows.to_dict("records"), best)
    return {"measures": {name: TITLES[name] for name in measures}, "grids": grids}
