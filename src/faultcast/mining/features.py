"""A snapshot as tables of features, for its files and for its places. They see only its past."""

import re
from dataclasses import dataclass

import numpy as np

from faultcast.forms.base import Floats
from faultcast.mining.activity import Numbers
from faultcast.mining.churn import Columns, change_measures, line_measures
from faultcast.mining.kinship import Ties, group_heat
from faultcast.mining.snapshot import Snapshot
from faultcast.mining.touches import Bearings

_CODE = (
    *("code_lines", "comment_lines", "complexity", "nesting", "parameters", "calls"),
    *("distinct_operators", "distinct_operands", "comparisons", "loops", "returns", "todos"),
)
_TOOLS = re.compile(r"(?:scripts?|tools?|hack|ci|build|extras|contrib|\.\w+)/")
_WORD = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Za-z][a-z]*\d*")


@dataclass(frozen=True, eq=False)
class Features:
    """``days_known`` is the length of the history behind them, or ``None`` if there is none."""

    files: Columns
    places: Columns
    file_of: Numbers
    days_known: float | None = None


def features_of(
    snapshot: Snapshot, bearings: Bearings | None = None, today: float = 0, since: float = -np.inf
) -> Features:
    """Measure the code and, given its bearings, its history from ``since`` to ``today``."""
    functions = [place.function for place in snapshot.places]
    names = Ties.of([function.names if function else () for function in functions])
    files, places = _code_measures(snapshot, names)
    if bearings is None:
        return Features(files, places, snapshot.file_of)

    activity, days = bearings.activity, bearings.activity.timeline.days
    file_past, place_past = (past.where(days[past.commit] >= since) for past in bearings.past)
    for columns, past, unit in (
        (files, file_past, bearings.file_of_line),
        (places, place_past, bearings.place_of_line),
    ):
        n_units = len(columns["lines"])
        columns |= change_measures(activity, past, n_units, today)
        columns |= line_measures(activity, bearings.lines, unit, n_units, today, since)
        ties = Ties(past.unit, past.commit, n_units)
        weights = 0.5 ** ((today - activity.timeline.made[past.commit]) / 720) * np.sqrt(
            past.shares()
        )
        rates = ties.rates(
            _trouble(columns), columns["lines"], shrink=columns["lines"].sum() / max(n_units, 1)
        )
        columns["co_change_heat"] = ties.typical(rates, weights, shrink=0.1)
        columns["co_changes"] = ties.total(weights * rates * (ties.holders() > 1))
    places |= _place_kin(snapshot, places, names)
    files |= _file_kin(snapshot, files, places)
    has_past = len(np.unique(file_past.commit)) > 1  # one import says nothing of any file
    known = today - max(since, days[0]) if has_past else None
    return Features(files, places, snapshot.file_of, known)


def _code_measures(snapshot: Snapshot, names: Ties) -> tuple[Columns, Columns]:
    files: Columns = {"lines": snapshot.file_lines}
    places: Columns = {"lines": snapshot.place_lines}
    for columns, units in ((files, snapshot.sources), (places, snapshot.places)):
        rows = np.array([[unit.metrics.get(name, np.nan) for name in _CODE] for unit in units])
        columns.update(zip(_CODE, rows.reshape(-1, len(_CODE)).T.astype(float), strict=True))

    defined = set(_simple_names(snapshot))
    calls = (place.function.calls if place.function else () for place in snapshot.places)
    places["own_calls"] = np.array([len(defined.intersection(each)) for each in calls], float)
    places["rare_names"] = names.total(np.where(names.holders() <= 2, 1.0, 0.0))

    in_file = Ties(snapshot.file_of, snapshot.file_of, len(snapshot.paths))
    files["is_tool"] = np.array([bool(_TOOLS.match(path)) for path in snapshot.paths], float)
    files["functions"] = in_file.total(np.ones(len(snapshot.places)))
    files["highest_complexity"] = in_file.highest(np.nan_to_num(places["complexity"]))
    files |= {name: in_file.total(places[name]) for name in ("own_calls", "rare_names")}
    for columns in (files, places):
        for name in columns.keys() & {"own_calls", "rare_names", "functions", "highest_complexity"}:
            columns[name][np.isnan(columns["complexity"])] = np.nan  # not parsed, so not known
    return files, places


def _simple_names(snapshot: Snapshot) -> list[str]:
    names = (place.function.name if place.function else "" for place in snapshot.places)
    return [name.rpartition(".")[2].rpartition(":")[2] for name in names]


def _trouble(columns: Columns) -> Floats:
    return columns["lifelong_fixes"] + 0.15 * columns["lasting_changes"]


def _place_kin(snapshot: Snapshot, places: Columns, names: Ties) -> Columns:
    lines, rarity = places["lines"], names.rarity()
    by_trouble = names.rates(_trouble(places), lines, shrink=200)
    by_fixes = names.rates(places["lasting_fixes"], lines, shrink=200)
    return {
        "names_heat": names.typical(by_trouble, rarity, shrink=10),
        "names_fix_heat": names.typical(by_fixes, rarity, shrink=10),
        "hottest_name": names.highest(by_fixes),
        "namesake_heat": group_heat(_simple_names(snapshot), _trouble(places), lines, shrink=100),
    }


def _file_kin(snapshot: Snapshot, files: Columns, places: Columns) -> Columns:
    folders, _, names = zip(*(path.rpartition("/") for path in snapshot.paths), strict=True)
    words = Ties.of([sorted({word.lower() for word in _WORD.findall(name)}) for name in names])
    in_file = Ties(snapshot.file_of, snapshot.file_of, len(snapshot.paths))
    lines, fixes = files["lines"], files["lasting_fixes"]
    return {
        "folder_fix_heat": group_heat(folders, fixes, lines, shrink=500),
        "file_name_heat": words.typical(
            words.rates(_trouble(files), lines, 500), words.rarity(), 1
        ),
        "names_fix_heat": in_file.typical(places["names_fix_heat"], places["lines"], shrink=5),
    }
