"""What the forecast's models take. Most is relative, so that it carries between projects."""

import numpy as np

from faultcast.forms.base import Floats
from faultcast.mining.churn import Columns
from faultcast.mining.features import Features

SHORTEST_SEEN, LONG_ENOUGH = 10, 270  # days of history
_TINY = 1e-6


def file_inputs(features: Features) -> Columns:
    """The first column is the size, from which the metrics of unparsed files are estimated."""
    files = features.files
    inputs = _plain(files, "code_lines is_tool nesting highest_complexity own_calls rare_names")
    inputs |= _plain(files, "distinct_operators distinct_operands")
    inputs |= _against_average(files, "lines code_lines")
    if features.days_known is None:
        return inputs
    inputs |= _plain(files, "unique_lines line_age_days fresh_lines line_origins age_days")
    inputs |= _plain(files, "lifelong_fixes lasting_fixes co_changes co_change_heat")
    inputs |= _plain(files, "folder_fix_heat file_name_heat names_fix_heat")
    return inputs | _against_average(files, "lasting_authors fresh_changes tested_changes")


def place_inputs(features: Features) -> Columns:
    places, files = features.places, features.files
    inputs = _plain(places, "lines nesting")
    inputs |= _per_line(places, "code_lines comment_lines complexity calls comparisons todos")
    inputs |= _per_line(places, "distinct_operands rare_names own_calls")
    of_file = _against_average(files, "lines") | _plain(files, "is_tool")
    if features.days_known is not None:
        inputs |= _plain(places, "unique_lines line_age_days fresh_lines young_lines")
        inputs |= _plain(places, "names_heat names_fix_heat hottest_name namesake_heat")
        inputs |= _density(places, "line_origins lasting_authors active_months", 5)
        inputs |= _density(places, "lifelong_fixes recent_fixes fresh_changes lifelong_changes", 5)
        of_file |= _density(files, "lasting_authors lasting_fixes lifelong_fixes fresh_changes", 50)
        of_file |= _plain(files, "young_lines folder_fix_heat file_name_heat names_fix_heat")
    return inputs | {f"file {name}": values[features.file_of] for name, values in of_file.items()}


def repository_inputs(features: Features) -> Columns:
    """One row, from which the share of files that will be fixed is forecast."""
    files = features.files
    inputs = {
        "files": len(files["lines"]),
        "code_lines": np.expm1(np.log1p(files["code_lines"]).mean()),
    }
    if features.days_known is not None:
        inputs |= {
            "days_known": np.clip(features.days_known, SHORTEST_SEEN, LONG_ENOUGH),
            "fixed in 180 days": np.mean(files["days_since_fix"] <= 180),
            "fixed in 720 days": np.mean(files["days_since_fix"] <= 720),
            "recent_fixes": files["recent_fixes"].mean(),
            "lasting_fixes": files["lasting_fixes"].mean(),
            "fresh_changes": files["fresh_changes"].mean(),
            "recent_changes": files["recent_changes"].mean(),
        }
    return {name: np.array([value], float) for name, value in inputs.items()}


def function_inputs(features: Features, file_probability: Floats) -> Columns:
    """What, beside its share of its file's risk, says whether a fix to the file reaches a place."""
    return {
        "lines": features.places["lines"],
        "places in file": np.bincount(features.file_of)[features.file_of].astype(float),
        "file fixes": -np.log1p(-file_probability)[features.file_of],
    }


def _plain(columns: Columns, names: str) -> Columns:
    return {name: columns[name] for name in names.split()}


def _against_average(columns: Columns, names: str) -> Columns:
    chosen = _plain(columns, names).items()
    return {f"{name} against average": each / (each.mean() + _TINY) for name, each in chosen}


def _per_line(columns: Columns, names: str) -> Columns:
    chosen = _plain(columns, names).items()
    return {f"{name} per line": each / columns["lines"] for name, each in chosen}


def _density(columns: Columns, names: str, shrink: float) -> Columns:
    """Per line and against average. ``shrink`` keeps a tiny unit's one change from ruling."""
    lines, chosen = columns["lines"], _plain(columns, names).items()
    return {
        f"{name} density": each / (lines + shrink) * lines.sum() / (each.sum() + _TINY)
        for name, each in chosen
    }
