"""Two protocols that LEAK, as their papers did. They exist to show by how much.

Nothing outside this package uses them, and every figure that they give is labelled.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from faultcast.forms.dense import DenseNetwork
from faultcast.forms.inputs import filled, spell_out
from faultcast.model.examples import Examples
from faultcast.model.fitting import Fitted
from faultcast.sampling.smote import Neighbourhood
from faultcast.stats.scores import Outcome
from faultcast.stats.splits import Split
from faultcast.study.data import DataSet
from faultcast.study.protocols import HoldOut, KFold

LEAKED = "leaked."  # begins the names of the scores that count training rows


@dataclass(frozen=True)
class SmoteBeforeFolds(KFold):
    """Leaks: the whole table is oversampled and then split, so test rows have kin in training."""

    def __str__(self) -> str:
        return f"{super().__str__()} after SMOTE of all rows, which leaks"

    def prepare(self, data: DataSet, seed: int) -> DataSet:
        table, defective = data.table, np.flatnonzero(data.defective)
        X = table.X.to_numpy(float)
        synthetic, seeds = Neighbourhood(X[defective], 5).draw(
            len(X) - 2 * len(defective), np.random.RandomState(seed), per_feature=True
        )
        grown = table.take(np.concatenate([np.arange(len(X)), defective[seeds]]))
        rows = pd.DataFrame(np.vstack([X, synthetic]), columns=table.X.columns)
        return replace(data, table=replace(grown, X=rows))


@dataclass(frozen=True)
class AlsoScoredOnAllRows(HoldOut):
    """An honest hold-out, which keeps a second set of scores that leak.

    These pool a network's two outputs, each cut at 0.5, over all rows, training rows included.
    Every module is then one positive and one negative, so "always clean" scores its accuracy on
    every measure. Their ``r2`` is Pearson's R, as in the paper.
    """

    def measure(self, fitted: Fitted, examples: Examples, split: Split) -> Mapping[str, float]:
        inputs = fitted.predictor.form
        if not isinstance(inputs.form, DenseNetwork):
            return {}
        X = spell_out(filled(examples.X, inputs.fill), inputs.column, inputs.level)
        outputs = inputs.form.outputs(X).ravel()
        targets = np.column_stack([~examples.defective, examples.defective]).ravel()
        scores = Outcome(targets, outputs, outputs >= 0.5).scores()
        scores["r2"] = np.corrcoef(outputs, targets)[0, 1]
        return {LEAKED + name: score for name, score in scores.items()}
