from pathlib import Path

from faultcast.model.registry import STEPS, Entry

ONE_FILE = """
from faultcast.forms import Linear
from faultcast.learners.base import Learner

class Centroids(Learner):
    def __init__(self, steepness=1.0):
        self.steepness = steepness

    def fit(self, X, y):
        rows, defective = self._training_data(X, y)
        gap = (rows[defective].mean(0) - rows[~defective].mean(0)) / (rows.var(0) + 1)
        self.form_ = Linear(self.steepness * gap, float(-rows.mean(0) @ gap))
        return self
"""


def test_a_new_method_is_one_file_and_one_line(run, make_modules, monkeypatch, tmp_path):
    Path("centroids.py").write_text(ONE_FILE)
    monkeypatch.syspath_prepend(tmp_path)
    line = Entry("centroids", "learn", "centroids.Centroids", "Nearest mean", "Tibshirani 2002")
    monkeypatch.setitem(STEPS, line.name, line)
    make_modules().to_csv("t.csv", index=False)

    assert "steepness" in run("methods", "centroids").stdout
    assert "better than" in run("train", "t.csv", "-m", "smote+centroids(steepness=2)").stdout
    assert "complexity" in run("predict", "model.faultcast", "t.csv").stdout
    assert "centroids takes first" in run("compare", "t.csv", "-m", "centroids", "-j", 1).stdout
