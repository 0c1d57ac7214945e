"""The gan-boost paper's three questions, answered from a rerun."""

import pandas as pd

from faultcast.study.papers.findings import OURS, PAPER, Claim, Exhibit, Reading, Source
from faultcast.study.papers.paper import Results, published
from faultcast.study.papers.views import finished, joined, means, on, renamed, with_mean
from faultcast.study.results import Comparison
from faultcast.tables.words import count

GANS, CLASSIC = ("GAN", "CWGAN-GP", "CTGAN"), ("ROS", "RUS", "SMOTE")
UNDERSAMPLED = "undersampled."  # begins the names of a GAN's scores when `rus` follows it
TUNED, UNTUNED = Source("ours, tuned"), Source("ours, untuned")
_CLAIMS = (
    "RQ1. Tuning makes each GAN better on most data sets.",
    "RQ2. CWGAN-GP and CTGAN rank above ROS, RUS and SMOTE.",
    "RQ3. Undersampling makes each GAN worse on most data sets.",
)


def tuned(gan: str) -> str:
    return f"{gan} tuned"


def read(results: Results) -> Reading:
    default, rivals = finished(results["default"]), results["rivals"]
    if not default.data_sets:
        return Reading(list(map(Claim, _CLAIMS)), [])
    paper = published("gan-boost", "data", "method").unstack().reindex(columns=GANS, level=1)
    searched = renamed(results["tuned"], {tuned(gan): gan for gan in GANS})
    # The paper's six samplers. Its own GANs are tuned, so only those can settle its claims.
    six = {UNTUNED: default.select([*GANS, *CLASSIC])}
    if (both := joined(searched, default.select(CLASSIC))).data_sets:
        six[TUNED] = both
    rows = means(default).index

    tuning = _effects(both, six[UNTUNED])
    plain = {source: ours.select(GANS) for source, ours in six.items()}
    under = {
        s: renamed(ours, {gan: gan for gan in GANS}, UNDERSAMPLED) for s, ours in plain.items()
    }
    undersampling = {source: _effects(under[source], plain[source]) for source in six}

    def table(number: int, caption: str, column: str, ours: dict[Source, pd.DataFrame]) -> Exhibit:
        sources = {PAPER: paper[column], **ours}
        if column.endswith("effect"):
            shown = {source: frame.reindex(rows) for source, frame in sources.items()}
            return Exhibit(f"Table {number}. {caption}", shown, note=_SIGNS)
        shown = {source: with_mean(frame, rows) for source, frame in sources.items()}
        return Exhibit(f"Table {number}. {caption}", shown)

    gain = means(both)[list(GANS)] - means(default)[list(GANS)]
    exhibits = [
        table(5, "MCC at default settings", "default", {OURS: means(six[UNTUNED])}),
        table(5, "MCC when tuned", "tuned", {OURS: means(both)[list(GANS)]}),
        table(5, "Gain from tuning", "gain", {OURS: gain}),
        table(6, "Wilcoxon effect size of tuning", "tuning_effect", {OURS: tuning}),
        _ranks(six),
        table(7, "MCC with undersampling", "undersampled", {s: means(under[s]) for s in six}),
        table(8, "Wilcoxon effect size of undersampling", "undersampling_effect", undersampling),
        *_beside_auto(joined(default, rivals), finished(results["tuned"])),
    ]
    claims = [
        _on_most(_CLAIMS[0], "better", {TUNED: gain.loc[both.data_sets]} if TUNED in six else {}),
        _above_classic(six),
        _on_most(_CLAIMS[2], "worse", {s: means(under[s]) - means(plain[s]) for s in six}),
    ]
    return Reading(
        claims, exhibits, {f"Figures 2 and 3, {_gans(s)}": six[s] for s in reversed(six)}
    )


_SIGNS = "A sign says whether the mean rose or fell. The paper calls every fall negligible."


def _gans(source: Source) -> str:
    return "untuned GANs" if source is UNTUNED else "tuned GANs"


