"""Which rows `train` holds out, and what it measures on them."""

from typing import TYPE_CHECKING

import numpy as np

from faultcast.errors import DataError
from faultcast.forms.base import Floats
from faultcast.forms.inputs import filled
from faultcast.model.decision import Predictor
from faultcast.model.examples import Examples
from faultcast.model.fitting import FEWEST_FOR_FOLDS, Fitted, Fitter
from faultcast.model.quality import FEWEST, Quality
from faultcast.model.repeats import without_seen
from faultcast.stats.bootstrap import FEWEST_GROUPS
from faultcast.stats.scores import Outcome
from faultcast.stats.splits import Rows, Split, rarer_count
from faultcast.tables import Table

if TYPE_CHECKING:
    from faultcast.sampling.quality import SampleQuality

Test = tuple[Predictor, Rows]  # a predictor, and rows that it never saw
MANY_ROWS = 100_000  # from here on, one hold-out is precise enough


def plan_splits(
    table: Table, fitter: Fitter, test_share: float | None = None
) -> tuple[list[Split], str]:
    """The splits for the estimate, and a description of them."""
    defective, folds, rows = fitter.examples.defective, fitter.folds, fitter.within
    if rarer_count(defective) < FEWEST:
        raise DataError(
            f"{table.name} has {defective.sum():,} defective and {(~defective).sum():,} clean "
            f"modules. Learning and testing need at least {FEWEST} of each: add another release."
        )
    scheme = folds.scheme(rows)
    column = table.roles.time if scheme == "time" else table.roles.group
    splits = folds.outer(rows) if test_share is None else folds.hold_out(rows, test_share)
    splits = [s for s in splits if rarer_count(defective[s.train]) >= FEWEST_FOR_FOLDS]
    single = fitter.recipe.slow or len(rows) >= MANY_ROWS
    if single and scheme == "time" and (times := folds.times) is not None:
        # Test on all that follows, from the middle period if possible.
        splits = [Split(s.train, rows[times[rows] >= times[s.test].min()]) for s in splits]
        splits = splits[len(splits) // 2 :: -1]
    splits = without_seen(splits, fitter.examples.hashes)
    if not (both := [split for split in splits if folds.tests_both_classes([split])]):
        if test_share is not None:
            raise DataError(
                f"A test share of {test_share:.0%} leaves {table.name} too few defective or clean "
                "modules to both learn and test. Choose another share, or none."
            )
        if known := table.roles.label_known:
            raise DataError(
                f"{table.name} has too few defective or clean rows whose label was known, by "
                f"{known!r}, before later ones that could test them. Add a longer history."
            )
        by = "Counting repeated rows once" if scheme == "random" else f"Split by {column or 'file'}"
        raise DataError(
            f"{by}, {table.name} leaves too few new defective or clean modules to both learn and "
            f"test. Add data{f', or ignore that column with --drop {column}' if column else ''}."
        )
    splits = both[:1] if single else splits

    how = f"{len(splits)}-fold cross-validation"
    if len(splits) == 1:
        how = f"one hold-out of {len(splits[0].test) / len(rows):.0%} of the rows"
    elif scheme == "time":
        how = f"{len(splits)} periods"
    gap = " (on the labels known by then)" * (table.label_known is not None)
    manner = {
        "time": f" forward in {column}{gap}",
        "group": f" by {column or 'file'}",
        "random": ""
        if fitter.examples.modules is None
        else ", with repeated modules kept together",
    }
    return splits, how + manner[scheme]


def measure(
    how: str,
    examples: Examples,
    lines: Floats | None,
    model: list[Test],
    baseline: list[Test],
    n_jobs: int | None,
) -> Quality:
    """Pool each side's answers over the splits, and score them."""
    tested = np.concatenate([rows for _, rows in model])

    def outcome(tests: list[Test]) -> Outcome:
        probability, flagged = [], []
        for predictor, rows in tests:
            probability.append(predictor.probability(examples.X[rows], n_jobs))
            flagged.append(predictor.flags(probability[-1]))
        return Outcome(
            examples.defective[tested],
            np.concatenate(probability),
            np.concatenate(flagged),
            None if lines is None else lines[tested],
            np.repeat(np.arange(len(tests)), [len(rows) for _, rows in tests]),
        )

    many_groups = examples.groups is not None and examples.groups.max() + 1 >= FEWEST_GROUPS
    units = examples.groups if many_groups else examples.modules
    return Quality.of(
        how, outcome(model), outcome(baseline), None if units is None else units[tested]
    )


def judge_samples(examples: Examples, fitted: Fitted, test: Rows) -> SampleQuality | None:
    """How like the ``test`` rows of the rarer class a fit's samples are, if it made any."""
    from faultcast.sampling import sample_quality

    if fitted.fit.synthetic is None:
        return None
    inputs, defective = fitted.fit.form, examples.defective
    kept, rare = np.unique(inputs.column), defective[fitted.rows].mean() <= 0.5

    def real(rows: Rows) -> Floats:
        return filled(examples.X[rows[defective[rows] == rare]], inputs.fill)[:, kept]

    tables = (real(fitted.rows), fitted.fit.synthetic, real(test))
    return sample_quality(
        *map(np.nan_to_num, tables),  # ros keeps the gaps that a learner can take
        names=[examples.roles.features[index] for index in kept],
        categorical_features=np.flatnonzero(examples.n_levels[kept]).tolist(),
    )
