"""The researcher's path, in a real kernel, and the display of every result."""

import re

import nbclient
import nbformat
import pytest

import faultcast
from faultcast.study.papers import Reproduction

HOSTILE = "<script>a</script>\u202e"
SET_UP = """
import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

import faultcast
from faultcast.study import Contender

def score(X):
    return X[:, 1] / (X[:, 1] + 20)

class Mine(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        self.classes_ = np.unique(y)
        return self
    def predict_proba(self, X):
        return np.column_stack([1 - score(X), score(X)])
    def predict(self, X):
        return score(X) > 0.5

def run():
    mine = {"mine": Contender(Mine(), version="1")}
    result = faultcast.compare("t.csv", mine, repeats=2, metric="auc", n_jobs=2, store="fits")
    print("AUC", result.means["mine"].item())
    return result
"""


def test_a_class_from_a_cell_runs_in_workers_resumes_and_is_refitted_once_edited(
    make_modules, tmp_path
):
    make_modules().to_csv(tmp_path / "t.csv", index=False)
    edit = "def score(X):\n    return 20 / (X[:, 1] + 20)\n"
    cells = map(nbformat.v4.new_code_cell, [SET_UP + "run()", SET_UP + "run()", edit + "run()"])
    notebook = nbformat.v4.new_notebook(cells=list(cells))

    nbclient.NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()

    first, again, edited = ("".join(o.get("text", "") for o in c.outputs) for c in notebook.cells)
    auc = [float(re.search(r"AUC (\S+)", text)[1]) for text in (first, again, edited)]
    assert "4 of 4 fits are stored" in again
    assert "2 of 4 fits are stored" in edited
    assert auc[0] > 0.7
    assert auc[1:] == pytest.approx([auc[0], 1 - auc[0]])
    assert "mine takes first rank" in notebook.cells[0].outputs[-1].data["text/html"]


def check(result, *words):
    html = result._repr_html_()
    assert not re.search("<style|<script|<link|\u202e", html)
    assert [word for word in words if word not in html] == []
    assert len(repr(result)) < 1000


def test_results_show_users_text_as_text_and_bring_no_style_sheet(make_modules, tmp_path):
    frame = make_modules().rename(columns={"complexity": HOSTILE})
    table = faultcast.load_table(frame)
    training = faultcast.train(table, "logistic")
    comparison = faultcast.compare(table, {HOSTILE: "logistic"}, repeats=2, n_jobs=1)
    (tmp_path / "<b>.py").write_text("def f(x):\n    return x or 1\n")

    check(table, "300 modules", "src/module_0.py", "&lt;script&gt;")
    check(table.take([]), "0 modules")
    check(training, "better than ranking by size", "<svg")
    check(training.model, "logistic", "more is riskier", "script")
    check(training.model.rank(frame.drop(columns="bug")), "Flagged", "Measured in training")
    check(comparison, "takes first rank", "<svg")
    check(faultcast.measure(tmp_path), "Measured 1 file", "&lt;b&gt;.py")


def test_a_paper_shows_its_cost_and_then_its_findings(public_data, tmp_path):
    study = Reproduction("smote-ensembles", quick=True, store=tmp_path / "fits")

    check(study, "still to run")
    check(study.stored(), "No claim can be tested yet")


def test_a_review_shows_as_markdown(repo):
    repo.commit("Start", {"a.py": "def f(x):\n    return x\n"})
    repo.commit("Change", {"a.py": "def f(x):\n    return x + 1\n"})

    assert "`a.py:2`" in faultcast.review(repo=repo)._repr_markdown_()
