"""The smote-ensembles paper: SMOTE before bagged and boosted trees and Bayesian networks."""

import pandas as pd

from faultcast.study.papers.findings import (
    HONEST,
    LEAKING_PAPER,
    LEAKING_RERUN,
    OURS,
    PAPER,
    Claim,
    Exhibit,
    Reading,
)
from faultcast.study.papers.leaking import SmoteBeforeFolds
from faultcast.study.papers.paper import AUTO, Paper, Part, Results, as_published, published
from faultcast.study.papers.views import finished, means, with_mean
from faultcast.study.protocols import KFold
from faultcast.study.results import Comparison

LEARNERS = {
    "BN": "bayesnet",
    "DT": "c45",
    "Bagged BN": "bagged-bayesnet",
    "Bagged DT": "bagged-c45",
    "Boosted BN": "boosted-bayesnet",
    "Boosted DT": "boosted-c45",
}
SAMPLED = {f"{label} + SMOTE": learner for label, learner in LEARNERS.items()}
MODELS = as_published(LEARNERS | {k: f"smote(per_feature=true)+{v}" for k, v in SAMPLED.items()})
PROPOSED = "Boosted DT + SMOTE"
_MEASURES = {"accuracy": "Accuracy %", "auc": "AUC", "weighted_f1": "F", "mcc": "MCC"}
_CLAIMS = (
    "Boosted DT with SMOTE reaches 86.8% accuracy and an AUC of 0.93.",
    "SMOTE raises accuracy and AUC.",
    "Bagging and boosting raise accuracy and AUC.",
    "Ensembles with SMOTE beat their base learner alone, in accuracy and AUC.",
    "Ensembles with SMOTE beat the same ensembles without it.",
    "SMOTE does more for a base learner than an ensemble does.",
)
_SETS = ("MC2", "KC3", "PC3", "KC1", "PC4")


def read(results: Results) -> Reading:
    honest, leaky = (finished(results[part].pooled()) for part in ("honest", "leaking"))
    paper = published("smote-ensembles", "method").rename(columns=_MEASURES)
    if len(honest.record["data"]) < len(_SETS) and honest.data_sets:
        paper = paper.iloc[:, :0]  # its means over five sets say nothing about fewer
    ours, leaked = _over_sets(honest), _over_sets(leaky)
    plain, sampled = [*LEARNERS, "auto", "size"], list(SAMPLED)
    exhibits = [
        Exhibit(
            "Tables 4, 6 and 7. Without SMOTE, mean over the data sets",
            {PAPER: paper, OURS: ours.loc[plain]},
            digits=3,
        ),
        Exhibit(
            "Tables 5, 8 and 9. With SMOTE, mean over the data sets",
            {LEAKING_PAPER: paper, LEAKING_RERUN: leaked, HONEST: ours.loc[sampled]},
            digits=3,
            note="The paper's AUC of 0.79 for Bagged DT + SMOTE looks like a misprint: the gain "
            "that it states implies 0.91.",
        ),
    ]
    if not honest.data_sets:
        return Reading(list(map(Claim, _CLAIMS)), exhibits)
    auc = with_mean(means(honest, "auc")[[PROPOSED, "Bagged DT + SMOTE", "auto", "size"]])
    leaked_auc = with_mean(means(leaky, "auc")[auc.columns[:2]], pd.Index(honest.data_sets))
    exhibits.append(Exhibit("AUC on each data set", {LEAKING_RERUN: leaked_auc, HONEST: auc}, 3))
    return Reading(_claims(ours, honest), exhibits, {"Honest ranks by MCC": honest})


def _over_sets(comparison: Comparison) -> pd.DataFrame:
    frame = pd.DataFrame({k: means(comparison, k).mean(skipna=False) for k in _MEASURES})
    frame["accuracy"] *= 100
    return frame.rename(columns=_MEASURES).rename_axis("Model")


def _claims(ours: pd.DataFrame, honest: Comparison) -> list[Claim]:
    def raises(claim: str, better: list[str], than: list[str]) -> Claim:
        gain = ours.loc[better].set_axis(than) - ours.loc[than]
        told = [
            f"{name.removesuffix(' %')} {gain[name].mean():+.{digits}f} "
            f"(up in {(gain[name] > 0).sum()})"
            for name, digits in {"Accuracy %": 1, "AUC": 3, "MCC": 3}.items()
        ]
        held = bool((gain[["Accuracy %", "AUC"]].mean() > 0).all())
        return Claim(claim, held, f"Mean change over {len(gain)} models: {', '.join(told)}.")

    accuracy, auc = ours.loc[PROPOSED, ["Accuracy %", "AUC"]]
    clean = 100 - pd.Series(100 * d["defective"] / d["rows"] for d in honest.record["data"]).mean()
    ensembles, bases = list(LEARNERS)[2:], ["BN", "DT"] * 2
    headline = Claim(_CLAIMS[0], None, "This is a mean over five data sets, and needs them all.")
    if len(honest.data_sets) == len(_SETS):
        headline = Claim(
            _CLAIMS[0],
            bool(accuracy >= 86.8 - 1.5 and auc >= 0.93 - 0.02),  # what other folds could explain
            f"With SMOTE inside the folds it has {accuracy:.1f}% and {auc:.3f}. Always answering "
            f'"clean" has {clean:.1f}%.',
        )
    return [
        headline,
        raises(_CLAIMS[1], list(SAMPLED), list(LEARNERS)),
        raises(_CLAIMS[2], ensembles, bases),
        raises(_CLAIMS[3], list(SAMPLED)[2:], bases),
        raises(_CLAIMS[4], list(SAMPLED)[2:], ensembles),
        raises(_CLAIMS[5], list(SAMPLED)[:2] * 2, ensembles),
    ]


SMOTE_ENSEMBLES = Paper(
    "smote-ensembles",
    'Balogun et al., "SMOTE-Based Homogeneous Ensemble Methods for Software Defect Prediction", '
    "ICCSA 2020",
    data={name: f"nasa-dpp/{name}" for name in _SETS},
    parts={
        "honest": Part(KFold(10), [*MODELS, AUTO], seconds=(0.7, 2.4)),
        "leaking": Part(SmoteBeforeFolds(10), as_published(SAMPLED), seconds=(0.3, 1)),
    },
    repeats=5,
    quick={"repeats": 1},
    read=read,
    notes=[
        "The paper's figures with SMOTE leak: it oversamples before cross-validation, so test rows "
        "have synthetic kin in training, and synthetic rows are scored too. Honest figures "
        "oversample the training folds alone.",
        "DT is C4.5, BN a Bayesian network and F the class-weighted F-measure. SMOTE draws a "
        "fraction for each feature, as in WEKA. Each repeat's ten folds are scored together.",
        "The paper's figures are means over all five data sets, from one repeat.",
        "The settings of auto were chosen on tables that include editions of all these but MC2, "
        "which flatters it here.",
    ],
)
