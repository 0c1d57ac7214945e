"""A forecast as ranked files and functions, and as a plan."""

import math
from dataclasses import replace
from typing import cast

import numpy as np

from faultcast.mining.features import Features
from faultcast.mining.languages import Language, language_of
from faultcast.mining.snapshot import Snapshot
from faultcast.risk.forecast import orders, reasons
from faultcast.risk.forecast.lessons import Forecast
from faultcast.risk.forecast.reasons import Past
from faultcast.risk.forecast.result import FileRisk, PlaceRisk, PlanSize


def rank_files(
    snapshot: Snapshot, features: Features, forecast: Forecast, pasts: list[Past]
) -> list[FileRisk]:
    rows, probabilities = reasons.rows_of(features.files), forecast.file_probability.tolist()
    large = max(np.quantile(features.files["lines"], 0.9), 300)
    knottiest = {
        snapshot.file_of[place]: function.name
        for place in np.argsort(features.places["complexity"], kind="stable").tolist()
        if (function := snapshot.places[place].function)
    }
    return [
        FileRisk(
            rank=rank,
            path=(path := snapshot.paths[file]),
            language=cast(Language, language_of(path)).name,
            lines=int((row := rows[file])["lines"]),
            probability=probabilities[file],
            complexity=_whole(row["complexity"]),
            changes_last_year=_whole(row.get("changes_last_year", math.nan)),
            earlier_fixes=_whole(row.get("earlier_fixes", math.nan)),
            latest_fixes=pasts[file].fixes,
            reasons=reasons.file_reasons(
                row, pasts[file], knottiest.get(file), row["lines"] > large
            ),
        )
        for rank, file in enumerate(orders.best_first(forecast.file_probability).tolist(), 1)
    ]


def describe_places(
    snapshot: Snapshot,
    features: Features,
    forecast: Forecast,
    file_pasts: list[Past],
    pasts: list[Past],
) -> list[PlaceRisk]:
    """In the snapshot's order, and not yet ranked."""
    rows, files = reasons.rows_of(features.places), snapshot.file_of.tolist()
    figures = zip(forecast.place_probability.tolist(), forecast.expected.tolist(), strict=True)
    return [
        PlaceRisk(
            rank=0,
            path=snapshot.paths[file],
            name=function.name if function else snapshot.paths[file].rpartition("/")[2],
            start_line=start,
            end_line=end,
            lines=end - start + 1,
            partial=bool(function and (start, end) != (function.start_line, function.end_line)),
            probability=probability,
            expected_fixes=expected,
            complexity=_whole(row["complexity"]),
            reasons=reasons.place_reasons(row, past, file_pasts[file]),
        )
        for (start, end, function, _), file, row, past, (probability, expected) in zip(
            snapshot.places, files, rows, pasts, figures, strict=True
        )
    ]


def rank_functions(
    snapshot: Snapshot, places: list[PlaceRisk], forecast: Forecast
) -> list[PlaceRisk]:
    order = orders.best_first(forecast.place_probability).tolist()
    return _ranked([places[place] for place in order if snapshot.places[place].function])


def make_plan(
    places: list[PlaceRisk], features: Features, forecast: Forecast, budget: orders.Budget
) -> tuple[list[PlaceRisk], PlanSize]:
    lines = features.places["lines"]
    allowed = budget.out_of(lines.sum())
    chosen = orders.fitting(orders.best_first(forecast.per_line), lines, allowed)
    size = PlanSize(
        budget=allowed,
        lines=int(lines[chosen].sum()),
        total_lines=int(lines.sum()),
        places=len(chosen),
        files=len(np.unique(features.file_of[chosen])),
        expected_fixes=float(forecast.expected[chosen].sum()),
    )
    return _ranked([places[place] for place in chosen.tolist()]), size


def _ranked(places: list[PlaceRisk]) -> list[PlaceRisk]:
    return [replace(place, rank=rank) for rank, place in enumerate(places, 1)]


def _whole(number: float) -> int | None:
    return None if math.isnan(number) else round(number)
