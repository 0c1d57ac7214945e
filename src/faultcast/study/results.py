"""The results of a study, and the ranks and effect sizes that follow from them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from faultcast.display import Displayed
from faultcast.errors import FitError, SettingsError, check_choice, did_you_mean
from faultcast.stats import effects
from faultcast.stats.scores import LOWER_IS_BETTER, TITLES
from faultcast.stats.scott_knott import rank_of_ranks, scott_knott_esd
from faultcast.study.contenders import BASELINE
from faultcast.study.ledger import FACTS

FORMAT = 1
RANKINGS = ("parametric", "non-parametric")
_EFFECTS = ("data", "method", "gain", "r", "r_band", "p", "delta", "delta_band")


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Displayed):
    """Every fit of a study, judged by one metric.

    Nothing is gained by failing. A method with a failed fit has no mean on that data set and ranks
    last there. Where its score is undefined and another's is not, it is ranked as if it had 0,
    or the worst score on that data set if that is worse.

    Attributes
    ----------
    fits : DataFrame
        A row for each fit: ``data``, ``method``, ``repeat``, ``fold``, ``seed``, ``status`` (done,
        failed or pending), ``error``, ``fitted`` (with any tuned settings), ``threshold``,
        ``seconds`` and every score, NaN where undefined.
    record : dict
        The protocol, seed, versions, data checksums and each method's options.
    pooled_fits : DataFrame or None
        Like ``fits``, with a row for each repeat of several folds.
    """

    fits: pd.DataFrame
    record: dict[str, Any]
    metric: str = "mcc"
    ranking: str = "parametric"
    pooled_fits: pd.DataFrame | None = None

    def __repr__(self) -> str:
        table = self.overall.to_string(float_format="{:.3f}".format)
        return f"<Comparison by {self.title}>\n{table}"

    @property
    def title(self) -> str:
        """The metric's name for people."""
        return TITLES.get(self.metric, self.metric)

    @property
    def data_sets(self) -> list[str]:
        return [data["name"] for data in self.record["data"]]

    @property
    def methods(self) -> list[str]:
        return [method["label"] for method in self.record["methods"]]

    def by(self, metric: str | None = None, ranking: str | None = None) -> Self:
        """The same fits, judged by another score or the other form of Scott-Knott ESD."""
        metric, ranking = metric or self.metric, ranking or self.ranking
        check_choice("metric", metric, self.fits.columns[len(FACTS) :])
        check_choice("ranking", ranking, RANKINGS)
        return replace(self, metric=metric, ranking=ranking)

    def pooled(self) -> Self:
        """With one score for each repeat, from the test rows of all its folds together."""
        if self.pooled_fits is None:
            return self
        record = self.record | {"protocol": f"{self.record['protocol']}, pooled"}
        whole = self.fits[~self.fits["data"].isin(self.pooled_fits["data"])]  # of a single fold
        fits = pd.concat([self.pooled_fits, whole]) if len(whole) else self.pooled_fits
        return replace(self, fits=fits.reset_index(drop=True), record=record, pooled_fits=None)

    def select(
        self, methods: Iterable[str] | None = None, data: Iterable[str] | None = None
    ) -> Self:
        """Only these methods and data sets, ranked among themselves."""
        labels, names = _chosen(methods, self.methods), _chosen(data, self.data_sets)

        def cut(fits: pd.DataFrame) -> pd.DataFrame:
            return fits[fits["method"].isin(labels) & fits["data"].isin(names)]

        record = self.record | {
            "methods": [self.record["methods"][self.methods.index(label)] for label in labels],
            "data": [self.record["data"][self.data_sets.index(name)] for name in names],
        }
        pooled = None if self.pooled_fits is None else cut(self.pooled_fits)
        return replace(self, fits=cut(self.fits), record=record, pooled_fits=pooled)

    def scores(self, data: str) -> pd.DataFrame:
        """The metric on one data set, with a row for each split and a column for each method."""
        _chosen([data], self.data_sets)
        return self._by_split(data, self.metric)

    def most_scores(self) -> int:
        """The most independent scores that any method has on a data set."""
        return max(len(self._merits(name).dropna(how="all")) for name in self.data_sets)

    @cached_property
    def summary(self) -> pd.DataFrame:
        """By data set and method: rank, mean, spread, normality and how the fits ended."""
        rows = {(name, row["method"]): row for name in self.data_sets for row in self._rows(name)}
        frame = pd.DataFrame(rows.values(), pd.MultiIndex.from_tuples(rows, names=FACTS[:2]))
        return frame.drop(columns="method").astype({"rank": "Int64"})

    @property
    def means(self) -> pd.DataFrame:
        """A row for each data set and a column for each method."""
        return self._grid("mean")

    @property
    def ranks(self) -> pd.DataFrame:
        """Like `means`, with each method's Scott-Knott ESD rank on that data set."""
        return self._grid("rank")

    @cached_property
    def ranked_on(self) -> list[str]:
        """The data sets behind `overall`: those that rank every method that is ranked anywhere."""
        ranks = self.ranks.dropna(axis=1, how="all")
        return list(ranks.dropna().index) if ranks.shape[1] else []

    @cached_property
    def overall(self) -> pd.DataFrame:
        """By method, best first: the rank of its ranks (double Scott-Knott ESD), and its means."""
        ranks = self.ranks.loc[self.ranked_on].dropna(axis=1).astype(float)
        overall = rank_of_ranks(ranks, parametric=self._is_parametric) if len(ranks) else {}
        counts = self.summary[["done", "undefined", "failed", "pending"]].groupby("method").sum()
        frame = pd.DataFrame(
            {
                "rank": pd.Series(overall, dtype="Int64"),
                "mean_rank": ranks.mean(),
                "mean": self.means.loc[self.ranked_on].mean(skipna=False),
                **counts,
                "seconds": self._grid("seconds").mean(),
            },
            pd.Index(self.methods, name="method"),
        )
        ascending = [True, True, self._sign < 0]
        return frame.sort_values(["rank", "mean_rank", "mean"], ascending=ascending, kind="stable")

    def effects(self, against: str = BASELINE, *, paired: bool = False) -> pd.DataFrame:
        """By data set and method, how it differs from ``against`` on the splits that both have.

        ``r`` and ``p`` are Wilcoxon's. ``gain``, in the mean, and Cliff's ``delta`` are positive
        where the method is better. There is no row if either failed, or for a single split.
        """
        _chosen([against], self.methods)
        rows = []
        for name in self.data_sets:
            merits = self._merits(name)
            for method in merits.columns.drop(against) if against in merits else ():
                x, y = merits[[method, against]].dropna().to_numpy().T
                if len(x) > 1:
                    _, p, r = effects.wilcoxon(x, y, paired=paired)
                    delta = effects.cliffs_delta(x, y)
                    sizes = r, effects.wilcoxon_band(r), p, delta, effects.cliffs_band(delta)
                    rows.append((name, method, x.mean() - y.mean(), *sizes))
        return pd.DataFrame(rows, columns=_EFFECTS).set_index(["data", "method"])

    @property
    def failures(self) -> pd.DataFrame:
        """How many fits ended with each error, by data set and method."""
        counts = self.fits.groupby(["data", "method", "error"], observed=True).size()
        return counts.rename("fits").reset_index()

    def require_a_fit(self) -> None:
        """Raise the first error if every fit failed, the baseline's apart."""
        fits = self.fits[self.fits["method"] != BASELINE]
        if len(fits) and (fits["status"] == "failed").all():
            raise FitError(f"Every fit failed. {fits['error'].iloc[0]}")

    def to_latex(self) -> str:
        """Tables for a paper, as ``--format latex`` prints them."""
        from faultcast.report.comparison import render

        return render(self, "latex")

    def to_json(self) -> dict[str, Any]:
        """Everything, with ``None`` for what is undefined."""
        versus = records(self.effects().reset_index()) if BASELINE in self.methods else []
        return {
            "format": FORMAT,
            "metric": self.metric,
            "ranking": self.ranking,
            **self.record,
            "overall": records(self.overall.reset_index()),
            "summary": records(self.summary.reset_index()),
            "effects": versus,
            "fits": records(self.fits),
            "pooled": None if self.pooled_fits is None else records(self.pooled_fits),
        }

    @property
    def _sign(self) -> int:
        return -1 if self.metric in LOWER_IS_BETTER else 1

    @property
    def _is_parametric(self) -> bool:
        return self.ranking == "parametric"

    def _by_split(self, data: str, column: str) -> pd.DataFrame:
        """Every method has the same splits in the same order, so no costly pivot is needed."""
        fits, rows = self.fits, np.flatnonzero(self.fits["data"] == data)
        methods = fits["method"].array[rows]
        own = {method: rows[methods == method] for method in self.methods}
        splits = [fits[name].array[own[self.methods[0]]] for name in ("repeat", "fold")]
        return pd.DataFrame(
            {method: fits[column].array[places] for method, places in own.items()},
            pd.MultiIndex.from_arrays(splits, names=["repeat", "fold"]),
        )

    def _grid(self, column: str) -> pd.DataFrame:
        return self.summary[column].unstack().loc[self.data_sets, self.methods]

    def _merits(self, data: str) -> pd.DataFrame:
        """Scores to rank by, higher being better, of the methods that ran and never failed.

        NaN marks a fit that is pending. Splits that define no method's score are left out.
        """
        status, merits = self._by_split(data, "status"), self._sign * self.scores(data)
        merits = merits.dropna(how="all")
        done = (status == "done").loc[merits.index]
        merits = merits.fillna(min(merits.min().min(), 0)).where(done)
        return self._by_test(data, merits.loc[:, done.any() & ~(status == "failed").any()])

    def _by_test(self, data: str, scores: Any) -> Any:
        """Repeats that only change the seed are one measurement of their split, not several."""
        if self.record["data"][self.data_sets.index(data)].get("fixed_splits"):
            return scores.groupby("fold").mean()
        return scores

    def _ranks_on(self, data: str) -> dict[str, int]:
        shared = self._merits(data).dropna()
        return scott_knott_esd(shared, parametric=self._is_parametric) if shared.size else {}

    def _rows(self, data: str) -> Iterator[dict[str, Any]]:
        ranks = self._ranks_on(data)
        last = max(ranks.values()) + 1 if ranks else None
        seconds = self._by_split(data, "seconds").mean()
        scores, status = self.scores(data), self._by_split(data, "status")
        for method in self.methods:
            counts = {s: int((status[method] == s).sum()) for s in ("done", "failed", "pending")}
            defined = scores[method].dropna()
            values = self._by_test(data, defined[:0] if counts["failed"] else defined)
            normality = effects.shapiro_wilk(values) if len(values) else (np.nan, np.nan)
            yield {
                "method": method,
                "rank": last if counts["failed"] else ranks.get(method),
                "mean": values.mean(),
                "median": values.median(),
                "sd": values.std(),
                "shapiro_w": normality[0],
                "shapiro_p": normality[1],
                **counts,
                "undefined": counts["done"] - len(defined),
                "seconds": seconds[method],
            }


def _chosen(wanted: Iterable[str] | None, known: list[str]) -> list[str]:
    names = known if wanted is None else [wanted] if isinstance(wanted, str) else list(wanted)
    for name in names:
        if name not in known:
            raise SettingsError(f"This comparison has no '{name}'. {did_you_mean(name, known)}")
    return names


def records(frame: pd.DataFrame) -> list[dict[str, Any]]:
    """Rows of plain values, with ``None`` for NaN."""
    return frame.astype(object).where(frame.notna(), None).to_dict("records")
