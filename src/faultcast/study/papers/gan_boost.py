"""Alqarni and Aljamaan (2023)."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from faultcast.model.decision import raw_scores
from faultcast.model.examples import Examples
from faultcast.model.fitting import Fitted
from faultcast.model.pipeline import Pipeline, Sampled
from faultcast.stats.scores import Outcome
from faultcast.stats.splits import Split
from faultcast.study.protocols import HoldOut


@dataclass(frozen=True)
class HoldOutWithUndersampling(HoldOut):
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
        return {f"undersampled.{name}": value for name, value in outcome.scores().items()}
