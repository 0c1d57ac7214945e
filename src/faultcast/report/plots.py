"""Plots as inline SVG that takes its colours from the page, so that it suits light and dark."""

import io
import re
import threading
import warnings
from collections.abc import Callable
from typing import Any

import matplotlib as mpl
from markupsafe import Markup, escape
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

# Stand-ins, which the page's style sheet replaces.
INK, MUTED, RULE, PAPER = "#010101", "#020202", "#030303", "#040404"
SERIES = ("#000011", "#000012", "#000013", "#000014", "#000015", "#000016")
_VARIABLES = {INK: "ink", MUTED: "muted", RULE: "rule", PAPER: "card"} | {
    colour: f"series-{index}" for index, colour in enumerate(SERIES, 1)
}
_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "faultcast",
    "text.parse_math": False,
    "axes.formatter.use_mathtext": False,
    "font.size": 9,
    "text.color": INK,
    "axes.labelcolor": MUTED,
    "axes.edgecolor": RULE,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.titlesize": 9,
    "axes.prop_cycle": cycler(color=SERIES),
    "grid.color": RULE,
    "grid.linewidth": 0.6,
    "xtick.color": RULE,
    "ytick.color": RULE,
    "xtick.labelcolor": MUTED,
    "ytick.labelcolor": MUTED,
    "legend.frameon": False,
    "lines.linewidth": 1.8,
}
_lock = threading.Lock()  # matplotlib's settings are global


def svg(
    draw: Callable[[Any], None], description: str, size: tuple[float, float] = (4, 3)
) -> Markup:
    """What ``draw`` puts on fresh axes. ``description`` is for those who cannot see it."""
    out = io.StringIO()
    with _lock, mpl.rc_context(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the browser draws the text
        mpl.rcdefaults()
        mpl.rcParams.update(_STYLE)
        figure = Figure(figsize=size, layout="constrained")
        draw(figure.add_subplot())
        no_metadata = dict.fromkeys(["Date", "Creator", "Format", "Type"])
        figure.savefig(out, format="svg", transparent=True, metadata=no_metadata)
    image = out.getvalue()
    body = re.sub(r"<[^>]+>", _restyle, image[image.index("<g ") :])
    box = f"0 0 {size[0] * 72:g} {size[1] * 72:g}"
    return Markup(f'<svg viewBox="{box}" role="img" aria-label="{escape(description)}">{body}')


def _restyle(tag: re.Match[str]) -> str:
    """One tag with the page's colours and font, and no id that another plot would repeat."""
    styled = re.sub(r'(?<=<g) id="[^"]*"', "", tag[0])
    styled = re.sub(r"font-family: [^;\"]*;? ?", "", styled)
    return re.sub(
        r"#[0-9a-f]{6}\b",
        lambda colour: f"var(--{_VARIABLES[colour[0]]})" if colour[0] in _VARIABLES else colour[0],
        styled,
    )
