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
    default, searched = finished(results["default"]), finished(results["tuned"])
    if not default.data_sets:
        return Reading(list(map(Claim, _CLAIMS)), [])
    # The paper's six samplers. Its own GANs are tuned, so only those can settle its claims.
    six = {UNTUNED: default.select([*GANS, *CLASSIC])}
    both = joined(renamed(searched, {tuned(gan): gan for gan in GANS}), default.select(CLASSIC))
    if both.data_sets:
        six[TUNED] = both
    plain = {source: ours.select(GANS) for source, ours in six.items()}
    under = {s: renamed(ours, {g: g for g in GANS}, UNDERSAMPLED) for s, ours in plain.items()}

    exhibits = [_table("5. MCC at default settings", "default", {OURS: means(six[UNTUNED])})]
    gains = {}
    if TUNED in six:
        gains[TUNED] = means(plain[TUNED]) - means(plain[UNTUNED]).loc[both.data_sets]
        effects = _effects(both, default)
        exhibits += [
            _table("5. MCC when tuned", "tuned", {OURS: means(both)}),
            _table("5. Gain from tuning", "gain", {OURS: gains[TUNED]}),
            _table("6. Wilcoxon effect size of tuning", "tuning_effect", {OURS: effects}),
        ]
    exhibits += [
        *(_ranks(source, six[source]) for source in reversed(six)),
        _table("7. MCC with undersampling", "undersampled", {s: means(under[s]) for s in six}),
        _table(
            "8. Wilcoxon effect size of undersampling",
            "undersampling_effect",
            {s: _effects(under[s], plain[s]) for s in six},
            "The paper calls every fall negligible, however large. Ours are signed.",
        ),
        *_beside_auto(joined(default, results["rivals"]), searched),
    ]
    claims = [
        _on_most(_CLAIMS[0], "better", gains),
        _above_classic(six),
        _on_most(_CLAIMS[2], "worse", {s: means(under[s]) - means(plain[s]) for s in six}),
    ]
    rankings = {f"Figures 2 and 3, {_gans(source)}": six[source] for source in reversed(six)}
    return Reading(claims, exhibits, rankings)


def _table(caption: str, column: str, ours: dict[Source, pd.DataFrame], note: str = "") -> Exhibit:
    """One column of the paper's figures beside ours, on the data sets that have ours."""
    paper = published("gan-boost", "data", "method")[column].unstack()[list(GANS)]
    rows = next(iter(ours.values())).index
    cut = pd.DataFrame.reindex if column.endswith("effect") else with_mean
    sources = {source: cut(frame, rows) for source, frame in {PAPER: paper, **ours}.items()}
    return Exhibit(f"Table {caption}", sources, note=note)


def _gans(source: Source) -> str:
    return "untuned GANs" if source is UNTUNED else "tuned GANs"


def _effects(changed: Comparison, before: Comparison) -> pd.DataFrame:
    """By data set and GAN, the band of the difference that a change made, with its sign."""
    bands = pd.DataFrame(index=means(changed).index, columns=list(GANS), dtype=object)
    for gan in GANS:
        pair = joined(renamed(changed, {gan: "changed"}), before.select(gan))
        for (name, _), effect in pair.effects(against=gan).iterrows():
            sign = "" if effect["r_band"] == "negligible" else "+" if effect["gain"] > 0 else "−"
            bands.loc[name, gan] = sign + effect["r_band"]
    return bands


def _ranks(source: Source, ours: Comparison) -> Exhibit:
    stated = published("gan-boost-ranks", "data", "method")["rank"].unstack()
    ranks = pd.concat([ours.ranks, ours.overall["rank"].to_frame("Overall").T])
    return Exhibit(
        f"Figures 2 and 3. Scott-Knott ESD ranks, {_gans(source)}",
        {PAPER: stated[[*GANS, *CLASSIC]], OURS: ranks.rename_axis("Data set")},
        digits=0,
        note="The paper's ranks are those that its text states, for tuned GANs on ten data sets.",
    )


def _on_most(claim: str, word: str, gains: dict[Source, pd.DataFrame]) -> Claim:
    """Whether a change makes each GAN "better", or "worse", on most data sets."""
    told, held = [], None
    for source, gain in reversed(gains.items()):
        agrees = gain > 0 if word == "better" else gain < 0
        counts = ", ".join(f"{gan} is {word} on {agrees[gan].sum()}" for gan in GANS)
        told.append(
            f"On {count(len(gain), 'data set')} with {_gans(source)}, mean MCC moves by "
            f"{gain.mean(axis=None):+z.3f}: {counts}."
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