def _effects(changed: Comparison, before: Comparison) -> pd.DataFrame:
    """By data set and GAN, the band of the difference that a change made, with its sign."""
    bands = pd.DataFrame(index=changed.data_sets, columns=list(GANS), dtype=object)
    for gan in GANS if changed.data_sets else ():
        pair = joined(renamed(changed, {gan: "changed"}), before.select(gan))
        for (name, _), effect in pair.effects(against=gan).iterrows():
            sign = "" if effect["r_band"] == "negligible" else "+" if effect["gain"] > 0 else "−"
            bands.loc[name, gan] = sign + effect["r_band"]
    return bands


def _ranks(six: dict[Source, Comparison]) -> Exhibit:
    stated = published("gan-boost-ranks", "data", "method")["rank"].astype("Int64").unstack()
    rows = pd.Index([*six[UNTUNED].data_sets, "Overall"], name="Data set")
    ours = {
        source: pd.concat([each.ranks, each.overall["rank"].to_frame("Overall").T]).reindex(rows)
        for source, each in six.items()
    }
    return Exhibit(
        "Figures 2 and 3. Scott-Knott ESD ranks",
        {PAPER: stated[[*GANS, *CLASSIC]], **ours},
        digits=0,
        note="The paper's ranks are those that its text states.",
    )


def _on_most(claim: str, word: str, gains: dict[Source, pd.DataFrame]) -> Claim:
    """Whether a change makes each GAN "better", or "worse", on most data sets."""
    told, held = [], None
    for source, gain in reversed(gains.items()):
        agrees = gain > 0 if word == "better" else gain < 0
        counts = ", ".join(f"{gan} on {agrees[gan].sum()}" for gan in GANS)
        told.append(
            f"Of {_gans(source)}, these are {word}: {counts} of {count(len(gain), 'data set')}. "
            f"Mean MCC moves by {gain.mean(axis=None):+.3f}."
        )
        held = bool((agrees.mean() > 0.5).all()) if source is TUNED else held
    return Claim(claim, held, " ".join(told)) if told else Claim(claim)


def _above_classic(six: dict[Source, Comparison]) -> Claim:
    told = []
    for source, ours in reversed(six.items()):
        mcc, ranks = means(ours), ours.overall["rank"]
        best = mcc[list(GANS)].mean().idxmax()
        told.append(
            f"With {_gans(source)}, the ranks are "
            f"{', '.join(f'{name} {rank}' for name, rank in ranks.items())}. The best GAN, {best}, "
            f"has a mean MCC of {mcc[best].mean():.3f} to SMOTE's {mcc['SMOTE'].mean():.3f}, and "
            f"beats it on {on(mcc[best] > mcc['SMOTE'])}."
        )
    if TUNED not in six:  # the claim is about tuned GANs
        return Claim(_CLAIMS[1], None, told[0])
    ranks = six[TUNED].overall["rank"]
    held = ranks[["CWGAN-GP", "CTGAN"]].max() < ranks[list(CLASSIC)].min()
    return Claim(_CLAIMS[1], bool(held), " ".join(told))


def _beside_auto(everyone: Comparison, searched: Comparison) -> list[Exhibit]:
    """``auto`` against all three papers' methods. Tuned GANs count on the sets that have them."""
    if not everyone.data_sets:
        return []
    mcc = means(everyone)
    ours = mcc[["auto", "size"]]
    theirs = mcc.join(means(searched).drop(columns="size")).drop(columns=ours.columns)
    best = theirs.mean(skipna=False).idxmax()
    frame = with_mean(ours.assign(**{best: theirs[best], "Best on the set": theirs.max(axis=1)}))
    wins = [on(ours["auto"] > rival) for rival in (theirs[best], theirs.max(axis=1))]
    return [
        Exhibit(
            "MCC of auto and of the three papers' methods, on the same splits",
            {OURS: frame.assign(Which=theirs.idxmax(axis=1))},
            digits=3,
            note=f"auto beats {best}, the best method overall, on {wins[0]}. It beats the best "
            f"on each set, a maximum picked after seeing the test scores, on {wins[1]}.",
        )
    ]
