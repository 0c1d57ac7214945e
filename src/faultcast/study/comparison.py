"""`compare`: rank methods on the same splits of the same data."""

from typing import Any

from faultcast.study.engine import Study
from faultcast.study.results import Comparison
from faultcast.threads import count_threads


def compare(
    data: Any,
    methods: Any = "auto",
    *,
    n_jobs: int | None = -1,
    scheduler: str | None = None,
    fresh: bool = False,
    **options: Any,
) -> Comparison:
    """Fit every method on every split, and rank them with the ``size`` baseline.

    Fits are stored as they finish, so a second call runs only what is new.

    Parameters
    ----------
    data
        A `Table`, file, data set or DataFrame, a list of them, or a dict of them by name.
    methods
        Names, scikit-learn classifiers, imbalanced-learn pipelines or `study.Contender` objects,
        as a list or as a dict by label.
    n_jobs
        Local worker processes: by default, one for each core. Results never depend on it.
    scheduler
        The address of a Dask scheduler to run on instead. Use it on a trusted network only.
    fresh
        Whether to drop the study's stored results first.
    protocol : study.Protocol or {"holdout", "kfold", "time", "release", "project"}, optional
        By default, forward in time if the rows have dates, and otherwise a hold-out of 20%.
    repeats : int, optional
        By default 10 for a hold-out, and 1 for the others.
    seed : int, default 0
        Each repeat's splits, and each split's fits, get their own seed from it.
    metric : str, default "mcc"
    ranking : {"parametric", "non-parametric"}
        The form of Scott-Knott ESD.
    store : path, optional
        The file of results. By default it is in the user's cache.
    **options
        The column options of `load_table`, and those of `DefectClassifier` for every method.
    """
    study, n_jobs = Study(data, methods, **options), count_threads(n_jobs)
    if fresh:
        study.forget()
    return study.run(n_jobs, scheduler)
