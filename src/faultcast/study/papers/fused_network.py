"""The fused-network paper: four trainers of one network, and a fuzzy choice among them."""

import pandas as pd

from faultcast.model import fuzzy
from faultcast.study.papers.findings import (
    HONEST,
    LEAKING_PAPER,
    LEAKING_RERUN,
    PAPER,
    Claim,
    Exhibit,
    Reading,
)
from faultcast.study.papers.leaking import LEAKED, AlsoScoredOnAllRows
from faultcast.study.papers.paper import AUTO, Paper, Part, Results, as_published, published
from faultcast.study.papers.unstopped import EPOCHS, UNSTOPPED_BR
from faultcast.study.papers.views import finished, means, on, with_mean
from faultcast.study.results import Comparison

_NETWORK = "(outputs=two-linear,scaling=linear,patience=6)"
TRAINERS = {
    "LM": f"net-lm{_NETWORK}",
    "BR": UNSTOPPED_BR,
    "BFGS": f"net-bfgs{_NETWORK}",
    "SCG": f"net-scg{_NETWORK}",
}
NETWORKS = as_published(
    TRAINERS | {"BR stopped": f"net-br{_NETWORK}", "Fuzzy choice": f"fused-network{_NETWORK}"}
)
CLEAN = "Always clean"
_CLAIMS = (
    "BR is the most accurate of the four trainers on every data set.",
    "The fuzzy layer selects BR.",
    "BR is more accurate than ten other classifiers on every data set.",
)


def read(results: Results) -> Reading:
    ours = finished(results["networks"])
    if not ours.data_sets:
        return Reading(list(map(Claim, _CLAIMS)), [])
    paper, best = published("fused-network", "data", "method"), _best_runs(ours)
    accuracy = 100 * means(ours, "accuracy")
    accuracy[CLEAN] = [100 - 100 * d["defective"] / d["rows"] for d in ours.record["data"]]

    def by_trainer(measure: str, title: str, digits: int = 3) -> Exhibit:
        scale = 100 if measure == "accuracy" else 1
        sources = {
            LEAKING_PAPER: paper[measure].unstack(),
            LEAKING_RERUN: scale * best[measure].unstack(),
            HONEST: scale * means(ours, measure),
        }
        shown = {s: with_mean(f[list(TRAINERS)], accuracy.index) for s, f in sources.items()}
        return Exhibit(f"Tables 2 to 13. {title}", shown, digits)

    rivals = published("fused-network-rivals", "data").loc[accuracy.index]
    proposed, choices = rivals.pop("BR").to_frame(), _choices(ours, best)
    contenders = ["BR", "BR stopped", "Fuzzy choice", "auto"]
    exhibits = [
        by_trainer("accuracy", "Accuracy %", 1),
        by_trainer("auc", "AUC"),
        by_trainer("recall", "Recall", 2),
        Exhibit("The fuzzy choice", choices),
        Exhibit(
            "Table 14. Accuracy % beside other classifiers",
            {
                PAPER: with_mean(rivals),
                LEAKING_PAPER: with_mean(proposed),
                HONEST: with_mean(accuracy[[*contenders, CLEAN]]),
            },
            digits=1,
            note="The paper quotes the ten others from one 30% test set each, which is not ours. "
            "Its figure for BR on PC3 repeats that of PC4.",
        ),
        Exhibit("MCC on test rows", {HONEST: with_mean(means(ours))}, digits=3),
    ]
    claims = _claims(accuracy, rivals, choices[HONEST]["Share won by BR stopped"])
    return Reading(claims, exhibits, {"Honest ranks by MCC": ours})


def _best_runs(ours: Comparison) -> pd.DataFrame:
    """Leaks: by data set and trainer, the scores on all rows of the run that is most accurate."""
    names = {LEAKED + measure: measure for measure in fuzzy.MEASURES}
    runs = ours.select(TRAINERS).fits.astype({"data": str, "method": str})
    runs = runs.set_index(["data", "method"]).reindex(columns=list(names)).rename(columns=names)
    return runs.sort_values("accuracy", ascending=False).groupby(level=[0, 1]).head(1)


