"""Rerunning a paper: its parts as studies, what they will cost, and what they found."""

import os
from collections.abc import Iterable

from faultcast.display import Displayed
from faultcast.errors import SettingsError, check_choice
from faultcast.study.engine import Study
from faultcast.study.papers.findings import Findings
from faultcast.study.papers.fused_network import FUSED_NETWORK
from faultcast.study.papers.gan_boost import GAN_BOOST
from faultcast.study.papers.smote_ensembles import SMOTE_ENSEMBLES
from faultcast.study.papers.views import finished
from faultcast.tables import load_table

PAPERS = {paper.name: paper for paper in (GAN_BOOST, SMOTE_ENSEMBLES, FUSED_NETWORK)}
TRIALS = 15


class Reproduction(Displayed):
    """A paper's study, which can be costed, run, or read as far as it has run.

    Parameters
    ----------
    paper : {"gan-boost", "smote-ensembles", "fused-network"}
    data
        Some of the paper's data sets, by its names for them.
    parts
        The parts to run. Findings always draw on all that is stored.
    quick
        Whether to shrink the study to a few minutes at most. Other arguments override it.
    trials
        The settings that each search scores.
    repeats, seed, store
        As for `compare`.
    """

    def __init__(
        self,
        paper: str,
        *,
        data: Iterable[str] = (),
        parts: Iterable[str] = (),
        quick: bool = False,
        repeats: int | None = None,
        trials: int | None = None,
        seed: int = 0,
        store: str | os.PathLike[str] | None = None,
    ) -> None:
        check_choice("paper", paper, PAPERS)
        self.paper = declared = PAPERS[paper]
        scale = declared.quick if quick else {}
        self.parts = self._chosen("part", parts, declared.parts)
        self.trials = scale.get("trials", TRIALS) if trials is None else trials
        tables = {
            name: load_table(declared.data[name], **declared.columns.get(name, {}))
            for name in self._chosen("data set", data or scale.get("data", ()), declared.data)
        }
        self.studies = {
            name: Study(
                tables,
                part.methods,
                protocol=part.protocol,
                repeats=scale.get("repeats", declared.repeats) if repeats is None else repeats,
                seed=seed,
                store=store,
                trials=self.trials if part.tunes else None,
            )
            for name, part in declared.parts.items()
        }

    def cost(self) -> dict[str, float]:
        """Roughly how many CPU seconds each chosen part still needs."""
        costs = dict.fromkeys(self.parts, 0.0)
        for name in costs:
            part, study = self.paper.parts[name], self.studies[name]
            fits = study.stored().fits.query("method != 'size'")  # which parts share
            left = (fits["status"] != "done").groupby(fits["data"], observed=True).mean()
            fixed, per_thousand = part.seconds
            for data in study.data_sets:
                each = fixed + per_thousand * len(data.table) / 1000
                costs[name] += left[data.name] * study.repeats * each
            costs[name] *= self.trials if part.tunes else 1
        return costs

    def run(self, n_jobs: int | None = -1, scheduler: str | None = None) -> Findings:
        """Run the fits that are not stored yet, part by part and smallest data set first."""
        for name in self.parts:
            for _ in self.studies[name].steps(n_jobs, scheduler):
                pass
        return self.stored()

    def stored(self) -> Findings:
        """The findings so far. A data set counts in a part once all its fits there succeed."""
        paper, results = self.paper, {name: study.stored() for name, study in self.studies.items()}
        is_whole = self.trials >= TRIALS and all(
            finished(part).data_sets == list(paper.data) and part.record["repeats"] >= paper.repeats
            for part in results.values()
        )
        reading = paper.read(results)
        return Findings(paper.name, paper.citation, reading, results, paper.notes, is_whole)

    def _chosen(self, kind: str, wanted: Iterable[str], known: Iterable[str]) -> list[str]:
        """The wanted names in the paper's order and spelling, or all if none is."""
        spelt = {name.casefold(): name for name in known}
        names = [wanted] if isinstance(wanted, str) else list(wanted)
        for name in names:
            if name.casefold() not in spelt:
                hint = f"Choose from: {', '.join(spelt.values())}."
                raise SettingsError(f"{self.paper.name} has no {kind} '{name}'. {hint}")
        folded = {name.casefold() for name in names}
        return [name for key, name in spelt.items() if key in folded or not names]
