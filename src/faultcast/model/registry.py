"""Every step that a method can name. Nothing is imported until a step is built."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal

from faultcast.sampling.gans import PAPER_GRID

ROLES = ("select", "oversample", "undersample", "learn")  # in the order that they run
Space = Mapping[str, tuple[Any, ...]]


@dataclass(frozen=True)
class Entry:
    """A step's name, its one-line description and how to build it.

    Attributes
    ----------
    estimator
        The class, as ``module.Name``.
    member
        For an ensemble, the step that it repeats.
    fixed
        Parameters that the name itself settles.
    space
        What ``--tune`` searches.
    slow
        Whether fits cost so much that quality is estimated from a single hold-out.
    candidates
        The steps that the fuzzy layer chooses between, if this step is such a choice.
    """

    name: str
    role: Literal["select", "oversample", "undersample", "learn"]
    estimator: str
    summary: str
    source: str
    _: KW_ONLY
    member: str | None = None
    fixed: Mapping[str, Any] = field(default_factory=dict)
    space: Space = field(default_factory=dict)
    slow: bool = False
    candidates: tuple[str, ...] = ()


_L, _S = "faultcast.learners.", "faultcast.sampling."
_NET = _L + "NetworkClassifier"
_RATIO: Space = {"ratio": (0.25, 0.5, 0.75, 1.0)}
_MEMBERS: Space = {"n_estimators": (5, 10, 20, 40, 80)}
_ROUNDS: Space = {"n_estimators": (10, 25, 50, 100, 200)}
_TREES: Space = {"n_estimators": (50, 100, 300, 600)}
_HIDDEN: Space = {"hidden": (3, 5, 10, 20)}

# fmt: off
_ENTRIES = (
    Entry("gain-ratio", "select", _L + "GainRatioSelector",
          "Keep the columns whose gain ratio is above zero", "Quinlan 1993"),

    Entry("ros", "oversample", "imblearn.over_sampling.RandomOverSampler",
          "Repeat rows of the rarer class", "Batista et al. 2004",
          fixed={"shrinkage": None}, space=_RATIO),
    Entry("rus", "undersample", "imblearn.under_sampling.RandomUnderSampler",
          "Drop rows of the commoner class", "Batista et al. 2004",
          fixed={"replacement": False}, space=_RATIO),
    Entry("smote", "oversample", _S + "SMOTE",
          "Add rows between neighbours of the rarer class", "Chawla et al. 2002", space=_RATIO),
    Entry("borderline-smote", "oversample", _S + "BorderlineSMOTE",
          "SMOTE from rows on the class border", "Han et al. 2005", space=_RATIO),
    Entry("adasyn", "oversample", _S + "ADASYN",
          "SMOTE, most where the other class is near", "He et al. 2008", space=_RATIO),
    Entry("gan", "oversample", _S + "GAN",
          "Generate rows with a plain GAN", "Goodfellow et al. 2014", space=PAPER_GRID, slow=True),
    Entry("cwgan-gp", "oversample", _S + "CWGANGP",
          "Generate rows with a conditional Wasserstein GAN", "Gulrajani et al. 2017",
          space=PAPER_GRID, slow=True),
    Entry("ctgan", "oversample", _S + "CTGAN",
          "Generate rows with a GAN made for tables", "Xu et al. 2019",
          space=PAPER_GRID, slow=True),

    Entry("auto", "learn", _L + "BlendClassifier",
          "The default: two forests, a logistic model and size", "faultcast", space=_TREES),
    Entry("size", "learn", _L + "SizeClassifier",
          "The baseline: larger modules are riskier", "Zhou et al. 2018"),
    Entry("logistic", "learn", _L + "LogisticClassifier",
          "Ridge logistic regression on log-scaled metrics", "le Cessie and van Houwelingen 1992",
          space={"penalty": (0.1, 1.0, 10.0, 30.0, 100.0)}),
    Entry("forest", "learn", _L + "ForestClassifier",
          "Random forest", "Breiman 2001", space=_TREES),
    Entry("c45", "learn", _L + "C45Classifier",
          "One pruned decision tree, as WEKA's J48", "Quinlan 1993",
          space={"confidence": (0.05, 0.1, 0.25, 0.5)}),
    Entry("bayesnet", "learn", _L + "BayesNetClassifier",
          "Bayesian network on MDL bins, by K2 search", "Cooper and Herskovits 1992",
          space={"max_parents": (1, 2, 3)}),
    Entry("bagged-c45", "learn", _L + "BaggingClassifier",
          "Bagging of C4.5 trees", "Balogun et al. 2020", member="c45", space=_MEMBERS),
    Entry("bagged-bayesnet", "learn", _L + "BaggingClassifier",
          "Bagging of Bayesian networks", "Balogun et al. 2020", member="bayesnet", space=_MEMBERS),
    Entry("boosted-c45", "learn", _L + "AdaBoostM1Classifier",
          "AdaBoost.M1 of C4.5 trees", "Balogun et al. 2020", member="c45", space=_MEMBERS),
    Entry("boosted-bayesnet", "learn", _L + "AdaBoostM1Classifier",
          "AdaBoost.M1 of Bayesian networks", "Balogun et al. 2020",
          member="bayesnet", space=_MEMBERS),
    Entry("adaboost", "learn", _L + "RealAdaBoostClassifier",
          "AdaBoost SAMME.R on stumps", "Zhu et al. 2006", space=_ROUNDS),
    Entry("smoteboost", "learn", _L + "SMOTEBoostClassifier",
          "Boosting with SMOTE in every round", "Chawla et al. 2003", space={**_ROUNDS, **_RATIO}),
    Entry("rusboost", "learn", _L + "RUSBoostClassifier",
          "Boosting with undersampling in every round", "Seiffert et al. 2010",
          space={**_ROUNDS, **_RATIO}),
    Entry("net-lm", "learn", _NET,
          "Network trained by Levenberg-Marquardt", "Hagan and Menhaj 1994",
          fixed={"trainer": "lm"}, space=_HIDDEN),
    Entry("net-br", "learn", _NET,
          "Network trained with Bayesian regularisation", "Foresee and Hagan 1997",
          fixed={"trainer": "br"}, space=_HIDDEN),
    Entry("net-scg", "learn", _NET,
          "Network trained by scaled conjugate gradient", "Møller 1993",
          fixed={"trainer": "scg"}, space=_HIDDEN),
    Entry("net-bfgs", "learn", _NET,
          "Network trained by BFGS", "Dennis and Schnabel 1983",
          fixed={"trainer": "bfgs"}, space=_HIDDEN),
    Entry("fused-network", "learn", _NET,
          "The fuzzy layer's choice among the four networks", "Daoud et al. 2022",
          fixed={"trainer": "br"}, candidates=("net-lm", "net-br", "net-scg", "net-bfgs")),
)
# fmt: on

STEPS = {entry.name: entry for entry in _ENTRIES}
