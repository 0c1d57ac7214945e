"""A model's scores beside the baseline's, as every report shows them."""

from typing import Any

from rich.table import Table
from rich.text import Text

from faultcast.model.quality import Quality
from faultcast.model.trained import Model
from faultcast.report import terminal
from faultcast.report.text import decimal, percent
from faultcast.stats.bootstrap import Interval
from faultcast.stats.scores import LOWER_IS_BETTER, TITLES

_COLOURS = {"better": "green", "worse": "red", "baseline": "default"}


def verdict(quality: Quality) -> Text:
    return terminal.text(quality.verdict, f"bold {_COLOURS.get(quality.standing, 'yellow')}")


def threshold(model: Model) -> str:
    decision = model.predictor.decision
    if decision.share:
        alone = f"a lone module from {percent(model.threshold)}"
        return f"flags the riskiest {100 * decision.share:g}% of each table, and {alone}"
    return f"{percent(model.threshold)}: {decision.why}"


def score_rows(quality: Quality) -> list[dict[str, Any]]:
    """One row per score that either side has, with a word where the gain is clear."""
    rows = []
    for name, gain in quality.gain.items():
        if quality.model[name].value is None and quality.baseline[name].value is None:
            continue
        rises, falls = (gain.low or 0) > 0, (gain.high or 0) < 0
        better = falls if name in LOWER_IS_BETTER else rises
        rows.append(
            {
                "name": name,
                "title": TITLES[name],
                "model": _spell(quality.model[name]),
                "baseline": _spell(quality.baseline[name]),
                "gain": _spell(gain, signed=True),
                "standing": "better" if better else "worse" if rises or falls else "",
            }
        )
    return rows


def score_table(quality: Quality) -> Table:
    def cell(value: str, interval: str) -> Text:
        return Text.assemble(value, " ", (interval, "dim"))

    return terminal.table(
        ["Score [95% interval]", "Model", "Size alone", "Difference", ""],
        (
            [
                row["title"],
                *(cell(*row[side]) for side in ("model", "baseline")),
                row["gain"][0],
                terminal.text(row["standing"], _COLOURS.get(row["standing"], "")),
            ]
            for row in score_rows(quality)
        ),
        right=[3],
    )


def score_records(quality: Quality) -> list[dict[str, Any]]:
    """The scores as tidy rows."""
    return [
        {"score": name, "of": side, **vars(getattr(quality, side)[name])}
        for name in quality.model
        for side in ("model", "baseline", "gain")
    ]


def _spell(interval: Interval, *, signed: bool = False) -> tuple[str, str]:
    value, low, high = (decimal(each, signed=signed) for each in vars(interval).values())
    return value, "" if interval.value is None else f"[{low}, {high}]"