def _choices(ours: Comparison, best: pd.DataFrame) -> dict:
    index = pd.Index(ours.data_sets, name="Data set")
    # Pooled outputs are half positive, whatever the defect rate.
    leaked = [fuzzy.choose(best.loc[name].to_dict("index"), 0.5).winner for name in index]
    fits = ours.select("Fuzzy choice").fits
    winners = fits["fitted"].astype(str).str.extract(r"net-(\w+)")[0].str.upper()
    winners = winners.replace("BR", "BR stopped")
    by_data = winners.groupby(fits["data"].astype(str))
    honest = {
        "Choice": by_data.agg(lambda names: names.mode().min()),
        "Share won by BR stopped": by_data.agg(lambda n: (n == "BR stopped").mean()).astype(float),
    }
    return {
        LEAKING_PAPER: pd.DataFrame({"Choice": "BR"}, index),
        LEAKING_RERUN: pd.DataFrame({"Choice": leaked}, index),
        HONEST: pd.DataFrame(honest).reindex(index),
    }


def _claims(accuracy: pd.DataFrame, rivals: pd.DataFrame, chosen: pd.Series) -> list[Claim]:
    def beats(others: pd.DataFrame) -> pd.DataFrame:
        return accuracy[["BR", "BR stopped"]].gt(others.max(axis=1), axis=0)

    def told(wins: pd.DataFrame) -> str:
        return f"on {on(wins['BR'])}, and on {wins['BR stopped'].sum()} if stopped early"

    first, ahead = beats(accuracy[["LM", "BFGS", "SCG"]]), beats(rivals)
    return [
        Claim(_CLAIMS[0], bool(first["BR"].all()), f"On test rows it is {told(first)}."),
        Claim(
            _CLAIMS[1],
            None if chosen.mean() > 0.5 else False,
            f"From folds of the training rows, faultcast's rules select BR stopped in "
            f"{chosen.mean():.0%} of runs. The paper's own rules are unknown.",
        ),
        Claim(
            _CLAIMS[2],
            bool(ahead["BR"].all()),
            f'On test rows it is {told(ahead)}. It beats always answering "clean" '
            f"{told(beats(accuracy[[CLEAN]]))}.",
        ),
    ]


_SETS = ("MC2", "KC3", "MW1", "CM1", "PC1", "PC2", "PC3", "KC1", "PC4", "PC5", "MC1", "JM1")
FUSED_NETWORK = Paper(
    "fused-network",
    'Daoud et al., "Machine Learning Empowered Software Defect Prediction System", 2022',
    data={name: f"nasa-dpp/{name}" for name in _SETS},
    parts={"networks": Part(AlsoScoredOnAllRows(0.3), [*NETWORKS, AUTO], seconds=(2, 0.5))},
    repeats=20,
    quick={"data": _SETS[:6], "repeats": 3},
    read=read,
    notes=[
        "The paper speaks of a 30% test set, but its figures fit counts that pool two outputs over "
        "all rows, training rows included: CM1's 97.4006% is 637 of 2 × 327. That leak is "
        "inferred; keeping the best of 20 runs is stated. Honest figures are means over the "
        "same networks' test rows, with defective as the positive class.",
        "The outputs are linear, as the paper's errors require, though its equations have logistic "
        "ones. LM, BFGS and SCG keep 15% of their training rows for stopping, and BR uses all.",
        f"BR runs for up to {EPOCHS} epochs and keeps the last, where MATLAB's would run for "
        "1,000. BR stopped is net-br, which keeps the epoch of highest evidence. The honest fuzzy "
        "choice is among LM, BR stopped, BFGS and SCG.",
        "The paper gives no fuzzy rules, so they are faultcast's own. Splits are stratified, and "
        "scaling is learned from training rows.",
        "The settings of auto were chosen on tables that include editions of KC1, KC3, MW1, PC1, "
        "PC3, PC4 and PC5, which flatters it on those.",
    ],
)
