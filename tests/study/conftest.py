import os
from pathlib import Path

import numpy as np
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin

from faultcast import load_table
from faultcast.model.fitting import Fitter
from faultcast.study import Study


@pytest.fixture(scope="session")
def table(make_modules):
    return load_table(make_modules(200))


@pytest.fixture
def study(table, tmp_path):
    """Quick studies that share one new store."""

    def make(methods="logistic", data=table, **options):
        quick = {"repeats": 2, "calibrate": False, "threshold": 0.5}
        return Study(data, methods, **quick | {"store": tmp_path / "fits.sqlite"} | options)

    return make


@pytest.fixture
def fits_run(monkeypatch):
    """The method and the training rows of each fit in this process."""
    run, fit = [], Fitter.fit

    def recorded(self, row_sets):
        run.append((str(self.recipe.methods[0]), row_sets[0]))
        return fit(self, row_sets)

    monkeypatch.setattr(Fitter, "fit", recorded)
    return run


@pytest.fixture(scope="session")
def Scripted():
    """A classifier that does as told. It is local, so that it travels to workers by value."""

    class Scripted(ClassifierMixin, BaseEstimator):
        def __init__(self, act="", answer=0.3, log=None):
            self.act, self.answer, self.log = act, answer, log

        def fit(self, X, y):
            if self.log:
                with Path(self.log).open("a") as log:
                    print(os.getpid(), os.environ.get("OPENBLAS_NUM_THREADS"), file=log)
            if self.act == "raise":
                raise RuntimeError("it broke")
            if self.act == "die":
                os._exit(1)
            return self

        def predict_proba(self, X):
            return np.tile([1 - self.answer, self.answer], (len(X), 1))

        def predict(self, X):
            return self.predict_proba(X).argmax(axis=1)

    return Scripted
