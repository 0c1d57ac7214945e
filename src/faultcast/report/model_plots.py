"""The plots of a model's report."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from markupsafe import Markup
from matplotlib.ticker import FuncFormatter, NullFormatter, PercentFormatter

from faultcast.forms.base import Floats
from faultcast.model.fuzzy import FuzzyChoice, memberships
from faultcast.model.quality import Quality
from faultcast.report.plots import INK, MUTED, SERIES, svg
from faultcast.stats.scores import EFFORT, Outcome

if TYPE_CHECKING:
    from faultcast.sampling.quality import SampleQuality

Curve = tuple[Floats, Floats]
MOST_POINTS = 400
SMALL = (3, 2.1)
_CHANCE = {"color": MUTED, "linewidth": 0.8, "linestyle": ":"}


def curves(quality: Quality) -> dict[str, Markup]:
    """The three plots of how far to trust a model."""
    return {plot.__name__: plot(quality) for plot in (gain, precision_recall, calibration)}


def gain(quality: Quality) -> Markup:
    def draw(axes: Any) -> None:
        read = np.linspace(0, 1, MOST_POINTS)
        _model_and_baseline(axes, read, quality, Outcome.gain_curve)
        axes.plot([0, 1], [0, 1], **_CHANCE)
        axes.axvline(EFFORT, **_CHANCE)
        unit = "Modules" if quality.outcome.lines is None else "Lines"
        axes.set(
            xlabel=f"{unit} read", ylabel="Defective modules found", xlim=(0, 1), ylim=(0, 1.02)
        )

    return svg(draw, "Defective modules found against effort, for the model and for size alone")


def precision_recall(quality: Quality) -> Markup:
    def draw(axes: Any) -> None:
        recall = np.linspace(0, 1, MOST_POINTS)[1:]
        _model_and_baseline(axes, recall, quality, Outcome.precision_curve)
        axes.axhline(quality.outcome.defective.mean(), **_CHANCE)
        if (precision := quality.model["precision"].value) is not None:
            axes.plot(quality.model["recall"].value, precision, "o", color=INK)
        axes.set(xlabel="Recall", ylabel="Precision", xlim=(0, 1), ylim=(0, 1.02))

    return svg(draw, "Precision against recall, for the model and for size alone")


def calibration(quality: Quality) -> Markup:
    def draw(axes: Any) -> None:
        said, found = quality.outcome.calibration_curve()
        end = min(1.1 * max(said.max(), found.max()), 1.02)
        axes.plot([0, 1], [0, 1], **_CHANCE)
        axes.plot(said, found, "o-", markersize=4, clip_on=False)
        axes.set(
            xlabel="Predicted risk",
            ylabel="Share that were defective",
            xlim=(0, end),
            ylim=(0, end),
        )
        _percentages(axes)

    return svg(draw, "The share of defective modules against the predicted risk")


def by_epoch(
    curves: Mapping[str, Floats], quantity: str, first: int = 0, log: bool = False
) -> Markup:
    def draw(axes: Any) -> None:
        for (name, values), style in zip(curves.items(), ("-", "--"), strict=False):
            axes.plot(
                *_thinned((np.arange(first, first + len(values), dtype=float), values)),
                style,
                label=name,
            )
        axes.set(xlabel="Epoch", ylabel=quantity)
        axes.locator_params("x", integer=True)
        if log and 0 < 10 * min(map(min, curves.values())) < max(map(max, curves.values())):
            axes.set_yscale("log")
            axes.yaxis.set(major_formatter=FuncFormatter(_plain), minor_formatter=NullFormatter())
        axes.legend()

    return svg(draw, f"{quantity} by epoch", SMALL if log else (4, 3))


def membership(choice: FuzzyChoice, scores: Mapping[str, Mapping[str, float]]) -> dict[str, Markup]:
    """Each measure's membership functions, with the candidates marked on its axis."""

    def plot(key: str, variable: Any) -> Markup:
        def draw(axes: Any) -> None:
            for (term, degrees), style in zip(
                variable.terms.items(), (":", "--", "-"), strict=True
            ):
                axes.plot(variable.points, degrees, style, label=term)
            for name, own in scores.items():
                is_winner = name == choice.winner
                axes.axvline(
                    own[key],
                    ymax=1 / 1.3,
                    color=INK if is_winner else MUTED,
                    linewidth=1.4 if is_winner else 0.6,
                )
            axes.set(
                ylim=(0, 1.3), yticks=[0, 0.5, 1], xlim=(variable.points[0], variable.points[-1])
            )
            axes.legend(ncols=3, loc="upper center", columnspacing=0.8, borderaxespad=0, fontsize=8)

        return svg(draw, f"Membership functions of {variable.label}", SMALL)

    return {v.label: plot(key, v) for key, v in memberships(choice.defect_rate).items()}


def real_against_synthetic(samples: SampleQuality, column: int) -> Markup:
    """A column's cumulative distribution in the samples and in real rows."""

    def draw(axes: Any) -> None:
        for rows, name, style in [
            (samples.synthetic_rows, "samples", "-"),
            (samples.train_rows, "training", "--"),
            (samples.held_out_rows, "held out", ":"),
        ]:
            if len(rows):
                axes.ecdf(rows[:, column], label=name, linestyle=style, linewidth=1.4)
        values = samples.train_rows[:, column]
        if values.min() >= 0 and values.max() > 20 * max(np.median(values), 1):
            axes.set_xscale("symlog", linthresh=1)
            axes.set_xlim(left=values.min())
            axes.xaxis.set_major_formatter(FuncFormatter(_plain))
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        axes.legend(loc="lower right", fontsize=8)

    return svg(draw, f"Real and synthetic values of {samples.names[column]}", SMALL)


def _model_and_baseline(
    axes: Any, x: Floats, quality: Quality, curve: Callable[[Outcome, Floats], Floats]
) -> None:
    axes.plot(x, curve(quality.outcome, x), color=SERIES[0], label="Model", zorder=3)
    by_size = curve(quality.baseline_outcome, x)
    axes.plot(x, by_size, "--", color=MUTED, linewidth=1.3, label="Size alone")
    axes.legend()
    _percentages(axes)


def _percentages(axes: Any) -> None:
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1))


def _thinned(curve: Curve) -> Curve:
    kept = np.unique(np.linspace(0, len(curve[0]) - 1, MOST_POINTS).astype(int))
    return curve[0][kept], curve[1][kept]


def _plain(value: float, position: int | None) -> str:
    return f"{value:g}"
