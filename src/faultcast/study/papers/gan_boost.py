"""The gan-boost paper: GANs against classic samplers, each followed by AdaBoost."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from faultcast.model.decision import raw_scores
from faultcast.model.examples import Examples
from faultcast.model.fitting import Fitted
from faultcast.model.pipeline import Pipeline, Sampled
from faultcast.stats.scores import Outcome
from faultcast.stats.splits import Split
from faultcast.study.papers.fused_network import NETWORKS
from faultcast.study.papers.gan_boost_reading import CLASSIC, GANS, UNDERSAMPLED, read, tuned
from faultcast.study.papers.paper import AUTO, Paper, Part, as_published
from faultcast.study.papers.smote_ensembles import MODELS
from faultcast.study.protocols import HoldOut


@dataclass(frozen=True)
class HoldOutWithUndersampling(HoldOut):
    """Also scores each GAN as if followed by ``rus``, each closing half of the classes' gap.

    The paper keeps the GAN's settings for that, so its samples serve twice and nothing is trained
    or searched again. A fit keeps at least half of up to 4,000 samples, which covers every set.
    """

    minds_repeats: ClassVar[bool] = False  # the paper splits its rows as they are

    def measure(self, fitted: Fitted, examples: Examples, split: Split) -> Mapping[str, float]:
        if not fitted.method.slow or (synthetic := fitted.fit.synthetic) is None:
            return {}
        pipeline = Pipeline(fitted.method, examples, split.train, seed=0)
        defective, clean = np.flatnonzero(pipeline.defective), np.flatnonzero(~pipeline.defective)
        added = synthetic[: (len(clean) - len(defective)) // 2]
        kept = np.random.default_rng(split.train).permutation(clean)[: len(defective) + len(added)]
        X = np.vstack([pipeline.X[kept], pipeline.X[defective], added])
        fit = pipeline.learn(fitted.method, Sampled(X, np.arange(len(X)) >= len(kept)))
        score = raw_scores(fit.form, examples.X[split.test])
        outcome = Outcome(examples.defective[split.test], score, fitted.predictor.flags(score))
        return {UNDERSAMPLED + name: value for name, value in outcome.scores().items()}


_SPLITS = HoldOutWithUndersampling(0.2)
_METHODS = {name: f"gain-ratio+{name.lower()}+adaboost" for name in (*CLASSIC, *GANS)}
_TUNED = {tuned(name): _METHODS[name] for name in GANS}
_ECLIPSE_METRICS = ["ACD", "NOI", "NOT", "TLOC", "*_avg", "*_max", "*_sum"]

GAN_BOOST = Paper(
    "gan-boost",
    '"Leveraging Ensemble Learning with Generative Adversarial Networks for Imbalanced Software '
    'Defects Prediction"',
    data={
        "MC2": "nasa-terapromise/MC2",
        "CM1": "nasa-terapromise/CM1",
        "Zxing": "relink-full/Zxing",
        "Lucene": "aeeem-ck-oo/lucene",
        "PC2": "nasa-terapromise/PC2",
        "Tomcat": "promise/tomcat",
        "MC1": "nasa-terapromise/MC1",
        "Eclipse-2.0": "eclipse/eclipse-2.0",
        "JM1": "nasa-terapromise/JM1",
    },
    columns={"Eclipse-2.0": {"drop": "*", "keep": _ECLIPSE_METRICS}},
    parts={
        "default": Part(_SPLITS, as_published(_METHODS), seconds=(4, 10)),
        "rivals": Part(_SPLITS, [*MODELS, *NETWORKS, AUTO], seconds=(2.5, 0.6)),
        "tuned": Part(_SPLITS, as_published(_TUNED), seconds=(3, 8), tunes=True),
    },
    repeats=10,
    quick={"data": ["MC2"], "repeats": 2, "trials": 2},
    read=read,
    notes=[
        "Prop-43 is not public, so nine of the paper's ten data sets are here. The public Tomcat "
        "has 858 modules, not 1,162. Zxing has 118 defective modules, as the paper's ratio "
        "implies, not the 83 that it prints. Eclipse is cut to its 31 complexity metrics.",
        "The paper does not say how gain ratio bins or cuts. Here it keeps the columns that score "
        "above zero on MDL bins of the training rows.",
        "The paper does not say how many settings it tried. Here each split has its own search, by "
        "three-fold MCC on its training rows, and each 100 epochs of a run count as one setting.",
        "As in the paper, rows are split as they are. In Zxing, Lucene, Tomcat and Eclipse some "
        "repeat others, and can fall on both sides of a split.",
        "The GANs are faultcast's own, with the layers and defaults of the paper's libraries.",
    ],
)
